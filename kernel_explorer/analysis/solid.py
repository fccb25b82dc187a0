"""Geometry in the unit cube: the slice that a plane cuts, the slope of a sheet, and the view from a turning eye."""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kernel_explorer.arrays import Array

CORNERS = np.array(list(itertools.product((0.0, 1.0), repeat=3)))
_EDGES = np.array([(i, i | bit) for i in range(8) for bit in (1, 2, 4) if not i & bit])


def cube_slice(normal: Array, offset: float) -> Array:
    """The corners, in order, of the polygon where normal·p + offset = 0. None of them if the plane misses the cube."""
    values = CORNERS @ normal + offset
    first, second = _EDGES[(values[_EDGES[:, 0]] > 0) != (values[_EDGES[:, 1]] > 0)].T
    share = values[first] / (values[first] - values[second])
    corners = CORNERS[first] + share[:, None] * (CORNERS[second] - CORNERS[first])
    if not len(corners):
        return corners
    u, v = np.delete(corners - corners.mean(axis=0), np.abs(normal).argmax(), axis=1).T
    return corners[np.argsort(np.arctan2(v, u))]


def normals(nodes: Array) -> Array:
    """A unit vector at right angles to a (rows, columns, 3) sheet at each node, or 0 where it has no direction."""
    (a, b, c), (d, e, f) = (np.moveaxis(np.gradient(nodes, axis=axis), -1, 0) for axis in (1, 0))
    x, y, z = b * f - c * e, c * d - a * f, a * e - b * d
    return np.nan_to_num(np.stack([x, y, z], axis=-1) / (np.sqrt(x * x + y * y + z * z) + 1e-300)[..., None])


def eased(progress: float, start: float, end: float) -> float:
    """From 0 at `start` to 1 at `end`, at rest at both."""
    share = min(max((progress - start) / (end - start), 0.0), 1.0)
    return share * share * (3 - 2 * share)


@dataclass(frozen=True)
class Camera:
    """A parallel projection of the unit cube, stretched to `sides` pixels, with its middle at `centre`."""

    turn: float  # degrees
    tilt: float
    sides: tuple[float, float, float]
    centre: tuple[float, float]

    @staticmethod
    def filling(turn: float, tilt: float, depth: float, width: float, height: float, x: float, y: float) -> "Camera":
        """As large as fits at every turn, for a floor `depth` times as deep as it is wide."""
        sine, cosine = math.sin(math.radians(tilt)), math.cos(math.radians(tilt))
        tall = min(0.95, max(0.5, height / width - 0.35))  # as a share of the floor's diagonal
        diagonal = min(width, height / (sine + tall * cosine))
        side = diagonal / math.hypot(1, depth)
        return Camera(turn, tilt, (side, side * depth, diagonal * tall), (x, y))

    @cached_property
    def _axes(self) -> Array:
        """Rows: to the right, down the picture, and towards the eye."""
        turn, tilt = math.radians(self.turn), math.radians(self.tilt)
        away, up = np.array([math.sin(turn), math.cos(turn), 0]), np.array([0, 0, 1])
        right = [math.cos(turn), -math.sin(turn), 0]
        sine, cosine = math.sin(tilt), math.cos(tilt)
        return np.array([right, -sine * away - cosine * up, sine * up - cosine * away])

    def pixels(self, points: Array) -> Array:
        return (points - 0.5) @ (self._axes[:2] * self.sides).T + self.centre

    def nearness(self, points: Array) -> Array:
        """Larger for what is nearer the eye."""
        return (points - 0.5) @ (self._axes[2] * self.sides)

    def seen(self, points: Array) -> Array:
        """The pixels, with the nearness as a third coordinate."""
        return (points - 0.5) @ (self._axes * self.sides).T + (*self.centre, 0)

    def seen_plane(self, normal: Array, offset: float) -> tuple[Array, float]:
        """The same plane in the coordinates of `seen`, positive on the eye's side."""
        turned = self._axes @ (normal / self.sides)
        sign = 1.0 if turned[2] > 0 else -1.0
        return sign * turned, sign * float(offset + normal.sum() / 2 - turned[:2] @ self.centre)
