"""The cheapest way to multiply by K many times."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.solvers.gram import Gram

MULTIPLY_ADD_COST = 0.25  # nanoseconds, in a product of a matrix with a vector
_MOST_HELD = 5_000  # points, whose K may be kept in memory
_TILE = 512
_TILE_BYTES = 220_000_000  # for the tiles of a larger K
_CACHE_BYTES = 16_000_000  # past which K is read half as fast


@dataclass(frozen=True, eq=False)
class Multiplier:
    """A way to compute Kβ."""

    multiply: Callable[[Array], Array]
    cost: float  # nanoseconds for each product
    matrix: Array | None = None  # K, if it is held
    rough: bool = False  # good enough for a step, but not for a proof


def multiplier(gram: Gram, error: float) -> Multiplier:
    """By the kernel's own shortcut, if it has one that errs by less than `error`·‖β‖; else by K, whole or in tiles."""
    shortcut = getattr(gram.kernel, "rough_product", None)
    if shortcut and (product := shortcut(gram.items, error)):
        return Multiplier(product, MULTIPLY_ADD_COST * product.work, rough=True)
    return held(gram) if can_hold(gram) else _in_tiles(gram, error)


def can_hold(gram: Gram) -> bool:
    return len(gram) <= _MOST_HELD


def held(gram: Gram) -> Multiplier:
    matrix = gram.block()
    triangle_cost = MULTIPLY_ADD_COST * matrix.size / 2
    cost = triangle_cost if matrix.nbytes < _CACHE_BYTES else 2 * triangle_cost
    return Multiplier(symmetric_multiplier(matrix), cost, matrix)


def symmetric_multiplier(matrix: Array) -> Callable[[Array], Array]:
    """From now on it reads only what lies below the diagonal, so the rest may be overwritten."""
    if not jit.ready():
        return matrix.copy().__matmul__
    diagonal = np.diagonal(matrix).copy()

    def multiply(beta: Array) -> Array:
        out = diagonal * beta
        add_off_diagonal(matrix, beta, out)
        return out

    return multiply


def _in_tiles(gram: Gram, error: float) -> Multiplier:
    """By the tiles of K's lower triangle. As many as fit are kept, in float32 if it errs little enough."""
    n, unit = len(gram), gram.max_norm**2 or 1.0
    rough = 5e-7 * n**0.5 * unit < error
    dtype = np.dtype(np.float32 if rough else np.float64)
    corners = [(i, j) for i in range(0, n, _TILE) for j in range(0, i + 1, _TILE)]
    room, kept = _TILE_BYTES // (dtype.itemsize * _TILE**2), list[Array]()

    def multiply(beta: Array) -> Array:
        out, size = np.zeros(n), float(np.abs(beta).max()) or 1.0
        scaled = (beta / size).astype(dtype)
        for index, (i, j) in enumerate(corners):
            checkpoint()
            rows, columns = slice(i, i + _TILE), slice(j, j + _TILE)
            if index < len(kept):
                tile, coef, scale = kept[index], scaled, np.float64(unit * size)
            else:
                tile, coef, scale = gram.between(rows, columns), beta, np.float64(1.0)
                if index < room:  # without the least values, whose products would be subnormal and very slow
                    flushed = np.where(np.abs(tile) <= 1e-20 * unit, 0.0, tile)
                    kept.append((flushed / unit).astype(dtype, copy=False))
            out[rows] += scale * (tile @ coef[columns])
            if i != j:
                out[columns] += scale * (coef[rows] @ tile)
        return out

    reading = dtype.itemsize / 12 * len(corners)  # at 12 bytes a nanosecond
    recomputing = value_cost(gram) * max(len(corners) - room, 0)
    return Multiplier(multiply, _TILE**2 * (reading + recomputing), rough=rough)


def value_cost(gram: Gram) -> float:
    """Nanoseconds to compute one kernel value and store it."""
    return 2 + gram.value_cost


@jit.reduction
def _four_rows(matrix: Array, i: int, beta: Array, out: Array) -> None:
    """Adds to Kβ the terms of rows i to i + 3 left of column i, and those of the same entries above the diagonal."""
    a, b, c, d = matrix[i], matrix[i + 1], matrix[i + 2], matrix[i + 3]
    at_a, at_b, at_c, at_d = beta[i], beta[i + 1], beta[i + 2], beta[i + 3]
    sum_a = sum_b = sum_c = sum_d = 0.0
    for j in range(i):
        sum_a += a[j] * beta[j]
        sum_b += b[j] * beta[j]
        sum_c += c[j] * beta[j]
        sum_d += d[j] * beta[j]
        out[j] += a[j] * at_a + b[j] * at_b + c[j] * at_c + d[j] * at_d
    out[i] += sum_a
    out[i + 1] += sum_b
    out[i + 2] += sum_c
    out[i + 3] += sum_d


@jit.loop("f8[:, ::1], f8[::1], f8[::1]")
def add_off_diagonal(matrix: Array, beta: Array, out: Array) -> None:
    """Adds Kβ, less the diagonal's part, to `out`. Memory limits its speed, so it reads only the lower triangle."""
    in_fours = len(beta) // 4 * 4
    for i in range(0, in_fours, 4):
        _four_rows(matrix, i, beta, out)
    for i in range(len(beta)):
        first_left_out = i // 4 * 4 if i < in_fours else 0
        for j in range(first_left_out, i):
            out[i] += matrix[i, j] * beta[j]
            out[j] += matrix[i, j] * beta[i]
