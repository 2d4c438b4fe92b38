"""What the readers produce and the checks consume."""

from __future__ import annotations

import struct
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

# "intermediate" is LLVM bitcode or SPIR-V, whose kernels are not compiled yet.
CodeKind = Literal["machine", "ptx", "intermediate"]


class AuditError(Exception):
    """The audit could not be made: exit status 2."""

    def __init__(self, summary: str, expected: str, found: str, remedy: str) -> None:
        super().__init__(
            f"{summary}\n  expected: {expected}\n  found:    {found}\n  remedy:   {remedy}"
        )


def damaged(name: str, expected: str, found: str) -> AuditError:
    return AuditError(f"{name} is truncated or damaged", expected, found, "build or copy it again")


class Kernel(NamedTuple):
    """None is a value that the code does not state."""

    symbol: str
    lanes: int
    max_threads_per_block: int | None
    shared_memory: int | None
    scratch: int | None
    dynamic_stack: bool = False


class Target(NamedTuple):
    name: str
    code: CodeKind

    def __str__(self) -> str:
        return self.name if self.code == "machine" else f"{self.name} ({self.code})"


@dataclass
class FatBinary:
    """The code of one source file or device link. The runtime picks a target in each separately."""

    name: str
    kernels: dict[Target, list[Kernel]]

    def symbols(self) -> set[str]:
        return {kernel.symbol for kernels in self.kernels.values() for kernel in kernels}


def symbols_of(fat_binaries: Iterable[FatBinary]) -> set[str]:
    return {symbol for fat_binary in fat_binaries for symbol in fat_binary.symbols()}


class SplitCode(NamedTuple):
    """What is left of a library whose code is in .kpack files."""

    library: str  # Its name there.
    archives: list[Path]  # Those that lie where it says.
    data: bytes
    stubs: list[str]


@dataclass
class Module:
    """One file or archive member, and the kernels that its host code registers."""

    name: str
    fat_binaries: list[FatBinary]
    registered: set[str] = field(default_factory=set)
    unread: str = ""  # Why it may hold kernels that cannot be seen.
    split: SplitCode | None = None
    kpack: Path | None = None  # Its path, if it is a .kpack file.


@dataclass(frozen=True)
class Span:
    """Part of a file, read on demand because a library can hold gigabytes."""

    name: str
    path: Path
    offset: int
    size: int

    @staticmethod
    def whole(name: str, path: Path) -> Span:
        if not path.is_file():
            raise AuditError(f"cannot read {name}", "a file", f"none at {path}", "correct the path")
        return Span(name, path.absolute(), 0, path.stat().st_size)

    def part(self, offset: int, size: int, name: str = "") -> Span:
        if min(offset, size) < 0 or offset + size > self.size:
            raise damaged(self.name, f"at least {offset + size} bytes", str(self.size))
        return Span(name or self.name, self.path, self.offset + offset, size)

    def read(self, offset: int = 0, limit: int | None = None) -> bytes:
        left = self.size - offset
        with self.path.open("rb") as file:
            file.seek(self.offset + offset)
            return file.read(left if limit is None else min(left, limit))

    def numbers(self, offset: int, layout: str) -> tuple[int, ...]:
        return struct.unpack(layout, self.part(offset, struct.calcsize(layout)).read())

    def skip_padding(self, offset: int) -> int:
        """The offset of the next byte that is not zero, or the size."""
        while block := self.read(offset, 4096):
            rest = block.lstrip(b"\0")
            offset += len(block) - len(rest)
            if rest:
                break
        return offset

    def as_file(self, copy: Path) -> Path:
        """A path for a tool to read: the file itself if this is all of it, or else `copy`."""
        if self.size == self.path.stat().st_size:
            return self.path
        with copy.open("wb") as file:
            for offset in range(0, self.size, 1 << 22):
                file.write(self.read(offset, 1 << 22))
        return copy
