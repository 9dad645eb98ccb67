"""t-SNE's optimiser: gradient descent with momentum, per-coordinate gains and clipped steps."""

from typing import NamedTuple

import numpy as np

from drbench.core.checks import Floats
from drbench.core.jit import inline, kernel
from drbench.core.simd import (
    LANES,
    Floats32,
    aligned_zeros,
    fma,
    if_less,
    load,
    minimum,
    padded,
    splat,
    sqrt,
    store,
    total,
)

MOMENTUM = 0.8
LONGEST_STEP = 5.0
_GAIN_RISE = 0.2
_GAIN_DECAY = 0.8
_GAIN_FLOOR = 0.01
# Padding lies so far off that its squared distances are infinite, and its weights exactly zero.
_FAR_AWAY = 1e20


class Descent(NamedTuple):
    """The optimiser's state. Arrays have one row for each axis; `real` is 0 on the padding."""

    n: int
    points: Floats32
    velocity: Floats32
    gains: Floats32
    real: Floats32

    @classmethod
    def at(cls, start: Floats) -> "Descent":
        n, dimensions = start.shape
        size = padded(n)
        points, velocity, gains = aligned_zeros(3, dimensions, size)
        points[:, :n] = start.T
        points[0, n:] = _FAR_AWAY * np.arange(1, size - n + 1)
        gains[:] = 1
        real = aligned_zeros(size)
        real[:n] = 1
        return cls(n, points, velocity, gains, real)

    def embedding(self) -> Floats:
        return np.ascontiguousarray(self.points[:, : self.n].T, dtype=np.float64)


@inline
def _sign(value: Floats32) -> Floats32:
    return if_less(value, 0, -1, if_less(0, value, 1, 0))


@kernel
def take_step(state: Descent, forces: Floats32) -> None:
    """Move the points by the sum of the arrays in `forces`, and clear those for the next step.

    They are the gradient over 4 * exaggeration, so openTSNE's rate of n / exaggeration becomes n.
    """
    n, points, velocity, gains, real = state
    dimensions, size = points.shape
    for j in range(0, size, LANES):
        squared_length = splat(0)
        for at in range(j, dimensions * size, size):
            gradient = splat(0)
            for part in range(at, forces.size, dimensions * size):
                gradient += load(forces, part)
                store(forces, part, splat(0))
            previous, gain = load(velocity, at), load(gains, at)
            disagreement = _sign(gradient) - _sign(previous)
            gain = if_less(
                0, disagreement * disagreement, gain + _GAIN_RISE, gain * _GAIN_DECAY + _GAIN_FLOOR
            )
            step = previous * MOMENTUM - gain * gradient * n
            squared_length = fma(step, step, squared_length)
            store(gains, at, gain)
            store(velocity, at, step)
        shrink = minimum(LONGEST_STEP / sqrt(squared_length), splat(1))
        for at in range(j, dimensions * size, size):
            step = load(velocity, at) * shrink
            store(velocity, at, step)
            store(points, at, load(points, at) + step)
    # Exaggeration can shrink the map by many orders of magnitude; float32 follows it only at 0.
    for row in range(0, dimensions * size, size):
        sums = splat(0)
        for j in range(0, size, LANES):
            sums = fma(load(points, row + j), load(real, j), sums)
        mean = splat(total(sums) / n)
        for j in range(0, size, LANES):
            store(points, row + j, load(points, row + j) - mean * load(real, j))
