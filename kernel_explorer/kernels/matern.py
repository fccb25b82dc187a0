"""The Matérn kernels. Their functions are rougher than the RBF kernel's: they have only one or two derivatives.

γ is 1/(2ℓ²) for the length scale ℓ, as it is for the RBF kernel, so one γ gives all three about the same reach.
"""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.formatting import number
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.fast.accelerator import Accelerator
from kernel_explorer.kernels.fast.radial import FastMatern
from kernel_explorer.kernels.pair_table import Measures
from kernel_explorer.kernels.radial import gamma_parameter


@dataclass(frozen=True)
class _Matern(Kernel):
    order: ClassVar[int]  # 2ν
    shown: ClassVar[str]  # the factor before the exponential
    always_valid = measured = True

    gamma: float = gamma_parameter()

    @property
    def rate(self) -> float:
        """√(2ν)/ℓ."""
        return math.sqrt(2 * self.order * self.gamma)

    def scaled_distances(self, a: Array, b: Array) -> Array:
        return self.scaled(sum((x[:, None] - z) ** 2 for x, z in zip(a.T, b.T, strict=True)))

    def scaled(self, squares: Any) -> Array:
        return np.minimum(self.rate * np.sqrt(squares), 800)

    def formula(self) -> str:
        return f"{self.shown} e<sup>−<i>s</i></sup>, <i>s</i> = {number(self.rate)} ‖<i>x</i> − <i>z</i>‖"

    def diagonal(self, a: Array) -> Array:
        return np.ones(len(a))

    def accelerator(self) -> Accelerator:
        return FastMatern(self.gamma, self.order)


@dataclass(frozen=True)
class Matern32(_Matern):
    """k(x, z) = (1 + s) exp(−s), with s = √(6γ)‖x − z‖. `gamma` is γ > 0.

    >>> Matern32(gamma=1 / 6)(np.array([[0.0]]), np.array([[1.0]])).round(2)
    array([[0.74]])
    """

    title = "Matérn 3/2"
    order, shown = 3, "(1 + <i>s</i>)"
    notation = f"{shown} e<sup>−<i>s</i></sup>, <i>s</i> = √(6<b>γ</b>) ‖<i>x</i> − <i>z</i>‖"

    def evaluate(self, a: Array, b: Array) -> Array:
        s = self.scaled_distances(a, b)
        return (1 + s) * np.exp(-s)

    def from_measures(self, measures: Measures) -> Array:
        s = self.scaled(measures("squares"))
        return (1 + s) * np.exp(-s)


@dataclass(frozen=True)
class Matern52(_Matern):
    """k(x, z) = (1 + s + s²/3) exp(−s), with s = √(10γ)‖x − z‖. `gamma` is γ > 0.

    >>> Matern52(gamma=0.1)(np.array([[0.0]]), np.array([[1.0]])).round(2)
    array([[0.86]])
    """

    title = "Matérn 5/2"
    order, shown = 5, "(1 + <i>s</i> + <i>s</i><sup>2</sup>/3)"
    notation = f"{shown} e<sup>−<i>s</i></sup>, <i>s</i> = √(10<b>γ</b>) ‖<i>x</i> − <i>z</i>‖"

    def evaluate(self, a: Array, b: Array) -> Array:
        s = self.scaled_distances(a, b)
        return (1 + s + s * s / 3) * np.exp(-s)

    def from_measures(self, measures: Measures) -> Array:
        s = self.scaled(measures("squares"))
        return (1 + s + s * s / 3) * np.exp(-s)
