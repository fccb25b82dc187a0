"""A rectangle in data coordinates."""

from typing import NamedTuple

import numpy as np

from kernel_explorer.arrays import Array


class Box(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float

    @staticmethod
    def around(points: Array, padding: float = 0.1) -> "Box":
        """The points' extent with some air. An axis with no spread, or only rounding noise, gets a sane one."""
        if not len(points):
            return Box(-3.0, 3.0, -2.0, 2.0)
        low, high = points.min(axis=0), points.max(axis=0)
        half, middle = (high - low) / 2, (high + low) / 2
        flat = half <= 1e-12 * np.abs(middle) + 1e-200
        spare = np.maximum(half[~flat].max() / 2 if not flat.all() else 1.0, 1e-6 * np.abs(middle))
        half = np.where(flat, spare, half * (1 + 2 * padding))
        (left, bottom), (right, top) = (middle - half).tolist(), (middle + half).tolist()
        return Box(left, right, bottom, top)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    @property
    def drawable(self) -> bool:
        """Whether float64 can tell its pixels apart, and square its corners."""
        x, y = self.centre
        return 1e-13 * abs(x) + 1e-250 < self.width < 1e120 and 1e-13 * abs(y) + 1e-250 < self.height < 1e120

    def filling(self, width: float, height: float, aspect: float | None = 1.0) -> "Box":
        """Widened to fill so many pixels, with `aspect` units of y as long as one of x. None stretches freely."""
        if aspect is None:
            return self
        width, height = max(width, 1.0), max(height, 1.0)
        unit = max(self.width / width, self.height / aspect / height) / 2
        x, y = self.centre
        return Box(x - unit * width, x + unit * width, y - unit * height * aspect, y + unit * height * aspect)

    def shifted(self, dx: float, dy: float) -> "Box":
        return Box(self.left + dx, self.right + dx, self.bottom + dy, self.top + dy)

    def zoomed(self, factor: float, x: float, y: float) -> "Box":
        """Scaled about (x, y); a factor below 1 zooms in."""
        return Box(
            x + (self.left - x) * factor,
            x + (self.right - x) * factor,
            y + (self.bottom - y) * factor,
            y + (self.top - y) * factor,
        )

    def grid(self, columns: int, rows: int) -> tuple[Array, Array]:
        """Evenly spaced xs and ys, edges included."""
        return np.linspace(self.left, self.right, max(2, columns)), np.linspace(self.bottom, self.top, max(2, rows))
