"""Fills a symmetric K in square tiles, on several cores."""

from collections.abc import Callable, Generator
from itertools import combinations_with_replacement

import numpy as np

from kernel_explorer import jit, parallel
from kernel_explorer.arrays import Array
from kernel_explorer.routes import MILLISECOND

TILE = 256
BETWEEN_PAUSES = 40 * MILLISECOND

Blocks = Callable[[Array | slice, slice], Array]  # from rows and columns to that part of K


def fill_symmetric(blocks: Blocks, value_cost: float, matrix: Array) -> Generator[None, None, None]:
    """Put K in `matrix`, computing only the tiles on and above its diagonal, and pausing now and then."""
    size = -(-len(matrix) // -(-len(matrix) // TILE))
    tiles = list(combinations_with_replacement(range(0, len(matrix), size), 2))

    def fill(corner: tuple[int, int]) -> None:
        tile = blocks(*(slice(edge, edge + size) for edge in corner))
        place_tile(matrix, *corner, np.require(tile, float, ["C", "W"]))

    cost = size**2 * value_cost
    for first in range(0, len(tiles), step := 2 + int(BETWEEN_PAUSES / cost)):
        parallel.each(fill, part := tiles[first : first + step], len(part) * cost)
        yield


@jit.Accelerated
def place_tile(matrix: Array, top: int, left: int, tile: Array) -> None:
    """Copy a tile into the matrix, and its transpose to the other side of the diagonal."""
    rows, columns = slice(top, top + len(tile)), slice(left, left + tile.shape[1])
    matrix[rows, columns] = tile
    if top < left:
        matrix[columns, rows] = tile.T
