"""An accelerator: the functions of `plain`, by the LAPACK and BLAS that come with SciPy.

SciPy's wrappers hold the GIL, and copy a block of a larger matrix. So the routines are called through the pointers
that SciPy exports for Cython. They count in columns, and so see every matrix transposed, and U as a lower triangle.
"""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from kernel_explorer import parallel
from kernel_explorer.arrays import Array

_PREFIXES = {"f": "s", "d": "d"}  # of a routine's name, by NumPy's letter for the type
_SCALARS = {"f": ctypes.c_float, "d": ctypes.c_double}
_SMALL = 512  # rows, up to which a solve for one vector is over sooner than `_call` could prepare it


def subtract_square(target: Array, rows: Array) -> None:
    _call("syrk", "L", "N", len(target), len(rows), -1.0, rows, 1.0, target)


def subtract_product(target: Array, left: Array, right: Array) -> None:
    height, width = target.shape
    _call("gemm", "N", "T", width, height, len(left), -1.0, right, left, 1.0, target)


def factorise(matrix: Array) -> bool:
    failure = ctypes.c_int64()
    _call("potrf", "L", len(matrix), matrix, failure)
    return not failure.value


def substitute_forward(upper: Array, right: Array) -> None:
    _substitute(upper, right, transposed=False)


def substitute_back(upper: Array, right: Array) -> None:
    _substitute(upper, right, transposed=True)


def invert(upper: Array) -> None:
    _call("trtri", "L", "N", len(upper), upper, ctypes.c_int64())


def _substitute(upper: Array, right: Array, transposed: bool) -> None:
    if right.ndim == 1:
        _substitute_vector(upper, right, transposed)
    elif right.strides[1] == right.itemsize:  # its rows are contiguous
        _call("trsm", "R", "L", "N" if transposed else "T", "N", right.shape[1], len(upper), 1.0, upper, right)
    else:
        _call("trsm", "L", "L", "T" if transposed else "N", "N", len(upper), right.shape[1], 1.0, upper, right.T)


def _substitute_vector(upper: Array, vector: Array, transposed: bool) -> None:
    if len(upper) <= _SMALL:
        trsv = _wrapper(_PREFIXES[upper.dtype.char] + "trsv")
        vector[:] = trsv(upper.T, vector, lower=1, trans=int(transposed))
    else:
        _call("trsv", "L", "T" if transposed else "N", "N", len(upper), upper, vector)


def _call(name: str, *arguments: str | int | float | Array | ctypes.c_int64) -> None:
    """An array stands for its address and its stride. A matrix's rows must each be contiguous."""
    dtype = next(each.dtype for each in arguments if isinstance(each, np.ndarray))
    passed: list[object] = []
    for each in arguments:
        if isinstance(each, np.ndarray):
            assert each.dtype == dtype and (each.size < 2 or each.shape[-1] < 2 or each.strides[-1] == dtype.itemsize)
            stride = max(each.strides[0] // dtype.itemsize, *each.shape[1:], 1)
            passed += [ctypes.c_void_p(each.ctypes.data), ctypes.byref(ctypes.c_int64(stride))]
        elif isinstance(each, str):
            passed.append(each.encode())
        elif isinstance(each, float):
            passed.append(ctypes.byref(_SCALARS[dtype.char](each)))
        else:  # a routine that takes 32 bits reads the same number
            passed.append(ctypes.byref(ctypes.c_int64(each) if isinstance(each, int) else each))
    _routine(_PREFIXES[dtype.char] + name)(*passed)


@cache
def _routine(name: str) -> Callable[..., None]:
    from scipy import LowLevelCallable
    from scipy.linalg import cython_blas, cython_lapack  # slow to import

    parallel.take_new_blas()
    found = LowLevelCallable.from_cython(cython_lapack if name.endswith(("potrf", "trtri")) else cython_blas, name)
    address = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    return ctypes.CFUNCTYPE(None)(address(found.function, found.signature.encode()))


@cache
def _wrapper(name: str) -> Any:
    from scipy.linalg import blas

    return getattr(blas, name)
