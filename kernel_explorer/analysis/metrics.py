"""Scores of predictions against the truth."""

import numpy as np

from kernel_explorer.arrays import Array


def confusion(truth: Array, predicted: Array, classes: int) -> Array:
    """Counts, a row per true class and a column per predicted one."""
    return np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)


def roc(positive: Array, scores: Array) -> tuple[Array, float]:
    """The (false positive rate, true positive rate) curve and the area under it. Both classes must occur."""
    order = np.argsort(-scores)
    ends = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)  # tied scores make one step
    hits = np.cumsum(positive[order])[ends]
    curve = np.vstack([[0, 0], np.column_stack([(ends + 1 - hits) / (~positive).sum(), hits / positive.sum()])])
    return curve, float(np.trapezoid(curve[:, 1], curve[:, 0]))


def rmse(truth: Array, predicted: Array) -> float:
    return float(np.sqrt(np.mean((truth - predicted) ** 2)))


def r_squared(truth: Array, predicted: Array) -> float:
    """Not a number where the truth does not vary."""
    variance = float(np.var(truth - truth[0]))
    return 1 - rmse(truth, predicted) ** 2 / variance if variance else float("nan")
