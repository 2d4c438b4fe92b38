"""Binaries from ROCm's Clang."""

import json
import os
import struct
import subprocess
import unittest
import zipfile
import zlib

from support import COMPILER, CXX, PROGRAM, SOURCE, AuditTest

TILED_32 = "_ZN3bad5tiledILi32EEEvPi"


class Amd(AuditTest):
    @classmethod
    def compile(cls, name: str, targets: str, *flags: str) -> None:
        space = f"-DSPACE={name.split('.')[0].split('/')[-1]}"
        plain = ["-xhip", "-nogpuinc", "-nogpulib", "-O1", "-fPIC", "-c", SOURCE]
        # Clang 21 takes only the first of a list with commas.
        each = [f"--offload-arch={target}" for target in targets.split(",")]
        cls.make(COMPILER, *plain, *each, space, *flags, "-o", name)

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.compile("good.o", "gfx942,gfx1100")
        cls.compile("packed.o", "gfx942,gfx1100", "--offload-compress")
        cls.compile("bad.o", "gfx942,gfx1100", "--offload-compress", "-DFAULT_TEMPLATE")
        cls.compile("forced.o", "gfx1100", "-mwavefrontsize64")
        cls.make(CXX, "-shared", "-s", "packed.o", "good.o", "-o", "good.so")

    def test_facts_of_plain_and_compressed_bundles_in_one_file(self) -> None:
        kernels = self.kernels("good.so", "--expect", "GFX942; gfx1100,")
        self.assertEqual(len(kernels), 10)
        for space in ("good", "packed"):
            for target, lanes in (("gfx942", 64), ("gfx1100", 32)):
                tiled = kernels[target, "machine", f"void {space}::tiled<100>(int*)"]
                facts = ("lanes", "max_threads_per_block", "shared_memory", "scratch")
                self.assertEqual([tiled[fact] for fact in facts], [lanes, 256, 400, 0])
                self.assertGreaterEqual(
                    kernels[target, "machine", f"{space}::spills(int*)"]["scratch"], 400
                )
        self.expect(
            0,
            ["good.so"],
            "gfx1100 +4 +32 +256 to 1024 +0 to 400 B",
            "host code registers: 4",
            "good.so: no findings",
        )

    def test_a_macro_in_a_template_argument(self) -> None:
        self.make(CXX, "-shared", "-s", "good.o", "bad.o", "packed.o", "-o", "bad.so")
        # Members of one name, as CMake makes them.
        for folder in ("good", "bad"):
            (self.folder / folder).mkdir()
            self.make("cp", f"{folder}.o", f"{folder}/same.o")
        self.make("ar", "qc", "bad.a", "bad/same.o", "good/same.o")
        self.make("ar", "qcT", "thin.a", "good.o", "bad.o")
        for name in ("bad.o", "bad.so", "bad.a", "thin.a"):
            self.assertEqual(self.findings(name), [("missing-kernel", ["gfx942"], [TILED_32])])
        self.expect(
            1, ["bad.so"], r"registers void bad::tiled<32>.*gfx942 lacks it and has .*tiled<64>"
        )
        self.expect(0, ["bad.so", "--ignore", "bad::tiled<"], "leaves 4 of 11 kernels unchecked")
        self.expect_refusal_when_cut("bad.a")

    def test_kernels_that_no_target_has(self) -> None:
        self.compile("bad.alone.o", "gfx942", "-DFAULT_TEMPLATE", "-DFAULT_NAME", "-DFAULT_ABSENT")
        (self.folder / "hide").write_text("{ local: *; };")
        link = [CXX, "-shared", "bad.alone.o", "-Wl,--version-script=hide"]
        self.make(*link, "-o", "alone.so")
        self.make(*link, "-s", "-o", "stripped.so")
        replaced = [TILED_32, "_ZN3bad6narrowEPf"]
        for name, symbols in (("alone.so", [*replaced, "only_narrow"]), ("stripped.so", replaced)):
            self.assertEqual(
                self.findings(name), [("missing-kernel", ["gfx942"], [one]) for one in symbols]
            )

    def test_widths(self) -> None:
        self.expect(
            1, ["forced.o"], "wrong-width: gfx1100 has 32 lanes, but its kernels are built for 64"
        )
        self.make(CXX, "-shared", "good.o", "forced.o", "-o", "mixed.so")
        [(kind, targets, symbols)] = self.findings("mixed.so")
        self.assertEqual((kind, targets), ("mixed-widths", ["gfx1100"]))
        self.assertEqual(sorted(symbols), ["_ZN6forced5tiledILi100EEEvPi", "_ZN6forced6spillsEPi"])
        self.expect(
            1,
            ["mixed.so", "--expect=gfx942"],
            "found only gfx1100 in fat binary 2 of mixed.so, with .*forced",
        )

    def test_a_record_gives_targets_and_widths(self) -> None:
        targets = [{"name": "gfx942", "lanes": 32}, {"name": "gfx90a", "lanes": 64}]
        (self.folder / "record.json").write_text(json.dumps({"format": 1, "targets": targets}))
        found = [finding[:2] for finding in self.findings("good.o", "--record", "record.json")]
        self.assertEqual(found, [("missing-target", ["gfx90a"]), ("wrong-width", ["gfx942"])])

    def test_features_and_families(self) -> None:
        self.compile("modes.hipfb", "gfx90a:xnack+,gfx11-generic", "--cuda-device-only")
        self.expect(
            0,
            ["modes.hipfb", "--expect=gfx90a:xnack+ gfx1100"],
            "gfx1100 is served by gfx11-generic",
        )
        found = self.findings("modes.hipfb", "--expect=gfx90a:xnack-,gfx1201,gfx90a")
        self.assertEqual([one[1] for one in found], [["gfx90a:xnack-"], ["gfx1201"], ["gfx90a"]])

    def test_the_older_compressed_format_with_zlib(self) -> None:
        self.compile("plain.hipfb", "gfx942", "--cuda-device-only")
        plain = (self.folder / "plain.hipfb").read_bytes()
        packed = zlib.compress(plain)
        for status, size in ((0, len(plain)), (2, len(plain) + 1), (2, 99), (2, 0), (2, 1 << 30)):
            header = struct.pack("<4sHHII8x", b"CCOB", 2, 0, 24 + len(packed), size)
            (self.folder / "zlib.hipfb").write_bytes(header + packed)
            self.expect(status, ["zlib.hipfb"], "damaged" if status else "gfx942 +3 +64")

    def test_a_bare_code_object(self) -> None:
        self.compile("bare.co", "gfx942", "--cuda-device-only", "--no-gpu-bundle-output")
        self.expect(0, ["bare.co", "--expect=gfx942"], "gfx942 +3 +64")

    def test_code_that_is_not_linked_yet(self) -> None:
        self.compile("unlinked.o", "gfx942", "-fgpu-rdc")
        self.expect(2, ["unlinked.o"], "-fgpu-rdc", "audit the linked")
        self.make("ar", "qc", "partly.a", "unlinked.o", "good.o")
        self.expect(0, ["partly.a"], r"not checked: partly.a\(unlinked.o\)")

    def test_the_new_offload_driver(self) -> None:
        flags = ["--offload-new-driver", "-fgpu-rdc"]
        self.compile("bad.new.o", "gfx942", *flags, "-DFAULT_TEMPLATE")
        link = [COMPILER, *flags, "--offload-arch=gfx942", "-nogpulib", "--hip-link", "-shared"]
        self.make(*link, "bad.new.o", "-o", "new.so")
        self.assertEqual(self.findings("new.so"), [("missing-kernel", ["gfx942"], [TILED_32])])

    def test_wheels_folders_and_several_files(self) -> None:
        package = self.folder / "package"
        (package / "deep").mkdir(parents=True)
        (package / "README").write_text("text")
        self.make("cp", "good.so", "bad.o", "package/deep")
        (package / "link.o").symlink_to("deep/bad.o")
        (package / "deep/up").symlink_to("..")
        with zipfile.ZipFile(self.folder / "p.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
            for name in ("README", "deep/good.so", "deep/bad.o"):
                wheel.write(package / name, name)
        for inputs in (["package"], ["p.whl"], ["good.so", "--all", "bad.o"]):
            self.assertEqual(self.findings(*inputs), [("missing-kernel", ["gfx942"], [TILED_32])])
            self.assertEqual(len(self.report(*inputs)["registered"]), 7)
        self.expect(1, ["p.whl"], r"host code of p.whl\(deep/bad.o\) registers")
        self.expect(2, ["good.so", "package/README"], "README is not a binary")

    def test_widths_that_no_clang_knows_are_counted(self) -> None:
        (self.folder / "old").mkdir()
        (self.folder / "old/clang").symlink_to("/bin/false")
        command = [PROGRAM, "--tools=old", "good.o"]
        output = subprocess.check_output(command, cwd=self.folder, text=True)
        self.assertEqual(output.count("no Clang here knows"), 1)
        self.assertIn("good.o: no findings; widths not checked: 5", output)

    def test_output_that_cannot_be_written(self) -> None:
        self.make("cp", "good.o", "gr\u00fc\u00df.o")
        environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
        for ending, status in (("", 0), ("--json >&-", 2), ("> /dev/full", 2)):
            result = subprocess.run(
                ["sh", "-c", f'"$0" gr*.o {ending}', PROGRAM],
                cwd=self.folder,
                env=environment,
                capture_output=True,
                check=False,
            )
            self.assertEqual(result.returncode, status, result.stderr)
            self.assertNotRegex(result.stderr, b"Traceback|Exception")

    def test_damage(self) -> None:
        self.expect_refusal_when_cut("good.so")
        data = (self.folder / "good.so").read_bytes()
        compressed = data.index(b"CCOB")
        plain = data.index(b"__CLANG_OFFLOAD_BUNDLE__", compressed + 1024)
        code = data.index(b"\x7fELF", plain)
        for at in (compressed, compressed + 8, compressed + 32, plain, plain + 28, code, code + 40):
            with self.subTest(at=at):
                (self.folder / "damaged").write_bytes(data[:at] + b"\xff" * 4 + data[at + 4 :])
                self.expect(2, ["damaged"], "damaged|unknown version")


unittest.main()
