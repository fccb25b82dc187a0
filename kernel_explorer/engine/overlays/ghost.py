"""The boundary or curve of the pinned scene."""

import re
from dataclasses import dataclass, replace

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.contours import Lines
from kernel_explorer.datasets.dataset import same_points
from kernel_explorer.engine.frame import Request
from kernel_explorer.engine.scene_fit import SceneFit, fit_scene
from kernel_explorer.engine.sketch import sketch
from kernel_explorer.engine.wording import describe_model
from kernel_explorer.formatting import number
from kernel_explorer.kernels import expression
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings.pin import PinSettings
from kernel_explorer.scene.view_state import ViewState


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


def compute(request: Request, box: Box) -> Ghost | None:
    scene = request.fitted.scene
    if request.pinned is None:
        return None
    if (pinned := shown_pin(request.pinned, scene, request.view)) is None:
        return Ghost([], "Pinned: a fit to other features, which cannot be shown here")
    asked = pinned.problem, box, request.width, request.height, request.density, request.live
    known, lines = request.memo.get("ghost", (None, None))
    fitted = _fitted(request, pinned)
    if known != asked:
        zoom = request.density / (2 if request.live else 1)
        fine = fitted.fit.fast_surface or not request.live
        found = sketch(fitted, box, request.width * zoom, request.height * zoom, fine)
        lines = found.surface.boundary or _heights(found.surface.margins, fitted) if found.surface else []
        lines = lines if found.curve is None else [found.curve]
        request.memo["ghost"] = asked, lines
    return Ghost(lines, _caption(fitted, scene))


def _heights(levels: dict[float, Lines], fitted: SceneFit) -> Lines:
    """A regression on the plane has no boundary, so its lines of equal height stand in."""
    return [line for lines in levels.values() for line in lines] if fitted.fit.task == "regression" else []


def _fitted(request: Request, pinned: Scene) -> SceneFit:
    """A pin that follows a drag starts each fit from its last one."""
    fitted: SceneFit | None = request.memo.get("ghost fit")
    if fitted is None or fitted.scene.problem != pinned.problem:
        present = request.fitted
        same = present.scene.problem == pinned.problem and not present.fit.interrupted
        fitted = replace(present, scene=pinned) if same else fit_scene(pinned, fitted)
        request.memo["ghost fit"] = fitted
    return fitted


def _caption(fitted: SceneFit, present: Scene) -> str:
    pinned = fitted.scene
    a, b = pinned.data, present.data
    same = same_points(a, b) and bool((a.test == b.test).all())
    remarks = {
        "with a feature map": pinned.feature_map is not None,
        "standardised" if pinned.scaled else "not standardised": pinned.scaled != present.scaled,
        "on the earlier points": not same,
        "no boundary: w = 0": fitted.fit.task != "regression" and bool(fitted.fit.flat.all()),
        fitted.fit.status.replace("-", " "): fitted.fit.status in ("unconverged", "no-model"),
    }
    kernel = re.sub(r"\d+\.\d{4,}(e[-+]?\d+)?", lambda long: number(float(long[0])), expression(pinned.kernel))
    return " · ".join(
        [f"Pinned: {describe_model(pinned.model)}", kernel, *(text for text, on in remarks.items() if on)]
    )
