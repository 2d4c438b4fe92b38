"""Each file in cases/ is scanned as it is, and again with its repairs applied.

A comment such as `// [kind] old => new` expects a finding on its line and gives the repair. Either
part may stand alone. Every other line must stay silent.
"""

import re
import unittest
from pathlib import Path

from support import BOTH_WIDTHS, CLEAN, FINDINGS, Project

CASES = Path(__file__).parent / "cases"
MARK = re.compile(r"(?P<code>.*)  // (\[(?P<kind>[a-z-]+)\] ?)?((?P<old>.+) => (?P<new>.+))?")


class Checks(Project):
    def test_faults_are_named_and_repairs_are_silent(self) -> None:
        flags = (*BOTH_WIDTHS, "-DHIP_ENABLE_WARP_SYNC_BUILTINS")
        expected = []
        for case in sorted(CASES.glob("*.hip")):
            repaired = []
            for number, line in enumerate(case.read_text().splitlines(), 1):
                mark = MARK.fullmatch(line)
                if mark and mark["kind"]:
                    expected.append((case.name, number, mark["kind"]))
                if mark and mark["old"]:
                    self.assertIn(mark["old"], mark["code"])
                    repaired.append(mark["code"].replace(mark["old"], mark["new"]))
                else:
                    repaired.append(line)
            self.add(case.name, case.read_text(), *flags)
            self.add(f"repaired/{case.name}", "\n".join(repaired), *flags)
        self.expect(FINDINGS, expected, *(case.name for case in CASES.glob("*.hip")))
        self.expect(CLEAN, [], "repaired")

        kinds = self.scan("--help").stdout.partition("Checks: ")[2].strip().split(", ")
        self.assertEqual({kind for _, _, kind in expected}, set(kinds))


if __name__ == "__main__":
    unittest.main()
