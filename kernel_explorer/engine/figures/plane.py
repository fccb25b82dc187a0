"""The canvas for two features."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.surface import Surface, grid_size, surface
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.engine.overlays import overlays
from kernel_explorer.engine.scene_fit import SceneFit


@dataclass(frozen=True, eq=False)
class Plane:
    surface: Surface | None
    overlays: dict[str, Any]


def compute(request: Request) -> Iterator[Plane]:
    if request.fitted.scene.data.dimension != 2:
        raise Unavailable("The plane needs exactly two features. Feature space shows any data.")
    box = request.view.visible(request.width, request.height)
    extras = overlays(request, box)
    if request.live:
        yield Plane(plane_surface(request.fitted, box, request.width, request.height), extras)
    width, height = round(request.width * request.density), round(request.height * request.density)
    yield Plane(plane_surface(request.fitted, box, width, height, fine=True), extras)


def plane_surface(fitted: SceneFit, box: Box, width: int, height: int, fine: bool = False) -> Surface | None:
    if not fitted.fit.has_model:
        return None
    return surface(fitted.fit, fitted.scene.scaler, box, *grid_size(fitted.fit, width, height, fine))
