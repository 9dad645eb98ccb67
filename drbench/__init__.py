"""Compare dimension reduction methods, on simulated data and on your own tables."""

import importlib
from typing import Any

__version__ = "0.1.0"

# Names load on first use, so that `import drbench` and `drbench --help` stay quick.
_EXPORTS = {
    "scenarios": ["Dataset", "simulate"],
    "core.geometry": ["Geometry"],
    "core.affinities": ["affinities", "conditional_affinities"],
    "core.geodesics": ["geodesic_distances"],
    "core.threads": ["limit_threads"],
    "methods.registry": ["embed", "fit_embedding"],
    "methods.pca": ["principal_components"],
    "methods.estimators": ["Isomap", "TSNE"],
    "metrics.silhouette": ["silhouette", "silhouette_samples"],
    "metrics.neighbors": [
        "continuity",
        "continuity_samples",
        "neighbor_jaccard",
        "neighbor_recall",
        "neighbor_recall_samples",
        "trustworthiness",
        "trustworthiness_samples",
    ],
    "metrics.fidelity": [
        "explained_variance",
        "kl_divergence",
        "reconstruction_error",
        "residual_variance",
        "triplet_accuracy",
        "triplet_accuracy_samples",
    ],
    "study.design": ["Study"],
    "study.runner": ["run"],
    "study.store": ["load_results"],
    "study.summary": ["paired_differences", "pool", "summarize", "variance_shares", "winners"],
    "study.verify": ["verify"],
    "comparison.analysis": ["compare"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "plots":
        return importlib.import_module("drbench.plots")
    if name not in _HOMES:
        raise AttributeError(f"module 'drbench' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"drbench.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "plots"]
