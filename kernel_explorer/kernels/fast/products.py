"""The RBF kernel in many dimensions, where ‖x - z‖² = ‖x‖² + ‖z‖² - 2 x·z makes it one matrix product.

That sum loses digits where x and z are near each other and far from the origin. Those few values are computed again
from differences, so every value is as exact as by the plain formula, to within a rounding error of 1.
"""

import math
from collections.abc import Callable

import numpy as np

from kernel_explorer import jit, parallel
from kernel_explorer.arrays import Array
from kernel_explorer.kernels.fast.radial import _exp2

_LOG2_E = math.log2(math.e)
_MOST_LOST = 4 * _LOG2_E  # a value times the terms of its exponent, which is its error in units of rounding
_COLUMNS = 1_024  # in one piece of work


class ByProducts:
    """k(·, b). `by_differences` takes over where the terms would overflow."""

    def __init__(self, gamma: float, b: Array, by_differences: Callable[[Array, Array], Array]) -> None:
        self.rate, self.by_differences = gamma * _LOG2_E, by_differences
        self.b = np.ascontiguousarray(b, float)
        self.middle = self.b[:: 1 + len(b) // 64].mean(axis=0)
        with np.errstate(all="ignore"):
            if gamma * (self.middle @ self.middle) < 0.25 + gamma * self.b[:32].var(axis=0).sum() / 8:
                self.middle = None  # near enough to the origin to spare the copy
            self.centred = self.b if self.middle is None else self.b - self.middle
            self.sizes = self.rate * np.einsum("ij,ij->i", self.centred, self.centred)

    def __call__(self, a: Array) -> Array:
        a, out = np.ascontiguousarray(a, float), np.empty((len(a), len(self.b)))
        with np.errstate(all="ignore"):
            centred = a if self.middle is None else a - self.middle
            sizes, scaled = self.rate * np.einsum("ij,ij->i", centred, centred), 2 * self.rate * centred
        if not sizes.max(initial=0) + self.sizes.max() < 1e12:
            return self.by_differences(a, self.b)

        def fill(first: int) -> None:
            np.matmul(scaled, self.centred[first : first + _COLUMNS].T, out=out[:, first : first + _COLUMNS])
            _exponentiate(out, first, sizes, self.sizes[first : first + _COLUMNS], a, self.b, self.rate)

        parallel.each(fill, range(0, len(self.b), _COLUMNS), out.size * value_seconds(a.shape[1]))
        return out


def value_seconds(dimension: int) -> float:
    """About how long one kernel value takes."""
    return 1e-9 + 4.5e-11 * dimension


@jit.reduction
def _squared_distance(x: Array, z: Array) -> float:
    total = 0.0
    for axis in range(len(x)):
        total += (x[axis] - z[axis]) ** 2
    return total


READ = "Array(f8, 2, 'C', readonly=True)"


@jit.loop(f"f8[:, ::1], i8, f8[::1], f8[::1], {READ}, {READ}, f8")
def _exponentiate(out: Array, first: int, a_sizes: Array, b_sizes: Array, a: Array, b: Array, rate: float) -> None:
    """Turn the products in the columns from `first` on into kernel values."""
    for i in range(len(out)):
        row, own, doubtful = out[i, first : first + len(b_sizes)], a_sizes[i], 0
        for j in range(len(row)):
            row[j] = _exp2(min(row[j] - (own + b_sizes[j]), 0.0))
            doubtful += row[j] * (own + b_sizes[j]) > _MOST_LOST
        for j in range(len(row) if doubtful else 0):
            if row[j] * (own + b_sizes[j]) > _MOST_LOST:
                row[j] = _exp2(-rate * _squared_distance(a[i], b[first + j]))
