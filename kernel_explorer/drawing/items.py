"""An item as a small picture: its pixels in grey, or its graph."""

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.datasets.pixels import PixelShape
from kernel_explorer.drawing.graphs import draw_graph
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect

_GREYS = np.arange(256.0).repeat(3).reshape(-1, 3)


def has_pictures(data: Dataset) -> bool:
    return picture_shape(data) is not None or data.kind == "graph"


def picture_shape(data: Dataset) -> PixelShape | None:
    return data.pixel_shape if data.portraits is None else PixelShape(*data.portraits.shape[1:])


def draw_point(ink: Ink, rect: Rect, data: Dataset, row: int) -> None:
    """For a data set that `has_pictures`."""
    if data.kind == "graph":
        draw_graph(ink, rect, data.items[row])
    else:
        draw_greys(ink, rect, data, (data.items if data.portraits is None else data.portraits)[row])


def draw_greys(ink: Ink, rect: Rect, data: Dataset, pixels: Array) -> Rect:
    """Any picture of the data set's shape, on its scale from black to white. Returns its place."""
    shape = picture_shape(data)
    assert shape
    draw_pixels(ink, rect, shape, _grey_levels(data, pixels), _GREYS)
    return picture_place(rect, shape)


def grey_of(data: Dataset, value: float) -> str:
    """The colour of a pixel of this value."""
    return "#" + f"{int(_grey_levels(data, np.array(value))):02x}" * 3


def _grey_levels(data: Dataset, values: Array) -> Array:
    darkest, lightest = data.value_range
    return np.asarray(np.clip(255 * (values - darkest) / (lightest - darkest or 1), 0, 255).round(), np.uint8)


def draw_pixels(ink: Ink, rect: Rect, shape: PixelShape, codes: Array, table: Array) -> None:
    """`codes` has an index into the colours of `table` for each pixel."""
    place = picture_place(rect, shape)
    ink.image(place, codes.reshape(shape), table, smooth=place.width < 2 * shape.width)


def picture_place(rect: Rect, shape: PixelShape) -> Rect:
    """The largest place in the middle of `rect` in which its pixels are square."""
    step = max(min(rect.width / shape.width, rect.height / shape.height), 0)
    width, height = max(step * shape.width, 1), max(step * shape.height, 1)
    return Rect(rect.centre_x - width / 2, rect.centre_y - height / 2, width, height).rounded()
