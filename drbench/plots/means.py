"""Means and paired differences, with 95% Monte Carlo intervals."""

import itertools
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from drbench.core.checks import one_of
from drbench.plots.panels import Factors, Panels
from drbench.plots.style import CLASS_MARKERS, factor_name, level_name
from drbench.study import summary

_DASHES = ("-", (0, (3, 1.5)), ":", "-.")


def lines(
    results: pd.DataFrame,
    metric: str = "silhouette",
    *,
    x: str | None = None,
    row: Factors = "scenario",
    col: Factors | None = None,
    dashes: str | None = None,
) -> Figure:
    """Each method's mean against `x`, in panels by `row` and `col`, with 95% intervals.

    Each of these names factors: "scenario", "n", "noise_var" or "p". `x` and `col` default to
    those that vary, and a factor that is not shown is pooled. `dashes` sets the line style.
    """
    cells = summary.summarize(results, metric)
    sharey = "row" if row == "scenario" else True
    panels = Panels(cells, x, row, col, within=dashes or (), sharex=True, sharey=sharey)
    return _draw_lines(panels, _pooled(cells, panels), f"mean {metric}")


def bars(
    results: pd.DataFrame,
    metric: str = "silhouette",
    *,
    x: str | None = None,
    row: Factors = "scenario",
    col: Factors | None = None,
) -> Figure:
    """The means as bars from zero, with 95% intervals. The layout is as in `lines`."""
    cells = summary.summarize(results, metric)
    panels = Panels(cells, x, row, col, sharex=True, sharey="row")
    for ax, part in panels.split(_pooled(cells, panels)):
        offsets, widths = np.transpose([panels.dodge(method) for method in part["method"]])
        at = panels.positions(part[panels.x]) + offsets
        ax.bar(at, part["mean"], widths, color=[panels.colors[each] for each in part["method"]])
        ax.vlines(at, part["low"], part["high"], color="black", linewidth=0.8)
        ax.axhline(0, color="black", linewidth=0.5)
    panels.mark_levels("x")
    return panels.finish(factor_name(panels.x), f"mean {metric}")


def paired_differences(
    results: pd.DataFrame,
    metric: str = "silhouette",
    *,
    baseline: str | None = None,
    x: str | None = None,
    row: Factors = "scenario",
    col: Factors | None = None,
) -> Figure:
    """Each method less `baseline` (by default the first) on the same draws, with 95% intervals.

    The baseline is the line at zero. The layout is as in `lines`.
    """
    cells = summary.summarize(results, metric)
    if baseline is not None:
        one_of("baseline", baseline, list(cells["method"].unique()))
    panels = Panels(cells, x, row, col, sharex=True, sharey="row")
    baseline = baseline or next(iter(panels.colors))
    gaps = summary.paired_differences(results, metric)
    ahead = gaps[gaps["second"] == baseline].rename(columns={"first": "method"})
    behind = gaps[gaps["first"] == baseline].rename(columns={"second": "method"})
    itself = cells[cells["method"] == baseline].assign(mean=lambda own: 0 * own["mean"], se=0.0)
    parts = [itself, ahead, behind.assign(mean=-behind["mean"])]
    table = _pooled(pd.concat([part for part in parts if len(part)]), panels)
    return _draw_lines(panels, table, f"{metric} less {level_name('method', baseline)}'s")


def _pooled(cells: pd.DataFrame, panels: Panels) -> pd.DataFrame:
    return summary.pool(cells, [*panels.shown, "method"])


def _draw_lines(panels: Panels, table: pd.DataFrame, ylabel: str) -> Figure:
    looks: dict[str, dict[str, Any]] = {
        method: {"color": color, "marker": marker, "markersize": 2.8, "linewidth": 1.2}
        for (method, color), marker in zip(panels.colors.items(), itertools.cycle(CLASS_MARKERS))
    }
    legend = [(Line2D([], [], **look), level_name("method", m)) for m, look in looks.items()]
    styles: dict[tuple[Any, ...], dict[str, Any]] = {(): {}}
    for factor in panels.within:
        for level, dashes in zip(panels.levels[factor], itertools.cycle(_DASHES)):
            bare = dashes != "-" and len(panels.levels[panels.x]) > 1
            styles[level,] = {"linestyle": dashes} | ({"marker": ""} if bare else {})
            legend.append(
                (Line2D([], [], color="black", **styles[level,]), level_name(factor, level))
            )
    for ax, part in panels.split(
        table.assign(at=panels.positions(table[panels.x])).sort_values("at")
    ):
        for (method, *level), line in part.groupby(["method", *panels.within], observed=True):
            ax.plot(
                line["at"].to_numpy(), line["mean"].to_numpy(), **looks[method] | styles[*level,]
            )
        colors = [panels.colors[method] for method in part["method"]]
        ax.vlines(part["at"], part["low"], part["high"], colors=colors, linewidth=1)
        ax.grid(axis="y", color="#E6E6E6", linewidth=0.6)
    panels.axes[0, 0].set_xlim(-0.4, len(panels.levels[panels.x]) - 0.6)
    panels.mark_levels("x")
    return panels.finish(factor_name(panels.x), ylabel, legend)
