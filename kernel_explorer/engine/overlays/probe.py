"""The probe on the canvas."""

from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.engine.frame import Request
from kernel_explorer.engine.overlays.lines import judged
from kernel_explorer.engine.probing import Probe, probe, probe_item, probe_shown, summing
from kernel_explorer.errors import InputError
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings.lines import LinesSettings
from kernel_explorer.scene.settings.probe import ProbeSettings
from kernel_explorer.scene.view_state import ViewState


@dataclass(frozen=True, eq=False)
class PlacedProbe:
    probe: Probe
    position: Array  # on the canvas; with one feature, on the curve
    verdicts: tuple[int, ...] = ()  # the class that each of the user's lines gives it, while they hide the model


def on_canvas(scene: Scene, view: ViewState) -> bool:
    """The page that adds up whole functions is about no one place."""
    return probe_shown(view) and (view.get(ProbeSettings).shown or not summing(scene, view))


def line_verdicts(scene: Scene, view: ViewState) -> tuple[int, ...]:
    """A class index for each of the user's lines; none unless two classes lie in a plane."""
    if scene.data.dimension != 2 or scene.classes is None or len(scene.classes) != 2:
        return ()
    place = scene.scaler(probe_item(scene, view.get(ProbeSettings))[0])[0]
    with np.errstate(all="ignore"):
        bands = [judged(scene, line) for line in view.get(LinesSettings).lines]
        return tuple(int(scene.classes[int(place @ band.normal + band.offset > 0)]) for band in bands)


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
        return PlacedProbe(found, found.item[0], line_verdicts(fitted.scene, request.view) if hidden else ())
    height = fitted.scene.class_heights[int(found.predicted)] if found.pair.name else found.value
    return PlacedProbe(found, np.array([found.item[0, 0], height]))
