"""The confusion matrix: as numbers where they fit, and else as a picture that says them on hover."""

import math
from typing import NamedTuple

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.markers import draw_marker
from kernel_explorer.drawing.mathematics import with_minus
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import ramp_colour, rgb
from kernel_explorer.errors import MAX_CLASSES

_SHADES = 32  # of the picture, for right answers and again for wrong ones


class DrawnConfusion(NamedTuple):
    grid: Rect
    counts: Array  # a row per true class and a column per predicted one
    names: list[str]

    def words_at(self, x: float, y: float) -> list[str]:
        """Empty outside the grid."""
        grid, size = self.grid, len(self.names)
        if not (grid.left <= x < grid.right and grid.top <= y < grid.bottom):
            return []
        row, column = int(size * (y - grid.top) / grid.height), int(size * (x - grid.left) / grid.width)
        share = f"{self.counts[row, column]:,} of the {self.counts[row].sum():,} in this row"
        return [f"True {self.names[row]}, predicted {self.names[column]}", share]


def draw_confusion(ink: Ink, rect: Rect, matrix: Array, data: Dataset) -> DrawnConfusion:
    """Below a heading that the caller draws. Classes that neither occur nor are predicted are left out."""
    theme, px = ink.theme, ink.theme.px
    order = [i for i in data.class_order if matrix[i].any() or matrix[:, i].any()]
    names, size = [with_minus(data.classes[i]) for i in order], len(order)
    marked = len(data.classes) <= MAX_CLASSES  # more have no marker of their own
    margin = min(px(100), max(ink.width_of(name, 11) for name in names)) + px(26 if marked else 8)
    room = rect.adjusted(px(36) + margin, px(62), -px(14), -px(6))
    width, height = max(0, min(room.width / size, px(200))), max(0, min(room.height / size, px(160)))
    if not marked:
        width = height = min(width, height)
    drawn = DrawnConfusion(Rect(room.left, room.top, width * size, height * size), matrix[np.ix_(order, order)], names)
    ink.text(drawn.grid.centre_x, room.top - px(28), "predicted", theme.muted, 11, "centre")
    ink.upright(rect.left + px(20), drawn.grid.centre_y, "true", theme.muted, 11, 100)
    _draw_names(ink, drawn, margin, order if marked else [])
    if marked or min(height - px(13), width - ink.width_of(str(matrix.max()), 9) - px(4)) > 0:
        _draw_counts(ink, drawn)
    else:
        _draw_picture(ink, drawn)
    return drawn


def _draw_names(ink: Ink, drawn: DrawnConfusion, margin: float, styles: list[int]) -> None:
    """The rows' names, as many as fit. The columns have theirs too if they are short, and else only any markers."""
    (grid, _, names), px = drawn, ink.theme.px
    width, height = grid.width / len(names), grid.height / len(names)
    widest = max(ink.width_of(name, 11) for name in names) + px(5)
    by_name = not styles or (len(names) > 6 and widest <= width)
    for i, style in enumerate(styles):
        draw_marker(ink, grid.left - px(10), grid.top + (i + 0.5) * height, 4.5, style)
        if not by_name:
            draw_marker(ink, grid.left + (i + 0.5) * width, grid.top - px(10), 4.5, style)
    inset = px(21 if styles else 5)
    for i in range(0, len(names), 1 if styles else math.ceil(px(15) / max(height, 1))):
        y = grid.top + (i + 0.5) * height
        ink.text(grid.left - inset, y, names[i], None, 11, "right", room=margin - inset - px(3))
    if by_name:
        step = math.ceil(min(widest, px(70)) / max(width, 1))
        for i in range(0, len(names) - step // 2, step):
            x = grid.left + (i + 0.5) * width
            ink.text(x, grid.top - px(10), names[i], None, 11, "centre", room=step * width - px(4))


def _draw_counts(ink: Ink, drawn: DrawnConfusion) -> None:
    theme, (grid, counts, names) = ink.theme, drawn
    width, height = grid.width / len(names), grid.height / len(names)
    roomy = height > theme.px(18) and ink.width_of(str(counts.max()), 11) + theme.px(6) < width
    size = 14 if min(height, width / 2) > theme.px(22) else 11 if roomy else 9
    for (row, column), count in np.ndenumerate(counts):
        cell = Rect(grid.left + column * width, grid.top + row * height, width, height).adjusted(1, 1, -1, -1)
        tint = ramp_colour(theme, 0.08 + 0.4 * count / max(1, counts[row].sum()))
        ink.box(cell, tint if count else theme.grid, radius=4)
        if count or len(names) <= 6:  # among many, the zeros would hide the mistakes
            number_tint = theme.ink if row == column else theme.alarm
            ink.text(cell.centre_x, cell.centre_y, str(count), number_tint if count else theme.muted, size, "centre")


def _draw_picture(ink: Ink, drawn: DrawnConfusion) -> None:
    """A cell is stronger for a greater share of its row. A single mistake still shows."""
    theme, (grid, counts, names) = ink.theme, drawn
    shares = counts / np.maximum(1, counts.sum(axis=1, keepdims=True))
    codes = np.rint(shares * (_SHADES - 1)).astype(np.intp) + np.where(np.eye(len(names)), 1, 1 + _SHADES)
    empty, strengths = np.array(rgb(theme.grid)), np.linspace(0.45, 1, _SHADES)[:, None]
    shades = [empty + strengths * (np.array(rgb(tint)) - empty) for tint in (ramp_colour(theme, 0.5), theme.alarm)]
    ink.image(grid, np.where(counts, codes, 0), np.vstack([empty, *shades]), smooth=False)
