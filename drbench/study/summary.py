"""Summaries of a results table."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from drbench.core.checks import number, one_of
from drbench.study.columns import CELL, CONDITION, FIXED_COLUMNS, KEYS

_LOWER_IS_BETTER = ("reconstruction_error", "residual_variance", "kl_divergence", "seconds")
_FACTORS = ("method", "n", "noise_var", "p")


def _require_columns(table: pd.DataFrame, names: Sequence[str], source: str) -> None:
    advice = f"Pass a table from drbench's {source}."
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"This needs a table, not {type(table).__name__}. {advice}")
    if missing := [name for name in names if name not in table]:
        raise ValueError(f"The table has no column {missing[0]!r}. {advice}")


def _check_metric(results: pd.DataFrame, metric: str, keys: Sequence[str] = KEYS) -> None:
    _require_columns(results, keys, "run or load_results")
    one_of("metric", metric, [name for name in results if name not in FIXED_COLUMNS])


def summarize(
    results: pd.DataFrame, metric: str = "silhouette", by: Sequence[str] = CELL
) -> pd.DataFrame:
    """The `mean`, `sd` and Monte Carlo `se` of a metric, with `replicates` and `failures`.

    Where `by` pools conditions, `sd` and `se` include the differences between them.
    """
    by = [by] if isinstance(by, str) else list(by)
    _check_metric(results, metric, by)
    groups = results.groupby(by, sort=False, observed=True)[metric]
    summary = groups.agg(mean="mean", sd="std", replicates="count", failures="size")
    summary["failures"] -= summary["replicates"]
    summary.insert(2, "se", summary["sd"] / np.sqrt(summary["replicates"]))
    return summary.reset_index()


def pool(cells: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """Average a table from `summarize` or `paired_differences` over all but the columns `by`.

    Conditions weigh equally. The grid is fixed, so only the error within each condition enters
    `se` and the 95% interval from `low` to `high`.
    """
    by = [by] if isinstance(by, str) else list(by)
    _require_columns(cells, [*by, "mean", "se", "replicates"], "summarize or paired_differences")
    cells = cells.assign(
        mean=cells["mean"].where(np.isfinite(cells["mean"])),
        variance=cells["se"] ** 2,
        freedom=(cells["replicates"] - 1).clip(lower=0),
    )
    groups = cells.groupby(by, sort=False, observed=True)
    count = groups["mean"].count()
    variance = groups["variance"].sum().where(groups["variance"].count() == count)
    table = pd.DataFrame({"mean": groups["mean"].mean(), "se": np.sqrt(variance) / count})
    return _with_interval(table, groups["freedom"].sum()).reset_index()


def _with_interval(table: pd.DataFrame, degrees_of_freedom: Any) -> pd.DataFrame:
    """Add `low` and `high`, the ends of the 95% t interval around `mean`."""
    half_width = stdtrit(degrees_of_freedom, 0.975) * table["se"]
    return table.assign(low=table["mean"] - half_width, high=table["mean"] + half_width)


def _side_by_side(results: pd.DataFrame, metric: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The conditions, and a row of scores for each draw, indexed by its condition's position."""
    _check_metric(results, metric)
    condition = results.groupby(CONDITION, sort=False, observed=True).ngroup()
    conditions = results.iloc[np.flatnonzero(~condition.duplicated())][CONDITION]
    stride = int(results["replicate"].to_numpy().max(initial=0)) + 1
    draw, draws = pd.factorize(condition.to_numpy() * stride + results["replicate"].to_numpy())
    method, methods = pd.factorize(results["method"])
    if np.bincount(draw * len(methods) + method).max(initial=0) > 1:
        raise ValueError(
            "results repeats a condition, replicate and method. If it joins several studies, "
            "give their scenarios or methods different labels."
        )
    scores = np.full((len(draws), len(methods)), np.nan)
    scores[draw, method] = results[metric]
    return conditions.reset_index(drop=True), pd.DataFrame(scores, draws // stride, list(methods))


def _mean_gaps(gaps: pd.Series) -> pd.DataFrame:
    table = summarize(gaps.rename_axis("at").reset_index(name="gap"), "gap", "at").set_index("at")
    return _with_interval(table.drop(columns="failures"), table["replicates"] - 1)


def paired_differences(results: pd.DataFrame, metric: str = "silhouette") -> pd.DataFrame:
    """For each condition and pair of methods, `first` less `second` on the same draws.

    `low` and `high` bound the 95% t interval of the `mean` difference. A draw on which either
    method failed is left out. With one method, the table has no rows.
    """
    conditions, scores = _side_by_side(results, metric)
    pairs = [
        conditions.assign(first=first, second=second).join(_mean_gaps(one - other))
        for (first, one), (second, other) in itertools.combinations(scores.items(), 2)
    ]
    columns = [*CONDITION, "first", "second", "mean", "sd", "se", "replicates", "low", "high"]
    return pd.concat(pairs, ignore_index=True) if pairs else pd.DataFrame(columns=columns)


def winners(
    results: pd.DataFrame,
    metric: str = "silhouette",
    margin: float = 0.0,
    lower_is_better: bool | None = None,
) -> pd.DataFrame:
    """For each condition, the `best` method, and as `winners` all that it does not clearly beat.

    Clearly means that the 95% interval of the paired difference lies beyond `margin`, so with
    one replicate all tie. A method with no score cannot win, and a condition with none has no row.
    By default lower is better for the built-in errors, divergences and times, under their names.
    """
    margin = number("margin", margin, 0)
    conditions, scores = _side_by_side(results, metric)
    if lower_is_better is None:
        lower_is_better = metric.partition("(")[0] in _LOWER_IS_BETTER
    elif not isinstance(lower_is_better, bool):
        raise ValueError(f"lower_is_better must be True, False or None, not {lower_is_better!r}.")
    scores = -scores if lower_is_better else scores
    means = scores.groupby(level=0).mean().dropna(how="all")
    if means.empty:
        return pd.DataFrame(columns=[*CONDITION, "best", "winners"])
    best = means.idxmax(axis=1)
    column = scores.columns.get_indexer(best.reindex(conditions.index))[scores.index]
    top = scores.to_numpy()[np.arange(len(scores)), column]
    leads = pd.DataFrame({name: _mean_gaps(top - own)["low"] for name, own in scores.items()})
    tied = means.notna() & ~(leads.loc[means.index] > margin)
    names = [tuple(scores.columns[row]) for row in tied.to_numpy()]
    return conditions.loc[means.index].assign(best=best, winners=names).reset_index(drop=True)


def variance_shares(results: pd.DataFrame, metric: str = "silhouette") -> pd.DataFrame:
    """For each scenario, the share of the sum of squares that each factor explains.

    `interactions` is the rest of the variation between cells, `replicates` that within them.
    Factors enter in the order of the columns, which matters only if cells differ in size.
    Shares add up to 1, or are NaN where the metric never varies.
    """
    scored = summarize(results, metric).dropna(subset="mean")
    squares = pd.DataFrame(
        [
            _sums_of_squares(cells)
            for _, cells in scored.groupby("scenario", sort=False, observed=True)
        ],
        pd.Index(list(scored["scenario"].unique()), name="scenario"),
        [*_FACTORS, "interactions", "replicates"],
    )
    return squares.div(squares.sum(axis=1), axis=0)


def _sums_of_squares(cells: pd.DataFrame) -> list[float]:
    """A sequential analysis of variance, from the cells' means, SDs and sizes alone."""
    weights = np.sqrt(cells["replicates"].to_numpy())
    target = weights * (cells["mean"] - cells["mean"].iloc[0]).to_numpy()
    unexplained = []
    for count in range(len(_FACTORS) + 1):
        levels = [pd.get_dummies(cells[factor]) for factor in _FACTORS[:count]]
        design = weights[:, None] * np.column_stack([np.ones(len(cells)), *levels])
        unexplained.append(np.sum((target - design @ np.linalg.lstsq(design, target)[0]) ** 2))
    within = ((cells["replicates"] - 1) * cells["sd"] ** 2).sum()
    return [*np.maximum(-np.diff(unexplained), 0), unexplained[-1], within]
