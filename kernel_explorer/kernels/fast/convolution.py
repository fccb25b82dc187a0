"""Sums of RBF bumps in the plane, at a cost for each point that depends neither on γ nor on the other points.

A bump is the convolution of two narrower ones: exp(-γ‖x - z‖²) = (4γ/π) ∫ exp(-2γ‖x - t‖²) exp(-2γ‖t - z‖²) dt. A sum
over the nodes t of a lattice gives that integral almost exactly, and only a window of nodes around each point counts.
So each centre spreads its coefficient over its window, and each point gathers from its own.
"""

import math
from dataclasses import dataclass

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.exponential import fading

_BAND = 12  # rows of a window that are worked on together
WIDTHS = (_BAND, 2 * _BAND, 3 * _BAND)  # of a window, in nodes. The last leaves only rounding error
_STRIDE = 776  # between the rows of the lattice. Only a constant lets the loops compile to vector instructions
_MOST_ROWS = 2_000
_CHUNK = 1_024  # points whose windows are held at once, where they are used only once


@dataclass(frozen=True, eq=False)
class Windows:
    corners: Array  # the place of each point's first node in the lattice
    factors: Array  # exp(-2γ(x - t)²) by point, axis and node


@dataclass(frozen=True, eq=False)
class Lattice:
    """Nodes at whole multiples of `step`, so that their differences from the points lose no digits."""

    gamma: float
    width: int
    step: float
    axes: list[int]  # the coordinate that runs along a row, and the other
    first: Array  # the cell of the lowest point along each of those, in steps
    shape: tuple[int, int]  # rows and columns

    @staticmethod
    def around(points: Array, gamma: float, width: int) -> "Lattice | None":
        """None if the points lie too many steps apart, or from the origin."""
        # This step makes the error of the spacing as large as that of cutting the windows off.
        fraction, exponent = math.frexp(1.445 / math.sqrt(width) / math.sqrt(gamma))
        step = math.ldexp(math.floor(256 * fraction), exponent - 8)
        ends = np.array([(along.min(), along.max()) for along in points.T])
        if not (step < 1e100 and np.abs(ends).max() < 1e12 * step):
            return None
        low, high = np.floor(ends / step).T
        counts = (high - low).astype(int) + width
        axes = [0, 1] if counts[0] <= counts[1] else [1, 0]
        columns, rows = counts[axes].tolist()
        fits = columns <= _STRIDE and rows <= _MOST_ROWS
        return Lattice(gamma, width, step, axes, low[axes], (rows, columns)) if fits else None

    @property
    def error(self) -> float:
        """Of a kernel value, at most, before rounding."""
        return 4 * math.exp(-1.04 * self.width)

    def windows(self, points: Array) -> Windows:
        found = Windows(np.empty(len(points), np.int64), np.empty((len(points), 2, self.width)))
        turned, rate = np.ascontiguousarray(points[:, self.axes]), -2 * self.gamma
        _fill_windows(turned, self.first, self.step, rate, found.corners, found.factors)
        return found

    @property
    def scale(self) -> float:
        return 4 * (self.gamma * self.step * self.step) / math.pi

    def matvec(self, a: Array, b: Array, coef: Array) -> Array:
        """k(a, b) @ coef, for points among those that the lattice was laid around."""
        nodes, out = np.empty((self.shape[0], _STRIDE)), np.empty(len(a))
        nodes[:, : self.shape[1]] = 0.0
        count = 1 + len(b) // _CHUNK
        for i in range(count):  # interleaved: centres sorted by class would build up large sums, only to cancel them
            windows = self.windows(b[i::count])
            _spread(windows.corners, windows.factors, coef[i::count].astype(float), nodes.ravel())
        for i in range(0, len(a), _CHUNK):
            checkpoint()
            windows = self.windows(a[i : i + _CHUNK])
            _gather(windows.corners, windows.factors, nodes.ravel(), self.scale, out[i : i + _CHUNK])
        return out


class LatticeProduct:
    """β → Kβ for one set of points, whose windows are kept for the next call. This K is positive semi-definite too."""

    def __init__(self, lattice: Lattice, points: Array) -> None:
        self.windows, self.scale = lattice.windows(points), lattice.scale
        nodes = np.empty((lattice.shape[0], _STRIDE))
        self.nodes, self.used = nodes.ravel(), nodes[:, : lattice.shape[1]]
        self.work = 2.0 * len(points) * lattice.width**2 + self.used.size  # multiply-adds

    def __call__(self, beta: Array) -> Array:
        out = np.empty(len(beta))
        self.used[:] = 0.0
        _spread(self.windows.corners, self.windows.factors, beta, self.nodes)
        _gather(self.windows.corners, self.windows.factors, self.nodes, self.scale, out)
        return out


@jit.loop("f8[:, ::1], f8[::1], f8, f8, i8[::1], f8[:, :, ::1]")
def _fill_windows(points: Array, first: Array, step: float, rate: float, corners: Array, factors: Array) -> None:
    width = factors.shape[2]
    for i in range(len(points)):
        corners[i] = 0
        for axis in range(2):
            cell = np.floor(points[i, axis] / step)
            corners[i] += int(cell - first[axis]) * (_STRIDE if axis else 1)
            here, node = points[i, axis], cell - (width // 2 - 1)
            for j in range(width):
                apart = here - (node + np.float64(np.int32(j))) * step
                factors[i, axis, j] = fading(rate * (apart * apart))


@jit.loop("i8[::1], f8[:, :, ::1], f8[::1], f8[::1]")
def _spread(corners: Array, factors: Array, coef: Array, nodes: Array) -> None:
    width = factors.shape[2]
    for i in range(len(corners)):
        weight = coef[i]
        for top in range(0, width, _BAND):
            band, down = nodes[corners[i] + top * _STRIDE :], factors[i, 1, top:]
            for k in range(width):
                across = weight * factors[i, 0, k]
                for j in range(_BAND):
                    band[j * _STRIDE + k] += across * down[j]


@jit.reduction
def _gather_all(corners: Array, factors: Array, nodes: Array, scale: float, out: Array) -> None:
    width = factors.shape[2]
    for i in range(len(corners)):
        total = 0.0
        for top in range(0, width, _BAND):
            band, down = nodes[corners[i] + top * _STRIDE :], factors[i, 1, top:]
            for k in range(width):
                column = 0.0
                for j in range(_BAND):
                    column += down[j] * band[j * _STRIDE + k]
                total += factors[i, 0, k] * column
        out[i] = scale * total


@jit.loop("i8[::1], f8[:, :, ::1], f8[::1], f8, f8[::1]")
def _gather(corners: Array, factors: Array, nodes: Array, scale: float, out: Array) -> None:
    _gather_all(corners, factors, nodes, scale, out)
