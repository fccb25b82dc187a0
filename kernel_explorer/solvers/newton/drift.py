"""How far f may be from the optimum of a smooth loss, at the training points and between them.

A small residual g - λβ proves nothing by itself: where the loss is flat and λ is tiny, one of 1e-6 moves f by 7. What
counts is Newton's step (Δw, Δb). It moves f(x) by at most ‖Δw‖‖φ(x)‖ + |Δb|, and once that is small the curvature
barely changes along it, so it is the whole of the way that is left.
"""

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.solvers.gram import Gram

_PARTNERS = 8  # of each point, from its nearest neighbour to the farthest
_SHARES = (0.03, 0.12, 0.3, 0.5)  # of the way to a partner
_MOST_STARTS = 300


def leverage(gram: Gram, curvature: Array, penalty: float) -> Array:
    """Weights such that ‖Δw‖·max ‖φ(xᵢ)‖ is at most about the length of the weighted residual."""
    max_norm = gram.max_norm or 1.0
    return max_norm / penalty**0.5 / np.sqrt(curvature + penalty / max_norm**2)


def drift_bound(gram: Gram, curvature: Array, penalty: float, residual: Array, surplus: float) -> float:
    """The most that the step for this residual could move f, without solving for it. `surplus` is -∂loss/∂b.

    A point's residual r lengthens Δw by at most |r|‖φ‖/λ. Any set of them does so by at most ‖r/√W‖/2√λ.
    """
    flat = curvature < penalty / (len(residual) * gram.max_norm**2 or 1e-300)  # where the first bound is the better
    curved = np.where(flat, 0.0, residual) / np.sqrt(curvature)
    length = (float(curved @ curved) / penalty) ** 0.5 / 2
    length += float(np.where(flat, np.abs(residual), 0.0) @ gram.norms) / penalty
    return 2 * gram.max_norm * length + abs(surplus) / float(curvature.sum())


def drift_of_step(gram: Gram, beta: Array, kernel_part: Array, b: float) -> float:
    """The most that the step Δβ, with KΔβ and Δb, moves f wherever k(x, x) is no larger than at some point."""
    at_points = float(np.abs(kernel_part).max())
    by_norm = gram.max_norm * abs(float(beta @ kernel_part)) ** 0.5 if gram.valid else 0.0
    return abs(b) + max(at_points, by_norm)


def drift_among_points(gram: Gram, beta: Array, kernel_part: Array, b: float) -> float:
    """How far the step does move f, at the points and on lines between them. Infinite unless the items are vectors.

    A step of rounding error lies along the directions that the points hardly see, so ‖Δw‖ can overstate this 1e4 times.
    """
    if gram.kernel.domain != "vector" or not gram.valid:
        return np.inf
    items, most = gram.items, float(np.abs(kernel_part + b).max())
    ranks = np.geomspace(1, max(len(items) - 1, 1), _PARTNERS).astype(int) % len(items)
    starts = items[np.argsort(-np.abs(beta))[:_MOST_STARTS]]
    ways = np.array([items[np.argsort(((items - x) ** 2).sum(axis=1))[ranks]] - x for x in starts])
    for share in _SHARES:
        checkpoint()
        places = (starts[:, None] + share * ways).reshape(-1, items.shape[1])
        most = np.maximum(most, np.abs(gram.kernel.matvec(places, items, beta) + b).max())
    return float(np.nan_to_num(most, nan=np.inf))
