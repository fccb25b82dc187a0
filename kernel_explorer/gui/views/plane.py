"""The canvas for two features."""

from kernel_explorer.gui.layers.plot import Plot
from kernel_explorer.gui.layers.surface import draw_level_lines, draw_shade
from kernel_explorer.gui.views.base import Sheet
from kernel_explorer.gui.views.canvas import CanvasView


class PlaneView(CanvasView):
    dimension = 2

    def draw_model(self, sheet: Sheet, plot: Plot) -> None:
        surface, layers = sheet.figure.surface, sheet.scene.view.layers
        if surface is None:
            return
        if "surface" in layers:
            draw_shade(sheet.ink, plot, surface, sheet.fitted.fit)
        draw_level_lines(sheet.ink, plot, surface, layers)
