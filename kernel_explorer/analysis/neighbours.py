"""The nearest of some points to each of some places, and what the k nearest predict there."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Kernel

_STRETCH = 32  # places at a time
_PATCH = 256  # places that lie together, and share their candidates
_FEW = 64  # points, among which it does not pay to pick candidates
_TABLE = 500_000  # distances at a time


class Nearest(NamedTuple):
    distances: Array
    rows: Array  # of the points


def nearest(places: Array, points: Array) -> Nearest:
    """In the plane. Exact for any places, and quick where each lies close to the one before.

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


def k_nearest(places: Array, points: Array, k: int) -> Array:
    """For each place, the rows of its k nearest points, nearest first. Of points equally far, the earlier is nearer."""
    found = np.empty((len(places), k), np.intp)
    if points.shape[1] > 2:
        points, places = points - points[0], places - points[0]  # a far origin would cost digits
        lengths = np.einsum("ij,ij->i", points, points)
        for rows in _pieces(len(places), len(points)):
            found[rows] = _smallest(lengths - 2 * (places[rows] @ points.T), k)
        return found
    points = np.asfortranarray(points)
    for patch in _patches(places) if len(points) > _FEW else [np.arange(len(places))]:
        some = places[patch]
        candidates = _candidates(some, points, k) if len(points) > _FEW else np.arange(len(points))
        for rows in _pieces(len(some), len(candidates)):
            found[patch[rows]] = candidates[_smallest(_squared_distances(some[rows], points[candidates]), k)]
    return found


def k_nearest_by_kernel(kernel: Kernel, items: Array, known: Array, k: int) -> Array:
    """As `k_nearest`, by the squared distance k(x, x) − 2k(x, z) + k(z, z), whose first term changes no order."""
    found, lengths = np.empty((len(items), k), np.intp), kernel.diagonal(known)
    for rows in _pieces(len(items), len(known)):
        with np.errstate(all="ignore"):
            table = lengths - 2 * kernel(items[rows], known)
        if not np.isfinite(table).all():
            raise InputError("This kernel's values overflow, so it gives no distances.")
        found[rows] = _smallest(table, k)
    return found


def vote(neighbours: Array, targets: Array, weights: Array | None, classes: Array | None) -> Array:
    """For each row of neighbours: their mean target or their commonest class. A tie goes to the first of `classes`."""
    theirs, counts = targets[neighbours], None if weights is None else weights[neighbours]
    if classes is None:
        return np.average(theirs, axis=1, weights=counts)
    ranks = np.zeros(classes.max() + 1, np.intp)
    ranks[classes] = np.arange(len(classes))
    cells = ranks[theirs] + len(classes) * np.arange(len(theirs))[:, None]
    totals = np.bincount(cells.ravel(), None if counts is None else counts.ravel(), len(theirs) * len(classes))
    return classes[totals.reshape(-1, len(classes)).argmax(axis=1)]


def _candidates(places: Array, points: Array, k: int) -> Array:
    """The ascending rows of all the points that can be among the k nearest to any of these places."""
    middle = (places.min(axis=0, keepdims=True) + places.max(axis=0, keepdims=True)) / 2
    from_middle = _squared_distances(middle, points)[0]
    reach = np.sqrt(np.partition(from_middle, k - 1)[k - 1]) + 2 * np.sqrt(_squared_distances(middle, places).max())
    return np.flatnonzero(from_middle <= reach**2 * (1 + 1e-9))


def _patches(places: Array) -> Iterator[Array]:
    """The rows of the places, in groups that lie together: strips from left to right, each cut from the bottom up."""
    if count := -(-len(places) // _PATCH):
        strips = round(count**0.5)
        for strip in np.array_split(np.argsort(places[:, 0], kind="stable"), strips):
            yield from np.array_split(strip[np.argsort(places[strip, -1], kind="stable")], -(-count // strips))


def _pieces(rows: int, columns: int) -> Iterator[slice]:
    step = max(16, _TABLE // columns)
    for start in range(0, rows, step):
        checkpoint()
        yield slice(start, start + step)


def _smallest(table: Array, k: int) -> Array:
    """The columns of each row's k smallest entries, in order. Equal entries keep the order of their columns."""
    cut = np.partition(table, k - 1, axis=1)[:, k - 1 : k]
    taken = table <= cut
    if len(tied := np.flatnonzero(np.count_nonzero(taken, axis=1) > k)):
        level = table[tied] == cut[tied]
        wanted = k - np.count_nonzero(taken[tied] & ~level, axis=1)
        taken[tied] &= ~level | (level.cumsum(axis=1) <= wanted[:, None])
    places = np.flatnonzero(taken).reshape(-1, k)
    order = np.argsort(table.take(places), axis=1, kind="stable")
    return np.take_along_axis(places, order, axis=1) % table.shape[1]


def _squared_distances(a: Array, b: Array) -> Array:
    """For one or two features."""
    squares = (a[:, :1] - b[:, 0]) ** 2
    return squares + (a[:, 1:] - b[:, 1]) ** 2 if a.shape[1] > 1 else squares
