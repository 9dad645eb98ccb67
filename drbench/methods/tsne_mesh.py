"""t-SNE's repulsion in O(n), by a particle-mesh method.

The potential phi(y) = sum_j w(y - y_j) is a convolution, and the repulsion is -grad(phi) / 2.
Points are spread onto a mesh with cubic B-splines, one FFT pair convolves them with w, and the
same splines read phi and its gradient back. w is split in two: a sharp near part, which needs a
fine mesh but little padding, and a smooth far part, for which a coarse mesh does.
"""

import math
from functools import lru_cache

import numpy as np
from scipy import fft

from drbench.core.checks import Floats
from drbench.core.jit import inline, kernel
from drbench.core.simd import Floats32

# w has width 1, which the coarsest spacing still resolves. A small map affords a finer one.
_SPACINGS = (0.05, 0.1, 0.14, 0.2, 0.28, 0.4)
_CHEAP_NODES = 128
_MOST_NODES = 4096
# In fine nodes: how far the near part of w reaches, and the spacing of the far part's mesh.
_REACH = 40
_FAR_SPACING = 4

Four = tuple[float, float, float, float]


def mesh_repulsion(points: Floats32, n: int, near: bool, forces: Floats32) -> float:
    """Set `forces` to the repulsion from the near or the far part of w.

    Returns that part's sum over all ordered pairs, a point with itself included.
    """
    low = points[:, :n].min(axis=1).astype(np.float64)
    extents = (points[:, :n].max(axis=1) - low).tolist()
    coarsest = max(_SPACINGS[-1], max(extents) / _MOST_NODES)
    fine = next((h for h in _SPACINGS if max(extents) < h * _CHEAP_NODES), coarsest)
    spacing = fine if near else fine * _FAR_SPACING
    # Padding by the kernel's reach keeps the convolution from wrapping around.
    nodes = [int(extent / spacing) + 5 for extent in extents]
    sizes = [each + (_REACH if near else each) for each in nodes]
    shape = tuple(fft.next_fast_len(8 * math.ceil(size / 8), True) for size in sizes)
    density = np.zeros(shape, np.float32)
    _spread(points, n, low, spacing, density)
    spectrum = fft.rfft2(density)
    spectrum *= _kernel_spectrum(shape, spacing, _REACH * fine, near)
    return _gather(points, n, low, spacing, fft.irfft2(spectrum, shape, overwrite_x=True), forces)


@lru_cache(maxsize=4)
def _kernel_spectrum(shape: tuple[int, int], spacing: float, reach: float, near: bool) -> Floats32:
    """The transform of one part of w, with the blur of spreading and gathering divided out."""
    x, y = (fft.fftfreq(size, 1 / (size * spacing)) for size in shape)
    inverse_w = 1 + x[:, None] ** 2 + y**2
    near_share = np.square(np.square(np.maximum(1 - inverse_w / (1 + reach**2), 0)))
    spectrum = fft.rfft2((near_share if near else 1 - near_share) / inverse_w).real
    frequencies = fft.fftfreq(shape[0])[:, None], fft.rfftfreq(shape[1])
    blur_x, blur_y = ((2 + np.cos(2 * np.pi * each)) / 3 for each in frequencies)
    return (spectrum / (blur_x * blur_y) ** 2).astype(np.float32)


@inline
def _spline(position: float) -> tuple[np.uint64, Four, Four]:
    """The first of four nodes, the cubic B-spline's weights on them, and their derivatives."""
    node = np.uint64(position)
    t = position - node
    s = 1 - t
    weights = (s**3 / 6, 2 / 3 - t * t * (1 - t / 2), 2 / 3 - s * s * (1 - s / 2), t**3 / 6)
    return node, weights, (-s * s / 2, t * (1.5 * t - 2), s * (2 - 1.5 * s), t * t / 2)


@kernel
def _spread(points: Floats32, n: int, low: Floats, spacing: float, density: Floats32) -> None:
    for i in range(n):
        row, along_x, _ = _spline((points[0, i] - low[0]) / spacing)
        column, along_y, _ = _spline((points[1, i] - low[1]) / spacing)
        for a in range(4):
            for b in range(4):
                density[row + np.uint64(a), column + np.uint64(b)] += along_x[a] * along_y[b]


@kernel
def _gather(
    points: Floats32, n: int, low: Floats, spacing: float, potential: Floats32, forces: Floats32
) -> float:
    potential_sum = 0.0
    for i in range(n):
        row, along_x, slope_x = _spline((points[0, i] - low[0]) / spacing)
        column, along_y, slope_y = _spline((points[1, i] - low[1]) / spacing)
        gradient_x = gradient_y = 0.0
        for a in range(4):
            level = slope = 0.0
            for b in range(4):
                value = potential[row + np.uint64(a), column + np.uint64(b)]
                level += value * along_y[b]
                slope += value * slope_y[b]
            potential_sum += along_x[a] * level
            gradient_x += slope_x[a] * level
            gradient_y += along_x[a] * slope
        forces[0, i], forces[1, i] = -gradient_x / (2 * spacing), -gradient_y / (2 * spacing)
    return potential_sum
