"""One picture: each kernel beside its peers."""

import math
from collections.abc import Callable
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from results import (
    BITSANDBYTES,
    DENSE,
    HUMMING,
    OURS,
    PORTABLE,
    READ_FLOOR,
    TINYGEMM,
    XGRAMMAR,
    Result,
    by_rows,
    speedup,
    table,
)

BLUES = ["#08519c", "#3182bd", "#6baed6", "#bdd7e7"]
GREYS = ["#737373", "#bdbdbd"]

#: Bar heights by legend entry, then by group.
Series = dict[str, dict[str, float | None]]


def _bars(axes: Axes, series: Series, colours: list[str]) -> None:
    groups = list(dict.fromkeys(group for heights in series.values() for group in heights))
    width = 0.8 / len(series)
    for i, ((label, heights), colour) in enumerate(zip(series.items(), colours, strict=False)):
        places = [group + (i + 0.5) * width - 0.4 for group in range(len(groups))]
        values = [heights.get(group) or math.nan for group in groups]
        axes.bar(places, values, width, label=label, color=colour)
    axes.axhline(1, color="black", linewidth=0.8, linestyle="--")
    axes.set_xticks(range(len(groups)), groups)


def _one_row(axes: Axes, results: list[Result]) -> None:
    rows = table(results, "gemv")
    shapes = {case.split()[0]: row for case, row in rows.items() if "bf16" in case}
    series = {
        name: {shape: speedup(row, BITSANDBYTES, name) for shape, row in shapes.items()}
        for name in (OURS, PORTABLE, TINYGEMM, DENSE)
    }
    _bars(axes, series, [BLUES[0], BLUES[2], *GREYS])
    floors = [speedup(row, BITSANDBYTES, READ_FLOOR) or math.nan for row in shapes.values()]
    axes.plot(floors, "_", color="black", markersize=40, label=READ_FLOOR)
    axes.set(title="4-bit GEMV, 1 row, bf16", ylabel=f"speed over {BITSANDBYTES}")


def _more_rows(axes: Axes, results: list[Result]) -> None:
    means = by_rows(results, "rows", "between")
    styles = {
        OURS: (BLUES[0], "o-"),
        BITSANDBYTES: ("#d95f02", "s-"),
        HUMMING: ("#1b9e77", "^-"),
        DENSE: (GREYS[0], "-"),
        READ_FLOOR: ("black", ":"),
    }
    for name, (colour, style) in styles.items():
        key = f"{name} gemm" if name == BITSANDBYTES else name
        if points := {count: row[key] for count, row in means.items() if key in row}:
            axes.plot(list(points), list(points.values()), style, color=colour, label=name, ms=3)
    axes.set_xscale("log", base=2)
    axes.set_yscale("log", base=2)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")
    title = "4-bit GEMV, bf16, geometric mean over the shapes"
    axes.set(title=title, xlabel="rows", ylabel="microseconds")


def _bitmask(axes: Axes, results: list[Result]) -> None:
    series: Series = {}
    for case, row in table(results, "bitmask").items():
        shape, pattern = case.split(", ")
        series.setdefault(pattern, {})[shape.replace(" ", "\n")] = speedup(row, XGRAMMAR)
    _bars(axes, series, BLUES)
    axes.set(title="Token bitmask", ylabel=f"speed over {XGRAMMAR}'s faster back end")


PANELS: dict[str, Callable[[Axes, list[Result]], None]] = {
    "gemv": _one_row,
    "rows": _more_rows,
    "bitmask": _bitmask,
}


def save(path: Path, machine: str, results: list[Result]) -> None:
    tables = {suite: rows for suite in PANELS if (rows := table(results, suite))}
    if not tables:
        path.unlink(missing_ok=True)  # An earlier run's.
        return
    layout = [line for line in (["gemv", "rows"], ["bitmask"]) if tables.keys() & line]
    figure = Figure(figsize=(13, 3.6 * len(layout)), layout="constrained")
    strips = figure.add_gridspec(len(layout), 1)
    for i, line in enumerate(layout):
        suites = [suite for suite in line if suite in tables]
        cells = strips[i].subgridspec(1, len(suites))
        for j, suite in enumerate(suites):
            axes = figure.add_subplot(cells[j])
            PANELS[suite](axes, results)
            axes.margins(y=0.2)
            axes.tick_params(labelsize=8)
            axes.spines[["top", "right"]].set_visible(False)
            axes.legend(ncols=5, frameon=False, fontsize=8, markerscale=0.3, loc="upper left")
    figure.supxlabel(machine, fontsize=9)
    figure.savefig(path, dpi=110)
