"""The boundary or curve of the pinned scene, as a broad pale stroke that the present one can lie on."""

import re
from dataclasses import dataclass, replace

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.contours import Lines
from kernel_explorer.datasets.dataset import same_points
from kernel_explorer.drawing.plot import Plot, near_pixels
from kernel_explorer.drawing.theme import colour
from kernel_explorer.engine.frame import Request
from kernel_explorer.engine.scene_fit import SceneFit, fit_scene
from kernel_explorer.engine.wording import describe_kernel, describe_model
from kernel_explorer.formatting import number
from kernel_explorer.kernels import expression, parts
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import PinSettings
from kernel_explorer.scene.view_state import ViewState
from kernel_explorer.views.base import KeyRow, Overlay, PaintContext
from kernel_explorer.views.common.key import line_row
from kernel_explorer.views.common.thumbnail import thumbnail
from kernel_explorer.views.controls import ControlList, Switch
from kernel_explorer.views.gestures import Editor

_WIDTH, _STRENGTH = 5, 0.42


@dataclass(frozen=True, eq=False)
class Ghost:
    lines: Lines
    caption: str


def shown_pin(pinned: Scene, present: Scene, view: ViewState) -> Scene | None:
    """The scene whose fit is drawn as the ghost; None if it does not belong on the present points' axes."""
    theirs, ours = pinned.data, present.data
    if (theirs.features, theirs.dimension, theirs.kind) != (ours.features, ours.dimension, ours.kind):
        return None
    suits = bool(ours.classes) or pinned.task != "classification"
    return replace(pinned, data=ours, source=present.source) if view.get(PinSettings).follows and suits else pinned


def _heights(levels: dict[float, Lines], fitted: SceneFit) -> Lines:
    """A regression on the plane has no boundary, so its lines of equal height stand in."""
    return [line for lines in levels.values() for line in lines] if fitted.fit.task == "regression" else []


def other_fit(request: Request, box: Box, other: Scene, name: str, zoom: float) -> tuple[SceneFit, Lines]:
    """Another scene's fit, with its boundary or curve. During a drag, each starts from the last one of this name.

    `zoom` is how many nodes of the grid there are to a pixel, except in the last and finest figure.
    """
    fitted, known, lines = request.memo.get(name, (None, None, None))
    if fitted is None or fitted.scene.problem != other.problem:
        present = request.fitted
        same = present.scene.problem == other.problem and not present.fit.interrupted
        fitted = replace(present, scene=other) if same else fit_scene(other, fitted)
    if known != (asked := (other.problem, box, request.width, request.height, request.density, request.live)):
        zoom, fine = request.density * (zoom if request.live else 1), fitted.fit.fast_surface or not request.live
        found = thumbnail(fitted, box, request.width * zoom, request.height * zoom, fine)
        lines = found.surface.boundary or _heights(found.surface.margins, fitted) if found.surface else []
        lines = lines if found.curve is None else [found.curve]
    request.memo[name] = fitted, asked, lines
    return fitted, lines


def _caption(fitted: SceneFit, present: Scene) -> str:
    pinned = fitted.scene
    a, b = pinned.data, present.data
    same = same_points(a, b) and bool((a.test == b.test).all())
    remarks = {
        "with a feature map": pinned.feature_map is not None,
        "standardised" if pinned.scaled else "not standardised": pinned.scaled != present.scaled,
        "with class weights" if pinned.class_weight else "no class weights": pinned.class_weight
        != present.class_weight,
        f"threshold {number(fitted.fit.threshold)}": pinned.threshold != present.threshold,
        "on the earlier points": not same,
        "no boundary: w = 0": fitted.fit.task != "regression" and bool(fitted.fit.flat.all()),
        fitted.fit.status.replace("-", " "): fitted.fit.status in ("unconverged", "no-model"),
    }
    kernel = re.sub(r"\d+\.\d{4,}(e[-+]?\d+)?", lambda long: number(float(long[0])), expression(pinned.kernel))
    if len(parts(pinned.kernel)) == 1 and len(pinned.kernel.parameters()) <= 1:  # the words leave nothing out
        kernel = describe_kernel(pinned.kernel)
    return " · ".join(
        [f"Pinned: {describe_model(pinned.model)}", kernel, *(text for text, on in remarks.items() if on)]
    )


class GhostOverlay(Overlay[Ghost]):
    @staticmethod
    def compute(request: Request, box: Box) -> Ghost | None:
        scene = request.fitted.scene
        if request.pinned is None:
            return None
        if (pinned := shown_pin(request.pinned, scene, request.view)) is None:
            return Ghost([], "Pinned: a fit to other features, which cannot be shown here")
        fitted, lines = other_fit(request, box, pinned, "ghost", 0.5)
        return Ghost(lines, request.view.get(PinSettings).name or _caption(fitted, scene))

    def under(self, context: PaintContext, plot: Plot, figure: Ghost) -> None:
        lines = (near_pixels(plot, line) for line in figure.lines)
        context.ink.lines(lines, colour(context.theme.accent, _STRENGTH), _WIDTH)

    def key(self, context: PaintContext, figure: Ghost) -> list[KeyRow]:
        return [line_row(context.ink, figure.caption, colour(context.theme.accent, _STRENGTH), _WIDTH)]

    def controls(self, editor: Editor) -> ControlList:
        def toggle(on: bool) -> None:
            editor.adjust(PinSettings, follows=on)

        tip = "Fit the pinned model and kernel to the present points, instead of keeping its boundary as it was."
        follows, pinned = editor.scene.view.get(PinSettings).follows, editor.scene.pinned is not None
        return [Switch("pin-follows", "Pin follows the points", tip, toggle, follows, shown=pinned)]
