"""The RBF kernel's truncated map closing in on the kernel."""

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.engine.figures.kernel.taylor import Convergence
from kernel_explorer.formatting import counted, number
from kernel_explorer.gui.layers.heading import draw_heading, draw_line_key
from kernel_explorer.gui.layers.ink import DASHED
from kernel_explorer.gui.layers.plot import Plot, draw_axes, inside_axes
from kernel_explorer.gui.theme import colour
from kernel_explorer.gui.views.base import Sheet

_FEATURE = "φ<sub>n</sub>(<i>z</i>) = exp(−γ<i>z</i><sup>2</sup>) √((2γ)<sup>n</sup>/n!) <i>z</i><sup>n</sup>"


def draw_convergence(sheet: Sheet, figure: Convergence) -> None:
    ink, theme, terms = sheet.ink, sheet.theme, figure.sums.shape[1]
    rect = draw_heading(
        ink,
        sheet.rect,
        f"{counted(terms, 'term')}: off by at most {number(figure.gap, 2)}",
        "" if figure.own else "This page is about the RBF kernel, not the present one.",
        f"RBF is a dot product of endless features. Here γ = {number(figure.gamma)} and x = {number(figure.x)}.",
        share=0.14,
    )
    lower = None
    if rect.width() > theme.px(700):
        rect, lower = rect.adjusted(0, 0, -rect.width() / 2, 0), rect.adjusted(rect.width() / 2, 0, 0, 0)
    elif rect.height() > theme.px(380):
        rect, lower = rect.adjusted(0, 0, 0, -0.42 * rect.height()), rect.adjusted(0, 0.58 * rect.height(), 0, 0)

    def paths(plot: Plot, columns: Array) -> list[Array]:
        return [plot.pixels(np.column_stack([figure.zs, values])) for values in columns.T]

    so_far = "φ(<i>x</i>)·φ(<i>z</i>) so far (faint: with fewer terms)"
    rect = draw_line_key(
        ink, rect, [("k(<i>x</i>, <i>z</i>)", theme.ink, 1.4, DASHED), (so_far, theme.accent, 2.4, None)]
    )
    plot = Plot(inside_axes(rect, theme, 6), Box(figure.zs[0], figure.zs[-1], -0.2, 1.1))
    draw_axes(ink, plot, "z", "similarity")
    with ink.clipped(plot.rect):
        ink.lines(paths(plot, figure.sums[:, :-1]), colour(theme.accent, 0.25))
        ink.lines(paths(plot, figure.sums[:, -1:]), theme.accent, 2.4)
        ink.lines(paths(plot, figure.exact[:, None]), theme.ink, 1.4, DASHED)
    if lower:
        lower = draw_line_key(ink, lower, [(f"{_FEATURE}, n = {terms - 1}", theme.good, 2, None)])
        area = inside_axes(lower, theme, 6)
        area.setTop(max(area.top(), plot.rect.top()))
        plot = Plot(area, Box(figure.zs[0], figure.zs[-1], -0.75, 1.1))
        draw_axes(ink, plot, "z", "features")
        with ink.clipped(plot.rect):
            ink.lines(paths(plot, figure.features[:, :-1]), colour(theme.good, 0.35))
            ink.lines(paths(plot, figure.features[:, -1:]), theme.good, 2)
