"""A Gram matrix that is given rather than computed."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from kernel_explorer.basics import Array, InputError
from kernel_explorer.kernels.base import Kernel


@dataclass(frozen=True)
class Precomputed(Kernel):
    """Item i is the number i followed by row i of the matrix, so any subset of the items still knows its columns."""

    title: ClassVar[str] = "Given matrix"

    @property
    def domain(self) -> str:
        return "matrix"

    def __call__(self, a: Array, b: Array) -> Array:
        return a[:, self._columns(b)]

    def diagonal(self, a: Array) -> Array:
        return a[np.arange(len(a)), self._columns(a)]

    def formula(self) -> str:
        return "<i>K</i><sub><i>x</i>,<i>z</i></sub>"

    def adapted(self, items: Array) -> Kernel:
        super().adapted(items)
        if len(items):
            gram = self(items, items)
            if (np.abs(gram - gram.T) > 1e-9 * np.abs(gram).max()).any():
                raise InputError("A matrix of similarities must be symmetric, and this one is not.")
        return self

    def _columns(self, items: Array) -> Array:
        rows = items[:, 0]
        if not ((rows >= 0) & (rows < items.shape[1] - 1) & (rows == np.floor(rows))).all():
            self.require("vector")  # they are plain coordinates, which this refuses
        return 1 + rows.astype(int)
