"""The fixed table of numbers that a lesson can quote, check or set as a goal. A file can name these and no others."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kernel_explorer.engine.frame import Unavailable
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import number, per_cent
from kernel_explorer.lessons import measures_of_fit as fit
from kernel_explorer.lessons import measures_of_forecasts as forecasts
from kernel_explorer.lessons import measures_of_views as views
from kernel_explorer.lessons.lesson import COMPARISONS, Condition
from kernel_explorer.lessons.state import State
from kernel_explorer.parameters import parse_number
from kernel_explorer.views.feature_space.figure import FeatureSpaceSettings
from kernel_explorer.views.scores.two_samples import shuffled

_ARGUMENT = re.compile(r"-?\d{1,9}(\.\d{1,17})?", re.ASCII)
_CONDITION = re.compile(
    rf"(?P<name>[^<>=]+)(?P<comparison>{'|'.join(COMPARISONS)})(?P<value>[^±%]+)(?P<per_cent>%?)\s*(?:±(?P<within>.+))?"
)


def _count(value: float) -> str:
    return f"{round(value):,}" if value < 1e15 else number(value)


def _precise(value: float) -> str:
    return number(value, 8)


@dataclass(frozen=True)
class Measure:
    take: Callable[..., float]  # of a State and the arguments
    meaning: str  # capitals stand for the arguments
    arguments: int = 0
    word: Callable[[float], str] = number

    @property
    def is_share(self) -> bool:
        return self.word is per_cent

    @property
    def is_count(self) -> bool:
        return self.word is _count


MEASURES = {
    "points": Measure(lambda s: len(s.scene.data.train), "training points", word=_count),
    "test_points": Measure(lambda s: s.scene.data.test.sum(), "test points", word=_count),
    "classes": Measure(lambda s: len(fit.class_sizes(s)), "classes that have training points", word=_count),
    "imbalance": Measure(fit.imbalance, "training points in the largest class, minus the smallest", word=_count),
    "edited_points": Measure(fit.edited_points, "points added, deleted or changed", word=_count),
    "deleted_points": Measure(fit.deleted_points, "points of the step that were deleted", word=_count),
    "moved": Measure(fit.moved, "how far point N is from where the step had it", 1),
    "listed_as": Measure(
        lambda s, point: s.row(point), "point N's present row, which is the number that hovering shows", 1, _count
    ),
    "spread": Measure(fit.spread, "the standard deviation of feature N, as the model sees it", 1),
    "support_vectors": Measure(lambda s: len(s.model.support), "support vectors", word=_count),
    "at_bound": Measure(fit.at_bound, "support vectors with α = C", word=_count),
    "errors": Measure(fit.errors, "training errors", word=_count),
    "accuracy": Measure(lambda s: fit.accuracy(s, False), "the training accuracy", word=per_cent),
    "test_accuracy": Measure(lambda s: fit.accuracy(s, True), "the test accuracy", word=per_cent),
    "test_error": Measure(lambda s: 1 - fit.accuracy(s, True), "the test error", word=per_cent),
    "precision": Measure(lambda s: views.rate(s, "precision", False), "the training precision", word=per_cent),
    "recall": Measure(lambda s: views.rate(s, "recall", False), "the training recall", word=per_cent),
    "test_precision": Measure(lambda s: views.rate(s, "precision", True), "the test precision", word=per_cent),
    "test_recall": Measure(lambda s: views.rate(s, "recall", True), "the test recall", word=per_cent),
    "test_balanced_accuracy": Measure(
        lambda s: views.rate(s, "balanced accuracy", True), "the balanced test accuracy", word=per_cent
    ),
    "threshold": Measure(lambda s: s.scene.threshold, "the threshold"),
    "r_squared": Measure(lambda s: fit.explained(s, False), "R² on the training points"),
    "test_r_squared": Measure(lambda s: fit.explained(s, True), "R² on the test points"),
    "test_rmse": Measure(forecasts.root_mean_square_miss, "the RMSE on the test points"),
    "test_in_band": Measure(forecasts.share_in_band, "the share of test points in the band", word=per_cent),
    "margin": Measure(fit.margin, "the margin 2/‖w‖"),
    "half_margin": Measure(lambda s: fit.margin(s) / 2, "1/‖w‖"),
    "norm": Measure(lambda s: s.single.norms[0], "‖w‖"),
    "weight": Measure(fit.weight, "the weight of feature N", 1),
    "slope": Measure(fit.slope, "the slope w"),
    "intercept": Measure(lambda s: s.single.intercepts[0], "b"),
    "alpha": Measure(lambda s, point: abs(fit.beta(s, point)), "α = |β| of point N", 1),
    "beta": Measure(fit.beta, "the coefficient β of point N", 1),
    "alpha_sum": Measure(lambda s: np.abs(s.single.coef).sum(), "Σα"),
    "beta_sum": Measure(fit.beta_sum, "Σβ = Σαy"),
    "largest_beta": Measure(lambda s: np.abs(s.model.coef).max(), "the largest |β|"),
    "mistakes": Measure(fit.mistakes, "the perceptron's mistakes while learning", word=_count),
    "f": Measure(fit.f_at, "f at X, for data with one feature", 1),
    "std": Measure(fit.std_at, "the deviation at X", 1),
    "log_evidence": Measure(lambda s: s.model.log_evidence, "the log evidence", word=lambda value: number(value, 4)),
    "loss": Measure(fit.loss, "the model's loss, summed over the training points"),
    "primal": Measure(fit.primal, "the primal objective", word=lambda value: number(value, 5)),
    "dual": Measure(fit.dual, "the dual objective", word=lambda value: number(value, 5)),
    "drift": Measure(fit.drift, "the largest change in f"),
    "C": Measure(lambda s: fit.parameter_value(s, "C"), "C"),
    "hard_margin": Measure(lambda s: math.isinf(fit.parameter_value(s, "C")), "1 while C = ∞, else 0", word=_count),
    "lambda": Measure(lambda s: fit.parameter_value(s, "lambda"), "λ"),
    "noise_variance": Measure(lambda s: fit.parameter_value(s, "noise_variance"), "the noise variance s²"),
    "count": Measure(lambda s: fit.parameter_value(s, "map-count"), "the random features or landmarks", word=_count),
    "epsilon": Measure(lambda s: fit.parameter_value(s, "epsilon"), "ε"),
    "gamma": Measure(lambda s: fit.parameter_value(s, "gamma", "map-gamma"), "γ"),
    "degree": Measure(lambda s: fit.parameter_value(s, "degree", "map-degree"), "the degree", word=_count),
    "coef0": Measure(lambda s: fit.parameter_value(s, "coef0"), "c₀"),
    "period": Measure(lambda s: fit.parameter_value(s, "period"), "the period"),
    "sigma": Measure(views.width, "the RBF kernel's width, σ = 1/√(2γ)"),
    "nonlinear_parts": Measure(views.nonlinear_parts, "the kernel's parts that are not linear", word=_count),
    "features": Measure(views.feature_count, "the features in the kernel's explicit map", word=_count),
    "features_for": Measure(views.features_for, "monomials up to the present degree in P coordinates", 1, _count),
    "k_at_angle": Measure(views.k_at_angle, "k between unit vectors A degrees apart", 1),
    "opposite_ratio": Measure(views.opposite_ratio, "k at 180° over k at 0°"),
    "least_eigenvalue": Measure(views.least_eigenvalue, "the least eigenvalue"),
    "similarity_within": Measure(lambda s: views.similarity(s, True), "the mean k of two points of one class"),
    "similarity_between": Measure(lambda s: views.similarity(s, False), "the mean k of points of different classes"),
    "lowest_lift": Measure(lambda s, index: views.lifts(s, index).min(), "the least added feature in class N", 1),
    "highest_lift": Measure(lambda s, index: views.lifts(s, index).max(), "the largest added feature in class N", 1),
    "centre_distance": Measure(views.centre_distance, "the distance from the origin to the Gaussian's centre"),
    "trick_dot": Measure(lambda s: views.trick(s).dot, "φ(x)·φ(z) for the Kernel view's two points", word=_precise),
    "trick_k": Measure(lambda s: views.trick(s).value, "k(x, z) for the Kernel view's two points", word=_precise),
    "trick_gap": Measure(lambda s: abs(views.trick(s).dot - views.trick(s).value), "|φ(x)·φ(z) − k(x, z)|"),
    "taylor_gap": Measure(views.taylor_gap, "the truncated map's distance from the kernel"),
    "ghost_gap": Measure(views.ghost_gap, "the largest difference from the pinned f, at the points"),
    "kernel_work": Measure(
        lambda s: len(s.fit.support) * s.scene.data.dimension, "products in one prediction's dot products", word=_count
    ),
    "probe_f": Measure(lambda s: views.probed(s).value, "f at the probe"),
    "probe_sum": Measure(lambda s: views.probed(s).total, "the probe's terms and b, added up"),
    "probe_gap": Measure(lambda s: abs(views.probed(s).total - views.probed(s).value), "f minus the probe's sum"),
    "probe_probability": Measure(
        views.probe_probability, "the positive class's probability at the probe", word=per_cent
    ),
    "line_half_width": Measure(lambda s, n: views.band(s, n).half_width, "the half-width of line N", 1),
    "line_errors": Measure(lambda s, n: views.band(s, n).errors, "the errors of line N", 1, _count),
    "line_side": Measure(views.line_side, "the class, −1 or 1, that line N gives the probe", 1),
    "best_line": Measure(views.best_line, "the best half-width with no error"),
    "hand_loss": Measure(lambda s: views.by_hand(s).loss, "your loss"),
    "hand_norm": Measure(lambda s: math.hypot(*views.own_primal(s).w), "the length of your w"),
    "hand_violations": Measure(lambda s: views.own_primal(s).violated.sum(), "broken constraints", word=_count),
    "hand_dual": Measure(lambda s: views.own_dual(s).objective, "the dual objective of your α"),
    "hand_dual_share": Measure(views.dual_share, "your dual, as a share of the optimum", word=per_cent),
    "hand_eigenvalue": Measure(lambda s: views.own_gram(s).eigenvalues[-1], "the least eigenvalue of your matrix"),
    "hand_cosine": Measure(views.largest_cosine, "the largest cosine that your matrix asks for"),
    "mercer_gap": Measure(views.mercer_gap, "the sum's distance from the kernel"),
    "ripple_gap": Measure(views.ripple_gap, "the sum's distance from the bump"),
    "extra_loss": Measure(lambda s: views.with_extra(s).loss, "the loss of f + g"),
    "extra_penalty": Measure(lambda s: views.with_extra(s).penalty, "the penalty ‖f + g‖²"),
    "probe_dot": Measure(lambda s: views.reproduced(s).dot, "⟨f − b, k(u,·)⟩ at the probe u"),
    "morph": Measure(lambda s: s.scene.view.get(FeatureSpaceSettings).morph, "the way to feature space", word=per_cent),
    "panels": Measure(views.panels, "the Compare view's panels; 0 while it is closed", word=_count),
    "cv_score": Measure(views.cv_score, "the cross-validated accuracy", word=per_cent),
    "cv_balanced_accuracy": Measure(
        lambda s: views.cv_score(s, True), "the cross-validated balanced accuracy", word=per_cent
    ),
    "variance": Measure(lambda s: views.error_part(s, "variance"), "the variance"),
    "bias": Measure(lambda s: views.error_part(s, "bias"), "the bias bar"),
    "eigenvalue": Measure(views.component_value, "the eigenvalue of kernel principal component N, from 1", 1),
    "component_errors": Measure(views.component_errors, "the errors of the best cut along component N", 1, _count),
    "leading_share": Measure(views.leading_share, "the share of the first N eigenvalues", 1, word=per_cent),
    "gram_error": Measure(views.gram_error, "the Gram matrix's error"),
    "exact_gap": Measure(views.exact_gap, "the largest difference from the exact kernel's f, at the points"),
    "mmd": Measure(lambda s: shuffled(s.fitted, s.scene.view).test.statistic, "MMD²"),
    "p_value": Measure(lambda s: shuffled(s.fitted, s.scene.view).test.p_value, "the two-sample test's p-value"),
}

# These say how a scene is set up, and give nothing away while a question hides the model.
SETUP = frozenset({
    "points", "test_points", "classes", "imbalance", "edited_points", "moved", "listed_as", "spread", "C",
    "hard_margin", "lambda", "epsilon", "gamma", "degree", "coef0", "centre_distance", "threshold", "noise_variance",
    "count", "deleted_points", "period",
})  # fmt: skip


def find_measure(name: str) -> tuple[Measure, list[float]]:
    """'alpha 5' is the measure alpha with the argument 5. Points, features, classes and lines count from 0."""
    key, *words = name.split() or [""]
    if key not in MEASURES:
        raise InputError(f"{key[:40]!r} is not a live number. (For a plain brace, write \\{{.)")
    if len(words) != MEASURES[key].arguments or not all(map(_ARGUMENT.fullmatch, words)):
        raise InputError(f"{key!r} takes {'one number after it' if MEASURES[key].arguments else 'nothing after it'}.")
    return MEASURES[key], [float(word) for word in words]


def measure(name: str, state: State) -> float:
    """The value of a live number. NaN where the scene has no such thing."""
    if name not in state.measured:
        state.measured[name] = _taken(name, state)
    return state.measured[name]


def _taken(name: str, state: State) -> float:
    found, arguments = find_measure(name)
    try:
        with np.errstate(all="ignore"):
            return float(found.take(state, *arguments))
    except (Unavailable, InputError, OverflowError):
        return math.nan


def wording(name: str, value: float) -> str:
    if math.isnan(value):
        return "(none)"
    found, _ = find_measure(name)
    return found.word(value)


def meaning(name: str) -> str:
    """'alpha 5' is 'α = |β| of point 5'."""
    found, arguments = find_measure(name)
    return re.sub(r"\b[NXPA]\b", number(arguments[0], 9), found.meaning) if arguments else found.meaning


def parse_condition(text: str) -> Condition:
    """A measure compared with a value, as in 'test_error < 8%' or 'margin = 2 ± 0.01'."""
    found = _CONDITION.fullmatch(text.strip().replace("≤", "<=").replace("≥", ">=").replace("+-", "±"))
    if not found:
        raise InputError(f"{text.strip()[:40]!r} is not a condition like test_error < 0.08.")
    name = " ".join(found["name"].split())
    tolerance = (found["within"] or "0").strip()
    value = parse_number(found["value"]) / (100 if found["per_cent"] else 1)
    within = parse_number(tolerance.removesuffix("%")) / (100 if tolerance.endswith("%") else 1)
    if not abs(value) + abs(within) < 1e300:
        raise InputError("A condition's value must be finite.")
    find_measure(name)
    return Condition(name, found["comparison"], value, within)
