"""Descent for large tables, in the plane: a mesh repels, and only near neighbours attract."""

import operator
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from drbench.core.affinities import neighbor_affinities
from drbench.core.geometry import Geometry
from drbench.core.jit import inline, kernel
from drbench.core.simd import Floats32, aligned_zeros
from drbench.core.threads import thread_map
from drbench.methods.tsne_descent import Descent, take_step
from drbench.methods.tsne_mesh import mesh_repulsion

_ROWS_IN_A_TASK = 1000


class SparseField:
    def __init__(self, geometry: Geometry, perplexity: float) -> None:
        joint = neighbor_affinities(geometry, perplexity)
        self._joint = joint.indptr, joint.indices.astype(np.uint32), joint.data

    def descend(self, state: Descent, exaggeration: float, steps: int) -> None:
        n, points = state.n, state.points
        forces, pairs = aligned_zeros(3, *points.shape), np.empty(points.shape[::-1], np.float32)
        tasks: list[Callable[[], float | None]] = [
            partial(mesh_repulsion, points, n, True, forces[1]),
            partial(mesh_repulsion, points, n, False, forces[2]),
        ]
        words = pairs.view(np.uint64).ravel()
        for first in range(0, n, _ROWS_IN_A_TASK):
            rows = first, min(first + _ROWS_IN_A_TASK, n)
            tasks.append(partial(_attraction, words, *self._joint, *rows, forces[0]))
        for _ in range(steps):
            pairs[:, 0], pairs[:, 1] = points
            weight_sum = sum(filter(None, thread_map(operator.call, tasks))) - n
            forces[1:] *= -1 / (exaggeration * weight_sum)
            take_step(state, forces)


@inline
def _coordinates(pair: np.uint64) -> tuple[np.float32, np.float32]:
    return np.uint32(pair).view(np.float32), np.uint32(pair >> np.uint64(32)).view(np.float32)


@kernel
def _attraction(
    pairs: NDArray[np.uint64],
    starts: NDArray[np.int32],
    others: NDArray[np.uint32],
    joint: Floats32,
    first: int,
    last: int,
    forces: Floats32,
) -> None:
    """Set the attraction on rows `first:last` from affinities in compressed rows.

    `pairs` holds each point's two coordinates in one word, so that one load fetches both.
    """
    for i in range(first, last):
        x, y = _coordinates(pairs[i])
        pull_x = pull_y = np.float32(0)
        for edge in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
            other_x, other_y = _coordinates(pairs[others[edge]])
            dx, dy = x - other_x, y - other_y
            pull = joint[edge] / (np.float32(1) + dx * dx + dy * dy)
            pull_x += pull * dx
            pull_y += pull * dy
        forces[0, i], forces[1, i] = pull_x, pull_y
