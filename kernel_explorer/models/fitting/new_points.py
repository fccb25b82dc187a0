"""Points at which to evaluate a fit, checked against those that it was fitted to."""

from typing import Any

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import counted
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.precomputed import NO_COLUMN
from kernel_explorer.kernels.sparse_vectors import OnSparseRows
from kernel_explorer.models.fitting.columns import Names, by_name, column_names, only_column
from kernel_explorer.optional_scipy import is_sparse


def checked_points(points: Any, kernel: Kernel, items: Array, columns: Names | None) -> Array:
    if isinstance(kernel, OnSparseRows):
        return kernel.items_of(points if is_sparse(points) else real_numbers(points))
    if items.dtype == object:
        return _objects(only_column(points), str if isinstance(items[0], str) else type(items[0]))
    rows, width = real_numbers(by_name(points, columns)), items.shape[1]
    if kernel.domain == "matrix":
        return _matrix_rows(rows, width - 1)
    if rows.ndim == 1 and (width == 1 or not len(rows)):
        rows = rows.reshape(-1, width)
    if rows.ndim != 2 or rows.shape[1] != width:
        raise InputError(f"The model needs a row of {counted(width, 'number')} per point, not shape {rows.shape}.")
    return rows


def as_rows(points: Any, shape: tuple[int, int] | None) -> Any:
    """For a fit to pictures of this height and width: a row of pixels for each picture. Anything else as it is."""
    if shape is None or column_names(points) is not None or is_sparse(points):
        return points
    try:
        found = np.shape(points)
    except ValueError:
        return points
    if len(found) != 3:
        return points
    if found[1:] != shape:
        raise InputError(f"The model needs pictures in an array of shape (n, {shape[0]}, {shape[1]}), not {found}.")
    return np.reshape(points, (found[0], shape[0] * shape[1]))


def _objects(points: Any, kind: type) -> Array:
    """Texts or graphs. A single one is refused, lest a text be read as a list of letters."""
    if np.iterable(points) and not isinstance(points, kind):
        listed = list(points)
        if all(isinstance(item, kind) for item in listed):
            return np.fromiter(listed, object, len(listed))
    raise InputError(f"The model needs a list of {kind.__name__} items, like those it was fitted to.")


def _matrix_rows(rows: Array, count: int) -> Array:
    """Similarities to the `count` points of a given matrix, as items. Those lead with an index that f does not use."""
    indexed = rows.shape[1:] == (count + 1,) and np.isin(rows[:, 0], np.arange(NO_COLUMN, count)).all()
    if rows.shape[1:] != (count,) and not indexed:
        raise InputError(f"The model needs a row of {count:,} similarities per point, not shape {rows.shape}.")
    return np.column_stack([np.zeros(len(rows)), rows[:, -count:]])


def real_numbers(values: Any) -> Array:
    try:
        array = np.asarray(values.toarray() if is_sparse(values) else values)
        if array.dtype.kind in "cmM":  # a cast would quietly drop imaginary parts, or count nanoseconds
            raise TypeError
        numbers = np.asarray(array, dtype=float)
    except (TypeError, ValueError):
        raise InputError("The points must be real numbers, in rows of equal length.") from None
    if not np.isfinite(numbers).all():
        raise InputError("The points must be finite numbers, with none missing.")
    return numbers
