"""The command line: which files and targets are scanned, and what is done with the findings."""

import json
import os
import shutil
import unittest

from support import BOTH_WIDTHS, CLEAN, COMPILER, FINDINGS, INCOMPLETE, ROOT, Project

# Without HIP's headers a pass takes a few milliseconds.
BARE = ("-nogpuinc", "-nogpulib", "-D__device__=__attribute__((device))")
FAULT = "__device__ unsigned votes(bool yes) { return __builtin_amdgcn_ballot_w64(yes); }"
NARROWED = ("a.hip", 1, "narrow-mask")


class Files(Project):
    def test_a_header_is_reported_once_with_every_target(self) -> None:
        self.write("common.h", FAULT)
        for name in ("a.hip", "b.hip"):
            self.add(name, '#include "common.h"', *BARE, "--offload-arch=gfx90a", *BOTH_WIDTHS)
        (found,) = self.expect(FINDINGS, [("common.h", 1, "narrow-mask")], "--jobs", "2")
        self.assertEqual(set(found["target"].split(",")), {"gfx90a", "gfx942"})
        self.assertRegex(self.scan().stderr, r"\[1/2\].*\n\[2/2\].*\n.*1 finding in 2 files")

    def test_a_file_that_does_not_parse_is_never_clean(self) -> None:
        self.add("a.hip", FAULT, *BARE, *BOTH_WIDTHS)
        self.add("b.hip", "#ifdef __GFX11__\n#error no RDNA\n#endif", *BARE, *BOTH_WIDTHS)
        self.add("c.hip", "", "--no-such-flag")
        failures = [("b.hip", 0, "unreadable"), ("c.hip", 0, "unreadable")]
        found = self.expect(INCOMPLETE, [NARROWED, *failures], "--write-baseline", "old.json")
        self.assertEqual(found[1]["target"], "gfx1100")
        self.assertIn("b.hip:2:2: no RDNA", found[1]["found"])
        self.assertIn("--no-such-flag", found[2]["found"])
        self.assertFalse(json.loads(self.read("found.json"))["complete"])
        self.assertFalse((self.folder / "old.json").exists())
        self.expect(FINDINGS, [NARROWED], "a.hip")

    def test_arch_adds_targets(self) -> None:
        self.add("a.hip", FAULT, *BARE, "--offload-arch=gfx1100")
        self.expect(CLEAN, [])
        self.assertIn("add --arch gfx942", self.scan().stderr)
        self.expect(FINDINGS, [NARROWED], "--arch", " GFX1030; gfx942:xnack-,")

    def test_the_builds_flags_decide_the_width(self) -> None:
        self.write("flags", "-mwavefrontsize64")
        self.add("a.hip", FAULT, *BARE, "--offload-arch=gfx1100", "@flags", "-MD", "-MF", "a.d")
        self.expect(FINDINGS, [NARROWED])
        self.assertEqual(list(self.folder.glob("a.*")), [self.folder / "a.hip"])

    def test_hipcc_compiles_any_ending_as_hip(self) -> None:
        if not (hipcc := shutil.which("hipcc")):
            self.skipTest("hipcc is not on PATH")
        self.add("a.cpp", f"#include <hip/hip_runtime.h>\n{FAULT}", "--offload-arch=gfx1100")
        self.commands[0]["arguments"][0] = hipcc
        self.add("b.cpp", "not even C++")
        (found,) = self.expect(FINDINGS, [("a.cpp", 2, "narrow-mask")], "--arch", "gfx942")
        self.assertEqual(found["target"], "gfx942")

    def test_a_target_that_the_command_drops_is_not_passed_over(self) -> None:
        self.write("wrapper", f'#!/bin/sh\nexec "{COMPILER}" "$@" --no-offload-arch=gfx942\n')
        (self.folder / "wrapper").chmod(0o755)
        self.add("a.hip", FAULT, *BARE, "--offload-arch=gfx1100")
        self.commands[0]["arguments"][0] = "./wrapper"
        self.add("b.cpp", "")
        self.expect(INCOMPLETE, [("a.hip", 0, "unreadable")], "--arch", "gfx942")

    def test_a_kernel_past_the_size_limit_is_refused(self) -> None:
        calls = [f"__device__ void f{n + 1}() {{ f{n}(); f{n}(); }}" for n in range(40)]
        self.add("a.hip", "\n".join(["__device__ void f0() {}", *calls]), *BARE, BOTH_WIDTHS[0])
        (found,) = self.expect(INCOMPLETE, [("a.hip", 0, "unreadable")])
        self.assertIn("too large", found["summary"])

    def test_the_projects_own_width_headers(self) -> None:
        use = "\n__device__ int lanes() { return MY_WIDTH; }"
        for header in (ROOT / "tests/cmake/widths").glob("*.h"):
            self.write(header.name, header.read_text())
        for name in ("chip_list", "family_macro", "vendor_means_64"):
            self.add(
                f"{name}.hip",
                f'#include "{name}.h"{use}',
                *BARE,
                "-D__HIP_PLATFORM_AMD__",
                BOTH_WIDTHS[0],
            )
        self.expect(CLEAN, [])
        wrong = [
            (
                name,
                self.read(name).splitlines().index(f"#define MY_WIDTH {guess}") + 1,
                "wrong-width",
            )
            for name, guess in (("chip_list.h", 32), ("vendor_means_64.h", 64))
        ]
        self.expect(FINDINGS, wrong, "--arch", "gfx908,gfx1100")

    def test_a_removed_macro(self) -> None:
        text = (
            "#if __AMDGCN_WAVEFRONT_SIZE == 32\n#define W 32\n#else\n#define W 64\n#endif\n"
            "__device__ int lanes() { return W; }"
        )
        self.add("a.hip", text, *BARE, *BOTH_WIDTHS, "-U__AMDGCN_WAVEFRONT_SIZE")  # ROCm 6 has it.
        (found,) = self.expect(FINDINGS, [("a.hip", 4, "wrong-width")])
        self.assertEqual(found["target"], "gfx1100")
        self.assertIn("ROCm 7", found["found"])


class Silencing(Project):
    def test_comments(self) -> None:
        lines = [
            f"{FAULT} // warpsafe-scan: ignore",
            "/* Warpsafe-Scan: IGNORE(too-wide, Narrow_Mask) it has 32 threads */",
            FAULT,
            f"{FAULT} // warpsafe-scan: ignore(too-wide)",
            f'const char* text = "// warpsafe-scan: ignore"; {FAULT}',
        ]
        text = "\r\n".join(line.replace("votes", f"votes{n}") for n, line in enumerate(lines))
        self.add("a.hip", text, *BARE, *BOTH_WIDTHS)
        self.expect(FINDINGS, [("a.hip", 4, "narrow-mask"), ("a.hip", 5, "narrow-mask")])

    def test_suppressions_and_the_choice_of_checks(self) -> None:
        self.add("a.hip", FAULT, *BARE, *BOTH_WIDTHS)
        self.write("known", "narrow-mask a.hip:1")
        self.expect(CLEAN, [], "--suppressions", "known")
        self.expect(CLEAN, [], "--checks", "too-wide")
        self.expect(FINDINGS, [NARROWED], "--checks", "too-wide, NARROW_MASK")

    def test_a_baseline_follows_its_line_and_covers_no_copy(self) -> None:
        self.add("a.hip", f"namespace a {{\n{FAULT}\n}}", *BARE, *BOTH_WIDTHS)
        self.expect(CLEAN, [], "--write-baseline", "old.json")
        self.assertEqual(json.loads(self.read("old.json"))["accepted"][0]["file"], "a.hip")
        self.write("old.json", "\ufeff" + self.read("old.json").replace("\n", "\r\n"))
        moved = f"\n\nnamespace a {{\n\t{FAULT.replace(' {', '{')}\n}}"
        self.write("a.hip", moved)
        self.expect(CLEAN, [], "--baseline", "old.json")
        self.write("a.hip", f"{moved}\n{FAULT}")
        self.expect(FINDINGS, [("a.hip", 6, "narrow-mask")], "--baseline", "old.json")


class Output(Project):
    def test_text_and_sarif(self) -> None:
        self.add("a.hip", FAULT, *BARE, *BOTH_WIDTHS)
        result = self.scan("--quiet", "--sarif", "out.sarif")
        self.assertEqual(result.stderr, "")
        self.assertRegex(result.stdout, r"a\.hip:1: error: warpsafe gfx942: .* \[narrow-mask\]\n")
        (found,) = json.loads(self.read("out.sarif"))["runs"][0]["results"]
        place = found["locations"][0]["physicalLocation"]
        self.assertEqual(place["artifactLocation"]["uri"], "a.hip")

    def test_version(self) -> None:
        version = os.environ["SCANNER_VERSION"]
        self.assertEqual(self.scan("--version").stdout, f"warpsafe-scan {version}\n")

    def test_refusals_name_their_cause(self) -> None:
        self.assertIn("CMAKE_EXPORT_COMPILE_COMMANDS", self.scan().stderr)
        self.add("b.cpp", "")
        self.assertIn("none among 1 commands", self.scan().stderr)
        self.add("a.hip", "", *BARE, *BOTH_WIDTHS)
        self.write("list.json", "[]")
        self.write("cut.json", self.read("compile_commands.json")[:-1])
        self.write("large.json", " " * (17 << 20))
        for words, cause in {
            "--arch mi300x": "unknown target",
            "--arch ,": "a list is empty",
            "--checks races": "one of host-device",
            "--jobs 0": "from 1 to",
            "--nothing": "unknown option",
            "--json": "has no value",
            "--json no/folder": "cannot write",
            "--baseline missing.json": "No such file",
            "--baseline list.json": '"accepted"',
            "--baseline large.json": "a larger file",
            "--baseline a --write-baseline b": "either",
            "other.hip": "none for",
            "-p cut.json": "no end",
        }.items():
            with self.subTest(words):
                result = self.scan(*words.split())
                self.assertEqual(result.returncode, INCOMPLETE)
                self.assertIn(cause, result.stderr)


if __name__ == "__main__":
    unittest.main()
