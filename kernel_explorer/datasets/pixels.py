"""Data whose features are the pixels of a grey picture, row by row from the top left. A larger value is lighter."""

from functools import lru_cache
from typing import NamedTuple


class PixelShape(NamedTuple):
    height: int
    width: int


@lru_cache(4)
def pixel_names(shape: PixelShape) -> tuple[str, ...]:
    """For pictures whose pixels came without names."""
    return tuple(f"pixel {row + 1},{column + 1}" for row in range(shape.height) for column in range(shape.width))
