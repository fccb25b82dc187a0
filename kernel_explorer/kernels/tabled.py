"""A kernel on the points of a `PairTable`, which stand for themselves by their row numbers."""

from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.pair_table import PairTable


@dataclass(frozen=True)
class Tabled(Kernel):
    """Its items are row numbers. Other points may be compared with those, by their coordinates."""

    title = "Tabled"

    kernel: Kernel
    table: PairTable

    @property
    def always_valid(self) -> bool:
        return self.kernel.always_valid

    def evaluate(self, a: Array, b: Array) -> Array:
        if a.ndim == 1:
            return self.kernel.from_measures(self.table.between(a, b))
        if len(a) == 1:
            return self.kernel.from_measures(self.table.from_point(a[0], b))
        return self.kernel(a, self.table.points[b])

    def diagonal(self, a: Array) -> Array:
        with np.errstate(all="ignore"):
            return self.kernel.from_measures(self.table.with_themselves(a))

    def formula(self) -> str:
        return self.kernel.formula()


@dataclass(frozen=True, eq=False)
class TabledPoints:
    """Some of a table's points."""

    table: PairTable
    rows: Array
    items: Array  # the points at those rows

    def kernel_for(self, kernel: Kernel, items: Array) -> Tabled | None:
        """If these are the very items, and the kernel can be had from the table."""
        return Tabled(kernel, self.table) if items is self.items and kernel.measured else None
