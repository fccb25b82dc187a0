"""Whether a Gram matrix is positive semi-definite: whether, shifted by its rounding error, it has a Cholesky factor.

The last factor is kept. When a few points have moved, rows for their new places are added to it. If that succeeds, the
matrix of the old and new points together is positive semi-definite, and so is the part of it that was asked about.
"""

from collections import Counter, deque
from dataclasses import dataclass

import numpy as np
import scipy

from kernel_explorer.arrays import EPS, Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.solvers.gram import Gram, Similarity

MAX_CHECKED = 4_000
_SHIFT = 16 * EPS  # for each point, as a share of the largest entry
_PANEL = 128
_FEW = 200  # points, whose factor is not worth keeping


@dataclass(frozen=True, eq=False)
class _Factor:
    """`lower` holds, on and under its diagonal, the Cholesky factor of K / scale + shift · I."""

    kernel: Similarity
    items: Array
    counts: Counter[bytes]  # of the items
    lower: Array
    scale: float
    shift: float


_kept: deque[_Factor] = deque(maxlen=1)


def is_semidefinite(gram: Gram) -> bool | None:
    """Whether K is positive semi-definite. None if there are too many points to check, and samples show no fault."""
    n = len(gram)
    for size in (48, 400):
        if n > 2 * size and not _factorise(gram.block(slice(0, n, n // size)), _SHIFT):
            return False
    if _FEW < n <= MAX_CHECKED and gram.items.ndim == 2 and gram.kernel.domain == "vector":
        if any(_extends(factor, gram) for factor in list(_kept)):
            return True
        _kept.clear()
        matrix = gram.block()
        if scale := _factorise(matrix, _SHIFT / 2):  # so that it also serves matrices that are allowed less than this
            items = gram.items.copy()
            _kept.append(_Factor(gram.kernel, items, Counter(_keys(items)), matrix, scale, n * _SHIFT / 2))
            return True
        del matrix
    return bool(_factorise(gram.block(), _SHIFT)) if n <= MAX_CHECKED else None


def _factorise(matrix: Array, shift: float) -> float:
    """Overwrites the matrix with the factor of it, scaled and shifted. Gives the scale, or 0 if there is no factor."""
    n = len(matrix)
    scale = float(max(matrix.max(), -matrix.min())) or 1.0
    if not np.isfinite(scale):
        raise OverflowError
    for i in range(0, n, _PANEL):
        checkpoint()
        j = min(i + _PANEL, n)
        panel = matrix[i:, i:j] / scale
        panel[np.diag_indices(j - i)] += n * shift
        panel -= matrix[i:, :i] @ matrix[i:j, :i].T
        try:
            matrix[i:j, i:j] = corner = np.linalg.cholesky(panel[: j - i])
        except np.linalg.LinAlgError:
            return 0.0
        if j < n:
            matrix[j:, i:j] = _divided(corner, panel[j - i :].T).T
    return scale


def _extends(factor: _Factor, gram: Gram) -> bool:
    """Whether the factor, with rows for the points that it lacks, shows K to be positive semi-definite."""
    old, items, lower = factor.items, gram.items, factor.lower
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
        border = gram.kernel(new, old).T / factor.scale
        for i in range(0, len(old), _PANEL):
            checkpoint()
            rows = slice(i, i + _PANEL)
            border[rows] = _divided(lower[rows, rows], border[rows] - lower[rows, :i] @ border[:i])
        rest = gram.kernel(new, new) / factor.scale + factor.shift * np.eye(len(new)) - border.T @ border
    try:
        return bool(np.isfinite(rest).all() and np.isfinite(np.linalg.cholesky(rest)).all())
    except np.linalg.LinAlgError:
        return False


def _divided(lower: Array, columns: Array) -> Array:
    return scipy.linalg.solve_triangular(lower, columns, lower=True, check_finite=False)


def _keys(items: Array) -> list[bytes]:
    return np.ascontiguousarray(items).view(f"V{items.itemsize * items.shape[1]}").ravel().tolist()
