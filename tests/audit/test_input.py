"""What needs no GPU compiler."""

import json
import os
import sys
import unittest

from warpsafe_audit.model import AuditError, Target
from warpsafe_audit.targets import Expected, parse_list, read_record, serving
from warpsafe_audit.tools import LLVM_READOBJ, Toolbox

from support import CXX, HERE, AuditTest

# The CMake tests read the same table.
NAMES = json.loads((HERE.parent / "architecture_names.json").read_text())


class Input(AuditTest):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        (cls.folder / "host.cpp").write_text("int main() {}")
        cls.make(CXX, "-c", "host.cpp")
        cls.make(CXX, "host.o", "-o", "host")
        cls.make("ar", "qc", "host.a", "host.o")

    def test_files_without_gpu_code(self) -> None:
        for name in ("host", "host.o", "host.a"):
            self.expect(2, [name], f"{name} holds no GPU code")
            self.expect_refusal_when_cut(name)

    def test_files_of_other_kinds(self) -> None:
        (self.folder / "empty").touch()
        self.expect(2, ["empty"], "an empty file")
        self.expect(2, ["host.cpp"], "not a binary", "starts with b'int main")
        self.expect(2, ["absent"], "cannot read absent")
        self.expect(2, ["/dev/null"], "expected: a file")
        (self.folder / "nothing").mkdir()
        self.expect(2, ["nothing"], "nothing holds no GPU code")
        (self.folder / "cut.whl").write_bytes(b"PK\3\4")
        self.expect(2, ["cut.whl"], "cut.whl is truncated")
        (self.folder / "code.kpack").write_bytes(b"KPAK\1" + bytes(31))
        self.make("objcopy", "--add-section=.rocm_kpack_ref=code.kpack", "host", "split")
        for name in ("code.kpack", "split"):
            self.expect(2, [name], r"damaged\n.*kpack|pip install msgpack")

    def test_the_version_is_the_projects(self) -> None:
        self.expect(0, ["--version"], f"^warpsafe-audit {os.environ['AUDIT_VERSION']}\n$")

    def test_bad_options(self) -> None:
        self.expect(2, ["host", "--expect", "gfx942,MI300X"], "unknown architecture 'mi300x'")
        self.expect(2, ["host", "--expect", ""], "unknown architecture ''")
        self.expect(2, ["host", "--ignore", "scan("], "not a regular expression")
        endless = '{"format": 1, "targets": [{"name": "gfx942", "lanes": Infinity}]}'
        for text in (
            endless,
            endless.replace("Infinity", "9" * 400),
            endless.replace("Infinity", '64, "code": "binary"'),
            "",
            "[]",
            '{"format": 2, "targets": []}',
            "[" * 100000,
            " " * 300000,
        ):
            (self.folder / "record.json").write_text(text)
            self.expect(2, ["host", "--record", "record.json"], "not a probe record")

    def test_a_record_may_hold_its_numbers_as_text_as_in_cmake(self) -> None:
        record = self.folder / "text.json"
        record.write_text('{"format": "1", "targets": [{"name": "gfx942", "lanes": "64"}]}')
        self.assertEqual(read_record(record), {Expected("gfx942", ""): 64})

    def test_spellings_are_those_of_cmake(self) -> None:
        for typed, meaning in NAMES["spellings"].items():
            with self.subTest(typed):
                if meaning == "refused":
                    self.assertRaises(AuditError, parse_list, typed)
                    continue
                name, codes = meaning.split()
                # Where CMake adds PTX unasked, the audit takes either kind of code.
                either = codes == "machine+ptx" and "+" not in typed
                wanted = [""] if either else codes.split("+")
                self.assertEqual(parse_list(typed), [Expected(name, code) for code in wanted])

    def test_code_serves_the_same_devices_as_in_cmake_and_at_a_launch(self) -> None:
        lines = ["#include <warp/detail/coverage.h>", "using namespace warp::detail;"]
        for case in NAMES["code"]:
            built = [Target(name, "machine") for name in case["for"]]
            listed = ", ".join(map(json.dumps, case["for"]))
            for wanted in (*case["serves"], *case["not"]):
                served = wanted in case["serves"]
                self.assertEqual(
                    bool(serving(built, Expected(wanted, ""))), served, (built, wanted)
                )
                calls = [f'covers_every_mode({{{listed}}}, "{wanted}")']
                if len(built) == 1:
                    calls.append(f'is_instance({listed}, "{wanted}")')
                lines += (f"static_assert({call} == {int(served)});" for call in calls)
        (self.folder / "families.cpp").write_text("\n".join(lines))
        self.make(CXX, "-std=c++17", "-fsyntax-only", f"-I{HERE}/../../include", "families.cpp")


try:
    Toolbox([]).find(LLVM_READOBJ)
except AuditError as missing:
    print(f"skipped: {missing}")
    sys.exit(77)
unittest.main()
