"""The project's speed and accuracy targets, judged from the results."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from statistics import geometric_mean

from results import (
    BITSANDBYTES,
    DENSE,
    FUSED,
    HUMMING,
    OURS,
    PORTABLE,
    READ_FLOOR,
    TINYGEMM,
    XGRAMMAR,
    Result,
    Row,
    by_rows,
    rows_of,
    speedup,
    table,
)

#: A figure for each case; None where a contender is missing.
Figures = dict[str, float | None]


@dataclass(frozen=True)
class Verdict:
    work: str
    measure: str
    kind: str  #: "must" or "aim"
    target: str
    found: str
    met: bool | None  #: None if a figure is missing.


def _speedups(rows: dict[str, Row], peer: str, contender: str = OURS) -> Figures:
    return {case: speedup(row, peer, contender) for case, row in rows.items()}


def _only(rows: dict[str, Row], wanted: Callable[[str], bool]) -> dict[str, Row]:
    return {case: row for case, row in rows.items() if wanted(case)}


def _our_own(rows: dict[str, Row]) -> dict[str, Row]:
    """Without the cases that matmul_4bit leaves to bitsandbytes, where both run the same code."""
    return _only(rows, lambda case: FUSED not in rows[case])


def _judge(
    work: str, measure: str, kind: str, bound: float, figures: Figures, summary: str = "least"
) -> Iterator[Verdict]:
    """The figures' "mean" or "least" must reach the bound; their "most" must not pass it."""
    if not figures:
        return
    target = f"{'at most' if summary == 'most' else 'at least'} {bound:g}"
    known = {case: value for case, value in figures.items() if value is not None}
    if len(known) < len(figures):
        found = f"no figure for {len(figures) - len(known)} of {len(figures)} cases"
        yield Verdict(work, measure, kind, target, found, None)
    elif summary == "mean":
        mean = geometric_mean(known.values())
        measure = f"{measure}, geometric mean of {len(known)}"
        yield Verdict(work, measure, kind, target, f"{mean:.2f}", mean >= bound)
    else:
        case = (max if summary == "most" else min)(known, key=known.__getitem__)
        met = known[case] <= bound if summary == "most" else known[case] >= bound
        found = f"{known[case]:.2f} ({case})"
        yield Verdict(work, f"{measure}, worst of {len(known)}", kind, target, found, met)


def _ratios(pairs: Iterable[tuple[str, float | None, float | None]]) -> Figures:
    return {case: a / b if a is not None and b else None for case, a, b in pairs}


def _cliffs(results: list[Result]) -> Figures:
    """Each case between the listed row counts, over its shape at the next of them."""
    listed = table(results, "rows")
    pairs = []
    for case, row in table(results, "between").items():
        above = [
            c for c in listed if c.split()[0] == case.split()[0] and rows_of(c) > rows_of(case)
        ]
        if above:
            pairs.append((case, row.get(OURS), listed[min(above, key=rows_of)].get(OURS)))
    return _ratios(pairs)


def _errors(results: list[Result], *suites: str) -> Figures:
    return _ratios(
        (case, row.get(OURS), row.get(f"{BITSANDBYTES} gemm"))
        for suite in suites
        for case, row in _our_own(table(results, suite, "error")).items()
    )


def verdicts(results: list[Result]) -> Iterator[Verdict]:
    over_peer = f"speed over {BITSANDBYTES}"
    of_floor = f"fraction of the {READ_FLOOR}'s speed"

    work, single = "GEMV, 1 row", table(results, "gemv")
    yield from _judge(work, over_peer, "must", 2.0, _speedups(single, BITSANDBYTES), "mean")
    yield from _judge(work, over_peer, "must", 1.6, _speedups(single, BITSANDBYTES))
    yield from _judge(work, f"speed over {TINYGEMM}", "must", 1, _speedups(single, TINYGEMM))
    yield from _judge(work, of_floor, "aim", 0.9, _speedups(single, READ_FLOOR))
    portable = _speedups(single, BITSANDBYTES, PORTABLE)
    yield from _judge(f"{work}, portable path", over_peer, "must", 1, portable)

    work, several = "GEMV, 1 to 256 rows", table(results, "rows")
    yield from _judge(work, over_peer, "must", 1.8, _speedups(several, BITSANDBYTES))
    means = {f"M={count}": row for count, row in by_rows(results, "rows").items()}
    yield from _judge(work, f"mean speed over {DENSE}", "aim", 1, _speedups(means, DENSE))
    yield from _judge(work, f"mean speed over {HUMMING}", "aim", 1, _speedups(means, HUMMING))

    work, others = "GEMV, other row counts", _our_own(table(results, "between"))
    yield from _judge(
        work, "time over the next listed count's", "must", 1.05, _cliffs(results), "most"
    )
    yield from _judge(work, over_peer, "must", 1, _speedups(others, BITSANDBYTES))
    small = _speedups(table(results, "small"), BITSANDBYTES)
    yield from _judge("GEMV, small layers", over_peer, "must", 1.5, small)

    elsewhere = table(results, "elsewhere")
    one_row = _only(elsewhere, lambda case: "M=1 " in case)
    more_rows = _our_own(_only(elsewhere, lambda case: case not in one_row))
    work = "GEMV elsewhere, 1 row"
    yield from _judge(work, over_peer, "must", 1, _speedups(one_row, BITSANDBYTES))
    # No cliff: nearly as close to the floor as the worst of the tuned cases.
    tuned = min(filter(None, _speedups(single, READ_FLOOR).values()), default=None)
    beside = _ratios((case, value, tuned) for case, value in _speedups(one_row, READ_FLOOR).items())
    yield from _judge(work, f"{of_floor}, over the worst tuned case's", "aim", 0.9, beside)
    work = "GEMV elsewhere, 4 to 256 rows"
    yield from _judge(work, over_peer, "must", 1, _speedups(more_rows, BITSANDBYTES))

    work, drawn = "GEMV, calls drawn at random", _speedups(table(results, "drawn"), BITSANDBYTES)
    yield from _judge(work, over_peer, "must", 1, drawn)

    error = f"error over {BITSANDBYTES}'"
    listed = _errors(results, "gemv", "rows", "between", "small", "elsewhere")
    yield from _judge("GEMV, the listed cases", error, "must", 1, listed, "most")
    # Long fp32 sums on the portable path miss this, and a call with few outputs can by chance.
    yield from _judge(work, error, "aim", 1, _errors(results, "drawn"), "most")

    work, over_xgrammar = "Bitmask", f"speed over {XGRAMMAR}"
    cells = _speedups(table(results, "bitmask"), XGRAMMAR)
    yield from _judge(work, over_xgrammar, "must", 1.3, cells, "mean")
    yield from _judge(work, over_xgrammar, "must", 0.95, cells)
    yield from _judge(work, over_xgrammar, "aim", 1.5, cells, "mean")

    work = "Eager call"
    calls = _only(table(results, "eager"), lambda case: not case.startswith("Linear4bit"))
    yield from _judge(work, over_peer, "must", 2, _speedups(calls, BITSANDBYTES))
    times: Figures = {case: row.get(OURS) for case, row in calls.items()}
    yield from _judge(work, "microseconds", "aim", 10, times, "most")
