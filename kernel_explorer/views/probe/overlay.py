"""The probe on the canvas."""

from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.handles import MOST_LINES, draw_handle, draw_pulls
from kernel_explorer.drawing.mathematics import with_minus
from kernel_explorer.drawing.plot import Plot, near_pixels
from kernel_explorer.drawing.surface import sign_tints
from kernel_explorer.drawing.theme import colour
from kernel_explorer.engine.frame import Request
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.errors import MAX_MAGNITUDE, InputError
from kernel_explorer.formatting import number
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import LinesSettings
from kernel_explorer.scene.view_state import ViewState
from kernel_explorer.views.base import Overlay, PaintContext
from kernel_explorer.views.contest.figure import judged
from kernel_explorer.views.gestures import Drag, Editor, Hover, Pointer
from kernel_explorer.views.probe.terms import Probe, ProbeSettings, open_probe, probe, probe_item, probe_shown, summing


@dataclass(frozen=True, eq=False)
class PlacedProbe:
    probe: Probe
    position: Array  # on the canvas; with one feature, on the curve
    verdicts: tuple[int, ...] = ()  # the class that each of the user's lines gives it, while they hide the model
    bump: Array | None = None  # (x, k(u, x)) rows, while the dot product with it is on show
    strong_pull: float = 0.0  # the least term that is drawn at full strength


def on_canvas(scene: Scene, view: ViewState) -> bool:
    """Whether the canvas shows the probe. The page that adds up whole functions has no use for it."""
    return probe_shown(view) and (view.get(ProbeSettings).shown or not summing(scene, view))


def strong_pull(fitted: SceneFit, found: Probe) -> float:
    """A quarter of what the leading point adds at its own place. So the lines fade where no bump reaches."""
    if not len(found.rows):
        return 0.0
    point = fitted.scene.inputs[found.rows[:1]]
    with np.errstate(all="ignore"):
        own = abs(found.coef[0] * fitted.fit.kernel(point, point)[0, 0])
    return float(own / 4) if np.isfinite(own) else 0.0


def line_verdicts(scene: Scene, view: ViewState) -> tuple[int, ...]:
    """A class index for each of the user's lines; none unless two classes lie in a plane."""
    if scene.data.dimension != 2 or scene.classes is None or len(scene.classes) != 2:
        return ()
    place = scene.scaler(probe_item(scene, view.get(ProbeSettings))[0])[0]
    with np.errstate(all="ignore"):
        bands = [judged(scene, line) for line in view.get(LinesSettings).lines]
        negative, positive = scene.classes.tolist()
        return tuple(positive if place @ band.normal + band.offset > 0 else negative for band in bands)


class ProbeOverlay(Overlay[PlacedProbe]):
    _pixel = np.full(2, np.inf)
    _plot: Plot  # as last drawn: the inspector may open, and narrow it, in the middle of a drag

    @staticmethod
    def compute(request: Request, box: Box) -> PlacedProbe | None:
        fitted = request.fitted
        if not on_canvas(fitted.scene, request.view) or not fitted.fit.has_model:
            return None
        try:
            found = probe(fitted, request.view)
        except InputError:  # the probe's own view says why
            return None
        if fitted.scene.data.dimension == 2:
            hidden = request.view.get(LinesSettings).hides_model
            verdicts = line_verdicts(fitted.scene, request.view) if hidden else ()
            return PlacedProbe(found, found.item[0], verdicts, strong_pull=strong_pull(fitted, found))
        height = fitted.scene.class_heights[int(found.predicted)] if found.pair.name else found.value
        bump, scaler = None, fitted.scene.scaler
        if request.view.get(ProbeSettings).page == "dot":
            xs = np.union1d(np.linspace(box.left, box.right, 400), found.item)
            with np.errstate(all="ignore"):
                bump = np.column_stack([xs, fitted.fit.kernel(scaler(found.item), scaler(xs[:, None]))[0]])
        return PlacedProbe(
            found, np.array([found.item[0, 0], height]), bump=bump, strong_pull=strong_pull(fitted, found)
        )

    def under(self, context: PaintContext, plot: Plot, figure: PlacedProbe) -> None:
        if figure.verdicts:
            return
        if figure.bump is not None:
            (x, y), zero, theme = plot.pixel(*figure.position), plot.pixel(0, figure.probe.intercept)[1], context.theme
            context.ink.line(x, zero, x, y, colour(theme.ink, 0.22), 12)
            context.ink.lines([near_pixels(plot, figure.bump)], theme.accent, 2.4)
            return
        probe = figure.probe
        ends = plot.pixels(context.fitted.scene.positions[probe.rows[:MOST_LINES]])
        tints = sign_tints(context.theme, probe.pair.fitted.fit)
        draw_pulls(context.ink, plot.pixels(figure.position), ends, probe.terms, tints, figure.strong_pull)

    def over(self, context: PaintContext, plot: Plot, figure: PlacedProbe) -> None:
        classes = context.fitted.scene.data.classes
        names = [with_minus(classes[each][:12]) for each in figure.verdicts]
        said = " · ".join(f"{ascii_uppercase[i]} says {name}" for i, name in enumerate(names))
        if said and not context.scene.view.get(LinesSettings).verdicts:
            said = "?"
        text = said or f"f(u) = {number(figure.probe.value)}"
        self._plot, self._pixel = plot, draw_handle(context.ink, plot.pixels(figure.position), text, plot.rect)

    def hover(self, pointer: Pointer, plot: Plot, editor: Editor) -> Hover | None:
        drawn = on_canvas(editor.scene, editor.scene.view) and editor.fitted and editor.fitted.fit.has_model
        if drawn and np.hypot(*(pointer.at - self._pixel)) <= editor.theme.px(11):
            return Hover(grab=True)  # a card would hide the lines
        return None

    def press(self, pointer: Pointer, plot: Plot, editor: Editor) -> Drag | None:
        grabbed = self.hover(pointer, plot, editor)
        if pointer.right or not (grabbed or editor.tool == "probe"):
            return None
        grip, last = self._pixel - pointer.at if grabbed else 0, np.full(2, np.inf)
        self._plot = plot

        def drag(to: Pointer) -> None:
            nonlocal last
            if (to.at != last).any():
                last, place = to.at, self._plot.data(self._plot.clamped(to.at + grip))
                position = place.clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)[: editor.scene.data.dimension]
                editor.adjust(ProbeSettings, position=tuple(position.tolist()))

        drag(pointer)
        if not probe_shown(editor.scene.view):
            editor.change_view(open_probe)
        if not on_canvas(editor.scene, editor.scene.view):
            editor.adjust(ProbeSettings, page="parts")
        return drag
