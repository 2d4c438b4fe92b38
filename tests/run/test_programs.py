"""Correct programs give the card's answers on every target, with no report."""

import unittest

from support import CANNOT_GO_ON, LANES, run, scenarios

# What each prints at 32 and at 64 lanes. The others print "wrong 0" at both.
ANSWERS = {
    "rows_share_a_reduction": ("wrong 0 of 4", "wrong 4 of 4"),
    "narrow_ballot": ("wrong 0 of 1", "wrong 1 of 1"),
    "broadcast_without_width": ("wrong 0 of 128", "wrong 64 of 128"),
    "assumes_64": ("wrong 2 of 2", "wrong 0 of 2"),
    "too_many_threads": ("wrong 0 of 1024", "launch refused"),
    "compaction_shifts_32_bits": ("wrong 0 of 32", "wrong 32 of 32"),
    "suffix_sum_lane_of_32": ("wrong 0 of 128", "wrong 126 of 128"),
    "softmax_sum_counts_twice": ("wrong 1 of 1", "wrong 0 of 1"),
    "tile_of_64": ("wrong 1 of 1", "wrong 0 of 1"),
    "grid_of_2_to_the_32": ("legal, and too long to simulate", "launch refused"),
}
UNKNOWN_TO_HIP = "HIP runtime does not know this target"


class Programs(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.knows_gfx950 = UNKNOWN_TO_HIP not in run("gfx950", "generic").stderr

    def skip_if_unknown(self, target):
        if target == "gfx950" and not self.knows_gfx950:
            self.skipTest("this HIP runtime is older than gfx950")

    def assert_right(self, result):
        self.assertRegex(result.stdout, r"(?m)^wrong 0 of \d+\n\Z", result.stderr)
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_features(self):
        names = scenarios("features")
        self.assertIn("printf", names)
        for target in LANES:
            for name in names:
                with self.subTest(target=target, scenario=name):
                    self.skip_if_unknown(target)
                    self.assert_right(run(target, "features", name))

    def test_printf_prints(self):
        for target in LANES:
            with self.subTest(target=target):
                self.skip_if_unknown(target)
                lines = run(target, "features", "printf").stdout.splitlines()[:-1]
                self.assertCountEqual(lines, [f"thread {n} says hello 2.5" for n in (0, 40, 80)])

    def test_width_faults_give_the_cards_answers(self):
        names = scenarios("widths")
        self.assertLess(ANSWERS.keys(), {*names, "tile_of_64"})  # ROCm 6 cannot build that one.
        for target in ("gfx942", "gfx1100"):
            for name in names:
                with self.subTest(target=target, scenario=name):
                    expected = ANSWERS.get(name, ("wrong 0 of", "wrong 0 of"))[LANES[target] // 64]
                    self.assertIn(expected, run(target, "widths", name).stdout)

    def test_a_list_gives_that_many_devices(self):
        result = run(" GFX1100;gfx942,, gfx90a:xnack+ gfx1100", "features", "each_device")
        self.assert_right(result)
        self.assertEqual(
            result.stdout.splitlines()[:-1],
            ["gfx1100 32", "gfx942:sramecc+:xnack- 64", "gfx90a:sramecc+:xnack+ 64", "gfx1100 32"],
        )

    def test_generic_code(self):
        for target in ("gfx942", "gfx950", "gfx1031", "gfx1151", "gfx11-generic", "gfx1200"):
            with self.subTest(target=target):
                self.skip_if_unknown(target)
                self.assert_right(run(target, "generic"))

    def test_a_device_that_hip_passes_over_fails_a_run_that_would_pass(self):
        if self.knows_gfx950:
            self.skipTest("this HIP runtime knows every target")
        result = run("gfx942,gfx950", "generic")
        self.assertIn("wrong 0 of", result.stdout)
        self.assertEqual(result.returncode, CANNOT_GO_ON)
        self.assertIn("supports gfx950", result.stderr)

    def test_features_of_a_target_choose_the_code(self):
        self.assert_right(run("gfx90a:xnack+", "flags"))
        self.assertEqual(run("gfx90a:xnack-", "flags").returncode, CANNOT_GO_ON)

    def test_the_kernel_decides_its_width(self):
        self.assert_right(run("gfx1100", "flags", 64))

    def test_one_core_gives_the_same(self):
        for name in ("blocks_wait_for_later_ones", "atomics_across_blocks"):
            for jobs in (1, 5):
                self.assert_right(run("gfx942", "features", name, options=("--jobs", jobs)))

    def test_statistics(self):
        result = run("gfx942", "features", "three_dimensions", options=["--statistics"])
        (row,) = [line.split() for line in result.stderr.splitlines() if "coordinates" in line]
        launches, instructions, _, stored, stack = map(int, row[:5])
        self.assertEqual((launches, stored, stack), (1, 24 * 105 * 4, 0))
        # It has no branch, so each of the 48 waves runs the same instructions.
        self.assertEqual(instructions % 48, 0)
        self.assertGreater(instructions, 48 * 10)


if __name__ == "__main__":
    unittest.main()
