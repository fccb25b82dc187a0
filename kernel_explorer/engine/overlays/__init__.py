"""Extras on the plane and the curve. Each is a module here that computes and one in gui/overlays that draws."""

import importlib
from typing import Any

from kernel_explorer.analysis.box import Box
from kernel_explorer.engine.frame import Request

OVERLAYS = ("ghost", "origin", "centre", "lines", "trick", "probe")  # in drawing order


def overlays(request: Request, box: Box) -> dict[str, Any]:
    """What each module's `compute(request, box)` gives; it gives None, at no cost, while it is switched off."""
    found = {name: importlib.import_module(f"{__name__}.{name}").compute(request, box) for name in OVERLAYS}
    return {name: figure for name, figure in found.items() if figure is not None}
