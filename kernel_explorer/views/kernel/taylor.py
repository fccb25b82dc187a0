"""The RBF kernel's endless map in one dimension, cut off after a few terms."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.profiles import along_line, taylor_sums
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import DASHED, Stroke
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes
from kernel_explorer.drawing.theme import colour
from kernel_explorer.drawing.words import draw_heading, draw_line_key
from kernel_explorer.engine.frame import Request
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.formatting import counted, number
from kernel_explorer.kernels import RBF, Taylor, computes, parts
from kernel_explorer.scene.view_state import ViewState
from kernel_explorer.views.base import PaintContext
from kernel_explorer.views.kernel.settings import KernelSettings

_FEATURE = "φ<sub>m</sub>(<i>z</i>) ∝ <i>z</i><sup>m</sup> exp(−γ<i>z</i><sup>2</sup>)"


@dataclass(frozen=True, eq=False)
class Convergence:
    gamma: float
    own: bool  # whether that γ is the scene's
    x: float
    zs: Array
    exact: Array
    features: Array  # φₘ(z), a column per term
    sums: Array  # φ(x)·φ(z) after each term
    gap: float  # the last sum's largest distance from the kernel


def convergence(fitted: SceneFit, view: ViewState) -> Convergence:
    """A scene with the truncated map shows that very map. x is away from 0, where one term would already be exact."""
    scene, terms = fitted.scene, view.get(KernelSettings).terms
    gammas = [part.gamma for _, part in parts(scene.kernel) if computes(part, RBF)]
    if isinstance(scene.feature_map, Taylor):
        gammas, terms = [scene.feature_map.gamma], scene.feature_map.degree + 1
    gamma = gammas[0] if gammas else 1.0
    unit = gamma**-0.5
    x, zs = float(f"{1.5 * unit:.2g}"), np.linspace(-2.5 * unit, 4.5 * unit, 281)
    exact, (features, sums) = along_line(RBF(gamma=gamma), 1, x, zs), taylor_sums(gamma, terms, x, zs)
    return Convergence(gamma, bool(gammas), x, zs, exact, features, sums, float(np.abs(sums[:, -1] - exact).max()))


def compute(request: Request) -> Iterator[Convergence]:
    yield convergence(request.fitted, request.view)


def draw_convergence(context: PaintContext, figure: Convergence) -> None:
    ink, theme, terms = context.ink, context.theme, figure.sums.shape[1]
    rect = draw_heading(
        ink,
        context.rect,
        f"With {counted(terms, 'feature')}, φ(x)·φ(z) is within {number(figure.gap, 2)} of k",
        "" if figure.own else "This page is about the RBF kernel, not the present one.",
        "The RBF kernel is a dot product of endlessly many features.",
        f"Here γ = {number(figure.gamma)} and x = {number(figure.x)}.",
        share=0.17,
    )
    lower = None
    if rect.width > theme.px(700):
        rect, lower = rect.adjusted(0, 0, -rect.width / 2, 0), rect.adjusted(rect.width / 2, 0, 0, 0)
    elif rect.height > theme.px(380):
        rect, lower = rect.adjusted(0, 0, 0, -0.42 * rect.height), rect.adjusted(0, 0.58 * rect.height, 0, 0)

    def paths(plot: Plot, columns: Array) -> list[Array]:
        return [plot.pixels(np.column_stack([figure.zs, values])) for values in columns.T]

    so_far = "φ(<i>x</i>)·φ(<i>z</i>) so far (faint: with fewer terms)"
    key = [("k(<i>x</i>, <i>z</i>)", Stroke(theme.ink, 1.4, DASHED)), (so_far, Stroke(theme.accent, 2.4))]
    rect = draw_line_key(ink, rect, key)
    plot = Plot(inside_axes(rect, theme, 6), Box(figure.zs[0], figure.zs[-1], -0.2, 1.1))
    draw_axes(ink, plot, "z", "similarity")
    with ink.clipped(plot.rect):
        ink.lines(paths(plot, figure.sums[:, :-1]), colour(theme.accent, 0.25))
        ink.lines(paths(plot, figure.sums[:, -1:]), theme.accent, 2.4)
        ink.lines(paths(plot, figure.exact[:, None]), theme.ink, 1.4, DASHED)
    if lower:
        lower = draw_line_key(ink, lower, [(f"{_FEATURE}, m = {terms - 1}", Stroke(theme.muted, 2))])
        area = inside_axes(lower, theme, 6)
        area = area.below(max(area.top, plot.rect.top))
        plot = Plot(area, Box(figure.zs[0], figure.zs[-1], -0.75, 1.1))
        draw_axes(ink, plot, "z", "features")
        with ink.clipped(plot.rect):
            ink.lines(paths(plot, figure.features[:, :-1]), colour(theme.muted, 0.35))
            ink.lines(paths(plot, figure.features[:, -1:]), theme.muted, 2)
