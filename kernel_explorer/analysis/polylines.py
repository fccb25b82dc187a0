"""Fewer vertices for the same line."""

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array


def simplified(line: Array, tolerance: float) -> Array:
    """Some of the vertices, with all the others within `tolerance` of the line through them (Douglas and Peucker).

    Until the loops are compiled it is all of them, since choosing would take longer than drawing.
    """
    return _chosen(np.array(line.T, float, order="C"), tolerance).T if len(line) > 8 and jit.ready() else line


@jit.helper
def _farthest(xs: Array, ys: Array, first: int, last: int, tolerance: float) -> int:
    """The vertex between two that is farthest from their chord, or `first` if all are within the tolerance."""
    dx, dy = xs[last] - xs[first], ys[last] - ys[first]
    scale, worst, farthest = 1 / max(dx * dx + dy * dy, 1e-300), tolerance * tolerance, first
    for i in range(first + 1, last):
        x, y = xs[i] - xs[first], ys[i] - ys[first]
        along = min(max((x * dx + y * dy) * scale, 0.0), 1.0)
        square = (x - along * dx) ** 2 + (y - along * dy) ** 2
        if square > worst:
            worst, farthest = square, i
    return farthest


@jit.loop("f8[:, ::1], f8")
def _chosen(line: Array, tolerance: float) -> Array:
    """The vertices are columns, and are overwritten."""
    xs, ys, stops = line[0], line[1], np.empty(line.shape[1], np.intp)
    stops[0] = len(xs) - 1  # a stack of the vertices where the stretches that are still to be judged end
    first, kept, depth = 0, 1, 1
    while depth:
        last = stops[depth - 1]
        # Halving a long stretch keeps a zigzag from taking quadratic time.
        split = (first + last) // 2 if last - first > 128 else _farthest(xs, ys, first, last, tolerance)
        if split > first:
            stops[depth] = split
            depth += 1
        else:
            xs[kept], ys[kept] = xs[last], ys[last]
            first, kept, depth = last, kept + 1, depth - 1
    return line[:, :kept]
