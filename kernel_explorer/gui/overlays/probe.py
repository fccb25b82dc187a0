"""The probe on the canvas, with lines to the points that make its prediction."""

from string import ascii_uppercase

import numpy as np

from kernel_explorer.engine.overlays.probe import PlacedProbe, on_canvas
from kernel_explorer.engine.probing import probe_shown
from kernel_explorer.errors import MAX_MAGNITUDE
from kernel_explorer.formatting import number
from kernel_explorer.gui.document import Document
from kernel_explorer.gui.layers.handles import draw_handle
from kernel_explorer.gui.layers.plot import Plot
from kernel_explorer.gui.layers.pulls import MOST_LINES, draw_pulls, sign_tints
from kernel_explorer.gui.overlays.base import Overlay
from kernel_explorer.gui.tools import open_probe
from kernel_explorer.gui.views.base import Drag, Hover, Pointer, Sheet
from kernel_explorer.scene.settings.probe import ProbeSettings


class ProbeOverlay(Overlay):
    _pixel = np.full(2, np.inf)
    _plot: Plot  # as last drawn: the inspector may open, and narrow it, in the middle of a drag

    def under(self, sheet: Sheet, plot: Plot, figure: PlacedProbe) -> None:
        if figure.verdicts:
            return
        probe = figure.probe
        ends = plot.pixels(sheet.fitted.scene.positions[probe.rows[:MOST_LINES]])
        tints = sign_tints(sheet.theme, probe.pair.fitted.fit)
        draw_pulls(sheet.ink, plot.pixels(figure.position), ends, probe.terms, tints)

    def over(self, sheet: Sheet, plot: Plot, figure: PlacedProbe) -> None:
        classes = sheet.fitted.scene.data.classes
        said = " · ".join(f"{ascii_uppercase[i]} says {classes[each][:12]}" for i, each in enumerate(figure.verdicts))
        text = said or f"f(u) = {number(figure.probe.value)}"
        self._plot, self._pixel = plot, draw_handle(sheet.ink, plot.pixels(figure.position), text, plot.rect)

    def hover(self, pointer: Pointer, plot: Plot, document: Document) -> Hover | None:
        drawn = on_canvas(document.scene, document.scene.view) and document.fitted and document.fitted.fit.has_model
        if drawn and np.hypot(*(pointer.at - self._pixel)) <= document.theme.px(11):
            return Hover(grab=True)  # a card would hide the lines
        return None

    def press(self, pointer: Pointer, plot: Plot, document: Document) -> Drag | None:
        grabbed = self.hover(pointer, plot, document)
        if pointer.right or not (grabbed or document.tool == "probe"):
            return None
        grip, last = self._pixel - pointer.at if grabbed else 0, np.full(2, np.inf)
        self._plot = plot

        def drag(to: Pointer) -> None:
            nonlocal last
            if (to.at != last).any():
                last, place = to.at, self._plot.data(self._plot.clamped(to.at + grip))
                position = place.clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)[: document.scene.data.dimension]
                document.adjust(ProbeSettings, position=tuple(position.tolist()))

        drag(pointer)
        if not probe_shown(document.scene.view):
            document.change_view(open_probe)
        if not on_canvas(document.scene, document.scene.view):
            document.adjust(ProbeSettings, page="parts")
        return drag
