"""A rectangle of pixels, with y pointing down."""

import math
from typing import NamedTuple

import numpy as np

from kernel_explorer.arrays import Array


class Rect(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @staticmethod
    def between(x1: float, y1: float, x2: float, y2: float) -> "Rect":
        """From any two opposite corners."""
        return Rect(min(x1, x2), min(y1, y2), abs(x2 - x1), abs(y2 - y1))

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def centre_x(self) -> float:
        return self.left + self.width / 2

    @property
    def centre_y(self) -> float:
        return self.top + self.height / 2

    @property
    def corners(self) -> Array:
        """The top left and the bottom right, a row each."""
        return np.array([[self.left, self.top], [self.right, self.bottom]], float)

    def adjusted(self, left: float, top: float, right: float, bottom: float) -> "Rect":
        """With each edge moved right or down by so much."""
        return Rect(self.left + left, self.top + top, self.width + right - left, self.height + bottom - top)

    def below(self, top: float) -> "Rect":
        return self.adjusted(0, top - self.top, 0, 0)

    def rounded(self) -> "Rect":
        """In whole pixels, with the corners and the size all as near as they can be."""
        left, top = math.floor(self.left + 0.5), math.floor(self.top + 0.5)
        width, height = self.width + (self.left - left) / 2, self.height + (self.top - top) / 2
        return Rect(left, top, math.floor(width + 0.5), math.floor(height + 0.5))

    def contains(self, x: float, y: float) -> bool:
        return bool(self.left <= x <= self.right and self.top <= y <= self.bottom)

    def overlap(self, other: "Rect") -> "Rect | None":
        left, top = max(self.left, other.left), max(self.top, other.top)
        width, height = min(self.right, other.right) - left, min(self.bottom, other.bottom) - top
        return Rect(left, top, width, height) if width > 0 and height > 0 else None
