"""What a user waits for: start-up, and each function, command and notebook at two sizes."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import joblib

import drbench
from benchmarks.compare import write_table
from benchmarks.harness import duration, measure, print_table
from benchmarks.results import save
from drbench.metrics.registry import LABEL_FREE

_ROOT = Path(__file__).parents[1]
_FIRST_RESULT = """
import drbench
X, labels, _ = drbench.simulate("gaussian", noise_var=0.25)
for method in ("pca", "isomap", "tsne"):
    drbench.silhouette(drbench.embed(X, method), labels)
"""


def _python(*arguments: Any, **variables: str) -> str:
    started = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | variables)
    return duration(time.perf_counter() - started)


def cold() -> None:
    with tempfile.TemporaryDirectory() as cache:
        first_result = partial(_python, "-c", _FIRST_RESULT, NUMBA_CACHE_DIR=cache)
        rows = [
            ["`drbench --help`", _python("-m", "drbench", "--help")],
            ["three maps and their silhouettes, compiling the kernels", first_result()],
            ["the same in a later process", first_result()],
        ]
    print_table(["from a cold start", "time"], rows)


def functions() -> None:
    calls: dict[str, Callable[..., Any]] = {
        "simulate": lambda X, Z, labels: drbench.simulate("spheres", len(X)),
        "silhouette": lambda X, Z, labels: drbench.silhouette(Z, labels),
        "affinities": lambda X, Z, labels: drbench.affinities(X),
        "conditional_affinities": lambda X, Z, labels: drbench.conditional_affinities(X),
        "principal_components": lambda X, Z, labels: drbench.principal_components(X),
        "TSNE.fit": lambda X, Z, labels: drbench.TSNE().fit(X),
        "plots.embedding": lambda X, Z, labels: save(drbench.plots.embedding(Z, labels).figure),
        "plots.example_maps": lambda X, Z, labels: drbench.plots.example_maps(
            drbench.Study(scenarios="student_t", n=len(X), noise_var=1, p=50)
        ),
        "compare": lambda X, Z, labels: drbench.compare(X, labels),
        "geodesic_distances": lambda X, Z, labels: drbench.geodesic_distances(X),
        "Isomap.fit, transform": lambda X, Z, labels: drbench.Isomap().fit(X).transform(X),
        "embed tsne, 3-D": lambda X, Z, labels: drbench.embed(X, "tsne", n_components=3),
    }
    for method in ("pca", "isomap", "tsne", "umap", "pca+isomap", "pca+tsne"):
        calls[f"embed {method}"] = lambda X, Z, labels, method=method: drbench.embed(X, method)
    for name, metric in LABEL_FREE.items():
        calls[name] = lambda X, Z, labels, metric=metric: metric(X, Z)
    draws = [drbench.simulate("student_t", n) for n in (300, 3000)]
    tables = [(X, drbench.embed(X, "pca"), labels) for X, labels, _ in draws]

    def call(name: str, *table: Any) -> None:
        calls[name](*table)

    inputs = [(name, *table) for name in sorted(calls) for table in tables]
    timings = measure(call, inputs, threads=joblib.cpu_count(), warm_up=inputs[::2])
    times = [duration(each.seconds) for each in timings]
    rows = zip(sorted(calls), times[::2], times[1::2], strict=True)
    print_table(["function, p = 50", "n = 300", "n = 3,000"], rows)


def commands() -> None:
    columns = []
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            table, study = folder / "table.csv", _ROOT / "notebooks/studies/quick.yml"
            write_table(table, 100 * scale, 200)

            def notebook(name: str, *arguments: Any, folder: Path = folder) -> str:
                source = _ROOT / f"notebooks/{name}.ipynb"
                return _python("-m", "papermill", source, folder / "out.ipynb", *arguments)

            command = partial(_python, "-m", "drbench")
            count = 2 * scale
            columns.append(
                {
                    "`drbench run`": command(
                        "run", study, "--replicates", count, "--out", folder / "a"
                    ),
                    "`study.ipynb`": notebook(
                        "study",
                        "-y",
                        study.read_text() + f"\nreplicates: {count}\nout: {folder / 'b'}",
                    ),
                    "`drbench verify`": command("verify", folder / "a"),
                    "`report.ipynb`": notebook("report", "-p", "results", folder / "a"),
                    "`drbench compare`": command(
                        "compare", table, "--label", "label", "--out", folder / "c"
                    ),
                    "`compare.ipynb`": notebook(
                        "compare", "-y", f"{{table: {table}, label: label, out: {folder / 'd'}}}"
                    ),
                }
            )
    print_table(
        ["", "small", "ten times larger"],
        ([name, *(each[name] for each in columns)] for name in columns[0]),
    )
