"""At a high degree, a far point's features are so large that their rounding drowns every other point.

Such a point seldom affects the fit. If it has no loss at the optimum without it, that is also the optimum with it.
"""

from collections.abc import Callable

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.solvers.gram import Gram
from kernel_explorer.solvers.solution import Solution, Solving, pausing

_FAR = 1e4  # times the ‖φ‖ that three quarters of the points stay within
_CLEAR = 1e-6  # of the terms of f at a point: more than any error of w could move it


def retry_without_far_points(
    gram: Gram, solving: Solving, solve_rows: Callable[[Array], Solving | None], inactive: Callable[[Solution], Array]
) -> Solving:
    """What `solving` finds or, if that is not optimal, the optimum of the near points where it is that of them all.

    `inactive` says at which points a solution's values have no loss and no pull.
    """
    solution = yield from solving
    if solution.status == "optimal" or gram.features is None:
        return solution
    far = gram.norms > _FAR * np.quantile(gram.norms, 0.75, method="lower")
    if not far.any() or (without := solve_rows(np.flatnonzero(~far))) is None:
        return solution
    near = yield from pausing(without, lambda: solution)
    if near.status != "optimal" or near.weights is None:
        return solution
    values, doubt = gram.features @ near.weights + near.intercept, _CLEAR * np.abs(gram.features) @ np.abs(near.weights)
    if not all(inactive(near.changed(values=values + side * doubt))[far].all() for side in (-1, 1)):
        return solution
    beta, bound = np.zeros(len(gram)), None if near.bound is None else np.zeros(len(gram), bool)
    beta[~far], values[~far] = near.beta, near.values
    if bound is not None:
        bound[~far] = near.bound
    return near.changed(beta=beta, bound=bound, values=values)
