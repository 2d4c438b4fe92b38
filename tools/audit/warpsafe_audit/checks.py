"""The findings, and notes on what could not be checked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .model import FatBinary, Kernel, Module, Target, symbols_of
from .registration import same_template, split
from .targets import Expected, same_vendor, serving


class Finding(NamedTuple):
    kind: str
    targets: list[str]
    kernels: list[str]
    message: str
    remedy: str


def _some(items: Iterable[object], limit: int = 3) -> str:
    texts = list(dict.fromkeys(map(str, items)))
    return ", ".join(texts[:limit]) + (
        f" and {len(texts) - limit} more" if len(texts) > limit else ""
    )


def kernels_by_target(modules: list[Module]) -> dict[Target, list[Kernel]]:
    """Leaves out fat binaries without kernels, such as the one that nvcc adds when it links."""
    result: dict[Target, list[Kernel]] = defaultdict(list)
    for module in modules:
        for fat_binary in module.fat_binaries:
            if any(fat_binary.kernels.values()):
                for target, kernels in fat_binary.kernels.items():
                    result[target] += kernels
    return dict(sorted(result.items(), key=lambda item: (len(item[0].name.split(":")[0]), item[0])))


def unread(modules: list[Module]) -> list[str]:
    places: dict[str, list[str]] = defaultdict(list)
    for module in modules:
        if module.unread:
            places[module.unread].append(module.name)
        for target in {
            target for fat_binary in module.fat_binaries for target in fat_binary.kernels
        }:
            if target.code == "intermediate":
                places[f"the code for {target.name} is not compiled yet"].append(module.name)
    return [
        f"{reason}, so it is not checked: {_some(names)}"
        for reason, names in sorted(places.items())
    ]


@dataclass
class Checks:
    modules: list[Module]
    names: dict[str, str]  # Demangled, by symbol.
    ignored: set[str]

    def _named(self, symbols: Iterable[str]) -> str:
        return _some(self.names[symbol] for symbol in symbols)

    def missing_targets(self, expectations: list[Expected]) -> Iterator[Finding]:
        fat_binaries = [
            fat_binary
            for module in self.modules
            for fat_binary in module.fat_binaries
            if fat_binary.symbols() - self.ignored
        ]
        for expected in expectations:
            # A wheel may ship one library for each vendor.
            ours = [
                one for one in fat_binaries if any(same_vendor(t, expected) for t in one.kernels)
            ]
            lacking = [one for one in ours or fat_binaries if not serving(one.kernels, expected)]
            if not lacking:
                continue
            symbols = sorted(symbols_of(lacking) - self.ignored)
            message = f"expected code for {expected}, found only "
            message += _some((target for one in lacking for target in one.kernels), 20)
            if len(lacking) < len(fat_binaries):
                message += f" in {_some(one.name for one in lacking)}, with {self._named(symbols)}"
            remedy = (
                "add the target to the architecture list of every source file and static library"
            )
            yield Finding("missing-target", [expected.name], symbols, message, remedy)

    def missing_kernels(self) -> Iterator[Finding]:
        for module in self.modules:
            lacking: dict[str, list[Target]] = defaultdict(list)
            instead: dict[str, set[str]] = defaultdict(set)
            for fat_binary, wanted in _duties(module):
                for target, kernels in fat_binary.kernels.items():
                    if target.code == "intermediate":
                        continue
                    present = {kernel.symbol for kernel in kernels}
                    for symbol in wanted - present - self.ignored:
                        lacking[symbol].append(target)
                        unregistered = present - module.registered
                        instead[symbol].update(
                            one for one in unregistered if same_template(one, symbol)
                        )
            for symbol, targets in sorted(lacking.items()):
                message = f"the host code of {module.name} registers {self.names[symbol]}, "
                message += f"but the code for {_some(targets, 20)} lacks it"
                if instead[symbol]:
                    message += f" and has {self._named(sorted(instead[symbol]))}"
                remedy = (
                    "keep macros that differ between passes (__GFX9__, __CUDA_ARCH__) out of "
                    "kernels' names and template arguments: compile every width and choose at "
                    "run time"
                )
                names = list(dict.fromkeys(target.name for target in targets))
                yield Finding("missing-kernel", names, [symbol], message, remedy)

    def widths(
        self, target: Target, kernels: list[Kernel], probed: int | None
    ) -> Iterator[Finding]:
        groups: dict[int, list[str]] = defaultdict(list)
        for kernel in kernels:
            if kernel.symbol not in self.ignored:
                groups[kernel.lanes].append(kernel.symbol)
        remedy = "build those kernels without -mwavefrontsize64, which HIP does not support"
        if len(groups) > 1:
            right = (
                probed if probed in groups else max(groups, key=lambda lanes: len(groups[lanes]))
            )
            odd = next(lanes for lanes in groups if lanes != right)
            message = f"most kernels for {target} have" if probed is None else f"{target} has"
            message += f" {right} lanes, but some are built for {odd}: {self._named(groups[odd])}"
            yield Finding("mixed-widths", [target.name], groups[odd], message, remedy)
        elif groups and probed is not None and probed not in groups:
            [(odd, symbols)] = groups.items()
            message = f"{target} has {probed} lanes, but its kernels are built for {odd}: "
            message += self._named(symbols)
            yield Finding("wrong-width", [target.name], symbols, message, remedy)


def _duties(module: Module) -> Iterator[tuple[FatBinary, set[str]]]:
    """Each fat binary with the registered kernels that all its targets must have."""
    held = [(fat_binary, fat_binary.symbols()) for fat_binary in module.fat_binaries]
    nowhere = module.registered.difference(*(symbols for _, symbols in held))
    # A kernel that no target has is laid at the door of those with its template, or else of all.
    templates = [
        {split(symbol)[:2] for symbol in symbols} if nowhere else set() for _, symbols in held
    ]
    homeless = {
        symbol for symbol in nowhere if not any(split(symbol)[:2] in own for own in templates)
    }
    any_kernels = any(symbols for _, symbols in held)
    for (fat_binary, symbols), own in zip(held, templates):
        if symbols or not any_kernels:
            related = {symbol for symbol in nowhere if split(symbol)[:2] in own}
            yield fat_binary, (symbols & module.registered) | related | homeless
