"""Train and test scores, with the confusion matrix and ROC curve, or predictions against the truth."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import DASHED
from kernel_explorer.drawing.markers import class_dash, draw_marker
from kernel_explorer.drawing.mathematics import with_minus
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour
from kernel_explorer.drawing.words import draw_heading, draw_tag
from kernel_explorer.engine.frame import Request
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.engine.wording import baseline_words
from kernel_explorer.formatting import number
from kernel_explorer.parameters import parse_number, parse_seed
from kernel_explorer.scene.choices import set_threshold
from kernel_explorer.scene.edits import hold_out
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import Listing, PaintContext, View
from kernel_explorer.views.common.marks import marks
from kernel_explorer.views.controls import Button, Caption, ControlList, ControlRow, Dropdown, TextBox
from kernel_explorer.views.gestures import ARROWS, Drag, Editor, Hover, Pointer
from kernel_explorer.views.scores.confusion import DrawnConfusion, draw_confusion
from kernel_explorer.views.scores.figure import Scores, ScoresSettings, compute
from kernel_explorer.views.scores.residuals import residual_box, residual_points

_SHARES = (0.0, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5)
_AS_GIVEN = -1.0
_ZOOMED_RATE = 0.2  # the most false positives that a zoomed ROC curve shows
_FEW_CLASSES = 6  # with more, the confusion matrix takes the room that it needs, and the ROC curves are not named


class DrawnRoc(NamedTuple):
    plot: Plot
    corners: Array  # of the curve
    thresholds: Array  # the one that gives each corner


class ScoresView(View[Scores]):
    listing = Listing("Scores", "Train and test scores.", "Ctrl+8", "Scores", "scores")
    compute = staticmethod(compute)
    settings = ScoresSettings
    narrow_shape = 1.45
    roc: DrawnRoc | None = None
    confusion: DrawnConfusion | None = None

    @staticmethod
    def depends_on(request: Request) -> object:
        return request.fitted

    @staticmethod
    def stands_for(scene: Scene, with_options: bool) -> set[str]:
        return {"split"} if with_options else set()

    def controls(self, editor: Editor, figure: Scores | None) -> ControlList:
        def change(**changes: Any) -> None:
            editor.apply(lambda scene: hold_out(scene, replace(scene.split, **changes)))

        def pick(share: float) -> None:
            if share != _AS_GIVEN:
                change(fraction=share, last=split.last and share > 0)

        scene, split = editor.scene, editor.scene.split
        drawn, given = split.fraction > 0, not split.fraction and bool(scene.data.test.any())
        entries = [(f"{share:.0%}" if share else "none", share) for share in sorted({*_SHARES, split.fraction})]
        if given:
            entries.append(("as given", _AS_GIVEN))
        which = "the points" if split.last else "each class"
        tip = f"Hide this share of {which} from the model, to test it on. Test points are drawn hollow."
        menu = Dropdown("split-share", "Test points", tip, pick, entries, _AS_GIVEN if given else split.fraction, 7)
        order = Dropdown(
            "split-order",
            "Which points",
            f"The last {'by date' if scene.data.chronology is not None else 'rows'} are the fair test of a forecast.",
            lambda last: change(last=last),
            [("at random", False), ("the last", True)],
            split.last,
            characters=0,
            shown=split.last or (drawn and scene.may_be_in_time_order),
        )
        seeded, tip = drawn and not split.last, "Another seed holds out other points."
        seed = TextBox(
            "split-seed",
            "Split seed",
            tip,
            lambda text: change(seed=parse_seed(text)),
            str(split.seed),
            52,
            shown=seeded,
        )
        row = ControlRow([Caption("Hold out"), menu, order, Caption("seed", shown=seeded), seed])
        return [row, _threshold_row(editor)]

    def forget(self) -> None:
        super().forget()
        self.roc = self.confusion = None

    def press(self, pointer: Pointer, editor: Editor) -> Drag | None:
        """The threshold goes to the corner of the ROC curve that is nearest to the pointer."""
        if self.roc is None or not self.roc.plot.rect.adjusted(-8, -8, 8, 8).contains(*pointer.at.tolist()):
            return super().press(pointer, editor)
        plot, curve, thresholds = self.roc

        def drag(to: Pointer) -> None:
            nearest = float(thresholds[np.hypot(*(plot.pixels(curve) - to.at).T).argmin()])
            editor.apply(lambda scene: set_threshold(scene, nearest), merge="threshold")

        drag(pointer)
        return drag

    def hover(self, pointer: Pointer, editor: Editor) -> Hover:
        if self.confusion and (words := self.confusion.words_at(*pointer.at.tolist())):
            return Hover(words)
        return Hover(grab=True) if self.roc and self.roc.plot.contains(pointer.at) else super().hover(pointer, editor)

    def key_pressed(self, name: str, editor: Editor) -> bool:
        """Arrows move the threshold along the curve, a corner at a time."""
        if self.roc is None or name not in ARROWS:
            return False
        thresholds = self.roc.thresholds
        step = 1 if name in ("Right", "Up") else -1
        further = thresholds[step * (editor.scene.threshold - thresholds) > 0][::step]
        if len(further):
            editor.apply(lambda scene: set_threshold(scene, float(further[0])), merge="threshold")
        return True

    def pointer_words(self, editor: Editor) -> str:
        return f"Threshold {number(editor.scene.threshold)}" if self.roc else ""

    def draw(self, context: PaintContext, scores: Scores) -> None:
        ink, theme = context.ink, context.theme
        settings, fitted = context.scene.view.get(ScoresSettings), context.fitted
        if settings.residuals and fitted.fit.task == "regression" and fitted.scene.data.dimension == 1:
            self._draw_residuals(context)
            return
        hint = "" if scores.part == "test" else ink.hint("Hold out some points to get a test score too.")
        remarks = () if settings.brief else (baseline_words(fitted), hint)
        body = draw_heading(ink, context.rect, _headline(fitted), *remarks, share=0.12)
        rates = _rates(context, scores.rates or {})
        numbers = [*scores.headlines, *(rates[:2] if settings.brief else rates)]
        for row in [numbers] if body.width > theme.px(760) else [scores.headlines, numbers[len(scores.headlines) :]]:
            body = _draw_numbers(context, body, row) if row else body
        if context.fitted.fit.task == "regression":
            self._draw_agreement(context, body, scores)
        elif scores.confusion is not None:
            first, second = _rooms(context, body, len(context.fitted.scene.class_names))
            _heading(context, first, f"Confusion on the {scores.part} points")
            self.confusion = draw_confusion(ink, first, scores.confusion, context.fitted.scene.data)
            plot = _draw_roc(context, second, scores) if second else None
            if plot and scores.curves and scores.thresholds is not None:
                ((curve, _),) = scores.curves.values()
                self.roc = DrawnRoc(plot, curve, scores.thresholds)
                _draw_threshold(context, plot, scores.confusion)

    def subject(self, context: PaintContext, scores: Scores | None) -> list[str]:
        rates = [(name, _percent(value)) for name, value in (scores.rates or {}).items()] if scores else []
        said = [f"{caption} {value}" for caption, value in scores.headlines + rates] if scores else []
        return [*said, baseline.removesuffix(".")] if scores and (baseline := baseline_words(context.fitted)) else said

    def _draw_agreement(self, context: PaintContext, rect: Rect, scores: Scores) -> None:
        fitted, theme = context.fitted, context.theme
        pairs = np.column_stack([fitted.scene.targets, fitted.predicted])
        area = inside_axes(rect, theme, 28)
        span = Box.around(np.vstack([pairs, pairs[:, ::-1]]), 0.05)
        plot = Plot(area, span.filling(area.width, area.height))
        _heading(context, rect, "Prediction against truth")
        draw_axes(context.ink, plot, fitted.scene.data.target, "predicted")
        with context.ink.clipped(area):
            ends = np.array([[span.left, span.left], [span.right, span.right]])
            context.ink.lines([plot.pixels(ends)], theme.muted, 1, DASHED)
            self.draw_points(context, area, plot.pixels(pairs), fitted.scene.data.ids, marks(fitted.scene, None))

    def _draw_residuals(self, context: PaintContext) -> None:
        ink, theme, scene = context.ink, context.theme, context.fitted.scene
        rect = draw_heading(ink, context.rect, "The residuals", "A point above the dashed line lies above the curve f.")
        points = residual_points(context.fitted)
        plot = Plot(inside_axes(rect, theme, 8), residual_box(points, scene.targets))
        draw_axes(ink, plot, scene.axis_titles[0], "residual, y − f", dated=(scene.dated_axes[0], False))
        with ink.clipped(plot.rect):
            ink.lines([plot.pixels(np.array([[plot.box.left, 0], [plot.box.right, 0]]))], theme.ink, 1.2, DASHED)
            self.draw_points(context, plot.rect, plot.pixels(points), scene.data.ids, marks(scene, None))


def _threshold_row(editor: Editor) -> ControlRow:
    def typed(text: str) -> None:
        editor.apply(lambda scene: set_threshold(scene, parse_number(text)))

    scene, tip = editor.scene, "The second class is predicted where f is above this. Drag it along the ROC curve."
    box = TextBox("threshold", "Threshold", tip, typed, number(scene.threshold), 62)
    reset = Button(
        "threshold-reset", "Reset", "Put the threshold back to 0.", partial(typed, "0"), enabled=bool(scene.threshold)
    )
    return ControlRow([Caption("Threshold"), box, reset], scene.classes is not None and len(scene.classes) == 2)


def _percent(share: float) -> str:
    return "–" if np.isnan(share) else f"{share:.1%}"


def _headline(fitted: SceneFit) -> str:
    name, score = [*fitted.scores().items()][-1]
    points = "test points" if name == "test" else "training points"
    if fitted.fit.task == "regression":
        return f"The RMSE on the {points} is {number(score.rmse)}"
    verdict = "wrong" if fitted.fit.task == "classification" else "outside"
    return f"{score.wrong:,} of {score.points:,} {points} {'is' if score.wrong == 1 else 'are'} {verdict}"


def _rates(context: PaintContext, rates: dict[str, float]) -> list[tuple[str, str]]:
    names = [with_minus(name) for name in context.fitted.scene.class_names]
    if not rates:
        return []
    captions = (
        [f"Precision for {names[1]}", f"Recall for {names[1]}"]
        if len(names) == 2
        else ["Mean precision", "Mean recall"]
    )
    return list(zip([*captions, "Balanced accuracy"], map(_percent, rates.values()), strict=True))


def _draw_numbers(context: PaintContext, rect: Rect, numbers: list[tuple[str, str]]) -> Rect:
    """A row of captions over values at the top of `rect`, each as wide as it needs. Returns the room left."""
    ink, theme, px = context.ink, context.theme, context.theme.px
    room, columns = rect.width - px(28), max(3, len(numbers))
    widths = np.array([ink.width_of(caption, 11) + px(8) for caption, _ in numbers])
    widths = np.full(len(numbers), room / columns) if columns * widths.max() < room else widths * room / widths.sum()
    lefts = rect.left + px(14) + np.cumsum(widths) - widths
    for x, width, (caption, value) in zip(lefts.tolist(), widths.tolist(), numbers, strict=True):
        ink.text(x, rect.top + px(9), caption, theme.muted, 11, room=width - px(4))
        ink.text(x, rect.top + px(26), value, size=14, bold=True, room=width)
    return rect.below(rect.top + px(40))


def _draw_threshold(context: PaintContext, plot: Plot, matrix: Array) -> None:
    """Where the model stands on its ROC curve."""
    ink, theme, fit = context.ink, context.theme, context.fitted.fit
    positive = int(np.asarray(fit.classes)[1])
    others = matrix.sum() - matrix[positive].sum()
    false_positives = matrix[:, positive].sum() - matrix[positive, positive]
    x, y = plot.pixel(false_positives / others, matrix[positive, positive] / matrix[positive].sum())
    if x > plot.rect.right:  # beyond a zoomed curve
        return
    ink.circle(x, y, 6.5, theme.paper, theme.accent, 2.2)
    ink.circle(x, y, 2, theme.accent)
    text = f"threshold {number(fit.threshold)}"
    half, rect = ink.width_of(text, 11) / 2 + theme.px(7), plot.rect
    across, down = min(x + half + theme.px(8), rect.right - half), min(y + theme.px(17), rect.bottom - theme.px(32))
    draw_tag(ink, max(across, rect.left + half), down, text, theme.accent)


def _heading(context: PaintContext, rect: Rect, text: str) -> None:
    px = context.theme.px
    context.ink.text(rect.left + px(14), rect.top + px(12), text, bold=True, room=rect.width - px(28))


def _rooms(context: PaintContext, body: Rect, classes: int) -> tuple[Rect, Rect | None]:
    """For the confusion matrix, and for the ROC curves if enough is left."""
    if context.scene.view.get(ScoresSettings).roc == "none":
        return body._replace(height=min(body.height, body.width)), None
    if body.width > 1.4 * body.height:
        first = body.adjusted(0, 0, -body.width / 2, 0)
        second = body.adjusted(first.width, 0, 0, 0)
    else:
        first = body.adjusted(0, 0, 0, -body.height * 0.55)
        second = body.below(first.bottom)
    cramped = classes > _FEW_CLASSES and min(first.width, first.height) < context.theme.px(340)
    return (body, None) if cramped else (first, second)


def _draw_roc(context: PaintContext, rect: Rect, scores: Scores) -> Plot | None:
    ink, theme, classes = context.ink, context.theme, context.fitted.scene.data.classes
    title = "ROC curve"
    if rect.width > theme.px(330):
        title += ink.hint(": drag the threshold along it")
    _heading(context, rect, title if len(context.fitted.fit.pairs) == 1 else "ROC, each class against the rest")
    area = inside_axes(rect, theme, 30)
    area = area._replace(height=min(area.height, area.width))
    if not scores.curves:
        ink.paragraph(area, f"It needs {scores.part} points of two classes.", theme.muted)
        return None
    zoomed = context.scene.view.get(ScoresSettings).roc == "left" and len(scores.curves) == 1
    right = _ZOOMED_RATE if zoomed else 1.0
    plot = Plot(area, Box(-0.02 * right, 1.02 * right, -0.03, 1.03))
    draw_axes(ink, plot, "false positive rate", "recall")
    ink.lines([plot.pixels(np.array([[0, 0], [right, right]]))], theme.faint, 1, DASHED)
    if len(context.fitted.scene.class_names) > _FEW_CLASSES:
        _draw_many_curves(context, plot, scores.curves)
        return plot
    step = min(theme.px(17), (area.height - theme.px(12)) / len(scores.curves))
    for i, (style, (curve, under)) in enumerate(reversed(scores.curves.items())):
        dash = class_dash(theme, style) if len(scores.curves) > 1 else None
        with ink.clipped(area):
            ink.lines([plot.pixels(curve)], theme.classes[style], 2, dash)
        x, y = area.right - theme.px(12), area.bottom - theme.px(13) - i * step
        draws_dash = theme.grey and len(scores.curves) > 1
        if draws_dash:
            ink.line(x - theme.px(30), y, x - theme.px(7), y, theme.classes[style], 2, class_dash(theme, style))
        draw_marker(ink, x, y, 4, style)
        if draws_dash:
            x -= theme.px(24)
        ink.text(x - theme.px(11), y, f"{classes[style][:18]}: area {_area_text(under)}", None, 11, "right")
    return plot


def _draw_many_curves(context: PaintContext, plot: Plot, curves: dict[int, tuple[Array, float]]) -> None:
    """Only the class with the least area is picked out."""
    ink, theme, classes = context.ink, context.theme, context.fitted.scene.data.classes
    worst = min(curves, key=lambda index: curves[index][1])
    ink.lines([plot.pixels(curve) for curve, _ in curves.values()], colour(theme.muted, 0.6))
    ink.lines([plot.pixels(curves[worst][0])], theme.accent, 2)
    x, y, room = plot.rect.right - theme.px(10), plot.rect.bottom - theme.px(13), plot.rect.width - theme.px(20)
    mean = float(np.mean([under for _, under in curves.values()]))
    ink.text(x, y - theme.px(17), f"mean area {_area_text(mean)}", None, 11, "right", room=room)
    least = f"least {_area_text(curves[worst][1])}, for {with_minus(classes[worst][:18])}"
    ink.text(x, y, least if curves[worst][1] < 1 - 1e-12 else "for every class", theme.accent, 11, "right", room=room)


def _area_text(area: float) -> str:
    return f"{min(area, 0.999) if area < 1 - 1e-12 else 1.0:.3f}"  # 1.000 would claim that no pair is out of order
