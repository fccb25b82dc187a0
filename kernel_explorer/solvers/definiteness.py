"""Whether a Gram matrix is positive semi-definite: whether, shifted by its rounding error, it has a Cholesky factor.

The last factor is kept. When a few points have moved, rows for their new places are added to it. If that succeeds, the
matrix of the old and new points together is positive semi-definite, and so is the part of it that was asked about.
"""

from collections import Counter, deque
from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import EPS, Array
from kernel_explorer.solvers import triangular
from kernel_explorer.solvers.gram import Gram, Similarity

MAX_CHECKED = 4_000
_SHIFT = 16 * EPS  # for each point, as a share of the largest entry
_SAMPLES = (48, 400)  # points that are checked first, since most faults show among them
_FEW = 200  # points, whose factor is not worth keeping


@dataclass(frozen=True, eq=False)
class _Factor:
    """`upper` holds, on and above its diagonal, the Cholesky factor of K / scale + shift · I."""

    kernel: Similarity
    items: Array
    counts: Counter[bytes]  # of the items
    upper: Array
    scale: float
    shift: float


_kept: deque[_Factor] = deque(maxlen=1)


def is_semidefinite(gram: Gram) -> bool | None:
    """Whether K is positive semi-definite. None if there are too many points to check, and samples show no fault."""
    n = len(gram)
    for size in _SAMPLES:
        if n > 2 * size and not _passes(gram.block(slice(0, n, n // size))):
            return False
    if n > MAX_CHECKED:
        return None
    if n > _FEW and gram.items.ndim == 2 and gram.kernel.domain == "vector":
        if any(_extends(factor, gram) for factor in list(_kept)):
            return True
        _kept.clear()
        if factor := _factor_to_keep(gram):
            _kept.append(factor)
            return True
    return _passes(gram.block())


def _passes(matrix: Array) -> bool:
    """Whether the matrix, which is overwritten, is positive semi-definite to within its rounding."""
    _scale_and_shift(matrix, len(matrix) * _SHIFT)
    return _has_factor(matrix)


def _factor_to_keep(gram: Gram) -> _Factor | None:
    """With half the shift, so that it also serves later matrices that are allowed a little less than this one."""
    matrix, shift = gram.block(), len(gram) * _SHIFT / 2
    scale = _scale_and_shift(matrix, shift)
    if not triangular.factorise_now(matrix):
        return None
    items = gram.items.copy()
    return _Factor(gram.kernel, items, Counter(_keys(items)), matrix, scale, shift)


def _scale_and_shift(matrix: Array, shift: float) -> float:
    """Overwrites K with K / scale + shift · I, and returns the scale, which is the size of its largest entry."""
    scale = float(max(matrix.max(), -matrix.min())) or 1.0
    if not np.isfinite(scale):
        raise OverflowError
    matrix /= scale
    matrix.flat[:: len(matrix) + 1] += shift
    return scale


def _has_factor(matrix: Array) -> bool:
    """The matrix may be overwritten."""
    if len(matrix) > _FEW:
        return triangular.factorise_now(matrix)
    try:  # a small one is not worth the wait for SciPy's import
        return bool(np.isfinite(np.linalg.cholesky(matrix)).all())
    except np.linalg.LinAlgError:
        return False


def _extends(factor: _Factor, gram: Gram) -> bool:
    """Whether the factor, with rows for the points that it lacks, shows K to be positive semi-definite."""
    old, items = factor.items, gram.items
    if factor.kernel != gram.kernel or (old.shape[1], old.dtype) != (items.shape[1], items.dtype):
        return False
    keys = _keys(items)
    lacking = list((Counter(keys) - factor.counts).elements())
    allowed = len(gram) * _SHIFT * float(gram.diagonal.max())
    if len(lacking) > len(gram) // 8 or not factor.shift * factor.scale <= allowed < np.inf:
        return False
    if not lacking:
        return True
    places = {key: i for i, key in enumerate(keys)}
    new = items[[places[key] for key in lacking]]
    with np.errstate(all="ignore"):
        border = triangular.whiten(factor.upper, gram.kernel(new, old) / factor.scale)
        rest = gram.kernel(new, new) / factor.scale + factor.shift * np.eye(len(new)) - border @ border.T
    return bool(np.isfinite(rest).all()) and _has_factor(rest)


def _keys(items: Array) -> list[bytes]:
    return np.ascontiguousarray(items).view(f"V{items.itemsize * items.shape[1]}").ravel().tolist()
