"""Clang's offload bundles, as its "Clang Offload Bundler" page describes them.

A linked file holds one for each source file, end to end. clang-offload-bundler reads only the
first, and no compressed one that is newer than itself, so their tables of contents are read here.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from pathlib import Path

from .compression import expand
from .model import AuditError, Span, damaged
from .tools import Toolbox

PLAIN = b"__CLANG_OFFLOAD_BUNDLE__"
COMPRESSED = b"CCOB"

# By version: magic and version, method, total size, expanded size, hash.
_COMPRESSED_HEADERS = {2: "<6xHII8x", 3: "<6xHQQ8x"}


def _entries(bundle: Span) -> Iterator[tuple[str, int, int]]:
    """The ID, offset and size of each entry of a plain bundle."""
    (count,) = bundle.numbers(len(PLAIN), "<Q")
    at = len(PLAIN) + 8
    for _ in range(count):
        offset, size, length = bundle.numbers(at, "<QQQ")
        if not 0 < length <= 256:
            raise damaged(bundle.name, "a bundle entry's ID", f"one of {length} bytes")
        yield bundle.part(at + 24, length).read().decode(errors="replace"), offset, size
        at += 24 + length


def _compressed_header(bundle: Span) -> str:
    (version,) = bundle.numbers(len(COMPRESSED), "<H")
    if version not in _COMPRESSED_HEADERS:
        raise AuditError(
            f"{bundle.name} has a compressed bundle of an unknown version",
            "version 2 or 3",
            f"version {version}",
            "build it without --offload-compress",
        )
    return _COMPRESSED_HEADERS[version]


def bundle_size(rest: Span) -> int:
    """The size of the bundle that `rest` starts with."""
    magic = rest.read(0, len(PLAIN))
    if magic == PLAIN:
        return max([len(PLAIN) + 8, *(offset + size for _, offset, size in _entries(rest))])
    if not magic.startswith(COMPRESSED):
        raise damaged(rest.name, "an offload bundle", repr(magic))
    return rest.numbers(0, _compressed_header(rest))[1]


def _expand(bundle: Span, path: Path, tools: Toolbox) -> Span:
    header = _compressed_header(bundle)
    method, _, size = bundle.numbers(0, header)
    start = struct.calcsize(header)
    expanded = expand(bundle.part(start, max(bundle.size - start, 0)), method, size, path, tools)
    if expanded.read(0, len(PLAIN)) != PLAIN:
        raise damaged(bundle.name, "a compressed bundle", "other data")
    return expanded


def unbundle(bundle: Span, folder: Path, tools: Toolbox) -> dict[str, Span]:
    """The entries that hold anything, by ID."""
    if bundle.read(0, len(COMPRESSED)) == COMPRESSED:
        bundle = _expand(bundle, folder / "bundle", tools)
    return {entry: bundle.part(offset, size) for entry, offset, size in _entries(bundle) if size}
