"""Standardising features, and the rule for when to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array, means, variances


@dataclass(frozen=True, eq=False)
class Scaler:
    """Takes the user's units to the model's. Without a mean it changes nothing."""

    mean: Array | None = None
    spread: Array | None = None

    @staticmethod
    def learned(points: Array, weights: Array | None = None, together: bool = False) -> "Scaler":
        """`together` gives all the columns one mean and one spread, as the pixels of a picture need."""
        if not len(points):
            return Scaler()
        mean, spread = means(points, weights), _spread(points, weights)
        if together:
            between = _spread(mean[:, None], None)
            spread = np.full_like(spread, np.sqrt(np.mean(spread**2) + between[0] ** 2))
            mean = np.full_like(mean, mean.mean())
        return Scaler(mean, np.where(spread > 0, spread, 1.0))

    def __call__(self, points: Array) -> Array:
        return points if self.mean is None else (points - self.mean) / self.spread

    def axis(self, values: Array, column: int) -> Array:
        return (
            values if self.mean is None or self.spread is None else (values - self.mean[column]) / self.spread[column]
        )

    def inverse(self, points: Array) -> Array:
        return points if self.mean is None else points * self.spread + self.mean


def needs_scaling(points: Array, one_hot: Sequence[int] = (), weights: Array | None = None) -> bool:
    """Whether the columns' standard deviations differ more than fivefold. Constant columns do not count.

    A one-hot column counts as its step of 1, however rare its category is.
    """
    spread = _spread(points, weights) if len(points) else np.zeros(points.shape[1])
    spread[list(one_hot)] = spread[list(one_hot)] > 0
    spread = spread[spread > 0]
    return len(spread) > 1 and bool(spread.max() > 5 * spread.min())


def _spread(points: Array, weights: Array | None) -> Array:
    """Standard deviations, with 0 where there is only rounding noise."""
    spread = np.sqrt(variances(points, weights))
    return np.where(spread > 1e-14 * np.abs(points[0]), spread, 0.0)
