"""A replicate over the paper's grid, and a study on one core and on two."""

import itertools
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from typing import Any

import numpy as np
import psutil

import drbench
from benchmarks import peers
from benchmarks.harness import AVX2, Timing, duration, measure, print_table, ratio
from drbench.study.design import Condition
from drbench.study.replicate import run_batch

_ROUNDS = 5
_CONTENDERS = {
    "drbench": ("tsne", "fast", None),
    "drbench, Numba held to AVX2": ("tsne", "fast", AVX2),
    "scikit-learn + intelex": (peers.intelex_tsne, "reference", None),
    "scikit-learn + openTSNE": ("tsne", "reference", None),
}


def _grid_sample() -> list[Condition]:
    """60 conditions: each pair of n and p twice, with scenario and noise taking turns."""
    paper = drbench.Study()
    cells = list(itertools.product(paper.n, paper.p)) * 2
    return [
        Condition(paper.scenarios[i % 4], n, paper.noise_var[(i + i // 6) % 6], p)
        for i, (n, p) in enumerate(cells)
    ]


def _replicates(study: drbench.Study, conditions: list[Condition]) -> list[Any]:
    return [row for condition in conditions for row in run_batch(study, condition, [0])]


def _map_quality(method: Any, engine: str, conditions: list[Condition]) -> list[float]:
    scores = []
    for condition in conditions:
        X = drbench.simulate(*condition, seed=drbench.Study().seed_of(*condition, 0)).X
        Z = method(X) if callable(method) else drbench.embed(X, method, engine=engine)
        scores.append([drbench.kl_divergence(X, Z), drbench.trustworthiness(X, Z)])
    return np.mean(scores, axis=0).tolist()


def _time_replicates(name: str, conditions: list[Condition]) -> Timing:
    tsne, engine, environment = _CONTENDERS[name]
    study = drbench.Study(methods=["pca", "isomap", tsne], engine=engine)
    calls, warm_up = [(study, conditions)], [(study, conditions[:8])]
    (timing,) = measure(_replicates, calls, threads=1, warm_up=warm_up, environment=environment)
    if errors := [row[-1] for row in timing.result if row[-1]]:
        raise RuntimeError(errors[0])
    return timing


def _lead(peer: list[Timing], ours: list[Timing]) -> str:
    """The median over the rounds, and the range."""
    leads = [theirs.seconds / own.seconds for theirs, own in zip(peer, ours, strict=True)]
    return f"{ratio(np.median(leads), 1)} ({min(leads):.0f} to {max(leads):.0f})"


def replicate() -> None:
    conditions = _grid_sample()
    timings: dict[str, list[Timing]] = {name: [] for name in _CONTENDERS}
    # Taking turns spreads a shared host's slow spells over all the contenders.
    for _, name in itertools.product(range(_ROUNDS), _CONTENDERS):
        timings[name].append(_time_replicates(name, conditions))
    ours = list(timings.values())[:2]
    rows = []
    for name, (tsne, engine, environment) in _CONTENDERS.items():
        calls = [(tsne, engine, conditions[::5])]
        (quality,) = measure(_map_quality, calls, threads=1, warm_up=[], environment=environment)
        first = timings[name][0]
        seconds = np.median([each.seconds for each in timings[name]]) / len(conditions)
        leads = [_lead(timings[name], own) if engine != "fast" else "" for own in ours]
        silhouette = np.mean([row[6] for row in first.result[2::3]])
        scores = [f"{each:.3f}" for each in (*quality.result, silhouette)]
        rows.append([name, duration(seconds), *leads, *scores, f"{first.megabytes:.0f}"])
    header = ["", "a replicate", "our lead", "with AVX2", "KL", "trust", "silhouette", "peak MB"]
    print_table(header, rows)


def _run_command(jobs: int, replicates: int) -> tuple[float, float]:
    """The wall time of `drbench run`, and the largest memory of any of its processes."""
    with tempfile.TemporaryDirectory() as folder:
        flags = f"--replicates {replicates} --jobs {jobs} --quiet --out {folder}"
        started = time.perf_counter()
        command = psutil.Popen(
            [sys.executable, "-m", "drbench", "run", *flags.split()], stdout=subprocess.DEVNULL
        )
        largest = 0
        while True:
            with suppress(psutil.NoSuchProcess):
                workers = command.children() if jobs > 1 else [command]
                largest = max([largest, *(each.memory_info().rss for each in workers)])
            with suppress(psutil.TimeoutExpired):
                if command.wait(0.5):
                    raise RuntimeError("drbench run failed")
                return time.perf_counter() - started, largest / 1e6


def cores() -> None:
    runs = {jobs: _run_command(jobs, replicates=10) for jobs in (1, 2)}
    rows = [
        [jobs, duration(seconds), f"{runs[1][0] / seconds:.2f}", f"{megabytes:.0f}"]
        for jobs, (seconds, megabytes) in runs.items()
    ]
    print_table(["jobs", "720 conditions, 10 replicates", "speed-up", "a worker's MB"], rows)
