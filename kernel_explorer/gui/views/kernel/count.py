"""The number of polynomial features against the degree, beside the number of points."""

import math

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.basics import counted, number
from kernel_explorer.engine.figures.kernel.count import Counts
from kernel_explorer.gui.layers.heading import draw_heading
from kernel_explorer.gui.layers.ink import DASHED
from kernel_explorer.gui.layers.notices import draw_tag
from kernel_explorer.gui.layers.plot import Plot, draw_axes, inside_axes, log_ticks, ticks
from kernel_explorer.gui.views.base import Sheet


def draw_counts(sheet: Sheet, figure: Counts) -> None:
    ink, theme, own = sheet.ink, sheet.theme, figure.counts[figure.dimension]
    title = "What explicit features cost"
    if figure.degree:
        count = own[figure.degree - 1]
        amount = f"{count:,}" if count < 10**9 else number(count)
        title = f"p = {figure.dimension}, d = {figure.degree}: {amount} features"
    rect = draw_heading(
        ink,
        sheet.rect,
        title,
        "p coordinates have C(p + d, d) monomials up to degree d, counting the constant.",
        "The kernel needs only n numbers per point, whatever d is.",
        share=0.17,
    )
    area, last = inside_axes(rect, theme, 6), len(own)
    top = max(6.0, 1.15 * math.log10(own[-1]))
    plot = Plot(area, Box(0.6, last + 0.4, 0, top))
    degrees = [tick for tick in ticks(1, last, area.width(), theme.px(36)) if float(tick[0]).is_integer()]
    draw_axes(ink, plot, "degree d", "numbers per point", degrees, log_ticks(0, top, area.height(), theme.px(36)))
    with ink.clipped(area):
        for dimension, counts in figure.counts.items():
            pixels = plot.pixels(np.array([(d, math.log10(count)) for d, count in enumerate(counts, 1)]))
            mine = dimension == figure.dimension
            tint = theme.accent if mine else theme.muted
            ink.lines([pixels], tint, 2.4 if mine else 1.2)
            text = f"p = {dimension}" + ", this data" * mine
            x, y = pixels[max(0, np.count_nonzero(pixels[:, 1] > area.top() + theme.px(16)) - 1)].tolist()
            half = ink.width_of(text, 11) / 2 + theme.px(8)
            draw_tag(
                ink,
                min(x + half, area.right() - half),
                y + theme.px(18 if x + 2 * half > area.right() else 4),
                text,
                tint,
            )
            if mine and figure.degree:
                ink.circle(*pixels[figure.degree - 1].tolist(), 4.5, theme.accent, theme.paper)
        if figure.points:
            y, text = plot.pixel(0, math.log10(figure.points))[1], f"kernel: n = {counted(figure.points, 'point')}"
            ink.line(area.left(), y, area.right(), y, theme.good, 1.6, DASHED)
            draw_tag(ink, area.center().x(), y - theme.px(11), text, theme.good)
