"""Data whose features are the pixels of a grey picture, row by row from the top left. A larger value is lighter."""

import re
from functools import lru_cache
from typing import NamedTuple

from kernel_explorer.errors import InputError

_WIDTH_BY_HEIGHT = re.compile(r"\s*([0-9]{1,6})\s*[x×*]\s*([0-9]{1,6})\s*", re.IGNORECASE)


class PixelShape(NamedTuple):
    height: int
    width: int


def parse_pixel_shape(text: str) -> PixelShape:
    """From WIDTH x HEIGHT."""
    found = _WIDTH_BY_HEIGHT.fullmatch(text)
    if not found or not (int(found[1]) and int(found[2])):
        raise InputError(f"A picture's size is a width and a height, such as 28x28, not “{text[:40]}”.")
    return PixelShape(height=int(found[2]), width=int(found[1]))


def check_pixels(shape: PixelShape, features: int) -> None:
    if min(shape) < 1 or shape.height * shape.width != features:
        raise InputError(
            f"A picture {shape.width:,} wide and {shape.height:,} high has {shape.width * shape.height:,} "
            f"pixels, but there are {features:,} features."
        )


@lru_cache(4)
def pixel_names(shape: PixelShape) -> tuple[str, ...]:
    """For pictures whose pixels came without names."""
    return tuple(f"pixel {row + 1},{column + 1}" for row in range(shape.height) for column in range(shape.width))
