"""The nearest of some points in the plane to each place along a line."""

from typing import NamedTuple

import numpy as np

from kernel_explorer.arrays import Array

_STRETCH = 32  # places at a time


class Nearest(NamedTuple):
    distances: Array
    rows: Array  # of the points


def nearest(places: Array, points: Array) -> Nearest:
    """Exact for any places, and quick where each lies close to the one before.

    Take a stretch of places within r of its middle one, whose nearest point is d away. No point that is farther than
    d + 2r from the middle can be the nearest to any of them.
    """
    squares, rows = np.empty(len(places)), np.empty(len(places), int)
    points = np.asfortranarray(points)
    for start in range(0, len(places), _STRETCH):
        stretch = slice(start, start + _STRETCH)
        some = places[stretch]
        middle = some[len(some) // 2][None]
        from_middle = _squared_distances(middle, points)[0]
        reach = np.sqrt(from_middle.min()) + 2 * np.sqrt(_squared_distances(middle, some).max())
        candidates = np.flatnonzero(from_middle <= reach**2 * (1 + 1e-9))
        table = _squared_distances(some, points[candidates])
        squares[stretch], rows[stretch] = table.min(axis=1), candidates[table.argmin(axis=1)]
    return Nearest(np.sqrt(squares), rows)


def _squared_distances(a: Array, b: Array) -> Array:
    return (a[:, :1] - b[:, 0]) ** 2 + (a[:, 1:] - b[:, 1]) ** 2
