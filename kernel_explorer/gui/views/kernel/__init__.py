"""What the kernel measures, and the trick itself: a module per page."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QWidget

from kernel_explorer.arrays import Array
from kernel_explorer.engine.figures.kernel import open_page
from kernel_explorer.engine.figures.kernel.field import Fields, Ranking
from kernel_explorer.engine.figures.kernel.profile import Profile, by_angle
from kernel_explorer.engine.figures.kernel.taylor import Convergence
from kernel_explorer.engine.figures.kernel.trick import Trick, chosen_rows
from kernel_explorer.errors import MAX_MAGNITUDE
from kernel_explorer.gui.controls.follower import SelectionFollower
from kernel_explorer.gui.document import Document
from kernel_explorer.gui.layers.field import panel_area
from kernel_explorer.gui.layers.plot import Plot
from kernel_explorer.gui.theme import Theme
from kernel_explorer.gui.views.base import Drag, Hover, Pointer, Sheet
from kernel_explorer.gui.views.kernel.count import draw_counts
from kernel_explorer.gui.views.kernel.field import draw_fields, draw_ranking
from kernel_explorer.gui.views.kernel.profile import draw_profile
from kernel_explorer.gui.views.kernel.taylor import draw_convergence
from kernel_explorer.gui.views.kernel.trick import draw_trick
from kernel_explorer.gui.views.linked import LinkedView
from kernel_explorer.kernels import RBF, Polynomial, Taylor
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings.kernel import KernelSettings

_NUDGES = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}


class KernelView(LinkedView):
    settings = KernelSettings
    planes: tuple[Plot, ...] = ()  # of the field page, as last drawn
    _anchor = np.zeros(2)

    def area(self, rect: QRectF, theme: Theme) -> QRectF:
        return panel_area(rect, theme, 105 if rect.width() > rect.height() else 140)

    def shows_setting(self, name: str, scene: Scene) -> bool:
        settings, kernel = scene.view.get(KernelSettings), scene.full_kernel
        page = open_page(scene, settings)
        series = page == "trick" and isinstance(kernel, RBF)
        return {
            "page": scene.data.dimension > 0,
            "against": page == "profile",
            "centre": page == "profile" and not by_angle(scene, settings),
            "degrees": page == "profile" and isinstance(kernel, Polynomial),
            "beside": page == "field" and scene.data.dimension == 2,
            "terms": series or (page == "taylor" and not isinstance(scene.feature_map, Taylor)),
        }[name]

    def controls(self, document: Document) -> list[QWidget]:
        return [SelectionFollower(document, lambda ids: _choose(document, ids))]

    def paint(self, sheet: Sheet) -> None:
        self.planes = ()
        super().paint(sheet)

    def draw(self, sheet: Sheet) -> None:
        match figure := sheet.figure:
            case Profile():
                draw_profile(sheet, figure)
            case Fields():
                self.planes, self._anchor = draw_fields(self, sheet, figure), figure.anchor
            case Ranking():
                self.point_rows = draw_ranking(sheet, figure)
            case Trick():
                draw_trick(self, sheet, figure)
            case Convergence():
                draw_convergence(sheet, figure)
            case _:
                draw_counts(sheet, figure)

    def press(self, pointer: Pointer, document: Document) -> Drag | None:
        plot = next((plot for plot in self.planes if plot.contains(pointer.at)), None)
        if plot is None:
            return super().press(pointer, document)

        def drag(to: Pointer) -> None:
            _move_anchor(document, plot, to.at)

        drag(pointer)
        return drag

    def hover(self, pointer: Pointer, document: Document) -> Hover:
        found = super().hover(pointer, document)
        found.grab = any(plot.contains(pointer.at) for plot in self.planes)
        return found

    def key(self, name: str, document: Document) -> bool:
        nudge = _NUDGES.get(name.removeprefix("Shift+"))
        if nudge and self.planes:
            anchor = document.scene.view.get(KernelSettings).anchor
            pixel = self.planes[0].pixels(np.array(anchor) if len(anchor) == 2 else self._anchor)
            _move_anchor(document, self.planes[0], pixel + 8 * np.array(nudge))
        return bool(nudge and self.planes)


def _move_anchor(document: Document, plot: Plot, pixel: Array) -> None:
    place = plot.data(plot.clamped(pixel)).clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)
    document.adjust(KernelSettings, anchor=tuple(place.tolist()))


def _choose(document: Document, ids: list[int]) -> None:
    """Two selected points become x and z. One becomes x, and the x before it z."""
    scene = document.scene
    settings = scene.view.get(KernelSettings)
    if len(ids) <= 2 and len(scene.data) and open_page(scene, settings) in ("field", "trick"):
        before = scene.data.ids[list(chosen_rows(scene, settings))].tolist()
        document.adjust(KernelSettings, points=tuple(dict.fromkeys([*ids, *before]))[:2], anchor=())
