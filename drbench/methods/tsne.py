"""t-SNE, Definition 2."""

from typing import Any

import numpy as np

from drbench.core.checks import Floats
from drbench.core.geometry import Geometry
from drbench.methods.result import Embedding
from drbench.methods.tsne_descent import Descent
from drbench.methods.tsne_exact import ExactField
from drbench.methods.tsne_sparse import SparseField

START_SD = 1e-4
ALL_PAIRS_UP_TO = 3000


def tsne(
    geometry: Geometry,
    n_components: int,
    seed: int,
    *,
    perplexity: float = 30.0,
    init: Any = "pca",
    exaggeration: float = 12.0,
    early_steps: int = 250,
    steps: int = 500,
) -> Embedding:
    field = choose_field(geometry, perplexity, n_components)
    state = Descent.at(starting_map(geometry, n_components, seed, init))
    field.descend(state, exaggeration, early_steps)
    field.descend(state, 1.0, steps)
    return Embedding(state.embedding())


def choose_field(
    geometry: Geometry, perplexity: float, dimensions: int
) -> ExactField | SparseField:
    if dimensions == 2 and geometry.n > ALL_PAIRS_UP_TO:
        return SparseField(geometry, perplexity)
    return ExactField.of(geometry, perplexity, dimensions)


def starting_map(geometry: Geometry, n_components: int, seed: int, init: Any) -> Floats:
    shape = (geometry.n, n_components)
    if not isinstance(init, str):
        if init.shape != shape:
            raise ValueError(f"init must have shape {shape}, not {init.shape}.")
        return init
    start = np.random.default_rng([seed, 1]).normal(0, START_SD, shape)
    if init == "pca":
        # Axes beyond the table's own keep their random start.
        count = min(n_components, geometry.n, geometry.p)
        scores = geometry.points @ geometry.principal_axes(count)
        start[:, :count] = scores * (START_SD / scores[:, 0].std())
    return start
