"""Train and test scores, with the confusion matrix and ROC curve, or predictions against the truth."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QWidget

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import label_order
from kernel_explorer.engine.figures.scores import Scores
from kernel_explorer.gui.controls.split import SplitControl
from kernel_explorer.gui.document import Document
from kernel_explorer.gui.layers.ink import DASHED
from kernel_explorer.gui.layers.plot import Plot, draw_axes, inside_axes
from kernel_explorer.gui.layers.points import draw_marker, marks
from kernel_explorer.gui.theme import colour
from kernel_explorer.gui.views.base import Sheet, View


class ScoresView(View):
    def controls(self, document: Document) -> list[QWidget]:
        return [SplitControl(document)]

    def draw(self, sheet: Sheet) -> None:
        scores: Scores = sheet.figure
        ink, theme = sheet.ink, sheet.theme
        rect = sheet.rect.adjusted(theme.px(14), theme.px(10), -theme.px(14), 0)
        width = rect.width() / max(2, len(scores.headlines))
        for i, (caption, value) in enumerate(scores.headlines):
            x, size = rect.left() + i * width, 24 if width > theme.px(130) else 17
            ink.text(x, rect.top() + theme.px(10), caption, theme.muted, 11, room=width)
            ink.text(x, rect.top() + theme.px(34), value, size=size, bold=True, room=width)
        if len(scores.headlines) == 1:
            hint = "Hold out some points to get a test score too."
            ink.paragraph(rect.adjusted(width, theme.px(4), 0, 0), hint, theme.muted, 11)
        body = sheet.rect.adjusted(0, theme.px(68), 0, 0)
        if sheet.fitted.fit.task == "regression":
            self._draw_agreement(sheet, body, scores)
        elif scores.confusion is not None:
            wide = body.width() > 1.2 * body.height()
            first = body.adjusted(0, 0, -body.width() / 2, 0) if wide else body.adjusted(0, 0, 0, -body.height() * 0.55)
            second = body.adjusted(first.width(), 0, 0, 0) if wide else body.adjusted(0, first.height(), 0, 0)
            _draw_confusion(sheet, first, scores.confusion, scores.part)
            _draw_roc(sheet, second, scores)

    def _draw_agreement(self, sheet: Sheet, rect: QRectF, scores: Scores) -> None:
        fitted, theme = sheet.fitted, sheet.theme
        pairs = np.column_stack([fitted.scene.targets, fitted.predicted])
        area = inside_axes(rect, theme, 28)
        span = Box.around(np.vstack([pairs, pairs[:, ::-1]]), 0.05)
        plot = Plot(area, span.filling(area.width(), area.height()))
        _heading(sheet, rect, "Prediction against truth")
        draw_axes(sheet.ink, plot, fitted.scene.data.target, "predicted")
        with sheet.ink.clipped(area):
            ends = np.array([[span.left] * 2, [span.right] * 2])
            sheet.ink.lines([plot.pixels(ends)], theme.muted, 1, DASHED)
            self.draw_points(sheet, area, plot.pixels(pairs), fitted.scene.data.ids, marks(fitted.scene, None))


def _heading(sheet: Sheet, rect: QRectF, text: str) -> None:
    px = sheet.theme.px
    sheet.ink.text(rect.left() + px(14), rect.top() + px(12), text, bold=True, room=rect.width() - px(28))


def _draw_confusion(sheet: Sheet, rect: QRectF, matrix: Array, part: str) -> None:
    ink, theme, classes = sheet.ink, sheet.theme, sheet.fitted.scene.data.classes
    order = [i for i in label_order(classes) if matrix[i].any() or matrix[:, i].any()]
    _heading(sheet, rect, f"Confusion on the {part} points")
    names = min(theme.px(100), max(ink.width_of(classes[i], 11) for i in order)) + theme.px(26)
    grid = rect.adjusted(theme.px(36) + names, theme.px(62), -theme.px(14), -theme.px(6))
    width, height = min(grid.width() / len(order), theme.px(200)), min(grid.height() / len(order), theme.px(160))
    ink.text(grid.left() + width * len(order) / 2, grid.top() - theme.px(28), "predicted", theme.muted, 11, "centre")
    ink.upright(rect.left() + theme.px(20), grid.top() + height * len(order) / 2, "true", theme.muted, 11, 100)
    for row, truth in enumerate(order):
        x, y = grid.left() + (row + 0.5) * width, grid.top() + (row + 0.5) * height
        draw_marker(ink, x, grid.top() - theme.px(10), 4.5, truth)
        draw_marker(ink, grid.left() - theme.px(10), y, 4.5, truth)
        ink.text(grid.left() - theme.px(21), y, classes[truth], None, 11, "right", room=names - theme.px(24))
        for column, predicted in enumerate(order):
            count = int(matrix[truth, predicted])
            cell = QRectF(grid.left() + column * width, grid.top() + row * height, width, height).adjusted(1, 1, -1, -1)
            tint = colour(
                theme.good if row == column else theme.alarm, 0.1 + 0.35 * count / max(1, matrix[truth].sum())
            )
            ink.box(cell, tint if count else theme.grid, radius=4)
            size = 14 if min(height, width / 2) > theme.px(22) else 9
            ink.text(cell.center().x(), cell.center().y(), str(count), None if count else theme.muted, size, "centre")


def _draw_roc(sheet: Sheet, rect: QRectF, scores: Scores) -> None:
    ink, theme, classes = sheet.ink, sheet.theme, sheet.fitted.scene.data.classes
    _heading(sheet, rect, "ROC curve" if len(sheet.fitted.fit.pairs) == 1 else "ROC, each class against the rest")
    area = inside_axes(rect, theme, 30)
    area.setHeight(min(area.height(), area.width()))
    if not scores.curves:
        ink.paragraph(area, f"It needs {scores.part} points of two classes.", theme.muted)
        return
    plot = Plot(area, Box(-0.02, 1.02, -0.03, 1.03))
    draw_axes(ink, plot, "false positive rate", "true positive rate")
    ink.lines([plot.pixels(np.array([[0, 0], [1, 1]]))], theme.faint, 1, DASHED)
    step = min(theme.px(17), (area.height() - theme.px(12)) / len(scores.curves))
    for i, (style, (curve, under)) in enumerate(reversed(scores.curves.items())):
        ink.lines([plot.pixels(curve)], theme.classes[style], 2)
        x, y = area.right() - theme.px(12), area.bottom() - theme.px(13) - i * step
        draw_marker(ink, x, y, 4, style)
        shown = min(under, 0.999) if under < 1 - 1e-12 else 1.0  # 1.000 would claim that no pair is out of order
        ink.text(x - theme.px(11), y, f"{classes[style][:18]}: area {shown:.3f}", None, 11, "right")
