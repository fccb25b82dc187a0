"""Kernels that depend only on the distance between two points."""

import math
from dataclasses import dataclass
from itertools import product
from typing import ClassVar

import numpy as np

from kernel_explorer import jit
from kernel_explorer.basics import EPS, Array, number
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.chebyshev import Axis, interpolation
from kernel_explorer.pace import checkpoint
from kernel_explorer.parameters import LogRange, parameter

_SLICE = 30_000_000  # coordinate differences between two checkpoints
_MANY_AXES = 48
_GRID_CENTRES = 1_000  # centres per matrix product of a grid


@dataclass(frozen=True)
class Radial(Kernel):
    """k(x, z) = exp(-γ Σ |xᵢ - zᵢ|^power), which is a product of one factor per axis."""

    power: ClassVar[int]

    gamma: float = parameter(
        1.0, symbol="γ", slider=LogRange(1e-3, 1e3), help="Higher γ makes each point's reach shorter."
    )

    @property
    def always_valid(self) -> bool:
        return True

    def diagonal(self, a: Array) -> Array:
        return np.ones(len(a))

    def __call__(self, a: Array, b: Array) -> Array:
        if not jit.ready():
            distances = np.zeros((len(a), len(b)))
            for u, v in zip(a.T, b.T, strict=True):
                distances += np.abs(u[:, None] - v) ** self.power
            with np.errstate(over="ignore"):
                return np.exp(-self.gamma * distances)
        out = np.empty((len(a), len(b)))
        rows, columns = _operands(a, b)
        step = 1 + _SLICE // (1 + b.size)
        for i in range(0, len(a), step):
            if i:
                checkpoint()
            _fill(rows[i : i + step], columns, self.gamma, self.power, out[i : i + step])
        return out

    def apply(self, a: Array, b: Array, coef: Array) -> Array:
        if not jit.ready() or coef.size != len(b) or not len(b):
            return super().apply(a, b, coef)
        out, lost = np.zeros(len(a)), np.zeros(len(a))
        centres, columns = _operands(b, a)
        weights = coef.astype(float).ravel()
        step = 1 + _SLICE // (1 + a.size)
        for i in range(0, len(b), step):
            checkpoint()
            _accumulate(centres[i : i + step], weights[i : i + step], columns, self.gamma, self.power, out, lost)
        return out.reshape(len(a), *coef.shape[1:])

    def grid(self, xs: Array, ys: Array, centres: Array, coef: Array) -> Array:
        out = self._factored(xs, ys, centres[:_GRID_CENTRES], coef[:_GRID_CENTRES])
        for i in range(_GRID_CENTRES, len(centres), _GRID_CENTRES):
            checkpoint()
            out += self._factored(xs, ys, centres[i : i + _GRID_CENTRES], coef[i : i + _GRID_CENTRES])
        return out

    def _factored(self, xs: Array, ys: Array, centres: Array, coef: Array) -> Array:
        along_y = self(ys[:, None], centres[:, 1:])
        along_y *= coef
        return along_y @ self(centres[:, :1], xs[:, None])


@dataclass(frozen=True)
class RBF(Radial):
    """k(x, z) = exp(-γ‖x - z‖²): similarity that fades with distance."""

    title = "RBF"
    power = 2

    def formula(self) -> str:
        return f"exp(−{number(self.gamma)} ‖<i>x</i> − <i>z</i>‖<sup>2</sup>)"

    def __call__(self, a: Array, b: Array) -> Array:
        if a.shape[1] >= _MANY_AXES and min(len(a), len(b)) >= 32:
            # ‖x - z‖² = ‖x‖² + ‖z‖² - 2 x·z is a matrix product, and as exact as differences if no term is large.
            middle, root = b.mean(axis=0), math.sqrt(self.gamma)
            u, v = (a - middle) * root, (b - middle) * root
            uu, vv = np.einsum("ij,ij->i", u, u), np.einsum("ij,ij->i", v, v)
            if max(uu.max(), vv.max()) <= 2:
                exponent = (2 * u) @ v.T
                exponent -= uu[:, None]
                exponent -= vv
                return np.exp(np.minimum(exponent, 0.0, out=exponent), out=exponent)
        return super().__call__(a, b)

    # In one or two dimensions, a sum of wide bumps is so smooth that its values at a few Chebyshev nodes give all the
    # others to rounding error. That error is spread evenly, though, so where the sum has faded away it would drown
    # the sign: there the sum is taken term by term.

    def apply(self, a: Array, b: Array, coef: Array) -> Array:
        if a.shape[1] >= _MANY_AXES and min(len(a), len(b)) >= 32:
            out = np.zeros((len(a), *coef.shape[1:]))
            for i, j in product(range(0, len(a), 512), range(0, len(b), 512)):
                checkpoint()
                out[i : i + 512] += self(a[i : i + 512], b[j : j + 512]) @ coef[j : j + 512]
            return out
        if len(a) >= 1_000 and len(b) >= 200 and a.shape[1] <= 2:
            x, y = map(self._axis, _plane(a).T)
            columns = coef.reshape(len(b), -1).T
            cost = (1 + len(b) / len(a)) * (x.count * y.count / 20 + 1.5 * (x.count + y.count))  # in kernel values
            if cost * len(columns) < len(b):
                sums = [self._interpolated(x, y, a, b, column) for column in columns]
                return np.column_stack(sums).reshape(len(a), *coef.shape[1:])
        return super().apply(a, b, coef)

    def _interpolated(self, x: Axis, y: Axis, a: Array, b: Array, coef: Array) -> Array:
        series = y.to_series() @ self._at_nodes(x, y, _plane(b), coef) @ x.to_series().T
        out, (xs, ys) = np.empty(len(a)), _plane(a).T
        for i in range(0, len(a), 1_000):
            checkpoint()
            part = slice(i, i + 1_000)
            out[part] = np.einsum("ij,ij->j", series @ x.basis(xs[part]), y.basis(ys[part]))
        faded = np.abs(out) < _faint(coef)
        if faded.any():
            out[faded] = super().apply(a[faded], b, coef)
        return out

    def grid(self, xs: Array, ys: Array, centres: Array, coef: Array) -> Array:
        if min(len(xs), len(ys), len(centres)) > 64:
            x, y = self._axis(xs), self._axis(ys)
            if 2 * x.count <= len(xs) and 2 * y.count <= len(ys) and 1.5 * y.count <= len(centres):
                coarse = self._at_nodes(x, y, centres, coef)
                if np.abs(coarse).min() > _faint(coef):
                    to_xs, to_ys = (interpolation(axis, at.astype(float).tobytes()) for axis, at in ((x, xs), (y, ys)))
                    return to_ys @ (coarse @ to_xs.T)
        return super().grid(xs, ys, centres, coef)

    def _axis(self, positions: Array) -> Axis:
        low, high = float(positions.min()), float(positions.max())
        widths = min((high - low) / 2 * math.sqrt(self.gamma), 1e6)
        return Axis((low + high) / 2, (high - low) / 2, 4 * math.ceil(3 * widths + 3.5) if high > low else 1)

    def _at_nodes(self, x: Axis, y: Axis, centres: Array, coef: Array) -> Array:
        return super().grid(x.nodes(), y.nodes(), centres - (x.middle, y.middle), coef)


@dataclass(frozen=True)
class Laplacian(Radial):
    """k(x, z) = exp(-γ‖x - z‖₁): a sharp peak, with distance measured along the axes."""

    title = "Laplacian"
    power = 1

    def formula(self) -> str:
        return f"exp(−{number(self.gamma)} ‖<i>x</i> − <i>z</i>‖<sub>1</sub>)"


def _plane(points: Array) -> Array:
    return points if points.shape[1] == 2 else np.column_stack([points, np.zeros(len(points))])


def _faint(coef: Array) -> float:
    return 100 * EPS * math.sqrt(coef @ coef)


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
def _exp2(t: float) -> float:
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
def _width(columns: Array) -> int:
    """How many columns to work on at a time, so that they stay in the processor's cache."""
    return 512 if len(columns) <= 32 else 96


@jit.loop("f8[:, ::1], f8[:, ::1], f8, i8, f8[:, ::1]")
def _fill(points: Array, columns: Array, gamma: float, power: int, out: Array) -> None:
    rate = -gamma * _LOG2_E
    width = _width(columns)
    for first in range(0, out.shape[1], width):
        for i in range(len(points)):
            row = out[i, first : first + width]
            _distances(points[i], columns, first, power, row)
            for j in range(len(row)):
                row[j] = _exp2(rate * row[j])


@jit.loop("f8[:, ::1], f8[::1], f8[:, ::1], f8, i8, f8[::1], f8[::1]")
def _accumulate(centres: Array, coef: Array, columns: Array, gamma: float, power: int, out: Array, lost: Array) -> None:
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
                for j in range(len(row)):
                    terms[j] += weight * _exp2(rate * row[j])
            for j in range(len(row)):
                term = terms[j] - errors[j]
                total = sums[j] + term
                errors[j] = (total - sums[j]) - term
                sums[j] = total
