"""Quicker routes to the RBF kernel's values. Each gives None where it would be slower, or less exact.

In one or two dimensions, a sum of wide bumps is so smooth that its values at a few nodes give all the others to
rounding error. That error is spread evenly, though, so where the sum has faded away it would drown the sign: there
the sum is taken term by term.
"""

import math
from itertools import product

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import EPS, Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.kernels import radial_loops
from kernel_explorer.kernels.chebyshev import Axis, interpolation
from kernel_explorer.kernels.lattice import Ruler, interpolated

_TILE = 512
_PER_POINT = 60  # what interpolating at one point costs, in kernel values
_MOST_STEPS = 2_000


def matrix(a: Array, b: Array, gamma: float) -> Array | None:
    """‖x - z‖² = ‖x‖² + ‖z‖² - 2 x·z is a matrix product, and as exact as differences if no term is large."""
    if not _many_axes(a, b):
        return None
    middle, root = b.mean(axis=0), math.sqrt(gamma)
    u, v = (a - middle) * root, (b - middle) * root
    uu, vv = np.einsum("ij,ij->i", u, u), np.einsum("ij,ij->i", v, v)
    if not max(uu.max(), vv.max()) <= 2:
        return None
    exponent = (2 * u) @ v.T
    exponent -= uu[:, None]
    exponent -= vv
    return np.exp(np.minimum(exponent, 0.0, out=exponent), out=exponent)


def sum_at(points: Array, centres: Array, coef: Array, gamma: float) -> Array | None:
    if _many_axes(points, centres):
        return _in_tiles(points, centres, coef, gamma)
    if len(points) < 1_000 or len(centres) < _PER_POINT or points.shape[1] > 2 or not jit.ready():
        return None
    flat, columns = _plane(points), coef.reshape(len(centres), -1).T
    x, y = (Ruler(float(along.min()), float(along.max()), _step(gamma)) for along in flat.T)
    if not (x.high - x.low) + (y.high - y.low) < _MOST_STEPS * x.step:
        return None
    per_centre = x.count * y.count / 22 + x.count + y.count  # in kernel values
    if (per_centre * len(centres) + _PER_POINT * len(points)) * len(columns) >= len(points) * len(centres):
        return None
    out, moved = np.empty((len(points), len(columns))), _plane(centres) - (x.low, y.low)
    for sums, column in zip(out.T, columns, strict=True):
        checkpoint()
        sums[:] = interpolated(x, y, radial_loops.sum_on_grid(x.nodes(), y.nodes(), moved, column, gamma, 2), flat)
        faded = np.abs(sums) < _faint(column)
        if faded.any():
            sums[faded] = radial_loops.sum_at(points[faded], centres, column, gamma, 2)
    return out.reshape(len(points), *coef.shape[1:])


def sum_on_grid(xs: Array, ys: Array, centres: Array, coef: Array, gamma: float) -> Array | None:
    if min(len(xs), len(ys), len(centres)) <= 64:
        return None
    x, y = _axis(xs, gamma), _axis(ys, gamma)
    if 2 * x.count > len(xs) or 2 * y.count > len(ys) or 1.5 * y.count > len(centres):
        return None
    coarse = radial_loops.sum_on_grid(x.nodes(), y.nodes(), centres - (x.middle, y.middle), coef, gamma, 2)
    if not np.abs(coarse).min() > _faint(coef):
        return None
    to_xs, to_ys = (interpolation(axis, at.astype(float).tobytes()) for axis, at in ((x, xs), (y, ys)))
    return to_ys @ (coarse @ to_xs.T)


def _many_axes(a: Array, b: Array) -> bool:
    return a.shape[1] >= 48 and min(len(a), len(b)) >= 32


def _in_tiles(points: Array, centres: Array, coef: Array, gamma: float) -> Array:
    out = np.zeros((len(points), *coef.shape[1:]))
    for i, j in product(range(0, len(points), _TILE), range(0, len(centres), _TILE)):
        checkpoint()
        a, b = points[i : i + _TILE], centres[j : j + _TILE]
        tile = matrix(a, b, gamma)
        out[i : i + _TILE] += (radial_loops.matrix(a, b, gamma, 2) if tile is None else tile) @ coef[j : j + _TILE]
    return out


def _axis(positions: Array, gamma: float) -> Axis:
    low, high = float(positions.min()), float(positions.max())
    widths = min((high - low) / 2 * math.sqrt(gamma), 1e6)
    return Axis((low + high) / 2, (high - low) / 2, 4 * math.ceil(3 * widths + 3.5) if high > low else 1)


def _step(gamma: float) -> float:
    """A patch errs by at most 1,600 (step √γ)¹⁶ of a bump's height. Four bits keep its multiples exact."""
    fraction, exponent = math.frexp(min(0.064 / math.sqrt(gamma), 1e100))
    return math.ldexp(math.floor(16 * fraction), exponent - 4)


def _plane(points: Array) -> Array:
    return np.asarray(points, float) if points.shape[1] == 2 else np.column_stack([points, np.zeros(len(points))])


def _faint(coef: Array) -> float:
    return 100 * EPS * math.sqrt(coef @ coef)
