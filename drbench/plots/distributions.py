"""How scores spread over replicates."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from scipy.ndimage import gaussian_filter1d

from drbench.core.checks import Floats
from drbench.plots.panels import Factors, Panels
from drbench.plots.style import factor_name
from drbench.study.summary import summarize

_BINS = 200


def densities(
    results: pd.DataFrame,
    metric: str = "silhouette",
    *,
    x: str | None = None,
    row: Factors = "scenario",
    col: Factors | None = None,
) -> Figure:
    """Densities of equal height, a ridge for each level of `x`. The layout is as in `lines`."""
    panels = Panels(summarize(results, metric), x, row, col, height=1.6, sharex="row", sharey=True)
    for ax, samples in _samples(results, metric, panels):
        outlines = []
        for _, at, values in samples:
            grid, height = scaled_density(values)
            outlines.append(_outline(grid, np.full_like(grid, at), at + 0.85 * height))
        _fill(ax, outlines, [panels.colors[method] for method, _, _ in samples], 0.45)
        ax.locator_params(axis="x", nbins=3 if panels.axes.shape[1] > 3 else 5)
    panels.axes[0, 0].set_ylim(-0.1, len(panels.levels[panels.x]))
    panels.mark_levels("y")
    return panels.finish(metric, f"scaled density, by {factor_name(panels.x)}")


def violins(
    results: pd.DataFrame,
    metric: str = "silhouette",
    *,
    x: str | None = None,
    row: Factors = "scenario",
    col: Factors | None = None,
) -> Figure:
    """Violins from the lowest score to the highest, with medians. The layout is as in `lines`."""
    panels = Panels(summarize(results, metric), x, row, col, height=1.6, sharex=True, sharey="row")
    for ax, samples in _samples(results, metric, panels):
        outlines, medians = [], []
        for method, at, values in samples:
            offset, width = panels.dodge(method)
            grid, height = scaled_density(values)
            centre, half = at + offset, height * width / 2
            outlines.append(_outline(grid, centre - half, centre + half)[:, ::-1])
            medians.append((np.median(values), centre - width / 4, centre + width / 4))
        _fill(ax, outlines, [panels.colors[method] for method, _, _ in samples], 0.7)
        ax.hlines(*np.transpose(medians), color="black", linewidth=0.7)
        ax.grid(axis="y", color="#E6E6E6", linewidth=0.6)
        ax.set_axisbelow(True)
    panels.mark_levels("x")
    return panels.finish(factor_name(panels.x), metric)


def scaled_density(values: Floats) -> tuple[Floats, Floats]:
    """A Gaussian kernel estimate by Scott's rule over the values' range, with a peak of 1.

    Smoothing a histogram keeps it quick for any number of values. Equal values give a spike.
    """
    low, span = values.min(), np.ptp(values)
    if span == 0:
        return np.array([low, low]), np.array([0.0, 1.0])
    bins = (values - low) * ((_BINS - 1) / span)
    counts = np.bincount(np.rint(bins).astype(int), minlength=_BINS).astype(float)
    height = gaussian_filter1d(counts, bins.std(ddof=1) * len(bins) ** -0.2, mode="constant")
    return np.linspace(low, low + span, _BINS), height / height.max()


def _samples(
    results: pd.DataFrame, metric: str, panels: Panels
) -> Iterator[tuple[Axes, list[tuple[str, int, Floats]]]]:
    """Each panel, with the method, position and finite scores of each of its distributions."""
    # Grouping the long table is the slow step, so it is done once, and panels are made of groups.
    groups = results.groupby([*panels.shown, "method"], sort=False, observed=True)[metric]
    finite = {key: each[np.isfinite(each)] for key, each in groups}
    table = pd.DataFrame(
        [(*key, each.to_numpy(float)) for key, each in finite.items() if len(each)],
        columns=[*panels.shown, "method", "values"],
    )
    for ax, part in panels.split(table):
        places = panels.positions(part[panels.x])
        yield ax, list(zip(part["method"], places, part["values"], strict=True))


def _outline(grid: Floats, lower: Floats, upper: Floats) -> Floats:
    return np.column_stack([np.r_[grid, grid[::-1]], np.r_[lower, upper[::-1]]])


def _fill(ax: Axes, outlines: list[Floats], colors: list[str], opacity: float) -> None:
    faces = to_rgba_array(colors, opacity)
    ax.add_collection(PolyCollection(outlines, facecolors=faces, edgecolors=colors, linewidths=0.6))
    ax.autoscale_view()
