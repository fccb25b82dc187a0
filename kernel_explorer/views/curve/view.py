"""The canvas for one feature: the curve, its tube, residuals and bumps, and the by-hand mode."""

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.contours import Lines
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import DASHED, DOTTED
from kernel_explorer.drawing.plot import Plot, draw_axes, near_pixels
from kernel_explorer.drawing.surface import draw_region, sign_tints
from kernel_explorer.drawing.theme import colour
from kernel_explorer.drawing.words import draw_notice, draw_tag
from kernel_explorer.formatting import counted, number
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.base import Listing, PaintContext
from kernel_explorer.views.canvas.view import CanvasView
from kernel_explorer.views.curve.figure import Attempt, Bumps, Curve, CurveSettings, compute
from kernel_explorer.views.gestures import Drag, Editor, Hover, Pointer

_MOST_RESIDUALS = 3000  # more are a smear
_INTERCEPT = -1  # in place of the index of a coefficient's handle


class CurveView(CanvasView[Curve]):
    listing = Listing("Curve")
    compute = staticmethod(compute)
    dimension = 1
    settings = CurveSettings
    _attempt: Attempt | None = None

    @staticmethod
    def stands_for(scene: Scene, with_options: bool) -> set[str]:
        """Maximise evidence is among the options, and sets the noise."""
        return {"noise_variance"} if with_options and scene.model.bayesian else set()

    def shows_setting(self, name: str, scene: Scene) -> bool:
        if scene.classes is not None and len(scene.classes) > 2:
            return False
        settings = scene.view.get(CurveSettings)
        by_hand = settings.by_hand and scene.task == "regression"
        if name == "by_hand":
            return scene.task == "regression"
        if name == "bumps":
            return not by_hand
        return settings.bumps and not by_hand

    def draw_axes(self, context: PaintContext, plot: Plot, x_title: str, y_title: str) -> None:
        """A classifier's height is f or, with more than two classes, the class itself."""
        scene, classes = context.scene, context.scene.classes
        ticks = None
        if classes is not None and len(classes) > 2:
            ticks = [
                (i, scene.data.classes[c][:14]) for i, c in enumerate(classes) if plot.box.bottom < i < plot.box.top
            ]
        elif scene.task != "regression":
            y_title = "f"
        draw_axes(context.ink, plot, x_title, y_title, y_ticks=ticks, dated=scene.dated_axes)

    def notice(self, context: PaintContext, curve: Curve) -> str:
        return context.worded(curve.note) or context.remark

    def draw_model(self, context: PaintContext, plot: Plot, curve: Curve) -> None:
        self._attempt = curve.attempt
        if curve.values is None:
            return
        ink, theme, layers, fitted = context.ink, context.theme, context.scene.view.layers, context.fitted
        regression = fitted.fit.task == "regression"
        if curve.predicted is not None and curve.undecided is not None and "surface" in layers:
            _draw_regions(context, plot, curve.xs, np.where(curve.undecided, -1, curve.predicted))
        if curve.attempt:
            _draw_attempt(context, plot, curve.xs, curve.values, curve.attempt)
            return
        epsilon = fitted.fit.model.values().get("epsilon", 0)
        if epsilon and "margins" in layers:
            upper, lower = (_path(plot, curve.xs, curve.values + side * epsilon) for side in (1, -1))
            if "surface" in layers:
                ink.fill(np.vstack([upper[::2], lower[::-2]]), colour(theme.accent, 0.12))
            ink.lines([upper, lower], colour(theme.ink, 0.6), 1, DASHED)
        if not regression and fitted.output_count == 1:
            _draw_level(context, plot, fitted.fit.threshold, None)
            for level in (-1, 1) if fitted.fit.model.has_margins and "margins" in layers else ():
                _draw_level(context, plot, level, DASHED)
        if curve.bumps:
            _draw_bumps(context, plot, curve.xs, curve.bumps)
        if regression:
            _draw_residuals(context, plot, np.arange(len(fitted.values)), fitted.values[:, 0], epsilon)
        partial = curve.bumps is not None and curve.bumps.shown < curve.bumps.count
        if "boundary" in layers:
            ink.lines([_path(plot, curve.xs, curve.values)], theme.faint if partial else theme.ink, 2.2)
        if curve.bumps and partial:
            ink.lines([_path(plot, curve.xs, curve.bumps.total)], theme.accent, 2.4)

    def level_lines(self, context: PaintContext, curve: Curve) -> tuple[Lines, Lines]:
        if curve.values is None:
            return [], []
        line, epsilon = np.column_stack([curve.xs, curve.values]), context.fitted.fit.model.values().get("epsilon", 0)
        return [line], [line + np.array([0, side * epsilon]) for side in (1, -1) if epsilon]

    def draw_above(self, context: PaintContext, plot: Plot, curve: Curve) -> None:
        ink, theme = context.ink, context.theme
        buried = len(context.scene.data) > 300 and "boundary" in context.scene.view.layers and not curve.bumps
        if curve.values is not None and buried:  # under a crowd of points
            ink.lines([_path(plot, curve.xs, curve.values)], theme.ink, 1.6)
            if "margins" in context.scene.view.layers:
                _, edges = self.level_lines(context, curve)
                ink.lines((near_pixels(plot, edge) for edge in edges), theme.ink, 1, DASHED)
        if bumps := curve.attempt.bumps if curve.attempt else curve.bumps:
            y = float(
                np.clip(plot.pixel(0, bumps.intercept)[1] - theme.px(17), plot.rect.top + 12, plot.rect.bottom - 12)
            )
            draw_tag(ink, plot.rect.left + theme.px(44), y, f"b = {number(bumps.intercept)}")
        if attempt := curve.attempt:
            for x, y in plot.pixels(attempt.handles).tolist():
                ink.circle(x, y, 6, theme.paper, theme.accent, 2.2)
            yours, best = number(attempt.loss), number(attempt.best_loss)
            dotted = " (dotted)" if "boundary" in context.scene.view.layers else ""
            text = f"{ink.hint('Drag the rings. ')}Your loss: {yours} · the optimum's{dotted}: {best}"
            draw_notice(ink, plot.rect, text, at_top=False)
        elif curve.bumps:
            count = counted(curve.bumps.count, "bump")
            share = count if curve.bumps.shown == curve.bumps.count else f"{curve.bumps.shown} of {count}"
            rest = "; the smallest are drawn as one dotted sum" if curve.bumps.rest is not None else ""
            draw_notice(ink, plot.rect, f"b + {share}, each drawn from 0{rest}", at_top=False, quiet=True)

    def hover(self, pointer: Pointer, editor: Editor) -> Hover:
        handle = self._handle_at(pointer, editor)
        if handle is None or self._attempt is None:
            return super().hover(pointer, editor)
        return Hover(["Drag to set b" if handle == _INTERCEPT else "Drag to set this point's coefficient β"], grab=True)

    def press(self, pointer: Pointer, editor: Editor) -> Drag | None:
        handle, attempt, plot = self._handle_at(pointer, editor), self._attempt, self.plot(editor.scene)
        if handle is None or attempt is None or plot is None or pointer.pan or pointer.right:
            return super().press(pointer, editor)

        def dragged(scene: Scene, height: float) -> Scene:
            if handle == _INTERCEPT:
                return adjust(scene, CurveSettings, intercept=height)
            coefficients = dict(scene.view.get(CurveSettings).coefficients)
            if attempt.heights[handle]:
                beta = (height - attempt.bumps.intercept) / attempt.heights[handle]
                coefficients[int(attempt.ids[handle])] = float(beta)
            return adjust(scene, CurveSettings, coefficients=tuple(coefficients.items()))

        def drag(to: Pointer) -> None:
            editor.apply(lambda scene: dragged(scene, float(plot.data(to.at)[1])), merge="by hand")

        return drag

    def _handle_at(self, pointer: Pointer, editor: Editor) -> int | None:
        """The index of a coefficient's handle, or _INTERCEPT for the intercept's line."""
        plot, attempt = self.plot(editor.scene), self._attempt
        if plot is None or attempt is None or not editor.scene.view.get(CurveSettings).by_hand:
            return None
        distances = np.hypot(*(plot.pixels(attempt.handles) - pointer.at).T)
        if distances.min() <= editor.theme.px(9):
            return int(distances.argmin())
        on_line = abs(plot.pixel(0, attempt.bumps.intercept)[1] - pointer.at[1]) <= editor.theme.px(5)
        free = editor.scene.model.values().get("intercept")
        return _INTERCEPT if on_line and free and self.point_at(pointer.at) is None else None


def _path(plot: Plot, xs: Array, ys: Array) -> Array:
    return near_pixels(plot, np.column_stack([xs, ys]))


def _draw_level(context: PaintContext, plot: Plot, level: float, dash: tuple[float, float] | None) -> None:
    y = plot.pixel(0, level)[1]
    context.ink.line(plot.rect.left, y, plot.rect.right, y, colour(context.theme.ink, 0.6), 1, dash)


def _draw_regions(context: PaintContext, plot: Plot, xs: Array, predicted: Array) -> None:
    """`predicted` is −1 where no class is."""
    cuts = [0, *(np.flatnonzero(np.diff(predicted)) + 1).tolist()]
    for start, end in zip(cuts, [*cuts[1:], len(xs) - 1], strict=True):
        strip = plot.rect_of(Box(xs[start], xs[end], plot.box.bottom, plot.box.top))
        if predicted[start] >= 0 and (seen := strip.overlap(plot.rect)):
            draw_region(context.ink, seen, int(predicted[start]))


def _draw_residuals(context: PaintContext, plot: Plot, rows: Array, values: Array, epsilon: float) -> None:
    """From each point to the curve or, where there is a tube, to its edge: the part that the loss counts."""
    if "mistakes" not in context.scene.view.layers or len(rows) > _MOST_RESIDUALS:
        return
    points = context.fitted.scene.positions[rows]
    ends = np.column_stack([points[:, 0], np.clip(points[:, 1], values - epsilon, values + epsilon)])
    starts, ends = plot.pixels(points), plot.pixels(ends)
    long = np.abs(starts[:, 1] - ends[:, 1]) > 1
    context.ink.segments(starts[long], ends[long], colour(context.theme.alarm, 0.55))


def _draw_attempt(context: PaintContext, plot: Plot, xs: Array, optimum: Array, attempt: Attempt) -> None:
    ink, theme = context.ink, context.theme
    if "boundary" in context.scene.view.layers:
        ink.lines([_path(plot, xs, optimum)], theme.muted, 1.5, DOTTED)
    _draw_bumps(context, plot, xs, attempt.bumps)
    _draw_residuals(context, plot, context.fitted.scene.data.train, attempt.values, 0)
    ink.lines([_path(plot, xs, attempt.bumps.total)], theme.accent, 2.4)


def _draw_bumps(context: PaintContext, plot: Plot, xs: Array, bumps: Bumps) -> None:
    theme, every = context.theme, 1 if len(bumps.coef) < 20 or context.ink.exact else 2
    for sign, tint in zip((-1, 1), sign_tints(theme, context.fitted.fit), strict=True):
        curves = bumps.curves[::every, np.sign(bumps.coef) == sign].T
        context.ink.lines((_path(plot, xs[::every], curve) for curve in curves), colour(tint, 0.7))
    if bumps.rest is not None:
        context.ink.lines([_path(plot, xs, bumps.rest)], theme.muted, 1.5, DOTTED)
    _draw_level(context, plot, bumps.intercept, DASHED)
