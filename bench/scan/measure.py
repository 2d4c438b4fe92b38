"""Compares the scan's processor time with that of -fsyntax-only for the same files and passes.

python3 bench/scan/measure.py build/amd-mixed/bin/warpsafe-scan BUILD_FOLDER FILE...
"""

import argparse
import json
import os
import shlex
import subprocess
from pathlib import Path


def seconds_of(command: list[str], folder: str, statuses: tuple[int, ...]) -> float:
    before = os.times()
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    after = os.times()
    if result.returncode not in statuses:
        raise SystemExit(f"{shlex.join(command)} failed:\n{result.stdout}{result.stderr}")
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scanner", type=Path)
    parser.add_argument("build", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    given = parser.parse_args()
    entries = json.loads((given.build / "compile_commands.json").read_text())

    print("syntax s   scan s   ratio  file")
    rows = []
    for file in given.files:
        own = [e for e in entries if Path(e["directory"], e["file"]).resolve() == file.resolve()]
        if not own:
            raise SystemExit(f"expected a command for {file} in {given.build}; name a source file")
        syntax = 0.0
        for entry in own:
            command = entry.get("arguments") or shlex.split(entry["command"])
            syntax += seconds_of([*command, "-fsyntax-only", "-w"], entry["directory"], (0,))
        command = [str(given.scanner.resolve()), "-p", str(given.build), "--jobs=1", str(file)]
        scan = seconds_of(command, ".", (0, 1))
        rows.append((syntax, scan))
        print(f"{syntax:8.2f} {scan:8.2f} {scan / syntax:7.2f}  {file.name}", flush=True)
    syntax, scan = map(sum, zip(*rows))
    print(f"{syntax:8.2f} {scan:8.2f} {scan / syntax:7.2f}  all")


if __name__ == "__main__":
    main()
