"""The canvas for one feature: f as a curve, the kernel bumps that add up to it, and the user's own attempt."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.signs import unsigned_points
from kernel_explorer.arrays import Array
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.parameters import Range, parameter
from kernel_explorer.scene.settings import Settings
from kernel_explorer.views.canvas.overlays import CanvasFigure, overlays, refined
from kernel_explorer.views.common.thumbnail import curve_places

MAX_BUMPS = 150  # drawn one by one; any others are drawn as one sum
MAX_BY_HAND = 40


@dataclass(frozen=True)
class CurveSettings(Settings):
    key = "curve"

    by_hand: bool = parameter(
        False, symbol="By hand", help="Drag the coefficients yourself, and compare your loss with the optimum's."
    )
    bumps: bool = parameter(
        False, symbol="Bumps", help="Show each weighted kernel βᵢk(xᵢ,·) and the intercept. They add up to the curve."
    )
    added: float = parameter(
        1.0,
        symbol="Share added",
        slider=Range(0, 1),
        least=0,
        most=1,
        help="Add the bumps up one by one, from the left.",
    )
    coefficients: tuple[tuple[int, float], ...] = ()  # (point id, β) as dragged by hand; others are 0
    intercept: float = 0.0

    @property
    def handmade(self) -> tuple[object, ...]:
        return self.coefficients, self.intercept


@dataclass(frozen=True, eq=False)
class Bumps:
    curves: Array  # βᵢk(xᵢ,·), a column each
    coef: Array
    rest: Array | None  # the sum of those too many to draw
    intercept: float
    total: Array  # curves + rest + intercept
    shown: int
    count: int


@dataclass(frozen=True, eq=False)
class Attempt:
    ids: Array
    handles: Array  # the tip of each bump, (xᵢ, b + βᵢk(xᵢ, xᵢ))
    heights: Array  # k(xᵢ, xᵢ)
    bumps: Bumps
    values: Array  # the attempt at the training points
    loss: float
    best_loss: float


@dataclass(frozen=True, eq=False)
class Curve(CanvasFigure):
    xs: Array
    values: Array | None  # f; with more than two classes, the height of the predicted one
    predicted: Array | None  # class indices, for a classifier
    bumps: Bumps | None
    attempt: Attempt | None
    note: str
    undecided: Array | None = None  # where a classifier's f is too near 0 to have a sign


def compute(request: Request) -> Iterator[Curve]:
    if request.fitted.scene.data.dimension != 1:
        raise Unavailable("The curve needs exactly one feature. Try the Wave data set.")
    box = request.view.visible(request.width, request.height)
    yield (curve := _curve(request, box))
    if request.live and any(cls.refines for cls in curve.overlays):
        yield replace(curve, overlays=refined(request, box, curve.overlays))


def _curve(request: Request, box: Box) -> Curve:
    fitted, fit, scene = request.fitted, request.fitted.fit, request.fitted.scene
    xs, extras = curve_places(scene, box, request.width), overlays(request, box)
    if not fit.has_model:
        return Curve(extras, xs, None, None, None, None, "")
    outputs = fitted.outputs(xs[:, None])
    predicted = undecided = None
    if fit.task == "classification":
        predicted = fit.predictions(outputs)
        undecided = unsigned_points(fit, scene.scaler(xs[:, None]), np.abs(outputs - fit.threshold).max(axis=1))
    if outputs.shape[1] > 1:
        return Curve(extras, xs, scene.class_heights[predicted], predicted, None, None, "", undecided)
    settings, note = request.view.get(CurveSettings), ""
    bumps = attempt = None
    by_hand = settings.by_hand and fit.task == "regression"
    if by_hand and len(fit.items) <= MAX_BY_HAND:
        attempt = hand_attempt(fitted, settings, xs)
    elif by_hand:
        note = f"Fitting by hand takes at most {MAX_BY_HAND} points. Lower n, or clear the canvas and place a few."
    if settings.bumps and not attempt:
        order = fit.support[np.argsort(fit.items[fit.support, 0], kind="stable")]
        rows = order[: round(settings.added * len(order))]
        bumps = _bumps(fitted, xs, rows, fit.coef[rows, 0], float(fit.intercepts[0]), len(order))
    return Curve(extras, xs, outputs[:, 0], predicted, bumps, attempt, note, undecided)


def hand_attempt(fitted: SceneFit, settings: CurveSettings, xs: Array) -> Attempt:
    """The user's coefficients, judged by the model's own objective."""
    fit, scene = fitted.fit, fitted.scene
    dragged = dict(settings.coefficients)
    coef = np.array([dragged.get(int(i), 0.0) for i in fit.ids])
    intercept = settings.intercept if fit.model.values().get("intercept", True) else 0.0
    gram = fit.kernel(fit.items, fit.items)
    x, y = scene.positions[scene.data.train].T
    values = gram @ coef + intercept
    heights = np.diagonal(gram)
    best_norm_squared = fit.norms[0] ** 2 if fit.valid_kernel else fit.coef[:, 0] @ gram @ fit.coef[:, 0]
    return Attempt(
        fit.ids,
        np.column_stack([x, intercept + coef * heights]),
        heights,
        _bumps(fitted, xs, np.arange(len(coef)), coef, intercept, len(coef)),
        values,
        fit.primal(values, y, coef @ gram @ coef),
        fit.primal(fit.values[:, 0], y, best_norm_squared),
    )


def _bumps(fitted: SceneFit, xs: Array, rows: Array, coef: Array, intercept: float, count: int) -> Bumps:
    fit, at = fitted.fit, fitted.scene.scaler(xs[:, None])
    order = np.argsort(-np.abs(coef), kind="stable")
    large, small = order[:MAX_BUMPS], order[MAX_BUMPS:]
    curves = fit.kernel(at, fit.items[rows[large]]) * coef[large] if len(large) else np.zeros((len(xs), 0))
    rest = fit.kernel.matvec(at, fit.items[rows[small]], coef[small]) if len(small) else None
    total = curves.sum(axis=1) + intercept + (0 if rest is None else rest)
    return Bumps(curves, coef[large], rest, intercept, total, len(rows), count)
