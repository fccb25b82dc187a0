"""A Gram matrix that has been computed whole. Its parts share it, and copy no coordinates unless asked for them."""

from functools import cached_property

import numpy as np

from kernel_explorer.arrays import Array, block_of
from kernel_explorer.solvers.gram import Gram, Similarity
from kernel_explorer.solvers.tiles import Blocks


class HeldGram(Gram):
    """Of the `points` at these `places`. `matrix` is K for all the points."""

    def __init__(
        self, kernel: Similarity, points: Array, matrix: Array, places: Array, valid: bool, weights: Array | None
    ) -> None:
        self._points, self._matrix, self._places = points, matrix, places
        super().__init__(kernel, places, None, valid, weights)
        del self.items  # which leaves them to the property
        self.shape = (len(places), points.shape[1])

    @cached_property
    def items(self) -> Array:  # type: ignore[override]
        whole = len(self) == len(self._points) and (self._places == np.arange(len(self))).all()
        return self._points if whole else self._points[self._places]

    def take(self, rows: Array) -> "HeldGram":
        places, weights = self._places[rows], self.sample_weight[rows]
        return HeldGram(self.kernel, self._points, self._matrix, places, self.valid, weights)

    @property
    def value_cost(self) -> float:
        return 1.0

    @cached_property
    def row_source(self) -> None:
        return None

    @cached_property
    def diagonal(self) -> Array:
        return self._matrix[self._places, self._places]

    def between(self, rows: Array | slice, columns: Array | slice = slice(None)) -> Array:
        return block_of(self._matrix, self._places[rows], self._places[columns])

    def blocks(self) -> Blocks:
        return self.between

    def block(self, rows: Array | slice = slice(None)) -> Array:
        return self.between(rows, rows)

    def product(self, beta: Array, rows: Array | None = None) -> Array:
        support = (beta != 0).nonzero()[0]
        places = self._places if rows is None else self._places[rows]
        return (beta[support] @ self._matrix.take(self._places[support], axis=0))[places]
