"""Cholesky's factor UᵀU of a matrix, in place, and solves with it. What lies below the diagonal is kept.

The work is cut into blocks, so that it can pause and be shared among threads. `plain` does the arithmetic on a block
with NumPy. Where there is SciPy, `lapack` does the same sooner.
"""

import math
from collections.abc import Generator
from functools import partial
from itertools import pairwise
from typing import Protocol

import numpy as np

from kernel_explorer import optional_scipy, parallel
from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.solvers.solution import finished
from kernel_explorer.solvers.triangular import lapack, plain

_PANEL = 1_024  # rows between two pauses
_PIECE = 512  # the most columns, or right-hand sides, that one thread takes at a time
_TINY = 150  # rows, which are not worth the wait for SciPy's import
PRODUCT_COST = 0.05  # nanoseconds for a multiply-add, in a product of two matrices


class _Arithmetic(Protocol):
    """`plain` says what each of these does."""

    def subtract_square(self, target: Array, rows: Array) -> None: ...
    def subtract_product(self, target: Array, left: Array, right: Array) -> None: ...
    def factorise(self, matrix: Array) -> bool: ...
    def substitute_forward(self, upper: Array, right: Array) -> None: ...
    def substitute_back(self, upper: Array, right: Array) -> None: ...
    def invert(self, upper: Array) -> None: ...


def _arithmetic() -> _Arithmetic:
    if optional_scipy.available():
        return lapack
    return plain


def factorise(matrix: Array) -> Generator[None, None, bool]:
    """Pauses after each panel of rows. Returns whether rounding left the matrix positive definite."""
    n, arithmetic = len(matrix), _arithmetic()
    floor = _floor_share(matrix) * float(np.diagonal(matrix).min(initial=np.inf))

    def floored_block(rows: slice, columns: slice) -> Array:
        block = matrix[rows, columns]
        if np.abs(block[::32]).min() < floor:
            block += floor
        return block

    def finish_block(rows: slice, columns: slice) -> None:
        checkpoint()
        block, done = floored_block(rows, columns), matrix[: rows.start]
        arithmetic.subtract_product(block, done[:, rows], done[:, columns])
        arithmetic.substitute_forward(matrix[rows, rows], block)

    for top in range(0, n, _PANEL):
        rows = slice(top, top + _PANEL)
        corner = floored_block(rows, rows)
        arithmetic.subtract_square(corner, matrix[:top, rows])
        if not (arithmetic.factorise(corner) and np.isfinite(np.diagonal(corner)).all()):
            return False
        cost = (n - rows.stop) * _PANEL * (top + _PANEL / 2) * PRODUCT_COST
        parallel.each(partial(finish_block, rows), _pieces(rows.stop, n), cost)
        yield
    return True


def factorise_now(matrix: Array) -> bool:
    """`factorise`, for a caller that does not pause."""
    return finished(factorise(matrix))


def inverse_factor(matrix: Array) -> Array | None:
    """U⁻¹, or None if there is no U. The matrix is overwritten."""
    arithmetic = _arithmetic() if len(matrix) > _TINY else plain
    if not (arithmetic.factorise(matrix) and np.isfinite(np.diagonal(matrix)).all()):
        return None
    checkpoint()
    arithmetic.invert(matrix)
    return np.triu(matrix)


def whiten(upper: Array, rows: Array) -> Array:
    """rows·U⁻¹, as a new array."""
    found, arithmetic = _floored(rows, upper), _arithmetic()
    if len(found) <= 2:  # for several at once, BLAS would first copy all of U
        for row in found:
            arithmetic.substitute_forward(upper, row)
    else:
        cost = found.size * len(upper) / 2 * PRODUCT_COST
        parallel.each(lambda piece: arithmetic.substitute_forward(upper, found[piece].T), _pieces(0, len(found)), cost)
    return found


def solve(upper: Array, right: Array) -> Array:
    """(UᵀU)⁻¹·right, for one vector or for each row of a matrix."""
    found, arithmetic = _floored(right, upper), _arithmetic()

    def substitute(columns: Array) -> None:
        arithmetic.substitute_forward(upper, columns)
        arithmetic.substitute_back(upper, columns)

    if found.ndim == 2:
        cost = found.size * len(upper) * PRODUCT_COST
        parallel.each(lambda piece: substitute(found[piece].T), _pieces(0, len(found)), cost)
    elif len(found):
        substitute(found)
    return found


def _pieces(start: int, stop: int) -> list[slice]:
    """Equal ones, and an even number of them unless there is little to share."""
    if stop <= start:
        return []
    count = 2 * math.ceil((stop - start) / (2 * _PIECE)) if stop - start > 0.6 * _PIECE else 1
    return [slice(*ends) for ends in pairwise(np.linspace(start, stop, count + 1).astype(int).tolist())]


def _floor_share(matrix: Array) -> float:
    """A share that is far below rounding. Adding it keeps fading entries from turning subnormal, which is very slow."""
    return float(np.finfo(matrix.dtype).eps) ** 2


def _floored(rows: Array, upper: Array) -> Array:
    sizes = np.abs(rows).max(axis=-1, keepdims=True, initial=0.0)
    floor = _floor_share(upper) * sizes + np.finfo(upper.dtype).tiny ** 0.5
    return np.add(rows, floor, order="C", dtype=upper.dtype)
