"""The solver at work, and the loss plot."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QWidget

from kernel_explorer.arrays import Array
from kernel_explorer.engine.figures.solver import SolverStep
from kernel_explorer.engine.losses import Losses
from kernel_explorer.engine.wording import describe_point
from kernel_explorer.formatting import counted, number
from kernel_explorer.gui.controls.player import Player, go_to, position
from kernel_explorer.gui.document import Document
from kernel_explorer.gui.layers.ink import DOTTED
from kernel_explorer.gui.layers.losses import draw_losses
from kernel_explorer.gui.layers.notices import draw_tag
from kernel_explorer.gui.layers.plot import Plot
from kernel_explorer.gui.layers.points import marks
from kernel_explorer.gui.layers.progress import along, draw_alphas, draw_counts, draw_objectives, draw_step_axis
from kernel_explorer.gui.layers.sketch import draw_sketch, near_pixels
from kernel_explorer.gui.theme import colour
from kernel_explorer.gui.views.base import Drag, Hover, Pointer, Sheet, View
from kernel_explorer.scene.settings.solver import SolverSettings


class SolverView(View):
    settings = SolverSettings

    def __init__(self) -> None:
        super().__init__()
        self._step: SolverStep | None = None
        self._charts: list[QRectF] = []

    def paint(self, sheet: Sheet) -> None:
        self._step, self._charts = None, []
        super().paint(sheet)

    def draw(self, sheet: Sheet) -> None:
        figure: SolverStep | Losses = sheet.figure
        if isinstance(figure, SolverStep):
            self._draw_step(sheet, figure)
            return
        scene, plot = sheet.fitted.scene, draw_losses(sheet.ink, sheet.rect, figure, sheet.fitted.fit)
        looks = marks(scene, sheet.fitted, sheet.scene.view.layers).take(figure.rows)
        self.draw_points(sheet, plot.rect, plot.pixels(figure.points), scene.data.ids[figure.rows], looks)

    def controls(self, document: Document) -> list[QWidget]:
        return [Player(document)]

    def press(self, pointer: Pointer, document: Document) -> Drag | None:
        """Dragging across a chart scrubs."""
        figure, chart = self._step, self._chart_at(pointer.at)
        if figure is None or chart is None:
            return super().press(pointer, document)

        def drag(to: Pointer) -> None:
            go_to(document, figure, _step_at(figure, chart, to.at))

        drag(pointer)
        return drag

    def hover(self, pointer: Pointer, document: Document) -> Hover:
        figure, chart, point = self._step, self._chart_at(pointer.at), self.point_at(pointer.at)
        if figure and chart:
            moves = figure.trace.moves[_step_at(figure, chart, pointer.at)]
            return Hover([f"Click to go to step {moves:,}."])
        if figure is None or point is None:
            return super().hover(pointer, document)
        fitted = figure.now.fitted
        lines = describe_point(fitted, int(fitted.scene.rows((point,))[0]))
        return Hover(lines if figure.finished else lines[:-1], frozenset({point}))  # its role is not settled yet

    def key(self, name: str, document: Document) -> bool:
        move = {"Left": -1, "Right": 1, "Shift+Left": -10, "Shift+Right": 10}.get(name)
        if move and self._step:
            go_to(document, self._step, position(document, self._step) + move)
        return bool(move and self._step)

    def _chart_at(self, pixel: Array) -> QRectF | None:
        return next((chart for chart in self._charts if chart.adjusted(-4, -4, 4, 4).contains(*pixel.tolist())), None)

    def _draw_step(self, sheet: Sheet, figure: SolverStep) -> None:
        ink, theme, px = sheet.ink, sheet.theme, sheet.theme.px
        inner = sheet.rect.adjusted(px(14), px(6), -px(14), -px(4))
        ink.paragraph(inner, _caption(figure), theme.muted)
        lines = max(len(ink.wrapped(_caption(figure), inner.width())), 1 if inner.width() > px(760) else 2)
        picture, charts = _arranged(inner.adjusted(0, lines * ink.leading() + px(6), 0, 0), sheet)
        if picture:
            with ink.clipped(picture):
                self._draw_picture(sheet, picture, figure)
            ink.box(picture, None, theme.line)
        draw_alphas(ink, charts[0], figure)
        draw_step_axis(ink, charts[3], figure)
        self._step, self._charts = (
            figure,
            [draw_objectives(ink, charts[1], figure), draw_counts(ink, charts[2], figure)],
        )

    def _draw_picture(self, sheet: Sheet, rect: QRectF, figure: SolverStep) -> None:
        ink, theme, fitted, goal = sheet.ink, sheet.theme, figure.now.fitted, figure.goal
        scene, layers = fitted.scene, sheet.scene.view.layers
        plot = Plot(rect, sheet.scene.view.visible(rect.width(), rect.height()))
        draw_sketch(ink, plot, figure.now, layers)
        if not figure.finished and goal.fitted.fit.status == "optimal":
            lines = goal.surface.boundary if goal.surface else [] if goal.curve is None else [goal.curve]
            ink.lines((near_pixels(plot, line) for line in lines), theme.muted, 1.5, DOTTED)
        pixels = plot.pixels(scene.positions)
        radius = self.draw_points(sheet, rect, pixels, scene.data.ids, marks(scene, fitted, layers))
        if figure.now.curve is not None and len(pixels) > 300:  # or the crowd of points would bury it
            draw_sketch(ink, plot, figure.now, layers & {"boundary"})
        if not figure.finished:
            pair = pixels[_pair(figure)]
            ink.lines([pair], colour(theme.accent, 0.7), 1.5)
            for x, y in pair.tolist():
                ink.circle(x, y, 2 * radius + 4, colour(theme.accent, 0.25), theme.accent, 2.2)
        text = "finished" if figure.finished else "unfinished"
        x = rect.left() + ink.width_of(text, 11) / 2 + theme.px(11)
        draw_tag(ink, x, rect.top() + theme.px(15), text, theme.good if figure.finished else theme.alarm)


def _step_at(figure: SolverStep, chart: QRectF, pixel: Array) -> int:
    return int(np.abs(along(figure) - (pixel[0] - chart.left()) / chart.width()).argmin())


def _pair(figure: SolverStep) -> Array:
    """The rows of the scene that the latest move changed."""
    pair = figure.trace.pairs[figure.step]
    return figure.now.fitted.scene.data.train[pair[pair >= 0]]


def _arranged(rect: QRectF, sheet: Sheet) -> tuple[QRectF | None, list[QRectF]]:
    """The picture, if the data has one; and beside or below it, the three charts and their axis."""
    gap, picture = sheet.theme.px(12), None
    if sheet.fitted.scene.data.dimension in (1, 2):
        if rect.width() > 1.15 * rect.height():
            width = max(0.45 * rect.width(), min(0.62 * rect.width(), rect.width() - sheet.theme.px(185)))
            picture, rect = QRectF(rect.left(), rect.top(), width, rect.height()), rect.adjusted(width + gap, 0, 0, 0)
        else:
            height = 0.47 * rect.height()
            picture, rect = (
                QRectF(rect.left(), rect.top(), rect.width(), height),
                rect.adjusted(0, height + gap / 2, 0, 0),
            )
        width = float(np.clip(picture.width(), 8, 2.5 * max(picture.height(), 8)))
        picture.setSize(picture.size().expandedTo(QRectF(0, 0, 8, 8).size()))
        picture = QRectF(picture.left(), picture.top(), width, min(picture.height() - 4, 1.5 * width))
    tops = [*(rect.top() + (rect.height() - gap) * np.array([0, 0.3, 0.7, 1])), rect.bottom() - gap / 4]
    return picture, [QRectF(rect.left(), tops[i], rect.width(), tops[i + 1] - tops[i]) for i in range(4)]


def _caption(figure: SolverStep) -> str:
    trace, fit = figure.trace, figure.now.fitted.fit
    moves, total, by_mistakes = int(trace.moves[figure.step]), int(trace.moves[-1]), fit.model.sequential
    noun, name = "mistake" if by_mistakes else "step", "β" if fit.task == "regression" else "α"
    if figure.finished:
        if by_mistakes:
            return f"Finished after {counted(total, noun)}: every point is on its own side."
        if not fit.valid_kernel:
            return f"Finished after {counted(total, noun)}, at a stationary point: the kernel is indefinite."
        return f"Finished after {counted(total, noun)}: primal and dual meet, which proves this is the optimum."
    if moves == total and not trace.running:
        after = "the classes are not separated" if by_mistakes else "SMO needs more. The canvas uses a faster method"
        return f"Unfinished after {counted(total, noun)}: {after}."
    if not moves:
        plan = (
            "Each mistake adds 1 to that point's α"
            if by_mistakes
            else f"Each SMO step improves {'a pair' if fit.model.values()['intercept'] else 'one'} of them"
        )
        return f"Unfinished: every {name} starts at 0. {plan}."
    count, rows = f"{noun} {moves:,} of {'at least ' * trace.running}{total:,}", _pair(figure)
    values = figure.now.fitted.coef[rows, 0]
    changed = " and ".join(
        f"point {row} to {number(v if name == 'β' else abs(v))}" for row, v in zip(rows, values, strict=True)
    )
    return f"Unfinished, at {count}: it set the {name} of {changed}."
