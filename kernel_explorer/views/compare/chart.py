"""Where there is no plane to draw: a row for each model, with a bar for its error."""

import math
from collections.abc import Sequence

from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour
from kernel_explorer.engine.scene_fit import Score
from kernel_explorer.formatting import number
from kernel_explorer.views.compare.figure import Panel, Panels

_KEY, _LINE = 20, 17  # pixels
_TALLEST, _WITH_DETAILS, _LOWEST = 72, 52, 27  # pixels of a row


def draw_chart(
    ink: Ink, area: Rect, figure: Panels, remarks: Sequence[str], lit: int | None, own: int | None
) -> list[Rect]:
    """`remarks` stand in for the scores of panels that have none. `own` is the scene's own row. Returns the rows."""
    theme, px, count = ink.theme, ink.theme.px, len(figure.panels)
    ink.text(area.left + px(6), area.top + px(_KEY) / 2, _key(figure), theme.muted, 11, room=area.width - px(12))
    area = area.below(area.top + px(_KEY))
    columns = math.ceil(count / max(1, int(area.height // px(_LOWEST))))
    down = math.ceil(count / columns)
    width, height = area.width / columns, min(px(_TALLEST), area.height / down)
    errors = [_error(figure, panel) for panel in figure.panels]
    longest = _scale_for(max((error for error in errors if error is not None), default=0.0))
    rows = [Rect(area.left + i // down * width, area.top + i % down * height, width, height) for i in range(count)]
    for i, (panel, row, error) in enumerate(zip(figure.panels, rows, errors, strict=True)):
        if i == lit:
            ink.box(row, theme.soft, radius=4)
        inner, detailed = row.adjusted(px(6), 0, -px(6), 0), height >= px(_WITH_DETAILS)
        thickness = min(px(14), height - px(_LINE) * (2 if detailed else 1) - px(5))
        top = row.centre_y - (px(_LINE) * (2 if detailed else 1) + thickness) / 2
        value = "" if error is None else f"RMSE {number(error)}" if figure.task == "regression" else f"{error:.1%}"
        words = " · ".join(score.full for score in panel.scores) or remarks[i]
        if not detailed and (panel.has_warning or error is None):
            value = " · ".join(filter(None, [panel.scores[0].short if panel.scores else remarks[i], value]))
        used = ink.text(inner.right, top + px(_LINE) / 2, value, align="right", bold=True, room=inner.width / 2)
        room = inner.width - used - px(10)
        ink.text(inner.left, top + px(_LINE) / 2, panel.variant.title, bold=i == own, room=room)
        track = Rect(inner.left, top + px(_LINE), inner.width, thickness)
        ink.line(track.left, track.top, track.left, track.bottom, theme.muted)
        if error:
            tint = theme.muted if panel.variant.baseline else theme.accent
            ink.box(track._replace(width=max(2.0, track.width * error / longest)), colour(tint, 0.85), radius=2)
        if detailed:
            while " · " in words and ink.width_of(words, 11) > inner.width:
                words = words.rpartition(" · ")[0]
            ink.text(inner.left, track.bottom + px(_LINE) / 2 + 1, words, theme.muted, 11, room=inner.width)
    return rows


def _scale_for(error: float) -> float:
    """The error of a full bar: a round number, so that the other bars mostly hold still while one changes."""
    decade = 10.0 ** math.floor(math.log10(error)) if error > 1e-300 else 1.0
    return next((step * decade for step in (1, 2, 5) if error <= step * decade), 10 * decade)


def _key(figure: Panels) -> str:
    measure = {"regression": "RMSE", "classification": "errors", "novelty": "outliers"}[figure.task]
    better = figure.part != "training" and figure.task != "novelty"
    return f"Bars: {figure.part} {measure}." + (" Shorter is better." if better else "")


def _error(figure: Panels, panel: Panel) -> float | None:
    score: Score | None = figure.compared(panel)
    if score is None:
        return None
    error = score.rmse if figure.task == "regression" else score.wrong / score.points
    return error if math.isfinite(error) else None
