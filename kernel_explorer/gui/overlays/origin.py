"""A named cross at the origin."""

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.gui.layers.ink import Ink
from kernel_explorer.gui.layers.notices import draw_tag
from kernel_explorer.gui.layers.plot import Plot
from kernel_explorer.gui.overlays.base import Overlay
from kernel_explorer.gui.views.base import Sheet


class OriginOverlay(Overlay):
    def under(self, sheet: Sheet, plot: Plot, figure: Array) -> None:
        draw_origin(sheet.ink, plot, figure)


def draw_origin(ink: Ink, plot: Plot, origin: Array) -> None:
    at, arms = plot.pixels(origin), ink.theme.px(7) * np.eye(2)
    if plot.contains(at):
        ink.segments(at - arms, at + arms, ink.theme.ink, 1.5)
        draw_tag(ink, at[0], at[1] + ink.theme.px(18), "origin", ink.theme.muted)
