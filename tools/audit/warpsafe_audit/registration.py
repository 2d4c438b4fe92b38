"""Which kernels a file's host code registers, found without running or disassembling it.

Registering passes the kernel's symbol as a string, so the symbol is in the read-only data even of a
stripped file. Other strings look the same, so each also needs a witness that it names a kernel.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from .model import FatBinary, symbols_of

STUB = "__device_stub__"


class Name(NamedTuple):
    """A mangled name around its own identifier: _ZN2ns, scan, ILi32EEEvPf."""

    scope: str
    identifier: str
    signature: str


def split(symbol: str) -> Name:
    """Not through a demangler, since those lag behind the compilers' newer types."""
    name = Name("", symbol, "")
    start = re.match(r"_Z(N?)", symbol)
    if not start:
        return name
    at = start.end()
    while length := re.compile(r"L?(\d{1,4})").match(symbol, at):
        at = length.end() + int(length[1])
        name = Name(symbol[: length.start(1)], symbol[length.end() : at], symbol[at:])
        if not start[1]:
            break
    return name


def same_template(symbol: str, other: str) -> bool:
    return split(symbol)[:2] == split(other)[:2]


def _kernels_of_stub(stub: str) -> list[str]:
    scope, identifier, signature = split(stub)
    own = identifier.removeprefix(STUB)
    by_clang = f"{scope}{len(own)}{own}{signature}" if scope else own
    return [by_clang, f"_{own}"] if own.startswith("Z") else [by_clang]  # The second is nvcc's.


def registered_kernels(
    data: bytes, stubs: Iterable[str], fat_binaries: list[FatBinary]
) -> set[str]:
    """`data` is the host's read-only data, and `stubs` the launch stubs that it defines."""
    strings = {found.decode() for found in re.findall(rb"(_Z[\w.$]+)\0", data)}

    def is_named(symbol: str) -> bool:
        return (
            symbol in strings
            if symbol.startswith("_Z")
            else symbol.encode(errors="replace") + b"\0" in data
        )

    compiled = symbols_of(fat_binaries)
    stubbed = {symbol for stub in stubs for symbol in _kernels_of_stub(stub)}
    registered = set(filter(is_named, compiled | stubbed))

    # Without stubs, the witness is what the device pass compiled in the kernel's place: another
    # instance of its template, or a kernel with its parameters that the host never names.
    templates = {split(symbol)[:2] for symbol in compiled}
    unnamed = {split(symbol)[::2] for symbol in compiled - registered}
    for symbol in strings - registered:
        name = split(symbol)
        if name.scope and (name[:2] in templates or name[::2] in unnamed):
            registered.add(symbol)
    return registered
