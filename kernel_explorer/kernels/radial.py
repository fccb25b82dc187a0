"""Kernels that depend only on the distance between two points."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

import numpy as np

from kernel_explorer import jit
from kernel_explorer.basics import EPS, Array, number
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.pace import checkpoint
from kernel_explorer.parameters import LogRange, parameter

_SLICE = 20_000_000  # coordinate differences between two checkpoints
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

    def grid(self, xs: Array, ys: Array, centres: Array, coef: Array) -> Array:
        """Wide bumps are so smooth that their sum on a few Chebyshev nodes gives the whole grid, to rounding."""
        if min(len(xs), len(ys), len(centres)) > 64:
            nx, ny = self._nodes_needed(xs), self._nodes_needed(ys)
            if 2 * nx <= len(xs) and 2 * ny <= len(ys) and 1.5 * ny <= len(centres):
                x0, x_nodes, to_xs = _interpolation(xs.astype(float).tobytes(), nx)
                y0, y_nodes, to_ys = _interpolation(ys.astype(float).tobytes(), ny)
                coarse = super().grid(x_nodes, y_nodes, centres - (x0, y0), coef)
                # Interpolating spreads rounding error evenly, which would drown the sign of a sum that has faded away.
                if np.abs(coarse).min() > 100 * EPS * math.sqrt(coef @ coef):
                    return to_ys @ (coarse @ to_xs.T)
        return super().grid(xs, ys, centres, coef)

    def _nodes_needed(self, axis: Array) -> int:
        widths = float(axis.max() - axis.min()) / 2 * math.sqrt(self.gamma)
        return 8 * math.ceil((12 * widths + 14) / 8) if 0 < widths < len(axis) else len(axis)


@dataclass(frozen=True)
class Laplacian(Radial):
    """k(x, z) = exp(-γ‖x - z‖₁): a sharp peak, with distance measured along the axes."""

    title = "Laplacian"
    power = 1

    def formula(self) -> str:
        return f"exp(−{number(self.gamma)} ‖<i>x</i> − <i>z</i>‖<sub>1</sub>)"


@lru_cache(maxsize=8)
def _interpolation(axis_bytes: bytes, count: int) -> tuple[float, Array, Array]:
    """An axis's middle, Chebyshev nodes about it, and the barycentric matrix from values there to values on the axis."""
    axis = np.frombuffer(axis_bytes)
    middle = float(axis.max() + axis.min()) / 2
    nodes = np.abs(axis - middle).max() * np.cos(np.linspace(0, np.pi, count))
    weights = (-1.0) ** np.arange(count)
    weights[[0, -1]] /= 2
    offsets = (axis - middle)[:, None] - nodes
    on_node = offsets == 0
    matrix = np.where(on_node.any(axis=1, keepdims=True), on_node, weights / np.where(on_node, 1, offsets))
    return middle, nodes, matrix / matrix.sum(axis=1, keepdims=True)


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
    for j in range(len(out)):
        out[j] = 0.0
    for axis in range(len(point)):
        here, there = point[axis], columns[axis, first:]
        if power == 2:
            for j in range(len(out)):
                out[j] += (there[j] - here) * (there[j] - here)
        else:
            for j in range(len(out)):
                out[j] += abs(there[j] - here)


@jit.loop("f8[:, ::1], f8[:, ::1], f8, i8, f8[:, ::1]")
def _fill(points: Array, columns: Array, gamma: float, power: int, out: Array) -> None:
    rate = -gamma * _LOG2_E
    for i in range(len(points)):
        row = out[i]
        _distances(points[i], columns, 0, power, row)
        for j in range(len(row)):
            row[j] = _exp2(rate * row[j])


@jit.loop("f8[:, ::1], f8[::1], f8[:, ::1], f8, i8, f8[::1], f8[::1]")
def _accumulate(centres: Array, coef: Array, columns: Array, gamma: float, power: int, out: Array, lost: Array) -> None:
    """Adds Σ coefᵢ k(centreᵢ, ·) to `out`. At large C huge terms cancel, so `lost` carries Kahan's correction."""
    rate = -gamma * _LOG2_E
    scratch = np.empty(512)
    for first in range(0, len(out), 512):
        sums, errors = out[first : first + 512], lost[first : first + 512]
        row = scratch[: len(sums)]
        for i in range(len(centres)):
            _distances(centres[i], columns, first, power, row)
            for j in range(len(row)):
                row[j] = _exp2(rate * row[j])
            weight = coef[i]
            for j in range(len(row)):
                term = weight * row[j] - errors[j]
                total = sums[j] + term
                errors[j] = (total - sums[j]) - term
                sums[j] = total
