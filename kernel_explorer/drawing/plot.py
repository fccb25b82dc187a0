"""A rectangle of pixels with data coordinates, and its axes."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.date_ticks import date_ticks
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.mathematics import with_subscript
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Theme, colour
from kernel_explorer.formatting import number

Ticks = Sequence[tuple[float, str]]  # each value, and its label
_GRID_OPACITY = 0.055
_RULED_SPACING = 46  # pixels between the ticks of a grid to read from; the same both ways, so that its cells are square
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Plot:
    rect: Rect
    box: Box

    def pixels(self, points: Array) -> Array:
        """(x, y) rows in data coordinates, as pixels."""
        points = np.asarray(points)
        found = np.empty(points.shape)
        with np.errstate(over="ignore", invalid="ignore"):
            found[..., 0], found[..., 1] = self._across(points[..., 0]), self._down(points[..., 1])
        return found

    def lines(self, lines: Iterable[Array]) -> list[Array]:
        """The pixels of each, in one pass."""
        lines = list(lines)
        pixels, ends = self.pixels(np.concatenate(lines) if lines else np.zeros((0, 2))), accumulate(map(len, lines))
        return [pixels[start:stop] for start, stop in pairwise([0, *ends])]

    def pixel(self, x: float, y: float) -> tuple[float, float]:
        return self._across(float(x)), self._down(float(y))

    def data(self, pixels: Array) -> Array:
        rect, box = self.rect, self.box
        per_pixel = box.width / rect.width, -box.height / rect.height
        return (pixels - np.array([rect.left, rect.top])) * per_pixel + np.array([box.left, box.top])

    def rect_of(self, box: Box) -> Rect:
        (left, top), (right, bottom) = self.pixel(box.left, box.top), self.pixel(box.right, box.bottom)
        return Rect(left, top, right - left, bottom - top)

    def far_past(self, box: Box) -> bool:
        """Whether the view has zoomed so far past a frame's box that its image is not worth stretching."""
        rect = self.rect_of(box)
        return max(rect.width, rect.height, abs(rect.left), abs(rect.top)) > 3e4

    def cells_of(self, box: Box, nodes: Array) -> Rect:
        """Where the image of a grid of nodes goes. They span the box, and each is the centre of its cell."""
        rect, (rows, columns) = self.rect_of(box), nodes.shape
        across, down = rect.width / (columns - 1) / 2, rect.height / (rows - 1) / 2
        return rect.adjusted(-across, -down, across, down)

    def contains(self, pixel: Array) -> bool:
        return self.rect.contains(float(pixel[0]), float(pixel[1]))

    def clamped(self, pixel: Array, inset: float = 1) -> Array:
        """The nearest pixel that lies this far inside."""
        corners = self.rect.adjusted(inset, inset, -inset, -inset).corners
        return np.clip(pixel, corners[0], corners[1])

    def _across(self, x: Any) -> Any:
        return (x - self.box.left) * (self.rect.width / self.box.width) + self.rect.left

    def _down(self, y: Any) -> Any:
        return (self.box.top - y) * (self.rect.height / self.box.height) + self.rect.top


def inside_axes(rect: Rect, theme: Theme, top: float = 12) -> Rect:
    """What is left of `rect` once the axes have their room. It is whole pixels, and never empty."""
    inner = rect.adjusted(theme.px(56), theme.px(top), -theme.px(14), -theme.px(42)).rounded()
    return Rect(inner.left, inner.top, max(inner.width, 8), max(inner.height, 8))


@lru_cache(64)
def ticks(low: float, high: float, pixels: float, spacing: float = 80) -> list[tuple[float, str]]:
    """Round values about `spacing` pixels apart, with just enough digits to tell them apart."""
    rough = (high - low) * spacing / max(pixels, 2.5 * spacing)
    if not 0 < rough < math.inf:
        return []
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(m * power for m in (1, 2, 5, 10) if m * power >= 0.75 * rough)
    first, last = math.ceil(low / step), math.floor(high / step)
    digits = min(15, len(str(max(abs(first), abs(last)))) + 1)
    values = [i * step for i in range(first, min(last, first + 60) + 1)]
    labels = [number(value, digits) for value in values]
    if any("e" in label for label in labels):
        labels = [_scientific(value, digits) for value in values]
    return list(zip(values, labels, strict=True))


def _scientific(value: float, digits: int) -> str:
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return f"{number(float(mantissa), digits)}×{_power_of_ten(int(exponent))}" if value else "0"


def _power_of_ten(power: int) -> str:
    return "10" + str(power).translate(_RAISED)


def log_ticks(low: float, high: float, pixels: float, spacing: float = 50) -> list[tuple[float, str]]:
    """Ticks for an axis whose coordinate is log₁₀ of the value."""
    every = max(1, math.ceil((high - low) * spacing / max(pixels, 1)))
    powers = range(math.ceil(max(low, -300) - 1e-9), math.floor(min(high, 300) + 1e-9) + 1)
    return [(power, _power_of_ten(power)) for power in powers if power % every == 0]


def time_ticks(ink: Ink, low: float, high: float, pixels: float) -> Ticks:
    """As many dates as have room, written along their axis."""
    spacing = float(ink.theme.px(60))
    while True:
        found = date_ticks(low, high, pixels, spacing)
        room = max((ink.width_of(label, 11) for _, label in found), default=0) + ink.theme.px(24)
        if len(found) < 2 or (found[1][0] - found[0][0]) / (high - low) * pixels >= room:
            return found
        if 2.5 * spacing > pixels:
            return [found[len(found) // 2]]
        spacing *= 1.25


def draw_dates_inside(ink: Ink, plot: Plot, dated: tuple[bool, bool]) -> None:
    """Dates along the bottom and left edges of a small picture that has no axes."""
    theme, rect, box = ink.theme, plot.rect, plot.box
    x_dated, y_dated = dated
    indent = theme.px(16) if y_dated else 0
    for value, label in time_ticks(ink, box.left, box.right, rect.width) if x_dated else ():
        x, half = plot.pixel(value, box.top)[0], ink.width_of(label, 10) / 2
        if rect.left + half + indent < x < rect.right - half:
            ink.line(x, rect.bottom, x, rect.bottom - theme.px(3), theme.muted)
            ink.text(x, rect.bottom - theme.px(10), label, theme.muted, 10, "centre")
    for value, label in time_ticks(ink, box.bottom, box.top, rect.height) if y_dated else ():
        y, half = plot.pixel(box.left, value)[1], ink.width_of(label, 10) / 2
        if rect.top + half < y < rect.bottom - half:
            ink.line(rect.left, y, rect.left + theme.px(3), y, theme.muted)
            ink.upright(rect.left + theme.px(10), y, label, theme.muted, 10, rect.height)


def draw_axes(
    ink: Ink,
    plot: Plot,
    x_title: str = "",
    y_title: str = "",
    x_ticks: Ticks | None = None,
    y_ticks: Ticks | None = None,
    grid: bool = True,
    dated: tuple[bool, bool] = (False, False),
) -> None:
    """The frame, ticks and titles, in the room that `inside_axes` leaves. The grid is see-through."""
    theme, rect, box, ruled = ink.theme, plot.rect, plot.box, ink.theme.framing.grid
    if theme.framing.has_limits:  # rounding must not lose the tick at a limit
        box = box.zoomed(1 + 1e-9, *box.centre)
    (x_dated, y_dated), (x_given, y_given) = dated, theme.axis_titles
    if not ink.exact:  # an export names the columns as the data does
        x_title, y_title = with_subscript(x_title), with_subscript(y_title)
    grid = grid and not theme.grey and not ruled
    divisible = x_ticks is None and not x_dated, y_ticks is None and not y_dated
    ink.has_axes = True
    if x_dated:
        x_ticks = time_ticks(ink, box.left, box.right, rect.width)
    elif x_ticks is None:
        x_ticks = _ticks_across(ink, box, rect.width, _RULED_SPACING if ruled else 90)
    if y_dated:
        y_ticks = time_ticks(ink, box.bottom, box.top, rect.height)
    elif y_ticks is None:
        y_ticks = ticks(box.bottom, box.top, rect.height, theme.px(_RULED_SPACING if ruled else 70))
    if ruled:
        _draw_rules(ink, plot, x_ticks, 0, divisible[0])
        _draw_rules(ink, plot, y_ticks, 1, divisible[1])
    _draw_x_ticks(ink, plot, x_ticks, grid)
    _draw_y_ticks(ink, plot, y_ticks, grid, y_dated)
    ink.frame(rect)
    ink.text(rect.centre_x, rect.bottom + theme.px(29), x_given or x_title, theme.muted, 12, "centre", room=rect.width)
    ink.upright(rect.left - theme.px(46), rect.centre_y, y_given or y_title, theme.muted, 12, rect.height)


def _draw_rules(ink: Ink, plot: Plot, marked: Ticks, axis: int, divisible: bool) -> None:
    """A line at each tick. Plain numbers also get a darker one at 0, and fainter ones at round values between."""
    values = np.array([value for value, _ in marked], float)
    kinds = [(values, 0.42, 0.7)]
    if divisible and len(values) > 1:
        step = values[1] - values[0]
        parts = 5 if f"{step:.0e}".startswith("5") else 2
        between = np.add.outer(np.append(values[0] - step, values), np.arange(1, parts) * step / parts).ravel()
        kinds = [(between, 0.2, 0.5), (values[values != 0], 0.42, 0.7), (values[values == 0], 0.7, 0.9)]
    low, high = plot.box[2 * axis : 2 * axis + 2]
    for places, opacity, width in kinds:
        inside = places[(places > low) & (places < high)]
        starts, ends = (np.tile(corner, (len(inside), 1)) for corner in plot.rect.corners)
        starts[:, axis] = ends[:, axis] = plot.pixels(np.column_stack([inside, inside]))[:, axis]
        ink.segments(starts, ends, colour(ink.theme.ink, opacity * (1.2 if ink.theme.grey else 0.8)), width)


def _tick_pixel(theme: Theme, pixel: float) -> float:
    """A whole pixel is sharper, but a tick that coordinates are read from must be exact."""
    return pixel if theme.framing.grid or theme.framing.has_limits else round(pixel)


def _ticks_across(ink: Ink, box: Box, width: float, spacing: float) -> Ticks:
    """Round values for the x axis, further apart where their labels are long."""
    found = ticks(box.left, box.right, width, ink.theme.px(spacing))
    widest = max((ink.width_of(label, 11) for _, label in found), default=0)
    return ticks(box.left, box.right, width, 1.7 * widest) if widest > ink.theme.px(0.62 * spacing) else found


def _draw_x_ticks(ink: Ink, plot: Plot, x_ticks: Ticks, grid: bool) -> None:
    """A label that would stick out of the axes' room is left out."""
    theme, rect = ink.theme, plot.rect
    for value, label in x_ticks:
        x = _tick_pixel(theme, plot.pixel(value, plot.box.top)[0])
        if grid:
            ink.box(Rect(x, rect.top, 1, rect.height), colour(theme.ink, _GRID_OPACITY))
        if theme.grey:
            ink.line(x, rect.bottom, x, rect.bottom + 3, theme.line)
        half = ink.width_of(label, 11) / 2
        if rect.left - theme.px(56) + half < x < rect.right + theme.px(14) - half:
            ink.text(x, rect.bottom + theme.px(11), label, theme.muted, 11, "centre")


def _draw_y_ticks(ink: Ink, plot: Plot, y_ticks: Ticks, grid: bool, dated: bool) -> None:
    """If any label is too wide for the margin, all are turned to read upwards, and those that crowd are left out."""
    theme, rect = ink.theme, plot.rect
    turned = any(ink.width_of(label, 11) > theme.px(34) for _, label in y_ticks)
    for i, (value, label) in enumerate(y_ticks):
        y = _tick_pixel(theme, plot.pixel(plot.box.left, value)[1])
        if theme.grey:
            ink.line(rect.left - 3, y, rect.left, y, theme.line)
        if grid:
            ink.box(Rect(rect.left, y, rect.width, 1), colour(theme.ink, _GRID_OPACITY))
        if not turned:
            ink.text(rect.left - theme.px(6), y, label, theme.muted, 11, "right")
        elif dated:
            if rect.top - theme.px(12) < y - ink.width_of(label, 11) / 2:
                ink.upright(rect.left - theme.px(12), y, label, theme.muted, 11, rect.height)
        elif i % 2 == 0 or ink.width_of(label, 11) < 0.8 * rect.height / len(y_ticks):
            ink.upright(rect.left - theme.px(12), y, label, theme.muted, 11, rect.height / 2)


def near_pixels(plot: Plot, line: Array) -> Array:
    """A line's pixels, held not far above or below the plot, which keeps dashing cheap."""
    pixels, rect = plot.pixels(line), plot.rect
    pixels[:, 1] = pixels[:, 1].clip(rect.top - rect.height, rect.bottom + rect.height)
    return pixels


def caption_above(ink: Ink, plot: Plot, x: float, text: str) -> None:
    """The name of an upright line at this pixel, kept within the plot's width."""
    area, half = plot.rect, ink.width_of(text, 11) / 2
    centre = min(max(x, area.left + half), area.right - half)
    ink.text(centre, area.top - ink.theme.px(12), text, ink.theme.accent, 11, "centre")
