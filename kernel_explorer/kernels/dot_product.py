"""Kernels that are functions of the dot product x·z."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.formatting import number
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.fast.accelerator import Accelerator
from kernel_explorer.kernels.fast.dot_products import FastLinear, FastPolynomial, FastSigmoid
from kernel_explorer.kernels.pair_table import Measures
from kernel_explorer.kernels.series import Series
from kernel_explorer.kernels.steps import integer_power
from kernel_explorer.parameters import LogRange, Range, parameter

_DOT = "<i>x</i>·<i>z</i>"


@dataclass(frozen=True)
class Linear(Kernel):
    """k(x, z) = x·z. The features are the coordinates themselves.

    >>> Linear()(np.array([[1.0, 2.0]]), np.array([[3.0, 4.0]]))
    array([[11.]])
    """

    title = "Linear"
    always_valid = measured = True

    def evaluate(self, a: Array, b: Array) -> Array:
        return a @ b.T

    def from_measures(self, measures: Measures) -> Array:
        return measures("dots")

    def diagonal(self, a: Array) -> Array:
        return _squared_lengths(a)

    def formula(self) -> str:
        return _DOT

    @cached_property
    def power_series(self) -> Series:
        return Series(1.0, np.array([0.0, 1.0]), (1,))

    def features(self, a: Array) -> Array:
        return np.array(a, dtype=float)

    def accelerator(self) -> Accelerator:
        return FastLinear(self.power_series)


@dataclass(frozen=True)
class Polynomial(Kernel):
    """k(x, z) = (γ x·z + c₀)ᵈ. The features are weighted products of up to d coordinates.

    `degree` is d, from 1 to 100, `gamma` is γ > 0, and `coef0` is c₀. If c₀ < 0 it need not be a true kernel.

    >>> Polynomial(degree=2, gamma=1, coef0=1)(np.array([[1.0, 2.0]]), np.array([[3.0, 4.0]]))
    array([[144.]])
    """

    title = "Polynomial"
    notation = "(<b>γ</b> <i>x</i>·<i>z</i> + <b>c₀</b>)<sup><b>degree</b></sup>"
    measured = True

    degree: int = parameter(3, slider=Range(1, 10), least=1, most=100, help="A higher degree allows more bends.")
    gamma: float = parameter(
        1.0,
        symbol="γ",
        word="scale",
        slider=LogRange(1e-3, 1e3),
        help="Scales the dot product. Higher γ gives the high powers more say.",
    )
    coef0: float = parameter(
        1.0,
        symbol="c₀",
        word="offset",
        slider=Range(-5.0, 5.0),
        help="Higher c₀ gives low powers more say. At 0 only the top power is left; below 0 it is no true kernel.",
    )

    @property
    def always_valid(self) -> bool:
        return self.coef0 >= 0

    def evaluate(self, a: Array, b: Array) -> Array:
        return integer_power(self.gamma * a @ b.T + self.coef0, self.degree)

    def from_measures(self, measures: Measures) -> Array:
        return integer_power(self.gamma * measures("dots") + self.coef0, self.degree)

    def diagonal(self, a: Array) -> Array:
        with np.errstate(all="ignore"):
            return integer_power(self.gamma * _squared_lengths(a) + self.coef0, self.degree)

    def formula(self) -> str:
        return f"({_affine(self.gamma, self.coef0)})<sup>{self.degree}</sup>"

    @cached_property
    def power_series(self) -> Series | None:
        """The binomial theorem."""
        if self.coef0 < 0:
            return None
        d = self.degree
        with np.errstate(all="ignore"):
            coefficients = np.array([float(math.comb(d, k)) for k in range(d + 1)]) * self.coef0 ** np.arange(d, -1, -1)
        return Series(self.gamma, coefficients, tuple(range(d + 1)) if self.coef0 else (d,))

    def accelerator(self) -> Accelerator:
        return FastPolynomial(self.gamma, self.coef0, self.degree, self.power_series)


@dataclass(frozen=True)
class Sigmoid(Kernel):
    """k(x, z) = tanh(γ x·z + c₀), where `gamma` is γ > 0 and `coef0` is c₀. On most data it is not a true kernel.

    >>> Sigmoid(gamma=0.1, coef0=0)(np.array([[1.0, 2.0]]), np.array([[3.0, 4.0]])).round(2)
    array([[0.8]])
    """

    title = "Sigmoid"
    notation = "tanh(<b>γ</b> <i>x</i>·<i>z</i> + <b>c₀</b>)"
    measured = True

    gamma: float = parameter(
        1.0,
        symbol="γ",
        word="steepness",
        slider=LogRange(1e-3, 1e3),
        help="Higher γ makes the step from −1 to 1 steeper.",
    )
    coef0: float = parameter(
        0.0,
        symbol="c₀",
        word="offset",
        slider=Range(-5.0, 5.0),
        help="Shifts the step: higher c₀ makes all points look more alike.",
    )

    def evaluate(self, a: Array, b: Array) -> Array:
        return np.tanh(self.gamma * a @ b.T + self.coef0)

    def from_measures(self, measures: Measures) -> Array:
        return np.tanh(self.gamma * measures("dots") + self.coef0)

    def diagonal(self, a: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.tanh(self.gamma * _squared_lengths(a) + self.coef0)

    def formula(self) -> str:
        return f"tanh({_affine(self.gamma, self.coef0)})"

    def accelerator(self) -> Accelerator:
        return FastSigmoid(self.gamma, self.coef0)


def _squared_lengths(a: Array) -> Array:
    return np.einsum("ij,ij->i", a, a)


def _affine(gamma: float, coef0: float) -> str:
    scaled = _DOT if gamma == 1 else f"{number(gamma)} {_DOT}"
    return f"{scaled} {'+' if coef0 > 0 else '−'} {number(abs(coef0))}" if coef0 else scaled
