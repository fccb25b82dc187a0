"""Straight lines across a plot, their bands, and the arrows and ruler that measure them."""

from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.bands import Band
from kernel_explorer.analysis.scaling import Scaler
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import DASHED, Ink
from kernel_explorer.drawing.plot import Plot
from kernel_explorer.drawing.theme import Colour, colour


@dataclass(frozen=True, eq=False)
class Straight:
    """A line and its band in pixels."""

    foot: Array  # its point nearest to the middle of the plot
    along: Array  # of length 1, to the right
    across: Array  # of length 1, towards the positive side
    half_width: float
    reach: float  # further than this from the foot, nothing is in the plot

    @staticmethod
    def of(band: Band, scaler: Scaler, plot: Plot) -> "Straight":
        rect, box = plot.rect, plot.box
        per_pixel = np.array([box.width / rect.width, -box.height / rect.height])
        slope = band.normal * per_pixel / (1 if scaler.spread is None else scaler.spread)
        size, reach = float(np.hypot(*slope)), rect.width + rect.height
        away = (float(scaler(np.array(box.centre)) @ band.normal) + band.offset) / size
        across = slope / size
        along = np.array([across[1], -across[0]]) * (1 if across[1] >= 0 else -1)
        return Straight(plot.pixels(np.array(box.centre)) - away * across, along, across, band.half_width / size, reach)

    def ends(self, side: float = 0) -> Array:
        """Two far points of the line or, with a side of ±1, of an edge of its band."""
        middle = self.foot + self.across * (side * self.half_width if side else 0)
        return np.array([middle - self.reach * self.along, middle + self.reach * self.along])


def draw_band(ink: Ink, straight: Straight, tint: Colour) -> None:
    if straight.half_width < 5e4:
        edges = [straight.ends(1), straight.ends(-1)]
        ink.fill(np.vstack([edges[0], edges[1][::-1]]), colour(tint, 0.13))
        ink.lines(edges, colour(tint, 0.8), 1, DASHED)


def draw_arrow(ink: Ink, start: Array, end: Array, tint: Colour, width: float = 2) -> None:
    length = float(np.hypot(*(end - start)))
    if length > 1:
        head = (end - start) / length * min(length, ink.theme.px(5 + 2.5 * width))
        wing = 0.42 * np.array([head[1], -head[0]])
        ink.lines([np.array([start, end - 0.8 * head])], tint, width)
        ink.fill(np.array([end, end - head + wing, end - head - wing]), tint)


def draw_ruler(ink: Ink, straight: Straight, at: Array, tint: Colour) -> None:
    """From one edge of the band to the other, through a point of its middle line."""
    ends = np.array([at + side * straight.half_width * straight.across for side in (1, -1)])
    serif = ink.theme.px(7) * straight.along
    ink.segments(ends - serif, ends + serif, tint, 2)
    for end in ends:
        draw_arrow(ink, at, end, tint, 1.5)
