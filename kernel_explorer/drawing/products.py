"""A dot product written out as a table, above the two numbers that should be equal."""

import math
from collections.abc import Sequence

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.formatting import number

ROW = 20
_DIGITS = 8


def draw_products(
    ink: Ink,
    rect: Rect,
    titles: tuple[str, str, str],
    names: Sequence[str],
    vectors: Array,
    results: Sequence[tuple[str, float]],
) -> Rect:
    """`vectors` has two rows. `titles` head the names and those two, and each result has a label in rich text.

    Returns the place of the last result.
    """
    theme, px, count, products = ink.theme, ink.theme.px, len(names), vectors[0] * vectors[1]
    room = max(2, int(rect.height / px(ROW - 3) - 4))
    shown = count if count <= room else room - 1
    rows = [(*titles, "product")]
    for i in range(shown):
        x, z, product = (_with_root(value) for value in (*vectors[:, i], products[i]))
        rows.append((names[i], x, z, product))
    if shown < count:
        rows.append((f"{count - shown:,} more", "", "", number(math.fsum(products[shown:]))))
    step = min(px(ROW + 6), rect.height / (len(rows) + 3))
    size, column = _type_and_column(ink, rect.width, rows)
    for i, (name, *cells) in enumerate(rows):
        y, tint = rect.top + (i + 0.5) * step, theme.muted if i == 0 else theme.ink
        ink.text(rect.left + px(8), y, name, tint, size, room=rect.width - 3 * column - px(8))
        for j, cell in enumerate(cells):
            ink.text(rect.right - px(8) - (2 - j) * column, y, cell, tint, size, "right")
    ink.line(rect.left, rect.top + step, rect.right, rect.top + step, theme.line)
    for i, (html, value) in enumerate(results):
        card = Rect(rect.left, rect.top + (len(rows) + 0.15 + 1.4 * i) * step, rect.width, 1.25 * step)
        draw_result(ink, card, html, value, size + 1)
    return card


def draw_result(ink: Ink, card: Rect, html: str, value: float, size: float = 13) -> None:
    px, y = ink.theme.px, card.centre_y
    ink.box(card, ink.theme.soft, radius=5)
    taken = ink.text(card.right - px(8), y, number(value, _DIGITS), size=size, align="right", bold=True)
    ink.rich(card.left + px(8), y, html, size=size, room=card.width - taken - px(26))


def _with_root(value: float) -> str:
    """A small whole multiple of √2 is written as one, as the quadratic features of whole numbers are."""
    times = value / math.sqrt(2)
    if 0.5 < abs(times) < 100 and abs(times - round(times)) < 1e-12:
        return {1: "", -1: "−"}.get(round(times), number(round(times))) + "√2"
    return number(value)


def _type_and_column(ink: Ink, width: float, rows: list[tuple[str, str, str, str]]) -> tuple[float, float]:
    """The largest type that leaves room for the start of each name, and the width of a column of numbers."""
    px, numbers = ink.theme.px, [cell for _, *cells in rows for cell in cells]
    for size in (12, 11, 10, 8.5):
        column = max(ink.width_of(text, size) for text in numbers) + px(7)
        if max(ink.width_of(name[:12], size) for name, *_ in rows) + 3 * column + px(12) <= width:
            break
    return size, max(column, min(px(100), width / 6))
