"""Feature maps made of weighted monomials: what the polynomial and RBF kernels compute, written out."""

import math
from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.formatting import number
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.dot_product import Linear, Polynomial
from kernel_explorer.kernels.language.printing import gaussian_name
from kernel_explorer.kernels.maps import FeatureMap
from kernel_explorer.kernels.monomials import Terms, monomial_count, monomials
from kernel_explorer.kernels.radial import RBF
from kernel_explorer.parameters import LogRange, Range, parameter

_X = "<i>x</i>"


@dataclass(frozen=True)
class _Monomial(FeatureMap):
    """Weighted monomials."""

    @property
    def _degrees(self) -> tuple[int, ...]:
        raise NotImplementedError

    def _terms(self, dimension: int) -> Terms:
        raise NotImplementedError

    def _length(self, dimension: int) -> int:
        return monomial_count(dimension, self._degrees)

    def _features(self, X: Array) -> Array:
        return self._terms(X.shape[1])(X)

    def _names(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return self._terms(len(names)).names(names)

    def _grid(self, xs: Array, ys: Array, weights: Array) -> Array:
        return self._terms(2).grid(xs, ys, weights)


@dataclass(frozen=True)
class Powers(_Monomial):
    """φ(x) is every product of 1 to `degree` coordinates, at most 30. Unlike the polynomial kernel's, none is weighted.

    >>> Powers(degree=2)(np.array([[2.0, 3.0]]))
    array([[2., 3., 4., 6., 9.]])
    """

    title = "Raw powers"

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
    """φ(x) = (x₁, x₂, x₁², √2 x₁x₂, x₂²), whose dot products are x·z + (x·z)².

    >>> LinearQuadratic()(np.array([[2.0, 3.0]])).round(1)
    array([[2. , 3. , 4. , 8.5, 9. ]])
    """

    title = "Linear and quadratic"
    _degrees = (1, 2)

    def kernel(self) -> Kernel:
        return Linear() + Polynomial(degree=2, coef0=0.0)

    def formula(self) -> str:
        return f"({_X}<sub>i</sub>, {_X}<sub>i</sub><sup>2</sup>, √2 {_X}<sub>i</sub>{_X}<sub>j</sub>)"

    def _terms(self, dimension: int) -> Terms:
        table = monomials(dimension, self._degrees)
        return Terms(table, np.sqrt(table.orderings))


@dataclass(frozen=True)
class Quadratic(_Monomial):
    """φ(x) = (x₁², x₂², √2 x₁x₂, √(2c) x₁, √(2c) x₂, c) with `c` ≥ 0, whose dot products are (x·z + c)².

    >>> Quadratic(c=2)(np.array([[2.0, 3.0]])).round(1)
    array([[4. , 9. , 8.5, 4. , 6. , 2. ]])
    """

    title = "Quadratic"
    _degrees = (0, 1, 2)

    c: float = parameter(
        1.0,
        word="offset",
        slider=Range(0.0, 5.0),
        least=0.0,
        help="How much the plain coordinates count beside their squares.",
    )

    def kernel(self) -> Kernel:
        return Polynomial(degree=2, coef0=self.c)

    def formula(self) -> str:
        i, j = f"{_X}<sub>i</sub>", f"{_X}<sub>j</sub>"
        return f"({i}<sup>2</sup>, √2 {i}{j}, √{number(2 * self.c)} {i}, {number(self.c)})"

    def _terms(self, dimension: int) -> Terms:
        table = monomials(dimension, self._degrees)
        weights = np.array([self.c, math.sqrt(2 * self.c), 1.0])[table.degree] * np.sqrt(table.orderings)
        return Terms(table, weights, order=np.lexsort((table.orderings, -table.degree)))


@dataclass(frozen=True)
class Taylor(_Monomial):
    """The features of exp(−γ‖x − z‖²) = exp(−γ‖x‖²)·exp(−γ‖z‖²)·Σ (2γ x·z)ᵏ/k!, for k up to `degree`. `gamma` is γ > 0.

    >>> Taylor(gamma=0.5, degree=2)(np.array([[1.0]])).round(2)
    array([[0.61, 0.61, 0.43]])
    """

    title = "Truncated RBF"

    gamma: float = parameter(
        1.0,
        symbol="γ",
        word="narrowness",
        slider=LogRange(1e-3, 1e3),
        help="The γ of the RBF kernel. Higher γ needs more terms.",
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
        return f"{gaussian_name(self.gamma, _X)} {weight} {_X}<sup>n</sup>, n ≤ {self.degree}"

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
        envelope = gaussian_name(self.gamma, names[0] if len(names) == 1 else "x")
        return (envelope, *(f"{name}·{envelope}" for name in super()._names(names)[1:]))

    def _grid(self, xs: Array, ys: Array, weights: Array) -> Array:
        across, up = np.exp(-self.gamma * xs * xs), np.exp(-self.gamma * ys * ys)
        return super()._grid(np.where(across > 0, xs, 0), np.where(up > 0, ys, 0), weights) * across * up[:, None]
