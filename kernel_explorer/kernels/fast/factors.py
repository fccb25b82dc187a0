"""A weighted sum of a product of kernels on a grid.

Radial factors of one kind merge, since their γ add up. Factors that are polynomials have features φ, and
Σᵢ coefᵢ φ(centreᵢ)·φ(x) k(centreᵢ, x) is, for each feature, a sum of the other factors alone times that feature of x.
"""

import operator
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.kernels.base import PRODUCT_COST, Kernel, computes
from kernel_explorer.kernels.fast.grids import by_products
from kernel_explorer.kernels.fast.radial import FastRadial
from kernel_explorer.kernels.series import Series, SeriesKernel

_HIGHEST_DEGREE = 10


@dataclass(frozen=True, eq=False)
class Factors:
    """weight × series × others."""

    weight: float
    series: Series | None
    others: list[Kernel]

    @classmethod
    def of(cls, weight: float, parts: list[Kernel]) -> "Factors":
        series, others, radial = [], [], dict[type, Any]()
        for part in parts:
            if isinstance(part, SeriesKernel) and part.series is not None:
                series.append(part.series)
            elif computes(part, FastRadial) and part.gamma < 1e100:
                known = radial.get(type(part))
                radial[type(part)] = part if known is None else replace(known, gamma=known.gamma + part.gamma)
            else:
                others.append(part)
        return cls(weight, reduce(operator.mul, series) if series else None, [*others, *radial.values()])

    def grid_cost(self, centres: Array, coef: Array) -> float:
        """Infinite if there is no such route."""
        if len(self.others) == 1:
            cost = self.others[0].grid_cost(centres, coef)
        elif all(computes(part, FastRadial) for part in self.others):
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
        return by_products(self.others, xs, ys, centres, coef)
