"""A smooth function on an interval, rebuilt to rounding error from its values at Chebyshev nodes."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from kernel_explorer.arrays import Array


@dataclass(frozen=True)
class Axis:
    """An interval with `count` nodes in it."""

    middle: float
    radius: float
    count: int

    def nodes(self) -> Array:
        """Relative to the middle, so that a large offset costs them no digits."""
        return self.radius * _transform(self.count)[0]


@lru_cache(maxsize=8)
def interpolation(axis: Axis, positions: bytes) -> Array:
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
