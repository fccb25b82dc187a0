"""A kernel along a line or round a circle, and the sizes that go with the common kernels."""

import math

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.kernels import Kernel, Taylor


def sigma(gamma: float) -> float:
    """The width σ for which exp(−γd²) is exp(−d²/2σ²)."""
    return 1 / math.sqrt(2 * gamma)


def polynomial_features(dimension: int, degree: int) -> int:
    """C(p + d, d): the monomials of degree at most d in p coordinates, the constant included."""
    return math.comb(dimension + degree, degree)


def along_line(kernel: Kernel, dimension: int, x: float, zs: Array) -> Array:
    """k(x, z) for x and each z on the first axis."""
    axis = np.eye(1, dimension)
    return kernel(x * axis, zs[:, None] * axis)[0]


def round_circle(kernel: Kernel, dimension: int, degrees: Array) -> Array:
    """k(x, z) for the unit vector x on the first axis, and unit vectors z turned from it towards the second."""
    turned = np.zeros((len(degrees), dimension))
    turned[:, 0], turned[:, 1] = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return kernel(np.eye(1, dimension), turned)[0]


def taylor_sums(gamma: float, terms: int, x: float, zs: Array) -> tuple[Array, Array]:
    """The features φₙ(z) of the one-dimensional RBF kernel, and φ(x)·φ(z) after each of them: a column per n."""
    truncated = Taylor(gamma=gamma, degree=terms - 1)
    features = truncated(zs[:, None])
    return features, np.cumsum(features * truncated(np.array([[x]])), axis=1)
