"""A sum over a given matrix. Where it uses many of the columns, padding `coef` is quicker than picking those out."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.kernels.fast.accelerator import Accelerator
from kernel_explorer.kernels.fast.choice import Route


class FastPrecomputed(Accelerator):
    def __init__(self, columns: Callable[[Array], Array], have_columns: Callable[[Array], bool]) -> None:
        self.columns, self.have_columns = columns, have_columns

    def formula_cost(self, a: Array, b: Array) -> float:
        return 3.7 * len(a) * len(b)

    def sum_routes(self, a: Array, b: Array, coef: Array) -> Iterator[Route]:
        run = partial(self._by_whole_rows, a, b, coef)
        yield Route("whole rows", 10_000 + 0.5 * a.size, run, prepare=partial(self.have_columns, b))

    def _by_whole_rows(self, a: Array, b: Array, coef: Array) -> Array:
        padded = np.zeros((a.shape[1], *coef.shape[1:]))
        np.add.at(padded, self.columns(b), coef)
        with np.errstate(over="ignore", invalid="ignore"):
            return a @ padded
