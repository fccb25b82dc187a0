"""The probe on the canvas."""

from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.basics import Array, InputError
from kernel_explorer.engine.frame import Request
from kernel_explorer.engine.probing import Probe, probe, probe_shown


@dataclass(frozen=True, eq=False)
class PlacedProbe:
    probe: Probe
    position: Array  # on the canvas; with one feature, on the curve


def compute(request: Request, box: Box) -> PlacedProbe | None:
    fitted = request.fitted
    if not probe_shown(request.view) or not fitted.fit.has_model:
        return None
    try:
        found = probe(fitted, request.view)
    except InputError:  # the probe's own view says why
        return None
    if fitted.scene.data.dimension == 2:
        return PlacedProbe(found, found.item[0])
    height = fitted.scene.class_heights[int(found.predicted)] if found.pair.name else found.value
    return PlacedProbe(found, np.array([found.item[0, 0], height]))
