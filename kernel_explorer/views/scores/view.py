"""Train and test scores, with the confusion matrix and ROC curve, or predictions against the truth."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.metrics import confusion, roc
from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import label_order
from kernel_explorer.drawing.ink import DASHED
from kernel_explorer.drawing.markers import draw_marker
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.engine.scene_fit import SceneFit, Score
from kernel_explorer.formatting import number
from kernel_explorer.parameters import parse_seed
from kernel_explorer.scene.edits import hold_out
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import Listing, PaintContext, View
from kernel_explorer.views.common.marks import marks
from kernel_explorer.views.controls import Caption, ControlList, ControlRow, Dropdown, TextBox
from kernel_explorer.views.gestures import Editor

_SHARES = (0.0, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5)
_AS_GIVEN = -1.0


@dataclass(frozen=True, eq=False)
class Scores:
    headlines: list[tuple[str, str]]  # caption, value
    part: str  # which points the charts are about: test, or else training
    rows: Array
    confusion: Array | None = None
    curves: dict[int, tuple[Array, float]] | None = None  # ROC curve and area, by class index


def _worded(score: Score, task: str) -> list[tuple[str, str]]:
    if task == "regression":
        return [("R²", "–" if np.isnan(score.r_squared) else number(score.r_squared)), ("RMSE", number(score.rmse))]
    return [("accuracy" if task == "classification" else "inside", f"{1 - score.wrong / score.points:.1%}")]


def _roc_curves(fitted: SceneFit, rows: Array) -> dict[int, tuple[Array, float]]:
    """Of the positive class or, with more than two, of each against the rest by its narrowest pairwise lead."""
    classes = np.asarray(fitted.fit.classes)
    leads = np.full((len(rows), len(classes)), np.inf)
    for values, (negative, positive) in zip(fitted.values[rows].T, fitted.fit.pairs, strict=True):
        leads[:, positive] = np.minimum(leads[:, positive], values)
        leads[:, negative] = np.minimum(leads[:, negative], -values)
    curves = {}
    for i in range(len(classes) == 2, len(classes)):
        members = fitted.scene.data.targets[rows] == classes[i]
        if 0 < members.sum() < len(rows):
            curves[int(classes[i])] = roc(members, leads[:, i])
    return curves


class ScoresView(View[Scores]):
    listing = Listing("Scores", "Train and test scores.", "Ctrl+8", "Scores", "scores")

    @staticmethod
    def depends_on(request: Request) -> object:
        return request.fitted

    @staticmethod
    def compute(request: Request) -> Iterator[Scores]:
        fitted, data = request.fitted, request.fitted.scene.data
        if not fitted.fit.has_model:
            raise Unavailable(fitted.fit.message)
        scores, task = fitted.scores().items(), fitted.fit.task
        headlines = [
            (f"{name.title()} {what}", value) for name, score in scores for what, value in _worded(score, task)
        ]
        part, rows = ("test", np.flatnonzero(data.test)) if data.test.any() else ("training", data.train)
        if task != "classification":
            yield Scores(headlines, part, rows)
            return
        matrix = confusion(data.targets[rows], fitted.predicted[rows], len(data.classes))
        yield Scores(headlines, part, rows, matrix, _roc_curves(fitted, rows))

    @staticmethod
    def stands_for(scene: Scene, with_options: bool) -> set[str]:
        return {"split"} if with_options else set()

    def controls(self, editor: Editor, figure: Scores | None) -> ControlList:
        def pick(share: float) -> None:
            if share != _AS_GIVEN:
                editor.apply(lambda scene: hold_out(scene, replace(scene.split, fraction=share)))

        def reseed(text: str) -> None:
            editor.apply(lambda scene: hold_out(scene, replace(scene.split, seed=parse_seed(text))))

        split = editor.scene.split
        drawn, given = split.fraction > 0, not split.fraction and bool(editor.scene.data.test.any())
        entries = [(f"{share:.0%}" if share else "none", share) for share in sorted({*_SHARES, split.fraction})]
        entries += [("as given", _AS_GIVEN)] * given
        tip = "Hide this share of each class from the model, to test it on. Test points are drawn hollow."
        menu = Dropdown("split-share", "Test points", tip, pick, entries, _AS_GIVEN if given else split.fraction, 7)
        tip = "Another seed holds out other points."
        seed = TextBox("split-seed", "Split seed", tip, reseed, str(split.seed), 52, shown=drawn)
        return [ControlRow([Caption("Hold out"), menu, Caption("seed", shown=drawn), seed])]

    def draw(self, context: PaintContext, scores: Scores) -> None:
        ink, theme = context.ink, context.theme
        rect = context.rect.adjusted(theme.px(14), theme.px(10), -theme.px(14), 0)
        width = rect.width / max(2, len(scores.headlines))
        for i, (caption, value) in enumerate(scores.headlines):
            x, size = rect.left + i * width, 24 if width > theme.px(130) else 17
            ink.text(x, rect.top + theme.px(10), caption, theme.muted, 11, room=width)
            ink.text(x, rect.top + theme.px(34), value, size=size, bold=True, room=width)
        if len(scores.headlines) == 1:
            hint = "Hold out some points to get a test score too."
            ink.paragraph(rect.adjusted(width, theme.px(4), 0, 0), hint, theme.muted, 11)
        body = context.rect.adjusted(0, theme.px(68), 0, 0)
        if context.fitted.fit.task == "regression":
            self._draw_agreement(context, body, scores)
        elif scores.confusion is not None:
            wide = body.width > 1.2 * body.height
            first = body.adjusted(0, 0, -body.width / 2, 0) if wide else body.adjusted(0, 0, 0, -body.height * 0.55)
            second = body.adjusted(first.width, 0, 0, 0) if wide else body.adjusted(0, first.height, 0, 0)
            _draw_confusion(context, first, scores.confusion, scores.part)
            _draw_roc(context, second, scores)

    def subject(self, context: PaintContext, scores: Scores | None) -> list[str]:
        return [f"{caption} {value}" for caption, value in scores.headlines] if scores else []

    def _draw_agreement(self, context: PaintContext, rect: Rect, scores: Scores) -> None:
        fitted, theme = context.fitted, context.theme
        pairs = np.column_stack([fitted.scene.targets, fitted.predicted])
        area = inside_axes(rect, theme, 28)
        span = Box.around(np.vstack([pairs, pairs[:, ::-1]]), 0.05)
        plot = Plot(area, span.filling(area.width, area.height))
        _heading(context, rect, "Prediction against truth")
        draw_axes(context.ink, plot, fitted.scene.data.target, "predicted")
        with context.ink.clipped(area):
            ends = np.array([[span.left] * 2, [span.right] * 2])
            context.ink.lines([plot.pixels(ends)], theme.muted, 1, DASHED)
            self.draw_points(context, area, plot.pixels(pairs), fitted.scene.data.ids, marks(fitted.scene, None))


def _heading(context: PaintContext, rect: Rect, text: str) -> None:
    px = context.theme.px
    context.ink.text(rect.left + px(14), rect.top + px(12), text, bold=True, room=rect.width - px(28))


def _draw_confusion(context: PaintContext, rect: Rect, matrix: Array, part: str) -> None:
    ink, theme, classes = context.ink, context.theme, context.fitted.scene.data.classes
    order = [i for i in label_order(classes) if matrix[i].any() or matrix[:, i].any()]
    _heading(context, rect, f"Confusion on the {part} points")
    names = min(theme.px(100), max(ink.width_of(classes[i], 11) for i in order)) + theme.px(26)
    grid = rect.adjusted(theme.px(36) + names, theme.px(62), -theme.px(14), -theme.px(6))
    width, height = min(grid.width / len(order), theme.px(200)), min(grid.height / len(order), theme.px(160))
    ink.text(grid.left + width * len(order) / 2, grid.top - theme.px(28), "predicted", theme.muted, 11, "centre")
    ink.upright(rect.left + theme.px(20), grid.top + height * len(order) / 2, "true", theme.muted, 11, 100)
    for row, truth in enumerate(order):
        x, y = grid.left + (row + 0.5) * width, grid.top + (row + 0.5) * height
        draw_marker(ink, x, grid.top - theme.px(10), 4.5, truth)
        draw_marker(ink, grid.left - theme.px(10), y, 4.5, truth)
        ink.text(grid.left - theme.px(21), y, classes[truth], None, 11, "right", room=names - theme.px(24))
        for column, predicted in enumerate(order):
            count = int(matrix[truth, predicted])
            cell = Rect(grid.left + column * width, grid.top + row * height, width, height).adjusted(1, 1, -1, -1)
            tint = colour(
                theme.good if row == column else theme.alarm, 0.1 + 0.35 * count / max(1, matrix[truth].sum())
            )
            ink.box(cell, tint if count else theme.grid, radius=4)
            size = 14 if min(height, width / 2) > theme.px(22) else 9
            ink.text(cell.centre_x, cell.centre_y, str(count), None if count else theme.muted, size, "centre")


def _draw_roc(context: PaintContext, rect: Rect, scores: Scores) -> None:
    ink, theme, classes = context.ink, context.theme, context.fitted.scene.data.classes
    _heading(context, rect, "ROC curve" if len(context.fitted.fit.pairs) == 1 else "ROC, each class against the rest")
    area = inside_axes(rect, theme, 30)
    area = area._replace(height=min(area.height, area.width))
    if not scores.curves:
        ink.paragraph(area, f"It needs {scores.part} points of two classes.", theme.muted)
        return
    plot = Plot(area, Box(-0.02, 1.02, -0.03, 1.03))
    draw_axes(ink, plot, "false positive rate", "true positive rate")
    ink.lines([plot.pixels(np.array([[0, 0], [1, 1]]))], theme.faint, 1, DASHED)
    step = min(theme.px(17), (area.height - theme.px(12)) / len(scores.curves))
    for i, (style, (curve, under)) in enumerate(reversed(scores.curves.items())):
        ink.lines([plot.pixels(curve)], theme.classes[style], 2)
        x, y = area.right - theme.px(12), area.bottom - theme.px(13) - i * step
        draw_marker(ink, x, y, 4, style)
        shown = min(under, 0.999) if under < 1 - 1e-12 else 1.0  # 1.000 would claim that no pair is out of order
        ink.text(x - theme.px(11), y, f"{classes[style][:18]}: area {shown:.3f}", None, 11, "right")
