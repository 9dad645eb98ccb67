"""Summaries, against SciPy and closed forms."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import drbench
from drbench.study.columns import CONDITION, KEYS


def grid(methods="abc", replicates=12, n=(10, 20), p=(3, 5), scenarios=("z", "y"), seed=0):
    rows = itertools.product(scenarios, n, [0.5], p, range(replicates), methods)
    table = pd.DataFrame(rows, columns=KEYS)
    return table.assign(silhouette=np.random.default_rng(seed).normal(size=len(table)))


def scores_of(table, row, method):
    own = table[(table[CONDITION] == [getattr(row, name) for name in CONDITION]).all(axis=1)]
    return own[own["method"] == method].sort_values("replicate")["silhouette"].to_numpy()


def untidy(seed):
    """Shuffled rows with failures, and with effects near the edge of significance."""
    table = grid(seed=seed)
    table["silhouette"] += 1.2 * (table["method"] == "b")
    table.loc[table.sample(20, random_state=seed).index, "silhouette"] = np.nan
    return table.sample(frac=1, random_state=seed)


def test_summary_equals_scipy_and_counts_failures():
    table = untidy(0)
    summary = drbench.summarize(table)
    assert len(summary) == 24 and summary["failures"].sum() == 20
    for row in summary.itertuples():
        values = scores_of(table, row, row.method)
        values = values[~np.isnan(values)]
        expected = values.mean(), stats.tstd(values), stats.sem(values), len(values)
        assert (row.mean, row.sd, row.se, row.replicates) == pytest.approx(expected)


def test_paired_intervals_equal_scipy():
    table = untidy(1)
    gaps = drbench.paired_differences(table)
    assert len(gaps) == 8 * 3
    for row in gaps.itertuples():
        pair = scores_of(table, row, row.first), scores_of(table, row, row.second)
        test = stats.ttest_rel(*pair, nan_policy="omit")
        assert (row.low, row.high) == pytest.approx(tuple(test.confidence_interval()))
        assert row.replicates == test.df + 1


@pytest.mark.parametrize(("seed", "margin"), [(2, 0), (3, 0.2)])
def test_winners_are_those_that_a_paired_t_test_does_not_rule_out(seed, margin):
    table = untidy(seed)
    found = drbench.winners(table, margin=margin)
    assert len(found) == 8 and found["winners"].map(len).nunique() > 1
    for row in found.itertuples():
        scores = {method: scores_of(table, row, method) for method in "abc"}
        assert row.best == max(scores, key=lambda method: np.nanmean(scores[method]))
        expected = {row.best}
        for method in scores.keys() - expected:
            lead = scores[row.best] - scores[method]
            test = stats.ttest_1samp(lead, margin, nan_policy="omit", alternative="greater")
            expected |= {method} if test.pvalue > 0.025 else set()
        assert set(row.winners) == expected


def test_lower_is_better_for_errors_and_on_request():
    table = grid()
    table["silhouette"] += 10 * table["method"].map({"a": 0, "b": 1, "c": 2})
    table["kl_divergence(perplexity=5)"] = table["silhouette"]
    assert set(drbench.winners(table)["winners"]) == {("c",)}
    assert set(drbench.winners(table, lower_is_better=True)["winners"]) == {("a",)}
    assert set(drbench.winners(table, "kl_divergence(perplexity=5)")["winners"]) == {("a",)}


def test_winners_without_evidence():
    assert set(drbench.winners(grid(replicates=1))["winners"]) == {("a", "b", "c")}
    assert set(drbench.winners(grid().assign(silhouette=0.5))["winners"]) == {("a", "b", "c")}
    assert set(drbench.winners(grid("a"))["winners"]) == {("a",)}
    assert drbench.paired_differences(grid("a")).empty
    assert drbench.winners(grid().assign(silhouette=np.nan)).empty


def test_a_failed_method_cannot_win_and_a_failed_condition_has_no_row():
    table = grid()
    table.loc[(table["method"] == "a") | (table["n"] == 10), "silhouette"] = np.nan
    found = drbench.winners(table)
    assert list(found["n"]) == [20] * 4
    assert set().union(*found["winners"]) == {"b", "c"}


def test_variance_shares_of_known_effects():
    table = grid("ab", replicates=2, scenarios=["z"])
    method, n, p, replicate = (
        2 * pd.factorize(table[name])[0] - 1 for name in ("method", "n", "p", "replicate")
    )
    # Contrasts of plus and minus one are orthogonal, so each adds its squared coefficient.
    table["silhouette"] = 1e6 + 5 * method + 4 * n + 3 * p + 2 * method * p + replicate
    shares = drbench.variance_shares(table).loc["z"]
    expected = {"method": 25, "n": 16, "noise_var": 0, "p": 9, "interactions": 4, "replicates": 1}
    assert (55 * shares).to_dict() == pytest.approx(expected, abs=1e-6)


def test_variance_shares_of_unequal_cells_match_one_way_anova():
    table = untidy(4).dropna().query("scenario == 'z'")
    shares = drbench.variance_shares(table).loc["z"]
    for by, share in (
        ("method", shares["method"]),
        (["method", "n", "p"], 1 - shares["replicates"]),
    ):
        groups = [values for _, values in table.groupby(by)["silhouette"]]
        ratio = stats.f_oneway(*groups).statistic * (len(groups) - 1) / (len(table) - len(groups))
        assert share == pytest.approx(ratio / (1 + ratio))
    assert drbench.variance_shares(table.assign(silhouette=0.3)).isna().all(axis=None)


def test_categorical_labels_give_the_same_answers():
    table = untidy(5)
    compact = table.astype({"scenario": "category", "method": "category"})
    for summary in (drbench.paired_differences, drbench.winners, drbench.variance_shares):
        assert summary(compact).to_numpy().tolist() == summary(table).to_numpy().tolist()


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="Did you mean 'silhouette'"):
        drbench.winners(grid(), "silhuette")
    with pytest.raises(ValueError, match="True, False or None"):
        drbench.winners(grid(), lower_is_better="false")
    with pytest.raises(TypeError, match="load_results"):
        drbench.summarize("runs/mine")
    with pytest.raises(ValueError, match="no column 'replicate'"):
        drbench.winners(drbench.summarize(grid()), "mean")
    with pytest.raises(ValueError, match="different labels"):
        drbench.paired_differences(pd.concat([grid(), grid()]))


def test_pooled_intervals_cover_the_mean_of_a_fixed_grid():
    """Conditions differ far more than replicates do, and that must not widen the interval."""
    table = grid(methods=range(2000), replicates=6, scenarios="z")
    table["silhouette"] += table["n"]
    pooled = drbench.pool(drbench.summarize(table), "method")
    assert pooled["se"].mean() == pytest.approx(24**-0.5, rel=0.03)
    assert ((pooled["low"] < 15) & (pooled["high"] > 15)).mean() == pytest.approx(0.95, abs=0.015)


def test_pooling_needs_a_summary():
    with pytest.raises(ValueError, match=r"no column 'mean'.*summarize"):
        drbench.pool(grid(), "method")
