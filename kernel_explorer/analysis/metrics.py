"""Scores of predictions against the truth."""

import numpy as np

from kernel_explorer.arrays import Array


def confusion(truth: Array, predicted: Array, classes: int) -> Array:
    """Counts, a row per true class and a column per predicted one."""
    return np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)


def without_near_ties(scores: Array, resolution: float, fading: bool = False) -> Array:
    """Scores that differ by no more than this become equal. `fading` ones keep their order as they near 0."""
    order = np.argsort(scores)
    ranked = scores[order]
    allowed = resolution * (np.minimum(1.0, np.abs(ranked[1:]) / (np.abs(ranked).max() or 1.0)) if fading else 1.0)
    groups = np.cumsum(np.append(False, np.diff(ranked) > allowed))
    tied = np.empty(len(scores))
    tied[order] = (np.bincount(groups, ranked) / np.bincount(groups))[groups]
    return tied


def roc(positive: Array, scores: Array) -> tuple[Array, float]:
    """The (false positive rate, true positive rate) curve and the area under it. Both classes must occur."""
    order = np.argsort(-scores)
    ends = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)  # tied scores make one step
    hits = np.cumsum(positive[order])[ends]
    curve = np.vstack([[0, 0], np.column_stack([(ends + 1 - hits) / (~positive).sum(), hits / positive.sum()])])
    return curve, float(np.trapezoid(curve[:, 1], curve[:, 0]))


def rmse(truth: Array, predicted: Array) -> float:
    return float(np.sqrt(np.mean((truth - predicted) ** 2)))


def precision_and_recall(matrix: Array) -> tuple[Array, Array]:
    """Of each class in a confusion matrix. Not a number for one that is never predicted, or never occurs."""
    with np.errstate(invalid="ignore"):
        return np.diagonal(matrix) / matrix.sum(axis=0), np.diagonal(matrix) / matrix.sum(axis=1)


def roc_thresholds(scores: Array) -> Array:
    """A threshold for each corner of the ROC curve: midway between two scores, or a little beyond them all."""
    levels = np.unique(scores)[::-1]
    air = 0.02 * float(np.ptp(levels) or abs(levels[0]) or 1.0)
    return np.concatenate([levels[:1] + air, (levels[:-1] + levels[1:]) / 2, levels[-1:] - air])
