"""The checks name a fault's line with no reference answer, and are silent on its repair."""

import json
import tempfile
import unittest
from pathlib import Path

from support import CANNOT_GO_ON, PROGRAMS, findings, lines_marked, lines_of, run, scenarios

BOTH = ("gfx942", "gfx1100")

# The kind of report, and words from its summary.
FAULTS = {
    "store_after_load": ("race", "between waves"),
    "atomic_after_store": ("race", "between waves"),
    "past_shared_memory": ("shared", "a store outside"),
    "unwritten.output": ("undefined", "never written reaches an output"),
    "unwritten.address": ("undefined", "never written reaches an address"),
    "unwritten.branch": ("undefined", "never written reaches a branch"),
    "unwritten.spilled": ("undefined", "never written reaches an output"),
    "unwritten.relayed": ("undefined", "never written reaches an output"),
    "out_of_range": ("undefined", "past the end of shared memory"),
    "inactive_lane": ("undefined", "a lane that is inactive"),
}


class Checks(unittest.TestCase):
    def test_faults_are_named(self):
        for target in BOTH:
            for scenario, (kind, words) in FAULTS.items():
                with self.subTest(target=target, scenario=scenario):
                    status, found = findings("--arch", target, "checks", scenario)
                    self.assertEqual((status, {each["kind"] for each in found}), (1, {kind}))
                    self.assertIn(words, found[0]["summary"])
                    marked = lines_marked("checks.hip", scenario.partition(".")[0])
                    self.assertEqual(
                        lines_of(found[0]) if kind == "race" else {found[0]["line"]}, marked
                    )

    def test_assembly_may_rely_on_what_the_isa_defines(self):
        compiled = (PROGRAMS / "checks").read_bytes()
        unsigned = compiled.replace(b"clang version", b"other version")
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder, "assembly")
            program.write_bytes(unsigned.replace(b".debug_line", b".other_line"))
            program.chmod(0o700)
            for scenario, kinds in (
                ("out_of_range", []),
                ("inactive_lane", []),
                ("unwritten.output", ["undefined"]),
            ):
                with self.subTest(scenario):
                    _, found = findings("--arch", "gfx942", str(program), scenario)
                    self.assertEqual([each["kind"] for each in found], kinds)

    def test_what_is_right_is_not_reported(self):
        right = [name for name in scenarios("checks") if name.startswith("right.")]
        self.assertIn("right.flag", right)
        for target in BOTH:
            for scenario in right:
                with self.subTest(target=target, scenario=scenario):
                    self.assertEqual(findings("--arch", target, "checks", scenario), (0, []))

    def test_a_wait_that_can_never_end(self):
        self.assertEqual(findings("--arch", "gfx1100", "checks", "endless_wait"), (0, []))
        for scenario in ("endless_wait", "endless_wait_on_memory"):
            status, (found,) = findings("--arch", "gfx942", "checks", scenario)
            self.assertEqual(
                (found["kind"], {found["line"]}), ("deadlock", lines_marked("checks.hip", scenario))
            )
            self.assertNotEqual(status, 0)

    def test_a_refused_launch_even_if_the_error_is_ignored(self):
        for program, scenario, words in (
            ("checks", "over_the_bound", "at most 64 threads"),
            ("widths", "too_many_threads", "32 waves of 64 lanes"),
            ("widths", "grid_of_2_to_the_32", "fewer than 2^32 threads"),
        ):
            status, (found,) = findings("--arch", "gfx942", program, scenario)
            self.assertEqual((status, found["kind"]), (1, "launch"))
            self.assertIn(words, found["expected"] + found["found"])
            self.assertRegex(found["kernel"], r"::bounded<64, 0>\(|" + scenario)

    def test_every_way_to_launch_is_checked(self):
        ways = scenarios("launches")
        self.assertIn("proc_address", ways)
        for way in ways:
            with self.subTest(way=way):
                allowed = run("gfx942", "launches", way, 128)
                self.assertEqual((allowed.returncode, allowed.stdout), (0, "256\n"))
                status, (found,) = findings("--arch", "gfx942", "launches", way, "2048")
                self.assertEqual((status, found["kind"]), (1, "launch"))
                self.assertIn("count_threads", found["kernel"])

    def test_an_unchecked_kernel_is_named(self):
        result = run("gfx942", "checks", "right.flag", options=["--quiet"])
        self.assertRegex(
            result.stderr, "^warpsafe-run: races were not checked in .*by_flag[^\n]*\n$"
        )

    def test_choosing_kernels(self):
        for options, status in (
            (["--no-checks"], 0),
            (["--kernel", "another"], 0),
            (["--kernel", "another", "--kernel", "reuse_*<false>"], 1),
        ):
            self.assertEqual(
                run("gfx942", "checks", "store_after_load", options=options).returncode, status
            )


class Files(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.file = Path(folder.name, 'a "file"')

    def with_file(self, option, scenario="past_shared_memory"):
        return run("gfx942", "checks", scenario, options=(option, self.file))

    def test_suppressions(self):
        (line,) = lines_marked("checks.hip", "past_shared_memory")
        for text, status in (
            (f"shared checks.hip:{line}", 0),
            (f"\ufeff# Known.\r\n\r\n  SHARED\tprograms/checks.hip:{line}  # Why.\r\n", 0),
            ("* *store_past_shared", 0),
            ("shared checks.hip", 0),
            (f"shared checks.hip:{line + 1}", 1),
            ("race *", 1),
            ("", 1),
            ("shared", CANNOT_GO_ON),
            ("s\0h\0", CANNOT_GO_ON),
            ("#" * (2 << 20), CANNOT_GO_ON),
        ):
            with self.subTest(text=text[:60]):
                self.file.write_bytes(text.encode())
                self.assertEqual(self.with_file("--suppressions").returncode, status)
        self.file.unlink()
        self.assertIn("cannot be read", self.with_file("--suppressions").stderr)

    def test_sarif(self):
        self.with_file("--sarif", "store_after_load")
        (sarif,) = json.loads(self.file.read_text())["runs"]
        (result,) = sarif["results"]
        places = [
            each["physicalLocation"] for each in result["locations"] + result["relatedLocations"]
        ]
        self.assertEqual(
            {each["region"]["startLine"] for each in places},
            lines_marked("checks.hip", "store_after_load"),
        )
        self.assertTrue(places[0]["artifactLocation"]["uri"].endswith("programs/checks.hip"))
        self.assertEqual(sarif["tool"]["driver"]["rules"], [{"id": result["ruleId"]}])

    def test_json_says_whether_the_run_was_complete(self):
        for scenario, is_complete in (("null_pointer", True), ("unmodelled_call", False)):
            run("gfx942", "faults", scenario, options=("--json", self.file))
            self.assertIs(json.loads(self.file.read_text())["complete"], is_complete)

    def test_a_file_that_cannot_be_written_is_refused_at_once(self):
        self.file.mkdir()
        result = run("gfx942", "features", "printf", options=("--json", self.file))
        self.assertEqual((result.returncode, result.stdout), (CANNOT_GO_ON, ""))


if __name__ == "__main__":
    unittest.main()
