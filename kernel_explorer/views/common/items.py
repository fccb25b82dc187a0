"""Points as rows of a table of bars, or as tiles of a sheet of pictures."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from kernel_explorer.analysis.field import signed_codes
from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.drawing.bars import Bar
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.items import draw_pixels, draw_point, has_pictures, picture_place, picture_shape
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Colour, Theme
from kernel_explorer.engine.wording import item_label
from kernel_explorer.formatting import number
from kernel_explorer.views.base import PaintContext
from kernel_explorer.views.common.panels import signed_table

CAPTION_LINE = 14  # pixels, below a tile's picture
_TYPE = 10.5
_GAP = 6  # between tiles


def point_bar(data: Dataset, row: int, style: int, value: float, tint: Colour) -> Bar:
    """It has the point's name, its marker, and its picture if there is one."""
    picture = partial(draw_point, data=data, row=row) if has_pictures(data) else None
    return Bar(item_label(data, row), value, tint, style=style, point=int(data.ids[row]), picture=picture)


def short_label(data: Dataset, row: int) -> str:
    """Its class, or its target value."""
    if not data.labelled:
        return ""
    return data.classes[data.targets[row]] if data.classes else number(data.targets[row])


class PointTile(NamedTuple):
    row: int
    captions: tuple[str, ...]  # a line each
    tint: Colour  # of the band below the picture


def tile_places(rect: Rect, theme: Theme, data: Dataset, count: int, lines: int, largest: float = 150) -> list[Rect]:
    """Places for so many pictures, row by row and as large as they can be, each with room for captions below."""
    shape, gap = picture_shape(data), theme.px(_GAP)
    tallness, below = shape.height / shape.width if shape else 1.0, theme.px(5 + CAPTION_LINE * lines)

    def width_in(columns: int) -> float:
        by_height = ((rect.height + gap) / math.ceil(count / columns) - gap - below) / tallness
        return min((rect.width + gap) / columns - gap, by_height, theme.px(largest))

    if not count:
        return []
    columns = max(range(count, 0, -1), key=width_in)
    width = max(math.floor(width_in(columns)), 4)
    height, left = round(width * tallness), rect.left
    return [
        Rect(
            round(left + i % columns * (width + gap)),
            round(rect.top + i // columns * (height + below + gap)),
            width,
            height,
        )
        for i in range(count)
    ]


def draw_captions(ink: Ink, place: Rect, captions: Sequence[str]) -> None:
    theme = ink.theme
    for i, caption in enumerate(captions):
        y = place.bottom + theme.px(5 + CAPTION_LINE * (i + 0.5))
        tint = theme.muted if i else theme.ink
        ink.text(place.centre_x, y, caption, tint, _TYPE, "centre", room=place.width + theme.px(_GAP - 1))


def draw_signed_picture(context: PaintContext, rect: Rect, values: Array, tints: tuple[str, str]) -> None:
    """A number for each pixel, in the colours for negative and positive, which fade to the paper at 0."""
    shape = context.fitted.scene.data.pixel_shape
    assert shape
    codes, table = signed_codes(values, float(np.abs(values).max())), signed_table(context.theme, tints, 0.95)
    draw_pixels(context.ink, rect, shape, codes, table)
    context.ink.frame(picture_place(rect, shape))


def draw_hatching_key(ink: Ink, rect: Rect, negative: str = "negative", positive: str = "positive") -> Rect:
    """In print, what a signed picture's hatching and grey mean, at the foot of `rect`. Returns the room left."""
    theme, px = ink.theme, ink.theme.px
    if not theme.grey:
        return rect
    table = signed_table(theme, None, 0.95)
    entries = [(negative, len(table) // 4), (positive, 3 * len(table) // 4)]
    x, y = rect.centre_x - sum(ink.width_of(text, 11) + px(37) for text, _ in entries) / 2 + px(6), rect.bottom - px(10)
    for text, code in entries:
        swatch = Rect(x, y - px(6), px(20), px(12))
        ink.image(swatch, np.full((1, 1), code), table, smooth=False)
        ink.box(swatch, None, theme.line, width=0.5)
        x += ink.text(swatch.right + px(5), y, text, theme.muted, 11) + px(37)
    return rect.adjusted(0, 0, 0, -px(22))


def captions_fit(context: PaintContext, rect: Rect, captions: Sequence[str]) -> bool:
    """Whether each can be written whole below its picture, as one of two lines."""
    places = tile_places(rect, context.theme, context.fitted.scene.data, len(captions), 2)
    return all(context.ink.width_of(text, _TYPE) <= place.width for text, place in zip(captions, places, strict=True))


def draw_point_tiles(context: PaintContext, rect: Rect, tiles: Sequence[PointTile]) -> list[tuple[Rect, int]]:
    """Returns the place of each, with its point's id."""
    ink, theme, data = context.ink, context.theme, context.fitted.scene.data
    lines = max((len(tile.captions) for tile in tiles), default=0)
    places = tile_places(rect, theme, data, len(tiles), lines)
    if lines > 1 and any(
        ink.width_of(tile.captions[-1], _TYPE) > places[0].width + theme.px(_GAP - 1) for tile in tiles
    ):
        lines, places = 1, tile_places(rect, theme, data, len(tiles), 1)  # the order still tells of the numbers
    found, lit = [], context.hover | context.selection
    for tile, place in zip(tiles, places, strict=True):
        point, whole = int(data.ids[tile.row]), place.adjusted(0, 0, 0, theme.px(5 + CAPTION_LINE * lines))
        if point in lit:
            ink.box(whole.adjusted(-2, -2, 2, 1), theme.soft, theme.accent, radius=3, width=1.5)
        draw_point(ink, place, data, tile.row)
        ink.box(Rect(place.left, place.bottom + 1, place.width, theme.px(3)), tile.tint)
        draw_captions(ink, place, tile.captions[:lines])
        found.append((whole, point))
    return found
