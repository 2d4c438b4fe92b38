"""Runs warpsafe-run as a user would. CMake says where the command and the programs are."""

import os
import subprocess
from pathlib import Path

RUNNER = os.environ["RUNNER"]
PROGRAMS = Path(os.environ["RUNNER_PROGRAMS"])
SOURCES = Path(__file__).parent / "programs"
LANES = {"gfx90a": 64, "gfx942": 64, "gfx950": 64, "gfx1030": 32, "gfx1100": 32, "gfx1201": 32}
CANNOT_GO_ON = 125


def runner(*words, command=RUNNER, **options):
    return subprocess.run(
        [command, *map(str, words)],
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
        **options,
    )


def run(target, program, *arguments, options=()):
    return runner("--arch", target, *options, PROGRAMS / program, *arguments)


def scenarios(program):
    return run("gfx942", program).stdout.split()


def line_marked(source, mark):
    """The place of the line whose comment holds this word, as a report gives it."""
    for number, line in enumerate((SOURCES / source).read_text().splitlines(), 1):
        if mark in line.partition("  // ")[2].split():
            return f"{source}:{number}"
    raise LookupError(mark)
