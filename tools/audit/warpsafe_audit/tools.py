"""Finds and runs the vendors' tools."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

from .model import AuditError

Item = TypeVar("Item")
Result = TypeVar("Result")


class Tool(NamedTuple):
    names: tuple[str, ...]
    source: str


# GNU's and LLVM's versions of these two print the same.
AR = Tool(("llvm-ar", "ar"), "install binutils")
CXXFILT = Tool(("llvm-cxxfilt", "c++filt"), "install binutils")

_GET_LLVM = "install ROCm or any LLVM from 14 on (Debian and Ubuntu: llvm)"
LLVM_NM = Tool(("llvm-nm",), _GET_LLVM)
LLVM_READELF = Tool(("llvm-readelf",), _GET_LLVM)
LLVM_READOBJ = Tool(("llvm-readobj",), _GET_LLVM)
CLANG = Tool(("clang",), "install ROCm, or Clang")
CUOBJDUMP = Tool(("cuobjdump",), "run `pip install nvidia-cuda-cuobjdump`")


def _usual_folders() -> list[Path]:
    """Before PATH, since a distribution's default LLVM is often too old for ROCm's formats."""
    debian = Path("/usr/lib").glob("llvm-[0-9][0-9]/bin")
    return [
        Path(os.environ.get("ROCM_PATH", "/opt/rocm"), "llvm/bin"),
        Path(os.environ.get("CUDA_PATH", "/usr/local/cuda"), "bin"),
        *sorted(debian, reverse=True),
        *map(Path, os.get_exec_path()),
        *(wheel for site in sys.path for wheel in Path(site, "nvidia").glob("*/bin")),
    ]


def map_with_folders(work: Callable[[Item, Path], Result], items: Iterable[Item]) -> list[Result]:
    """Works on several items at once, each with a scratch folder of its own."""

    def in_folder(item: Item) -> Result:
        with tempfile.TemporaryDirectory() as folder:
            return work(item, Path(folder))

    with ThreadPoolExecutor(min(8, len(os.sched_getaffinity(0)))) as pool:
        return list(pool.map(in_folder, items))


class Toolbox:
    def __init__(self, first_folders: Iterable[Path]) -> None:
        self._path = os.pathsep.join(map(str, [*first_folders, *_usual_folders()]))

    def find(self, tool: Tool) -> str:
        for name in tool.names:
            if found := shutil.which(name, path=self._path):
                return found
        raise AuditError(
            f"{tool.names[-1]} is needed",
            "it in a toolkit's usual folder or on PATH",
            "none",
            f"{tool.source}, or give its folder with --tools",
        )

    def blocks(
        self, tool: Tool, arguments: Iterable[object], subject: str, stdin: str = ""
    ) -> Iterator[str]:
        """The output in pieces of whole lines, each line after a newline. It can be gigabytes."""
        program = self.find(tool)
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
            given.write(os.fsencode(stdin))
            given.seek(0)
            with subprocess.Popen(
                [program, *map(str, arguments)],
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=errors,
                env={**os.environ, "LC_ALL": "C"},
            ) as process:
                assert process.stdout
                while block := process.stdout.read(1 << 20):
                    yield "\n" + os.fsdecode(block + process.stdout.readline())
            errors.seek(0)
            complaint = errors.read(1000).decode(errors="replace").strip()
        if process.returncode != 0:
            raise AuditError(
                f"cannot read {subject}: it is truncated, damaged, or newer than the tool",
                f"{program} to succeed",
                complaint or f"exit status {process.returncode}",
                "build or copy it again, or give --tools the folder of the compiler that built it",
            )

    def lines(
        self, tool: Tool, arguments: Iterable[object], subject: str, stdin: str = ""
    ) -> Iterator[str]:
        for block in self.blocks(tool, arguments, subject, stdin):
            yield from filter(None, block.split("\n"))

    def matches(
        self, pattern: re.Pattern[str], tool: Tool, arguments: Iterable[object], subject: str
    ) -> Iterator[re.Match[str]]:
        for block in self.blocks(tool, arguments, subject):
            yield from pattern.finditer(block)

    def demangle(self, symbols: Iterable[str]) -> dict[str, str]:
        ordered = sorted(symbols)
        names = list(self.lines(CXXFILT, [], "the kernels' names", "\n".join(ordered)))
        return dict(zip(ordered, names))
