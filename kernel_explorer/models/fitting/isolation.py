"""Training points that hardly any other is like.

With a small ν, a one-class SVM draws an island round such a point, which then lies on the frontier and not outside it.
The further out it is, the surer that becomes. So these are found from their distances, and count as outliers too.
"""

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.tiles import BLOCK

_SAMPLE = 64  # points, whose distances show what is usual
_FENCE = 4  # a distance is long past the median, plus so many times the way from the lower quartile to the median
_FEW_POINTS, _FEW_SHARE = 3, 0.05  # an isolated point has no more than the larger of these nearby, itself included
_MOST_SHARE = 0.15  # of the points. If more seem isolated, they are a sparse part of the data and no outliers.


def isolated_points(kernel: Kernel, items: Array, weights: Array) -> Array:
    """Their indices. They depend neither on the order of the points nor on a small common factor in the weights."""
    diagonal, total = kernel.diagonal(items), float(weights.sum())
    bounded = bool(np.ptp(diagonal) <= 1e-9 * diagonal[0])

    @np.errstate(all="ignore")
    def distances(rows: Array, columns: Array | slice) -> Array:
        """In feature space. A kernel such as RBF puts all far points equally far, which the logarithm undoes."""
        values = kernel(items[rows], items[columns])
        if bounded:
            return np.sqrt(-np.log(np.clip(values / diagonal[0], 0.0, 1.0)))
        return np.sqrt(np.maximum(diagonal[rows, None] + diagonal[columns] - 2 * values, 0.0))

    sample, nobody = _sample(items, weights), np.zeros(0, int)
    to_sample = distances(sample, slice(None))
    usual = to_sample[:, sample][np.triu_indices(_SAMPLE, 1)]
    usual = np.sort(usual[usual > 1e-6 * usual.max(initial=0.0, where=np.isfinite(usual))])  # without a point's copies
    if not len(usual) or not (median := usual[len(usual) // 2]) < np.inf:
        return nobody
    long = median + _FENCE * (median - usual[len(usual) // 4])
    suspects = np.flatnonzero(((to_sample <= long).mean(axis=0) <= 2 * _MOST_SHARE) & (weights > 0))
    one_point = min(1.0, total / np.count_nonzero(weights))
    few = max(_FEW_POINTS * one_point, _FEW_SHARE * total) * (1 + 1e-9)
    found, step = nobody, 1 + BLOCK // len(items)
    for first in range(0, len(suspects), step):
        checkpoint()
        rows = suspects[first : first + step]
        found = np.append(found, rows[(distances(rows, slice(None)) <= long) @ weights <= few])
        if weights[found].sum() > _MOST_SHARE * total:
            return nobody
    return found


def _sample(items: Array, weights: Array) -> Array:
    """Points at equal steps of weight, along an order that their values decide."""
    keys = items @ np.sqrt(np.arange(2, 2 + items.shape[1])) if items.ndim == 2 else np.frompyfunc(repr, 1, 1)(items)
    order = np.argsort(keys)
    reached = np.cumsum(weights[order])
    return order[np.searchsorted(reached, (np.arange(_SAMPLE) + 0.499) / _SAMPLE * reached[-1])]


def among(items: Array, known: Array) -> Array:
    """Which of the items equal one of those that are known."""
    if items.ndim == 1:
        names = set(known.tolist())
        return np.array([item in names for item in items.tolist()], bool)
    found = np.isin(items[:, 0], known[:, 0])
    rows = set(map(tuple, known.tolist()))
    found[found] = [tuple(row) in rows for row in items[found].tolist()]
    return found
