"""The routes of sums, products and multiples of kernels, which draw on those of their parts."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import product
from typing import Any, ClassVar

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.kernels.fast.accelerator import (
    HANDED_ON,
    PRODUCT_COST,
    Accelerator,
    AnyKernel,
    has_grid,
    terms_cost,
)
from kernel_explorer.kernels.fast.choice import Route
from kernel_explorer.kernels.fast.dot_products import FastSeries
from kernel_explorer.kernels.fast.grids import by_factors
from kernel_explorer.kernels.fast.radial import FastExponential
from kernel_explorer.kernels.series import Series
from kernel_explorer.kernels.tiles import BLOCK, tile_shape

_JOINING_COST = 0.2  # of one value of one part
_HIGHEST_DEGREE = 10


class FastCombination(Accelerator):
    join_in_place: ClassVar[Callable[[Any, Any], Any]]
    parts: Sequence[AnyKernel]

    @property
    def value_cost(self) -> float:
        return sum(part.value_cost + _JOINING_COST for part in self.parts)

    def matrix_routes(self, a: Array, b: Array) -> Iterator[Route]:
        yield Route("parts", HANDED_ON, partial(self._matrix, a, b))

    def _matrix(self, a: Array, b: Array) -> Array:
        if len(a) * len(b) <= 2 * BLOCK or a.ndim != 2 or a.shape[1] > 100:
            return self._joined(part(a, b) for part in self.parts)
        out, (height, width) = np.empty((len(a), len(b))), tile_shape(len(a), len(b))
        for i, j in product(range(0, len(a), height), range(0, len(b), width)):  # so the parts meet in the cache
            checkpoint()
            out[i : i + height, j : j + width] = self._matrix(a[i : i + height], b[j : j + width])
        return out

    def _joined(self, values: Iterator[Array]) -> Array:
        with np.errstate(all="ignore"):
            return reduce(type(self).join_in_place, values, np.require(next(values), float, ["W"]))


class FastSum(FastCombination):
    join_in_place = operator.iadd

    def __init__(self, parts: Sequence[AnyKernel]) -> None:
        self.parts = parts

    @property
    def factors_on_grid(self) -> bool:
        return all(map(has_grid, self.parts))

    def sum_routes(self, a: Array, b: Array, coef: Array) -> Iterator[Route]:
        yield Route("parts", HANDED_ON, lambda: self._joined(part.matvec(a, b, coef) for part in self.parts))

    def grid_routes(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Iterator[Route]:
        def by_parts() -> Array:
            return self._joined(part.sums_on_grid(xs, ys, centres, coef, tails) for part in self.parts)

        yield Route("parts", HANDED_ON, by_parts)

    def node_cost(self, centres: Array, coef: Array) -> float:
        return sum(part.grid_cost(centres, coef) for part in self.parts)


class FastProduct(FastCombination, FastSeries):
    join_in_place = operator.imul

    def __init__(self, parts: Sequence[AnyKernel], series: Series | None, factors: "Factors") -> None:
        self.parts, self.series, self.factors = parts, series, factors

    def grid_routes(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Iterator[Route]:
        if self.series is not None:
            yield from super().grid_routes(xs, ys, centres, coef, tails)
        elif (cost := self.factors.grid_cost(centres, coef)) < np.inf:
            yield Route("factors", cost * len(xs) * len(ys), partial(self.factors.grids, xs, ys, centres, coef, tails))

    def node_cost(self, centres: Array, coef: Array) -> float:
        if self.series is not None:
            return super().node_cost(centres, coef)
        return min(self.factors.grid_cost(centres, coef), terms_cost(self.value_cost, coef))


class FastScaled(Accelerator):
    def __init__(self, kernel: AnyKernel, weight: float) -> None:
        self.kernel, self.weight = kernel, weight

    @property
    def value_cost(self) -> float:
        return self.kernel.value_cost + _JOINING_COST

    @property
    def factors_on_grid(self) -> bool:
        return has_grid(self.kernel)

    def sum_routes(self, a: Array, b: Array, coef: Array) -> Iterator[Route]:
        yield Route("parts", HANDED_ON, lambda: self._weighted(self.kernel.matvec(a, b, coef)))

    def grid_routes(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Iterator[Route]:
        yield Route("parts", HANDED_ON, lambda: self.kernel.sums_on_grid(xs, ys, centres, self._weighted(coef), tails))

    def node_cost(self, centres: Array, coef: Array) -> float:
        return self.kernel.grid_cost(centres, coef)

    def _weighted(self, values: Array) -> Array:
        with np.errstate(all="ignore"):
            return self.weight * values


@dataclass(frozen=True, eq=False)
class Factors:
    """A product of kernels as weight × series × others, for its weighted sum on a grid.

    Radial factors of one kind merge, since their γ add up. Factors that are polynomials have features φ, and
    Σᵢ coefᵢ φ(centreᵢ)·φ(x) k(centreᵢ, x) is, for each feature, a sum of the other factors times that feature of x.
    """

    weight: float
    series: Series | None
    others: list[AnyKernel]

    @classmethod
    def of(cls, weight: float, parts: Sequence[AnyKernel]) -> "Factors":
        series, others, radial = [], [], dict[type, Any]()
        for part in parts:
            if part.power_series is not None:
                series.append(part.power_series)
            elif isinstance(fast := part.accelerator(), FastExponential) and fast.gamma < 1e100:
                known = radial.get(type(part))
                radial[type(part)] = part if known is None else replace(known, gamma=known.gamma + fast.gamma)
            else:
                others.append(part)
        return cls(weight, reduce(operator.mul, series) if series else None, [*others, *radial.values()])

    def grid_cost(self, centres: Array, coef: Array) -> float:
        """Infinite if there is no such route."""
        if len(self.others) == 1:
            cost = self.others[0].grid_cost(centres, coef)
        elif all(isinstance(part.accelerator(), FastExponential) for part in self.others):
            cost = 1.4 * PRODUCT_COST * np.count_nonzero(coef) + coef.shape[1]
        else:
            return np.inf
        if self.series is None:
            return cost
        count = sum(degree + 1 for degree in self.series.degrees)
        return count * (cost + 2 * coef.shape[1]) if self.series.degrees[-1] <= _HIGHEST_DEGREE else np.inf

    def grids(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Array:
        with np.errstate(all="ignore"):
            coef = self.weight * coef
            if self.series is None:
                return self._of_others(xs, ys, centres, coef, tails)
            terms = self.series.terms(2)
            out = np.zeros((coef.shape[1], len(ys), len(xs)))
            for factors, weight, feature in zip(terms.table.factors, terms.weights, terms(centres).T, strict=True):
                part = self._of_others(xs, ys, centres, coef * feature[:, None], tails)
                along_x, along_y = (terms.unit * xs) ** factors.count(0), (terms.unit * ys) ** factors.count(1)
                part *= (weight * along_y)[:, None]
                if 0 in factors:
                    part *= along_x
                out += part
            return out

    def _of_others(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Array:
        if len(self.others) == 1:
            return self.others[0].sums_on_grid(xs, ys, centres, coef, tails)
        return by_factors(self.others, xs, ys, centres, coef)
