"""Takes an archive apart into members, an ELF file into sections, and those into fat binaries."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from . import amd, bundles, elf, kpack, nvidia
from .model import AuditError, FatBinary, Module, Span, SplitCode, damaged, symbols_of
from .registration import STUB, registered_kernels
from .tools import AR, Toolbox, map_with_folders

Reader = Callable[[Span, Path, Toolbox], FatBinary]

_ARCHIVES = (b"!<arch>\n", b"!<thin>\n")
_ELF = b"\x7fELF"
_GPU_MACHINES: dict[int, Reader] = {190: nvidia.read_fat_binary, 224: amd.read_code_object}
# Clang's new offload driver keeps the kernels' names in the last.
_CONSTANT_SECTIONS = (".rodata", ".lrodata", ".llvm.rodata.offloading")
# POSIX's listing, and then the member's offset.
_MEMBER = re.compile(r"\S+ \S+ +(\d+) \w+ +\d+ [\d:]+ \d+ (.*) 0x([0-9a-f]+)")


def _read_each(reader: Reader, parts: list[Span], tools: Toolbox) -> list[FatBinary]:
    return map_with_folders(lambda part, folder: reader(part, folder, tools), parts)


def _split(section: Span, size_of_first: Callable[[Span], int]) -> list[Span]:
    """The linker lays the fat binaries of all source files end to end, with zeros between."""
    parts: list[Span] = []
    at = section.skip_padding(0)
    while at < section.size:
        size = size_of_first(section.part(at, section.size - at))
        if size == 0:
            raise damaged(section.name, "a fat binary's size", "0")
        parts.append(section.part(at, size, f"fat binary {len(parts) + 1} of {section.name}"))
        at = section.skip_padding(at + size)
    return parts


def _read_hip(section: Span, tools: Toolbox) -> list[FatBinary]:
    return _read_each(amd.read_bundle, _split(section, bundles.bundle_size), tools)


def _read_cuda(section: Span, tools: Toolbox) -> list[FatBinary]:
    return _read_each(nvidia.read_fat_binary, _split(section, nvidia.fat_binary_size), tools)


def _dropped_as_unused(module: Module, relocatable: list[Span], tools: Toolbox) -> set[str]:
    """nvlink leaves out kernels that nothing launches, though the host still registers them."""
    absent = module.registered - symbols_of(module.fat_binaries)
    if not absent:
        return set()
    return absent & symbols_of(one for part in relocatable for one in _read_cuda(part, tools))


def _read_host_file(file: Span, path: Path, tools: Toolbox) -> Module:
    sections = elf.read_sections(file, path, tools)

    def registrations() -> tuple[bytes, list[str]]:
        constant = (name for name in sections if name.startswith(_CONSTANT_SECTIONS))
        data = b"\0".join(section.read() for name in constant for section in sections[name])
        tables = {".symtab", ".dynsym"} & sections.keys()
        symbols = elf.defined_symbols(file, path, tools, ".symtab" not in tables) if tables else []
        return data, [symbol for symbol in symbols if STUB in symbol]

    module = Module(file.name, [])
    if references := sections.get(kpack.REFERENCE_SECTION):
        module.split = SplitCode(*kpack.read_reference(references[0], file), *registrations())
        return module  # What is left of .hip_fatbin holds no code.
    for section in sections.get(".hip_fatbin", []):
        module.fat_binaries += _read_hip(section, tools)
    # Once relocatable code is linked, the runtime no longer uses its unlinked copy.
    linked, relocatable = sections.get(".nv_fatbin", []), sections.get("__nv_relfatbin", [])
    for section in linked or relocatable:
        module.fat_binaries += _read_cuda(section, tools)

    if module.fat_binaries:
        module.registered = registered_kernels(*registrations(), module.fat_binaries)
        if linked and relocatable:
            module.registered -= _dropped_as_unused(module, relocatable, tools)
    if any(name.startswith((bundles.PLAIN.decode(), ".llvm.offloading")) for name in sections):
        module.unread = "code built with -fgpu-rdc is compiled only when it is linked"
    return module


def _read_module(file: Span, tools: Toolbox) -> Module | None:
    """None for a file of another kind."""
    magic = file.read(0, len(bundles.PLAIN))
    if magic.startswith((bundles.PLAIN, bundles.COMPRESSED)):
        return Module(file.name, _read_hip(file, tools))
    if magic.startswith(nvidia.MAGIC):
        return Module(file.name, _read_cuda(file, tools))
    if magic.startswith(kpack.MAGIC):
        return kpack.read_archive(file, tools)
    if not magic.startswith(_ELF):
        return None
    if reader := _GPU_MACHINES.get(file.numbers(18, "<H")[0]):
        return Module(file.name, _read_each(reader, [file], tools))
    with tempfile.TemporaryDirectory() as folder:
        return _read_host_file(file, file.as_file(Path(folder, "member")), tools)


def _members(archive: Span, tools: Toolbox) -> Iterator[Span]:
    if archive.read(0, 7) == b"!<thin>":
        for path in tools.lines(AR, ["t", archive.path], archive.name):
            yield Span.whole(f"{archive.name}({path})", Path(path))
        return
    # By offset, since members often share a name.
    end = len(b"!<arch>\n")
    for line in tools.lines(AR, ["tvO", archive.path], archive.name):
        member = _MEMBER.fullmatch(line)
        if not member:
            raise damaged(archive.name, "a member's size, name and offset", line)
        offset, size = int(member[3], 16), int(member[1])
        yield archive.part(offset, size, f"{archive.name}({member[2]})")
        end = offset + size + size % 2
    if end < archive.size:  # GNU ar stops at a damaged header without a word.
        raise damaged(archive.name, "whole members to the end", f"{archive.size - end} bytes more")


def is_binary(start: bytes) -> bool:
    """Whether a file that starts with these bytes is of a kind that can hold GPU code."""
    return start.startswith(
        (*_ARCHIVES, _ELF, kpack.MAGIC, bundles.PLAIN, bundles.COMPRESSED, nvidia.MAGIC)
    )


def read_binary(file: Span, tools: Toolbox) -> list[Module]:
    if file.read(0, 8) in _ARCHIVES:
        return [
            _read_module(member, tools)
            or Module(member.name, [], unread="a member is not an ELF file (as under -flto)")
            for member in _members(file, tools)
        ]
    if module := _read_module(file, tools):
        return [module]
    raise AuditError(
        f"{file.name} is not a binary that can hold GPU code",
        "an ELF file, an archive, an offload bundle, a fat binary, a .kpack, a wheel or a folder",
        f"a file that starts with {file.read(0, 16)!r}" if file.size else "an empty file",
        "name the linked file itself; unpack a .deb, .rpm or .tar first",
    )
