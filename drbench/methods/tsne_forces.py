"""t-SNE's gradient over all pairs, equation (16), in any number of dimensions.

With w_ij = 1 / (1 + |y_i - y_j|^2), a quarter of the gradient is the force
sum_j (p_ij - w_ij / sum w) w_ij (y_i - y_j). One pass over the pairs finds sum w, and a second the
forces. Computing w twice costs less than storing it, or than keeping both terms apart.

`points` and forces have one row for each axis, padded to whole registers. `axes` holds the offset
of each row: as a tuple, its length is known to the compiler, which unrolls the loops over it.
"""

import numpy as np

from drbench.core.jit import inline, kernel
from drbench.core.simd import (
    LANES,
    Floats32,
    Lanes,
    aligned_zeros,
    fma,
    load,
    reciprocal,
    registers,
    splat,
    splat_at,
    store,
    store_totals,
    total,
)

Axes = tuple[int, ...]
MOST_AXES = 999  # Numba compiles no longer tuple

_ROWS = 4
# The 1 of 1 + d^2, for a row's first register and then for its others. Infinity gives zero
# weight to the pairs j <= i, which another row counts.
_ONES = np.where(np.arange(2 * LANES) > np.arange(LANES)[:, None], 1, np.inf).astype(np.float32)


@inline
def _tiles_before(row: int, size: int) -> int:
    """The numbers that `pack_affinities` stores for the rows before `row`, a multiple of LANES."""
    return row * size - row * (row - LANES) // 2


def pack_affinities(conditional: Floats32, n: int) -> Floats32:
    """The upper triangle of the joint probabilities, in the order that `pair_forces` reads it."""
    size = len(conditional)
    packed = aligned_zeros(size * (size + LANES) // 2)
    _pack(conditional, np.float32(0.5 / n), packed)
    return packed


@kernel
def _pack(conditional: Floats32, factor: np.float32, packed: Floats32) -> None:
    size = len(conditional)
    cursor = 0
    for first in range(0, size, _ROWS):
        for column in range(first - first % LANES, size, LANES):
            for i in range(first, first + _ROWS):
                for j in range(column, column + LANES):
                    row, other = np.uint64(i), np.uint64(j)
                    both = conditional[row, other] + conditional[other, row]
                    packed[np.uint64(cursor)] = both * factor
                    cursor += 1


@inline
def _hold_rows(points: Floats32, axes: Axes, i: int, held: Lanes) -> None:
    """Fill a register with each coordinate of the rows from `i`."""
    for row in range(_ROWS):
        for axis in range(len(axes)):
            held[axis * _ROWS + row] = splat_at(points, axes[axis] + i + row)


@inline
def _weights(held: Lanes, others: Lanes, axes: Axes, row: int, ones: int) -> Lanes:
    """w between one held row and a register of other points."""
    denominator = load(_ONES, ones + 2 * LANES * row)
    for axis in range(len(axes)):
        gap = held[axis * _ROWS + row] - others[axis]
        denominator = fma(gap, gap, denominator)
    return reciprocal(denominator)


@kernel
def pair_weight_sum(points: Floats32, axes: Axes, first: int, last: int) -> float:
    """The sum of w_ij + w_ji over the pairs i < j with i in `first:last`."""
    held, others = registers(axes, _ROWS), registers(axes, 1)
    sums = splat(0)
    for i in range(first, last, _ROWS):
        _hold_rows(points, axes, i, held)
        even = odd = splat(0)  # two sums, so that no addition waits for the one before
        ones = first_ones = i % LANES * 2 * LANES
        for j in range(i - i % LANES, points.shape[1], LANES):
            for axis in range(len(axes)):
                others[axis] = load(points, axes[axis] + j)
            for row in range(_ROWS):
                even, odd = odd, even + _weights(held, others, axes, row, ones)
            ones = first_ones + LANES
        sums += even + odd
    return 2.0 * total(sums)


@kernel
def pair_forces(
    points: Floats32,
    axes: Axes,
    first: int,
    last: int,
    packed: Floats32,
    weight_sum: float,
    on_earlier: Floats32,
    on_later: Floats32,
) -> None:
    """The forces of the pairs i < j with i in `first:last`.

    Each pair is visited once: i's are set in `on_earlier`, and j's are added to `on_later`.
    """
    held, others = registers(axes, _ROWS), registers(axes, 1)
    on_held, on_others = registers(axes, _ROWS), registers(axes, 1)
    repulsion = splat(-1 / weight_sum)
    at = _tiles_before(first, points.shape[1])
    for i in range(first, last, _ROWS):
        _hold_rows(points, axes, i, held)
        for slot in range(len(axes) * _ROWS):
            on_held[slot] = splat(0)
        ones = first_ones = i % LANES * 2 * LANES
        for j in range(i - i % LANES, points.shape[1], LANES):
            for axis in range(len(axes)):
                others[axis] = load(points, axes[axis] + j)
                on_others[axis] = load(on_later, axes[axis] + j)
            for row in range(_ROWS):
                w = _weights(held, others, axes, row, ones)
                strength = fma(w, repulsion, load(packed, at + row * LANES)) * w
                for axis in range(len(axes)):
                    slot = axis * _ROWS + row
                    gap = held[slot] - others[axis]
                    on_held[slot] = fma(strength, gap, on_held[slot])
                    on_others[axis] = fma(-strength, gap, on_others[axis])
            for axis in range(len(axes)):
                store(on_later, axes[axis] + j, on_others[axis])
            at += _ROWS * LANES
            ones = first_ones + LANES
        for axis in range(len(axes)):
            slot = axis * _ROWS
            sums = on_held[slot], on_held[slot + 1], on_held[slot + 2], on_held[slot + 3]
            store_totals(on_earlier, axes[axis] + i, sums)
