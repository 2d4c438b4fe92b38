"""Runs warpsafe-scan as a user would. CMake says where the command and the compiler are."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

SCANNER = os.environ["SCANNER"]
COMPILER = os.environ["SCANNER_COMPILER"]
ROOT = Path(__file__).parents[2]
BOTH_WIDTHS = ("--offload-arch=gfx942", "--offload-arch=gfx1100")
CLEAN, FINDINGS, INCOMPLETE = range(3)

Place = tuple[str, int, str]


class Project(unittest.TestCase):
    """A folder with a compile_commands.json, which each test fills."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="scan me ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()
        self.commands: list[dict[str, Any]] = []

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)

    def add(self, name: str, text: str, *flags: str) -> None:
        self.write(name, text)
        words = [COMPILER, "-std=c++17", *flags, "-c", name, "-o", f"{name}.o"]
        self.commands.append({"directory": str(self.folder), "file": name, "arguments": words})
        self.write("compile_commands.json", json.dumps(self.commands))

    def scan(self, *words: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [SCANNER, "-p", ".", *words],
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )

    def expect(self, status: int, places: list[Place], *words: str) -> list[dict[str, Any]]:
        """Checks the status and each finding's file, line and kind. Gives the findings."""
        result = self.scan("--json", "found.json", *words)
        found: list[dict[str, Any]] = json.loads(self.read("found.json"))["findings"]
        self.assertEqual(
            (result.returncode, [(Path(f["file"]).name, f["line"], f["kind"]) for f in found]),
            (status, places),
            result.stdout + result.stderr,
        )
        return found

    def read(self, name: str) -> str:
        return (self.folder / name).read_text()
