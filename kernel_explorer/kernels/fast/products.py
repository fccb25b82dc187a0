"""The RBF kernel in many dimensions, where ‖x - z‖² = ‖x‖² + ‖z‖² - 2 x·z makes it one matrix product.

That sum loses digits where x and z are near each other and far from the origin. Those few values are computed again
from differences, so every value is as exact as by the plain formula, to within a rounding error of 1.
"""

import math

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.kernels.fast.radial import exp2

_LOG2_E = math.log2(math.e)
_MOST_LOST = 4 * _LOG2_E  # a value times the terms of its exponent, which is its error in units of rounding


class ByProducts:
    """Blocks of k(a, b). It is not `usable` where the terms of the sum would overflow, or drown every value."""

    def __init__(self, gamma: float, a: Array, b: Array) -> None:
        self.rate, self.b = gamma * _LOG2_E, np.ascontiguousarray(b, float)
        self.a = self.b if a is b else np.ascontiguousarray(a, float)
        sample = self.b[:: 1 + len(b) // 32]
        with np.errstate(all="ignore"):
            middle = sample.sum(axis=0) / len(sample)
            far = middle @ middle > 0.25 / gamma + np.vdot(sample, sample) / len(sample) / 8  # or else spare the copy
            self.v = self.b - middle if far else self.b
            self.u = self.v if a is b else self.a - middle if far else self.a
            self.vv = self.rate * np.einsum("ij,ij->i", self.v, self.v)
            self.uu = self.vv if a is b else self.rate * np.einsum("ij,ij->i", self.u, self.u)
        self.usable = self.uu.max() + self.vv.max() < 1e12

    def __call__(self, rows: Array | slice, columns: slice) -> Array:
        u = self.u[rows]
        out = u @ self.v[columns].T
        _exponentiate(
            out, self.uu[rows], self.vv[columns], u if self.u is self.a else self.a[rows], self.b[columns], self.rate
        )
        return out


@jit.reduction
def _squared_distance(x: Array, z: Array) -> float:
    total = 0.0
    for axis in range(len(x)):
        total += (x[axis] - z[axis]) ** 2
    return total


_POINTS = "Array(f8, 2, 'C', readonly=True)"


@jit.loop(f"f8[:, ::1], f8[::1], f8[::1], {_POINTS}, {_POINTS}, f8")
def _exponentiate(out: Array, uu: Array, vv: Array, a: Array, b: Array, rate: float) -> None:
    """Turn products into kernel values."""
    for i in range(len(out)):
        row, own, doubtful = out[i], uu[i], 0
        for j in range(len(row)):
            row[j] = exp2(min(2 * rate * row[j] - (own + vv[j]), 0.0))
            doubtful += row[j] * (own + vv[j]) > _MOST_LOST
        for j in range(len(row) if doubtful else 0):
            if row[j] * (own + vv[j]) > _MOST_LOST:
                row[j] = exp2(-rate * _squared_distance(a[i], b[j]))
