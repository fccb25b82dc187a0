"""The Gram matrix as a heat map, each cell linked to its two points."""

from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.field import NEUTRAL
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.markers import draw_marker
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour
from kernel_explorer.drawing.words import MARGIN
from kernel_explorer.engine.wording import item_label
from kernel_explorer.formatting import number
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import PaintContext
from kernel_explorer.views.common.panels import CAPTION, draw_signed_key, signed_table
from kernel_explorer.views.gestures import Hover
from kernel_explorer.views.gram.figure import GramFigure

_MOST_LIT = 12


@dataclass(frozen=True, eq=False)
class HeatMap:
    rect: Rect
    gram: GramFigure
    scene: Scene

    def under(self, pixel: Array) -> Hover | None:
        rect, rows, data = self.rect, self.gram.rows, self.scene.data
        j, i = np.floor((pixel - (rect.left, rect.top)) / rect.width * len(rows)).astype(int).tolist()
        if not (0 <= i < len(rows) and 0 <= j < len(rows)):
            return None
        both = sorted({int(rows[i]), int(rows[j])})
        x, z = (f"point {row}" if data.kind == "text" else item_label(data, row) for row in (rows[i], rows[j]))
        lines = [f"k({x}, {z}) = {number(self.gram.spectrum.matrix[i, j], 4)}"]
        texts = [str(data.items[row]) for row in both if data.kind == "text"]
        return Hover([*texts, *lines], frozenset(data.ids[both].tolist()))


def draw_matrix(context: PaintContext, rect: Rect, gram: GramFigure) -> HeatMap:
    ink, theme, scene, px = context.ink, context.theme, context.fitted.scene, context.theme.px
    edge = px(22 if scene.data.classes else 4)
    side = max(8, round(min(rect.width - 2 * px(MARGIN) - edge, rect.height - edge - px(CAPTION + 2))))
    square = Rect(round(rect.centre_x - (side - edge) / 2), rect.top + edge, side, side)
    table, step = signed_table(theme, strength=1.0), side / len(gram.rows)
    ink.image(square, gram.shade, table, smooth=step < 1)
    if step >= px(30):
        for (i, j), value in np.ndenumerate(gram.spectrum.matrix):
            tint = theme.paper if abs(value) > 0.6 * gram.reach else theme.ink
            x, y = square.left + (j + 0.5) * step, square.top + (i + 0.5) * step
            text = f"{value:z.2f}".replace("-", "−") if 0.1 < gram.reach < 10 else number(value, 2)
            ink.text(x, y, text, tint, 10, "centre", room=step)
    if scene.data.classes:
        _draw_classes(context, square, scene.data.targets[gram.rows])
    ink.frame(square)
    for chosen in (context.selection, context.hover):
        lit = np.flatnonzero(np.isin(scene.data.ids[gram.rows], list(chosen)))
        for i in lit.tolist() if len(lit) <= _MOST_LIT else ():
            ink.box(Rect(square.left, square.top + i * step, side, step), None, colour(theme.ink, 0.55))
            ink.box(Rect(square.left + i * step, square.top, step, side), None, colour(theme.ink, 0.55))
    draw_signed_key(ink, square, table, gram.reach, bool(gram.shade.min() < NEUTRAL))
    return HeatMap(square, gram, scene)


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
            name = context.fitted.scene.data.classes[style]
            width = min(ink.width_of(name, 11), length - px(22)) if length > px(40) else 0
            x, y = left + (length - width) / 2 - px(5) * bool(width), square.top - px(14)
            draw_marker(ink, x, y, 4, style)
            draw_marker(ink, square.left - px(14), top + length / 2, 4, style)
            ink.text(x + px(9), y, name if width else "", size=11, room=width)
