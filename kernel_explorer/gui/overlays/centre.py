"""A handle for the centre of an added Gaussian feature."""

from dataclasses import replace

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.gui.document import Document
from kernel_explorer.gui.layers.notices import draw_tag
from kernel_explorer.gui.layers.plot import Plot
from kernel_explorer.gui.overlays.base import Overlay
from kernel_explorer.gui.views.base import Drag, Hover, Pointer, Sheet
from kernel_explorer.kernels import AddGaussian
from kernel_explorer.scene.scene import Scene


class CentreOverlay(Overlay):
    _pixel = np.full(2, np.inf)

    def over(self, sheet: Sheet, plot: Plot, figure: Array) -> None:
        self._pixel = plot.pixels(figure)
        x, y = self._pixel.tolist()
        sheet.ink.circle(x, y, 8, sheet.theme.paper, sheet.theme.accent, 2)
        sheet.ink.circle(x, y, 3, sheet.theme.accent)
        draw_tag(sheet.ink, x, y - sheet.theme.px(21), "centre", sheet.theme.accent)

    def hover(self, pointer: Pointer, plot: Plot, document: Document) -> Hover | None:
        near = np.hypot(*(pointer.at - self._pixel)) <= document.theme.px(11)
        if near and isinstance(document.scene.feature_map, AddGaussian):
            return Hover(["The centre of the added Gaussian. Drag it."], grab=True)
        return None

    def press(self, pointer: Pointer, plot: Plot, document: Document) -> Drag | None:
        def drag(to: Pointer) -> None:
            document.apply(lambda scene: _centred(scene, plot.data(to.at)), merge="centre")

        return drag if not pointer.right and self.hover(pointer, plot, document) else None


def _centred(scene: Scene, position: Array) -> Scene:
    if not isinstance(scene.feature_map, AddGaussian):
        return scene
    centre = scene.scaler(position[: scene.data.dimension]).tolist()
    return replace(scene, feature_map=replace(scene.feature_map, **dict(zip("xy", centre, strict=False))))
