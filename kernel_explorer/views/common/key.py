"""The card in a corner of the canvas that says what the overlays have drawn."""

from collections.abc import Sequence

from kernel_explorer.drawing.ink import Dash, Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Colour, colour
from kernel_explorer.views.base import KeyRow


def line_row(ink: Ink, text: str, tint: Colour, width: float, dash: Dash = None) -> KeyRow:
    half = ink.theme.px(10)
    return KeyRow(text, lambda x, y: ink.line(x - half, y, x + half, y, tint, width, dash))


def draw_key_card(ink: Ink, area: Rect, rows: Sequence[KeyRow]) -> None:
    theme, px = ink.theme, ink.theme.px
    room, step = area.width - px(64), max(px(18), ink.leading(11))
    width = min(max(ink.width_of(row.text, 11) for row in rows), room) + px(46)
    height = step * len(rows) + px(6)
    card = Rect(area.right - px(8) - width, area.bottom - px(8) - height, width, height)
    ink.box(card, colour(theme.paper, 0.93), theme.line, radius=6)
    for i, row in enumerate(rows):
        y = card.top + px(3) + (i + 0.5) * step
        row.sample(card.left + px(19), y)
        ink.text(card.left + px(36), y, row.text, theme.muted, 11, room=room)
