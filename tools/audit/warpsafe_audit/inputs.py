"""Finds the binaries in what the user named: a file, a wheel or a folder."""

from __future__ import annotations

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from .files import is_binary
from .model import AuditError, Span, damaged

_MAGIC_BYTES = 32
_MEMBER_LIMIT = 1 << 34


def _is_wheel(file: Span) -> bool:
    return file.read(0, 2) == b"PK"


def _in_wheel(wheel: Span) -> Iterator[Span]:
    """Each is on disk only until the next is asked for."""
    try:
        with zipfile.ZipFile(wheel.path) as members, tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "member")
            for member in members.infolist():
                name = f"{wheel.name}({member.filename})"
                with members.open(member) as packed:
                    start = packed.read(_MAGIC_BYTES)
                    if not is_binary(start):
                        continue
                    if member.file_size > _MEMBER_LIMIT:
                        raise AuditError(
                            f"{name} is too large",
                            f"at most {_MEMBER_LIMIT} bytes",
                            str(member.file_size),
                            "unpack the wheel, and audit the folder",
                        )
                    with copy.open("wb") as unpacked:
                        unpacked.write(start)
                        shutil.copyfileobj(packed, unpacked)
                yield Span.whole(name, copy)
    # The last is for a member that is encrypted, or packed by an unknown method.
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise damaged(wheel.name, "a whole zip file", str(error)) from error


def _in_folder(folder: Path, seen: set[Path]) -> Iterator[Span]:
    """A library and the links to it count once."""
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    for path in sorted(folder.iterdir(), key=lambda path: (path.is_symlink(), path.name)):
        if path.is_dir():
            yield from _in_folder(path, seen)
        elif path.is_file() and path.resolve() not in seen:
            seen.add(path.resolve())
            file = Span.whole(str(path), path)
            if is_binary(file.read(0, _MAGIC_BYTES)):
                yield file
            elif path.suffix == ".whl":
                yield from _in_wheel(file)


def binaries_in(path: Path) -> Iterator[Span]:
    if path.is_dir():
        yield from _in_folder(path, set())
    elif _is_wheel(file := Span.whole(str(path), path)):
        yield from _in_wheel(file)
    else:
        yield file
