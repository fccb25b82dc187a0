"""The words above and below an explanatory picture. Each returns the room that it leaves."""

from collections.abc import Sequence

from kernel_explorer.drawing.ink import Dash, Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Colour

MARGIN = 14


def draw_heading(ink: Ink, rect: Rect, title: str, *sentences: str, share: float = 0.22) -> Rect:
    """A bold line and a paragraph. The last sentences give way where they would pass this share of the height."""
    theme = ink.theme
    inner = rect.adjusted(theme.px(MARGIN), theme.px(6), -theme.px(MARGIN), 0)
    size = next((size for size in (14, 13, 12, 11) if ink.width_of(title, size, True) <= inner.width), 10)
    ink.text(inner.left, inner.top + theme.px(10), title, size=size, bold=True, room=inner.width)
    inner = inner.below(inner.top + theme.px(22))
    kept = [sentence for sentence in sentences if sentence]
    while kept and len(ink.wrapped(" ".join(kept), inner.width)) * ink.leading() > share * rect.height:
        kept.pop()
    height = ink.paragraph(inner, " ".join(kept), theme.muted) if kept else 0
    return rect.adjusted(0, round(inner.top + height - rect.top) + theme.px(4), 0, 0)


def draw_verdict(ink: Ink, rect: Rect, text: str, tint: Colour) -> Rect:
    """A sentence at the foot of `rect`."""
    theme = ink.theme
    inner = rect.adjusted(theme.px(MARGIN), 0, -theme.px(MARGIN), -theme.px(8))
    size = 12 if len(ink.wrapped(text, inner.width)) <= 1 + (rect.height > theme.px(300)) else 10
    inner = inner.below(inner.bottom - len(ink.wrapped(text, inner.width, size)) * ink.leading(size))
    ink.paragraph(inner, text, tint, size)
    return rect.adjusted(0, 0, 0, round(inner.top - rect.bottom) - theme.px(4))


def draw_line_key(ink: Ink, rect: Rect, entries: Sequence[tuple[str, Colour, float, Dash]]) -> Rect:
    """At the top of `rect`, a row for each (rich text, colour, width, dash) of a chart's lines."""
    px = ink.theme.px
    step = min(px(20), rect.height / 4 / len(entries))
    for i, (html, tint, width, dash) in enumerate(entries):
        x, y = rect.left + px(MARGIN), rect.top + (i + 0.5) * step
        ink.line(x, y, x + px(20), y, tint, width, dash)
        ink.rich(x + px(27), y, html, size=min(13, 0.75 * step / ink.theme.scale), room=rect.width - px(55))
    return rect.adjusted(0, round(step * len(entries)), 0, 0)
