"""Kernels that depend only on the distance between two points."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.formatting import number
from kernel_explorer.kernels import gaussian_shortcuts, radial_loops
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.parameters import LogRange, parameter


@dataclass(frozen=True)
class Radial(Kernel):
    """k(x, z) = exp(-γ Σ |xᵢ - zᵢ|^power), which is a product of one factor per axis."""

    power: ClassVar[int]

    gamma: float = parameter(
        1.0, symbol="γ", slider=LogRange(1e-3, 1e3), help="Higher γ makes each point's reach shorter."
    )

    @property
    def always_valid(self) -> bool:
        return True

    def diagonal(self, a: Array) -> Array:
        return np.ones(len(a))

    def __call__(self, a: Array, b: Array) -> Array:
        return radial_loops.matrix(a, b, self.gamma, self.power)

    def apply(self, a: Array, b: Array, coef: Array) -> Array:
        if not jit.ready() or coef.size != len(b) or not len(b):
            return super().apply(a, b, coef)
        return radial_loops.sum_at(a, b, coef, self.gamma, self.power).reshape(len(a), *coef.shape[1:])

    def grid(self, xs: Array, ys: Array, centres: Array, coef: Array) -> Array:
        return radial_loops.sum_on_grid(xs, ys, centres, coef, self.gamma, self.power)


@dataclass(frozen=True)
class RBF(Radial):
    """k(x, z) = exp(-γ‖x - z‖²): similarity that fades with distance."""

    title = "RBF"
    power = 2

    def formula(self) -> str:
        return f"exp(−{number(self.gamma)} ‖<i>x</i> − <i>z</i>‖<sup>2</sup>)"

    def __call__(self, a: Array, b: Array) -> Array:
        quick = gaussian_shortcuts.matrix(a, b, self.gamma)
        return super().__call__(a, b) if quick is None else quick

    def apply(self, a: Array, b: Array, coef: Array) -> Array:
        quick = gaussian_shortcuts.sum_at(a, b, coef, self.gamma)
        return super().apply(a, b, coef) if quick is None else quick

    def grid(self, xs: Array, ys: Array, centres: Array, coef: Array) -> Array:
        quick = gaussian_shortcuts.sum_on_grid(xs, ys, centres, coef, self.gamma)
        return super().grid(xs, ys, centres, coef) if quick is None else quick


@dataclass(frozen=True)
class Laplacian(Radial):
    """k(x, z) = exp(-γ‖x - z‖₁): a sharp peak, with distance measured along the axes."""

    title = "Laplacian"
    power = 1

    def formula(self) -> str:
        return f"exp(−{number(self.gamma)} ‖<i>x</i> − <i>z</i>‖<sub>1</sub>)"
