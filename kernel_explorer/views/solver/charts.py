"""The solver's charts: α as bars, and the objectives and support vectors step by step."""

from collections.abc import Sequence

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import DOTTED, Ink
from kernel_explorer.drawing.plot import Plot
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.surface import sign_tints
from kernel_explorer.drawing.theme import colour
from kernel_explorer.formatting import counted, number
from kernel_explorer.views.solver.figure import SolverStep

_LONG = 80  # moves, past which the charts' axis is logarithmic


def along(figure: SolverStep) -> Array:
    """Each step's place across a chart, from 0 to 1."""
    moves = figure.trace.moves
    places = np.log1p(moves) if moves[-1] > _LONG else moves
    return places / (places[-1] or 1)


def draw_alphas(ink: Ink, rect: Rect, figure: SolverStep) -> None:
    """Grouped by class; for regression the signed β, from left to right."""
    theme, fit, trace = ink.theme, figure.now.fitted.fit, figure.trace
    signed, beta = fit.task == "regression", fit.coef[:, 0]
    keys = fit.targets if not signed or fit.items.shape[1:] != (1,) else fit.items[:, 0]
    order, C = np.argsort(keys, kind="stable"), fit.model.values().get("C", np.inf)
    least = 5 if fit.model.sequential else np.abs(figure.goal.fitted.fit.coef).max()  # keeps the scale steady
    top = float(max(np.abs(beta).max(), least)) or 1.0
    scale = f"C = {number(C)}" if top >= C and fit.loss_weights is None else number(top)
    area = _chart(ink, rect, [(f"{'β' if signed else 'α'} of each point", theme.ink)], f"up to {scale}")
    plot = Plot(area.adjusted(2, 2, -2, -1), Box(-0.5, len(beta) - 0.5, -top if signed else 0, top))
    width = float(np.clip(0.7 * area.width / len(beta) / theme.scale, 1, 14))
    feet = plot.pixels(np.column_stack([np.argsort(order), np.zeros(len(beta))]))
    tips = plot.pixels(np.column_stack([np.argsort(order), beta if signed else np.abs(beta)]))
    for x in feet[[row for row in trace.pairs[figure.step] if row >= 0 and not figure.finished], 0].tolist():
        ink.line(x, area.top, x, area.bottom, colour(theme.accent, 0.3), width + 5)
    for sign, tint in zip((-1, 1), sign_tints(theme, fit), strict=True):
        ink.segments(feet[np.sign(beta) == sign], tips[np.sign(beta) == sign], tint, width)


def draw_objectives(ink: Ink, rect: Rect, figure: SolverStep) -> Rect:
    """The heights are squeezed above the optimum, since the primal starts far higher than the dual ever gets."""
    theme, trace, step = ink.theme, figure.trace, figure.step
    if np.isnan(trace.dual[0]):
        words = [(f"{counted(int(trace.errors[step]), 'point')} wrong", theme.alarm)]
        return _draw_series(ink, rect, figure, words, "", [(trace.errors, theme.alarm)], None)
    unit, primal, dual = abs(trace.dual[-1]) or 1.0, trace.primal[step], trace.dual[step]
    words = [(f"dual {number(dual, 5)}", theme.accent)]
    series = [(np.arcsinh(trace.dual / unit), theme.accent)]
    gap = ""
    if trace.problem.valid:
        name = "primal (upper)" if theme.grey else "primal"
        words.insert(0, (f"{name} {number(primal, 5)}", theme.ink))
        series.insert(0, (np.arcsinh(np.minimum(trace.primal / unit, 1e300)), theme.ink))
        gap = f"gap {number(max(primal - dual, 0))}"
    goal = figure.goal.fitted.fit
    level = np.arcsinh(goal.objective / unit) if goal.status == "optimal" and goal.objective is not None else None
    return _draw_series(ink, rect, figure, words, gap, series, level, ceiling=4.0)


def draw_counts(ink: Ink, rect: Rect, figure: SolverStep) -> Rect:
    counts, goal, tint = figure.trace.support_counts, figure.goal.fitted.fit, ink.theme.ink
    words = [(counted(int(counts[figure.step]), "support vector"), tint)]
    level = len(goal.support) if goal.status == "optimal" else None
    return _draw_series(
        ink, rect, figure, words, "" if level is None else f"{level:,} at the end", [(counts, tint)], level
    )


def draw_step_axis(ink: Ink, rect: Rect, figure: SolverStep) -> None:
    """One line below the charts."""
    theme, y, total = ink.theme, rect.centre_y, int(figure.trace.moves[-1])
    taken = ink.text(rect.right, y, f"{total:,}", theme.muted, 10, "right")
    ink.text(rect.left, y, "0", theme.muted, 10)
    title = "steps (log scale)" if total > _LONG else "steps"
    room = rect.width - 2 * taken - theme.px(8)
    texts = [f"{title} · dotted: the solution", title] if figure.goal.fitted.fit.status == "optimal" else [title]
    text = next((text for text in texts if ink.width_of(text, 10) < room), "log steps" if total > _LONG else title)
    ink.text(rect.centre_x, y, text, theme.muted, 10, "centre", room=max(room, 0))


def _draw_series(
    ink: Ink,
    rect: Rect,
    figure: SolverStep,
    words: Sequence[tuple[str, str]],
    aside: str,
    series: Sequence[tuple[Array, str]],
    level: float | None,
    ceiling: float = np.inf,
) -> Rect:
    """Strong up to the present step and faint beyond, with a dotted line at the solution's level."""
    area = _chart(ink, rect, words, aside).adjusted(4, 4, -4, -3)
    top = min(ceiling, max(level or 0, *(float(heights.max()) for heights, _ in series))) or 1.0
    plot, xs = Plot(area, Box(0, 1, 0, top)), along(figure)
    if level is not None:
        ink.lines([plot.pixels(np.array([[0, level], [1, level]]))], ink.theme.muted, 1, DOTTED)
    x = plot.pixel(xs[figure.step], 0)[0]
    ink.line(x, area.top, x, area.bottom, ink.theme.line)
    for heights, tint in series:
        pixels = plot.pixels(np.column_stack([xs, heights]))
        with ink.clipped(area.adjusted(-4, -4, 4, 3)):
            ink.lines([pixels[figure.step :]], colour(tint, 0.35), 1)
            ink.lines([pixels[: figure.step + 1]], tint, 1.6)
            ink.circle(x, pixels[figure.step, 1], 3, tint)
    return area


def _chart(ink: Ink, rect: Rect, words: Sequence[tuple[str, str]], aside: str) -> Rect:
    """A heading, and the framed room below it."""
    theme, x, y = ink.theme, rect.left, rect.top + ink.theme.px(9)
    for text, tint in words:
        x += ink.text(x, y, text, tint, 11, room=max(rect.right - x, 0)) + theme.px(10)
    if x + ink.width_of(aside, 11) < rect.right:
        ink.text(rect.right, y, aside, theme.muted, 11, "right")
    area = Rect(rect.left, rect.top + theme.px(19), max(rect.width, 12), max(rect.height - theme.px(23), 12))
    ink.box(area, None, theme.line)
    return area
