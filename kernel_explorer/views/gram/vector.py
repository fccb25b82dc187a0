"""An eigenvector on the points, or its eigenfunction around them."""

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour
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
    with ink.clipped(rect):
        for (x, y), share in zip(pixels.tolist(), (vector / np.abs(vector).max()).tolist(), strict=True):
            tint = theme.alarm if share < 0 else theme.accent
            ink.circle(x, y, largest * abs(share) ** 0.5, colour(tint, 0.28), colour(tint, 0.7))
    x, y = max(rect.left, rect.centre_x - theme.px(118)), rect.bottom + theme.px(CAPTION / 2 + 2)
    for text, tint in (("cᵢ > 0", theme.accent), ("cᵢ < 0", theme.alarm)):
        ink.circle(x, y, 6, colour(tint, 0.28), colour(tint, 0.7))
        x += ink.text(x + theme.px(11), y, text, theme.muted, 11) + theme.px(32)
    ink.text(x - theme.px(6), y, "area shows |cᵢ|", theme.muted, 11, room=context.rect.right - x)


def _draw_stems(context: PaintContext, area: Rect, gram: GramFigure, vector: Array) -> tuple[Plot, Array]:
    """Against the one feature, or else against the points' places in the matrix."""
    ink, theme, data = context.ink, context.theme, context.fitted.scene.data
    xs = data.items[gram.rows, 0] if data.dimension == 1 else np.arange(1.0, len(vector) + 1)
    tips, feet = np.column_stack([xs, vector]), np.column_stack([xs, 0 * vector])
    plot = Plot(area, Box.around(np.vstack([tips, feet]), 0.06))
    dated = data.dimension == 1 and context.fitted.scene.dated_axes[0], False
    across = data.features[0] if data.dimension == 1 else "the points, in the matrix's order"
    draw_axes(ink, plot, across, "weight c" if gram.page == "mercer" else "ψ", dated=dated)
    with ink.clipped(area):
        zero = plot.pixel(0, 0)[1]
        ink.line(area.left, zero, area.right, zero, theme.faint)
        if gram.curve is not None:
            ink.lines([plot.pixels(gram.curve)], theme.accent, 2)
        else:
            for side, tint in ((vector > 0, theme.accent), (vector < 0, theme.alarm)):
                ink.segments(plot.pixels(feet[side]), plot.pixels(tips[side]), colour(tint, 0.55))
    return plot, plot.pixels(tips)
