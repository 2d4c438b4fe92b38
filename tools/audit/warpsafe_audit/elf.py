"""An ELF file's sections and symbols, from llvm-readobj's JSON and nm's portable format."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .model import Span, damaged
from .tools import LLVM_NM, LLVM_READOBJ, Toolbox


def _text(field: dict[str, Any]) -> str:
    """LLVM 14 gives a field's text as Value. Later ones call it Name, and its number Value."""
    return str(field.get("Name", field["Value"]))


def read_sections(file: Span, path: Path, tools: Toolbox) -> dict[str, list[Span]]:
    """The sections that take up room in `file`, by name. `path` holds the same bytes."""
    sections: dict[str, list[Span]] = {}

    def collect(node: dict[str, Any]) -> None:
        if _text(node["Type"]) not in ("SHT_NOBITS", "SHT_NULL"):
            part = file.part(node["Offset"], node["Size"])
            sections.setdefault(_text(node["Name"]), []).append(part)

    arguments = ["--elf-output-style=JSON", "--section-headers", path]
    output = "".join(tools.blocks(LLVM_READOBJ, arguments, file.name))
    try:
        # By a hook, since the levels around a section differ between LLVM's versions.
        json.loads(output, object_hook=lambda n: collect(n["Section"]) if "Section" in n else n)
    except (KeyError, ValueError) as error:
        raise damaged(file.name, "a table of sections", repr(error)) from error
    return sections


def defined_symbols(file: Span, path: Path, tools: Toolbox, is_stripped: bool) -> Iterator[str]:
    arguments = ["--portability", "--defined-only", "--no-sort", path]
    for line in tools.lines(LLVM_NM, ["--dynamic"] * is_stripped + arguments, file.name):
        yield line.split()[0].partition("@")[0]
