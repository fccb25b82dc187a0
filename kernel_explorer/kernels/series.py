"""Kernels that are polynomials in x·z, and the exact feature map that they all share.

(x·z)ᵏ = Σ m·xᵉ·zᵉ over the monomials xᵉ of degree k, where m counts the orders of their factors. So if no cₖ is
negative, k(x, z) = Σ cₖ(γ x·z)ᵏ has the features √(cₖ·m)·(√γ x)ᵉ. Sums, products and multiples are of that form too.
"""

import math
from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.kernels.monomials import Terms, monomials


@dataclass(frozen=True, eq=False)
class Series:
    """Σ cₖ(γ x·z)ᵏ. γ is kept apart so that γᵏ cannot underflow where the coordinates are large."""

    gamma: float
    coefficients: Array  # c₀, c₁, …
    degrees: tuple[int, ...]  # the k whose cₖ is positive, or would be but for underflow

    def __add__(self, other: "Series") -> "Series":
        _, gamma = max((each.degrees[-1], each.gamma) for each in (self, other))
        total = np.zeros(max(len(self.coefficients), len(other.coefficients)))
        with np.errstate(all="ignore"):
            for each in self, other:
                total[: len(each.coefficients)] += each._in_units_of(gamma)
        return Series(gamma, total, tuple(sorted({*self.degrees, *other.degrees})))

    def __mul__(self, other: "Series") -> "Series":
        share = self.degrees[-1] / (self.degrees[-1] + other.degrees[-1])
        gamma = self.gamma**share * other.gamma ** (1 - share)
        degrees = tuple(sorted({i + j for i in self.degrees for j in other.degrees}))
        with np.errstate(all="ignore"):
            return Series(gamma, np.convolve(self._in_units_of(gamma), other._in_units_of(gamma)), degrees)

    def scaled(self, weight: float) -> "Series":
        with np.errstate(all="ignore"):
            return Series(self.gamma, weight * self.coefficients, self.degrees)

    def terms(self, dimension: int) -> Terms:
        """The feature map."""
        table = monomials(dimension, self.degrees)
        with np.errstate(all="ignore"):
            weights = np.sqrt(self.coefficients[table.degree] * table.orderings)
        return Terms(table, weights, math.sqrt(self.gamma))

    def _in_units_of(self, gamma: float) -> Array:
        return self.coefficients * (self.gamma / gamma) ** np.arange(len(self.coefficients))
