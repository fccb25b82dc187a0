"""Monomials x₁ᵃx₂ᵇ…: their order, values, names and sums on a grid.

They are ordered by degree, and within a degree as a dictionary would: x₁², x₁x₂, x₂².
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, groupby

import numpy as np

from kernel_explorer.basics import Array, InputError, number

MAX_MONOMIALS = 200_000
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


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
        short = all(_is_symbol(name) for name in names)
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
        table = np.zeros((size, size))
        table[of_y, self.degree - of_y] = weights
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
        named = tuple(map(_weighted_name, weights.tolist(), self.table.names(names)))
        return named if self.order is None else tuple(named[i] for i in self.order)

    def grid(self, xs: Array, ys: Array, weights: Array) -> Array:
        """weights·(these features) on a grid."""
        in_table_order = weights if self.order is None else weights[np.argsort(self.order)]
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
    kept = level * (0 in degrees)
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


def superscript(power: int) -> str:
    return "" if power == 1 else str(power).translate(_SUPERSCRIPTS)


def bracketed(name: str) -> str:
    """A name that is safe to raise to a power."""
    return name if _is_symbol(name) or name.isalpha() else f"({name})"


def _weighted_name(weight: float, name: str) -> str:
    """√2·x₁x₂ for a weight of 1.414…; 0.5·x; plain x for a weight of 1."""
    square = weight * weight
    root = 1.5 < square < 1e4 and abs(square - round(square)) < 1e-9 and abs(weight - round(weight)) > 1e-9
    factor = f"√{round(square)}" if root else number(weight)
    if factor == "1" or name == "1":
        return name if factor == "1" else factor
    return f"{factor}·({name})" if is_sum(name) else f"{factor}·{name}"


def is_sum(name: str) -> bool:
    """Whether a plus or minus sign stands outside all brackets."""
    depths = accumulate((character == "(") - (character == ")") for character in name)
    return any(character in "+-−" and depth == 0 for character, depth in zip(name, depths, strict=True))


def _is_symbol(name: str) -> bool:
    """One letter, perhaps with an index: x, x1, x₁."""
    return name[:1].isalpha() and all(character in "0123456789₀₁₂₃₄₅₆₇₈₉" for character in name[1:])
