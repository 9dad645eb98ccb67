"""`compare` from end to end: awkward tables, the files it writes, the command and the notebook."""

import csv
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import drbench
from drbench.cli import main
from drbench.comparison import maps
from drbench.comparison.output import FILES

NOTEBOOK = Path(__file__).parents[1] / "notebooks" / "compare.ipynb"
MAPS = [f"{method}_{axis}" for method in ("pca", "isomap", "tsne") for axis in (1, 2)]


@pytest.fixture
def frame():
    label = np.arange(48) % 2
    X = np.random.default_rng(0).normal(size=(48, 6)) + 3 * label[:, None]
    ids = [f"p{row}" for row in range(48)]
    return pd.DataFrame(X, columns=list("abcdef")).assign(ID=ids, y=np.where(label, "yes", "no"))


def quick(table, label="y", **options):
    return drbench.compare(table, label, **{"sensitivity": False, "permutations": 99} | options)


def entries(result, action):
    chosen = result.ledger[result.ledger["action"] == action]
    return dict(zip(chosen["subject"], chosen["reason"], strict=True))


def test_the_command_writes_what_python_returns(tmp_path, frame, capsys):
    frame.to_csv(tmp_path / "t.csv", index=False)
    assert main(["compare", str(tmp_path / "t.csv"), "--label", "Y", "--out", str(tmp_path)]) == 0
    assert "more than chance" in capsys.readouterr().out
    result = drbench.compare(frame, "y")
    scores = pd.read_csv(tmp_path / "scores.csv", index_col="method")
    np.testing.assert_allclose(scores["silhouette"], result.scores["silhouette"])
    assert pd.read_csv(tmp_path / "embeddings.csv")["id"].tolist() == frame["ID"].tolist()
    assert len(result.sensitivity) == 8  # 48 rows leave no room for a larger perplexity
    assert {path.name for path in tmp_path.iterdir()} == {"t.csv", *FILES}


def test_the_notebook_takes_parameters(tmp_path, frame):
    papermill = pytest.importorskip("papermill")
    frame.to_csv(tmp_path / "t.csv", index=False)
    given = {"table": str(tmp_path / "t.csv"), "label": "y", "methods": "[pca,tsne]"}
    given |= {"sensitivity": "false", "out": str(tmp_path)}
    papermill.execute_notebook(NOTEBOOK, tmp_path / "out.ipynb", given, progress_bar=False)
    assert pd.read_csv(tmp_path / "scores.csv")["method"].tolist() == ["unreduced", "pca", "tsne"]


def test_labels_never_change_a_map(frame):
    unlabelled = quick(frame.drop(columns="y"), None)
    labelled = quick(frame.assign(site=np.arange(48) % 3), batch="site", group="ID")
    pd.testing.assert_frame_equal(unlabelled.embeddings[MAPS], labelled.embeddings[MAPS])
    assert unlabelled.separated is None and "Not tested" in unlabelled.to_html()


def test_a_raw_export_is_cleaned_and_every_change_recorded(frame):
    raw = frame.assign(a=frame["a"] * 4e13, flat=7.0, sparse=np.nan, twin=frame["c"])
    raw.loc[:8, "sparse"] = frame["d"]
    raw.loc[[2, 5], "b"] = np.nan, np.inf
    raw.loc[7, [*"abcdef", "flat", "twin", "sparse"]] = np.nan
    raw.loc[[10, 11, 12], "ID"] = "", "p1", None
    raw.loc[13, "y"] = None
    result = quick(raw)
    assert result.features == [*"abcdef", "twin"] and len(result.embeddings) == 47
    assert entries(result, "column dropped") == {"flat": "constant", "sparse": "83% missing"}
    assert list(entries(result, "row dropped")) == ["row 8 (p7)"]
    assert entries(result, "imputed")["b"].endswith("rows 3, 6")
    assert set(entries(result, "duplicate kept")) == {"twin", "blank IDs", "repeated IDs"}
    assert list(entries(result, "no label")) == ["row 14 (p13)"]
    assert "--group" in str(result) and "(missing)" in result.to_html()
    assert np.isinf(raw.loc[5, "b"])
    rescaled = quick(raw.assign(a=raw["a"] / 4e13))
    np.testing.assert_allclose(rescaled.embeddings["pca_1"], result.embeddings["pca_1"], atol=1e-9)


def test_the_report_says_when_scaling_changes_the_verdict(frame):
    noise = np.random.default_rng(1).normal(size=(48, 2)) * 1e6
    result = drbench.compare(frame.assign(g=noise[:, 0], h=noise[:, 1]), "y", permutations=99)
    assert result.separated
    assert "no evidence (unscaled features)" in result.verdict["classes"].robustness
    assert result.sensitivity.at["rank-scaled features", "classes"] == "more than chance"


@pytest.mark.parametrize("n", [6, 20])
def test_settings_are_lowered_for_few_rows(frame, n):
    result = drbench.compare(frame[:n], "y", n_neighbors=30)
    assert set(entries(result, "lowered")) == {"n_neighbors", "perplexity", "k"}
    assert np.isfinite(result.embeddings[MAPS]).all(axis=None)


def test_one_class_and_a_class_of_one(frame):
    one = quick(frame.assign(y="all"))
    assert one.separated is None and one.scores["trustworthiness"].notna().all()
    alone = quick(frame.assign(y=["rare", *frame["y"][1:]]))
    assert (alone.scores["silhouette[rare]"] == 0).all() and "'rare'" in str(alone)


def test_identical_rows_and_a_disconnected_graph(frame):
    X = frame[list("abcdef")].to_numpy()
    result = quick(np.vstack([X, np.full((50, 6), 40.0)]), None)
    assert np.isfinite(result.embeddings[MAPS]).all(axis=None)
    assert "components" in entries(result, "bridged")["isomap"]
    assert len(entries(result, "duplicate kept")) == 49


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"y": np.arange(48) % 30 + 40}, {}, "looks continuous"),
        ({}, {"label": "ID"}, "like an ID"),
        (dict.fromkeys("abcdef", 1.5), {}, "do not vary"),
        (dict.fromkeys("abcdef", "text"), {}, "0 usable columns"),
        ({"who": [None, *range(47)]}, {"group": "who"}, "group is missing in 1 row"),
        ({}, {"perplexty": 5}, "Did you mean 'perplexity'"),
        ({}, {"methods": "pca,tsen"}, "Did you mean 'tsne'"),
        ({}, {"permutations": 5}, "smallest valid value is 19"),
        ({}, {"drop": "age"}, "No column matches 'age'"),
    ],
)
def test_refusals(frame, columns, options, message):
    with pytest.raises(ValueError, match=message):
        quick(frame.assign(**columns), **options)


@pytest.mark.parametrize("methods", ["isomap", "pca,isomap,tsne"])
def test_a_failed_method_gets_a_row(frame, monkeypatch, methods):
    def failing(X, method, **options):
        if method == "isomap":
            raise RuntimeError("no convergence")
        return drbench.fit_embedding(X, method, **options)

    monkeypatch.setattr(maps, "fit_embedding", failing)
    result = quick(frame, methods=methods, sensitivity=True)
    assert result.scores.at["isomap", "error"] == "no convergence"
    assert result.scores["silhouette"].isna().sum() == 1
    assert "Isomap failed: no convergence" in result.to_html()


def test_long_tables_are_subsampled_and_say_so():
    data = drbench.simulate("gaussian", n=300, noise_var=0.25, p=5, seed=0)
    result = quick(data.X, data.labels, max_rows=200, scored_rows=80, sensitivity=True)
    rows = result.embeddings
    assert (len(rows), rows["scored"].sum()) == (200, 80)
    assert rows["label"].tolist() == data.labels[rows["row"] - 1].astype(str).tolist()
    assert drbench.silhouette(rows[["isomap_1", "isomap_2"]], rows["label"]) > 0.5
    assert "200 of the 300" in result.cautions[0] and "subsample of 80" in result.to_html()


def test_hostile_names_stay_text(tmp_path, frame):
    names = ["<script>", "=1+1", "$x_$"]
    table = frame.rename(columns=dict(zip("abc", names, strict=True)))
    table = table.assign(y=names * 16, ID="@<img src=x>", **{"+cmd": 1})
    result = quick(table, out=tmp_path)

    class Page(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag not in ("script", "img")
            assert all(to.startswith(("#", "data:")) for key, to in attributes if key == "href")

        def handle_data(self, data):
            texts.append(data.strip())

    texts = []
    Page().feed((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert set(names) <= set(texts) and "<script>" not in result._repr_html_()
    for name in FILES[1:]:
        lines = (tmp_path / name).read_text(encoding="utf-8").splitlines()
        assert not [c for row in csv.reader(lines) for c in row if c.startswith(("=", "@", "+"))]
    assert "'=1+1" in pd.read_csv(tmp_path / "embeddings.csv")["label"].tolist()


def test_no_file_is_harmed(tmp_path, frame, monkeypatch):
    frame.to_csv(tmp_path / "scores.csv", index=False)
    with pytest.raises(ValueError, match="overwrite the input"):
        quick(tmp_path / "scores.csv", out=tmp_path)
    with pytest.raises(ValueError, match="not beside a drbench report"):
        quick(frame, out=tmp_path)
    out = tmp_path / "out"
    quick(frame, out=out)
    quick(frame, out=out, seed=1)
    before = {path: path.read_bytes() for path in out.iterdir()}
    flushed = []

    def full_disk(descriptor):
        flushed.append(descriptor)
        if len(flushed) == 3:
            raise OSError("No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        quick(frame[:30], out=out)
    assert {path: path.read_bytes() for path in out.iterdir()} == before
