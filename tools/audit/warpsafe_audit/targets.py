"""The targets that a binary is expected to have, and which code counts as having one."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from .model import AuditError, Span, Target

_RECORD_LIMIT = 262144


class Expected(NamedTuple):
    name: str
    code: str  # "machine", "ptx", or "" for either.

    def __str__(self) -> str:
        return (
            f"{self.name} ({self.code})" if self.code and self.name.startswith("sm_") else self.name
        )


def canonical_id(target_id: str) -> str:
    processor, *features = target_id.split(":")
    return ":".join([processor, *sorted(features)])


def processor_of(name: str) -> str:
    """The chip alone: gfx90a for gfx90a:xnack+, sm_90 for sm_90a."""
    return name.rstrip("af") if name.startswith("sm_") else name.partition(":")[0]


def _parse_entry(entry: str, origin: str) -> list[Expected]:
    if re.fullmatch(r"gfx(\d[0-9a-f]+|\d+(-\d+)?-generic)(:[a-z]+[+-])*", entry):
        return [Expected(canonical_id(entry), "machine")]
    cuda = re.fullmatch(r"(sm_?|compute_)?([1-9]\d?\.?\d[af]?)(-real|-virtual|\+ptx)?", entry)
    if not cuda:
        raise AuditError(
            f"unknown architecture '{entry}' in {origin}",
            "a name like gfx942, gfx90a:xnack+, gfx11-generic, sm_90, 90-real or 8.0+PTX",
            f"'{entry}'",
            "list the chips as in WARPSAFE_ARCHITECTURES",
        )
    prefix, number, suffix = cuda.groups()
    if suffix == "+ptx":
        codes = ["machine", "ptx"]
    elif prefix == "compute_" or suffix == "-virtual":
        codes = ["ptx"]
    else:
        codes = ["machine" if suffix or "." in number else ""]
    return [Expected("sm_" + number.replace(".", ""), code) for code in codes]


def parse_list(text: str) -> list[Expected]:
    entries = re.findall(r"""[^,;\s"']+""", text.lower()) or [""]
    return list(dict.fromkeys(one for entry in entries for one in _parse_entry(entry, "--expect")))


def read_record(path: Path) -> dict[Expected, int]:
    """The targets of a warpsafe-targets.json, with their probed widths."""
    file = Span.whole(str(path), path)
    widths: dict[Expected, int] = {}
    try:
        if file.size > _RECORD_LIMIT:
            raise ValueError(f"{file.size} bytes")
        record = json.loads(file.read())
        if record["format"] != 1 or not record["targets"]:
            raise ValueError(f"format {record['format']} with {len(record['targets'])} targets")
        for target in record["targets"]:
            codes = target.get("code", "").split("+")
            for expected in _parse_entry(target["name"].strip().lower(), str(path)):
                widths.update(
                    {Expected(expected.name, code): int(target["lanes"]) for code in codes}
                )
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise AuditError(
            f"{path} is not a probe record",
            f"JSON of format 1 with each target's name and lanes, at most {_RECORD_LIMIT} bytes",
            repr(error),
            "give the warpsafe-targets.json of the build folder",
        ) from error
    return widths


def in_family(family: str, processor: str) -> bool:
    """As in_amd_family in <warp/detail/coverage.h>, to which a test holds it."""
    members = {
        "gfx9-generic": r"gfx90[^8a]",
        "gfx9-4-generic": r"gfx9[45].",
        "gfx11-generic": r"gfx11[05].",
        "gfx12-generic": r"gfx120.",
    }
    digits = re.escape(family.removesuffix("-generic").replace("-", ""))
    return family.endswith("-generic") and bool(
        re.fullmatch(members.get(family, digits + "."), processor)
    )


def _serves(target: Target, expected: Expected) -> bool:
    if target.code == "intermediate" or expected.code not in ("", target.code):
        return False
    built, wanted = processor_of(target.name), processor_of(expected.name)
    if wanted.startswith("sm_"):
        return expected.name in (target.name, built)
    opposites = (
        feature.translate(str.maketrans("+-", "-+")) for feature in expected.name.split(":")[1:]
    )
    return (built == wanted or in_family(built, wanted)) and not any(
        f in target.name for f in opposites
    )


def serving(targets: Iterable[Target], expected: Expected) -> list[Target]:
    return [target for target in targets if _serves(target, expected)]
