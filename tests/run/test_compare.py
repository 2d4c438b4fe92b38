"""--compare finds a width fault from two runs alone."""

import re
import signal
import unittest
from pathlib import Path

from support import SOURCES, findings, lines_marked, lines_of, scenarios

PORTING = Path(__file__).parents[2] / "examples" / "porting" / "faults.hip"

# Text on the line that must be named, for each program of widths.hip that has a fault.
WIDTH_FAULTS = {
    "assumes_64": "__shfl_xor",
    "broadcast_without_width": "__shfl(",
    "narrow_ballot": "__ballot",
    "rows_share_a_reduction": "__shfl_xor",
    "barrier_hidden_by_max": "// fault",
    # The compiler makes one instruction of the shift and its use.
    "compaction_shifts_32_bits": "kept & lower",
    "softmax_sum_counts_twice": "__shfl_down",
    "suffix_sum_lane_of_32": "__shfl_down",
    "sum_without_atomic": "// fault",
    "tile_of_64": "tile",
    "unwritten_slots": "// fault",
    "too_many_threads": None,
    "grid_of_2_to_the_32": None,
}

PORTING_FAULTS = {
    "reduce_rows_of_32": "__shfl_xor",
    "reduce_rows_of_64": "__shfl_xor",
    "count_votes": "__ballot",
    "broadcast": "__shfl(",
    "full_mask": "__shfl_xor_sync",
    "half_a_wave": "__shfl_xor",
    "slot_for_each_wave": "slots[",
    "exchange": "row[",
    "skipped_barrier": "row[63]",
    "waves_a_block": None,
}


def compare(program, *arguments):
    return findings("--compare", "gfx942,gfx1100", program, *arguments)


class Compare(unittest.TestCase):
    def assert_named(self, result, source, name, text):
        """A refused launch, for which there is no text, is named by its kernel."""
        status, found = result
        self.assertNotEqual(status, 0)
        self.assertIn(name, found[0]["kernel"])
        if text is None:
            self.assertEqual(found[0]["kind"], "launch")
        else:
            lines = source.read_text().splitlines()
            self.assertIn(text, lines[found[0]["line"] - 1], found)

    def test_public_faults(self):
        for name in scenarios("widths"):
            with self.subTest(name):
                if name in WIDTH_FAULTS:
                    self.assert_named(
                        compare("widths", name), SOURCES / "widths.hip", name, WIDTH_FAULTS[name]
                    )
                else:
                    self.assertEqual(compare("widths", name), (0, []))

    def test_an_operation_that_only_chose_the_result_is_named(self):
        for name in scenarios("choices"):
            with self.subTest(name):
                status, found = compare("choices", name)
                if name.startswith("right."):
                    self.assertEqual((status, found), (0, []))
                else:
                    self.assertEqual((status, len(found)), (1, 1))
                    self.assertLessEqual(lines_marked("choices.hip", name), lines_of(found[0]))
                    self.assertTrue(lines_marked("choices.hip", name))

    def test_a_wrapped_shift_is_called_one(self):
        _, (found,) = compare("widths", "compaction_shifts_32_bits")
        self.assertIn("a 32-bit shift by a lane number", found["note"])

    def test_the_porting_guide(self):
        for name, text in PORTING_FAULTS.items():
            with self.subTest(name):
                self.assert_named(compare("porting", name), PORTING, name, text)
                # This one's right answer is its wave's first number, which differs by width.
                kinds = [each["kind"] for each in compare("porting_repaired", name)[1]]
                self.assertEqual(kinds, ["compare"] if name == "slot_for_each_wave" else [])

    def test_rounding_and_other_kernels_are_no_difference(self):
        alike = [name for name in scenarios("checks") if name.startswith("alike.")]
        self.assertTrue(alike)
        for name in alike:
            with self.subTest(name):
                self.assertEqual(compare("checks", name), (0, []))

    def test_an_integer_beside_a_float_gets_no_tolerance(self):
        status, (found,) = compare("checks", "index_beside_score")
        self.assertEqual(status, 1)
        self.assertEqual(lines_of(found), lines_marked("checks.hip", "index_beside_score"))

    def test_an_operation_in_an_earlier_kernel_is_named(self):
        _, (found,) = compare("checks", "earlier_kernel")
        self.assertEqual({found["line"]}, lines_marked("checks.hip", "earlier_kernel"))

    def test_the_sums_do_differ_without_a_tolerance(self):
        _, (found,) = findings(
            "--compare", "gfx942,gfx1100", "--tolerance=0", "checks", "alike.f32"
        )
        self.assertEqual(found["kind"], "compare")

    def test_the_store_is_found_wherever_the_result_went(self):
        for way in ("managed", "reused", "fatal", "copied", "unwritten"):
            name = f"{way}_result"
            with self.subTest(name):
                status, (found,) = compare("checks", name)
                self.assertEqual(status, -signal.SIGABRT if way == "fatal" else 1)
                self.assertEqual(lines_of(found), lines_marked("checks.hip", name))
                if way != "unwritten":
                    self.assertIn("byte 128 of", found["where"])
                    self.assertEqual(re.findall(r"(\d+) \(0x\w+\) on", found["found"]), ["32", "0"])

    def test_different_inputs_blame_no_kernel(self):
        status, (found,) = compare("checks", "different_inputs")
        self.assertEqual((status, found["kind"], found["kernel"]), (1, "inputs", ""))

    def test_nothing_to_compare_is_no_success(self):
        status, (found,) = compare("checks")
        self.assertEqual((status, found["kind"]), (1, "unpaired"))


if __name__ == "__main__":
    unittest.main()
