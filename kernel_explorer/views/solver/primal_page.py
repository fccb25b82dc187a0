"""Turning and stretching w, with its band and the constraints that it breaks."""

import numpy as np

from kernel_explorer.analysis.scaling import Scaler
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import DASHED
from kernel_explorer.drawing.legend import LEGEND_HEIGHT, draw_legend
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour
from kernel_explorer.drawing.words import draw_heading, draw_tag, draw_verdict
from kernel_explorer.formatting import counted, number
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.base import PaintContext, View
from kernel_explorer.views.common.marks import marks
from kernel_explorer.views.contest.bands import Straight, draw_arrow, draw_band
from kernel_explorer.views.gestures import Drag, Editor, Pointer
from kernel_explorer.views.solver.by_hand import HandPrimal, HandProblem
from kernel_explorer.views.solver.settings import SolverSettings

_MOST_LABELLED, _MOST_BOLD = 8, 20  # points
_GRIP = 14  # pixels
FOOT, TIP = 0, 1  # the handles of the arrow w, as rows of `handles`


def hand_plane(context: PaintContext, rect: Rect, problem: HandProblem) -> Plot:
    """With equal axes, so that widths and right angles are true."""
    area = inside_axes(rect, context.theme, LEGEND_HEIGHT - 4)
    plot, scene = Plot(area, problem.box.filling(area.width, area.height)), context.fitted.scene
    across, up = (f"{title} (standardised)" if scene.scaled else title for title in scene.axis_titles)
    draw_axes(context.ink, plot, across, up)
    draw_legend(context.ink, area, scene, marks(scene, None).take(problem.rows), regions=False)
    return plot


def draw_hand_band(context: PaintContext, plot: Plot, problem: HandProblem, w: Array, b: float) -> Straight:
    """Each side is tinted beyond its edge, where its points belong."""
    ink, theme, classes = context.ink, context.theme, np.asarray(context.fitted.scene.classes)
    straight = Straight.of(problem.band(w, b), Scaler(), plot)
    for side, style in zip((-1, 1), classes.tolist(), strict=True):
        edge = straight.ends(side)
        beyond = edge[::-1] + side * straight.across * 2 * straight.reach
        ink.fill(np.vstack([edge, beyond]), colour(theme.classes[style], 0.14))
    draw_band(ink, straight, theme.faint)
    ink.lines([straight.ends(side) for side in (-1, 1)], colour(theme.ink, 0.72), 1, DASHED)
    ink.lines([straight.ends()], theme.ink, 2)
    return straight


def draw_primal(view: View, context: PaintContext, primal: HandPrimal) -> Plot:
    ink, theme, px, problem, scene = context.ink, context.theme, context.theme.px, primal.problem, context.fitted.scene
    norm, broken = float(np.hypot(*primal.w)), int(primal.violated.sum())
    rect = draw_verdict(ink, context.rect, _verdict(primal), theme.alarm if broken else theme.good)
    shift = ink.hint("Drag its foot to move the line.") if problem.intercept else ""
    title = f"‖w‖ = {number(norm)}, and the band is {number(2 / norm)} wide"
    rect = draw_heading(ink, rect, title, ink.hint("Drag the arrow's tip to turn and stretch w."), shift, share=0.1)
    plot = hand_plane(context, rect, problem)
    pixels, (foot, tip) = plot.pixels(problem.points), handles(plot, primal)
    with ink.clipped(plot.rect):
        straight = draw_hand_band(context, plot, problem, primal.w, primal.b)
        short = (problem.signs * (1 - primal.leads) * straight.half_width)[:, None] * straight.across
        tint, width = (theme.alarm, 2.4) if len(pixels) <= _MOST_BOLD else (colour(theme.alarm, 0.35), 1.0)
        ink.segments(pixels[primal.violated], (pixels + short)[primal.violated], tint, width)
        view.draw_points(
            context, plot.rect, pixels, scene.data.ids[problem.rows], marks(scene, None).take(problem.rows)
        )
        for (x, y), lead, wrong in zip(pixels.tolist(), primal.leads, primal.violated, strict=True):
            if len(pixels) <= _MOST_LABELLED:
                shown = np.floor(100 * lead + 1e-7) / 100  # so that a broken constraint never reads 1
                draw_tag(
                    ink, x, y - px(19), f"y·f = {shown:z.2f}".replace("-", "−"), theme.alarm if wrong else theme.muted
                )
        if context.spotlight == "w":
            ink.lines([np.array([foot, tip])], colour(theme.accent, 0.35), 14)
        draw_arrow(ink, foot, tip, theme.accent, 3)
        ink.circle(tip[0], tip[1], 11, colour(theme.accent, 0.15), theme.accent, 2)
        if problem.intercept:
            ink.circle(foot[0], foot[1], 6, theme.paper, theme.accent, 2)
        x, y = plot.clamped(tip + px(24) * straight.across, px(12)).tolist()
        ink.text(x, y, "w", theme.accent, 15, "centre", bold=True)
    return plot


def handles(plot: Plot, primal: HandPrimal) -> Array:
    """The pixels of the arrow's foot and tip."""
    return plot.pixels(np.array([primal.foot, primal.foot + primal.w * primal.problem.arrow_scale]))


def grip(plot: Plot, primal: HandPrimal, pointer: Pointer, editor: Editor) -> int | None:
    """The handle that a press takes: FOOT, TIP or neither. One that has left the picture is taken from anywhere."""
    ends = handles(plot, primal)
    movable = [FOOT, TIP] if primal.problem.intercept else [TIP]
    distances = np.hypot(*(ends[movable] - pointer.at).T)
    if distances.min() <= editor.theme.px(_GRIP):
        return movable[distances.argmin()]
    lost = [handle for handle in movable if not plot.contains(ends[handle])]
    return lost[0] if lost and plot.contains(pointer.at) else None


def move_handle(plot: Plot, primal: HandPrimal, held: int, pixel: Array, editor: Editor) -> None:
    place = plot.data(plot.clamped(pixel))
    if held == FOOT:
        w, foot = primal.w, place
    elif np.hypot(*(pixel - handles(plot, primal)[FOOT])) > 3:
        w, foot = (place - primal.foot) / primal.problem.arrow_scale, primal.foot
    else:  # w would be too short to have a direction
        return
    editor.apply(lambda scene: adjust(scene, SolverSettings, w=tuple(w.tolist()), foot=tuple(foot.tolist())), "w")


def press_primal(plot: Plot, primal: HandPrimal, pointer: Pointer, editor: Editor) -> Drag | None:
    if (held := grip(plot, primal, pointer, editor)) is None:
        return None
    handle = handles(plot, primal)[held]
    offset = handle - pointer.at if plot.contains(handle) else np.zeros(2)
    return lambda to: move_handle(plot, primal, held, to.at + offset, editor)


def _verdict(primal: HandPrimal) -> str:
    problem, broken = primal.problem, int(primal.violated.sum())
    if not broken:
        return "Every constraint y·f ≥ 1 holds: no point is inside the band or on the wrong side."
    text = f"{counted(broken, 'point')} {'breaks' if broken == 1 else 'break'} the constraint y·f ≥ 1."
    cost = problem.band(primal.w, primal.b).cost
    if np.isfinite(cost):
        text += f" With the hinge loss, the cost is {number(cost, 4)}."
    return text
