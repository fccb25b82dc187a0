"""A smooth function of one or two coordinates, rebuilt to rounding error from its values at Chebyshev nodes."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from kernel_explorer.basics import Array


@dataclass(frozen=True)
class Axis:
    """An interval with `count` nodes in it."""

    middle: float
    radius: float
    count: int

    def nodes(self) -> Array:
        """Relative to the middle, so that a large offset costs them no digits."""
        return self.radius * _transform(self.count)[0]

    def to_series(self) -> Array:
        """The matrix from values at the nodes to coefficients of T₀, T₁, …"""
        return _transform(self.count)[1]

    def basis(self, positions: Array) -> Array:
        """T₀, T₁, … at these positions, as rows. Each pass doubles their number: T(m+j) = 2 T(m) T(j) - T(m-j)."""
        rows = np.empty((self.count, len(positions)))
        rows[0], rows[1:2] = 1.0, (positions - self.middle) / (self.radius or 1.0)
        m = 1
        while (new := min(m, self.count - 1 - m)) > 0:
            ahead = rows[m + 1 : m + 1 + new]
            np.multiply(rows[1 : 1 + new], 2 * rows[m], out=ahead)
            ahead -= rows[m - new : m][::-1]
            m += new
        return rows


@lru_cache(maxsize=8)
def interpolation(axis: Axis, positions: bytes) -> Array:
    """The matrix from values at the nodes to values at these positions. A drag keeps asking for the same one."""
    return axis.basis(np.frombuffer(positions)).T @ axis.to_series()


@lru_cache(maxsize=64)
def _transform(count: int) -> tuple[Array, Array]:
    odd = 2 * np.arange(count) + 1
    cosines = np.cos(np.pi / (2 * count) * (np.outer(np.arange(count), odd) % (4 * count)))
    cosines[1:] *= 2
    return np.cos(np.pi / (2 * count) * odd), cosines / count
