"""Errors as curves along one axis, with the present value marked. The validation and learning curves share this."""

import math
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.cross_validation import Fold, error_of
from kernel_explorer.analysis.slices import showing
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.framing import AXIS_OPTIONS, Framing
from kernel_explorer.drawing.ink import DASHED, DOTTED, Ink
from kernel_explorer.drawing.limits import limited_plot
from kernel_explorer.drawing.plot import Plot, caption_above, draw_axes, inside_axes, near_pixels
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.words import draw_heading
from kernel_explorer.engine.frame import Request
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.engine.wording import axis_title, parameter_title
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import number
from kernel_explorer.models import Fit
from kernel_explorer.parameters import LogRange
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import PaintContext, View
from kernel_explorer.views.gestures import Drag, Editor, Hover, Pointer
from kernel_explorer.views.tuning.chart import axis_ticks
from kernel_explorer.views.tuning.score_map import Axis
from kernel_explorer.views.tuning.settings import TuningSettings

_REPORT_EVERY = 0.12  # seconds
_SNAP = 4  # pixels
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class ErrorCurves:
    axis: Axis
    names: tuple[str, ...]  # the training error's first, and then the one to choose by
    errors: Array  # a row for each value and a column for each name; not a number where unknown
    done: Array
    ceiling: float  # of the picture
    note: str = ""

    @staticmethod
    def blank(axis: Axis, names: tuple[str, ...], scene: Scene, note: str = "") -> "ErrorCurves":
        count = len(axis.values)
        ceiling = 1.0 if scene.classes is not None else (2 * scene.target_variance or 1.0)
        return ErrorCurves(axis, names, np.full((count, len(names)), np.nan), np.zeros(count, bool), ceiling, note)

    @property
    def tied(self) -> Array:
        """The indices of the values with the least held-out error."""
        errors = np.nan_to_num(self.errors[:, 1], nan=np.inf)
        return np.flatnonzero((errors <= errors.min() * (1 + 1e-12)) & (errors < np.inf))

    @property
    def best(self) -> int | None:
        """Of several that tie, the one in the middle."""
        return int(self.tied[len(self.tied) // 2]) if len(self.tied) else None

    def filled(self, errors_at: Callable[[float], Generator[None, None, list[float]]]) -> Iterator["ErrorCurves"]:
        """Work out the errors at the values that lack them, and yield the curves after each, and at each pause."""
        found = self
        for i in np.flatnonzero(~self.done).tolist():
            row = yield from showing(found, errors_at(self.axis.values[i]))
            errors, done = found.errors.copy(), found.done.copy()
            errors[i], done[i] = row, True
            yield (found := replace(found, errors=errors, done=done))


def in_stages(
    request: Request, subject: object, begin: Callable[[], T], go_on: Callable[[T], Iterator[T]]
) -> Iterator[T]:
    """A long computation's results so far, now and then. It resumes where it was left, while `subject` is the same."""
    known, found = request.memo.get(request.source.__name__, (None, None))
    found, reported = found if known == subject else begin(), time.perf_counter()
    if request.live and len(request.fitted.scene.data) > 1_000:
        yield found
    for found in go_on(found):  # noqa: B020
        request.memo[request.source.__name__] = subject, found
        if request.live and time.perf_counter() - reported > _REPORT_EVERY:
            yield found
            reported = time.perf_counter()
    yield found


def fit_on(fold: Fold, scene: Scene, start: Fit | None = None) -> Generator[None, None, Fit | None]:
    """The scene's model, fitted to the fold. None where that gives no finished model."""
    fit = yield from fold.fitting(scene.full_kernel, scene.model, start)
    if fit.status in ("unconverged", "no-model"):
        return None
    return replace(fit, threshold=scene.threshold) if len(fit.pairs) == 1 else fit


def errors_on(fold: Fold, fit: Fit | None) -> tuple[float, float]:
    """The fit's error on the fold's training points, and on those held out."""
    if fit is None:
        return math.nan, math.nan
    own = error_of(fit, fit.values, fold.targets, fit.loss_weights)
    if not len(fold.held_items):
        return own, math.nan
    return own, error_of(fit, fold.held_values(fit), fold.held_targets, fold.held_weights)


def error_words(scene: Scene, error: float) -> str:
    if math.isnan(error):
        return "none"
    return number(error) if scene.classes is None else f"{error:.1%}"


def _draw_chart(ink: Ink, plot: Plot, curves: ErrorCurves, measure: str) -> None:
    theme, px, area, axis = ink.theme, ink.theme.px, plot.rect, curves.axis
    marked = axis_ticks(axis, area.width, px(50), theme.framing.xlim)
    marked = [tick for tick in marked if plot.box.left - 1e-9 <= tick[0] <= plot.box.right + 1e-9]
    draw_axes(ink, plot, axis_title(axis.ref), measure, marked)
    if not curves.done.all():
        ink.box(Rect(area.left, area.top - px(3), area.width * curves.done.mean(), px(3)), theme.accent)
    styles = (theme.muted, 1.8, DASHED), (theme.accent, 2.4, None), (theme.ink, 1.8, DOTTED)
    x, y = area.left, area.top - px(34)
    for name, errors, (tint, width, dash) in zip(curves.names, curves.errors.T, styles, strict=False):
        line = np.column_stack([np.arange(len(errors)), errors])
        with ink.clipped(area):
            pieces = np.split(line, np.flatnonzero(np.isnan(errors)))
            ink.lines((near_pixels(plot, each[np.isfinite(each[:, 1])]) for each in pieces), tint, width, dash)
        ink.line(x, y, x + px(20), y, tint, width, dash)
        x += ink.text(x + px(25), y, name, theme.muted, 11) + px(37)


def _in_places(framing: Framing, axis: Axis) -> Framing:
    """With the x limits as places along the axis, which is what the chart's x counts."""
    if isinstance(axis.ref.parameter.slider, LogRange) and any(end is not None and end <= 0 for end in framing.xlim):
        raise InputError("The x axis is logarithmic, so its limits must be above 0.")
    low, high = (None if end is None else axis.place(end) for end in framing.xlim)
    return replace(framing, xlim=(low, high))


class DrawnCurves(NamedTuple):
    curves: ErrorCurves
    plot: Plot


class CurvesPage(View[ErrorCurves]):
    settings = TuningSettings
    follows_scene = True
    narrow_shape = 0.85
    shown: DrawnCurves | None = None

    def present(self, scene: Scene, curves: ErrorCurves) -> float | None:
        """The scene's own value along the axis."""
        raise NotImplementedError

    def setter(self, scene: Scene, curves: ErrorCurves) -> Callable[[Scene, float], Scene] | None:
        """What gives a scene another value, if anything can."""
        raise NotImplementedError

    def words(self, context: PaintContext, curves: ErrorCurves) -> list[str]:
        """The heading, and the sentences below it."""
        raise NotImplementedError

    @staticmethod
    def status(fitted: SceneFit, curves: ErrorCurves) -> str:
        return f"{int(curves.done.sum())} of {len(curves.done)} values of {parameter_title(curves.axis.ref)} scored"

    @staticmethod
    def framing_options(scene: Scene) -> tuple[str, ...]:
        return AXIS_OPTIONS

    def forget(self) -> None:
        super().forget()
        self.shown = None

    def draw(self, context: PaintContext, curves: ErrorCurves) -> None:
        ink, theme, scene, axis = context.ink, context.theme, context.fitted.scene, curves.axis
        hint = ink.hint("Drag the ring.") if self.setter(context.scene, curves) else ""
        failed = "Gaps had no finished model." if np.isnan(curves.errors[curves.done, :2]).any() else ""
        title, *sentences = self.words(context, curves)
        rect = draw_heading(ink, context.rect, title, *sentences, failed, hint)
        area, known = inside_axes(rect, theme, 46), curves.errors[np.isfinite(curves.errors)]
        top = min(float(known.max(initial=0)), max(curves.ceiling, 2 * float(known.min(initial=0)))) or curves.ceiling
        own = Box(-0.5, len(axis.values) - 0.5, -0.03 * top, 1.08 * top)
        plot = limited_plot(area, own, None, _in_places(theme.framing, axis))
        measure = "mean squared error" if scene.classes is None else "share of errors"
        if scene.loss_weights is not None:
            measure = f"weighted {measure}"
        ink.cached("chart", rect.rounded(), (plot, curves, measure), lambda on: _draw_chart(on, plot, curves, measure))
        self._mark_present(context, plot, curves)
        self.shown = DrawnCurves(curves, plot)

    def _mark_present(self, context: PaintContext, plot: Plot, curves: ErrorCurves) -> None:
        ink, theme, area, value = context.ink, context.theme, plot.rect, self.present(context.scene, curves)
        if value is None:
            return
        place = plot.pixel(curves.axis.place(value), 0)[0]
        x, text = min(max(place, area.left), area.right), curves.axis.ref.caption(value)
        if place < area.left:
            text = f"← {text}"
        elif place > area.right:
            text = f"{text} →"
        ink.line(x, area.top, x, area.bottom, theme.faint, 1.6, None if x == place else DOTTED)
        if not ink.exact and self.setter(context.scene, curves):
            error = np.interp(curves.axis.place(value), range(len(curves.errors)), curves.errors[:, 1])
            y = area.bottom if np.isnan(error) else max(area.top, plot.pixel(0, error)[1])
            ink.circle(x, y, 6.5, theme.paper, theme.accent, 2.2)
        caption_above(ink, plot, x, text)

    def press(self, pointer: Pointer, editor: Editor) -> Drag | None:
        if self.shown is None or not self.shown.plot.contains(pointer.at):
            return None
        curves, plot = self.shown

        def drag(to: Pointer) -> None:
            place = float(plot.data(to.at)[0])
            near = abs(place - round(place)) * plot.rect.width / plot.box.width < _SNAP
            self._go_to(editor, curves, round(place) if near else place)

        drag(pointer)
        return drag

    def key_pressed(self, name: str, editor: Editor) -> bool:
        """Arrows move the marker from value to value."""
        if self.shown is None or name not in ("Left", "Right"):
            return False
        curves, step = self.shown.curves, 1 if name == "Right" else -1
        if (value := self.present(editor.scene, curves)) is not None:
            further = np.flatnonzero(step * (np.array(curves.axis.values) - value) > 2e-3 * abs(min(value, 1e300)))
            if len(further):
                self._go_to(editor, curves, int(further[0] if name == "Right" else further[-1]))
        return True

    def pointer_words(self, editor: Editor) -> str:
        if self.shown is None:
            return ""
        value = self.present(editor.scene, self.shown.curves)
        return "" if value is None else self.shown.curves.axis.ref.caption(value)

    def hover(self, pointer: Pointer, editor: Editor) -> Hover:
        if self.shown is None or not self.shown.plot.contains(pointer.at):
            return Hover()
        curves, plot = self.shown
        i = int(np.clip(round(plot.data(pointer.at)[0]), 0, len(curves.done) - 1))
        errors = (
            f"{name} {error_words(editor.scene, e)}" for name, e in zip(curves.names, curves.errors[i], strict=True)
        )
        lines = [
            curves.axis.ref.caption(curves.axis.values[i]),
            " · ".join(errors) if curves.done[i] else "Not computed yet.",
        ]
        return Hover(lines, grab=bool(self.setter(editor.scene, curves)))

    def _go_to(self, editor: Editor, curves: ErrorCurves, place: float) -> None:
        value, put = curves.axis.value(place), self.setter(editor.scene, curves)
        if put and value != self.present(editor.scene, curves):
            editor.apply(lambda scene: put(scene, value), merge="curve")
