"""Kernels that depend only on the distance between two points."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kernel_explorer.arrays import Array, variances
from kernel_explorer.formatting import number
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.fast.accelerator import Accelerator
from kernel_explorer.kernels.fast.gaussian import FastGaussian
from kernel_explorer.kernels.fast.radial import FastLaplacian
from kernel_explorer.kernels.pair_table import Measures
from kernel_explorer.parameters import LogRange, parameter


def gamma_parameter() -> float:
    return parameter(
        1.0,
        symbol="γ",
        word="narrowness",
        slider=LogRange(1e-3, 1e3),
        help="Higher γ makes each point's reach shorter.",
    )


@dataclass(frozen=True)
class RBF(Kernel):
    """k(x, z) = exp(−γ‖x − z‖²), the Gaussian kernel. `gamma` is γ > 0, and a higher γ makes the bump narrower.

    >>> RBF(gamma=0.5)(np.array([[0.0, 0.0]]), np.array([[0.0, 0.0], [1.0, 1.0]])).round(2)
    array([[1.  , 0.37]])
    """

    title = "RBF"
    notation = "exp(−<b>γ</b> ‖<i>x</i> − <i>z</i>‖<sup>2</sup>)"
    always_valid = measured = True

    gamma: float = gamma_parameter()

    def evaluate(self, a: Array, b: Array) -> Array:
        # ‖x − z‖² for each x of a and z of b, added up one coordinate at a time
        squared_distances = sum((x[:, None] - z) ** 2 for x, z in zip(a.T, b.T, strict=True))
        return np.exp(-self.gamma * squared_distances)

    def from_measures(self, measures: Measures) -> Array:
        return np.exp(-self.gamma * measures("squares"))

    def formula(self) -> str:
        return f"exp(−{number(self.gamma)} ‖<i>x</i> − <i>z</i>‖<sup>2</sup>)"

    def diagonal(self, a: Array) -> Array:
        return np.ones(len(a))

    def accelerator(self) -> Accelerator:
        return FastGaussian(self)


@dataclass(frozen=True)
class Laplacian(Kernel):
    """k(x, z) = exp(−γ‖x − z‖₁), a sharp peak with distance measured along the axes. `gamma` is γ > 0.

    >>> Laplacian(gamma=0.5)(np.array([[0.0, 0.0]]), np.array([[2.0, 2.0]])).round(2)
    array([[0.14]])
    """

    title = "Laplacian"
    notation = "exp(−<b>γ</b> ‖<i>x</i> − <i>z</i>‖<sub>1</sub>)"
    always_valid = measured = True

    gamma: float = gamma_parameter()

    def evaluate(self, a: Array, b: Array) -> Array:
        distances = sum(np.abs(x[:, None] - z) for x, z in zip(a.T, b.T, strict=True))
        return np.exp(-self.gamma * distances)

    def from_measures(self, measures: Measures) -> Array:
        return np.exp(-self.gamma * measures("absolutes"))

    def formula(self) -> str:
        return f"exp(−{number(self.gamma)} ‖<i>x</i> − <i>z</i>‖<sub>1</sub>)"

    def diagonal(self, a: Array) -> Array:
        return np.ones(len(a))

    def accelerator(self) -> Accelerator:
        return FastLaplacian(self)


def spread_gamma(X: ArrayLike, sample_weight: Array | None = None) -> float:
    """The default γ, `spread`: 1 / the sum of the columns' variances, or 1 where the points coincide."""
    points = np.asarray(X, dtype=float)
    return gamma_for_variance(float(variances(points, sample_weight).sum())) if len(points) else 1.0


def scale_gamma(X: ArrayLike) -> float:
    """scikit-learn's γ, `scale`: 1 / (the number of columns × the variance of all the entries). It ignores weights."""
    points = np.asarray(X, dtype=float)
    return gamma_for_variance(points.shape[1] * float(variances(points.ravel(), None))) if len(points) else 1.0


def gamma_for_variance(variance: float) -> float:
    return 1 / variance if 1e-299 < variance < np.inf else 1.0
