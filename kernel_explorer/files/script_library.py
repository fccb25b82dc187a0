"""Whether the copied script fits with scikit-learn, and how it then checks that it got the window's fit.

The rule leaves the fits that are plainly hard for scikit-learn to `ke.fit`. It need not be exact, because of the check.
"""

import math

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.files.script_values import array_code
from kernel_explorer.models import Fit
from kernel_explorer.models.fitting.model import Equivalent
from kernel_explorer.models.fitting.multiclass import leaders

_AGREEMENT = 3e-5  # two fits are the same if their f differs by this share of its size
_LOOP_AGREEMENT = 1e-7  # or, for the perceptron, which stops on no tolerance, by this much
_SINGLE = 2.0**-24  # LIBSVM holds K in single precision
_LEAST_VALUE, _MOST_VALUE = 1e-2, 4e4  # of K and f: beyond these, LIBSVM stops too soon or never
_MOST_HELD = 3_000  # points, where the script holds all of K
_MOST_STEPS = 3_000_000  # of the perceptron's loop


def why_not_scikit_learn(fit: Fit, equivalent: Equivalent, values: Array, holds_matrix: bool) -> str:
    """The reason to call `ke.fit`; empty if there is none. `values` is f at the training and test points."""
    if fit.loss_weights is not None and not (equivalent.svm or equivalent.weighted_code):
        return "it has no such model with weights"
    if not fit.all_loss_weights.all():
        return "it mishandles points of weight 0"
    if holds_matrix and len(fit.items) > _MOST_HELD:
        return "it would have to hold the kernel matrix of all these points"
    if fit.kernel.domain == "vector" and np.abs(fit.items).max() > 1e3 * fit.items.std(axis=0).max():
        return "it loses the digits of points so far from the origin"
    if equivalent.passes:
        if min(equivalent.passes, np.abs(fit.coef).sum(axis=0).max() + 1) * fit.coef.size > _MOST_STEPS:
            return "it has no kernel perceptron, and a plain loop would be slow"
    elif not fit.valid_kernel:
        return "the kernel is not known to be valid on these points, so it may stop at another stationary point"
    elif fit.status != "optimal" or _is_ill_conditioned(fit, equivalent):
        return "rounding error would show in its answer"
    if equivalent.svm and not ((fit.coef != 0) & ~fit.bound).any(axis=0).all():
        return "no support vector lies on the margin to fix it, so it may choose another"
    if _has_close_call(fit, values):
        return "a point lies so near the boundary that rounding would choose its side"
    return ""


def tolerance(fit: Fit) -> float:
    """How far scikit-learn's f may be from the window's."""
    if fit.model.counts_mistakes:
        return _LOOP_AGREEMENT
    if fit.task == "novelty":  # as small as it can be, since the script counts a point this far outside as inside
        return float(f"{max(1e-7, 10 * _SINGLE * _size_of_terms(fit)):.0e}")
    return float(f"{_AGREEMENT * _size_of_f(fit):.0e}")


def check_code(fit: Fit, points: str) -> str:
    """Source that prints a warning unless f is the window's. `points` is the source of the points that f takes."""
    allowed = tolerance(fit)
    digits = 2 - math.floor(math.log10(allowed))
    expected = np.array([round(value, digits) for value in fit.values.sum(axis=1).tolist()])
    found = f"f({points}).sum(axis=1)" if len(fit.pairs) > 1 else f"f({points})"
    return (
        "# A check against the window's f at X. Delete it if you change the points or the model.\n"
        f"window_f = {array_code(expected)}\n"
        f"if len(X) != len(window_f) or not np.allclose({found}, window_f, rtol=0, atol={allowed!r}):\n"
        '    print("Warning: this fit differs from the one in the window.")'
    )


def _is_ill_conditioned(fit: Fit, equivalent: Equivalent) -> bool:
    diagonal = fit.kernel.diagonal(fit.items)
    if not equivalent.svm:
        return bool(equivalent.rounding * (diagonal @ fit.all_loss_weights) / equivalent.penalty > _AGREEMENT)
    largest = max(diagonal.max(), np.abs(fit.values).max(), np.abs(fit.intercepts).max())
    if diagonal.max() < _LEAST_VALUE or largest > _MOST_VALUE:
        return True
    return _SINGLE * _size_of_terms(fit) > _AGREEMENT * _size_of_f(fit)


def _size_of_f(fit: Fit) -> float:
    if fit.task == "regression":
        return float(np.ptp(fit.targets) or np.abs(fit.targets).max() or 1.0)
    if fit.task == "novelty":
        return float(max(np.abs(fit.values).max(), abs(fit.intercept)))
    return float(min(1.0, np.abs(fit.values).max(axis=0).min()) or 1.0)


def _size_of_terms(fit: Fit) -> float:
    """Of the terms βᵢk(xᵢ, x), which can be far larger than their sum."""
    norms = np.sqrt(np.abs(fit.kernel.diagonal(fit.items)))
    return float(norms.max() * np.linalg.norm(fit.coef * norms[:, None], axis=0).max())


def _has_close_call(fit: Fit, values: Array) -> bool:
    """Whether an f that is within the tolerance could give some point another class."""
    if fit.task == "regression":
        return False
    doubt = tolerance(fit)
    if fit.task == "novelty":
        return bool(((fit.predictions(values) < 0) & (values[:, 0] > -2 * doubt)).any())
    tied = leaders(values, fit.pairs, np.full(len(fit.pairs), doubt)).sum(axis=1) > 1
    return bool((np.abs(values - fit.threshold) <= doubt).any() or (len(fit.pairs) > 1 and tied.any()))
