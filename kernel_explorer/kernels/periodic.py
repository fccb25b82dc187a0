"""The periodic kernel: each coordinate is wound round a circle, and the RBF kernel compares the places there."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.formatting import number
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.radial import RBF
from kernel_explorer.parameters import LogRange, parameter


@dataclass(frozen=True)
class Periodic(Kernel):
    """k(x, z) = exp(−4c Σ sin²(π(xᵢ − zᵢ)/p)), which repeats along each axis. `period` is p, and `sharpness` is c.

    >>> Periodic(period=2, sharpness=0.25)(np.array([[0.0]]), np.array([[1.0], [2.0]])).round(2)
    array([[0.37, 1.  ]])
    """

    title = "Periodic"
    always_valid = True

    period: float = parameter(2.0, slider=LogRange(0.1, 100), least=1e-100, help="How far apart the repeats are.")
    sharpness: float = parameter(
        0.5, slider=LogRange(1e-2, 1e2), help="Higher values allow more detail in each repeat."
    )

    def evaluate(self, a: Array, b: Array) -> Array:
        turns = ((x[:, None] - z) / self.period for x, z in zip(a.T, b.T, strict=True))
        return np.exp(-4 * self.sharpness * sum(np.sin(np.pi * each) ** 2 for each in turns))

    def formula(self) -> str:
        angle = f"π(<i>x</i> − <i>z</i>)/{number(self.period)}"
        return f"exp(−{number(4 * self.sharpness)} sin<sup>2</sup>({angle}))"

    def __call__(self, a: Array, b: Array) -> Array:
        return self._rbf(self._wound(a), self._wound(b))

    def blocks(self, a: Array, b: Array) -> Callable[[Array | slice, slice], Array]:
        return self._rbf.blocks(self._wound(a), self._wound(b))

    def matvec(self, a: Array, b: Array, coef: Array) -> Array:
        return self._rbf.matvec(self._wound(a), self._wound(b), coef)

    def diagonal(self, a: Array) -> Array:
        return np.ones(len(a))

    def grid(self, xs: Array, ys: Array, centres: Array, coef: Array) -> Array:
        """The kernel is a product of one factor for each axis."""
        total = np.zeros((len(ys), len(xs)))
        for i in range(0, len(centres), 2_000):
            some, weights = centres[i : i + 2_000], coef[i : i + 2_000]
            total += (self(ys[:, None], some[:, 1:]) * weights) @ self(some[:, :1], xs[:, None])
        return total

    @property
    def _rbf(self) -> RBF:
        return RBF(self.sharpness)

    def _wound(self, points: Array) -> Array:
        angles = np.fmod(points, self.period) * (2 * np.pi / self.period)
        return np.hstack([np.cos(angles), np.sin(angles)])
