"""A table with a signed bar in each row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.markers import draw_marker
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Colour, Theme, colour
from kernel_explorer.drawing.words import MARGIN
from kernel_explorer.formatting import number

_ROW, _PICTURED_ROW = 21, 30  # pixels
_MOST_WORDS = 0.62  # the share of the width that labels and details may take


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    tint: Colour
    detail: str = ""
    style: int | None = None  # of its point's marker
    point: int | None = None  # that point's id
    total: bool = False  # ruled off, and bold
    marked: tuple[int, int] = (0, 0)  # the start and end of a stretch of the label to highlight
    picture: Callable[[Ink, Rect], None] | None = None  # draws its point's item


def bars_that_fit(rect: Rect, theme: Theme, pictured: bool = False) -> int:
    return int((rect.height - theme.px(6)) // theme.px(_PICTURED_ROW if pictured else _ROW)) - 1


def draw_bars(
    ink: Ink, rect: Rect, bars: Sequence[Bar], titles: tuple[str, str], lit: frozenset[int], scale: float = 0
) -> list[tuple[Rect, int]]:
    """`titles` head the details and the values, and the axis runs at least up to `scale`.

    Returns the rows that belong to points, with their ids.
    """
    theme, px = ink.theme, ink.theme.px
    details_title, values_title = titles
    inner = rect.adjusted(px(MARGIN), 0, -px(MARGIN), -px(6))
    row_height = _PICTURED_ROW if any(bar.picture for bar in bars) else _ROW
    step = min(px(row_height + 5), inner.height / (len(bars) + 1))

    # The widths of the columns. The details are left out where they would crowd the bars.
    details = max(ink.width_of(text, 11) for text in (details_title, *(bar.detail for bar in bars)))
    labels = max(ink.width_of(bar.label, 12, bar.total) + _indent(bar, theme, step) for bar in bars) + px(8)
    if labels + details >= _MOST_WORDS * inner.width:
        details = 0
    labels = min(labels, _MOST_WORDS * inner.width)
    values = max(px(58), *(ink.width_of(number(bar.value), 12, bar.total) + px(8) for bar in bars))
    left, right = inner.left + labels + details + px(10), inner.right - values
    low, high = min(0, *(bar.value for bar in bars)), max(scale, *(bar.value for bar in bars))
    span = high - low or 1.0
    zero = left - low / span * (right - left)
    if details:
        ink.text(left - px(10), inner.top + step / 2, details_title, theme.muted, 11, "right")
    ink.text(inner.right, inner.top + step / 2, values_title, theme.muted, 11, "right")
    rows, reach = [], 0.3 * min(step, px(_ROW + 5))
    for i, bar in enumerate(bars, 1):
        row = Rect(inner.left, inner.top + i * step, inner.width, step)
        y, indent = row.centre_y, _indent(bar, theme, step)
        if bar.point is not None:
            rows.append((row, bar.point))
        if bar.point in lit:
            ink.box(row.adjusted(-px(5), 0, px(5), 0), theme.soft, radius=4)
        if bar.total:
            ink.line(row.left, row.top, row.right, row.top, theme.muted)
        if bar.style is not None:
            draw_marker(ink, row.left + px(5), y, 4, bar.style)
        if bar.picture:
            bar.picture(ink, Rect(row.left + indent - step - px(2), row.top + 2, step - 4, step - 4))
        start, end = (min(ink.width_of(bar.label[:place]), labels - indent - px(4)) for place in bar.marked)
        if start < end:
            ink.box(
                Rect(row.left + indent + start, y - px(8), end - start, px(16)),
                colour(theme.accent, 0.25),
                radius=3,
            )
        ink.text(row.left + indent, y, bar.label, bold=bar.total, room=labels - indent - px(4))
        if details:
            ink.text(left - px(10), y, bar.detail, theme.muted, 11, "right")
        shape = Rect.between(zero, y - reach, zero + bar.value / span * (right - left), y + reach)
        ink.box(shape, colour(bar.tint, 1 if bar.total else 0.75), radius=2)
        ink.text(row.right, y, number(bar.value), align="right", bold=bar.total)
    ink.line(zero, inner.top + step, zero, inner.top + (len(bars) + 1) * step, theme.faint)
    return rows


def _indent(bar: Bar, theme: Theme, step: float) -> float:
    """The room that a marker and a picture take before the label, in a row of this height."""
    return (0 if bar.style is None else theme.px(16)) + (step + theme.px(2) if bar.picture else 0)
