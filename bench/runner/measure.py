"""Prints the runner's speed and memory. The argument is the benchmark's build folder."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Measurement:
    launch_seconds: float
    process_seconds: float
    instructions: int
    peak_megabytes: float


def measure(build: Path, options: list[str], workload: list[str]) -> Measurement:
    command = [build / "warpsafe/bin/warpsafe-run", "--statistics", *options, build / "workloads"]
    start = time.monotonic()
    process = subprocess.Popen(
        [*command, *workload], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert process.stdout is not None
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    elapsed = time.monotonic() - start
    if status != 0:
        raise SystemExit(output)
    timing, _, *kernels = output.splitlines()
    launches, seconds = timing.split()
    instructions = sum(int(row.split()[1]) for row in kernels if "__amd_rocclr" not in row)
    return Measurement(
        float(seconds), elapsed, instructions // int(launches), usage.ru_maxrss / 1024
    )


def main(build: Path) -> None:
    print("target  workload   cores checks  launch s  process s  M instructions/s  peak MB")
    for target in ("gfx942", "gfx1100"):
        for workload in ("trivial", "gemv", "loop 1000", "loop 4000", "loop 16000"):
            for cores, checks in ((1, "off"), (2, "off"), (2, "on")):
                options = ["--arch", target, "--jobs", str(cores), "--quiet"]
                options += ["--no-checks"] if checks == "off" else []
                found = measure(build, options, workload.split())
                speed = found.instructions / found.launch_seconds / 1e6
                print(
                    f"{target:7} {workload:10} {cores:5} {checks:6} {found.launch_seconds:9.4f}"
                    f" {found.process_seconds:10.2f} {speed:17.0f} {found.peak_megabytes:8.0f}"
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
