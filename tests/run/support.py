"""Runs warpsafe-run as a user would. CMake says where the command and the programs are."""

import json
import os
import subprocess
import tempfile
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


def findings(*words):
    """The exit status and the JSON findings. The words before the program's name are options."""
    name = next(word for word in words if (PROGRAMS / word).is_file())
    with tempfile.NamedTemporaryFile("r") as file:
        command = [PROGRAMS / word if word is name else word for word in words]
        return runner("--json", file.name, *command).returncode, json.load(file)["findings"]


def lines_of(finding):
    return {finding["line"], *(other["line"] for other in finding["related"])}


def lines_marked(source, mark):
    """The numbers of the lines whose comment holds this word."""
    lines = enumerate((SOURCES / source).read_text().splitlines(), 1)
    return {number for number, line in lines if mark in line.partition("  // ")[2].split()}


def line_marked(source, mark):
    (number,) = lines_marked(source, mark)
    return f"{source}:{number}"
