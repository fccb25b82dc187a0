"""The way from the data's plane to the picture of feature space.

No bending within a plane can straighten a closed boundary, so the way leads through three dimensions. Each place rises
by its own f, which leaves the boundary level and each class on its side of that level. Meanwhile the eye sinks from
above the plane to its side. The plane first turns, so that the class that sinks is the nearer one and hides nothing.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kernel_explorer.analysis.solid import eased
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.plot import Plot
from kernel_explorer.views.feature_space.signs import standardised

_TURNS = np.radians(np.arange(-170, 181, 10))
_ABREAST = 0.2  # of the points' spread: two that are this near across the picture may hide each other
_OVERHANG = 1.08  # how much larger than the picture the turning sheet may be; the points keep clear of its edges


def best_turn(origins: Array, places: Array, rising: Array, sinking: Array) -> float:
    """The angle, anticlockwise, that leaves least of what sinks behind what rises, and then is most like the end.

    The points go from `origins` to `places`. The other two are positions like `origins`, whose axes have one scale.
    """
    likeness = np.vdot(_spread_evenly(origins) @ (1, 1j), _spread_evenly(places) @ (1, 1j)) / len(origins)
    if abs(likeness) > 0.999:  # the end is the start, turned
        return float(np.angle(likeness))
    turns = np.append(_TURNS, np.angle(likeness))
    costs = 0.02 * np.abs(turns) - 0.1 * (likeness * np.exp(-1j * turns)).real
    if len(rising) and len(sinking):
        positions = _spread_evenly(np.vstack([rising, sinking])) @ (1, 1j)
        gaps = (positions[len(rising) :, None] - positions[: len(rising)]).ravel().astype(np.complex64)
        for i, turn in enumerate(turns.tolist()):
            turned = gaps * np.complex64(np.exp(1j * turn))
            abreast = np.maximum(1 - np.abs(turned.real) / _ABREAST, 0)
            costs[i] += abreast @ (turned.imag > 0) / (abreast.sum() + 1e-3 * len(gaps))
    return float(turns[costs.argmin()])


def _spread_evenly(points: Array) -> Array:
    """Centred, with a mean square of 1 in all."""
    return standardised((points - points.mean(axis=0)).ravel()).reshape(-1, 2) / math.sqrt(2)


@dataclass(frozen=True)
class Moment:
    """One picture on the way, from the plot `start` at 0 to the plot `end` at 1."""

    morph: float
    start: Plot
    end: Plot
    turn: float  # radians, in all
    level: float  # the height in `end` of what neither rises nor sinks
    reach: tuple[float, float]  # half the sheet's width and height in `start`, in pixels

    @cached_property
    def leaving(self) -> float:
        """How much is left of the first picture's shade and axes."""
        return 1 - eased(self.morph, 0, 0.08)

    @cached_property
    def arriving(self) -> float:
        """How much there is of the last picture's."""
        return eased(self.morph, 0.88, 1)

    @cached_property
    def risen(self) -> float:
        return eased(self.morph, 0.05 + 0.2 * abs(self.turn) / math.pi, 0.92)

    @cached_property
    def from_above(self) -> float:
        """1 while the eye is above the plane, and 0 once it is level with it."""
        return 1 - self.risen

    def seen(self, origins: Array, places: Array) -> Array:
        """(x, y, nearness) in pixels, for what starts at `origins` and ends at `places`."""
        rect, from_side = self.start.rect, math.sqrt(1 - self.from_above**2)
        turn, slid = self.turn * eased(self.morph, 0.06, 0.38), eased(self.morph, 0.6, 0.98)
        first, last, level = self.start.pixels(origins), self.end.pixels(places), self.end.pixel(0, self.level)[1]
        x, y = first[..., 0] - rect.centre_x, rect.centre_y - first[..., 1]
        cosine, sine = self._zoom * math.cos(turn), self._zoom * math.sin(turn)
        across, away = x * cosine - y * sine, x * sine + y * cosine
        with np.errstate(invalid="ignore", over="ignore"):
            up = self.raised(places) if self.risen else np.zeros(x.shape)
            return np.stack(
                [
                    (1 - slid) * (rect.centre_x + across) + (slid * last[..., 0] if slid else 0),
                    rect.centre_y + self.risen * (level - rect.centre_y) - away * self.from_above - up * from_side,
                    up * self.from_above - away * from_side,
                ],
                axis=-1,
            )

    def raised(self, places: Array) -> Array:
        """The pixels by which `places` have risen so far."""
        return np.asarray(
            (places[..., 1] - self.level) * (self.end.rect.height / self.end.box.height * self.risen**0.5)
        )

    def heights(self, places: Array) -> Array:
        """Where `places` are between the bottom of the last picture, at 0, and its top, at 1."""
        return (places[..., 1] - self.end.box.bottom) / self.end.box.height

    @cached_property
    def _zoom(self) -> float:
        """The eye draws back for the turn, so that the sheet stays in the picture, and returns as it sinks."""
        rect, (x, y) = self.start.rect, self.reach
        turns = np.linspace(0, self.turn, 12)
        cosine, sine = np.abs(np.cos(turns)), np.abs(np.sin(turns))
        wide, tall = (x * cosine + y * sine) / rect.width, (x * sine + y * cosine) / rect.height
        least = min(1.0, _OVERHANG / 2 / max(wide.max(), tall.max()))
        last = min(1.0, _OVERHANG / 2 / max(wide[-1], tall[-1]))
        return 1 + (least - 1) * eased(self.morph, 0.06, 0.2) + (last - least) * eased(self.morph, 0.22, 0.55)
