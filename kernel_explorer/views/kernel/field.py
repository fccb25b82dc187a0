"""The similarity k(x, ·) to one point: over the plane, or as a ranking of the other points."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.field import Field, kernel_field
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.bars import bars_that_fit, draw_bars
from kernel_explorer.drawing.handles import draw_handle
from kernel_explorer.drawing.ink import Stroke
from kernel_explorer.drawing.items import has_pictures
from kernel_explorer.drawing.plot import Plot
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.surface import plain_sign_tints
from kernel_explorer.drawing.words import draw_heading, draw_line_key
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.engine.wording import item_label
from kernel_explorer.formatting import number
from kernel_explorer.kernels import RBF, Kernel, Polynomial, computes, parts, spread_gamma
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import PaintContext, View
from kernel_explorer.views.common.items import point_bar
from kernel_explorer.views.common.marks import marks
from kernel_explorer.views.common.pairs import data_kernel
from kernel_explorer.views.common.panels import (
    draw_field,
    draw_origin,
    draw_panel_frame,
    draw_signed_key,
    origin,
    panel_box,
    panel_plots,
    passes,
    signed_table,
)
from kernel_explorer.views.kernel.settings import KernelSettings
from kernel_explorer.views.kernel.trick import chosen_rows

_MOST_BARS = 18


@dataclass(frozen=True, eq=False)
class Fields:
    anchor: Array  # x, in the user's units
    panels: list[tuple[Kernel, Field]]
    stacked: bool


@dataclass(frozen=True, eq=False)
class Ranking:
    kernel: Kernel
    row: int  # x
    rows: Array  # every point, the most similar first
    values: Array


def compute(request: Request) -> Iterator[Fields | Ranking]:
    scene, settings = request.fitted.scene, request.view.get(KernelSettings)
    if scene.data.dimension != 2:
        yield _ranking(request, settings)
        return
    if len(settings.anchor) == 2:
        anchor = np.array(settings.anchor, float)
    else:
        anchor = scene.data.items[chosen_rows(scene, settings)[0]] if len(scene.data) else np.ones(2)
    kernels = _local_and_global(scene) if settings.beside else [data_kernel(request.fitted)]
    (box, stacked), centre = panel_box(request, len(kernels)), scene.scaler(anchor[None])
    for fine in passes(request):
        peaks = [1.0 if computes(kernel, RBF) else None for kernel in kernels]  # a grid can miss a narrow one
        fields = [
            kernel_field(k, scene.scaler, centre, np.ones(1), box, fine, peak)
            for k, peak in zip(kernels, peaks, strict=True)
        ]
        yield Fields(anchor, list(zip(kernels, fields, strict=True)), stacked)


def _local_and_global(scene: Scene) -> list[Kernel]:
    """The scene's own RBF and polynomial kernels, where it has them, and otherwise ones with its γ."""
    own = [part for _, part in parts(scene.kernel)]
    suited = float(f"{spread_gamma(scene.inputs):.3g}") if len(scene.data) else 1.0
    gamma = scene.kernel.values().get("gamma", suited)
    return [next((part for part in own if isinstance(part, cls)), cls(gamma=gamma)) for cls in (RBF, Polynomial)]


def _ranking(request: Request, settings: KernelSettings) -> Ranking:
    scene = request.fitted.scene
    if not len(scene.data):
        raise Unavailable("There are no points to compare. Add some, or pick a data set.")
    kernel, row = data_kernel(request.fitted), chosen_rows(scene, settings)[0]
    values = kernel.matvec(scene.inputs, scene.inputs[row : row + 1], np.ones(1))
    if not np.isfinite(values).all():
        raise Unavailable("The kernel is not a finite number for these points. Lower γ or the degree.")
    order = np.argsort(-values, kind="stable")
    return Ranking(kernel, row, order, values[order])


def draw_fields(view: View, context: PaintContext, fields: Fields) -> tuple[Plot, ...]:
    ink, theme, scene, count = context.ink, context.theme, context.fitted.scene, len(fields.panels)
    words = [
        "The stronger the shade, the more like x",
        "At each place z, the shade is k(x, z).",
        ink.hint("Drag x around."),
    ]
    if count > 1:
        words = [
            "RBF is local, and a polynomial is global",
            "One fades away from x, and the other reaches everywhere.",
            ink.hint("Drag x around."),
        ]
    rect = draw_heading(ink, context.rect, *words, share=0.12)
    _, first = fields.panels[0]
    plots = panel_plots(rect, theme, first.box, context.scene.view.aspect, count, fields.stacked)
    looks, table = marks(scene, None), signed_table(theme)
    for plot, (kernel, field) in zip(plots, fields.panels, strict=True):
        with ink.clipped(plot.rect):
            draw_field(ink, plot, field, table)
            if (zero := origin(scene, context.scene.view)) is not None:
                draw_origin(ink, plot, zero)
            with ink.clipped(plot.rect, 0.6):
                view.draw_points(context, plot.rect, plot.pixels(scene.positions), scene.data.ids, looks)
            draw_handle(ink, plot.pixels(fields.anchor), "x", plot.rect)
        draw_panel_frame(ink, plot, kernel.formula())
        draw_signed_key(ink, plot.rect, table, field.reach, field.signed)
    return tuple(plots)


def draw_ranking(context: PaintContext, ranking: Ranking) -> list[tuple[Rect, int]]:
    ink, theme, scene = context.ink, context.theme, context.fitted.scene
    own = number(ranking.values[np.argmax(ranking.rows == ranking.row)])
    name = item_label(scene.data, ranking.row)
    others = np.flatnonzero((ranking.rows != ranking.row) | (len(ranking.rows) == 1))
    title = f"The closest match to x has k = {number(ranking.values[others[0]])}"
    subject = f"x is “{name[:90]}”." if scene.data.kind == "text" else f"x is {name}."
    rect = draw_heading(
        ink,
        context.rect,
        title,
        subject,
        f"With itself, k = {own}.",
        ink.hint("Select any point to make it x."),
        share=0.14,
    )
    rect = draw_line_key(ink, rect, [(f"k = {ranking.kernel.formula()}", Stroke(theme.accent, 6))])
    room = bars_that_fit(rect, theme, has_pictures(scene.data))
    shown, styles = others[: max(1, min(_MOST_BARS, room))], marks(scene, None).styles
    negative, positive = plain_sign_tints(theme)
    bars = [
        point_bar(scene.data, row, styles[row], value, negative if value < 0 else positive)
        for row, value in zip(ranking.rows[shown].tolist(), ranking.values[shown].tolist(), strict=True)
    ]
    return draw_bars(ink, rect, bars, ("", "k(x, z)"), context.hover | context.selection)
