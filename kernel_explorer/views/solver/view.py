"""The solver at work, and the loss plot."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import DOTTED
from kernel_explorer.drawing.plot import Plot, near_pixels
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour
from kernel_explorer.drawing.words import draw_heading, draw_tag, draw_verdict
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.engine.wording import describe_point, item_label
from kernel_explorer.formatting import counted, number
from kernel_explorer.views.base import Listing, PaintContext, View
from kernel_explorer.views.common.marks import marks
from kernel_explorer.views.common.thumbnail import draw_thumbnail
from kernel_explorer.views.controls import ControlList
from kernel_explorer.views.gestures import ARROWS, Drag, Editor, Hover, Pointer
from kernel_explorer.views.solver.by_hand import HandDual, HandPrimal, hand_dual, hand_primal
from kernel_explorer.views.solver.charts import along, draw_alphas, draw_counts, draw_objectives, draw_step_axis
from kernel_explorer.views.solver.dual_page import draw_dual, push
from kernel_explorer.views.solver.figure import SolverFigure, SolverStep, compute, depends_on
from kernel_explorer.views.solver.losses import Losses, draw_losses, loss_marks
from kernel_explorer.views.solver.player import StepPlayer, go_to, position
from kernel_explorer.views.solver.primal_page import FOOT, TIP, draw_primal, grip, handles, move_handle, press_primal
from kernel_explorer.views.solver.settings import SolverSettings


class DrawnPrimal(NamedTuple):
    plot: Plot
    figure: HandPrimal


class DrawnDual(NamedTuple):
    tracks: list[Rect]  # of the sliders
    figure: HandDual
    ids: Array  # of the sliders' points


class SolverView(View[SolverFigure]):
    listing = Listing("Solver", "Step through the solver, or be the solver.", "Ctrl+5", "Solver", "solver")
    compute = staticmethod(compute)
    depends_on = staticmethod(depends_on)
    settings = SolverSettings
    has_axes = False
    narrow_shape = 1.35

    def __init__(self) -> None:
        super().__init__()
        self._step: SolverStep | None = None
        self._charts: list[Rect] = []
        self.player = StepPlayer()
        self.primal: DrawnPrimal | None = None
        self.dual: DrawnDual | None = None
        self._chosen: int | None = None  # the α that the keys move

    def forget(self) -> None:
        super().forget()
        self._step, self._charts, self.primal, self.dual = None, [], None, None

    def draw(self, context: PaintContext, figure: SolverFigure) -> None:
        match figure:
            case SolverStep():
                if threshold := context.fitted.fit.threshold:
                    note = f"The solver aims at f = 0. The threshold, {number(threshold)}, comes after it."
                    context = replace(context, rect=draw_verdict(context.ink, context.rect, note, context.theme.muted))
                self._draw_step(context, figure)
            case HandPrimal():
                self.primal = DrawnPrimal(draw_primal(self, context, figure), figure)
            case HandDual():
                ids = context.fitted.scene.data.ids[figure.problem.rows]
                self.dual = DrawnDual(draw_dual(self, context, figure, self._chosen), figure, ids)
            case _:
                self._draw_losses(context, figure)

    @staticmethod
    def status(fitted: SceneFit, figure: SolverFigure) -> str:
        match figure:
            case SolverStep() if not figure.finished:
                steps = f"step {int(figure.trace.moves[figure.step]):,} of {int(figure.trace.moves[-1]):,}"
                return (
                    f"{steps} · {counted(int(figure.trace.support_counts[figure.step]), 'support vector')} · unfinished"
                )
            case HandPrimal():
                broken = counted(int(figure.violated.sum()), "constraint")
                return f"your w · ‖w‖ = {number(float(np.hypot(*figure.w)))} · {broken} broken"
            case HandDual():
                return f"your α's · {int(np.count_nonzero(figure.alphas))} above 0 · dual {number(figure.objective, 4)}"
        return ""

    def subject(self, context: PaintContext, figure: SolverFigure | None) -> list[str]:
        return [f"the dual is {number(figure.objective, 4)}"] if isinstance(figure, HandDual) else []

    def _draw_losses(self, context: PaintContext, figure: Losses) -> None:
        if context.scene.view.get(SolverSettings).bare:
            figure = replace(figure, curves=dict([next(iter(figure.curves.items()))]))
        scene, plot = context.fitted.scene, draw_losses(context.ink, context.rect, figure, context.fitted.fit)
        looks = loss_marks(figure, context.fitted, context.scene.view.layers)
        self.draw_points(context, plot.rect, plot.pixels(figure.points), scene.data.ids[figure.rows], looks)

    def controls(self, editor: Editor, figure: SolverFigure | None) -> ControlList:
        return [self.player.controls(editor, figure if isinstance(figure, SolverStep) else None)]

    def press(self, pointer: Pointer, editor: Editor) -> Drag | None:
        """Dragging across a chart scrubs."""
        if self.primal and (held := press_primal(*self.primal, pointer, editor)):
            return held
        if self.dual and (index := self._slider_at(pointer.at)) is not None:
            (tracks, dual, ids), self._chosen = self.dual, None

            def slide(to: Pointer) -> None:
                push(editor, dual, ids, index, dual.most * (to.at[0] - tracks[index].left) / tracks[index].width)

            slide(pointer)
            return slide
        figure, chart = self._step, self._chart_at(pointer.at)
        if figure is None or chart is None:
            return super().press(pointer, editor)

        def drag(to: Pointer) -> None:
            go_to(editor, figure, _step_at(figure, chart, to.at))

        drag(pointer)
        return drag

    def hover(self, pointer: Pointer, editor: Editor) -> Hover:
        if self.primal or self.dual:  # the solver's own α and f would give the answer away
            grab = self._slider_at(pointer.at) if self.primal is None else grip(*self.primal, pointer, editor)
            return Hover(ids=super().hover(pointer, editor).ids, grab=grab is not None)
        figure, chart, point = self._step, self._chart_at(pointer.at), self.point_at(pointer.at)
        if figure and chart:
            moves = figure.trace.moves[_step_at(figure, chart, pointer.at)]
            return Hover([f"Click to go to step {moves:,}."])
        if figure is None or point is None:
            return super().hover(pointer, editor)
        fitted = figure.now.fitted
        lines = describe_point(fitted, int(fitted.scene.rows((point,))[0]))
        return Hover(lines if figure.finished else lines[:-1], frozenset({point}))  # its role is not settled yet

    def key_pressed(self, name: str, editor: Editor) -> bool:
        if (self.primal or self.dual) and (arrow := ARROWS.get(name.removeprefix("Shift+"))):
            self._nudge(np.array(arrow), name.startswith("Shift+"), editor)
            return True
        move = {"Left": -1, "Right": 1, "Shift+Left": -10, "Shift+Right": 10}.get(name)
        if move and self._step:
            go_to(editor, self._step, position(editor, self._step) + move)
        return bool(move and self._step)

    def blur(self) -> None:
        self._chosen = None

    def _nudge(self, arrow: Array, shift: bool, editor: Editor) -> None:
        """Arrows move w's tip, or with Shift its foot. Among the αs, Up and Down choose, and Left and Right push."""
        settings = editor.scene.view.get(SolverSettings)
        if self.primal and editor.fitted:
            plot, primal = self.primal.plot, hand_primal(editor.fitted, settings)
            handle = FOOT if shift else TIP
            move_handle(plot, primal, handle, handles(plot, primal)[handle] + 2 * arrow, editor)
        elif self.dual and editor.fitted:
            dual, (right, down) = hand_dual(editor.fitted, settings), arrow.tolist()
            index = self._chosen = 0 if self._chosen is None else (self._chosen + down) % len(dual.alphas)
            if right:
                push(editor, dual, self.dual.ids, index, dual.alphas[index] + right * dual.most / 100)

    def _slider_at(self, pixel: Array) -> int | None:
        rows = zip(self.dual.tracks, self.point_rows, strict=True) if self.dual else ()
        wide = (Rect(track.left - 12, row.top, track.width + 24, row.height) for track, (row, _) in rows)
        return next((i for i, rect in enumerate(wide) if rect.contains(*pixel.tolist())), None)

    def _chart_at(self, pixel: Array) -> Rect | None:
        return next((chart for chart in self._charts if chart.adjusted(-4, -4, 4, 4).contains(*pixel.tolist())), None)

    def _draw_step(self, context: PaintContext, figure: SolverStep) -> None:
        ink, theme, px = context.ink, context.theme, context.theme.px
        self._step = figure
        bare = context.scene.view.get(SolverSettings).bare
        if bare and not figure.now.fitted.fit.model.sequential:
            self._charts = [_draw_objectives_alone(context, figure)]
            return
        room = draw_heading(ink, context.rect, *_words(figure))
        if theme.captions and context.rect.width < px(760):  # two lines' room, so that the picture keeps still
            room = room.below(max(room.top, context.rect.top + px(34) + 2 * ink.leading(13)))
        body = room.adjusted(px(14), px(2), -px(14), -px(4))
        picture, (alphas, objectives, counts, axis) = _arranged(body, context)
        if picture:
            with ink.clipped(picture):
                self._draw_picture(context, picture, figure)
            ink.box(picture, None, theme.line)
        if bare:
            draw_alphas(ink, alphas._replace(height=axis.top - alphas.top), figure)
            return
        draw_alphas(ink, alphas, figure)
        draw_step_axis(ink, axis, figure)
        self._charts = [draw_objectives(ink, objectives, figure), draw_counts(ink, counts, figure)]

    def _draw_picture(self, context: PaintContext, rect: Rect, figure: SolverStep) -> None:
        ink, theme, fitted, goal = context.ink, context.theme, figure.now.fitted, figure.goal
        scene, layers = fitted.scene, context.scene.view.layers
        plot = Plot(rect, context.scene.view.visible(rect.width, rect.height))
        draw_thumbnail(ink, plot, figure.now, layers)
        bare = context.scene.view.get(SolverSettings).bare
        if not (figure.finished or bare) and goal.fitted.fit.status == "optimal":
            lines = []
            if goal.surface:
                lines = goal.surface.boundary
            elif goal.curve is not None:
                lines = [goal.curve]
            ink.lines((near_pixels(plot, line) for line in lines), theme.muted, 1.5, DOTTED)
        pixels = plot.pixels(scene.positions)
        radius = self.draw_points(context, rect, pixels, scene.data.ids, marks(scene, fitted, layers))
        if figure.now.curve is not None and len(pixels) > 300:  # or the crowd of points would bury it
            draw_thumbnail(ink, plot, figure.now, layers & {"boundary"})
        if not figure.finished:
            pair = pixels[_pair(figure)]
            ink.lines([pair], colour(theme.accent, 0.7), 1.5)
            for x, y in pair.tolist():
                ink.circle(x, y, 2 * radius + 4, colour(theme.accent, 0.25), theme.accent, 2.2)
        text = "finished" if figure.finished else "unfinished"
        x = rect.left + ink.width_of(text, 11) / 2 + theme.px(11)
        draw_tag(ink, x, rect.top + theme.px(15), text, theme.good if figure.finished else theme.alarm)


def _draw_objectives_alone(context: PaintContext, figure: SolverStep) -> Rect:
    ink, px, moves = context.ink, context.theme.px, figure.trace.moves
    so_far = f"Step {int(moves[figure.step]):,} of {int(moves[-1]):,}", "Each step improves the solution a little."
    room = draw_heading(ink, context.rect, *(_words(figure) if figure.finished else so_far))
    body = room.adjusted(px(14), px(6), -px(14), -px(24))
    draw_step_axis(ink, Rect(body.left, body.bottom, body.width, px(16)), figure)
    return draw_objectives(ink, body, figure)


def _step_at(figure: SolverStep, chart: Rect, pixel: Array) -> int:
    return int(np.abs(along(figure) - (pixel[0] - chart.left) / chart.width).argmin())


def _pair(figure: SolverStep) -> Array:
    """The rows of the scene that the latest move changed."""
    pair = figure.trace.pairs[figure.step]
    return figure.now.fitted.scene.data.train[pair[pair >= 0]]


def _arranged(rect: Rect, context: PaintContext) -> tuple[Rect | None, list[Rect]]:
    """The picture, if the data has one; and beside or below it, the three charts and their axis."""
    gap, picture = context.theme.px(12), None
    if context.fitted.scene.data.dimension in (1, 2):
        if rect.width > 1.15 * rect.height:
            width = max(0.45 * rect.width, min(0.62 * rect.width, rect.width - context.theme.px(185)))
            picture, rect = Rect(rect.left, rect.top, width, rect.height), rect.adjusted(width + gap, 0, 0, 0)
        else:
            height = 0.47 * rect.height
            picture = Rect(rect.left, rect.top, rect.width, height)
            rect = rect.adjusted(0, height + gap / 2, 0, 0)
        width = float(np.clip(picture.width, 8, 2.5 * max(picture.height, 8)))
        picture = Rect(picture.left, picture.top, width, min(max(picture.height, 8) - 4, 1.5 * width))
    tops = [*(rect.top + (rect.height - gap) * np.array([0, 0.3, 0.7, 1])), rect.bottom - gap / 4]
    return picture, [Rect(rect.left, tops[i], rect.width, tops[i + 1] - tops[i]) for i in range(4)]


def _words(figure: SolverStep) -> tuple[str, str]:
    """The headline, and a sentence."""
    trace, fit = figure.trace, figure.now.fitted.fit
    moves, total, by_mistakes = int(trace.moves[figure.step]), int(trace.moves[-1]), fit.model.sequential
    noun, name = "mistake" if by_mistakes else "step", "β" if fit.task == "regression" else "α"
    if figure.finished:
        title = f"Finished after {counted(total, noun)}"
        if by_mistakes:
            return title, "Every point is on its own side."
        if not fit.valid_kernel:
            return title, "This is a stationary point: the kernel is indefinite."
        return title, "Primal and dual meet, which proves this is the optimum."
    if moves == total and not trace.running:
        why = "The classes are not separated." if by_mistakes else "SMO needs more. The canvas uses a faster method."
        return f"Unfinished after {counted(total, noun)}", why
    if not moves:
        improved = "a pair" if fit.model.values().get("intercept") else "one"
        plan = (
            "Each mistake adds 1 to that point's α." if by_mistakes else f"Each SMO step improves {improved} of them."
        )
        return f"Unfinished: every {name} starts at 0", plan
    out_of, rows = f"at least {total:,}" if trace.running else f"{total:,}", _pair(figure)
    values, data = figure.now.fitted.coef[rows, 0], figure.now.fitted.scene.data
    changed = " and ".join(
        f"{item_label(data, row)[:30]} to {number(v if name == 'β' else abs(v))}"
        for row, v in zip(rows, values, strict=True)
    )
    return f"Unfinished, at {noun} {moves:,} of {out_of}", f"It set the {name} of {changed}."
