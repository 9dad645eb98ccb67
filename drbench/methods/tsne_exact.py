"""Definition 2 as written: descent over all pairs, on any number of threads.

A step takes less time than waking a thread does, so the threads stay inside one kernel for many
steps. Each claims the next part of a pass; whoever finishes a step's last part moves the map.
"""

from typing import NamedTuple, Self

import numpy as np

from drbench.core.affinities import padded_conditionals
from drbench.core.atomics import advance, read
from drbench.core.checks import Floats, Integers, require_memory
from drbench.core.geometry import Geometry
from drbench.core.jit import kernel
from drbench.core.simd import LANES, Floats32, aligned_zeros, padded
from drbench.core.threads import thread_map
from drbench.methods.tsne_descent import Descent, take_step
from drbench.methods.tsne_forces import Axes, pack_affinities, pair_forces, pair_weight_sum

_ROWS_IN_A_PART = 500
_CLAIMED, _FINISHED, _PASSES_DONE = range(3)
# On a busy machine, a thread that has waited this many turns leaves the work to the others.
_PATIENCE = 1_000_000
_PAIRS_BEFORE_REGROUPING = 200_000_000


class ExactField(NamedTuple):
    """Part i is the pairs whose earlier row is in `cuts[i]:cuts[i + 1]`. All are equally large.

    The parts depend on n alone, so the map does not depend on the number of threads.
    """

    axes: Axes
    cuts: Integers
    packed: Floats32
    weight_sums: Floats
    forces: Floats32

    @classmethod
    def of(cls, geometry: Geometry, perplexity: float, dimensions: int) -> Self:
        n, size = geometry.n, padded(geometry.n)
        require_memory(f"t-SNE in {dimensions} dimensions{geometry.for_rows}", 6 * n**2)
        count = 2 ** (max(n // _ROWS_IN_A_PART, 1).bit_length() - 1)
        cuts = [int(n * (1 - (1 - i / count) ** 0.5)) // LANES * LANES for i in range(count)]
        return cls(
            tuple(range(0, dimensions * size, size)),
            np.array([*cuts, n]),
            pack_affinities(padded_conditionals(geometry, perplexity), n),
            np.zeros(count),
            aligned_zeros(count + 1, dimensions, size),
        )

    def descend(self, state: Descent, exaggeration: float, steps: int) -> None:
        at_once = 1 + _PAIRS_BEFORE_REGROUPING // state.n**2
        for done in range(0, steps, at_once):
            shared = self, state, exaggeration, min(at_once, steps - done), np.zeros(3, np.int64)
            thread_map(lambda arguments: _work(*arguments), [shared] * len(self.weight_sums))


@kernel
def _work(
    field: ExactField, state: Descent, exaggeration: float, steps: int, shared: Integers
) -> None:
    axes, cuts, packed, weight_sums, forces = field
    count = len(weight_sums)
    waited = 0
    while waited < _PATIENCE:
        task = read(shared, _CLAIMED)
        this_pass, part = divmod(task, count)
        if this_pass == 2 * steps:
            return
        if this_pass > read(shared, _PASSES_DONE):
            waited += 1
        elif advance(shared, _CLAIMED, task):
            waited = 0
            pairs = state.points, axes, cuts[part], cuts[part + 1]
            if this_pass % 2 == 0:
                weight_sums[part] = pair_weight_sum(*pairs)
            else:
                weight_sum = exaggeration * weight_sums.sum()
                pair_forces(*pairs, packed, weight_sum, forces[-1], forces[part])
            finished = read(shared, _FINISHED)
            while not advance(shared, _FINISHED, finished):
                finished += 1
            if (finished + 1) % count == 0:
                if this_pass % 2 == 1:
                    take_step(state, forces)
                advance(shared, _PASSES_DONE, this_pass)
