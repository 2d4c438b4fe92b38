"""ROCm's .kpack archives, which hold code that was split off from a library, by target.

The format is that of shared/kpack in ROCm's rocm-systems: a header, the code objects, and a table
of contents in MessagePack. The table names each source file's code as `lib/libfoo.so#0`.
"""

from __future__ import annotations

import glob
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from . import amd, compression
from .model import AuditError, FatBinary, Module, Span, damaged
from .tools import Toolbox, map_with_folders

MAGIC = b"KPAK"
REFERENCE_SECTION = ".rocm_kpack_ref"

_TABLE_LIMIT = 1 << 26
_MALFORMED = (AttributeError, LookupError, TypeError, ValueError)


class _Entry(NamedTuple):
    target: str
    code: Span
    expanded_size: int | None  # None if it is not compressed.


def _unpack(data: Span) -> Any:  # noqa: ANN401
    try:
        import msgpack  # Here, since no other input needs it.
    except ImportError as error:
        raise AuditError(
            f"{data.name} keeps its code in the .kpack format",
            "Python's msgpack package, which reads it",
            "none",
            "run `pip install msgpack` (Debian and Ubuntu: python3-msgpack)",
        ) from error
    if data.size > _TABLE_LIMIT:
        raise damaged(data.name, f"a table of at most {_TABLE_LIMIT} bytes", str(data.size))
    try:
        return msgpack.unpackb(data.read())
    except msgpack.ExtraData as padded:
        return padded.unpacked


def _frames(blob: Span) -> Iterator[Span]:
    at = 4
    for _ in range(blob.numbers(0, "<I")[0]):
        (size,) = blob.numbers(at, "<I")
        yield blob.part(at + 4, size)
        at += 4 + size


def _contents(archive: Span) -> dict[str, list[_Entry]]:
    version, start = archive.numbers(len(MAGIC), "<IQ")
    if version != 1:
        raise AuditError(
            f"{archive.name} is a .kpack file of an unknown version",
            "version 1",
            f"version {version}",
            "audit the library as it was before it was split",
        )
    try:
        table = _unpack(archive.part(start, max(archive.size - start, 0)))
        is_compressed = {"none": False, "zstd-per-kernel": True}[table["compression_scheme"]]
        if is_compressed:
            blobs = list(_frames(archive.part(table["zstd_offset"], table["zstd_size"])))
        else:
            blobs = [archive.part(blob["offset"], blob["size"]) for blob in table["blobs"]]
        return {
            str(key): [
                _Entry(
                    str(target),
                    blobs[entry["ordinal"]],
                    int(entry["original_size"]) if is_compressed else None,
                )
                for target, entry in targets.items()
            ]
            for key, targets in table["toc"].items()
        }
    except _MALFORMED as error:
        raise damaged(archive.name, "a .kpack table of contents", repr(error)) from error


def read_archive(archive: Span, tools: Toolbox, library: str | None = None) -> Module:
    """Its fat binaries are named as in the table. `library` leaves out those of the others."""
    contents = _contents(archive)

    def read(key: str, folder: Path) -> FatBinary:
        objects = {
            target: code
            if size is None
            else compression.expand(code, compression.ZSTD, size, folder / str(number), tools)
            for number, (target, code, size) in enumerate(contents[key])
        }
        return FatBinary(key, amd.read_objects(archive.name, objects, folder, tools).kernels)

    keys = [key for key in contents if library in (None, library_of(key))]
    return Module(archive.name, map_with_folders(read, keys), kpack=archive.path.resolve())


def library_of(key: str) -> str:
    return key.rpartition("#")[0] or key


def read_reference(section: Span, host: Span) -> tuple[str, list[Path]]:
    """The library's name in the archives, and those of them that HIP would find beside it."""
    try:
        reference = _unpack(section)
        library = str(reference["kernel_name"])
        patterns = [
            glob.escape(str(host.path.resolve().parent / path)).replace("@GFXARCH@", "*")
            for path in reference["kpack_search_paths"]
        ]
    except _MALFORMED as error:
        raise damaged(host.name, "a reference to .kpack files", repr(error)) from error
    if Path(host.name).absolute() != host.path:  # A copy of a wheel's member has no neighbours.
        return library, []
    found = {Path(path).resolve() for pattern in patterns for path in glob.glob(pattern)}
    return library, sorted(path for path in found if path.suffix == ".kpack")
