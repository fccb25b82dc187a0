"""A smooth function rebuilt from its values at nodes: Chebyshev nodes for a grid, a lattice for scattered points."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array

ORDER = 16  # nodes along each axis of a point's patch, with the point between the middle two
_BEFORE = ORDER // 2 - 1
_WEIGHTS = np.array([(-1.0) ** j * math.comb(ORDER - 1, j) for j in range(ORDER)])  # barycentric, for even spacing


@dataclass(frozen=True)
class ChebyshevNodes:
    """An interval with `count` nodes in it."""

    middle: float
    radius: float
    count: int

    def nodes(self) -> Array:
        """Relative to the middle, so that a large offset costs them no digits."""
        return self.radius * _transform(self.count)[0]


@lru_cache(maxsize=8)
def chebyshev_matrix(axis: ChebyshevNodes, positions: bytes) -> Array:
    """The matrix from values at the nodes to values at these positions. A drag keeps asking for the same one."""
    scaled = (np.frombuffer(positions) - axis.middle) / (axis.radius or 1.0)
    return np.polynomial.chebyshev.chebvander(scaled, axis.count - 1) @ _transform(axis.count)[1]


@lru_cache(maxsize=64)
def _transform(count: int) -> tuple[Array, Array]:
    """The nodes on [-1, 1], and the matrix from values at them to coefficients of T₀, T₁, …"""
    odd = 2 * np.arange(count) + 1
    cosines = np.cos(np.pi / (2 * count) * (np.outer(np.arange(count), odd) % (4 * count)))
    cosines[1:] *= 2
    return np.cos(np.pi / (2 * count) * odd), cosines / count


@dataclass(frozen=True)
class EvenNodes:
    """Evenly spaced nodes that surround every position from `low` to `high`."""

    low: float
    high: float
    step: float

    @property
    def count(self) -> int:
        return int((self.high - self.low) / self.step) + ORDER

    def nodes(self) -> Array:
        """Relative to `low`, so that a large offset costs them no digits."""
        return self.step * np.arange(-_BEFORE, self.count - _BEFORE)


def from_lattice(x: EvenNodes, y: EvenNodes, at_nodes: Array, points: Array) -> Array:
    """`at_nodes` has a row per node of y. The points must lie within the ranges of x and y."""
    out = np.empty(len(points))
    us, vs = (points[:, 0] - x.low) / x.step, (points[:, 1] - y.low) / y.step
    _patches(at_nodes.ravel(), x.count, us, vs, _WEIGHTS, out)
    return out


@jit.reduction
def _shares(past: float, weights: Array, out: Array) -> float:
    """How much each node of a patch counts at this fraction of a step past its middle one, and their total."""
    total, past = 0.0, max(past, 1e-30)
    for j in range(len(weights)):
        out[j] = weights[j] / (past - np.float64(np.int32(j - _BEFORE)))
        total += out[j]
    return total


@jit.reduction
def _blend(flat: Array, width: int, across: Array, down: Array) -> float:
    """Σ down[j] across[k] flat[j·width + k]. Unsigned places let it compile to vector instructions."""
    total = 0.0
    for k in range(len(across)):
        column = 0.0
        for j in range(ORDER):
            column += down[j] * flat[np.uint64(j * width + k)]
        total += across[k] * column
    return total


@jit.loop("f8[::1], i8, f8[::1], f8[::1], f8[::1], f8[::1]")
def _patches(flat: Array, width: int, us: Array, vs: Array, weights: Array, out: Array) -> None:
    across, down = np.empty(len(weights)), np.empty(len(weights))
    for i in range(len(out)):
        left, bottom = int(us[i]), int(vs[i])
        whole = _shares(us[i] - left, weights, across) * _shares(vs[i] - bottom, weights, down)
        out[i] = _blend(flat[bottom * width + left :], width, across, down) / whole
