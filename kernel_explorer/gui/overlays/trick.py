"""The names x and z on the two points of the Trick page."""

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.gui.layers.handles import draw_x_and_z
from kernel_explorer.gui.layers.plot import Plot
from kernel_explorer.gui.layers.points import marker_radius
from kernel_explorer.gui.overlays.base import Overlay
from kernel_explorer.gui.views.base import Sheet


class TrickOverlay(Overlay):
    def over(self, sheet: Sheet, plot: Plot, figure: Array) -> None:
        """By the present scene, so that the names keep up with a dragged point."""
        scene = sheet.scene
        rows = np.concatenate([scene.rows((point,)) for point in figure.tolist()])
        if len(rows) == 2:
            radius = marker_radius(len(scene.data), plot.rect, sheet.theme)
            draw_x_and_z(sheet.ink, plot.pixels(scene.positions[rows]), radius)
