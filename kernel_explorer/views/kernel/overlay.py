"""The two points that the kernel view's Trick page is about."""

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.handles import draw_x_and_z
from kernel_explorer.drawing.markers import marker_radius
from kernel_explorer.drawing.plot import Plot
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.errors import InputError
from kernel_explorer.views.base import Overlay, PaintContext
from kernel_explorer.views.kernel.settings import KernelSettings
from kernel_explorer.views.kernel.trick import two_points


class TrickOverlay(Overlay[Array]):
    @staticmethod
    def compute(request: Request, box: Box) -> Array | None:
        """The ids of x and z."""
        view = request.view
        if "kernel" not in (view.main, view.side) or view.get(KernelSettings).page != "trick":
            return None
        try:
            return request.fitted.scene.data.ids[list(two_points(request.fitted, view).rows)]
        except (Unavailable, InputError):  # the page itself says why
            return None

    def over(self, context: PaintContext, plot: Plot, figure: Array) -> None:
        """By the present scene, so that the names keep up with a dragged point."""
        scene = context.scene
        rows = np.concatenate([scene.rows((point,)) for point in figure.tolist()])
        if len(rows) == 2:
            radius = marker_radius(len(scene.data), plot.rect, context.theme)
            draw_x_and_z(context.ink, plot.pixels(scene.positions[rows]), radius)
