"""A few of the items beside the plot, each joined to its point: graphs, pictures or texts."""

import textwrap

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.items import draw_point, has_pictures
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Theme, colour
from kernel_explorer.views.base import PaintContext

_SIDE = 72  # pixels, of a graph or a picture
_NARROWEST, _WIDEST = 124, 210  # of a text
_TYPE = 12


def inset_width(data: Dataset, rect: Rect, theme: Theme) -> int:
    """0 if the items cannot be shown, or there is no room."""
    if rect.width <= theme.px(4 * _SIDE):
        return 0
    if data.kind == "text":
        return min(max(round(0.26 * rect.width), theme.px(_NARROWEST)), theme.px(_WIDEST))
    return theme.px(_SIDE) if has_pictures(data) else 0


def draw_insets(context: PaintContext, area: Rect, width: int, pixels: Array, rows: Array) -> None:
    """From the highest to the lowest."""
    ink, theme, data = context.ink, context.theme, context.fitted.scene.data
    lines = 2 if width > theme.px(170) else 3
    height = lines * ink.leading(_TYPE) + theme.px(22) if data.kind == "text" else width
    count = int(min(len(rows), area.height // height))
    picked = np.argsort(pixels[:, 1].round(), kind="stable")[np.linspace(0, len(rows) - 1, count).round().astype(int)]
    for i, place in enumerate(picked.tolist()):
        card = Rect(area.right + theme.px(14), area.top + i * area.height / count, width, area.height / count - 4)
        ink.line(pixels[place, 0], pixels[place, 1], card.left, card.centre_y, colour(theme.ink, 0.2))
        ink.box(card, theme.paper, theme.classes[data.targets[rows[place]]] if data.classes else theme.line, radius=6)
        item, pad = data.items[rows[place]], theme.px(5)
        if data.kind == "text":
            _draw_text(ink, card.adjusted(theme.px(8), 0, -theme.px(8), 0), item, lines)
        else:
            draw_point(ink, card.adjusted(pad, pad, -pad, -pad), data, rows[place])


def _draw_text(ink: Ink, rect: Rect, text: str, most: int) -> None:
    lines = ink.wrapped(text, rect.width, _TYPE)
    if len(lines) == 1:  # a string without spaces breaks anywhere
        letters = max(1, int(0.92 * len(lines[0]) * rect.width / max(ink.width_of(lines[0], _TYPE), 1)))
        lines = lines if ink.width_of(lines[0], _TYPE) <= rect.width else textwrap.wrap(lines[0], letters)
    lines = [*lines[: most - 1], " ".join(lines[most - 1 :])] if len(lines) > most else lines
    for i, line in enumerate(lines):
        y = rect.centre_y + (i - (len(lines) - 1) / 2) * ink.leading(_TYPE)
        ink.text(rect.left, y, line, size=_TYPE, room=rect.width)
