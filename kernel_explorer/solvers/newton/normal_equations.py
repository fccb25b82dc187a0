"""Newton's step on explicit features for the squared loss, from one factor of H = ΦᵀWΦ + λI.

Forming H squares the condition number, so this is used only where rounding is shown to leave the steps accurate.
Elsewhere `systems.least_squares` takes each step by QR.
"""

from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import EPS, Array
from kernel_explorer.solvers import triangular
from kernel_explorer.solvers.newton.systems import WeightStep, gradient_rounding

_MOST_ERROR = 0.01  # the share of a step by which it may be wrong


@dataclass(frozen=True, eq=False)
class NormalEquations:
    inputs: Array  # Φ, and a column of ones if there is an intercept
    penalty: float
    root: Array  # H⁻¹ = root·rootᵀ
    lengths: Array  # of the rows of that, so that |H⁻¹ᵢⱼ| ≤ lengthᵢ lengthⱼ

    def inverse(self, rows: Array) -> Array:
        """rows·H⁻¹."""
        return (rows @ self.root) @ self.root.T

    def step(self, pull: Array, weights: Array) -> WeightStep:
        count, gradient = len(weights), pull @ self.inputs
        gradient[:count] -= self.penalty * weights
        change = self.inverse(gradient)

        def blur() -> Array:
            return self.lengths[:count] * np.linalg.norm(self.lengths * gradient_rounding(self.inputs, pull))

        return WeightStep(change[:count], float(change[count:].sum()), blur)


def normal_equations(features: Array, curvature: Array, penalty: float, intercept: bool) -> NormalEquations | None:
    """None where they would lose too many digits."""
    inputs = np.column_stack([features, np.ones(len(features))]) if intercept else features
    weighted = inputs if (curvature == 1).all() else inputs * np.sqrt(curvature)[:, None]
    matrix, penalised = weighted.T @ weighted, np.arange(features.shape[1])
    matrix[penalised, penalised] += penalty
    sizes = np.diagonal(matrix).copy()
    root = triangular.inverse_factor(matrix) if np.isfinite(sizes).all() else None
    if root is None:
        return None
    squares = np.einsum("ij,ij->i", root, root)
    # With H scaled to a unit diagonal, each entry errs by about EPS, and the trace of its inverse bounds the effect.
    if not EPS * len(sizes) * float(sizes @ squares) <= _MOST_ERROR:
        return None
    return NormalEquations(inputs, penalty, root, np.sqrt(squares))
