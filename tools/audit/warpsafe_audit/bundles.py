"""Clang's offload bundles, as its "Clang Offload Bundler" page describes them.

A linked file holds one for each source file, end to end. clang-offload-bundler reads only the
first, and no compressed one that is newer than itself, so their tables of contents are read here.
"""

from __future__ import annotations

import ctypes
import mmap
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

from .model import AuditError, Span, damaged

PLAIN = b"__CLANG_OFFLOAD_BUNDLE__"
COMPRESSED = b"CCOB"

# By version: magic and version, method, total size, expanded size, hash.
_COMPRESSED_HEADERS = {2: "<6xHII8x", 3: "<6xHQQ8x"}
_EXPANDED_LIMIT = 1 << 34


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


def _expand_zlib(packed: bytes, output: mmap.mmap) -> int:
    try:
        return output.write(zlib.decompressobj().decompress(packed, len(output)))
    except zlib.error:
        return 0


def _expand_zstd(packed: bytes, output: mmap.mmap) -> int:
    decompress = ctypes.CDLL("libzstd.so.1").ZSTD_decompress
    decompress.argtypes = [ctypes.c_void_p, ctypes.c_size_t] * 2
    decompress.restype = ctypes.c_ssize_t  # Errors are negative.
    address = ctypes.addressof(ctypes.c_char.from_buffer(output))
    return int(decompress(address, len(output), packed, len(packed)))


_METHODS = {0: _expand_zlib, 1: _expand_zstd}


def _expand(bundle: Span, path: Path) -> Span:
    header = _compressed_header(bundle)
    method, _, size = bundle.numbers(0, header)
    if method not in _METHODS or not 0 < size <= _EXPANDED_LIMIT:
        expected = f"zlib or zstd data that expands to at most {_EXPANDED_LIMIT} bytes"
        raise damaged(bundle.name, expected, f"method {method} and {size} bytes")
    packed = bundle.read(struct.calcsize(header))
    with mmap.mmap(-1, size) as output:
        if _METHODS[method](packed, output) != size or output[: len(PLAIN)] != PLAIN:
            raise damaged(bundle.name, f"a compressed bundle of {size} bytes", "other data")
        path.write_bytes(output)
    return Span.whole(bundle.name, path)


def unbundle(bundle: Span, folder: Path) -> dict[str, Span]:
    """The entries that hold anything, by ID."""
    if bundle.read(0, len(COMPRESSED)) == COMPRESSED:
        bundle = _expand(bundle, folder / "bundle")
    return {entry: bundle.part(offset, size) for entry, offset, size in _entries(bundle) if size}
