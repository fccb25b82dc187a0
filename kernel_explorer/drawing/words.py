"""Words around and over a picture: headings, verdicts, keys, tags, notices, the hover card and empty states."""

from collections.abc import Sequence

from kernel_explorer.drawing.ink import Ink, Stroke
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Colour, colour

MARGIN = 14


def draw_heading(ink: Ink, rect: Rect, title: str, *sentences: str, share: float = 0.22) -> Rect:
    """A bold title with sentences below it. Returns the room left.

    Sentences are dropped from the end until they take at most this share of the height. Empty ones are skipped.
    Under a slide's title, the heading is the first of them and is never dropped, since it may state a finding.
    """
    theme = ink.theme
    ink.captions[:0] = [title, *sentences[:1]]
    inner = rect.adjusted(theme.px(MARGIN), theme.px(8), -theme.px(MARGIN), 0)
    size = next((size for size in (14, 13, 12, 11) if ink.width_of(title, size, True) <= inner.width), 10)
    lead = [title if title.endswith((".", "?", "!")) else f"{title}."] if ink.under_title and title else []
    if theme.headings and not ink.under_title:
        ink.text(inner.left, inner.top + theme.px(10), title, size=size, bold=True, room=inner.width)
        inner = inner.below(inner.top + theme.px(22))
    kept = lead + [sentence for sentence in sentences if ink.caption(sentence)]
    room = share * rect.height + (ink.leading() if lead else 0)

    def fits(size: float) -> bool:
        return len(ink.wrapped(" ".join(kept), inner.width, size)) * ink.leading(size) <= room

    while len(kept) > len(lead) and not fits(12):
        kept.pop()
    height = ink.paragraph(inner, " ".join(kept), colour(theme.ink, 0.82), 13 if fits(13) else 12) if kept else 0
    return rect.adjusted(0, round(inner.top + height - rect.top) + theme.px(4), 0, 0)


def draw_verdict(ink: Ink, rect: Rect, text: str, tint: Colour) -> Rect:
    """A sentence at the foot of `rect`. Returns the room left."""
    theme = ink.theme
    if not text:
        return rect
    ink.captions.append(text)
    inner = rect.adjusted(theme.px(MARGIN), 0, -theme.px(MARGIN), -theme.px(8))
    most_lines = 2 if rect.height > theme.px(300) else 1
    size = 12 if len(ink.wrapped(text, inner.width)) <= most_lines else 10
    inner = inner.below(inner.bottom - len(ink.wrapped(text, inner.width, size)) * ink.leading(size))
    ink.paragraph(inner, text, tint, size)
    return rect.adjusted(0, 0, 0, round(inner.top - rect.bottom) - theme.px(4))


def draw_line_key(ink: Ink, rect: Rect, entries: Sequence[tuple[str, Stroke]]) -> Rect:
    """At the top of `rect`, a row for each of a chart's lines, named in rich text. Returns the room left."""
    px = ink.theme.px
    step = min(px(20), rect.height / 4 / len(entries))
    for i, (html, stroke) in enumerate(entries):
        x, y = rect.left + px(MARGIN), rect.top + (i + 0.5) * step
        ink.line(x, y, x + px(20), y, *stroke)
        ink.rich(x + px(27), y, html, size=min(13, 0.75 * step / ink.theme.scale), room=rect.width - px(55))
    return rect.adjusted(0, round(step * len(entries)), 0, 0)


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
    if not quiet:
        ink.captions.append(text)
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
    ink.captions.append(text)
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
        is_footnote = len(paragraphs) > 2 and i == len(paragraphs) - 1
        tint = theme.muted if is_footnote else theme.ink
        ink.text(left + pad, top + pad / 2 + (row + 0.5) * ink.leading(), line, tint, room=room)
    return Rect(left + pad, top + height - extra - pad / 2, width - 2 * pad, extra)
