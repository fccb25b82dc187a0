"""Kernels of a distance in bulk: as a matrix, and as a weighted sum at points or on a grid."""

import math
from typing import ClassVar

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.kernels.base import GRID_COST, Kernel
from kernel_explorer.kernels.fast.distances import distances, has_scipy, scipy_distances
from kernel_explorer.kernels.fast.grids import ascending, by_products, by_sweeps

_SLICE = 30_000_000  # coordinate differences between two checkpoints
_METRICS = {1: "cityblock", 2: "sqeuclidean"}


class FastPairs(Kernel):
    """Compiled routes for exp(-γ Σ |xᵢ - zᵢ|^power) or, with power 2, for the Matérn kernel of this `order`, 2ν."""

    power: ClassVar[int]
    order: ClassVar[int] = 0
    gamma: float

    def __call__(self, a: Array, b: Array) -> Array:
        if not jit.ready():  # SciPy is quicker for many axes, but importing it would delay the first picture
            if a.shape[1] <= 2 or self.order or not has_scipy():
                return super().__call__(a, b)
            return np.exp(-self.gamma * scipy_distances(a, b, _METRICS[self.power]))
        out = np.empty((len(a), len(b)))
        rows, columns = _operands(a, b)
        step = 1 + _SLICE // (1 + b.size)
        for i in range(0, len(a), step):
            if i:
                checkpoint()
            if self._many_axes(a, b):
                distances(a[i : i + step], b, 2, out[i : i + step])
                _materns(out[i : i + step], self.gamma, self.order)
            else:
                _fill(rows[i : i + step], columns, self.gamma, self.power, self.order, out[i : i + step])
        return out

    def diagonal(self, a: Array) -> Array:
        return np.ones(len(a))

    def matvec(self, a: Array, b: Array, coef: Array) -> Array:
        """Term by term, without the matrix."""
        if not jit.ready() or coef.size != len(b) or not len(b) or self._many_axes(a, b):
            return super().matvec(a, b, coef)
        out, lost = np.zeros(len(a)), np.zeros(len(a))
        rows, columns = _operands(b, a)
        weights = coef.astype(float).ravel()
        step = 1 + _SLICE // (1 + a.size)
        for i in range(0, len(b), step):
            checkpoint()
            _accumulate(
                rows[i : i + step], weights[i : i + step], columns, self.gamma, self.power, self.order, out, lost
            )
        return out.reshape(len(a), *coef.shape[1:])

    def _many_axes(self, a: Array, b: Array) -> bool:
        """Whether a Matérn kernel's distances are quicker by a matrix product."""
        return bool(self.order) and min(*a.shape, len(b)) >= 24

    @property
    def value_cost(self) -> float:
        return 2.5 if self.order else 1.3


class FastRadial(FastPairs):
    """Without an order, the kernel is a product of one factor for each axis."""

    def grid(self, xs: Array, ys: Array, centres: Array, coef: Array) -> Array:
        return by_products([self], xs, ys, centres, coef[:, None])[0]

    def grids(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Array:
        if self.power == 1 and jit.ready() and np.count_nonzero(coef) > 100 * coef.shape[1] and ascending(xs, ys):
            return by_sweeps(self.gamma, xs, ys, centres, coef)
        return by_products([self], xs, ys, centres, coef)

    def grid_cost(self, centres: Array, coef: Array) -> float:
        return GRID_COST * coef.shape[1]


def _operands(a: Array, b: Array) -> tuple[Array, Array]:
    """The points of a as rows and those of b as columns, laid out for the compiled loops, which check no bounds."""
    if a.shape[1] != b.shape[1]:
        raise ValueError(f"Points of {a.shape[1]} and of {b.shape[1]} coordinates cannot be compared.")
    return np.array(a, dtype=float, order="C"), np.array(b.T, dtype=float, order="C")


# (2^r - 1) / r on [-½, ½], interpolated at Chebyshev nodes; constant term first.
_C = (
    0.6931471805599453,
    0.24022650695910097,
    0.0555041086648216,
    0.009618129107606888,
    0.0013333558146416936,
    0.0001540353044173605,
    1.525273382983612e-05,
    1.321544258792169e-06,
    1.0178062445845774e-07,
    7.072585949269223e-09,
    4.4549605981865186e-10,
)
_LOG2_E = math.log2(math.e)
_ROUNDER = 1.5 * 2.0**52 + 1023  # adding this leaves a rounded number, plus the exponent's bias, in the lowest bits


@jit.helper
def exp2(t: float) -> float:
    """2^t for t ≤ 0, to the last bit or two. Unlike a call to the C library, this compiles to vector instructions."""
    shifted = t + _ROUNDER
    r = t - (shifted - _ROUNDER)
    s = r * r
    even = _C[0] + s * (_C[2] + s * (_C[4] + s * (_C[6] + s * (_C[8] + s * _C[10]))))
    odd = _C[1] + s * (_C[3] + s * (_C[5] + s * (_C[7] + s * _C[9])))
    scale = np.int64(np.float64(shifted).view(np.int64) << 52).view(np.float64)
    return 0.0 if t < -1021.0 else (1.0 + r * (even + r * odd)) * scale


@jit.helper
def _distances(point: Array, columns: Array, first: int, power: int, out: Array) -> None:
    if len(point) == 2 and power == 2:  # the usual case, in one pass
        x, y, xs, ys = point[0], point[1], columns[0, first:], columns[1, first:]
        for j in range(len(out)):
            out[j] = (xs[j] - x) * (xs[j] - x) + (ys[j] - y) * (ys[j] - y)
        return
    out[:] = 0.0
    fours = len(point) // 4 * 4 if power == 2 else 0
    for axis in range(0, fours, 4):
        a, b, c, d = point[axis], point[axis + 1], point[axis + 2], point[axis + 3]
        us, vs = columns[axis, first:], columns[axis + 1, first:]
        xs, ys = columns[axis + 2, first:], columns[axis + 3, first:]
        for j in range(len(out)):
            out[j] += ((us[j] - a) ** 2 + (vs[j] - b) ** 2) + ((xs[j] - c) ** 2 + (ys[j] - d) ** 2)
    for axis in range(fours, len(point)):
        here, there = point[axis], columns[axis, first:]
        for j in range(len(out)):
            out[j] += (there[j] - here) ** 2 if power == 2 else abs(there[j] - here)


@jit.helper
def _matern(row: Array, gamma: float, order: int) -> None:
    """From squared distances, in place. At s = 800 the kernel has long been 0, and stopping there keeps it finite."""
    rate, square = math.sqrt(2 * order * gamma), 1 / 3 if order == 5 else 0.0
    for j in range(len(row)):
        s = min(rate * math.sqrt(row[j]), 800.0)
        row[j] = (1.0 + s * (1.0 + s * square)) * exp2(-_LOG2_E * s)


@jit.loop("f8[:, ::1], f8, i8")
def _materns(squares: Array, gamma: float, order: int) -> None:
    for i in range(len(squares)):
        _matern(squares[i], gamma, order)


@jit.helper
def _width(columns: Array) -> int:
    """How many columns to work on at a time, so that they stay in the processor's cache."""
    return 512 if len(columns) <= 32 else 96


@jit.loop("f8[:, ::1], f8[:, ::1], f8, i8, i8, f8[:, ::1]")
def _fill(points: Array, columns: Array, gamma: float, power: int, order: int, out: Array) -> None:
    rate = -gamma * _LOG2_E
    width = _width(columns)
    for first in range(0, out.shape[1], width):
        for i in range(len(points)):
            row = out[i, first : first + width]
            _distances(points[i], columns, first, power, row)
            if order:
                _matern(row, gamma, order)
                continue
            for j in range(len(row)):
                row[j] = exp2(rate * row[j])


@jit.loop("f8[:, ::1], f8[::1], f8[:, ::1], f8, i8, i8, f8[::1], f8[::1]")
def _accumulate(
    centres: Array, coef: Array, columns: Array, gamma: float, power: int, order: int, out: Array, lost: Array
) -> None:
    """Adds Σ coefᵢ k(centreᵢ, ·) to `out`. At large C huge terms cancel, so `lost` carries Kahan's correction."""
    rate = -gamma * _LOG2_E
    width = _width(columns)
    scratch = np.empty((2, width))
    for first in range(0, len(out), width):
        sums, errors = out[first : first + width], lost[first : first + width]
        row, terms = scratch[0, : len(sums)], scratch[1, : len(sums)]
        for batch in range(0, len(centres), 8):
            terms[:] = 0.0
            for i in range(batch, min(batch + 8, len(centres))):
                _distances(centres[i], columns, first, power, row)
                weight = coef[i]
                if order:
                    _matern(row, gamma, order)
                    for j in range(len(row)):
                        terms[j] += weight * row[j]
                    continue
                for j in range(len(row)):
                    terms[j] += weight * exp2(rate * row[j])
            for j in range(len(row)):
                term = terms[j] - errors[j]
                total = sums[j] + term
                errors[j] = (total - sums[j]) - term
                sums[j] = total
