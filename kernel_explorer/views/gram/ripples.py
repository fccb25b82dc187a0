"""Mercer's sum for one feature: the eigenfunctions as curves, adding up to the bump k(x,·) at a training point.

The m-th term is μψ(x)ψ(z) = v(x) Σⱼ vⱼk(xⱼ, z), with v the m-th eigenvector. The eigenvectors are orthonormal, so all n
terms give k(x, z) exactly, at every z.
"""

import math
from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.spectrum import OVERFLOWS, Spectrum
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import DASHED, Ink, Stroke
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour
from kernel_explorer.drawing.words import MARGIN, draw_heading, draw_line_key, draw_tag, draw_verdict
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import counted, number
from kernel_explorer.views.base import PaintContext, View
from kernel_explorer.views.common.marks import marks
from kernel_explorer.views.common.pairs import data_kernel
from kernel_explorer.views.common.thumbnail import curve_places

_MOST_TILES, _MOST_DOTS = 10, 12
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True, eq=False)
class Ripples:
    rows: Array  # of the points in the Gram matrix
    spectrum: Spectrum
    x: float
    xs: Array  # of all the points, each of which is among zs
    zs: Array
    shapes: Array  # ψ(z), a column per term; 0 where rounding drowns it
    terms: Array  # μψ(x)ψ(z), a column for each that is added
    bump: Array  # k(x, z)

    @property
    def total(self) -> Array:
        return self.terms.sum(axis=1)

    @property
    def gap(self) -> float:
        """The sum's largest distance from the bump, or 0 if that is only rounding."""
        found = float(np.abs(self.total - self.bump).max())
        return found if found > 1e-11 * np.abs(self.bump).max() + self.spectrum.noise else 0.0


def ripples(fitted: SceneFit, rows: Array, found: Spectrum, point: int, count: int) -> Ripples:
    """x is the point with this id or, if that is not among the rows, the middle one."""
    scene = fitted.scene
    xs, chosen = scene.data.items[rows, 0], np.flatnonzero(scene.data.ids[rows] == point)
    index = int(chosen[0] if len(chosen) else np.argsort(xs, kind="stable")[len(xs) // 2])
    zs = np.union1d(curve_places(scene, Box.around(scene.positions[rows], 0.06), 400), xs)
    with np.errstate(all="ignore"):
        bumps = data_kernel(fitted)(scene.scaler(zs[:, None]), scene.inputs[rows])
    if not np.abs(bumps).max() < 1e150:
        raise InputError(OVERFLOWS)
    vectors = found.vectors * np.where(found.vectors[xs.argmin()] < 0, -1, 1)  # each starts upwards
    scaled, clear = bumps @ vectors, np.abs(found.values) > 1e3 * found.noise
    shapes = np.divide(scaled, found.values, out=np.zeros_like(scaled), where=clear)
    return Ripples(rows, found, float(xs[index]), xs, zs, shapes, (scaled * vectors[index])[:, :count], bumps[:, index])


def draw_ripples(view: View, context: PaintContext, figure: Ripples) -> None:
    ink, theme, added, count = context.ink, context.theme, figure.terms.shape[1], len(figure.rows)
    total = len(context.fitted.scene.data.train)
    rect = draw_verdict(ink, context.rect, *_verdict(context, figure))
    rect = draw_heading(
        ink,
        rect,
        f"Mercer's sum: {added} of {count} terms" + (f" (a sample of {total:,} points)" if count < total else ""),
        "Each ripple ψ is scaled by μψ(x), and added.",
        ink.hint("Click a point to make it x."),
        share=0.1,
    )
    if rect.width > theme.px(560):
        tiles = Rect(rect.left + theme.px(MARGIN), rect.top, 0.34 * rect.width, rect.height - theme.px(8))
        _draw_tiles(ink, tiles, figure, 2, int(min(_MOST_TILES // 2, max(1, tiles.height // theme.px(70)))))
        rect = rect.adjusted(tiles.right - rect.left, 0, 0, 0)
    elif rect.height > theme.px(300):
        tiles = Rect(rect.left + theme.px(MARGIN), rect.top, rect.width - 2 * theme.px(MARGIN), 0.32 * rect.height)
        _draw_tiles(ink, tiles, figure, 2, 2 if tiles.height > theme.px(120) else 1)
        rect = rect.below(tiles.bottom)
    _draw_sum(view, context, rect, figure)


def _verdict(context: PaintContext, figure: Ripples) -> tuple[str, str]:
    if figure.spectrum.negative:
        return "An eigenvalue is negative, so these terms are no dot product of features.", context.theme.alarm
    if figure.gap:
        return f"The sum differs from the bump by at most {number(figure.gap, 2)}.", context.theme.muted
    return "The sum is the bump, to rounding error.", context.theme.good


def _draw_tiles(ink: Ink, rect: Rect, figure: Ripples, columns: int, rows: int) -> None:
    """The run of ripples that holds the latest. Those that are not yet added are faint."""
    theme, px, added, room = ink.theme, ink.theme.px, figure.terms.shape[1], columns * rows
    first = (added - 1) // room * room
    shown = range(first, min(first + room, len(figure.rows)))
    width, height = rect.width / columns, min(px(130), rect.height / math.ceil(len(shown) / columns))
    for place, m in enumerate(shown):
        tile = Rect(rect.left + place % columns * width, rect.top + place // columns * height, width, height)
        tile, shape, value = tile.adjusted(0, 2, -px(6), -px(4)), figure.shapes[:, m], figure.spectrum.values[m]
        ink.box(tile, theme.soft if m < added else None, theme.accent if m == added - 1 else theme.line, radius=6)
        label = (
            f"ψ{str(m + 1).translate(_LOWERED)}, μ = {number(value if abs(value) > figure.spectrum.noise else 0, 2)}"
        )
        ink.text(
            tile.left + px(7), tile.top + px(12), label, None if m < added else theme.muted, 11, room=width - px(16)
        )
        reach = float(np.abs(shape).max()) or 1.0
        plot = Plot(tile.adjusted(px(7), px(24), -px(7), -px(6)), Box(figure.zs[0], figure.zs[-1], -reach, reach))
        ink.line(plot.rect.left, plot.rect.centre_y, plot.rect.right, plot.rect.centre_y, theme.line)
        if shape.any():
            curve, tint = plot.pixels(np.column_stack([figure.zs, shape])), theme.accent if m < added else theme.faint
            ink.lines([curve], tint, 1.8)
            if len(figure.xs) <= _MOST_DOTS:  # at the points, ψ is the eigenvector
                for x, y in curve[np.searchsorted(figure.zs, figure.xs)].tolist():
                    ink.circle(x, y, 2.6, theme.ink if m < added else theme.muted)
            x, y = curve[np.searchsorted(figure.zs, figure.x)].tolist()
            ink.circle(x, y, 5.5, None, theme.ink, 1.2)


def _draw_sum(view: View, context: PaintContext, rect: Rect, figure: Ripples) -> None:
    ink, theme, scene, added = context.ink, context.theme, context.fitted.scene, figure.terms.shape[1]
    curves = [
        (f"term {added}: μψ(<i>x</i>)ψ(<i>z</i>)", Stroke(colour(theme.accent, 0.5), 1.2), figure.terms[:, -1]),
        (f"the sum of {counted(added, 'term')}", Stroke(theme.accent, 3), figure.total),
        ("the bump <i>k</i>(<i>x</i>, <i>z</i>)", Stroke(theme.ink, 1.5, DASHED), figure.bump),
    ]
    rect = draw_line_key(ink, rect, [(name, stroke) for name, stroke, _ in reversed(curves)])
    reach = float(np.abs(figure.bump).max()) or 1.0
    heights = np.concatenate([[-0.3 * reach], *(values for *_, values in curves)])  # so that the axis seldom moves
    box = Box(figure.zs[0], figure.zs[-1], heights.min() - 0.05 * reach, max(0.0, heights.max()) + 0.08 * reach)
    plot = Plot(inside_axes(rect, theme, 6), box)
    draw_axes(ink, plot, "z", "similarity to x", dated=(scene.dated_axes[0], False))
    with ink.clipped(plot.rect):
        x, zero = plot.pixel(figure.x, 0)
        ink.line(plot.rect.left, zero, plot.rect.right, zero, theme.faint)
        total, bump = (plot.pixels(np.column_stack([figure.zs, values])) for values in (figure.total, figure.bump))
        ink.fill(np.vstack([total, bump[::-1]]), colour(theme.accent, 0.1))
        for _, stroke, values in curves:
            ink.lines([plot.pixels(np.column_stack([figure.zs, values]))], *stroke)
        feet = plot.pixels(scene.positions[figure.rows] * (1, 0))
        radius = view.draw_points(
            context, plot.rect, feet, scene.data.ids[figure.rows], marks(scene, None).take(figure.rows)
        )
        ink.circle(x, zero, radius + 4, None, theme.ink, 1.5)
        draw_tag(ink, x, zero + theme.px(radius + 17), "x", size=13)
