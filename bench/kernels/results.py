"""What the benchmark records, and its CSV form."""

import csv
import re
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from statistics import geometric_mean

OURS = "warpsafe"
PORTABLE = "warpsafe portable"
DEPENDENT = "warpsafe dependent"
FUSED = "warpsafe fused"
HUMMING = "Humming"
BITSANDBYTES = "bitsandbytes"
XGRAMMAR = "xgrammar"
TINYGEMM = "tinygemm"
DENSE = "dense"
READ_FLOOR = "read floor"


@dataclass(frozen=True)
class Result:
    suite: str
    case: str
    contender: str
    microseconds: float | None = None
    #: Root mean square of the difference from the reference, over the reference's.
    error: float | None = None
    #: Why there is no time.
    problem: str = ""


#: One case's figures by contender.
Row = dict[str, float]


def table(results: list[Result], suite: str, field: str = "microseconds") -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for result in results:
        if result.suite == suite:
            row = rows.setdefault(result.case, {})
            if (value := getattr(result, field)) is not None:
                row[result.contender] = value
    return rows


def rows_of(case: str) -> int:
    """M, of a case of the product."""
    return int(re.findall(r"M=(\d+)", case)[0])


def by_rows(results: list[Result], *suites: str) -> dict[int, Row]:
    """For each M, the geometric mean over the shapes of each contender that ran them all."""
    groups: dict[int, list[Row]] = {}
    for suite in suites:
        for case, row in table(results, suite).items():
            groups.setdefault(rows_of(case), []).append(row)
    return {
        count: {
            name: geometric_mean(row[name] for row in rows)
            for name in rows[0]
            if all(name in row for row in rows)
        }
        for count, rows in sorted(groups.items())
    }


def speedup(row: Row, peer: str, contender: str = OURS) -> float | None:
    """How many times faster `contender` is than the best entry whose name starts with `peer`."""
    times = [time for name, time in row.items() if name.startswith(peer)]
    return min(times) / row[contender] if times and contender in row else None


def write_csv(path: Path, machine: str, results: list[Result]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, [*(field.name for field in fields(Result)), "machine"])
        writer.writeheader()
        writer.writerows({**asdict(result), "machine": machine} for result in results)


def read_csv(path: Path) -> tuple[str, list[Result]]:
    machine, results = "", []
    with path.open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            machine = row["machine"]
            time, error = (float(row[k]) if row[k] else None for k in ("microseconds", "error"))
            results.append(
                Result(row["suite"], row["case"], row["contender"], time, error, row["problem"])
            )
    return machine, results
