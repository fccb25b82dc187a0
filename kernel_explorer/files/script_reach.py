"""Whether scikit-learn would arrive at a fit. That is judged from the fit itself, since we never run scikit-learn."""

import numpy as np

from kernel_explorer.arrays import EPS, Array
from kernel_explorer.models import Fit
from kernel_explorer.models.fitting.model import Equivalent
from kernel_explorer.models.fitting.multiclass import leaders
from kernel_explorer.solvers import Gram
from kernel_explorer.solvers.perceptron import sweep

HARD_MARGIN = 1e10  # scikit-learn has no C = ∞
STOP = 1e-9  # LIBSVM's tolerance

_AGREEMENT = 3e-5  # the error that may be expected, as a share of the size of f
_SINGLE = 2.0**-24  # LIBSVM holds K in single precision
_MOST_HELD = 3_000  # points, where the script holds all of K
_MOST_STEPS = 3_000_000  # of the perceptron's loop
_ROUNDING = "rounding error would show in its answer"


def obstacle(fit: Fit, equivalent: Equivalent, points: Array, holds_matrix: bool) -> str:
    """Why the model's equivalent might not give this fit at these points. Empty if it would."""
    if fit.loss_weights is not None and not (equivalent.svm or equivalent.weighted_code):
        return "it has no such model with weights"
    if not fit.all_loss_weights.all():
        return "it mishandles points of weight 0"
    if holds_matrix and len(fit.items) > _MOST_HELD:
        return "it would have to hold the kernel matrix of all these points"
    if fit.kernel.domain == "vector" and np.abs(fit.items).max() > 1e3 * fit.items.std(axis=0).max():
        return "it loses the digits of points so far from the origin"
    if equivalent.passes:
        plain = all(_perceptron_is_plain(fit, equivalent.passes, pair) for pair in fit.pairs)
        return "" if plain else "it has no kernel perceptron, and a plain loop would be slow or hang on rounding"
    if not fit.valid_kernel:
        return "the kernel is not known to be valid on these points, so it may stop at another stationary point"
    if fit.status != "optimal" or not _expected_error(fit, equivalent) <= _AGREEMENT * _size_of_f(fit):
        return _ROUNDING
    if equivalent.svm and not _margin_is_fixed(fit):
        return "no support vector lies on the margin to fix it, so it may choose another"
    if fit.task != "regression" and _has_close_call(fit, equivalent, fit.outputs(points) - fit.threshold):
        return "a point lies so near the boundary that rounding would choose its side"
    return ""


def _size_of_f(fit: Fit) -> float:
    """What an error in f is measured against."""
    if fit.task == "regression":
        return float(np.ptp(fit.targets)) or float(np.abs(fit.targets).max()) or 1.0
    if fit.task == "novelty":
        return float(max(np.abs(fit.values).max(), abs(fit.intercepts[0])))
    return float(min(1.0, np.abs(fit.values).max(axis=0).min()))


def _expected_error(fit: Fit, equivalent: Equivalent) -> float:
    """Of scikit-learn's f, for a valid kernel."""
    gram, model = Gram(fit.kernel, fit.items), fit.model
    if not equivalent.svm:
        lost = equivalent.rounding * (1 + float(gram.diagonal @ fit.all_loss_weights) / equivalent.penalty)
        return lost * float(np.abs(fit.targets).max() if fit.task == "regression" else 1.0)
    terms = gram.max_norm * float(np.linalg.norm(fit.coef * gram.norms[:, None], axis=0).max())
    stops = [STOP]
    if _learns_margin(fit):  # LIBSVM stops before it divides by ρ
        nu = model.values()[model.share_parameter]
        stops = [
            STOP * np.abs(fit.coef[rows, i]).sum() / fit.all_loss_weights[rows].sum() / nu
            for i, rows in enumerate(_members(fit))
        ]
    endless = 100 * EPS * (terms + np.abs(fit.values).max()) > min(stops)
    if endless or np.abs(fit.coef).max() > HARD_MARGIN / 10 or not 1e-6 < gram.max_norm < 1e6:
        return np.inf
    return 10 * max(stops) + _SINGLE * terms


def boundary_slack(fit: Fit, equivalent: Equivalent) -> float:
    """How far below 0 LIBSVM may leave f at a point on a one-class boundary."""
    return float(f"{10 * _expected_error(fit, equivalent):.0e}")


def _members(fit: Fit) -> list[Array]:
    """The points of each output."""
    if fit.classes is None or not fit.pairs:
        return [np.ones(len(fit.items), bool)]
    return [np.isin(fit.targets, fit.classes[list(pair)]) for pair in fit.pairs]


def _learns_margin(fit: Fit) -> bool:
    """Whether it is a classifier that is given ν, and so finds the margin ρ as well as b."""
    return bool(fit.model.share_parameter and fit.pairs)


def _margin_is_fixed(fit: Fit) -> bool:
    """b and ρ are unique only if a free support vector pins each of them."""
    intercept, nu = fit.model.values().get("intercept", True), _learns_margin(fit)
    for beta, bound in zip(fit.coef.T, fit.bound.T, strict=True):
        sizes = np.abs(beta) / fit.all_loss_weights
        free = (sizes > 1e-6 * sizes.max()) & (sizes < (1 - 1e-6) * sizes[bound].min(initial=np.inf))
        if (len(np.unique(np.sign(beta[free]))) if nu else free.any()) < nu + intercept:
            return False
    return True


def _has_close_call(fit: Fit, equivalent: Equivalent, values: Array) -> bool:
    if fit.task == "novelty":
        return bool(((fit.predictions(values) < 0) & (values[:, 0] > -2 * boundary_slack(fit, equivalent))).any())
    doubt = np.full(len(fit.pairs), 3 * _expected_error(fit, equivalent))
    return bool((np.abs(values) <= doubt).any() or (leaders(values, fit.pairs, 2 * doubt).sum(axis=1) > 1).any())


def _perceptron_is_plain(fit: Fit, most_passes: int, pair: tuple[int, int]) -> bool:
    """Whether it soon ends, and makes the same mistakes when every f is nudged for it as when against it."""
    output, intercept = fit.pairs.index(pair), fit.model.values().get("intercept", True)
    rows = _members(fit)[output]
    assert fit.classes is not None
    y = np.where(fit.targets[rows] == fit.classes[pair[1]], 1.0, -1.0)
    mistakes = int(np.abs(fit.coef[:, output]).sum())
    passes = min(most_passes, mistakes + 1)
    if passes * len(y) * len(fit.pairs) > _MOST_STEPS:
        return False
    matrix = Gram(fit.kernel, fit.items[rows]).block()
    nudge = 1e3 * EPS * mistakes * (np.abs(matrix).max() + intercept)
    first = y[0] * (matrix[0] + intercept)  # f after the first point, which is always a mistake
    runs = [sweep(matrix, y, np.zeros(len(y)), first + by * y, intercept, passes) for by in (nudge, -nudge)]
    return np.array_equal(runs[0], runs[1]) and bool((np.abs(fit.values) > nudge).all())
