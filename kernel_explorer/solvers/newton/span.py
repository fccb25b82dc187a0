"""Newton's step where there are far more explicit features than points.

The optimal w is a sum of the points' feature vectors. So the step is taken in an orthonormal basis of their span, in
which there are only as many features as points.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.solvers.newton.systems import WeightStep, gradient_rounding, least_squares

_TRIALS = 8  # of rounding errors


@dataclass(frozen=True, eq=False)
class Span:
    features: Array  # Φ
    basis: Array  # (features, points)
    coordinates: Array  # Φ = coordinates·basisᵀ

    @classmethod
    def of(cls, features: Array) -> Self:
        order = np.argsort(-np.abs(features).max(axis=0))  # Householder's method needs the large features first
        basis, triangle = np.linalg.qr(features[:, order].T)
        return cls(features, basis[np.argsort(order)], triangle.T)

    def step(self, curvature: Array, pull: Array, weights: Array, penalty: float, intercept: bool) -> WeightStep:
        """As `least_squares`, from weights that lie in the span."""
        within = least_squares(self.coordinates, curvature, pull, weights @ self.basis, penalty, intercept)

        def blur() -> Array:
            """Rounded features also pull w out of the span, where only λ resists. That part is found by trials."""
            rounding = gradient_rounding(self.features, pull)
            errors = np.random.default_rng(0).normal(size=(_TRIALS, len(weights))) * rounding
            outside = errors - (errors @ self.basis) @ self.basis.T
            return np.abs(self.basis) @ within.blur() + np.abs(outside).max(axis=0) / penalty

        return WeightStep(self.basis @ within.weights, within.intercept, blur)
