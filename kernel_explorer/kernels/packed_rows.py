"""The rows of a sparse matrix as items. Each is a `bytes` of its columns and values, with no zeros, in column order."""

from itertools import pairwise
from typing import Any

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.errors import MAX_MAGNITUDE, InputError, check_count
from kernel_explorer.kernels.sparse import SparseRows
from kernel_explorer.optional_scipy import tidy_rows

_ENTRY = np.dtype([("column", "<u4"), ("value", "<f8")])
_MOST_COLUMNS = 2**32
_SPARE_COLUMNS = 100_000  # unused ones that cost less to keep than to leave out


def packed(matrix: Any) -> Array:
    """The items for one of SciPy's sparse matrices, or for an array."""
    check_count(matrix.shape[1], _MOST_COLUMNS, "features")
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"X must hold real numbers, not {matrix.dtype}.")
    rows = tidy_rows(matrix)
    if not np.abs(rows.data).max(initial=0.0) <= MAX_MAGNITUDE:
        raise InputError("X has a missing, infinite or huge value.")
    entries = np.empty(len(rows.data), _ENTRY)
    entries["column"], entries["value"] = rows.indices, rows.data
    whole, ends = entries.tobytes(), (rows.indptr.astype(np.int64) * _ENTRY.itemsize).tolist()
    return np.fromiter((whole[start:end] for start, end in pairwise(ends)), object, len(ends) - 1)


def entries_of(items: Array) -> SparseRows:
    """As a matrix that ends at the last column in use."""
    rows = items.tolist()
    entries = np.frombuffer(b"".join(rows), _ENTRY)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.intp) // _ENTRY.itemsize
    columns = entries["column"].copy()
    return SparseRows(starts, columns, entries["value"].copy(), int(columns.max(initial=0)) + 1)


def in_common_columns(a: Array, b: Array) -> tuple[SparseRows, SparseRows]:
    """Two matrices of one width. If most columns are unused, the others are numbered anew."""
    left = entries_of(a)
    right = left if b is a else entries_of(b)
    width, count = max(left.width, right.width), len(left.columns)
    if width <= _SPARE_COLUMNS + 8 * (count + len(right.columns)):
        return left._replace(width=width), right._replace(width=width)
    used, columns = np.unique(np.append(left.columns, right.columns), return_inverse=True)
    columns, width = columns.astype(np.uint32), len(used)
    return left._replace(columns=columns[:count], width=width), right._replace(columns=columns[count:], width=width)
