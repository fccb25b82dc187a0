"""The periodic kernel: each coordinate is wound round a circle, and the RBF kernel compares the places there."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.formatting import number
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.fast.accelerator import Accelerator
from kernel_explorer.kernels.fast.periodic import FastPeriodic
from kernel_explorer.kernels.radial import RBF
from kernel_explorer.parameters import LogRange, parameter


@dataclass(frozen=True)
class Periodic(Kernel):
    """k(x, z) = exp(−4c Σ sin²(π(xᵢ − zᵢ)/p)), which repeats along each axis. `period` is p, and `sharpness` is c.

    >>> Periodic(period=2, sharpness=0.25)(np.array([[0.0]]), np.array([[1.0], [2.0]])).round(2)
    array([[0.37, 1.  ]])
    """

    title = "Periodic"
    notation = "exp(−4 <b>sharpness</b> sin<sup>2</sup>(π(<i>x</i> − <i>z</i>)/<b>period</b>))"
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

    def diagonal(self, a: Array) -> Array:
        return np.ones(len(a))

    def accelerator(self) -> Accelerator:
        return FastPeriodic(self._rbf, self.period)

    @cached_property
    def _rbf(self) -> RBF:
        return RBF(self.sharpness)
