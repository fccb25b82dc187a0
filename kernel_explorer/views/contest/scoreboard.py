"""The table of Beat the SVM, kept off the points as far as it can be."""

from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.bands import Band
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour
from kernel_explorer.formatting import number

_HEADINGS = ("", "half-width", "errors", "hinge", "cost")


@dataclass(frozen=True, eq=False)
class _Layout:
    ink: Ink
    card: Rect
    widths: list[float]
    notes: list[str]
    hidden: int  # points under the card


def draw_scoreboard(
    ink: Ink, room: Rect, entries: list[tuple[str, str, Band]], note: str, points: Array, soft: bool
) -> None:
    """A row for each (name, colour, band), in the corner and, when presenting, the size that hide the fewest points.

    Only a `soft` margin has a hinge loss and a cost to show.
    """
    rows = [_HEADINGS] + [
        (name, number(band.half_width, 4), f"{band.errors:,}", number(band.hinge), number(band.cost, 4))
        for name, _, band in entries
    ]
    table: list[tuple[str, ...]] = [row if soft else row[:3] for row in rows]
    scales = dict.fromkeys([ink.theme.scale, (ink.theme.scale + 1) / 2, 1.0])
    inks = [ink.at_scale(scale) for scale in scales]
    best = min((_laid_out(each, room, table, note, points) for each in inks), key=lambda layout: layout.hidden)
    ink, theme, px = best.ink, best.ink.theme, best.ink.theme.px
    ink.box(best.card, colour(theme.paper, 0.94), theme.line, radius=8)
    x, y = best.card.left + px(10), best.card.top + px(15)
    for texts, tint in zip(table, [theme.muted, *(tint for _, tint, _ in entries)], strict=True):
        number_tint, size = (theme.muted, 11) if texts is table[0] else (theme.ink, 12)
        ink.text(x, y, texts[0], tint, 12, bold=True)
        for text, right in zip(texts[1:], np.cumsum(best.widths)[1:].tolist(), strict=True):
            ink.text(x + right, y, text, number_tint, size, "right")
        y += px(19)
    for i, line in enumerate(best.notes):
        ink.text(x, y + i * ink.leading(11), line, theme.muted, 11)


def _laid_out(ink: Ink, room: Rect, table: list[tuple[str, ...]], note: str, points: Array) -> _Layout:
    px, (x, y) = ink.theme.px, points.T
    widths = [max(px(30), *(ink.width_of(text, 12) for text in column)) + px(12) for column in zip(*table, strict=True)]
    widths[0] = max(ink.width_of(row[0], 12, True) for row in table)
    notes = ink.wrapped(note, sum(widths), 11)
    width, height = sum(widths) + px(20), len(table) * px(19) + len(notes) * ink.leading(11) + px(16)
    layouts = []
    for top in (room.top, room.bottom - height):
        for left in (room.left, room.right - width):
            under = (x > left - 8) & (x < left + width + 8) & (y > top - 8) & (y < top + height + 8)
            layouts.append(_Layout(ink, Rect(left, top, width, height), widths, notes, int(under.sum())))
    return min(layouts, key=lambda layout: layout.hidden)
