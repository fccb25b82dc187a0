"""The RBF kernel in many dimensions, where ‖x - z‖² = ‖x‖² + ‖z‖² - 2 x·z makes it one matrix product.

That sum loses digits where x and z are near each other and far from the origin. Those few values are computed again
from differences, so every value is as exact as by the plain formula, to within a rounding error of 1.
"""

import numpy as np

from kernel_explorer import jit, parallel, routes
from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.exponential import fading
from kernel_explorer.kernels.tiles import BLOCK

_MOST_LOST = 4.0  # a value times the terms of its exponent, which is its error in units of rounding
_TILE = 512


class ByProducts:
    """k(a, b), once prepared. u and v are the points measured from their middle, and uu and vv are γ‖u‖² and γ‖v‖²."""

    def __init__(self, gamma: float, a: Array, b: Array, compiled: bool) -> None:
        self.gamma, self.a, self.b, self.compiled = gamma, a, b, compiled

    def prepare(self) -> bool:
        """False where the terms of the sum would overflow, or drown every value."""
        same = self.a is self.b
        b = self.b = np.ascontiguousarray(self.b, float)
        a = self.a = b if same else np.ascontiguousarray(self.a, float)
        sample = b[:: 1 + len(b) // 32]
        with np.errstate(all="ignore"):
            middle = sample.sum(axis=0) / len(sample)
            self.u, self.v = a, b
            if middle @ middle > 0.25 / self.gamma + np.vdot(sample, sample) / len(sample) / 8:  # else spare the copy
                self.v = b - middle
                self.u = self.v if same else a - middle
            self.vv = self.gamma * np.einsum("ij,ij->i", self.v, self.v)
            self.uu = self.vv if same else self.gamma * np.einsum("ij,ij->i", self.u, self.u)
            return bool(self.uu.max() + self.vv.max() < 7e11)

    def block(self, rows: Array | slice, columns: slice) -> Array:
        u = self.u[rows]
        out, points = u @ self.v[columns].T, u if self.u is self.a else self.a[rows]
        exponentiate = _exponentiate if self.compiled else _exponentiate_in_numpy
        exponentiate(out, self.uu[rows], self.vv[columns], points, self.b[columns], self.gamma)
        return out

    def matrix(self) -> Array:
        return self.block(slice(None), slice(None))

    def sums(self, coef: Array) -> Array:
        def of_rows(top: int) -> Array:
            total, rows = np.zeros(()), slice(top, top + _TILE // 2)
            for left in range(0, len(coef), _TILE):
                checkpoint()
                total = total + self.block(rows, slice(left, left + _TILE)) @ coef[left : left + _TILE]
            return total

        cost = len(self.a) * len(coef) * routes.value_cost(self.a.shape[1])
        with parallel.blas_threads_taken():
            return np.concatenate(parallel.each(of_rows, range(0, len(self.a), _TILE // 2), cost))


def _exponentiate_in_numpy(out: Array, uu: Array, vv: Array, a: Array, b: Array, gamma: float) -> None:
    """Turn products into kernel values, a few rows at a time so that they stay in the processor's cache."""
    step, pairs = 1 + BLOCK // 8 // (1 + len(b)), 1 + BLOCK // a.shape[1]
    for top in range(0, len(out), step):
        values, terms = out[top : top + step], uu[top : top + step, None] + vv
        with np.errstate(all="ignore"):
            values *= 2 * gamma
            values -= terms
            np.exp(np.minimum(values, 0.0, out=values), out=values)
            if terms.max(initial=0.0) <= _MOST_LOST:
                continue
            rows, columns = np.divmod(np.flatnonzero(values * terms > _MOST_LOST), max(1, len(b)))
            for first in range(0, len(rows), pairs):
                i, j = rows[first : first + pairs], columns[first : first + pairs]
                differences = a[top + i] - b[j]
                values[i, j] = np.exp(-gamma * np.einsum("ij,ij->i", differences, differences))


@jit.reduction
def _squared_distance(x: Array, z: Array) -> float:
    total = 0.0
    for axis in range(len(x)):
        total += (x[axis] - z[axis]) ** 2
    return total


_POINTS = "Array(f8, 2, 'C', readonly=True)"


@jit.loop(f"f8[:, ::1], f8[::1], f8[::1], {_POINTS}, {_POINTS}, f8")
def _exponentiate(out: Array, uu: Array, vv: Array, a: Array, b: Array, gamma: float) -> None:
    """Turn products into kernel values."""
    for i in range(len(out)):
        row, own, doubtful = out[i], uu[i], 0
        for j in range(len(row)):
            row[j] = fading(min(2 * gamma * row[j] - (own + vv[j]), 0.0))
            doubtful += row[j] * (own + vv[j]) > _MOST_LOST
        for j in range(len(row) if doubtful else 0):
            if row[j] * (own + vv[j]) > _MOST_LOST:
                row[j] = fading(-gamma * _squared_distance(a[i], b[j]))
