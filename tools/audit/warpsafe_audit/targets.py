"""The targets that a binary is expected to have, and which code counts as having one."""

from __future__ import annotations

import itertools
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
    if re.fullmatch(r"gfx(\d[0-9a-f]+|\d+(-\d+)?-generic)(:[a-z]+[+-]){0,4}", entry):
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
        if float(record["format"]) != 1 or not record["targets"]:
            raise ValueError(f"format {record['format']} with {len(record['targets'])} targets")
        for target in record["targets"]:
            if float(target["lanes"]) not in (32, 64):
                raise ValueError(f"{target['lanes']} lanes")
            codes = target.get("code", "").strip().lower().split("+")
            if not {"", "machine", "ptx"}.issuperset(codes):
                raise ValueError(f"the code '{target['code']}', which is not machine or ptx")
            for expected in _parse_entry(target["name"].strip().lower(), str(path)):
                widths.update(
                    {Expected(expected.name, code): int(float(target["lanes"])) for code in codes}
                )
    except (
        AttributeError,
        KeyError,
        OverflowError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        raise AuditError(
            f"{path} is not a probe record",
            f"JSON of format 1 with each target's name and lanes, at most {_RECORD_LIMIT} bytes",
            repr(error),
            "give the warpsafe-targets.json of the build folder",
        ) from error
    return widths


def in_family(family: str, processor: str) -> bool:
    """As in_amd_family in <warp/detail/coverage.h>; one table of cases tests both."""
    members = {
        "gfx9-generic": r"gfx90[^8a]",
        "gfx9-4-generic": r"gfx9[45].",
        "gfx11-generic": r"gfx11[05].",
        "gfx12-generic": r"gfx120.",
        "gfx13-generic": r"gfx131.",
    }
    digits = re.escape(family.removesuffix("-generic").replace("-", ""))
    return family.endswith("-generic") and bool(
        re.fullmatch(members.get(family, digits + "."), processor)
    )


def same_vendor(target: Target, expected: Expected) -> bool:
    return target.name.startswith("sm_") == expected.name.startswith("sm_")


def _is_for_the_chip(target: Target, expected: Expected) -> bool:
    if target.code == "intermediate" or expected.code not in ("", target.code):
        return False
    built, wanted = processor_of(target.name), processor_of(expected.name)
    if wanted.startswith("sm_"):
        return expected.name in (target.name, built)
    return built == wanted or in_family(built, wanted)


def _runs_in(name: str, mode: tuple[str, ...]) -> bool:
    return all(feature in mode for feature in name.split(":")[1:])


def serving(targets: Iterable[Target], expected: Expected) -> list[Target]:
    """Empty unless there is code for every mode that `expected` leaves open, as at a launch."""
    candidates = [target for target in targets if _is_for_the_chip(target, expected)]
    names = [expected.name, *(target.name for target in candidates)]
    features = {feature[:-1] for name in names for feature in name.split(":")[1:]}
    modes = itertools.product(*((f"{feature}+", f"{feature}-") for feature in features))
    used = [
        [target for target in candidates if _runs_in(target.name, mode)]
        for mode in modes
        if _runs_in(expected.name, mode)
    ]
    return list(dict.fromkeys(itertools.chain(*used))) if all(used) else []
