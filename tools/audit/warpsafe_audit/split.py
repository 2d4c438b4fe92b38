"""Puts each library back together with the code that was split off into .kpack files."""

from __future__ import annotations

from collections.abc import Iterable

from .kpack import library_of, read_archive
from .model import AuditError, FatBinary, Module, Span
from .registration import registered_kernels
from .tools import Toolbox


def _merge(parts: Iterable[FatBinary]) -> list[FatBinary]:
    """One source file's targets come from several archives."""
    merged: dict[str, FatBinary] = {}
    for part in parts:
        whole = merged.setdefault(part.name, FatBinary(part.name, {}))
        for target, kernels in part.kernels.items():
            if whole.kernels.setdefault(target, kernels) != kernels:
                raise AuditError(
                    f"the .kpack files disagree about {part.name}",
                    f"one version of its code for {target}",
                    "two",
                    "audit each version by itself",
                )
    return list(merged.values())


def rejoin(modules: list[Module], tools: Toolbox) -> list[Module]:
    """A library takes its code from the archives beside it, and from those among `modules`."""
    named = [part for module in modules if module.kpack for part in module.fat_binaries]
    already_read = {module.kpack for module in modules}
    hosts = [module for module in modules if not module.kpack]
    for host in hosts:
        if split := host.split:
            parts = [part for part in named if library_of(part.name) == split.library]
            for path in split.archives:
                if path not in already_read:
                    archive = Span.whole(str(path), path)
                    parts += read_archive(archive, tools, split.library).fat_binaries
            host.fat_binaries = _merge(parts)
            if parts:
                host.registered = registered_kernels(split.data, split.stubs, host.fat_binaries)
            else:
                host.unread = "the code is in a .kpack file that is neither beside it nor named"

    claimed = {host.split.library for host in hosts if host.split}
    rest = _merge(part for part in named if library_of(part.name) not in claimed)
    return [*hosts, Module("the .kpack files", rest)]
