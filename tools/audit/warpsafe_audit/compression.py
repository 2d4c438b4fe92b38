"""Expands data a block at a time, so as to stop as soon as it passes its stated size."""

from __future__ import annotations

import subprocess
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

from .model import Span, damaged
from .tools import Tool, Toolbox

# As a compressed bundle's header numbers them.
ZLIB = 0
ZSTD = 1

_BLOCK = 1 << 20
_EXPANDED_LIMIT = 1 << 34
# Real code shrinks far less, even with many targets that are alike.
_RATIO_LIMIT = 1000
_ANY_RATIO_UP_TO = 1 << 26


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


_METHODS = {ZLIB: _expand_zlib, ZSTD: _expand_zstd}


def expand(packed: Span, method: int, size: int, path: Path, tools: Toolbox) -> Span:
    """Writes to `path` the `size` bytes that `packed` stands for."""
    limit = min(_EXPANDED_LIMIT, max(_ANY_RATIO_UP_TO, _RATIO_LIMIT * packed.size))
    if method not in _METHODS or not 0 < size <= limit:
        expected = f"zlib or zstd data that expands to at most {limit} bytes"
        raise damaged(packed.name, expected, f"method {method} and {size} bytes")
    expected = f"data that expands to {size} bytes"
    try:
        with path.open("wb") as output:
            for block in _METHODS[method](packed.as_file(path.with_suffix(".packed")), tools):
                if output.tell() + len(block) > size:
                    raise damaged(packed.name, expected, "more")
                output.write(block)
    except CorruptData as error:
        raise damaged(packed.name, expected, str(error)) from error
    expanded = Span.whole(packed.name, path)
    if expanded.size != size:
        raise damaged(packed.name, expected, str(expanded.size))
    return expanded
