"""With an intercept, regression ignores where the targets are centred. Centring them first saves their digits."""

import numpy as np

from kernel_explorer.arrays import Array, extent
from kernel_explorer.solvers import Solution


def centre(y: Array, intercept: bool) -> float:
    return float(y[y.argmin()] + y[y.argmax()]) / 2 if intercept else 0.0


def half_range(y: Array, intercept: bool) -> float:
    """How far the targets stray from the best constant that the model can take."""
    return extent(y) / 2 if intercept else float(np.abs(y).max())


def uncentred(solution: Solution, middle: float) -> Solution:
    return solution.changed(intercept=solution.intercept + middle, values=solution.values + middle)
