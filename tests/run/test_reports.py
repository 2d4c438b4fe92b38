"""A fault is named with its kernel and line, and never harms the host."""

import re
import unittest

from support import CANNOT_GO_ON, PROGRAMS, line_marked, run, runner

TARGETS = ("gfx942", "gfx1100", "gfx90a")

SURVIVED = {
    "store_past_the_end": (
        "a store outside device memory",
        "offset 400 of an allocation of 400 bytes",
    ),
    "store_before_the_start": (
        "a store outside device memory",
        "offset -4 of an allocation of 400",
    ),
    "load_past_the_end": ("a load outside device memory", "thread (50, 0, 0)"),
    "uniform_load_past_the_end": ("a load outside device memory", "offset 400 of"),
    "atomic_past_the_end": (
        "an atomic operation outside device memory",
        line_marked("faults.hip", "caller"),
    ),
    "misaligned_atomic": ("a misaligned atomic operation", "2 past"),
    "after_free": ("a store outside device memory", "has not been freed"),
    "null_pointer": ("a store outside device memory", "4 bytes at 0x0,"),
    "wild_pointer": ("a store outside device memory", "near no allocation"),
    "host_memory": ("a store outside device memory", "store_at(int*, long)"),
    "outside_the_stack": ("a store outside the thread's stack", "hipLimitStackSize"),
}


class Reports(unittest.TestCase):
    def assert_names(self, result, target, scenario, summary):
        mark = "store" if summary == "a store outside device memory" else scenario
        place = re.escape(line_marked("faults.hip", mark))
        self.assertRegex(
            result.stderr, f"(?m)^[^\n]*{place}: error: warpsafe {target}: {summary} \\["
        )

    def test_bad_accesses(self):
        for target in TARGETS:
            for scenario, (summary, detail) in SURVIVED.items():
                with self.subTest(target=target, scenario=scenario):
                    result = run(target, "faults", scenario)
                    self.assert_names(result, target, scenario, summary)
                    self.assertIn(detail, result.stderr)
                    self.assertTrue(
                        result.stderr.endswith("warpsafe-run: 1 report\n"), result.stderr
                    )
                    self.assertIn("finished", result.stdout)
                    self.assertEqual(result.returncode, 1)

    def test_the_hosts_memory_is_not_written(self):
        self.assertIn("wrong 0 of 64", run("gfx942", "faults", "host_memory").stdout)

    def test_traps_end_the_launch(self):
        for target in TARGETS:
            for scenario, summary in (
                ("failed_assert", "the kernel trapped"),
                ("trap", "the kernel trapped"),
                ("bad_function_pointer", "a jump outside the kernel's code"),
            ):
                with self.subTest(target=target, scenario=scenario):
                    result = run(target, "faults", scenario)
                    self.assert_names(result, target, scenario, summary)
                    self.assertNotIn("ran on the host", result.stdout)
                    self.assertNotEqual(result.returncode, 0)

    def test_an_assert_prints_its_condition(self):
        result = run("gfx942", "faults", "failed_assert")
        self.assertIn("value == 1' failed", result.stdout + result.stderr)

    def test_what_is_not_modelled_stops_the_run(self):
        result = run("gfx1100", "faults", "unmodelled_instruction")
        self.assert_names(
            result, "gfx1100", "unmodelled_instruction", "the runner does not model .*"
        )
        self.assertIn("v_cubeid_f32", result.stderr)
        self.assertEqual((result.returncode, result.stdout), (CANNOT_GO_ON, ""))

        result = run("gfx1100", "faults", "unmodelled_call")
        self.assertIn("hsa_amd_ipc_memory_create", result.stderr)
        self.assertEqual(result.returncode, CANNOT_GO_ON)

    def test_without_line_tables(self):
        result = run("gfx942", "faults_without_lines", "store_past_the_end")
        self.assertRegex(result.stderr, r"store_at\+0x[0-9a-f]+: error")
        self.assertIn("-gline-tables-only", result.stderr)

    def test_a_child_cannot_hide_a_report(self):
        for scenario, status in (("store_past_the_end", 1), ("unmodelled_call", CANNOT_GO_ON)):
            script = '"$0" "$1" >/dev/null 2>&1; exit 0'
            result = runner("--arch", "gfx942", "sh", "-c", script, PROGRAMS / "faults", scenario)
            self.assertIn("error: warpsafe", result.stderr)
            self.assertEqual(result.returncode, status)

    def test_a_place_is_reported_once_for_all_processes(self):
        script = '"$0" store_past_the_end; "$0" store_past_the_end; exit 4'
        result = runner("--arch", "gfx942", "sh", "-c", script, PROGRAMS / "faults")
        self.assertEqual((result.stderr.count("error: warpsafe"), result.returncode), (1, 4))

    def test_no_code_for_the_target(self):
        result = run("gfx1030", "widths", "narrow_ballot")
        self.assertIn("no code for this target", result.stderr)
        self.assertIn("--offload-arch=gfx1030", result.stderr)
        self.assertEqual(result.returncode, CANNOT_GO_ON)


if __name__ == "__main__":
    unittest.main()
