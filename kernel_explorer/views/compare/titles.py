"""The words at the top of a comparison's panels. All the panels of one comparison have the same style."""

from collections.abc import Callable

from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.views.compare.figure import Panel

TitleStyle = Callable[[Ink, Rect, Panel], float]  # draws them, and returns their height
_LINE = 17  # pixels


def title_style(ink: Ink, panels: list[Panel], room: float, in_table: bool) -> TitleStyle:
    if in_table:  # whose headings name the panels
        return _draw_scores
    widths = (  # one line will do only if it leaves out no score that a second line would have room for
        ink.width_of(panel.variant.title, 12, True) + ink.width_of(_scores_within(ink, panel, room), 11)
        for panel in panels
    )
    return _draw_one_line if max(widths) + ink.theme.px(8) <= room else _draw_two_lines


def _scores_within(ink: Ink, panel: Panel, room: float) -> str:
    """As many as fit, and at least the first."""
    texts = [score.short for score in panel.scores]
    while len(texts) > 1 and ink.width_of(" · ".join(texts), 11) > room:
        texts.pop()
    return " · ".join(texts)


def _draw_scores(ink: Ink, rect: Rect, panel: Panel) -> float:
    line, text = ink.theme.px(_LINE), _scores_within(ink, panel, rect.width)
    size = next((size for size in (11, 10) if ink.width_of(text, size) <= rect.width), 9)
    ink.text(rect.left, rect.top + line / 2 + 1, text, ink.theme.muted, size, room=rect.width)
    return line


def _draw_name(ink: Ink, rect: Rect, panel: Panel) -> float:
    """Returns its width."""
    title = panel.variant.title
    size = next((size for size in (12, 11, 10) if ink.width_of(title, size, True) <= rect.width), 9)
    return ink.text(rect.left, rect.top + ink.theme.px(_LINE) / 2 + 1, title, None, size, bold=True, room=rect.width)


def _draw_one_line(ink: Ink, rect: Rect, panel: Panel) -> float:
    line, room = ink.theme.px(_LINE), rect.width - _draw_name(ink, rect, panel) - ink.theme.px(8)
    ink.text(rect.right, rect.top + line / 2 + 1, _scores_within(ink, panel, room), ink.theme.muted, 11, "right")
    return line


def _draw_two_lines(ink: Ink, rect: Rect, panel: Panel) -> float:
    _draw_name(ink, rect, panel)
    line = ink.theme.px(_LINE)
    return line + _draw_scores(ink, rect.below(rect.top + line), panel)
