"""Training points that hardly any other is like.

With a small ν, a one-class SVM draws an island round such a point, which then lies on the frontier and not outside it.
The further out it is, the surer that becomes. So these are found from the kernel, and count as outliers too.
"""

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.kernels.base import BLOCK, Kernel

_ALIKE = 0.01  # the cosine in feature space above which two points are alike. For RBF, that is three widths apart.
_FEW = 0.02  # of the points: an isolated one is like no more than these, or else only like itself
_MOST = 0.05  # of the points. If more seem isolated, the kernel is too narrow to tell.


def isolated_points(kernel: Kernel, items: Array, weights: Array, support: Array) -> Array:
    """Their indices. Each is a support vector or is like one, since something must hold f up at it."""
    lengths, total = np.sqrt(np.abs(kernel.diagonal(items))), float(weights.sum())
    isolated, seen = np.zeros(len(items), bool), weights == 0
    waiting, step = support, 1 + BLOCK // (4 * len(items))
    while len(waiting := waiting[~seen[waiting]]):
        checkpoint()
        rows = waiting[:step]
        alike = np.abs(kernel(items[rows], items)) > _ALIKE * np.outer(lengths[rows], lengths)
        lonely = (alike @ weights <= max(1.0, _FEW * total)) & (lengths[rows] > 0)
        isolated[rows], seen[rows] = lonely, True
        if weights[isolated].sum() > max(1.0, _MOST * total):
            return np.zeros(0, int)
        waiting = np.union1d(waiting, np.flatnonzero(alike[lonely].any(axis=0)))
    return np.flatnonzero(isolated)


def among(items: Array, known: Array) -> Array:
    """Which of the items equal one of those that are known."""
    if items.ndim == 1:
        names = set(known.tolist())
        return np.array([item in names for item in items.tolist()], bool)
    found = np.isin(items[:, 0], known[:, 0])
    rows = set(map(tuple, known.tolist()))
    found[found] = [tuple(row) in rows for row in items[found].tolist()]
    return found
