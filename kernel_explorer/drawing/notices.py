"""Words over a picture: tags, notices, the hover card and empty states."""

from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Colour, colour


def draw_tag(ink: Ink, x: float, y: float, text: str, tint: Colour | None = None, size: float = 11) -> Rect:
    """A short label on a patch of paper, centred on (x, y)."""
    width, height = ink.width_of(text, size) + ink.theme.px(10), ink.theme.px(size + 7)
    rect = Rect(x - width / 2, y - height / 2, width, height)
    ink.box(rect, colour(ink.theme.paper, 0.88), radius=5)
    ink.text(x, y, text, tint, size, "centre")
    return rect


def draw_notice(ink: Ink, area: Rect, text: str, at_top: bool = True, quiet: bool = False) -> None:
    """A sentence on a card, centred at the top or bottom of `area`."""
    theme, size = ink.theme, 12 if quiet else 13
    pad = theme.px(12)
    lines = ink.wrapped(text, min(area.width - 4 * pad, theme.px(820 if quiet else 640)), size)
    width = min(max(ink.width_of(line, size) for line in lines) + 2 * pad, area.width - 4)
    height = len(lines) * ink.leading(size) + pad
    top = area.top + pad if at_top else area.bottom - pad - height
    card = Rect(area.centre_x - width / 2, top, width, height)
    ink.box(card, colour(theme.paper, 0.93), theme.line if quiet else theme.faint, radius=8)
    ink.paragraph(
        card.adjusted(pad - 2, pad / 2, 2 - pad, 0), text, theme.muted if quiet else theme.ink, size, "centre"
    )


def draw_empty_state(ink: Ink, rect: Rect, text: str) -> None:
    width = min(rect.width - ink.theme.px(48), ink.theme.px(420))
    height = len(ink.wrapped(text, width, 14)) * ink.leading(14)
    place = Rect(rect.centre_x - width / 2, rect.centre_y - height / 2, width, height)
    ink.paragraph(place, text, ink.theme.muted, 14, "centre")


def draw_card(ink: Ink, rect: Rect, x: float, y: float, paragraphs: list[str], extra: float = 0) -> Rect:
    """A card beside the cursor, kept inside `rect`. Returns the `extra` pixels left free below its text."""
    theme = ink.theme
    pad, gap = theme.px(8), theme.px(16)
    room = min(theme.px(330), rect.width - 3 * pad)
    lines = [(i, line) for i, text in enumerate(paragraphs) for line in ink.wrapped(text, room)[:5]]
    width = min(room, max(extra, *(ink.width_of(line) for _, line in lines))) + 2 * pad
    height = len(lines) * ink.leading() + pad + extra
    left = x + gap if x + gap + width < rect.right else max(rect.left + 2, x - gap - width)
    top = y + gap if y + gap + height < rect.bottom else max(rect.top + 2, y - gap - height)
    ink.box(Rect(left, top, width, height), colour(theme.paper, 0.95), theme.faint, radius=6)
    for row, (i, line) in enumerate(lines):
        tint = theme.muted if 1 < i == len(paragraphs) - 1 else theme.ink
        ink.text(left + pad, top + pad / 2 + (row + 0.5) * ink.leading(), line, tint, room=room)
    return Rect(left + pad, top + height - extra - pad / 2, width - 2 * pad, extra)
