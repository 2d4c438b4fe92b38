"""Binaries from nvcc."""

import shlex
import sys
import unittest
from pathlib import Path

from warpsafe_audit.model import AuditError
from warpsafe_audit.tools import CUOBJDUMP, LLVM_READOBJ, Toolbox

from support import COMPILER, CXX, SOURCE, AuditTest

PIC = "-Xcompiler=-fPIC"
SM_80 = "-gencode=arch=compute_80,code=sm_80"
SM_90 = "-gencode=arch=compute_90,code=[sm_90,compute_90]"


class Nvidia(AuditTest):
    @classmethod
    def compile(cls, name: str, *flags: str) -> None:
        space = f"-DSPACE={name.split('.')[0]}"
        cls.make(COMPILER, "-ccbin", CXX, SOURCE, space, *flags, "-o", name)

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.compile("good.o", "-c", PIC, SM_80, SM_90, "-Xfatbin=-compress-all")
        cls.compile(
            "bad.o",
            "-c",
            PIC,
            SM_80,
            "-DFAULT_ABSENT",
            "-DFAULT_TEMPLATE",
            "-gencode=arch=compute_90a,code=sm_90a",
        )
        # nvcc adds a fat binary for its default target, without kernels.
        cls.make(COMPILER, "-ccbin", CXX, "-shared", "-Xlinker=-s", "good.o", "-o", "good.so")

    def test_facts(self) -> None:
        kernels = self.kernels("good.so")
        self.assertEqual(
            {key[:2] for key in kernels},
            {("sm_80", "machine"), ("sm_90", "machine"), ("sm_90", "ptx")},
        )
        facts = ("lanes", "max_threads_per_block", "shared_memory", "scratch")
        for key, values in {
            ("sm_80", "machine", "void good::tiled<100>(int*)"): [32, 256, 400, 0],
            ("sm_80", "machine", "good::spills(int*)"): [32, None, 0, 400],
            ("sm_90", "ptx", "void good::tiled<100>(int*)"): [32, 256, None, None],
        }.items():
            self.assertEqual([kernels[key][fact] for fact in facts], values)

    def test_expected_targets(self) -> None:
        self.assertEqual(self.findings("good.so", "--expect=8.0 9.0+PTX,SM_90;compute_90"), [])
        found = self.findings("good.so", "--expect=75,80-virtual,90a,100")
        self.assertEqual([one[1] for one in found], [["sm_75"], ["sm_80"], ["sm_90a"], ["sm_100"]])
        self.expect(
            0, ["bad.o", "--expect=90", "--ignore=tiled|narrow"], "sm_90 is served by sm_90a"
        )

    def test_kernels_that_a_target_lacks(self) -> None:
        self.make(CXX, "-shared", "-s", "good.o", "bad.o", "-o", "bad.so")
        self.make("ar", "qc", "bad.a", "good.o", "bad.o")
        for name in ("bad.o", "bad.so", "bad.a"):
            symbols = ["_ZN3bad5tiledILi32EEEvPi", "only_narrow"]
            self.assertEqual(
                self.findings(name), [("missing-kernel", ["sm_80"], [one]) for one in symbols]
            )

    def test_relocatable_code_and_a_bare_cubin(self) -> None:
        self.compile("unlinked.o", "-dc", SM_80)
        self.compile("bare.cubin", "-cubin", SM_80)
        for name in ("unlinked.o", "bare.cubin"):
            self.expect(0, [name, "--expect=sm_80"], "sm_80 +2 +32")

    def test_linked_relocatable_code(self) -> None:
        self.compile("linked", "-rdc=true", "-DWITH_MAIN", SM_80)
        self.expect(0, ["linked"], "sm_80 +1 +32", "registers: 1", r"B +hidden\(int")

    def with_symbols_as(self, layout: str) -> list[str]:
        """Options for a cuobjdump that prints each kernel's line with this sed replacement."""
        real = Toolbox([Path(COMPILER).resolve().parent]).find(CUOBJDUMP)
        edit = f"s/^(STT_)?FUNC .*ENTRY +([^ ]+)$/{layout}/"
        program = self.folder / "other tools/cuobjdump"
        program.parent.mkdir(exist_ok=True)
        program.write_text(f'#!/bin/sh\n{shlex.quote(real)} "$@" | sed -E {shlex.quote(edit)}\n')
        program.chmod(0o755)
        return ["--tools", str(program.parent)]

    def test_layouts_of_the_symbols(self) -> None:
        expected = self.kernels("good.so")
        for layout in (r"STT_FUNC  STB_WEAK STO_ENTRY  \2", r"FUNC  WEAK  DEFAULT  ENTRY  \2"):
            self.assertEqual(self.kernels("good.so", *self.with_symbols_as(layout)), expected)
        unknown = self.with_symbols_as(r"FUNC  WEAK  DEFAULT  KERNEL  \2")
        self.expect(2, ["good.so", *unknown], "cannot read the symbols that .*other tools")

    def test_damage(self) -> None:
        self.expect_refusal_when_cut("good.so")
        data = (self.folder / "bad.o").read_bytes()
        header = data.index(bytes.fromhex("50ed55ba"))
        code = data.index(b"\x7fELF", header)
        for at in (header, header + 8, code + 40):
            with self.subTest(at=at - header):
                (self.folder / "damaged").write_bytes(data[:at] + b"\xff" * 4 + data[at + 4 :])
                self.expect(2, ["damaged"], "damaged")


try:
    for tool in (CUOBJDUMP, LLVM_READOBJ):
        Toolbox([Path(COMPILER).resolve().parent]).find(tool)
except AuditError as error:
    print(f"skipped: {error}")
    sys.exit(77)
unittest.main()
