"""A starting γ that suits the spread of the data."""

import numpy as np
from numpy.typing import ArrayLike


def scale_gamma(X: ArrayLike) -> float:
    """1 / the sum of the columns' variances, or 1 where the points coincide."""
    points = np.asarray(X, dtype=float)
    if len(points) < 2:
        return 1.0
    # Measured from the first point, equal points have a variance of exactly 0, whatever the rounding of their mean.
    total = float((points - points[0]).var(axis=0).sum())
    return 1 / total if 1e-299 < total < np.inf else 1.0
