"""The routes of kernels of a distance. Those that only the RBF kernel has are in `gaussian`."""

from collections.abc import Iterator
from functools import partial
from typing import Protocol

import numpy as np

from kernel_explorer import optional_scipy
from kernel_explorer.arrays import Array
from kernel_explorer.formula_rows import RowFormula
from kernel_explorer.kernels.fast.accelerator import PRODUCT_COST, Accelerator
from kernel_explorer.kernels.fast.choice import Route
from kernel_explorer.kernels.fast.distances import scipy_distances
from kernel_explorer.kernels.fast.grids import ascending, by_factors, by_sweeps, count_terms, factors_cost
from kernel_explorer.kernels.fast.radial_loops import RadialProfile, matern_by_products, matrix_by_loop, sums_by_loop
from kernel_explorer.kernels.tiles import sum_in_tiles

_AXIS_COST = 0.12  # of one coordinate of one pair, in the compiled loop


class RadialKernel(Protocol):
    @property
    def gamma(self) -> float: ...
    def __call__(self, a: Array, b: Array) -> Array: ...


class FastRadial(Accelerator):
    """Compiled loops for a function of the distance."""

    profile: RadialProfile

    @property
    def row_formula(self) -> RowFormula:
        return RowFormula(float(self.profile.gamma), power=self.profile.power, order=self.profile.order)

    def matrix_routes(self, a: Array, b: Array) -> Iterator[Route]:
        yield Route("loop", self._loop_cost(a, b), partial(matrix_by_loop, self.profile, a, b), compiled=True)

    def sum_routes(self, a: Array, b: Array, coef: Array) -> Iterator[Route]:
        if coef.size == len(b) > 0:
            yield Route("loop", self._loop_cost(a, b), partial(sums_by_loop, self.profile, a, b, coef), compiled=True)

    def formula_cost(self, a: Array, b: Array) -> float:
        return 5_000 + 3_000 * a.shape[1] + len(a) * len(b) * (6 + 2 * a.shape[1])

    def matrix_cost(self, a: Array, b: Array) -> float:
        return self._loop_cost(a, b)

    def _loop_cost(self, a: Array, b: Array) -> float:
        return 4_000 + a.size + b.size + len(a) * len(b) * (self.value_cost + _AXIS_COST * (a.shape[1] - 2))


class FastMatern(FastRadial):
    value_cost = 2.5

    def __init__(self, gamma: float, order: int) -> None:
        self.profile = RadialProfile(gamma, 2, order)

    def matrix_routes(self, a: Array, b: Array) -> Iterator[Route]:
        yield from super().matrix_routes(a, b)
        yield Route("products", self._products_cost(a, b), partial(matern_by_products, self.profile, a, b), True)

    def sum_routes(self, a: Array, b: Array, coef: Array) -> Iterator[Route]:
        yield from super().sum_routes(a, b, coef)
        cost = self._products_cost(a, b) + len(a) * coef.size * PRODUCT_COST
        matrix = partial(matern_by_products, self.profile)
        yield Route("products", cost, partial(sum_in_tiles, matrix, a, b, coef), compiled=True)

    def _products_cost(self, a: Array, b: Array) -> float:
        return 20_000 + 2.2 * (a.size + b.size) + len(a) * len(b) * (3.4 + PRODUCT_COST * a.shape[1])


class FastExponential(FastRadial):
    """For exp(−γ Σ |xᵢ − zᵢ|^power), which is a product of one factor for each axis."""

    power: int
    value_cost = 1.3
    factors_on_grid = True

    def __init__(self, kernel: RadialKernel) -> None:
        self.kernel, self.gamma, self.profile = kernel, kernel.gamma, RadialProfile(kernel.gamma, self.power, 0)

    def matrix_routes(self, a: Array, b: Array) -> Iterator[Route]:
        yield from super().matrix_routes(a, b)
        if a.shape[1] > 2:  # in the plane, importing SciPy would only delay the first picture
            cost = 10_000 + a.size + b.size + len(a) * len(b) * (6 + 0.4 * a.shape[1])
            yield Route("scipy", cost, partial(self._by_scipy, a, b), prepare=optional_scipy.available)

    def grid_routes(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Iterator[Route]:
        cost = factors_cost(len(xs), len(ys), count_terms(coef), coef.shape[1])
        yield Route("factors", cost, partial(by_factors, [self.kernel], xs, ys, centres, coef))

    def _by_scipy(self, a: Array, b: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.exp(-self.gamma * scipy_distances(a, b, "sqeuclidean" if self.power == 2 else "cityblock"))


class FastLaplacian(FastExponential):
    power = 1

    def grid_routes(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Iterator[Route]:
        yield from super().grid_routes(xs, ys, centres, coef, tails)
        cost = coef.shape[1] * (50_000 + 5.0 * len(xs) * len(ys)) + 100 * len(centres)
        sweeps = partial(by_sweeps, self.gamma, xs, ys, centres, coef)
        yield Route("sweeps", cost, sweeps, compiled=True, prepare=partial(ascending, xs, ys))
