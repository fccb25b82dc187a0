"""Distances between points of many coordinates, as exact as sums of differences."""

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array

_FEW = 12  # points on one side, below which a matrix product saves less than its preparation costs


def scipy_distances(a: Array, b: Array, metric: str) -> Array:
    from scipy.spatial.distance import cdist

    return cdist(a, b, metric)


def distances(a: Array, b: Array, power: int, out: Array) -> None:
    """Fills `out` with Σ |aᵢ − bⱼ|^power, for a power of 1 or 2.

    ‖x − z‖² = ‖x‖² + ‖z‖² − 2 x·z is a matrix product. Pairs for which that loses over two bits are summed directly.
    """
    a, b = (np.require(each, float, ["C", "W"]) for each in (a, b))
    if power == 1 or min(len(a), len(b)) < _FEW:
        _complete(a, b, power, np.empty(0), np.empty(0), out)
        return
    middle = np.sort(b[:: len(b) // 9][:9], axis=0)[4]  # unlike a mean, this keeps whole numbers whole
    u, v = a - middle, b - middle
    np.matmul(u, v.T, out=out)
    _complete(a, b, power, np.einsum("ij,ij->i", u, u), np.einsum("ij,ij->i", v, v), out)


@jit.reduction
def _distance(x: Array, z: Array, power: int) -> float:
    total = 0.0
    for k in range(len(x)):
        total += (x[k] - z[k]) * (x[k] - z[k]) if power == 2 else abs(x[k] - z[k])
    return total


@jit.loop("f8[:, ::1], f8[:, ::1], i8, f8[::1], f8[::1], f8[:, ::1]")
def _complete(a: Array, b: Array, power: int, aa: Array, bb: Array, out: Array) -> None:
    """If the squared lengths aa and bb are given, `out` holds the dot products that go with them."""
    width = 16 + 16_000 // (1 + a.shape[1])  # so many of b stay in the processor's cache
    for first in range(0, len(b), width):
        for i in range(len(a)):
            row, lengths = out[i, first : first + width], bb[first : first + width]
            doubtful = len(row) - len(lengths)
            for j in range(len(lengths)):
                both = aa[i] + lengths[j]
                row[j] = both - 2 * row[j]
                doubtful += not 4 * row[j] > both
            for j in range(len(row) if doubtful else 0):
                if not (len(lengths) and 4 * row[j] > aa[i] + lengths[j]):
                    row[j] = _distance(a[i], b[first + j], power)
