"""What needs no GPU compiler."""

import unittest

from warpsafe_audit.targets import in_family

from support import CXX, HERE, AuditTest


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
        self.expect(2, ["."], "expected: a file")

    def test_bad_options(self) -> None:
        self.expect(2, ["host", "--expect", "gfx942,MI300X"], "unknown architecture 'mi300x'")
        self.expect(2, ["host", "--expect", ""], "unknown architecture ''")
        self.expect(2, ["host", "--ignore", "scan("], "not a regular expression")
        for text in ("", "[]", '{"format": 2, "targets": []}', "[" * 100000, " " * 300000):
            (self.folder / "record.json").write_text(text)
            self.expect(2, ["host", "--record", "record.json"], "not a probe record")

    def test_families_are_those_of_the_launch(self) -> None:
        families = ["9", "9-4", "10-1", "10-3", "11", "12", "12-5"]
        chips = [
            "803",
            "900",
            "906",
            "908",
            "90a",
            "90c",
            "942",
            "950",
            "1010",
            "1030",
            "1036",
            "1100",
            "1151",
            "1170",
            "1201",
            "1250",
        ]
        lines = ["#include <warp/detail/coverage.h>"]
        for family in (f"gfx{family}-generic" for family in families):
            for chip in (f"gfx{chip}" for chip in chips):
                answer = int(in_family(family, chip))
                lines.append(
                    f'static_assert(warp::detail::in_amd_family("{family}", "{chip}") == {answer});'
                )
        (self.folder / "families.cpp").write_text("\n".join(lines))
        self.make(CXX, "-std=c++17", "-fsyntax-only", f"-I{HERE}/../../include", "families.cpp")


unittest.main()
