"""AMD code objects, through the YAML in which llvm-readelf gives their metadata."""

from __future__ import annotations

import re
import sys
from pathlib import Path

from .bundles import unbundle
from .model import AuditError, FatBinary, Kernel, Span, Target, damaged
from .targets import canonical_id
from .tools import CLANG, LLVM_READELF, Toolbox

# A kernel's keys are indented by four, and its arguments' by more.
_METADATA = re.compile(
    r"\n(?:  (?P<first>[- ]) \.(?P<key>\w+): *(?P<value>.*)|(?P<file>File: )|amdhsa\.version"
    r"|amdhsa\.target: +'?(?P<target>[^'\n]+))"
)


def _target_id(text: str) -> str:
    """gfx90a:xnack+ for hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+."""
    found = re.search(r"(gfx.+|amdgcnspirv)$", text)
    return canonical_id(found[1]) if found else text


def _kernel(fields: dict[str, str], subject: str) -> Kernel:
    try:
        return Kernel(
            sys.intern(fields["symbol"].strip("'\"").removesuffix(".kd")),
            int(fields["wavefront_size"]),
            int(fields["max_flat_workgroup_size"]),
            int(fields["group_segment_fixed_size"]),
            int(fields["private_segment_fixed_size"]),
            fields.get("uses_dynamic_stack") == "true",
        )
    except (KeyError, ValueError) as error:
        raise damaged(subject, "complete metadata for each kernel", repr(error)) from error


def _read_metadata(
    paths: list[Path], subject: str, tools: Toolbox
) -> list[tuple[str, list[Kernel]]]:
    """The stated target and the kernels of each code object, from one run of the tool."""
    results: list[tuple[str, list[Kernel]]] = []
    fields: dict[str, str] = {}
    kernels: list[Kernel] = []
    target = ""
    new_file = True
    for match in tools.matches(_METADATA, LLVM_READELF, ["--notes", *paths], subject):
        if fields and match["first"] != " ":
            kernels.append(_kernel(fields, subject))
            fields = {}
        if match["key"]:
            fields[match["key"]] = match["value"]
        elif match["target"]:
            target = _target_id(match["target"])
        elif match["file"]:
            kernels, target, new_file = [], "", True
        elif new_file:  # The version ends a note. Any later note of the file adds to its list.
            results.append((target, kernels))
            new_file = False
    if len(results) != len(paths):
        raise AuditError(
            f"cannot read the kernels of {subject}",
            f"metadata of version 3 or later in {len(paths)} code objects",
            f"it in {len(results)}",
            "build or copy it again, or give --tools the folder of the compiler that built it",
        )
    return results


def read_objects(name: str, objects: dict[str, Span], folder: Path, tools: Toolbox) -> FatBinary:
    """`objects` is one source file's code, by target ID."""
    result = FatBinary(name, {})
    compiled: list[Target] = []
    paths: list[Path] = []
    for entry, code in objects.items():
        magic = code.read(0, 4)
        if magic == b"\x7fELF":
            compiled.append(Target(_target_id(entry), "machine"))
            paths.append(code.as_file(folder / f"code{len(paths)}"))
        elif magic == b"BC\xc0\xde" or "spirv" in entry:
            result.kernels[Target(_target_id(entry), "intermediate")] = []
        else:
            raise damaged(name, f"a code object for {entry}", repr(magic))
    if paths:
        for target, (_, kernels) in zip(compiled, _read_metadata(paths, name, tools)):
            result.kernels.setdefault(target, []).extend(kernels)
    return result


def read_bundle(bundle: Span, folder: Path, tools: Toolbox) -> FatBinary:
    return read_objects(bundle.name, unbundle(bundle, folder, tools), folder, tools)


def read_code_object(code: Span, folder: Path, tools: Toolbox) -> FatBinary:
    [(name, kernels)] = _read_metadata([code.as_file(folder / "code")], code.name, tools)
    return FatBinary(code.name, {Target(name or "amdgcn", "machine"): kernels})


def probe_lanes(name: str, tools: Toolbox) -> int | None:
    """The width that Clang gives a target unasked, or None if no Clang here knows the target."""
    arguments = [
        "-xcl",
        "-nogpulib",
        "-cl-no-stdinc",
        "--target=amdgcn-amd-amdhsa",
        f"-mcpu={name}",
    ]
    try:
        assembly = "".join(
            tools.blocks(CLANG, [*arguments, "-S", "-o-", "-"], name, "kernel void k() {}")
        )
    except AuditError:
        return None
    found = re.search(r"\.wavefront_size: +(\d+)", assembly)
    return int(found[1]) if found else None
