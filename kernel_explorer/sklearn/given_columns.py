"""Prediction from given similarities, without the training points' own rows of the matrix."""

from dataclasses import dataclass

from kernel_explorer.arrays import Array
from kernel_explorer.kernels import Kernel


@dataclass(frozen=True)
class GivenColumns(Kernel):
    """A new point is its row of similarities, and a support vector is the number of its column."""

    title = "Given columns"
    domain = "matrix"

    def evaluate(self, a: Array, b: Array) -> Array:
        return a.take(b, axis=1)
