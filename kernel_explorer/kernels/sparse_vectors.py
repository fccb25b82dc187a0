"""Kernels on the rows of a sparse matrix, which is never made dense.

An item is one row, packed as bytes. So items can be picked, compared and saved one by one, as texts can.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import counted
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.dot_product import Linear, Polynomial, Sigmoid
from kernel_explorer.kernels.fast.accelerator import Accelerator
from kernel_explorer.kernels.fast.sparse_vectors import FastDistances, FastDots, FastSparseLinear
from kernel_explorer.kernels.packed_rows import entries_of, in_common_columns, packed
from kernel_explorer.kernels.radial import RBF, Laplacian

_DOT_PRODUCT_KERNELS = (Linear, Polynomial, Sigmoid)
_DISTANCE_POWERS: dict[type[Kernel], int] = {RBF: 2, Laplacian: 1}


@dataclass(frozen=True)
class OnSparseRows(Kernel):
    """A kernel of vectors, for packed rows. A column of zeros must make no difference to it."""

    title = "Sparse"
    domain = "sparse"

    kernel: Any  # one that `suits_sparse_rows`
    width: int  # the number of columns

    @property
    def always_valid(self) -> bool:
        return bool(self.kernel.always_valid)

    def evaluate(self, a: Array, b: Array) -> Array:
        left, right = in_common_columns(a, b)
        used = np.union1d(np.append(left.columns, 0), right.columns)
        return np.asarray(self.kernel(left.dense(used), right.dense(used)))

    def formula(self) -> str:
        return str(self.kernel.formula())

    def diagonal(self, a: Array) -> Array:
        if type(self.kernel) in _DISTANCE_POWERS:
            return np.ones(len(a))
        rows = entries_of(a)
        return self._of_dots(np.bincount(rows.rows, rows.values**2, len(a)).astype(float))

    def adapted(self, items: Array) -> Kernel:
        return self

    def items_of(self, points: Any) -> Array:
        """For a sparse matrix or an array."""
        if points.shape[1:] != (self.width,):
            numbers = counted(self.width, "number")
            raise InputError(f"The model needs a row of {numbers} per point, not shape {points.shape}.")
        return packed(points)

    def accelerator(self) -> Accelerator:
        if power := _DISTANCE_POWERS.get(type(self.kernel)):
            return FastDistances(self.kernel.gamma, power)
        return FastSparseLinear() if isinstance(self.kernel, Linear) else FastDots(self._of_dots)

    def _of_dots(self, dots: Array) -> Array:
        """k(x, z) from x·z, which is also the dot product of the vectors (1) and (x·z)."""
        return np.asarray(self.kernel(np.ones((1, 1)), dots.reshape(-1, 1))).reshape(dots.shape)


def suits_sparse_rows(kernel: Kernel) -> bool:
    return type(kernel) in (*_DOT_PRODUCT_KERNELS, *_DISTANCE_POWERS)
