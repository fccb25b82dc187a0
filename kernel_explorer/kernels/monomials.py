"""Monomials x₁ᵃx₂ᵇ…: their order, values, names and sums on a grid.

They are ordered by degree, and within a degree as a dictionary would: x₁², x₁x₂, x₂².
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.errors import InputError
from kernel_explorer.kernels.language.printing import bracketed, is_symbol, superscript, weighted_name

MAX_MONOMIALS = 200_000


@dataclass(frozen=True, eq=False)
class Monomials:
    """Every monomial of certain degrees. Each of degree k is one of degree k − 1 times a coordinate."""

    degrees: tuple[int, ...]
    steps: tuple[tuple[Array, Array], ...]  # for degree 1, 2, …: which monomial before, times which coordinate
    factors: tuple[tuple[int, ...], ...]  # x₁²x₂ is (0, 0, 1)
    degree: Array  # of each monomial
    orderings: Array  # in how many orders its factors can be written: its coefficient in (x₁ + x₂ + …)ᵏ

    def __call__(self, a: Array) -> Array:
        """Their values, a row per point."""
        coordinates = np.ascontiguousarray(a.T, dtype=float)
        level = np.ones((1, len(a)))
        kept = [level] if 0 in self.degrees else []
        with np.errstate(all="ignore"):
            for k, (before, coordinate) in enumerate(self.steps, 1):
                level = level[before] * coordinates[coordinate]
                if k in self.degrees:
                    kept.append(level)
        return np.ascontiguousarray(np.concatenate(kept).T)

    def names(self, names: Sequence[str]) -> tuple[str, ...]:
        """Such as x₁²x₂, or width²·height."""
        short = all(is_symbol(name) for name in names)
        atoms = [bracketed(name) for name in names]

        def spelt(factors: tuple[int, ...]) -> str:
            if len(factors) == 1:
                return names[factors[0]]
            powers = (atoms[i] + superscript(len(list(run))) for i, run in groupby(factors))
            return ("" if short else "·").join(powers) or "1"

        return tuple(map(spelt, self.factors))

    def grid(self, xs: Array, ys: Array, weights: Array) -> Array:
        """Σ weightⱼ·monomialⱼ(x, y), shape (len(ys), len(xs)), as a product of two Vandermonde matrices."""
        size = self.degrees[-1] + 1
        of_y = np.concatenate([np.arange(k + 1) for k in self.degrees])
        table = np.zeros((*weights.shape[:-1], size, size))
        table[..., of_y, self.degree - of_y] = weights
        with np.errstate(all="ignore"):
            return np.vander(ys, size, increasing=True) @ table @ np.vander(xs, size, increasing=True).T


@dataclass(frozen=True, eq=False)
class Terms:
    """Features that are weighted monomials of unit·x."""

    table: Monomials
    weights: Array
    unit: float = 1.0
    order: Array | None = None  # of the features, where it is not the table's

    def __call__(self, a: Array) -> Array:
        with np.errstate(all="ignore"):
            out = self.table(self.unit * a)
            out *= self.weights
        return out if self.order is None else out[:, self.order]

    def names(self, names: Sequence[str]) -> tuple[str, ...]:
        with np.errstate(all="ignore"):
            weights = self.weights * self.unit**self.table.degree
        named = tuple(map(weighted_name, weights.tolist(), self.table.names(names)))
        return named if self.order is None else tuple(named[i] for i in self.order)

    def grid(self, xs: Array, ys: Array, weights: Array) -> Array:
        """weights·(these features) on a grid."""
        in_table_order = weights if self.order is None else weights[..., np.argsort(self.order)]
        with np.errstate(all="ignore"):
            return self.table.grid(self.unit * xs, self.unit * ys, self.weights * in_table_order)


def monomial_count(dimension: int, degrees: Sequence[int]) -> int:
    return sum(math.comb(dimension + k - 1, k) if k else 1 for k in degrees)


@lru_cache(maxsize=32)
def monomials(dimension: int, degrees: tuple[int, ...]) -> Monomials:
    """The monomials of these ascending degrees in so many coordinates."""
    if math.comb(dimension + degrees[-1], dimension) > MAX_MONOMIALS:
        raise InputError(f"Degree {degrees[-1]} in {dimension:,} dimensions has too many features to write out.")
    level: list[tuple[tuple[int, ...], float]] = [((), 1.0)]
    kept = list(level) if 0 in degrees else []
    steps = []
    for k in range(1, degrees[-1] + 1):
        pairs = [
            (j, i) for j, (factors, _) in enumerate(level) for i in range(factors[-1] if factors else 0, dimension)
        ]
        level = [((*level[j][0], i), level[j][1] * k / (level[j][0].count(i) + 1)) for j, i in pairs]
        steps.append((np.array([j for j, _ in pairs], int), np.array([i for _, i in pairs], int)))
        if k in degrees:
            kept += level
    factors = tuple(factors for factors, _ in kept)
    degree = np.array([len(each) for each in factors], int)
    return Monomials(degrees, tuple(steps), factors, degree, np.array([count for _, count in kept]))
