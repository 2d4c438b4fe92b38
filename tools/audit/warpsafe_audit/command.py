"""The command line, and the order of the work."""

from __future__ import annotations

import argparse
import io
import os
import re
import signal
import sys
import traceback
from pathlib import Path

from . import amd
from .checks import Checks, kernels_by_target, unread
from .files import read_binary
from .inputs import binaries_in
from .model import AuditError, Module, Target, symbols_of
from .report import Report
from .split import rejoin
from .targets import Expected, parse_list, processor_of, read_record, serving
from .tools import Toolbox


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a regular expression: {error}"
        ) from error


def _parse_arguments(version: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="warpsafe-audit",
        description="Lists the GPU kernels in a finished binary, and finds wave-width faults.",
        epilog="Exit status: 0 no findings, 1 findings, 2 the audit could not be made.",
    )
    add = parser.add_argument
    add(
        "binary",
        type=Path,
        nargs="+",
        help="executables, shared libraries, archives, objects, wheels or folders",
    )
    add("--version", action="version", version=f"warpsafe-audit {version}")
    add(
        "--expect",
        metavar="LIST",
        action="append",
        help="targets that it must have, as in gfx942,gfx1100",
    )
    add(
        "--record",
        metavar="FILE",
        type=Path,
        help="a warpsafe-targets.json: the targets and their widths",
    )
    add(
        "--ignore",
        metavar="REGEX",
        type=_pattern,
        action="append",
        default=[],
        help="kernels not to check",
    )
    add(
        "--tools",
        metavar="DIR",
        type=Path,
        action="append",
        default=[],
        help="look here first for tools",
    )
    add("--all", action="store_true", help="list every kernel and finding, however many")
    add("--quiet", action="store_true", help="leave out the tables")
    add("--json", action="store_true", help="print everything as JSON")
    return parser.parse_intermixed_args()


def _probed_lanes(target: Target, record: dict[Expected, int], tools: Toolbox) -> int | None:
    for expected, lanes in record.items():
        if processor_of(expected.name) == processor_of(target.name):
            return lanes
    return amd.probe_lanes(target.name, tools) if target.name.startswith("gfx") else None


def _require_code(path: Path, modules: list[Module]) -> None:
    if not any(module.registered or symbols_of(module.fat_binaries) for module in modules):
        raise AuditError(
            f"{path} holds no GPU code that can be audited",
            "kernels compiled for an AMD or NVIDIA target",
            "; ".join(unread(modules)) or "none",
            "audit the linked file that holds the kernels, with any .kpack files of its own; a "
            "simulator build has none",
        )


def _read(paths: list[Path], tools: Toolbox) -> list[Module]:
    inputs = {
        path: [module for file in binaries_in(path) for module in read_binary(file, tools)]
        for path in paths
    }
    modules = rejoin([module for own in inputs.values() for module in own], tools)
    for path, own in inputs.items():
        _require_code(path, own)
    return modules


def _audit(options: argparse.Namespace) -> Report:
    tools = Toolbox(options.tools)
    record = read_record(options.record) if options.record else {}
    expectations = parse_list(",".join(options.expect)) if options.expect else list(record)

    modules = _read(options.binary, tools)
    kernels = kernels_by_target(modules)
    notes = unread(modules)
    symbols = {kernel.symbol for own in kernels.values() for kernel in own}
    registered: set[str] = set().union(*(module.registered for module in modules))
    symbols |= registered

    names = tools.demangle(symbols)
    ignored = {
        symbol
        for pattern in options.ignore
        for symbol, name in names.items()
        if pattern.search(name) or pattern.search(symbol)
    }
    if options.ignore:
        notes.append(f"--ignore leaves {len(ignored)} of {len(names)} kernels unchecked")
    for expected in expectations:
        stand_ins = [target.name for target in serving(kernels, expected)]
        if stand_ins and expected.name not in stand_ins:
            notes.append(f"{expected} is served by {', '.join(dict.fromkeys(stand_ins))}")

    checks = Checks(modules, names, ignored)
    findings = list(checks.missing_targets(expectations))
    probed = {target: _probed_lanes(target, record, tools) for target in kernels}
    for target, lanes in probed.items():
        findings += checks.widths(target, kernels[target], lanes)
    unknown = [
        target
        for target, lanes in probed.items()
        if lanes is None and target.code == "machine" and not target.name.startswith("sm_")
    ]
    unchecked = sum(one.symbol not in ignored for target in unknown for one in kernels[target])
    if unchecked:
        notes.append(
            f"no Clang here knows {', '.join(map(str, unknown))}, so the widths of their kernels "
            "are not checked; give --record, or --tools with a newer Clang"
        )
    findings += checks.missing_kernels()
    return Report(
        ", ".join(map(str, options.binary)),
        kernels,
        registered,
        probed,
        names,
        findings,
        notes,
        unchecked,
    )


def _print(report: Report, options: argparse.Namespace) -> None:
    if not isinstance(sys.stdout, io.TextIOWrapper):
        raise OSError("the standard output is closed")
    sys.stdout.reconfigure(errors="backslashreplace")  # Names need not fit the locale.
    try:
        if options.json:
            report.print_json()
        else:
            if not options.quiet:
                report.print_tables(options.all)
            report.print_findings(options.all)
        sys.stdout.flush()
    except OSError as error:
        # Or Python would try again as it exits, and change the status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise OSError(f"cannot write the report: {error.strerror}") from error


def main(version: str) -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # End quietly in `warpsafe-audit ... | head`.
    options = _parse_arguments(version)
    try:
        report = _audit(options)
        _print(report, options)
    except (AuditError, OSError) as error:
        print(f"warpsafe-audit: {error}", file=sys.stderr)
        return 2
    except Exception:  # Python's own exit status would read as "findings".
        traceback.print_exc()
        return 2
    return 1 if report.findings else 0
