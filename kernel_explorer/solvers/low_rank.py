"""K ≈ G·diag(signs)·Gᵀ, by a Cholesky factorisation with randomly drawn blocks of pivots.

In few dimensions a smooth kernel has a numerical rank of some hundreds, however many points there are.
"""

from collections.abc import Generator

import numpy as np

from kernel_explorer.arrays import EPS, Array
from kernel_explorer.solvers.gram import Gram

_ENTRIES = 30_000_000
_PIVOTS = 32
_LOW = 500


def factorise(gram: Gram, penalty: float, most: int) -> Generator[None, None, tuple[Array, Array]]:
    """Gᵀ and the signs. What is left of K is negligible beside the penalty if a low rank allows; else comparable."""
    n = len(gram)
    limit = min(most, _ENTRIES // n, 1_500)
    factor, signs = np.empty((limit, n)), np.empty(limit)
    left = np.array(gram.diagonal, dtype=float)
    rounding = 64 * EPS * gram.longest**2
    random, rank = np.random.default_rng(0), 0
    while rank < limit:
        sizes = np.abs(left) + rounding
        tolerance = penalty * (1e-6 if rank < _LOW else rank / 4)
        if not rounding or (rank and sizes.sum() <= tolerance + 2 * n * rounding):
            break
        pivots = np.unique(random.choice(n, min(_PIVOTS, limit - rank), p=sizes / sizes.sum()))
        rows = gram.kernel(gram.items[pivots], gram.items) - (factor[:rank, pivots].T * signs[:rank]) @ factor[:rank]
        values, vectors = np.linalg.eigh(rows[:, pivots])
        keep = np.abs(values) > max(rounding, 1e-6 * np.abs(values).max())
        if not keep.any():
            break
        new = slice(rank, rank + int(keep.sum()))
        factor[new] = (vectors[:, keep] / np.sqrt(np.abs(values[keep]))).T @ rows
        signs[new] = np.sign(values[keep])
        left -= signs[new] @ factor[new] ** 2
        rank = new.stop
        yield
    return factor[:rank], signs[:rank]
