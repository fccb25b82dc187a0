"""Geometry in the unit cube: the slice that a plane cuts, and the view from a turning eye."""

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


def cell_corners(nodes: Array) -> Array:
    """The four corners of each cell of a grid, as (cells, 4, …)."""
    corners = np.stack([nodes[:-1, :-1], nodes[:-1, 1:], nodes[1:, 1:], nodes[1:, :-1]], axis=2)
    return corners.reshape(-1, *corners.shape[2:])


def trimmed(tiles: Array, low: float, high: float) -> tuple[Array, Array]:
    """What lies between two heights of (tiles, 4, 3) quadrilaterals, and which of them have anything left.

    Each edge gives its two ends, so a result has 8 corners, of which some repeat.
    """
    heights = tiles[..., 2]
    kept = np.isfinite(heights).all(axis=1) & (heights.max(axis=1) >= low) & (heights.min(axis=1) <= high)
    ends = tiles[kept][:, [0, 1, 1, 2, 2, 3, 3, 0]]
    others = ends[:, [1, 0, 3, 2, 5, 4, 7, 6]]
    own, other = ends[..., 2], others[..., 2]
    gone = (np.maximum(own, other) < low) | (np.minimum(own, other) > high)
    beyond = np.where(gone, 0, own - own.clip(low, high))
    ends += (beyond / np.where(beyond == 0, 1, own - other))[..., None] * (others - ends)
    latest = np.maximum.accumulate(np.where(gone, -1, np.arange(8)), axis=1)  # a lost edge repeats the corner before
    return np.take_along_axis(ends, np.where(latest < 0, latest[:, -1:], latest)[..., None], axis=1), kept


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

    def in_front(self, points: Array, normal: Array, offset: float) -> Array:
        """Whether each point is on the eye's side of the plane normal·p + offset = 0."""
        return (points @ normal + offset > 0) == (normal @ (self._axes[2] / self.sides) > 0)
