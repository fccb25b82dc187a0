"""Where the terms of w = Σ βᵢφ(xᵢ) cancel, float64 leaves a remainder. It must not pass for a direction or a margin.

Being small does not mark w as such a remainder, since a tiny C or huge coordinates make a real w as small as you like.
It must be negligible beside its own terms, and also leave f level: at a huge C, a real w is negligible beside them too.
"""

import math

import numpy as np

from kernel_explorer.arrays import EPS, Array
from kernel_explorer.models.fitting.centring import centre, half_range
from kernel_explorer.solvers import Gram, Solution
from kernel_explorer.solvers.solution import BLUR

_UNREFINED = 1e-6  # of the range of f: the rounding of Φᵀβ that an SVM's `noise` may leave out
_CANCELLED = 1e-6  # of its terms: a w that free support vectors cannot tell from 0, if they see no slope either


def flattened(solution: Solution, gram: Gram, y: Array, intercept: bool) -> Solution:
    """The same solution or, if its w is 0 to within rounding, one whose f is exactly constant."""
    if solution.status != "optimal" and solution.proof != "separation":
        return solution
    values, spread = solution.values, half_range(y, intercept)
    b = centre(values, intercept)
    slope = float(np.abs(values - b).max())
    noise = min(8 * solution.noise * (1 + len(y) / 25) ** 0.5, BLUR * spread)
    if slope > max(noise, _UNREFINED * spread):
        return solution
    if solution.bound is None and slope > max(noise, _graininess(gram) * spread):
        return solution
    has_free = solution.bound is not None and bool(solution.beta[~solution.bound].any())
    if not _cancels(solution, gram, slope, pinned=slope <= max(noise, _CANCELLED**2 * spread) and has_free):
        return solution
    if abs(b - round(b)) <= max(slope, noise) and abs(b) < 2:  # on the boundary or a margin, so on neither side of it
        b = float(round(b))
    weights = None if solution.weights is None else np.zeros_like(solution.weights)
    return solution.changed(intercept=b, values=np.full(len(y), b), norm_squared=0.0, weights=weights, flat=True)


def _graininess(gram: Gram) -> float:
    """The rounding of the features as a share of their range, which is large for points far from the origin."""
    if gram.features is None:
        return 0.0
    ranges = np.ptp(gram.features, axis=0)
    return 16 * EPS * float((gram.feature_sizes[ranges > 0] / ranges[ranges > 0]).max(initial=1.0))


def _cancels(solution: Solution, gram: Gram, slope: float, pinned: bool) -> bool:
    """`pinned` says that w was found from f at the free support vectors, so it is no more exact than f is."""
    sizes = np.abs(solution.beta)
    if solution.weights is None or gram.features is None:
        reach = np.sqrt(np.abs(gram.diagonal - 2 * gram.between(slice(None), slice(1))[:, 0] + gram.diagonal[0]))
        rounding = 4 * EPS * gram.max_norm * (sizes @ gram.norms)
        return bool(slope <= rounding + pinned * _CANCELLED * reach.max() * (sizes @ reach))
    allowed = 16 * EPS * (sizes @ np.abs(gram.features))
    if pinned:
        allowed += _CANCELLED * (sizes @ np.abs(gram.features - gram.features.mean(axis=0)))
    return min(math.hypot(*w) for w in (solution.weights, solution.beta @ gram.features)) <= math.hypot(*allowed)
