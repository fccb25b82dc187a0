"""Whether a kernel that no theorem vouches for is positive semi-definite on the data at hand."""

import numpy as np

from kernel_explorer.arrays import EPS, Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.solvers.gram import Gram

MAX_CHECKED = 4_000
_PANEL = 256


def is_semidefinite(gram: Gram) -> bool | None:
    """None where there are too many points to check them all, and samples of them show no fault."""
    n = len(gram)
    for size in (48, 400):
        if n > 2 * size and not _has_cholesky(gram.block(slice(0, n, n // size))):
            return False
    return _has_cholesky(gram.block()) if n <= MAX_CHECKED else None


def _has_cholesky(matrix: Array) -> bool:
    """Whether the matrix, shifted by its rounding error, has a Cholesky factor. Overwrites it."""
    n = len(matrix)
    largest = max(matrix.max(), -matrix.min())
    if not np.isfinite(largest):
        raise OverflowError
    matrix /= largest or 1.0
    matrix[np.diag_indices(n)] += 16 * n * EPS
    for i in range(0, n, _PANEL):
        checkpoint()
        j = min(i + _PANEL, n)
        panel = matrix[i:, i:j] - matrix[i:, :i] @ matrix[i:j, :i].T
        try:
            corner = np.linalg.cholesky(panel[: j - i])
        except np.linalg.LinAlgError:
            return False
        if j < n:
            matrix[j:, i:j] = np.linalg.solve(corner, panel[j - i :].T).T
    return True
