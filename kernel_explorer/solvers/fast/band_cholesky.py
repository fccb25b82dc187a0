"""LLᵀ = K on some of a band's points. L is 0 wherever K is, left of the band, so it costs k·width² and not k³/3.

Row i of L is stored from column `firsts[i]` on, and its diagonal entry as the reciprocal. The work goes in tiles of
4×4, so rows of the identity pad the size to a multiple of 4.
"""

from collections.abc import Generator

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.solvers.fast.band import BandMatrix, BandRows
from kernel_explorer.vectors import add, dot

_SHIFT = 1e-13  # of the diagonal, so that points that depend on one another still have a factor


class BandCholesky:
    def __init__(self, band: BandMatrix) -> None:
        self.band = band
        self.points = self.firsts = np.zeros(0, np.int64)
        self.L = np.empty((0, 0))

    def factorise(self, points: Array) -> Generator[None, None, None]:
        """For these ascending points, whose rows the band holds. Rows before the first change are kept."""
        firsts = np.empty(-(-len(points) // 4) * 4, np.int64)
        width, row = _outline(points, self.points, self.band.starts, firsts)
        if len(firsts) > len(self.L) or width > self.L.shape[1]:
            self.L, row = np.empty((len(firsts) * 5 // 4, (width * 5 // 4 // 8 | 1) * 8 + 16)), 0
        self.points, self.firsts = points, firsts
        while (row := _factorise(self.band.arrays(), points, firsts, self.L, row, 5 * jit.allowance())) < len(points):
            yield


@jit.loop("i8[::1], i8[::1], i8[::1], i8[::1]")
def _outline(points: Array, before: Array, starts: Array, firsts: Array) -> tuple[int, int]:
    """Fill `firsts`. Returns the length of the longest row, and how many rows are as they were."""
    first = width = same = 0
    for i in range(0, len(points), 4):
        while points[first] < starts[points[i]]:
            first += 1
        firsts[i : i + 4] = first // 4 * 4
        width = max(width, i + 4 - firsts[i])
    while same < min(len(points), len(before)) and points[same] == before[same]:
        same += 1
    return width, same // 4 * 4


@jit.reduction
def _dots(L: Array, i: int, j: int, skip: int, length: int) -> tuple[float, ...]:
    """Four rows from i on, times two rows from j on. Eight sums at once keep the processor's multipliers busy."""
    a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = 0.0
    r0, r1, r2, r3, a, b = L[i], L[i + 1], L[i + 2], L[i + 3], L[j, skip:], L[j + 1, skip:]
    for c in range(length):
        a0, a1, a2, a3 = a0 + r0[c] * a[c], a1 + r1[c] * a[c], a2 + r2[c] * a[c], a3 + r3[c] * a[c]
        b0, b1, b2, b3 = b0 + r0[c] * b[c], b1 + r1[c] * b[c], b2 + r2[c] * b[c], b3 + r3[c] * b[c]
    return a0, a1, a2, a3, b0, b1, b2, b3


@jit.loop("BandRows, i8[::1], i8[::1], f8[:, ::1], i8, f8")
def _factorise(band: BandRows, points: Array, firsts: Array, L: Array, i: int, allowance: float) -> int:
    """Go on from row i. Returns the row reached."""
    rows, slots, starts, _ = band
    while i < len(points) and allowance > 0:
        first = firsts[i]
        for r in range(i, i + 4):
            out = L[r]
            out[: i + 4 - first] = 0.0
            out[r - first] = 1.0
            if r < len(points):
                row, start, columns = rows[slots[points[r]]], starts[points[r]], points[first : r + 1]
                for c in range(len(columns)):
                    if columns[c] >= start:
                        out[c] = row[np.uint64(columns[c] - start)]
        for j in range(first, i, 4):
            skip, c = first - firsts[j], j - first
            a, b = _dots(L, i, j, skip, c), _dots(L, i, j + 2, skip, c)
            t0, t1, t2, t3 = L[j, skip + c :], L[j + 1, skip + c :], L[j + 2, skip + c :], L[j + 3, skip + c :]
            for r in range(4):
                out = L[i + r, c:]
                u = (out[0] - a[r]) * t0[0]
                v = (out[1] - a[4 + r] - u * t1[0]) * t1[1]
                w = (out[2] - b[r] - u * t2[0] - v * t2[1]) * t2[2]
                out[3] = (out[3] - b[4 + r] - u * t3[0] - v * t3[1] - w * t3[2]) * t3[3]
                out[0], out[1], out[2] = u, v, w
        for r in range(i, i + 4):
            out = L[r]
            for c in range(i - first, r - first):
                out[c] = (out[c] - dot(out[:c], L[first + c])) * L[first + c, c]
            c = r - first
            least = _SHIFT * out[c] + 1e-300
            out[c] = 1 / np.sqrt(max(out[c] - dot(out[:c], out), 0.0) + least)
        allowance -= 2 * (i - first + 4) ** 2
        i += 4
    return i


@jit.helper
def forward(L: Array, firsts: Array, h: Array) -> None:
    """h ← L⁻¹h."""
    for i in range(len(h)):
        h[i] = (h[i] - dot(h[firsts[i] : i], L[i])) * L[i, i - firsts[i]]


@jit.helper
def backward(L: Array, firsts: Array, h: Array) -> None:
    """h ← L⁻ᵀh."""
    for i in range(len(h) - 1, -1, -1):
        h[i] *= L[i, i - firsts[i]]
        add(h[firsts[i] : i], -h[i], L[i])
