"""Matrices and grids of kernel values, a piece at a time."""

import math
from collections.abc import Callable, Iterable
from itertools import product

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint

BLOCK = 200_000  # kernel values held at once


def tile_shape(rows: int, columns: int, size: int = BLOCK) -> tuple[int, int]:
    """A piece of a matrix with about so many entries. The squarer it is, the faster a matrix product fills it."""
    width = max(1, min(columns, max(math.isqrt(size), size // max(1, rows))))
    width = max(1, math.ceil(columns / max(1, round(columns / width))))
    return max(1, min(rows, size // width)), width


def sum_in_tiles(matrix: Callable[[Array, Array], Array], a: Array, b: Array, coef: Array) -> Array:
    """matrix(a, b) @ coef, without holding all of that matrix."""
    out = np.zeros((len(a), *coef.shape[1:]))
    height, width = tile_shape(len(a), len(b))
    for i, j in product(range(0, len(a), height), range(0, len(b), width)):
        checkpoint()
        with np.errstate(over="ignore", invalid="ignore"):
            out[i : i + height] += matrix(a[i : i + height], b[j : j + width]) @ coef[j : j + width]
    return out


def grid_points(xs: Array, ys: Array) -> Array:
    """The nodes of a grid, row after row."""
    return np.column_stack([np.tile(xs, len(ys)), np.repeat(ys, len(xs))])


def stacked(grids: Iterable[Array | None]) -> Array | None:
    """The grids of several outputs as one array, or None as soon as one of them is."""
    found = []
    for grid in grids:
        if grid is None:
            return None
        found.append(grid)
        checkpoint()
    return found[0][None] if len(found) == 1 else np.stack(found)
