"""The dual as forces: a slider for each α, the band that they press on, and the objective that climbs."""

from dataclasses import replace

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.markers import draw_marker
from kernel_explorer.drawing.plot import Plot
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Theme, colour
from kernel_explorer.drawing.words import MARGIN, draw_heading, draw_tag
from kernel_explorer.formatting import number, per_cent
from kernel_explorer.models import Role
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.base import PaintContext, View
from kernel_explorer.views.common.marks import marks
from kernel_explorer.views.contest.bands import draw_arrow
from kernel_explorer.views.gestures import Editor
from kernel_explorer.views.solver.by_hand import TOUCHING, HandDual
from kernel_explorer.views.solver.primal_page import draw_hand_band, hand_plane
from kernel_explorer.views.solver.settings import SolverSettings

REACHED = 0.99  # the share of the optimum that a hand can be expected to reach
_PANEL, _METER, _ROW = 290, 66, 34  # pixels
_LONGEST_PUSH = 110


def draw_dual(view: View, context: PaintContext, dual: HandDual, chosen: int | None) -> list[Rect]:
    """Returns each slider's track. `chosen` is the one that the keys move."""
    px, count = context.theme.px, len(dual.alphas)
    balance = "The other class pushes back just as hard, so that Σαy = 0." if dual.problem.intercept else ""
    rect = draw_heading(
        context.ink,
        context.rect,
        _headline(dual),
        "Each α is a push on the band.",
        context.ink.hint("Drag the sliders."),
        balance,
        share=0.1,
    )
    if rect.width > min(px(2.1 * _PANEL), 1.5 * rect.height):
        width = max(min(px(_PANEL), 0.55 * rect.width), 0.33 * rect.width)
        plane = rect.adjusted(0, 0, -width, 0)
        panel = rect.adjusted(rect.width - width, px(20), -px(MARGIN), -px(10))
    else:
        height = min(0.5 * rect.height, px(_METER + 24 * count))
        plane, panel = rect.adjusted(0, 0, 0, -height), rect.adjusted(px(MARGIN), rect.height - height, -px(MARGIN), 0)
    _draw_forces(view, context, hand_plane(context, plane, dual.problem), dual)
    step = min(px(_ROW), (panel.height - px(_METER)) / count)
    _draw_meter(context, panel.below(panel.top + count * step + px(8)), dual)
    rows = [Rect(panel.left, panel.top + i * step, panel.width, step) for i in range(count)]
    view.point_rows = list(zip(rows, context.fitted.scene.data.ids[dual.problem.rows].tolist(), strict=True))
    return [_draw_slider(context, row, dual, i, i == chosen) for i, row in enumerate(rows)]


def _headline(dual: HandDual) -> str:
    if not dual.problem.optimum:
        return f"The dual is {number(dual.objective, 4)}; the solver found no optimum"
    share = max(0.0, dual.objective / dual.problem.optimum)
    return f"These α's reach {per_cent(round(share, 8))} of the optimum"


def push(editor: Editor, dual: HandDual, ids: Array, index: int, value: float) -> None:
    alphas = tuple(
        (point, alpha) for point, alpha in zip(ids.tolist(), dual.pushed(index, value).tolist(), strict=True) if alpha
    )
    editor.apply(lambda scene: adjust(scene, SolverSettings, alphas=alphas), "α")


def _draw_forces(view: View, context: PaintContext, plot: Plot, dual: HandDual) -> None:
    ink, theme, px, problem, scene = context.ink, context.theme, context.theme.px, dual.problem, context.fitted.scene
    pixels, looks = plot.pixels(problem.points), marks(scene, None).take(problem.rows)
    with ink.clipped(plot.rect):
        if np.hypot(*dual.w) * problem.extent > 1e-9:
            across = draw_hand_band(context, plot, problem, dual.w, dual.b).across
            _draw_chain(context, plot, dual, looks.styles)
            for at, sign, alpha, style in zip(pixels, problem.signs, dual.alphas, looks.styles.tolist(), strict=True):
                behind = sign * across * px(11)
                draw_arrow(
                    ink,
                    at + behind * (1 + _LONGEST_PUSH / 11 * alpha / dual.most),
                    at + behind,
                    theme.classes[style],
                    4,
                )
        roles = np.select([dual.alphas <= 0, dual.alphas >= problem.C], [Role.NONE, Role.BOUND], Role.FREE)
        view.draw_points(context, plot.rect, pixels, scene.data.ids[problem.rows], replace(looks, roles=roles))
        for (x, y), row in zip(pixels.tolist(), problem.rows.tolist(), strict=True):
            draw_tag(ink, x, y - px(20), str(row), size=12)


def _draw_chain(context: PaintContext, plot: Plot, dual: HandDual, styles: Array) -> None:
    """w as the arrows αyx, head to tail. Where Σαy = 0, measuring x from the points' middle gives the same sum."""
    ink, theme, problem = context.ink, context.theme, dual.problem
    start = np.zeros(2) if plot.contains(plot.pixels(np.zeros(2))) else problem.points.mean(axis=0)
    terms = (dual.alphas * problem.signs)[:, None] * (problem.points - start)
    chain = plot.pixels(start + np.vstack([np.zeros(2), np.cumsum(terms, axis=0)]) * problem.arrow_scale)
    if context.spotlight == "w":
        ink.lines([chain[[0, -1]]], colour(theme.accent, 0.35), 14)
    draw_arrow(ink, chain[0], chain[-1], theme.accent, 3)
    for begin, end, style in zip(chain[:-1], chain[1:], styles.tolist(), strict=True):
        draw_arrow(ink, begin, end, theme.classes[style], 1.5)
    ink.circle(chain[0, 0], chain[0, 1], 3, theme.ink)
    ink.box(plot.rect.below(plot.rect.bottom - theme.px(22)).adjusted(1, 0, -1, -1), colour(theme.paper, 0.85))
    ink.text(
        plot.rect.left + theme.px(8),
        plot.rect.bottom - theme.px(12),
        f"{'thick' if theme.grey else 'violet'}: w = Σ αyx, the sum of the thin arrows",
        theme.accent,
        11,
        room=plot.rect.width - theme.px(16),
    )


def _draw_slider(context: PaintContext, row: Rect, dual: HandDual, index: int, chosen: bool) -> Rect:
    ink, theme, px, data = context.ink, context.theme, context.theme.px, context.fitted.scene.data
    point, alpha, y = int(dual.problem.rows[index]), float(dual.alphas[index]), row.centre_y
    style = int(data.targets[point])
    if chosen or int(data.ids[point]) in context.hover:
        ink.box(row.adjusted(-px(4), 1, px(4), -1), theme.soft, radius=5)
    draw_marker(ink, row.left + px(6), y, 4.5, style)
    ink.text(row.left + px(16), y, str(point), room=px(26))
    track = Rect(row.left + px(46), y - px(2), max(8, row.width - px(160)), px(4))
    ink.box(track, theme.line, radius=2)
    ink.box(track._replace(width=track.width * alpha / dual.most), theme.classes[style], radius=2)
    ink.circle(track.left + track.width * alpha / dual.most, y, 7, theme.paper, theme.classes[style], 2)
    ink.text(track.right + px(12), y, number(alpha, 2), size=11, room=px(44))
    if not context.scene.view.get(SolverSettings).bare:
        advice, tint = _advice(dual, index, theme)
        ink.text(row.right, y, ink.hint(advice), tint, 11, "right")
    return track


def _advice(dual: HandDual, index: int, theme: Theme) -> tuple[str, str]:
    alpha, lead = dual.alphas[index], dual.leads[index]
    short = dual.objective < REACHED * (dual.problem.optimum or np.inf)
    if short and lead < 1 - TOUCHING and alpha < dual.problem.C:  # the point is inside the band
        return "push more" if alpha > 0 else "push", theme.alarm
    if short and lead > 1 + TOUCHING and alpha > 0:  # it pushes without touching the band
        return "ease off", theme.alarm
    return "✓", theme.good


def _draw_meter(context: PaintContext, rect: Rect, dual: HandDual) -> None:
    """The dual objective, on its way up to the lowest value of the primal."""
    ink, theme, px, best = context.ink, context.theme, context.theme.px, dual.problem.optimum
    share = max(0.0, dual.objective / best) if best else 0.0
    tint = theme.good if share >= REACHED else theme.accent
    ink.text(
        rect.left, rect.top + px(8), f"dual Σα − ½‖w‖² = {number(dual.objective, 4)}", tint, bold=True, room=rect.width
    )
    bar = Rect(rect.left, rect.top + px(21), rect.width, px(10))
    if best is None:
        ink.text(rect.left, bar.centre_y, "No band fits, so it can climb for ever.", theme.muted, 11, room=rect.width)
        return
    ink.box(bar, theme.grid, radius=4)
    ink.box(bar._replace(width=bar.width * min(1.0, share)), tint, radius=4)
    ink.line(bar.right, bar.top - px(3), bar.right, bar.bottom + px(3), theme.ink, 2)
    ink.text(
        bar.right,
        bar.bottom + px(12),
        f"the best possible: {number(best, 4)}",
        theme.muted,
        11,
        "right",
        room=rect.width,
    )
