"""The dot products and distances between all pairs of a set of points, each table worked out when first asked for.

They do not depend on γ. So however many features there are, a new γ costs only one function of a number for each pair.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np

from kernel_explorer.arrays import Array, block_of
from kernel_explorer.cancellation import checkpoint

Measure = Literal["dots", "squares", "absolutes"]  # x·z, ‖x − z‖² and ‖x − z‖₁
Measures = Callable[[Measure], Array]  # gives a new array with that measure of some pairs of points

_FEWEST_FEATURES = 48  # with fewer, computing a value costs little more than looking it up
_MOST_POINTS = 3_000  # whose table takes 72 MB
_AT_ONCE = 100_000  # differences, few enough to stay in the processor's cache


def is_worth_a_table(points: Array) -> bool:
    return points.ndim == 2 and points.shape[1] >= _FEWEST_FEATURES and 0 < len(points) <= _MOST_POINTS


class PairTable:
    def __init__(self, points: Array) -> None:
        self.points = points
        self._found: dict[Measure, Array] = {}
        self._last: tuple[bytes, dict[Measure, Array]] = b"", {}  # a point that is not in the table, and its measures

    def between(self, rows: Array, columns: Array) -> Measures:
        return lambda measure: block_of(self._whole(measure), rows, columns)

    def with_themselves(self, rows: Array) -> Measures:
        return lambda measure: self._whole(measure)[rows, rows]

    def from_point(self, point: Array, columns: Array) -> Measures:
        """One row, for any point. Those of the last point are kept, since a probe stays put while γ moves."""
        key, found = self._last
        if key != point.tobytes():
            _, found = self._last = point.tobytes(), {}

        def row(measure: Measure) -> Array:
            if measure not in found:
                found[measure] = _from_point(point, self.points, measure)
            return found[measure][None, columns]

        return row

    def _whole(self, measure: Measure) -> Array:
        if measure not in self._found:
            self._found[measure] = {"dots": _dots, "squares": _squares, "absolutes": _absolutes}[measure](self.points)
        return self._found[measure]


def _from_point(point: Array, points: Array, measure: Measure) -> Array:
    if measure == "dots":
        return points @ point
    step = 1 + _AT_ONCE // len(point)
    differences = (points[first : first + step] - point for first in range(0, len(points), step))
    if measure == "squares":
        return np.concatenate([np.einsum("ij,ij->i", each, each) for each in differences])
    return np.concatenate([np.abs(each).sum(axis=1) for each in differences])


def _dots(points: Array) -> Array:
    return points @ points.T


def _squares(points: Array) -> Array:
    """‖x‖² + ‖z‖² − 2 x·z, from the points' middle. Pairs for which that loses over two bits are summed directly."""
    sample = np.sort(points[:: 1 + len(points) // 15], axis=0)
    out = _dots(points - sample[len(sample) // 2])  # unlike a mean, this keeps whole numbers whole
    lengths, step = out.diagonal().copy(), 1 + _AT_ONCE // points.shape[1]
    if lengths.max() < 2.0**50 and all((row == np.rint(row)).all() for row in np.array_split(points, 16)):
        out *= -2  # nothing is rounded
        out += lengths
        out += lengths[:, None]
        return out
    for i, row in enumerate(out):
        checkpoint()
        both = lengths[i] + lengths[:i]
        row[:i], row[i] = both - 2 * row[:i], 0.0
        doubtful = np.flatnonzero(4 * row[:i] <= both)
        for first in range(0, len(doubtful), step):
            differences = points[some := doubtful[first : first + step]] - points[i]
            row[some] = np.einsum("ij,ij->i", differences, differences)
        out[:i, i] = row[:i]
    return out


def _absolutes(points: Array) -> Array:
    out, step = np.zeros((len(points), len(points))), 1 + _AT_ONCE // points.shape[1]
    for first in range(0, len(points), step):
        checkpoint()
        some = slice(first, first + step)
        differences = np.empty_like(points[some])
        for i in range(first, len(points)):
            np.subtract(points[some], points[i], out=differences)
            out[i, some] = out[some, i] = np.abs(differences, out=differences).sum(axis=1)
    return out
