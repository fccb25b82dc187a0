"""What only SciPy has. It is slow to import and a browser has none, so it is imported when it is first needed."""

import importlib.util
import sys
from functools import cache
from typing import Any

import numpy as np

from kernel_explorer.errors import InputError


@cache
def available() -> bool:
    try:
        return importlib.util.find_spec("scipy") is not None
    except ImportError:
        return False


def is_sparse(value: object) -> bool:
    """Whether this is one of SciPy's sparse matrices. There can be none until something has imported their module."""
    sparse = sys.modules.get("scipy.sparse")
    return type(value) is not np.ndarray and sparse is not None and bool(sparse.issparse(value))


def tidy_rows(matrix: Any) -> Any:
    """A sparse copy in float64, by rows. Each row has its columns in order, each once, and no zeros."""
    from scipy.sparse import csr_array

    rows = csr_array(matrix, dtype=float, copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    return rows


def matlab_reader() -> Any:
    """`scipy.io.loadmat`."""
    try:
        from scipy.io import loadmat
    except ImportError:
        raise InputError("Reading a MATLAB file needs SciPy, which is not installed here.") from None
    return loadmat
