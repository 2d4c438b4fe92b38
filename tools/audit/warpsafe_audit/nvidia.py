"""NVIDIA fat binaries and cubins, through cuobjdump."""

from __future__ import annotations

import math
import re
import sys
from pathlib import Path

from .model import AuditError, FatBinary, Kernel, Span, Target, damaged
from .tools import CUOBJDUMP, Toolbox

MAGIC = bytes.fromhex("50ed55ba")

# Documented for every compute capability. Neither a cubin nor PTX states a width.
_LANES = 32

_DUMP = re.compile(
    r"\n(?:Fatbin (?P<kind>\w+) code:"
    r"|arch = (?P<arch>\w+)"
    r"|64-?bit (?:ELF|elf): .*\bsm=(?P<cubin_arch>\w+)"
    r"|\.nv\.info\.(?P<info>\S+)"
    r"|\tAttribute:\t(?P<attribute>\w+)"
    r"|\tValue:\t(?P<value>.*)"
    r"| Function (?P<function>\S+):"
    r"|  REG:\d+ STACK:(?P<stack>\w+) SHARED:(?P<shared>\d+) LOCAL:(?P<local>\d+)"
    # The symbols as cuobjdump 13.2 prints them, and as 13.5 does.
    r"|(?:STT_FUNC +\w+ +STO_|FUNC +\w+ +\w+ +)ENTRY +(?P<entry>\S+)$"
    r"|(?:\.\w+ )?\.entry (?P<ptx_entry>[\w$]+)"
    r"|\.(?:max|req)ntid (?P<ptx_bound>[\d, ]+))",
    re.MULTILINE,
)


def fat_binary_size(rest: Span) -> int:
    """The size of the fat binary that `rest` starts with, which cuobjdump does not show."""
    if rest.read(0, 4) != MAGIC:
        raise damaged(rest.name, "a fat binary", repr(rest.read(0, 4)))
    return sum(rest.numbers(6, "<HQ"))  # Of the header, and of what follows it.


def _product(dimensions: str) -> int:
    return math.prod(int(size, 0) for size in dimensions.replace(",", " ").split())


def _symbol(text: str) -> str:
    """Under -rdc, nvcc puts an ID of the source file before a static kernel's symbol."""
    prefix = re.match(r"__nv_static_(\d+)_", text)
    return sys.intern(text[prefix.end() + int(prefix[1]) + 1 :] if prefix else text)


def _check_listed(with_parameters: set[str], found: FatBinary, tools: Toolbox) -> None:
    """Only kernels have parameters on record. One that is not listed means misread symbols."""
    listed = {
        kernel.symbol
        for target, kernels in found.kernels.items()
        if target.code == "machine"
        for kernel in kernels
    }
    if missed := with_parameters - listed:
        raise AuditError(
            f"cannot read the symbols that {tools.find(CUOBJDUMP)} prints",
            f"the kernel {min(missed)} among them",
            "a layout that this version of warpsafe does not know",
            "run `pip install nvidia-cuda-cuobjdump==13.5.76`, and give its folder with --tools",
        )


def read_fat_binary(code: Span, folder: Path, tools: Toolbox) -> FatBinary:
    result = FatBinary(code.name, {})
    kind = ""  # Stays empty for a bare cubin.
    kernels: list[Kernel] = []
    functions: dict[str, Kernel] = {}
    bounds: dict[str, int] = {}
    with_parameters: set[str] = set()
    function = attribute = ""
    # Each image comes as its sections, its functions' resources, then which of those are kernels.
    arguments = ["-elf", "-res-usage", "-symbols", "-ptx", code.as_file(folder / "code.fatbin")]
    for match in tools.matches(_DUMP, CUOBJDUMP, arguments, code.name):
        line = match.lastgroup
        text = match[line or 0]
        if line in ("info", "function", "entry", "ptx_entry"):
            text = _symbol(text)
        if line == "kind":
            kind, bounds = text, {}
        elif line == "arch" and kind in ("elf", "ptx"):
            target = Target(text, "ptx" if kind == "ptx" else "machine")
            kernels = result.kernels.setdefault(target, [])
        elif line == "arch":
            result.kernels[Target(text.replace("lto_", "sm_"), "intermediate")] = []
        elif line == "cubin_arch" and not kind:
            kernels = result.kernels.setdefault(Target(f"sm_{text}", "machine"), [])
        elif line in ("info", "function"):
            function = text
        elif line == "attribute":
            attribute = text
            if attribute.startswith("EIATTR_KPARAM_INFO"):
                with_parameters.add(function)
        elif line == "value" and attribute in ("EIATTR_MAX_THREADS", "EIATTR_REQNTID"):
            bounds[function] = _product(text)
        elif line == "local":
            sized = match["stack"].isdigit()  # Recursion makes it UNKNOWN.
            scratch = int(text) + (int(match["stack"]) if sized else 0)
            shared = int(match["shared"])
            functions[function] = Kernel(
                function, _LANES, bounds.get(function), shared, scratch, not sized
            )
        elif line == "entry":
            kernels.append(
                functions.get(text) or Kernel(text, _LANES, bounds.get(text), None, None)
            )
        elif line == "ptx_entry":
            kernels.append(Kernel(text, _LANES, None, None, None))
        elif line == "ptx_bound":
            kernels[-1] = kernels[-1]._replace(max_threads_per_block=_product(text))
    _check_listed(with_parameters, result, tools)
    return result
