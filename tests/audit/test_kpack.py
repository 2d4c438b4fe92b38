"""Libraries whose code is split off into .kpack files. Needs msgpack, zstd and any recent Clang."""

import struct
import subprocess
import unittest
import zipfile

import msgpack

from support import COMPILER, SOURCE, AuditTest

TILED_32 = "_ZN3bad5tiledILi32EEEvPi"
FAULT = [("missing-kernel", ["gfx942"], [TILED_32])]


class Kpack(AuditTest):
    @classmethod
    def compile(cls, space: str, *flags: str) -> None:
        """Makes SPACE.o, which refers to the archives, and SPACE.TARGET for each target."""
        hip = [COMPILER, "-xhip", "-nogpuinc", "-nogpulib", "-O1", f"-DSPACE={space}", SOURCE]
        for target in ("gfx942", "gfx1100"):
            cls.make(*hip, *flags, f"--offload-arch={target}", "--cuda-device-only", "-S", "-ok.s")
            assemble = [COMPILER, "--target=amdgcn-amd-amdhsa", f"-mcpu={target}", "-w"]
            cls.make(*assemble, "-c", "k.s", "-o", f"{space}.{target}")
        cls.make(*hip, *flags, "--cuda-host-only", "-c", "-o", "host.o")
        paths = ["../.kpack/all_@GFXARCH@.kpack"]
        reference = {"kernel_name": f"lib/{space}.o", "kpack_search_paths": paths}
        (cls.folder / "reference").write_bytes(msgpack.packb(reference) + bytes(3))
        cls.make("objcopy", "--add-section=.rocm_kpack_ref=reference", "host.o", f"{space}.o")

    @classmethod
    def pack(cls, name: str, target: str, files: dict[str, str], *, compress: bool) -> None:
        codes = [(cls.folder / file).read_bytes() for file in files.values()]
        toc = {
            key: {target: {"type": "hsaco", "ordinal": number, "original_size": len(code)}}
            for number, (key, code) in enumerate(zip(files, codes))
        }
        table: dict[str, object] = {"format_version": 1, "toc": toc}
        if compress:
            frames = [subprocess.check_output("zstd", input=code) for code in codes]
            data = struct.pack("<I", len(frames))
            data += b"".join(struct.pack("<I", len(frame)) + frame for frame in frames)
            table.update(compression_scheme="zstd-per-kernel", zstd_offset=64, zstd_size=len(data))
        else:
            data = b"".join(codes)
            blobs = [{"offset": 64 + data.index(code), "size": len(code)} for code in codes]
            table.update(compression_scheme="none", blobs=blobs)
        header = struct.pack("<4sIQ48x", b"KPAK", 1, 64 + len(data))
        (cls.folder / name).write_bytes(header + data + msgpack.packb(table))

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.compile("good")
        cls.compile("bad", "-DFAULT_TEMPLATE")
        for folder in ("lib", ".kpack"):
            (cls.folder / "[tree]" / folder).mkdir(parents=True)
        cls.make("cp", "good.o", "bad.o", "[tree]/lib")
        for target in ("gfx942", "gfx1100"):
            files = {f"lib/{space}.o#0": f"{space}.{target}" for space in ("good", "bad")}
            name = f"[tree]/.kpack/all_{target}.kpack"
            cls.pack(name, target, files, compress=target == "gfx942")

    def test_a_library_finds_the_archives_beside_it(self) -> None:
        self.assertEqual(self.findings("[tree]/lib/bad.o"), FAULT)
        kernels = self.kernels("[tree]/lib/good.o", "--expect=gfx942,gfx1100")
        self.assertEqual(len(kernels), 5)
        for target, lanes in (("gfx942", 64), ("gfx1100", 32)):
            self.assertEqual(kernels[target, "machine", "good::spills(int*)"]["lanes"], lanes)
        self.expect(1, ["[tree]/lib/good.o", "--expect=gfx90a"], "expected code for gfx90a")

    def test_a_folder_counts_each_kernel_once(self) -> None:
        self.assertEqual(self.findings("[tree]", "--expect=gfx942,gfx1100"), FAULT)
        counts = [len(target["kernels"]) for target in self.report("[tree]")["targets"]]
        self.assertEqual(counts, [7, 5])

    def test_the_library_and_its_code_may_come_in_two_wheels(self) -> None:
        members = {"host.whl": "lib/bad.o", "device.whl": ".kpack/all_gfx942.kpack"}
        for name, member in members.items():
            with zipfile.ZipFile(self.folder / name, "w") as wheel:
                wheel.write(self.folder / "[tree]" / member, member)
        self.assertEqual(self.findings(*members), FAULT)
        self.expect(2, ["host.whl"], "neither beside it nor named")
        self.expect(0, ["device.whl"], "gfx942 +7 +64")

    def test_two_versions_of_one_library_are_refused(self) -> None:
        self.pack("other.kpack", "gfx942", {"lib/bad.o#0": "good.gfx942"}, compress=False)
        self.expect(2, ["[tree]", "other.kpack"], "disagree about lib/bad.o#0")

    def test_damage(self) -> None:
        for target in ("gfx942", "gfx1100"):
            name = f"[tree]/.kpack/all_{target}.kpack"
            self.expect_refusal_when_cut(name)
            data = (self.folder / name).read_bytes()
            for at in (4, 8, 64, data.index(b"ordinal"), data.index(b"_scheme") + 8):
                with self.subTest(target=target, at=at):
                    (self.folder / "damaged").write_bytes(data[:at] + b"\xff" + data[at + 1 :])
                    self.expect(2, ["damaged"], "damaged|unknown version")


unittest.main()
