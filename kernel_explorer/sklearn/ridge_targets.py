"""KernelRidge's targets. Those with the same α share one factor."""

from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from kernel_explorer import parallel
from kernel_explorer.arrays import Array
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Kernel
from kernel_explorer.models import Ridge
from kernel_explorer.models.fitting.driver import examined, gram_of
from kernel_explorer.models.fitting.problem import Problem


class Curve(NamedTuple):
    """The fit to one target."""

    kernel: Kernel  # adapted to the training points
    beta: Array
    weights: Array | None  # w, where it is known more exactly than β can express it
    gap: float


def fit_together(
    items: Array, targets: Array, kernel: Kernel, ridges: list[Ridge], sample_weight: Array | None
) -> list[Curve | None]:
    """For each row of targets. None leaves it to a fit of its own, which also says why if there is no model."""
    groups, found = defaultdict(list), dict[int, Curve | None]()
    for index, ridge in enumerate(ridges):
        groups[ridge].append(index)
    kept = np.arange(len(items)) if sample_weight is None else np.flatnonzero(sample_weight)
    for ridge, indices in groups.items():
        if len(indices) > 1 and len(kept):
            weights = None if sample_weight is None else sample_weight[kept]
            problem = Problem(items[kept], targets[indices[0], kept], kept, kernel, ridge, None, weights)
            with suppress(InputError, OverflowError), np.errstate(all="ignore"), parallel.blas_threads_taken():
                found.update(zip(indices, _curves(problem, ridge, targets[indices], len(items)), strict=True))
    return [found.get(index) for index in range(len(ridges))]


def _curves(problem: Problem, ridge: Ridge, targets: Array, points: int) -> list[Curve | None]:
    """The problem's `ids` are its rows among all the points. The others have no weight, and so β = 0."""
    problem, curves = examined(problem), list[Curve | None]()
    for solution in ridge.solve_each(gram_of(problem), targets.take(problem.ids, axis=1)):
        if solution is None or solution.gap is None:
            curves.append(None)
            continue
        beta = np.zeros(points)
        beta[problem.ids] = solution.beta
        curves.append(Curve(problem.kernel, beta, solution.weights, solution.gap if problem.valid else np.nan))
    return curves


def weights_of(curves: list[Curve], items: Array) -> Array | None:
    """w, (features, targets), if any target needs its own. The others get theirs from β."""
    lacking = [curve.weights is None for curve in curves]
    if all(lacking):
        return None
    features = curves[0].kernel.features(items) if any(lacking) else None
    return np.column_stack([curve.beta @ features if curve.weights is None else curve.weights for curve in curves])
