"""A map of scores with its key, the best cell and the present setting."""

from collections.abc import Callable

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.framing import OPEN, Limits
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.plot import Plot, draw_axes, inside_axes, log_ticks, ticks
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.surface import draw_colour_bar
from kernel_explorer.drawing.theme import colour, ramp, rgb
from kernel_explorer.engine.wording import axis_title
from kernel_explorer.formatting import number
from kernel_explorer.parameters import LogRange
from kernel_explorer.views.tuning.score_map import Axis, Cell, CellState, ScoreMap

_BLANK = 255  # the colour code of a cell with no score
_BLACK, _WHITE = "#161616", "#ffffff"  # marks must show on every colour of the ramp, in either theme
_REACH = 0.8  # how much of the ramp the map uses. Most cells score well, and its far end would glare


def draw_score_map(ink: Ink, room: Rect, found: ScoreMap, place: Array | None) -> Plot:
    """`place` is the present setting's row and column."""
    theme, px = ink.theme, ink.theme.px
    rect = inside_axes(room, theme, 48 if found.across else 30)
    plot = _draw_map(ink, rect, found) if found.across else _draw_line(ink, rect, found)
    _draw_key(ink, room.adjusted(px(14), px(2), -px(14), 0), found)
    if not found.finished:
        ink.box(Rect(rect.left, rect.top - px(4), rect.width * found.done / found.scores.size, px(3)), theme.accent)
    if best := found.best:
        row, column = best
        x, y = plot.pixel(column, row) if found.across else plot.pixel(row, found.scores[best])
        _draw_best(ink, x, y)
    if place is not None:
        _draw_present(ink, plot, found, place)
    return plot


def _span(found: ScoreMap) -> tuple[float, float]:
    """The scores at the ends of the colour scale. The worst tenth, and any R² below 0, share the lowest colour."""
    known = found.scores[found.states == CellState.SCORED]
    if not len(known):
        return 0.0, 1.0
    high, low = float(known.max()), float(np.quantile(known, 0.1 if found.across else 0, method="lower"))
    if not found.folds:  # an evidence 40 below the best is as good as none
        low = max(low, high - max(40, high - float(np.quantile(known, 0.6))))
    elif high > 0 and found.across:
        low = max(low, 0.0)
    return (low, high) if high - low > 1e-9 else (high - 0.1, high)


def _draw_map(ink: Ink, rect: Rect, found: ScoreMap) -> Plot:
    assert found.across
    theme, (rows, columns), (low, high) = ink.theme, found.scores.shape, _span(found)
    plot = Plot(rect, Box(-0.5, columns - 0.5, -0.5, rows - 0.5))
    codes = np.nan_to_num(np.clip((found.scores - low) / (high - low), 0, 1) * 254, nan=_BLANK).astype(int)
    done, waiting = np.argwhere(found.states), np.argwhere(found.states == CellState.WAITING)
    if len(done) and len(waiting):  # a cell beside a finished one borrows its colour, from the table's pale half
        apart = ((waiting[:, None] - done) ** 2).sum(axis=2)
        beside = apart.min(axis=1) <= 2
        codes[tuple(waiting[beside].T)] = codes[tuple(done[apart.argmin(axis=1)[beside]].T)] + 256
    table = np.vstack([ramp(theme, _REACH), rgb(theme.grid)])
    ink.image(rect, codes[::-1], np.vstack([table, 0.55 * table + 0.45 * rgb(theme.paper)]), smooth=False)
    roomy = _cells_fit_scores(ink, rect, found)
    for row, column in done.tolist():
        x, y = plot.pixel(column, row)
        if found.states[row, column] != CellState.SCORED:
            _draw_failure(ink, x, y, found.states[row, column], min(12, 0.9 * rect.height / rows / theme.scale))
        elif roomy and (row, column) != found.best and found.scores[row, column] > (-10 if found.folds else -1e4):
            tint = colour(theme.paper if codes[row, column] > 190 else theme.ink, 0.85)
            ink.text(
                x, y, f"{found.scores[row, column]:.{2 if found.folds else 0}f}".replace("-", "−"), tint, 10, "centre"
            )
    across, up = axis_ticks(found.across, rect.width, theme.px(50)), axis_ticks(found.up, rect.height, theme.px(28))
    draw_axes(ink, plot, axis_title(found.across.ref), axis_title(found.up.ref), across, up, grid=False)
    return plot


def _cells_fit_scores(ink: Ink, rect: Rect, found: ScoreMap) -> bool:
    """Whether each cell can hold its score."""
    rows, columns = found.scores.shape
    return bool(rect.width / columns > ink.theme.px(44) and rect.height / rows > ink.theme.px(20))


def _draw_line(ink: Ink, rect: Rect, found: ScoreMap) -> Plot:
    """With one parameter, the score is a height."""
    theme, (low, high), scores = ink.theme, _span(found), found.scores[:, 0]
    plot = Plot(rect, Box(-0.5, len(scores) - 0.5, low - 0.15 * (high - low), high + 0.18 * (high - low)))
    draw_axes(ink, plot, axis_title(found.up.ref), found.measure, axis_ticks(found.up, rect.width, theme.px(50)))
    pixels = plot.pixels(np.column_stack([np.arange(len(scores)), scores]))
    pixels[:, 1] = np.minimum(pixels[:, 1], rect.bottom)
    ink.lines(np.split(pixels, np.flatnonzero(np.isnan(scores))), theme.accent, 2)
    for (x, y), state in zip(pixels.tolist(), found.states[:, 0], strict=True):
        if state == CellState.SCORED:
            ink.circle(x, y, 3.5, theme.accent)
        elif state:
            _draw_failure(ink, x, rect.bottom - theme.px(10), state)
    return plot


def axis_ticks(axis: Axis, pixels: float, spacing: float, limits: Limits = OPEN) -> list[tuple[float, str]]:
    low, high = axis.values[0] if limits[0] is None else limits[0], axis.values[-1] if limits[1] is None else limits[1]
    if isinstance(axis.ref.parameter.slider, LogRange):
        marked = [(10.0**power, text) for power, text in log_ticks(np.log10(low), np.log10(high), pixels, spacing)]
    else:
        marked = ticks(low, high, pixels, spacing)
        if axis.ref.parameter.whole:
            marked = [(value, text) for value, text in marked if value % 1 == 0]
    if len(marked) < 2:
        marked = [(low, number(low)), (high, number(high))]
    return [(axis.place(value), text) for value, text in marked]


def _draw_key(ink: Ink, rect: Rect, found: ScoreMap) -> None:
    theme, px = ink.theme, ink.theme.px
    x, y = rect.left, rect.top + px(10)

    def entry(mark: Callable[[float, float], None], text: str, tint: str = theme.muted, size: int = 11) -> None:
        nonlocal x
        if x + px(60) < rect.right:
            mark(x + px(7), y)
            x += ink.text(x + px(19), y, text, tint, size, room=rect.right - x - px(19)) + px(33)

    if (best := found.best) and theme.headings and found.finished and found.ties == 1:  # the headline has the numbers
        entry(lambda x, y: _draw_best(ink, x, y), "best cell")
    elif best:
        text, size = _best_words(ink, found, best, rect.width - px(19))
        entry(lambda x, y: _draw_best(ink, x, y), text, theme.ink, size)
    entry(lambda x, y: _draw_ring(ink, x, y, 5.5), ink.hint("now") or "fitted")
    if found.across:
        x, y, (low, high) = rect.left, y + px(20), _span(found)
        if best:
            floor = f"≤ {number(low, 2)}" if np.nanmin(found.scores) < low else number(low, 2)
            width = min(px(170), 0.55 * rect.width)
            draw_colour_bar(ink, Rect(x, y - px(8), width, px(16)), ramp(theme, _REACH), floor, number(high))
            x += width + px(8)
    for state, text in ((CellState.UNCONVERGED, "unconverged"), (CellState.NO_MODEL, "no model")):
        if (found.states == state).any():
            entry(lambda x, y, state=state: _draw_failure(ink, x, y, state), text)  # type: ignore[misc]


def _best_words(ink: Ink, found: ScoreMap, best: Cell, room: float) -> tuple[str, int]:
    """A wording and a size of type in which both of the parameters' values fit."""
    short = f"{number(found.scores[best])} at {found.describe(best)}"
    name = "best cell" if found.finished else "best so far"
    tries = [(f"{name}: {short}", 11), *((short, size) for size in (11, 10, 9, 8))]
    return next((each for each in tries if ink.width_of(*each) <= room), tries[-1])


def _draw_present(ink: Ink, plot: Plot, found: ScoreMap, place: Array) -> None:
    """A ring; or, where the sliders are off the map, an arrowhead at the edge that points their way."""
    rect = plot.rect
    inside = np.clip(place, -0.5, np.array(found.scores.shape) - 0.5)
    x, y = plot.pixel(*inside[::-1]) if found.across else (plot.pixel(inside[0], 0)[0], rect.top + ink.theme.px(10))
    if (inside == place).all():
        if found.across:
            _draw_ring(ink, x, y, 16 if _cells_fit_scores(ink, rect, found) else 11)
        else:
            ink.line(x, rect.top, x, rect.bottom, ink.theme.faint)
            _draw_ring(ink, x, y, 6)
        return
    rise, run = np.sign(place - inside)
    out = np.array([run, -rise] if found.across else [rise, 0]) / np.hypot(rise, run) * ink.theme.px(12)
    tip, wing = np.array([x, y]), 0.6 * np.array([out[1], -out[0]])
    outline = np.array([tip, tip - out + wing, tip - out - wing, tip])
    ink.fill(outline, _WHITE)
    ink.lines([outline], _BLACK, 1.2)


def _draw_ring(ink: Ink, x: float, y: float, radius: float) -> None:
    ink.circle(x, y, radius, None, _BLACK, 4)
    ink.circle(x, y, radius, None, _WHITE, 2)


def _draw_best(ink: Ink, x: float, y: float) -> None:
    angles = np.arange(11) * np.pi / 5
    radii = ink.theme.scale * np.where(np.arange(11) % 2, 3.3, 7.5)
    star = np.column_stack([x + radii * np.sin(angles), y - radii * np.cos(angles)])
    ink.fill(star, _WHITE)
    ink.lines([star], _BLACK, 1.1)


def _draw_failure(ink: Ink, x: float, y: float, state: int, size: float = 12) -> None:
    ink.text(x, y, "?" if state == CellState.UNCONVERGED else "×", ink.theme.muted, size, "centre")
