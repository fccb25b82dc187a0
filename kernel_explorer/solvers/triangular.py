"""Cholesky's factor UᵀU of a matrix, in place, and solves with it. What lies below the diagonal is kept.

The work is LAPACK's and BLAS's. SciPy's wrappers hold the GIL and NumPy's copy the matrix twice, so the routines are
called through the pointers that SciPy exports for Cython. They count in columns, and so see U as a lower triangle.
"""

import ctypes
import math
from collections.abc import Callable, Generator
from functools import cache, partial
from itertools import pairwise

import numpy as np
import scipy

from kernel_explorer import parallel
from kernel_explorer.arrays import Array

_PANEL = 1_024  # rows between two pauses
_PIECE = 512  # the most columns, or right-hand sides, that one thread takes at a time
_TYPES = {"f": ("s", ctypes.c_float), "d": ("d", ctypes.c_double)}  # by NumPy's letter: LAPACK's, and a scalar
_PRODUCT_COST = 0.05  # of a multiply-add


def factorise(matrix: Array) -> Generator[None, None, bool]:
    """Whether rounding left the matrix positive definite."""
    n, floor = len(matrix), _floor(matrix) * float(np.diagonal(matrix).min(initial=np.inf))

    def update(rows: slice, columns: slice) -> None:
        done, target = matrix[: rows.start], matrix[rows, columns]
        size = target.shape[1], len(target), len(done)
        if np.abs(target[::32]).min() < floor:
            target += floor
        if rows == columns:
            _call("syrk", "L", "N", *size[1:], -1.0, done[:, rows], 1.0, target)
        else:
            _call("gemm", "N", "T", *size, -1.0, done[:, columns], done[:, rows], 1.0, target)
            _call("trsm", "R", "L", "T", "N", *size[:2], 1.0, matrix[rows, rows], target)

    for top in range(0, n, _PANEL):
        rows, failed = slice(top, top + _PANEL), ctypes.c_int64()
        update(rows, rows)
        _call("potrf", "L", len(corner := matrix[rows, rows]), corner, failed)
        if failed.value or not np.isfinite(np.diagonal(corner)).all():
            return False
        cost = (n - rows.stop) * _PANEL * (top + _PANEL / 2) * _PRODUCT_COST
        parallel.each(partial(update, rows), _pieces(rows.stop, n), cost)
        yield
    return True


def whiten(upper: Array, rows: Array) -> Array:
    """rows·U⁻¹, as a new array."""
    found = _floored(rows, upper)

    def solve(piece: slice) -> None:
        _call("trsm", "L", "L", "N", "N", len(upper), len(found[piece]), 1.0, upper, found[piece])

    if len(found) <= 2:  # trsm would first copy all of U
        for row in found:
            _substitute(upper, row, 0)
        return found
    parallel.each(solve, _pieces(0, len(found)), found.size * len(upper) / 2 * _PRODUCT_COST)
    return found


def solve(upper: Array, right: Array) -> Array:
    """(UᵀU)⁻¹·right, for one vector."""
    found = _floored(right, upper)
    for transposed in (0, 1) if len(found) else ():
        _substitute(upper, found, transposed)
    return found


def _substitute(upper: Array, vector: Array, transposed: int) -> None:
    """A small solve is over sooner than `_call` could prepare it, so there SciPy's wrapper may hold the GIL."""
    if len(upper) <= _PIECE:
        trsv = getattr(scipy.linalg.blas, f"{_TYPES[upper.dtype.char][0]}trsv")
        vector[:] = trsv(upper.T, vector, lower=1, trans=transposed)
    else:
        _call("trsv", "L", "NT"[transposed], "N", len(upper), upper, vector)


def _pieces(start: int, stop: int) -> list[slice]:
    """Equal ones, and an even number of them unless there is little to share."""
    count = 2 * math.ceil((stop - start) / (2 * _PIECE)) if stop - start > 0.6 * _PIECE else int(stop > start)
    return [slice(*ends) for ends in pairwise(np.linspace(start, stop, count + 1).astype(int).tolist())]


def _floor(matrix: Array) -> float:
    """A share that is far below rounding. Adding it keeps fading entries from turning subnormal, which is very slow."""
    return float(np.finfo(matrix.dtype).eps) ** 2


def _floored(rows: Array, upper: Array) -> Array:
    sizes = np.abs(rows).max(axis=-1, keepdims=True, initial=0.0)
    return np.add(rows, _floor(upper) * sizes + np.finfo(upper.dtype).tiny ** 0.5, order="C", dtype=upper.dtype)


def _call(name: str, *arguments: str | int | float | Array | ctypes.c_int64) -> None:
    """An array stands for its address and its stride. A matrix's rows must each be contiguous."""
    dtype, passed = next(each.dtype for each in arguments if isinstance(each, np.ndarray)), list[object]()
    letter, real = _TYPES[dtype.char]
    for each in arguments:
        if isinstance(each, np.ndarray):
            assert each.dtype == dtype and (each.size < 2 or each.shape[-1] < 2 or each.strides[-1] == dtype.itemsize)
            stride = max(each.strides[0] // dtype.itemsize, *each.shape[1:], 1)
            passed += [ctypes.c_void_p(each.ctypes.data), ctypes.byref(ctypes.c_int64(stride))]
        elif isinstance(each, str):
            passed.append(each.encode())
        elif isinstance(each, float):
            passed.append(ctypes.byref(real(each)))
        else:  # a routine that takes 32 bits reads the same number
            passed.append(ctypes.byref(ctypes.c_int64(each) if isinstance(each, int) else each))
    _routine(letter + name)(*passed)


@cache
def _routine(name: str) -> Callable[..., None]:
    from scipy.linalg import cython_blas, cython_lapack  # slow to import

    parallel.take_new_blas()
    found = scipy.LowLevelCallable.from_cython(cython_lapack if name.endswith("potrf") else cython_blas, name)
    address = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    return ctypes.CFUNCTYPE(None)(address(found.function, found.signature.encode()))
