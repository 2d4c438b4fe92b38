"""Times warpsafe, the installed peers and the floors side by side.

Writes results.csv, results.md and results.png. Exits with 1 if a result of warpsafe's is wrong. A
build for the simulator rehearses a few small cases, whose times mean nothing.
"""

import argparse
import importlib
import sys
import time
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

import plot
import report
from results import OURS, Result, read_csv, write_csv

#: Each suite is the function of that name in this module.
SUITE_MODULES = {
    "gemv": "gemv_suites",
    "rows": "gemv_suites",
    "between": "gemv_suites",
    "small": "gemv_suites",
    "elsewhere": "gemv_suites",
    "drawn": "gemv_suites",
    "bitmask": "bitmask_suite",
    "eager": "eager_suites",
    "model": "eager_suites",
}


def describe_machine() -> str:
    import torch

    import warpsafe

    if warpsafe.DEVICE_TYPE == "cpu":
        parts = ["CPU simulator (a rehearsal at tiny sizes: the times mean nothing)"]
    else:
        runtime = f"ROCm {torch.version.hip}" if torch.version.hip else f"CUDA {torch.version.cuda}"
        parts = [torch.cuda.get_device_name(), runtime]
    for package in ("torch", "bitsandbytes", "humming-kernels", "xgrammar", "transformers"):
        parts += [f"{package} {found.version}" for found in metadata.distributions(name=package)]
    return ", ".join(parts)


def run(suites: list[str]) -> Iterator[Result]:
    for suite in suites:
        start = time.perf_counter()
        try:
            yield from getattr(importlib.import_module(SUITE_MODULES[suite]), suite)()
        except ModuleNotFoundError as missing:
            print(f"{suite}: skipped, as {missing.name} is not installed", file=sys.stderr)
        else:
            print(f"{suite}: took {time.perf_counter() - start:.0f} s", file=sys.stderr)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python bench/kernels", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"of {', '.join(SUITE_MODULES)}; default: all")
    parser.add_argument("--output", type=Path, default=Path("build/bench"), help="a folder")
    parser.add_argument("--from-csv", type=Path, help="time nothing; report these earlier results")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITE_MODULES):
        parser.error(f"no suite {', '.join(unknown)}; expected any of {', '.join(SUITE_MODULES)}")
    arguments.output.mkdir(parents=True, exist_ok=True)

    if arguments.from_csv:
        machine, results = read_csv(arguments.from_csv)
    else:
        machine, results = describe_machine(), []
        try:
            for result in run(arguments.suites or list(SUITE_MODULES)):
                results.append(result)
        except KeyboardInterrupt:
            machine += " (interrupted)"
        finally:  # A run that fails keeps what it measured.
            write_csv(arguments.output / "results.csv", machine, results)

    text = report.markdown(machine, results)
    print(text)
    (arguments.output / "results.md").write_text(text, encoding="utf-8")
    plot.save(arguments.output / "results.png", machine, results)
    return int(any(result.problem and result.contender.startswith(OURS) for result in results))


if __name__ == "__main__":
    sys.exit(main())
