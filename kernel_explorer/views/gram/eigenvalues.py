"""The eigenvalues as bars: the largest and, where some are negative, the least."""

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.spectrum import Spectrum
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.formatting import number
from kernel_explorer.views.base import PaintContext

_BAR = 13  # the least width of a bar's column
_MOST = 40


def draw_eigenvalues(context: PaintContext, rect: Rect, spectrum: Spectrum) -> tuple[tuple[Rect, int, float], ...]:
    """Returns each bar's column, with its number and value. Rounding noise is shown as 0."""
    ink, theme, count = context.ink, context.theme, len(spectrum.values)
    area = inside_axes(rect, theme, 6)
    room = max(6, min(_MOST, int(area.width // theme.px(_BAR))))
    ranks: list[int | None] = list(range(count))
    if count > room:
        tail = min(spectrum.negative, room // 4)
        ranks = [*range(room - tail - 1), None, *range(count - tail, count)]
    values = np.where(np.abs(spectrum.values) > spectrum.noise, spectrum.values, 0)
    low, high = min(0.0, float(values[-1])), max(0.0, float(values[0]))
    air = (high - low or 1.0) * theme.px(20) / max(area.height - theme.px(40), theme.px(40))  # for the labels
    plot = Plot(area, Box(-0.8, len(ranks) - 0.2, low - air * (1 if low else 0.3), high + air))
    gap = ranks.index(None) if None in ranks else len(ranks) + 1
    marked = [(i, str(i + 1)) for i in range(min(gap - 1, len(ranks))) if i == 0 or i % 5 == 4 or count < 10]
    marked += [(gap, "…")] * (None in ranks) + [(len(ranks) - 1, str(count))] * (gap < len(ranks) - 2)
    draw_axes(ink, plot, "number, largest first", "eigenvalue λ", marked)
    zero, bars = plot.pixel(0, 0)[1], []
    ink.line(area.left, zero, area.right, zero, theme.faint)
    for place, rank in enumerate(ranks):
        if rank is not None:
            value = float(values[rank])
            bar = plot.rect_of(Box(place - 0.38, place + 0.38, min(0, value), max(0, value)))
            bar = bar._replace(height=max(bar.height, 1.5 * bool(value)))
            ink.box(bar, theme.alarm if value < 0 else theme.accent)
            bars.append((plot.rect_of(Box(place - 0.5, place + 0.5, *plot.box[2:])), rank + 1, value))
    if high:
        ink.text(plot.pixel(-0.38, 0)[0], plot.pixel(0, high)[1] - theme.px(9), number(high), size=11)
    if low:
        x, y = plot.pixel(len(ranks) - 0.62, low)
        ink.text(x, y + theme.px(9), number(low), theme.alarm, 11, "right", bold=True)
    return tuple(bars)
