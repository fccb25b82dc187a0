"""Explicit feature maps φ: the features that a kernel would use, written out."""

import html
import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from kernel_explorer.basics import MAX_FEATURES, Array, InputError, number
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.dot_product import Linear, Polynomial
from kernel_explorer.kernels.formula import formulas_of_point, pretty
from kernel_explorer.kernels.monomials import Terms, bracketed, monomial_count, monomials
from kernel_explorer.kernels.radial import RBF
from kernel_explorer.kernels.syntax import FormulaError
from kernel_explorer.parameters import LogRange, Parameterised, Range, parameter

_X = "<i>x</i>"


@dataclass(frozen=True)
class FeatureMap(Parameterised):
    title: ClassVar[str]

    @property
    def appends(self) -> bool:
        """Whether φ(x) is x with one more coordinate, which can be shown as a height."""
        return False

    def __call__(self, X: Array) -> Array:
        """φ of each row."""
        self.count(X.shape[1])
        with np.errstate(all="ignore"):
            return self._features(np.asarray(X, float))

    def count(self, dimension: int) -> int:
        """The length of φ(x); an InputError if the map does not suit the dimension, or would be too long."""
        count = self._count(dimension)
        if count > MAX_FEATURES:
            raise InputError(
                f"This map would make {count:,} features, more than the limit of {MAX_FEATURES:,}: "
                "use a kernel, which needs none of them."
            )
        return count

    def names(self, coordinate_names: tuple[str, ...]) -> tuple[str, ...]:
        """A plain-text name for each feature."""
        self.count(len(coordinate_names))
        return self._names(tuple(coordinate_names))

    def grid(self, xs: Array, ys: Array, weights: Array) -> Array:
        """weights·φ(·) on a grid, shape (len(ys), len(xs))."""
        self.count(2)
        with np.errstate(all="ignore"):
            return self._grid(xs, ys, weights)

    def kernel(self) -> Kernel | None:
        """The kernel that φ(x)·φ(z) equals or converges to, where it has a name."""
        return None

    def formula(self) -> str:
        """The right side of φ(x) = …, as rich text."""
        raise NotImplementedError

    def _count(self, dimension: int) -> int:
        raise NotImplementedError

    def _features(self, X: Array) -> Array:
        raise NotImplementedError

    def _names(self, names: tuple[str, ...]) -> tuple[str, ...]:
        raise NotImplementedError

    def _grid(self, xs: Array, ys: Array, weights: Array) -> Array:
        raise NotImplementedError


@dataclass(frozen=True)
class _Appending(FeatureMap):
    """The coordinates, followed by new features."""

    @property
    def appends(self) -> bool:
        return True

    def _added(self, X: Array) -> Array:
        """The new features, as columns."""
        raise NotImplementedError

    def _count(self, dimension: int) -> int:
        return dimension + 1

    def _features(self, X: Array) -> Array:
        return np.hstack([X, self._added(X)])

    def _grid(self, xs: Array, ys: Array, weights: Array) -> Array:
        points = np.array([np.tile(xs, len(ys)), np.repeat(ys, len(xs))], float).T
        added = (self._added(points) @ weights[2:]).reshape(len(ys), len(xs))
        return weights[0] * xs + weights[1] * ys[:, None] + added


@dataclass(frozen=True)
class AddSquare(_Appending):
    """φ(x) = (x, the square of one coordinate)."""

    title: ClassVar[str] = "Add a square"

    axis: int = parameter(
        2, slider=Range(1, 2), least=1, most=MAX_FEATURES, help="Which coordinate is squared, counting from 1."
    )

    def formula(self) -> str:
        return f"({_X}, one coordinate squared)"

    def _added(self, X: Array) -> Array:
        return np.square(X[:, min(self.axis, X.shape[1]) - 1, None])

    def _names(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return (*names, f"{bracketed(names[min(self.axis, len(names)) - 1])}²")


@dataclass(frozen=True)
class AddGaussian(_Appending):
    """φ(x) = (x, exp(−γ‖x − centre‖²))."""

    title: ClassVar[str] = "Add a Gaussian"

    gamma: float = parameter(1.0, symbol="γ", slider=LogRange(1e-3, 1e3), help="Higher γ makes the bump narrower.")
    x: float = parameter(0.0, slider=Range(-5.0, 5.0), help="Where the top of the bump is, from left to right.")
    y: float = parameter(0.0, slider=Range(-5.0, 5.0), help="Where the top of the bump is, from bottom to top.")

    def formula(self) -> str:
        return f"({_X}, {self._bump(_X, 2)})"

    def _count(self, dimension: int) -> int:
        if dimension > 2:
            raise InputError(f"The added Gaussian needs points with one or two coordinates, not {dimension:,}.")
        return dimension + 1

    def _added(self, X: Array) -> Array:
        offsets = X - (self.x, self.y)[: X.shape[1]]
        return np.exp(-self.gamma * np.einsum("ij,ij->i", offsets, offsets))[:, None]

    def _names(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return (*names, self._bump(names[0] if len(names) == 1 else "x", len(names)))

    def _bump(self, point: str, dimension: int) -> str:
        centre = (self.x, self.y)[:dimension]
        offset = f"{point} − ({', '.join(map(number, centre))})" if any(centre) else point
        return _gaussian(self.gamma, offset)


@dataclass(frozen=True)
class FormulaMap(_Appending):
    """φ(x) = (x, each of some typed, comma-separated formulas)."""

    title: ClassVar[str] = "Typed formula"

    text: str = "x1^2 + x2^2"

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise FormulaError(f"A formula must be text, not {type(self.text).__name__}.")
        formulas_of_point(self.text)

    @property
    def appends(self) -> bool:
        return len(formulas_of_point(self.text)) == 1

    def formula(self) -> str:
        return f"({_X}, {html.escape(pretty(self.text))})"

    def _count(self, dimension: int) -> int:
        formulas = formulas_of_point(self.text)
        for formula in formulas:
            formula.require(dimension)
        return dimension + len(formulas)

    def _added(self, X: Array) -> Array:
        unused = np.zeros((1, X.shape[1]))
        return np.hstack([formula(X, unused) for formula in formulas_of_point(self.text)])

    def _names(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return (*names, *(pretty(formula.text, names) for formula in formulas_of_point(self.text)))


@dataclass(frozen=True)
class _Monomial(FeatureMap):
    """Weighted monomials."""

    @property
    def _degrees(self) -> tuple[int, ...]:
        raise NotImplementedError

    def _terms(self, dimension: int) -> Terms:
        raise NotImplementedError

    def _count(self, dimension: int) -> int:
        return monomial_count(dimension, self._degrees)

    def _features(self, X: Array) -> Array:
        return self._terms(X.shape[1])(X)

    def _names(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return self._terms(len(names)).names(names)

    def _grid(self, xs: Array, ys: Array, weights: Array) -> Array:
        return self._terms(2).grid(xs, ys, weights)


@dataclass(frozen=True)
class Powers(_Monomial):
    """Every product of 1 to `degree` coordinates, unweighted, and so unlike the polynomial kernel's features."""

    title: ClassVar[str] = "Raw powers"

    degree: int = parameter(3, slider=Range(1, 10), least=1, most=30, help="The highest power among the features.")

    def formula(self) -> str:
        return f"every monomial of degree 1 to {self.degree}"

    @property
    def _degrees(self) -> tuple[int, ...]:
        return tuple(range(1, self.degree + 1))

    def _terms(self, dimension: int) -> Terms:
        table = monomials(dimension, self._degrees)
        return Terms(table, np.ones(len(table.degree)))


@dataclass(frozen=True)
class LinearQuadratic(_Monomial):
    """φ(x) = (x₁, x₂, x₁², √2 x₁x₂, x₂²), whose dot products are x·z + (x·z)²."""

    title: ClassVar[str] = "Linear and quadratic"

    def kernel(self) -> Kernel:
        return Linear() + Polynomial(degree=2, coef0=0.0)

    def formula(self) -> str:
        return f"({_X}<sub>i</sub>, {_X}<sub>i</sub><sup>2</sup>, √2 {_X}<sub>i</sub>{_X}<sub>j</sub>)"

    @property
    def _degrees(self) -> tuple[int, ...]:
        return 1, 2

    def _terms(self, dimension: int) -> Terms:
        table = monomials(dimension, self._degrees)
        return Terms(table, np.sqrt(table.orderings))


@dataclass(frozen=True)
class Quadratic(_Monomial):
    """φ(x) = (x₁², x₂², √2 x₁x₂, √(2c) x₁, √(2c) x₂, c), whose dot products are (x·z + c)²."""

    title: ClassVar[str] = "Quadratic"

    c: float = parameter(
        1.0, slider=Range(0.0, 5.0), least=0.0, help="How much the plain coordinates count beside their squares."
    )

    def kernel(self) -> Kernel:
        return Polynomial(degree=2, coef0=self.c)

    def formula(self) -> str:
        i, j = f"{_X}<sub>i</sub>", f"{_X}<sub>j</sub>"
        return f"({i}<sup>2</sup>, √2 {i}{j}, √{number(2 * self.c)} {i}, {number(self.c)})"

    @property
    def _degrees(self) -> tuple[int, ...]:
        return 0, 1, 2

    def _terms(self, dimension: int) -> Terms:
        table = monomials(dimension, self._degrees)
        weights = np.array([self.c, math.sqrt(2 * self.c), 1.0])[table.degree] * np.sqrt(table.orderings)
        return Terms(table, weights, order=np.lexsort((table.orderings, -table.degree)))


@dataclass(frozen=True)
class Taylor(_Monomial):
    """exp(−γ‖x − z‖²) = exp(−γ‖x‖²)·exp(−γ‖z‖²)·Σ (2γ x·z)ᵏ/k!, with the sum cut off after `degree`."""

    title: ClassVar[str] = "Truncated RBF"

    gamma: float = parameter(
        1.0, symbol="γ", slider=LogRange(1e-3, 1e3), help="The γ of the RBF kernel. Higher γ needs more terms."
    )
    degree: int = parameter(
        5,
        slider=Range(0, 20),
        least=0,
        most=60,
        help="The highest power kept. More terms come closer to the RBF kernel.",
    )

    def kernel(self) -> Kernel:
        return RBF(gamma=self.gamma)

    def formula(self) -> str:
        weight = f"√({number(2 * self.gamma)}<sup>n</sup>/n!)"
        return f"{_gaussian(self.gamma, _X)} {weight} {_X}<sup>n</sup>, n ≤ {self.degree}"

    @property
    def _degrees(self) -> tuple[int, ...]:
        return tuple(range(self.degree + 1))

    def _terms(self, dimension: int) -> Terms:
        table = monomials(dimension, self._degrees)
        factorials = np.array([float(math.factorial(k)) for k in self._degrees])
        return Terms(table, np.sqrt(table.orderings / factorials[table.degree]), math.sqrt(2 * self.gamma))

    def _features(self, X: Array) -> Array:
        envelope = np.exp(-self.gamma * np.einsum("ij,ij->i", X, X))[:, None]
        return envelope * super()._features(np.where(envelope > 0, X, 0))  # far away is 0, never 0·∞

    def _names(self, names: tuple[str, ...]) -> tuple[str, ...]:
        envelope = _gaussian(self.gamma, names[0] if len(names) == 1 else "x")
        return (envelope, *(f"{name}·{envelope}" for name in super()._names(names)[1:]))

    def _grid(self, xs: Array, ys: Array, weights: Array) -> Array:
        across, up = np.exp(-self.gamma * xs * xs), np.exp(-self.gamma * ys * ys)
        return super()._grid(np.where(across > 0, xs, 0), np.where(up > 0, ys, 0), weights) * across * up[:, None]


def _gaussian(gamma: float, offset: str) -> str:
    return f"exp(−{'' if gamma == 1 else number(gamma)}‖{offset}‖²)"
