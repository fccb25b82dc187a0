"""A Gram matrix that is given rather than computed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.errors import InputError
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.fast.accelerator import Accelerator
from kernel_explorer.kernels.fast.precomputed import FastPrecomputed

NO_COLUMN = -1  # leads the row of a test point, which was compared only with the points of the matrix

_TILE = 200  # rows and columns, few enough to be transposed within the cache


@dataclass(frozen=True)
class Precomputed(Kernel):
    """k(i, j) = Kᵢⱼ, for a symmetric matrix K that `fit` takes in place of the points.

    Item i is the number i followed by row i of K, so that any subset of the items still knows its columns.

    >>> items = np.array([[0, 1.0, 0.5], [1, 0.5, 2.0]])
    >>> Precomputed()(items, items[1:]).ravel()
    array([0.5, 2. ])
    """

    title = "Given matrix"
    domain = "matrix"

    def evaluate(self, a: Array, b: Array) -> Array:
        outside = b[:, 0] == NO_COLUMN
        if not outside.any():
            return a[:, self._columns(b)]
        values = np.empty((len(a), len(b)))
        values[:, ~outside] = a[:, self._columns(b[~outside])]
        values[:, outside] = b[outside][:, self._columns(a)].T
        return values

    def diagonal(self, a: Array) -> Array:
        return a[np.arange(len(a)), self._columns(a)]

    def accelerator(self) -> Accelerator:
        return FastPrecomputed(self._columns, have_columns=lambda items: not (items[:, 0] == NO_COLUMN).any())

    def formula(self) -> str:
        return "<i>K</i><sub><i>x</i>,<i>z</i></sub>"

    def adapted(self, items: Array) -> Kernel:
        super().adapted(items)
        columns = self._columns(items) if len(items) else np.zeros(0, int)
        if asymmetry(lambda these, those: items[these].take(columns[those], axis=1), len(items)) > 1e-9:
            raise InputError("A matrix of similarities must be symmetric, and this one is not.")
        return self

    def _columns(self, items: Array) -> Array:
        rows = items[:, 0]
        if not ((rows >= NO_COLUMN) & (rows < items.shape[1] - 1) & (rows == np.floor(rows))).all():
            self.require("vector")  # they are plain coordinates, which this refuses
        if (rows == NO_COLUMN).any():
            raise InputError("The test file gives no similarities between its own points: use a training point here.")
        return 1 + rows.astype(int)


def asymmetry(block: Callable[[slice, slice], Array], size: int) -> float:
    """The largest |Kᵢⱼ − Kⱼᵢ| as a share of the largest |Kᵢⱼ|, for a square matrix that is given by its blocks."""
    difference = largest = 0.0
    tiles = [slice(i, i + _TILE) for i in range(0, size, _TILE)]
    for count, rows in enumerate(tiles, 1):
        checkpoint()
        for columns in tiles[:count]:
            lower, upper = block(rows, columns), block(columns, rows)
            difference = max(difference, np.abs(lower - upper.T).max())
            largest = max(largest, np.abs(lower).max(), np.abs(upper).max())
    return difference / (largest or 1.0)
