"""Studies: their seeds, their validation, users' own parts, and the results folder."""

import dataclasses
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.decomposition import PCA
from sklearn.random_projection import GaussianRandomProjection

import drbench
from drbench.study import tables
from drbench.study.parameters import read_parameter_file, study_from_parameters

ROOT = Path(__file__).parents[1]
STUDY = drbench.Study(
    scenarios=["spheres", "gaussian"], n=[60, 40], noise_var=[1], p=[5, 80], replicates=4
)


def changed(**fields):
    return dataclasses.replace(STUDY, **fields)


def run(study, out=None, jobs=1):
    return drbench.run(study, out, jobs=jobs, progress=False)


@pytest.fixture(scope="module")
def table():
    return run(STUDY)


def test_the_default_study_is_the_papers():
    from_file, _ = study_from_parameters(read_parameter_file(ROOT / "notebooks/studies/paper.yml"))
    assert from_file.definition() == drbench.Study().definition()
    assert (len(from_file.conditions()), from_file.replicates) == (720, 1000)


def test_a_row_can_be_recomputed_from_its_seed(table):
    assert len(table) == 8 * 4 * 3
    assert table["seed"].nunique() == 8 * 4
    for row in table.iloc[::7].itertuples():
        X, labels, _ = drbench.simulate(row.scenario, row.n, row.noise_var, row.p, row.seed)
        assert drbench.silhouette(drbench.embed(X, row.method), labels) == pytest.approx(
            row.silhouette
        )


def test_workers_do_not_change_the_table(table):
    assert_frame_equal(run(STUDY, jobs=2), table, check_exact=True)


def test_a_smaller_grid_gives_the_same_rows(table):
    part = run(changed(scenarios="gaussian", n=40, replicates=2, methods=["tsne"]))
    expected = table.query(
        "scenario == 'gaussian' and n == 40 and replicate < 2 and method == 'tsne'"
    )
    assert_frame_equal(part, expected.reset_index(drop=True), check_exact=True)


def test_another_seed_gives_other_draws(table):
    assert (run(changed(seed=1))["silhouette"] != table["silhouette"]).all()


def test_the_reference_engine_agrees(table):
    reference = run(changed(engine="reference", methods=["pca", "isomap"]))
    expected = table.query("method != 'tsne'").reset_index(drop=True)
    assert_frame_equal(reference, expected, atol=1e-5)


def test_a_folder_resumes_and_extends(table, tmp_path, monkeypatch):
    small = changed(n=[60], replicates=2)
    first = run(small, tmp_path)
    assert_frame_equal(run(STUDY, tmp_path), table, check_exact=True)
    assert_frame_equal(drbench.load_results(tmp_path), table, check_exact=True)
    monkeypatch.setattr("drbench.study.runner.run_batch", None)
    assert_frame_equal(run(small, tmp_path), first, check_exact=True)
    assert_frame_equal(drbench.load_results(tmp_path), table, check_exact=True)


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"seed": 3}, "seed is 0 there and 3 here"),
        ({"methods": ["pca"]}, "methods is"),
        ({"method_options": {"tsne": {"perplexity": 5}}}, "tsne.*perplexity"),
        ({"scenario_options": {"gaussian": {"spread": 2}}}, "gaussian.*spread"),
        ({"engine": "reference"}, "engine"),
    ],
)
def test_a_different_study_is_refused(tmp_path, fields, named):
    run(changed(replicates=1), tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(ValueError, match=named):
        run(changed(**fields), tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_edited_function_is_a_different_study(tmp_path):
    run(changed(methods={"mine": lambda X: X[:, :2]}), tmp_path)
    run(changed(methods={"mine": lambda X: X[:, :2]}), tmp_path)
    with pytest.raises(ValueError, match="mine"):
        run(changed(methods={"mine": lambda X: X[:, :3]}), tmp_path)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"n": [100, 2]}, "n=2 is too small"),
        ({"n": [20]}, "methods: perplexity.*19"),
        ({"n": [10**6]}, "methods: Isomap.*GB"),
        ({"n": [50, 50]}, "n must list"),
        ({"p": []}, "p must list"),
        ({"p": [2], "scenarios": ["swiss_roll"]}, "scenarios: p=2"),
        ({"noise_var": [-1]}, "noise_var"),
        ({"noise_var": [float("nan")]}, "noise_var"),
        ({"replicates": 0}, "replicates"),
        ({"scenarios": ["gausian"]}, "scenarios: .*Did you mean 'gaussian'"),
        ({"methods": ["pca", "pca"]}, "methods: .*twice"),
        ({"methods": [PCA]}, "methods: .*instance"),
        ({"methods": ["tsne(5)"]}, "methods: Cannot read"),
        ({"method_options": {"umap": {}}}, "method_options has 'umap'"),
        ({"metrics": ["trustworthiness(k=30)"]}, "metrics: k=30.*19"),
        ({"engine": "slow"}, "engine"),
    ],
)
def test_an_invalid_study_names_the_field(fields, message):
    with pytest.raises(ValueError, match=message):
        changed(**fields)


def test_parameters_may_arrive_as_text():
    text = {"n": "[100,200]", "noise_var": ["1e-3"], "p": "20, 50", "replicates": "5", "jobs": "2"}
    text |= {"scenarios": "gaussian,spheres(radii=[1, 2, 3], noise_is_sd=True)"}
    study, settings = study_from_parameters(text | {"method_options": "{tsne: {perplexity: 5}}"})
    assert (study.n, study.noise_var, study.p) == ((100, 200), (0.001,), (20, 50))
    assert [each.options for each in study.entries["scenarios"].values()] == [
        {},
        {"radii": [1, 2, 3], "noise_is_sd": True},
    ]
    assert study.entries["methods"]["tsne"].options == {"perplexity": 5}
    assert settings == {"jobs": 2}


def test_users_own_scenario_method_and_metric():
    def halves(n, noise_var, p, rng):
        labels = np.arange(n) % 2
        return rng.normal(labels[:, None] * 5, noise_var**0.5, (n, p)), labels

    def spoil(X):
        X[:] = 0
        return np.eye(len(X), 2)

    study = changed(
        scenarios=[halves],
        methods=[spoil, "pca", PCA(2, svd_solver="full"), GaussianRandomProjection(2), "unreduced"],
        metrics=["neighbor_recall", {"width": lambda X, Z: Z.shape[1]}],
    )
    results = run(study, jobs=2)
    assert_frame_equal(run(study), results, check_exact=True)
    by_method = dict(iter(results.groupby("method")))
    np.testing.assert_allclose(by_method["PCA"]["silhouette"], by_method["pca"]["silhouette"])
    assert (by_method["unreduced"]["width"] == by_method["unreduced"]["p"]).all()
    assert (by_method["unreduced"]["neighbor_recall"] == 1).all()


def test_a_failing_method_is_recorded_and_counted(table):
    unlucky = STUDY.seed_of("gaussian", 40, 1, 5, 2)

    def fragile(X, seed):
        if seed == unlucky:
            raise RuntimeError("no luck")
        return X[:, :2]

    with pytest.warns(UserWarning, match=f"1 of 64 rows.*{unlucky}"):
        results = run(changed(methods=[fragile, "pca"]))
    (failed,) = results.dropna(subset="error").itertuples()
    assert (failed.replicate, failed.seed, failed.error) == (2, unlucky, "RuntimeError: no luck")
    summary = drbench.summarize(results)
    assert summary.query("failures > 0")[["replicates", "failures"]].values.tolist() == [[3, 1]]


def test_label_free_scores_come_without_classes():
    study = changed(
        scenarios={"one": lambda n, p, rng: (rng.normal(size=(n, p)), np.zeros(n, int))},
        metrics=["trustworthiness"],
    )
    with pytest.warns(UserWarning, match="every row is in class 0"):
        results = run(study)
    assert results["silhouette"].isna().all()
    assert results["trustworthiness"].between(0.5, 1).all()


@pytest.mark.parametrize("method", ["pca", "tsne"])
def test_verify_notices_altered_results(tmp_path, method):
    run(changed(replicates=12), tmp_path)
    assert len(drbench.verify(tmp_path, conditions=2)) == 6
    (part,) = tmp_path.glob("*.parquet")
    stored = tables.read_part(part)
    shift = (stored["method"].to_pandas() == method) * (0.001 if method == "pca" else 0.3)
    scores = [stored["silhouette"].to_numpy() + shift.to_numpy()]
    tables.write_part(tmp_path, stored.set_column(6, "silhouette", scores))
    part.unlink()
    with pytest.raises(ValueError, match=f"(?s)disagree.*{method}"):
        drbench.verify(tmp_path, conditions=2)


def test_a_folder_in_format_1_opens_whole():
    results = drbench.load_results(ROOT / "tests/data/format-1")
    expected = pd.read_csv(ROOT / "tests/data/format-1.csv")
    assert_frame_equal(results, expected, check_dtype=False)


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    shutil.copytree(ROOT / "tests/data/format-1", tmp_path, dirs_exist_ok=True)
    (tmp_path / "manifest.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(ValueError, match="Upgrade"):
        drbench.load_results(tmp_path)


@pytest.mark.parametrize(
    "source",
    [
        "def own(X): return X[:, :2] * {}",
        "def own(X, *, factor={}): return X[:, :2] * factor",
        "def own(X, factors=(1, {})): return X[:, :2] * factors",
        "def own(X): return X[:, :2] * (1, {})",
        "def own(X): return X[:, :2] * [each * {} for each in range(2)]",
        "FACTOR = {}\ndef own(X): return X[:, :2] * FACTOR",
        "own = (lambda factor: lambda X: X[:, :2] * factor)({})",
    ],
)
def test_a_changed_function_does_not_resume_its_old_results(source, tmp_path):
    def study(factor, **other_variables):
        exec(source.format(factor), other_variables)
        return changed(methods={"own": other_variables["own"]}, replicates=1)

    first = run(study(2), out=tmp_path)
    assert_frame_equal(run(study(2, unrelated=1), out=tmp_path), first)
    with pytest.raises(ValueError, match="different study"):
        run(study(3), out=tmp_path)
