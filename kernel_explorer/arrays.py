"""The array type, read-only arrays, and weighted moments."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from kernel_explorer.errors import InputError

Array = NDArray[Any]

EPS = float(np.finfo(float).eps)


def frozen(values: ArrayLike, dtype: DTypeLike | None = None) -> Array:
    """A read-only array that shares no memory with anything writable."""
    if (
        isinstance(values, np.ndarray)
        and values.base is None
        and not values.flags.writeable
        and (dtype is None or values.dtype == dtype)
    ):
        return values
    array = np.array(values, dtype=dtype, order="C")
    array.flags.writeable = False
    return array


def means(values: Array, weights: Array | None) -> Array:
    """Of each column, with each row counted as often as its weight says."""
    return np.average(values, axis=0, weights=weights if weights is not None and weights.any() else None)


def variances(values: Array, weights: Array | None) -> Array:
    """Likewise. Measured from one of the rows, equal rows have exactly 0, whatever the rounding of their mean."""
    offsets = values - values[0 if weights is None else weights.argmax()]
    return means((offsets - means(offsets, weights)) ** 2, weights)


def r_squared(truth: Array, predicted: Array, weights: Array | None = None) -> float:
    """Not a number where the truth does not vary."""
    variance = float(variances(truth, weights))
    return 1 - float(means((truth - predicted) ** 2, weights)) / variance if variance else float("nan")


def check_weights(weights: Array, name: str) -> None:
    if not (allowed := (weights == 0) | ((weights >= 1e-100) & (weights <= 1e100))).all():
        raise InputError(f"{name} must be 0, or between 1e-100 and 1e100, not {weights[allowed.argmin()]:g}.")


def distinct_values(values: Array) -> Array:
    """As `np.unique` for values without NaN, which takes several times as long where there are few kinds."""
    ascending = np.sort(values)
    return np.concatenate([ascending[:1], ascending[1:][ascending[1:] != ascending[:-1]]])


def extent(values: Array) -> float:
    """As `np.ptp` for a vector, in a third of its time."""
    return float(values[values.argmax()] - values[values.argmin()])


def any_in_row(table: Array) -> Array:
    """As `any(axis=1)`, which is slow for a single column."""
    return table[:, 0] if table.shape[1] == 1 else np.asarray(table.any(axis=1))


def block_of(matrix: Array, rows: Array, columns: Array) -> Array:
    """Of a symmetric matrix, as a new array. Whole rows are the quickest to copy, so the fewer are taken first."""
    if 2 * len(columns) < len(rows):
        return np.ascontiguousarray(block_of(matrix, columns, rows).T)
    if len(columns) and (np.diff(columns) == 1).all():
        return matrix[rows, columns[0] : columns[-1] + 1]
    out, step = np.empty((len(rows), len(columns))), 1 + 100_000 // len(matrix)
    for top in range(0, len(rows), step):
        matrix.take(rows[top : top + step], axis=0).take(columns, axis=1, out=out[top : top + step], mode="clip")
    return out
