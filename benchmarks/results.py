"""Loading, summarising and drawing results, from a small study to ten times the paper's."""

import io
import json
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import joblib
import matplotlib.pyplot as plt
import pandas as pd
import pyarrow as pa

import drbench
from benchmarks.harness import duration, measure, print_table
from drbench import plots
from drbench.book import book_file
from drbench.study import tables
from drbench.study.manifest import MANIFEST, read_manifest

_TABLES = ("summarize", "paired_differences", "winners", "variance_shares")
_FIGURES = ("lines", "bars", "densities", "violins", *_TABLES[1:])
_load = cache(drbench.load_results)


def save(figure: Any) -> None:
    """Most of a figure's time is spent when it is rendered."""
    figure.savefig(io.BytesIO())
    plt.close(figure)


def _calls() -> dict[str, Callable[[Path], Any]]:
    calls: dict[str, Callable[[Path], Any]] = {"load_results": drbench.load_results}
    for name in _TABLES:
        calls[name] = lambda folder, name=name: getattr(drbench, name)(_load(folder))
    calls["summarize, pool"] = lambda folder: drbench.pool(drbench.summarize(_load(folder)), "p")
    for name in _FIGURES:
        calls[f"plots.{name}"] = lambda folder, name=name: save(getattr(plots, name)(_load(folder)))
    calls["plots.explorer"] = lambda folder: plots.explorer(_load(folder))
    calls["summarize, plots.searchable_table"] = lambda folder: plots.searchable_table(
        drbench.summarize(_load(folder))
    )
    return calls


def _call(name: str, folder: Path) -> None:
    _calls()[name](folder)


def _write_ten_times(source: Path, folder: Path) -> None:
    """Copies of the rows under new replicate numbers. They serve for timing only."""
    manifest, rows = read_manifest(source), drbench.load_results(source)
    study = manifest["study"]
    count, study["replicates"] = study["replicates"], 10 * study["replicates"]
    copies = [rows.assign(replicate=rows["replicate"] + copy * count) for copy in range(10)]
    table = pa.Table.from_pandas(pd.concat(copies), tables.schema_of(study), preserve_index=False)
    folder.mkdir()
    (folder / MANIFEST).write_text(json.dumps(manifest))
    tables.write_part(folder, tables.arranged([table], study))


def results() -> None:
    with tempfile.TemporaryDirectory() as name:
        folders = Path(name, "small"), book_file("results/paper"), Path(name, "large")
        small = drbench.Study(n=100, noise_var=[0.5, 2], p=[20, 400], replicates=20)
        drbench.run(small, folders[0], progress=False)
        _write_ten_times(*folders[1:])
        header = ["function", *(f"{len(drbench.load_results(each)):,} rows" for each in folders)]
        columns = []
        for folder in folders:
            calls = [(name, folder) for name in _calls()]
            warm_up = [("summarize", folder), *((name, folders[0]) for name in _calls())]
            timings = measure(_call, calls, threads=joblib.cpu_count(), warm_up=warm_up)
            columns.append([duration(each.seconds) for each in timings])
    print_table(header, zip(_calls(), *columns, strict=True))
