"""Each training point's place on its model's loss curve."""

from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import DASHED, DOTTED, Ink, Stroke
from kernel_explorer.drawing.markers import Marks
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes, near_pixels
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour
from kernel_explorer.drawing.words import draw_heading
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.formatting import number
from kernel_explorer.models import SVC, Fit, Logistic, Model, Perceptron, Role
from kernel_explorer.views.common.marks import marks

_ACROSS = {"classification": "y·f", "regression": "y − f", "novelty": "f"}
_RIVAL_DASHES = (DASHED, DOTTED, (8.0, 3.0))


@dataclass(frozen=True, eq=False)
class Losses:
    """With more than two classes, a point has an entry for each pair that its class is in."""

    rows: Array
    points: Array  # (y·f, loss); for regression (y - f, loss), and for a one-class model (f, loss)
    curves: dict[str, Array]  # by name, the model's own first
    total: float  # of the losses, each times its point's weight
    roles: Array  # of each entry in its own pair's model
    note: str = ""  # why these are shown in place of the solver's steps


def losses(fitted: SceneFit) -> Losses:
    fit, train = fitted.fit, fitted.scene.data.train
    if fit.task == "classification" and fit.classes is not None:
        members = fit.targets[:, None, None] == fit.classes[np.array(fit.pairs)]
        signs = members @ np.array([-1, 1])
        rows, outputs = signs.nonzero()
        places, rivals = (signs * fit.values)[rows, outputs], [SVC(), Logistic(), Perceptron()]
        shown = np.append(places, [-1.0, 2.0])
    else:
        rows, outputs, rivals = np.arange(len(train)), np.zeros(len(train), int), []
        places = fit.targets - fit.values[:, 0] if fit.task == "regression" else fit.values[:, 0]
        reach = max(np.abs(places).max(), 1.5 * fit.model.values().get("epsilon", 0)) or 1.0
        shown = np.append(places, [-reach, reach] if fit.task == "regression" else [-reach / 2, 0])
    padding, tube = 0.06 * np.ptp(shown), fit.model.values().get("epsilon", 0)
    low, high = shown.min() - padding, shown.max() + padding
    xs = np.union1d(np.linspace(low, high, 300), np.clip([0, 1, -tube, tube], low, high))  # with every kink
    if fit.task == "classification":
        xs = np.union1d(xs, np.clip(np.linspace(-6, 6, 60), low, high))
    curves: dict[str, Array] = {}
    for model in (fit.model, *rivals):
        curves.setdefault(model.loss_name, np.column_stack([xs, _loss(model, fit.task, xs)]))
    paid = _loss(fit.model, fit.task, places)
    total = float((paid * fit.all_loss_weights[rows]).sum())
    roles = np.select([fit.bound[rows, outputs], fit.coef[rows, outputs] != 0], [Role.BOUND, Role.FREE], Role.NONE)
    return Losses(train[rows], np.column_stack([places, paid]), curves, total, roles)


def loss_marks(losses: Losses, fitted: SceneFit, layers: frozenset[str]) -> Marks:
    """With more than two classes, a ring or a cross speaks of the entry's own pair, not of the point in all of them."""
    looks = marks(fitted.scene, fitted, layers).take(losses.rows)
    if len(fitted.fit.pairs) < 2:
        return looks
    roles = np.where(looks.roles != Role.NONE, losses.roles, Role.NONE)
    return replace(looks, roles=roles, wrong=(losses.points[:, 0] < 0) & ("mistakes" in layers))


def _loss(model: Model, task: str, places: Array) -> Array:
    if task == "regression":
        return model.loss(np.zeros(len(places)), places)
    return model.loss(places, np.ones(len(places)))


def draw_losses(ink: Ink, rect: Rect, losses: Losses, fit: Fit) -> Plot:
    """Everything but the points, which go on the plot that it returns."""
    theme, px = ink.theme, ink.theme.px
    (name, own), *rivals = losses.curves.items()
    summed = f"The {name} losses" if fit.loss_weights is None else f"The weighted {name} losses"
    sentences = [losses.note, f"Each point sits on the loss curve at its {_ACROSS[fit.task]}."]
    if fit.threshold:
        sentences.append(f"The loss ignores the threshold, {number(fit.threshold)}, by which the crosses go.")
    if len(fit.pairs) > 1:
        sentences.append("A point appears once for each rival class.")
    rect = draw_heading(ink, rect, f"{summed} add up to {number(losses.total)}", *sentences, share=0.3)
    top, bottom = max(float(own[:, 1].max()), 1e-100), min(float(own[:, 1].min()), 0.0)
    box = Box(float(own[0, 0]), float(own[-1, 0]), bottom - 0.06 * (top - bottom), top + 0.04 * (top - bottom))
    plot = Plot(inside_axes(rect, theme, 28), box)
    if fit.task == "classification" and not fit.threshold:  # with one, each class has a wrong side of its own
        wrong = plot.rect_of(box._replace(right=0))
        ink.box(wrong, colour(theme.alarm, 0.06))
        if wrong.width > px(70):
            ink.text(wrong.right - px(6), wrong.top + px(12), "wrong side", theme.alarm, 11, "right")
    draw_axes(ink, plot, _ACROSS[fit.task], "loss")
    lines = [(name, own, Stroke(theme.ink, 2.0))]
    for (title, curve), pattern in zip(rivals, _RIVAL_DASHES, strict=False):
        lines.append((title, curve, Stroke(theme.muted, 1.3, pattern)))
    x, y = plot.rect.left, plot.rect.top - px(14)
    for title, curve, (tint, width, dash) in lines:
        if not dash or x + px(25) + ink.width_of(title, 11) < rect.right:  # no rival goes unnamed
            with ink.clipped(plot.rect):
                ink.lines([near_pixels(plot, curve)], tint, width, dash)
            ink.lines([np.array([[x, y], [x + px(20), y]])], tint, width, dash)
            x += ink.text(x + px(25), y, title, tint, 11) + px(37)
    return plot
