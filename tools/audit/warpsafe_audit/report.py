"""The result as a table or as JSON."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .checks import Finding
from .model import Kernel, Target

_SHOWN = 40  # Of kernels and of findings, without --all.


def _print_table(rows: Sequence[Sequence[object]]) -> None:
    widths = [max(len(str(row[column])) for row in rows) for column in range(len(rows[0]) - 1)]
    for row in rows:
        print(*(str(cell).ljust(width) for cell, width in zip(row, widths)), row[-1], sep="  ")


def _range(values: Iterable[int | None], unit: str = "") -> str:
    stated = [value for value in values if value is not None]
    if not stated:
        return "-"
    low, high = min(stated), max(stated)
    return f"{low}{unit}" if low == high else f"{low} to {high}{unit}"


def _cells(kernels: list[Kernel]) -> list[str]:
    stack = " + stack" if any(kernel.dynamic_stack for kernel in kernels) else ""
    return [
        " and ".join(map(str, sorted({kernel.lanes for kernel in kernels}))) or "-",
        _range(kernel.max_threads_per_block for kernel in kernels),
        _range((kernel.shared_memory for kernel in kernels), " B"),
        _range((kernel.scratch for kernel in kernels), " B") + stack,
    ]


@dataclass
class Report:
    binary: str
    kernels: dict[Target, list[Kernel]]
    registered: set[str]
    probed: dict[Target, int | None]
    names: dict[str, str]
    findings: list[Finding]
    notes: list[str]
    unchecked_widths: int  # Of kernels, counted once for each target.

    def print_tables(self, show_all: bool) -> None:
        columns = ["lanes", "workgroup bound", "shared memory", "scratch"]
        totals = [
            [target, len(kernels), *_cells(kernels)] for target, kernels in self.kernels.items()
        ]
        _print_table([["target", "kernels", *columns], *totals])
        print(f"kernels that the host code registers: {len(self.registered)}")
        print()

        if show_all or sum(map(len, self.kernels.values())) <= _SHOWN:
            rows = [
                [target, *_cells([kernel]), self.names[kernel.symbol]]
                for target, kernels in self.kernels.items()
                for kernel in kernels
            ]
            _print_table([["target", *columns, "kernel"], *rows])
            print()

    def print_findings(self, show_all: bool) -> None:
        for note in self.notes:
            print(f"note: {note}")
        shown = self.findings if show_all else self.findings[:_SHOWN]
        for finding, following in zip(shown, [*shown[1:], None]):
            print(f"{finding.kind}: {finding.message}")
            if not following or following.remedy != finding.remedy:
                print(f"  remedy: {finding.remedy}")
        count = len(self.findings)
        more = "; --all shows the rest" if len(shown) < count else ""
        if self.unchecked_widths:
            more += f"; widths not checked: {self.unchecked_widths}"
        print(f"{self.binary}: {count or 'no'} finding{'' if count == 1 else 's'}{more}")

    def _target_json(self, target: Target) -> dict[str, object]:
        kernels = self.kernels[target]
        widths = {kernel.lanes for kernel in kernels}
        return {
            **target._asdict(),
            "lanes": widths.pop() if len(widths) == 1 else None,
            "probed_lanes": self.probed[target],
            "kernels": [
                {"name": self.names[kernel.symbol], **kernel._asdict()} for kernel in kernels
            ],
        }

    def print_json(self) -> None:
        document = {
            "format": 1,
            "binary": self.binary,
            "findings": [finding._asdict() for finding in self.findings],
            "notes": self.notes,
            "unchecked_widths": self.unchecked_widths,
            "registered": sorted(self.registered),
            "targets": [self._target_json(target) for target in self.kernels],
        }
        json.dump(document, sys.stdout, indent=1)
        print()
