"""The eigenvalues as bars; and an eigenvector on the points, or its eigenfunction around them."""

from typing import NamedTuple

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.spectrum import Spectrum
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.surface import plain_sign_tints
from kernel_explorer.drawing.theme import colour
from kernel_explorer.formatting import number
from kernel_explorer.views.base import PaintContext, View
from kernel_explorer.views.common.marks import marks
from kernel_explorer.views.common.panels import (
    CAPTION,
    draw_field,
    draw_panel_frame,
    draw_signed_key,
    panel_plots,
    signed_table,
)
from kernel_explorer.views.gram.figure import GramFigure

_BAR = 13  # the least width of a bar's column
_MOST_BARS = 40


class EigenvalueBar(NamedTuple):
    column: Rect
    rank: int  # 1 for the largest
    value: float


def draw_eigenvalues(context: PaintContext, rect: Rect, spectrum: Spectrum) -> tuple[EigenvalueBar, ...]:
    """As many bars as fit, with a gap before the most negative ones. Rounding noise is shown as 0."""
    ink, theme, count = context.ink, context.theme, len(spectrum.values)
    area = inside_axes(rect, theme, 6)
    room = max(6, min(_MOST_BARS, int(area.width // theme.px(_BAR))))
    ranks: list[int | None] = list(range(count))
    if count > room:
        tail = min(spectrum.negative, room // 4)
        ranks = [*range(room - tail - 1), None, *range(count - tail, count)]
    values = np.where(np.abs(spectrum.values) > spectrum.noise, spectrum.values, 0)
    low, high = min(0.0, float(values[-1])), max(0.0, float(values[0]))
    padding = (high - low or 1.0) * theme.px(20) / max(area.height - theme.px(40), theme.px(40))  # for labels
    plot = Plot(area, Box(-0.8, len(ranks) - 0.2, low - padding * (1 if low else 0.3), high + padding))
    gap = ranks.index(None) if None in ranks else len(ranks) + 1
    marked = [(i, str(i + 1)) for i in range(min(gap - 1, len(ranks))) if i == 0 or i % 5 == 4 or count < 10]
    if None in ranks:
        marked.append((gap, "…"))
    if gap < len(ranks) - 2:
        marked.append((len(ranks) - 1, str(count)))
    draw_axes(ink, plot, "number, largest first", "eigenvalue μ", marked)
    zero, bars = plot.pixel(0, 0)[1], []
    ink.line(area.left, zero, area.right, zero, theme.faint)
    for place, rank in enumerate(ranks):
        if rank is not None:
            value = float(values[rank])
            bar = plot.rect_of(Box(place - 0.38, place + 0.38, min(0, value), max(0, value)))
            if value:  # however small, it must show
                bar = bar._replace(height=max(bar.height, 1.5))
            ink.box(bar, theme.alarm if value < 0 else theme.accent)
            column = plot.rect_of(Box(place - 0.5, place + 0.5, plot.box.bottom, plot.box.top))
            bars.append(EigenvalueBar(column, rank + 1, value))
    if high:
        ink.text(plot.pixel(-0.38, 0)[0], plot.pixel(0, high)[1] - theme.px(9), number(high), size=11)
    if low:
        x, y = plot.pixel(len(ranks) - 0.62, low)
        ink.text(x, y + theme.px(9), number(low), theme.alarm, 11, "right", bold=True)
    return tuple(bars)


def draw_vector(view: View, context: PaintContext, rect: Rect, gram: GramFigure) -> None:
    scene, vector = context.fitted.scene, np.asarray(gram.vector)
    if gram.box:
        (plot,) = panel_plots(rect, context.theme, gram.box, context.scene.view.aspect, top=4)
        pixels = plot.pixels(scene.positions[gram.rows])
        _draw_plane(context, plot, gram, pixels, vector)
    else:
        plot, pixels = _draw_stems(context, inside_axes(rect, context.theme, 6), gram, vector)
    with context.ink.clipped(plot.rect):
        view.draw_points(context, plot.rect, pixels, scene.data.ids[gram.rows], marks(scene, None).take(gram.rows))


def _draw_plane(context: PaintContext, plot: Plot, gram: GramFigure, pixels: Array, vector: Array) -> None:
    ink, theme, rect = context.ink, context.theme, plot.rect
    draw_panel_frame(ink, plot)
    if gram.field:
        with ink.clipped(rect):
            draw_field(ink, plot, gram.field, signed_table(theme))
        draw_signed_key(ink, rect, signed_table(theme), gram.field.reach, gram.field.signed)
        return
    largest = min(20, max(6, 0.35 * (rect.width * rect.height / len(vector)) ** 0.5 / theme.scale))
    negative, positive = plain_sign_tints(theme)
    with ink.clipped(rect):
        for (x, y), share in zip(pixels.tolist(), (vector / np.abs(vector).max()).tolist(), strict=True):
            tint = positive if share >= 0 else negative
            ink.circle(x, y, largest * abs(share) ** 0.5, colour(tint, 0.28), colour(tint, 0.7))
    x, y = max(rect.left, rect.centre_x - theme.px(118)), rect.bottom + theme.px(CAPTION / 2 + 2)
    for text, tint in zip(("vᵢ < 0", "vᵢ > 0"), plain_sign_tints(theme), strict=True):
        ink.circle(x, y, 6, colour(tint, 0.28), colour(tint, 0.7))
        x += ink.text(x + theme.px(11), y, text, theme.muted, 11) + theme.px(32)
    ink.text(x - theme.px(6), y, "area shows |vᵢ|", theme.muted, 11, room=context.rect.right - x)


def _draw_stems(context: PaintContext, area: Rect, gram: GramFigure, vector: Array) -> tuple[Plot, Array]:
    """Against the one feature, or else against the points' places in the matrix."""
    ink, theme, data = context.ink, context.theme, context.fitted.scene.data
    xs = data.items[gram.rows, 0] if data.dimension == 1 else np.arange(1.0, len(vector) + 1)
    tips, feet = np.column_stack([xs, vector]), np.column_stack([xs, np.zeros(len(vector))])
    plot = Plot(area, Box.around(np.vstack([tips, feet]), 0.06))
    dated = data.dimension == 1 and context.fitted.scene.dated_axes[0], False
    across = data.features[0] if data.dimension == 1 else "the points, in the matrix's order"
    draw_axes(ink, plot, across, "weight v" if gram.page == "mercer" else "ψ", dated=dated)
    with ink.clipped(area):
        zero = plot.pixel(0, 0)[1]
        ink.line(area.left, zero, area.right, zero, theme.faint)
        if gram.curve is not None:
            ink.lines([plot.pixels(gram.curve)], theme.accent, 2)
        else:
            for side, tint in zip((vector < 0, vector > 0), plain_sign_tints(theme), strict=True):
                ink.segments(plot.pixels(feet[side]), plot.pixels(tips[side]), colour(tint, 0.55))
    return plot, plot.pixels(tips)
