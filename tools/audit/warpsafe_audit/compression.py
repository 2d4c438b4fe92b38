"""Expands a file a block at a time, so that its reader can stop at any size."""

from __future__ import annotations

import subprocess
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

from .tools import Tool, Toolbox

_BLOCK = 1 << 20


class CorruptData(Exception):
    pass


def _expand_zlib(packed: Path, _: Toolbox) -> Iterator[bytes]:
    stream = zlib.decompressobj()
    try:
        block = stream.decompress(packed.read_bytes(), _BLOCK)
        while block:
            yield block
            block = stream.decompress(stream.unconsumed_tail, _BLOCK)
    except zlib.error as error:
        raise CorruptData(error) from error


if sys.version_info >= (3, 14):
    from compression import zstd

    def _expand_zstd(packed: Path, _: Toolbox) -> Iterator[bytes]:
        # Clang writes with long-distance matching, whose window can pass the default limit.
        options: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
        try:
            with zstd.open(packed, options=options) as stream:
                while block := stream.read(_BLOCK):
                    yield block
        except (zstd.ZstdError, EOFError) as error:
            raise CorruptData(error) from error

else:
    _ZSTD = Tool(("zstd",), "install zstd, or use Python 3.14 or later")

    def _expand_zstd(packed: Path, tools: Toolbox) -> Iterator[bytes]:
        command = [tools.find(_ZSTD), "--decompress", "--long=31", "--format=zstd", "--quiet"]
        with packed.open("rb") as given:
            process = subprocess.Popen(
                command, stdin=given, stdout=subprocess.PIPE, stderr=subprocess.PIPE
            )
        with process:
            assert process.stdout and process.stderr
            while block := process.stdout.read(_BLOCK):
                yield block
            complaint = process.stderr.read().decode(errors="replace").strip()
        if process.returncode != 0:
            raise CorruptData(complaint or f"exit status {process.returncode} from zstd")


#: By the number that a compressed bundle's header gives.
METHODS = {0: _expand_zlib, 1: _expand_zstd}
