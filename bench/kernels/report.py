"""The results as Markdown tables."""

from collections import Counter
from collections.abc import Iterable, Sequence

from results import BITSANDBYTES, OURS, XGRAMMAR, Result, by_rows, speedup, table
from targets import verdicts

#: Each suite's title, and the peer that its last column compares with.
SECTIONS = {
    "gemv": ("GEMV, 1 row, nested NF4 (N x K)", BITSANDBYTES),
    "rows": ("GEMV, 1 to 256 rows", BITSANDBYTES),
    "between": ("GEMV, between and beyond those rows", BITSANDBYTES),
    "small": ("GEMV, small layers", BITSANDBYTES),
    "elsewhere": ("GEMV elsewhere", BITSANDBYTES),
    "drawn": ("GEMV, calls drawn at random", BITSANDBYTES),
    "bitmask": ("Token bitmask", XGRAMMAR),
    "eager": ("Calls from a Python loop", BITSANDBYTES),
}


def _section(title: str, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    top = [f"## {title}", "", f"| {' | '.join(heads)} |", "|---" * len(heads) + "|"]
    return "\n".join([*top, *lines, "", ""]) if lines else ""


def _number(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def _times(results: list[Result], suite: str) -> str:
    title, peer = SECTIONS[suite]
    names = list(dict.fromkeys(result.contender for result in results if result.suite == suite))
    rows = (
        [case, *(_number(row.get(n), ".1f") for n in names), _number(speedup(row, peer), ".2f")]
        for case, row in table(results, suite).items()
    )
    return _section(title, ["microseconds", *names, f"speed over {peer}"], rows)


def _means(results: list[Result]) -> str:
    means = by_rows(results, "rows")
    names = dict.fromkeys(name for row in means.values() for name in row)
    rows = ([name, *(_number(row.get(name), ".1f") for row in means.values())] for name in names)
    heads = ["microseconds at M =", *map(str, means)]
    return _section("GEMV, geometric mean over the shapes", heads, rows)


def _model(results: list[Result]) -> str:
    errors, names = table(results, "model", "error"), (BITSANDBYTES, OURS)
    rows = (
        [
            case,
            *(f"{1e6 / row[name]:.1f}" if name in row else "-" for name in names),
            _number(speedup(row, BITSANDBYTES), ".2f"),
            *(_number(errors[case].get(name), ".2g") for name in names),
        ]
        for case, row in table(results, "model").items()
    )
    heads = ["tokens a second", *names, "ratio", *(f"logits' error, {name}" for name in names)]
    return _section("Llama 3 8B's shape, random weights", heads, rows)


def markdown(machine: str, results: list[Result]) -> str:
    outcomes = {True: "met", False: "**missed**", None: "not judged"}
    targets = (
        [v.work, v.measure, f"{v.kind}: {v.target}", v.found, outcomes[v.met]]
        for v in verdicts(results)
    )
    problems = Counter((r.suite, r.contender, r.problem) for r in results if r.problem)
    return (
        f"{machine}\n\n"
        + _section("Targets", ["work", "measure", "target", "found", "outcome"], targets)
        + _means(results)
        + "".join(_times(results, suite) for suite in SECTIONS)
        + _model(results)
        + _section(
            "Not timed",
            ["suite", "contender", "why", "cases"],
            ([*key, str(count)] for key, count in problems.items()),
        )
    )
