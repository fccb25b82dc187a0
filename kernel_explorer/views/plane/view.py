"""The canvas for two features."""

from collections.abc import Iterator
from dataclasses import dataclass

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.contours import Lines
from kernel_explorer.analysis.surface import Surface, grid_size, surface
from kernel_explorer.drawing.plot import Plot
from kernel_explorer.drawing.surface import draw_level_lines, draw_shade
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.views.base import Listing, PaintContext
from kernel_explorer.views.canvas.overlays import CanvasFigure, overlays, refined
from kernel_explorer.views.canvas.view import CanvasView


@dataclass(frozen=True, eq=False)
class Plane(CanvasFigure):
    surface: Surface | None


def plane_surface(fitted: SceneFit, box: Box, width: int, height: int, fine: bool = False) -> Surface | None:
    if not fitted.fit.has_model:
        return None
    return surface(fitted.fit, fitted.scene.scaler, box, *grid_size(fitted.fit, width, height, fine))


class PlaneView(CanvasView[Plane]):
    listing = Listing("Plane")
    dimension = 2

    @staticmethod
    def compute(request: Request) -> Iterator[Plane]:
        if request.fitted.scene.data.dimension != 2:
            raise Unavailable("The plane needs exactly two features. Feature space shows any data.")
        box = request.view.visible(request.width, request.height)
        extras = overlays(request, box)
        if request.live:
            yield Plane(extras, plane_surface(request.fitted, box, request.width, request.height))
        width, height = round(request.width * request.density), round(request.height * request.density)
        yield Plane(refined(request, box, extras), plane_surface(request.fitted, box, width, height, fine=True))

    def draw_model(self, context: PaintContext, plot: Plot, figure: Plane) -> None:
        surface, layers = figure.surface, context.scene.view.layers
        if surface is None:
            return
        if "surface" in layers:
            draw_shade(context.ink, plot, surface, context.fitted.fit)
        draw_level_lines(context.ink, plot, surface, layers)

    def level_lines(self, context: PaintContext, figure: Plane) -> tuple[Lines, Lines]:
        surface = figure.surface
        return (surface.boundary, [line for each in surface.margins.values() for line in each]) if surface else ([], [])
