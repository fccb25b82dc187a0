"""The Gram matrix as a heat map, each cell linked to its two points."""

import math
from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.field import NEUTRAL, signed_codes
from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.drawing.items import draw_point, has_pictures
from kernel_explorer.drawing.markers import draw_marker
from kernel_explorer.drawing.mathematics import with_minus
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Theme, colour
from kernel_explorer.drawing.words import MARGIN
from kernel_explorer.engine.wording import has_names, item_label
from kernel_explorer.formatting import counted, number
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import PaintContext
from kernel_explorer.views.common.panels import CAPTION, draw_signed_key, signed_table
from kernel_explorer.views.gestures import Hover
from kernel_explorer.views.gram.figure import GramFigure

_MOST_LIT = 12
_TICK, _PICTURE, _TYPE = 8, 30, 10  # pixels, of the items beside the rows
_STRENGTH = 0.62  # of the colours, on which the numbers must show


@dataclass(frozen=True, eq=False)
class HeatMap:
    rect: Rect
    gram: GramFigure
    scene: Scene
    items: list[tuple[Rect, int]]  # those that are shown beside their rows, with their ids

    def under(self, pixel: Array) -> Hover | None:
        rect, rows, data = self.rect, self.gram.rows, self.scene.data
        j, i = np.floor((pixel - (rect.left, rect.top)) / rect.width * len(rows)).astype(int).tolist()
        if not (0 <= i < len(rows) and 0 <= j < len(rows)):
            return None
        both = sorted({int(rows[i]), int(rows[j])})
        named = (both[0], both[-1]) if has_pictures(data) else (rows[i], rows[j])  # in the order of the card's pictures
        x, z = (f"point {row}" if data.kind == "text" else item_label(data, row) for row in named)
        lines = [f"k({x}, {z}) = {number(self.gram.spectrum.matrix[i, j], 4)}"]
        texts = [str(data.items[row]) for row in both if data.kind == "text"]
        return Hover([*texts, *lines], frozenset(data.ids[both].tolist()))


def draw_matrix(context: PaintContext, rect: Rect, gram: GramFigure) -> HeatMap:
    ink, theme, scene, px = context.ink, context.theme, context.fitted.scene, context.theme.px
    edge = px(22 if scene.data.classes else 4)
    beside = _room_for_items(scene.data, rect, theme)
    side = max(8, round(min(rect.width - 2 * px(MARGIN) - edge - beside, rect.height - edge - px(CAPTION + 2))))
    square = Rect(round(rect.centre_x - (side - edge + beside) / 2), rect.top + edge, side, side)
    table, step = signed_table(theme, strength=_STRENGTH), side / len(gram.rows)
    _draw_cells(context, square, gram.spectrum.matrix, gram.shade, gram.reach)
    if scene.data.classes:
        _draw_classes(context, square, scene.data.targets[gram.rows])
    ink.frame(square)
    shown = _draw_items(context, Rect(square.right, square.top, beside, side), gram.rows) if beside else []
    for chosen in (context.selection, context.hover):
        lit = np.flatnonzero(np.isin(scene.data.ids[gram.rows], list(chosen)))
        for i in lit.tolist() if len(lit) <= _MOST_LIT else ():
            ink.box(Rect(square.left, square.top + i * step, side, step), None, colour(theme.ink, 0.55))
            ink.box(Rect(square.left + i * step, square.top, step, side), None, colour(theme.ink, 0.55))
    draw_signed_key(ink, square, table, gram.reach, bool(gram.shade.min() < NEUTRAL))
    return HeatMap(square, gram, scene, shown)


def _room_for_items(data: Dataset, rect: Rect, theme: Theme) -> int:
    """The width of the column in which the rows are named. 0 where points have nothing but numbers."""
    if has_pictures(data):
        return theme.px(_TICK + (_PICTURE if rect.width < theme.px(500) else 1.5 * _PICTURE))
    return min(round(0.27 * rect.width), theme.px(260)) if has_names(data) else 0


def _draw_items(context: PaintContext, column: Rect, rows: Array) -> list[tuple[Rect, int]]:
    """As many evenly spaced rows' items as fit, each joined to its row. Returns their places, with their ids."""
    ink, theme, data = context.ink, context.theme, context.fitted.scene.data
    left, pictured = column.left + theme.px(_TICK), has_pictures(data)
    least_height = 0.8 * (column.right - left) if pictured else ink.leading(_TYPE)
    count = int(min(len(rows), column.height // least_height))
    if pictured and count > len(data.classes) > 1:
        count -= 0 if count == len(rows) else count % len(data.classes)  # classes of one size get as many each
    shown = []
    for i in range(count):
        index, height = int((i + 0.5) * len(rows) / count), column.height / count
        row, place = int(rows[index]), Rect(left, column.top + i * height, column.right - left, height)
        middle = column.top + (index + 0.5) / len(rows) * column.height
        ink.line(column.left + 1, middle, left - 2, place.centre_y, theme.faint)
        if pictured:
            draw_point(ink, place.adjusted(0, 2, 0, -2), data, row)
        else:
            ink.text(left, place.centre_y, item_label(data, row), size=_TYPE, room=place.width)
        shown.append((place, int(data.ids[row])))
    return shown


def draw_sum(context: PaintContext, rect: Rect, gram: GramFigure) -> None:
    """The latest term, the sum so far and the matrix itself, on one colour scale."""
    assert gram.sums and gram.index is not None
    (before, after), count = gram.sums, gram.index + 1
    panels = [(f"term {count}: μψ(x)ψ(z)", after - before), (f"the sum of {counted(count, 'term')}", after)]
    _draw_three(context, rect, [*panels, ("the kernel k(x, z)", gram.spectrum.matrix)], gram.reach)


def draw_approximation(context: PaintContext, rect: Rect, gram: GramFigure) -> None:
    assert gram.exact is not None
    near = gram.spectrum.matrix
    panels = [("the difference", near - gram.exact), ("φ(x)·φ(z)", near), ("the RBF kernel", gram.exact)]
    _draw_three(context, rect, panels, 1.0)


def _draw_three(context: PaintContext, rect: Rect, panels: list[tuple[str, Array]], reach: float) -> None:
    ink, px = context.ink, context.theme.px
    rect, gap = rect.adjusted(px(MARGIN), 0, -px(MARGIN), -px(CAPTION + 2)), px(12)
    columns = 3 if rect.width > 1.3 * rect.height else 2
    rows = math.ceil(3 / columns)
    places = [(0, 0, 3), (0, 1, 3), (0, 2, 3)] if columns == 3 else [(0, 0, 1), (1, 0, 2), (1, 1, 2)]
    side = max(8, round(min((rect.width - gap * (columns - 1)) / columns, rect.height / rows - px(CAPTION))))
    top = rect.centre_y - rows * (side + px(CAPTION)) / 2
    for (caption, matrix), (row, column, count_in_row) in zip(panels, places, strict=True):
        left = rect.centre_x + (column - count_in_row / 2) * (side + gap) + gap / 2
        square = Rect(round(left), round(top + row * side + (row + 1) * px(CAPTION)), side, side)
        ink.text(square.centre_x, square.top - px(CAPTION / 2), caption, align="centre", room=side + gap - 2)
        _draw_cells(context, square, matrix, signed_codes(matrix, reach), reach)
        ink.frame(square)
    below = Rect(rect.left, square.top, rect.width, side)
    draw_signed_key(ink, below, signed_table(context.theme, strength=_STRENGTH), reach, signed=True)


def _draw_cells(context: PaintContext, square: Rect, matrix: Array, shade: Array, reach: float) -> None:
    ink, step = context.ink, square.width / len(matrix)
    ink.image(square, shade, signed_table(context.theme, strength=_STRENGTH), smooth=step < 1)
    if step >= context.theme.px(33):
        for (i, j), value in np.ndenumerate(matrix):
            x, y = square.left + (j + 0.5) * step, square.top + (i + 0.5) * step
            text = f"{value:z.2f}".replace("-", "−") if 0.1 < reach < 10 else number(value, 2)
            ink.text(x, y, text, None, 10 if step < context.theme.px(44) else 12, "centre", room=step)


def _draw_classes(context: PaintContext, square: Rect, targets: Array) -> None:
    """A band and a name along two edges for each class, and a rule between classes."""
    ink, theme, px = context.ink, context.theme, context.theme.px
    starts = np.flatnonzero(np.diff(targets, prepend=-1))
    edges = (np.append(starts, len(targets)) / len(targets) * square.width).tolist()
    for style, low, high in zip(targets[starts].tolist(), edges, edges[1:], strict=False):
        left, top, length = square.left + low, square.top + low, high - low
        ink.box(Rect(left, square.top - px(5), length, px(3)), theme.classes[style])
        ink.box(Rect(square.left - px(5), top, px(3), length), theme.classes[style])
        if low:
            ink.line(left, square.top, left, square.bottom, colour(theme.ink, 0.4))
            ink.line(square.left, top, square.right, top, colour(theme.ink, 0.4))
        if length > px(10):
            name = with_minus(context.fitted.scene.data.classes[style])
            width = min(ink.width_of(name, 11), length - px(22)) if length > px(40) else 0
            x, y = left + (length - width) / 2, square.top - px(14)
            if width:  # centre the marker and the name together
                x -= px(5)
            draw_marker(ink, x, y, 4, style)
            draw_marker(ink, square.left - px(14), top + length / 2, 4, style)
            ink.text(x + px(9), y, name if width else "", size=11, room=width)
