"""Methods by name, and `embed`."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from drbench.core.checks import Floats, as_matrix, default_options, number, one_of, whole
from drbench.core.geometry import Geometry
from drbench.methods import reference
from drbench.methods.isomap import isomap
from drbench.methods.pca import pca
from drbench.methods.result import Embedding
from drbench.methods.tsne import tsne
from drbench.methods.tsne_forces import MOST_AXES
from drbench.methods.umap import umap

Method = Callable[..., Embedding]

_LIBRARY: dict[str, Method] = {"umap": umap, "sklearn_tsne": reference.sklearn_tsne}
ENGINES: dict[str, dict[str, Method]] = {
    "fast": {"pca": pca, "isomap": isomap, "tsne": tsne, **_LIBRARY},
    "reference": {
        "pca": reference.pca,
        "isomap": reference.isomap,
        "tsne": reference.tsne,
        **_LIBRARY,
    },
}
METHODS = (*ENGINES["fast"], "pca+isomap", "pca+tsne", "pca+umap")
HYBRID_COMPONENTS = 10


def embed(X: Any, method: str = "pca", *, n_components: int = 2, **options: Any) -> Floats:
    """Map the rows of `X` to `n_components` dimensions.

    `method` is "pca", "isomap", "tsne", "umap", or one of the last three after "pca+".
    Rows that a method leaves out (Isomap with `disconnected="largest"`) are NaN.
    """
    geometry = Geometry.of(X)
    Z, _, rows = fit_embedding(geometry, method, n_components=n_components, **options)
    if rows is None:
        return Z
    whole_table = np.full((geometry.n, Z.shape[1]), np.nan)
    whole_table[rows] = Z
    return whole_table


def fit_embedding(
    X: Any,
    method: str = "pca",
    *,
    n_components: int = 2,
    seed: int = 0,
    engine: str = "fast",
    **options: Any,
) -> Embedding:
    """`embed`, with what the method learnt on the way."""
    geometry = Geometry.of(X)
    seed = whole("seed", seed, 0)
    function, options = find_method(method, engine, options, geometry.n)
    n_components = checked_components(method, n_components, geometry.n, geometry.p)
    if kept := options.pop("pca_components", None):
        reduced = ENGINES[engine]["pca"](geometry, min(kept, geometry.n, geometry.p), seed)
        geometry = Geometry.of(reduced.Z)
    return function(geometry, n_components, seed, **options)


def find_method(
    method: str, engine: str, options: Mapping[str, Any], n: int
) -> tuple[Method, dict[str, Any]]:
    """The function for the method's last stage, and all its options, checked for `n` rows."""
    methods = ENGINES[one_of("engine", engine, ENGINES)]
    function = methods[one_of("method", method, METHODS).removeprefix("pca+")]
    chosen = dict(default_options(function))
    if method.startswith("pca+"):
        chosen["pca_components"] = HYBRID_COMPONENTS
    for name, value in options.items():
        chosen[one_of(f"{method} option", name, chosen)] = value
    return function, {name: _checked(name, value, n) for name, value in chosen.items()}


def checked_components(method: str, n_components: int, n: int, p: int) -> int:
    if method.removeprefix("pca+") == "tsne":
        whole("n_components", n_components, 1, MOST_AXES, " for t-SNE")
    most = min(n, p) if method == "pca" else n
    return whole("n_components", n_components, 1, most, f" for a {n} by {p} table")


def _checked(option: str, value: Any, n: int) -> Any:
    match option:
        case "perplexity":
            return number(option, value, 1, n - 1, f" for {n} rows")
        case "n_neighbors":
            return whole(option, value, 1, n - 1, f" for {n} rows")
        case "exaggeration":
            return number(option, value, 1)
        case "min_dist":
            return number(option, value, 0, 1)
        case "early_steps" | "steps":
            return whole(option, value, 0)
        case "pca_components":
            return whole(option, value, 1)
        case "disconnected":
            return one_of(option, value, ("bridge", "largest"))
        case "init" if isinstance(value, str):
            return one_of(option, value, ("pca", "random"))
        case _:
            return as_matrix(value, option)
