"""Builds small binaries and audits them as a user would."""

import json
import os
import random
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PROGRAM = os.environ["AUDIT_PROGRAM"]
CXX = os.environ["AUDIT_CXX"]
COMPILER = os.environ["AUDIT_COMPILER"]
SOURCE = str(HERE / "kernels.cu")


class AuditTest(unittest.TestCase):
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="with spaces ")
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)

    @classmethod
    def make(cls, *command: str) -> None:
        subprocess.run(command, cwd=cls.folder, check=True)

    def run_audit(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [PROGRAM, *arguments, "--tools", str(Path(COMPILER).resolve().parent)]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def expect(self, status: int, arguments: list[str], *patterns: str) -> None:
        result = self.run_audit(*arguments)
        output = result.stdout + result.stderr
        self.assertEqual(result.returncode, status, output)
        self.assertNotIn("Traceback", output)
        for pattern in patterns:
            self.assertRegex(output, pattern)

    def report(self, *arguments: str) -> Any:  # noqa: ANN401
        result = self.run_audit("--json", *arguments)
        self.assertEqual(result.stderr, "")
        report = json.loads(result.stdout)
        self.assertEqual(result.returncode, 1 if report["findings"] else 0)
        return report

    def findings(self, *arguments: str) -> list[tuple[str, list[str], list[str]]]:
        found = self.report(*arguments)["findings"]
        return [(one["kind"], one["targets"], one["kernels"]) for one in found]

    def kernels(self, *arguments: str) -> dict[tuple[str, str, str], dict[str, Any]]:
        """By target, kind of code and demangled name."""
        return {
            (target["name"], target["code"], kernel["name"]): kernel
            for target in self.report(*arguments)["targets"]
            for kernel in target["kernels"]
        }

    def expect_refusal_when_cut(self, name: str) -> None:
        data = (self.folder / name).read_bytes()
        for size in (10, *random.Random(1).sample(range(64, len(data) - 1), 3), len(data) - 2):
            with self.subTest(name=name, size=size):
                (self.folder / "cut").write_bytes(data[:size])
                self.expect(2, ["cut"], "truncated|not a binary")
