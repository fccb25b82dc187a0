"""The routes of the periodic kernel, which is the RBF kernel between points that are wound round circles."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.kernels.fast.accelerator import HANDED_ON, Accelerator
from kernel_explorer.kernels.fast.choice import Blocks, Route
from kernel_explorer.kernels.fast.grids import by_factors, count_terms, factors_cost


class FastPeriodic(Accelerator):
    factors_on_grid = True

    def __init__(self, rbf: Any, period: float) -> None:
        self.rbf, self.period = rbf, period

    def matrix_routes(self, a: Array, b: Array) -> Iterator[Route]:
        yield Route("circles", HANDED_ON, partial(self._matrix, a, b), blocks=partial(self._blocks, a, b))

    def sum_routes(self, a: Array, b: Array, coef: Array) -> Iterator[Route]:
        yield Route("circles", HANDED_ON, lambda: self.rbf.matvec(self._wound(a), self._wound(b), coef))

    def grid_routes(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Iterator[Route]:
        cost = factors_cost(len(xs), len(ys), count_terms(coef), coef.shape[1])
        yield Route("factors", cost, partial(by_factors, [self._matrix], xs, ys, centres, coef, few_calls=True))

    def _matrix(self, a: Array, b: Array) -> Array:
        return self.rbf(self._wound(a), self._wound(b))

    def _blocks(self, a: Array, b: Array) -> Blocks:
        return self.rbf.blocks(self._wound(a), self._wound(b))

    def _wound(self, points: Array) -> Array:
        angles = np.fmod(points, self.period) * (2 * np.pi / self.period)
        return np.hstack([np.cos(angles), np.sin(angles)])
