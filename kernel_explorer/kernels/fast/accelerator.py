"""What an accelerator is, and what it may ask of a kernel. Every cost is a guess in nanoseconds."""

from collections.abc import Iterable
from typing import Protocol

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.formula_rows import RowFormula
from kernel_explorer.kernels.fast.choice import Route
from kernel_explorer.kernels.series import Series

PRODUCT_COST = 1 / 21  # of a multiply-add within a matrix product
GRID_COST = 5.0  # of a node of a grid whose cost hardly grows with the number of centres
HANDED_ON = 0.0  # the cost of a route that only hands its work to other kernels, which choose for themselves


class Accelerator:
    """Offers the routes, besides the formula, that can do a piece of work. This one has none."""

    def matrix_routes(self, a: Array, b: Array) -> Iterable[Route]:
        """To k(a, b)."""
        return ()

    def sum_routes(self, a: Array, b: Array, coef: Array) -> Iterable[Route]:
        """To k(a, b) @ coef."""
        return ()

    def grid_routes(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Iterable[Route]:
        """To what `Kernel.sums_on_grid` gives."""
        return ()

    def rough_routes(self, points: Array, error: float) -> Iterable[Route]:
        """To what `Kernel.rough_product` gives."""
        return ()

    def formula_cost(self, a: Array, b: Array) -> float:
        """Of k(a, b) by `evaluate`."""
        return 5_000 + 10.0 * len(a) * len(b)

    def matrix_cost(self, a: Array, b: Array) -> float:
        """Of k(a, b) by its quickest route."""
        return self.formula_cost(a, b)

    @property
    def value_cost(self) -> float:
        """Of one value in the plane, by its quickest route."""
        return 4.0

    def node_cost(self, centres: Array, coef: Array) -> float | None:
        """Of one node of a grid, by its quickest route. None if it has no better guess than `Kernel.grid_cost`."""
        return GRID_COST * coef.shape[1] if self.factors_on_grid else None

    @property
    def row_formula(self) -> RowFormula | None:
        """The kernel as a solver's own loop can compute it, if it can."""
        return None

    @property
    def factors_on_grid(self) -> bool:
        """Whether a sum on a grid is a few matrix products."""
        return False


class AnyKernel(Protocol):
    """The members of `Kernel` that accelerators use. They lie below that class, and so cannot import it."""

    def __call__(self, a: Array, b: Array) -> Array: ...
    def matvec(self, a: Array, b: Array, coef: Array) -> Array: ...
    def grid(self, xs: Array, ys: Array, centres: Array, coef: Array) -> Array | None: ...
    def sums_on_grid(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Array: ...
    def grid_cost(self, centres: Array, coef: Array) -> float: ...
    def accelerator(self) -> Accelerator: ...
    @property
    def value_cost(self) -> float: ...
    @property
    def power_series(self) -> Series | None: ...


def terms_cost(value_cost: float, coef: Array) -> float:
    """Of one node of a grid, term by term."""
    return len(coef) * (value_cost + coef.shape[1] * PRODUCT_COST)


def has_grid(kernel: AnyKernel) -> bool:
    """Whether `kernel.grid` gives values, by its accelerator or by a method of the kernel's own."""
    if kernel.accelerator().factors_on_grid:
        return True
    return kernel.grid(np.zeros(1), np.zeros(1), np.zeros((1, 2)), np.ones(1)) is not None
