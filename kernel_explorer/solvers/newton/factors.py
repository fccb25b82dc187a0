"""Two factorisations that pause as they go: a low-rank one of K, and Cholesky's of K plus a diagonal."""

import math
from collections.abc import Callable, Generator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from kernel_explorer.arrays import EPS, Array
from kernel_explorer.routes import MILLISECOND
from kernel_explorer.solvers import triangular
from kernel_explorer.solvers.gram import Gram

_MOST_ENTRIES = 30_000_000  # of a low-rank factor
_MOST_RANK = 1_500
_HIGH_RANK = 500
_PIVOTS = 32  # that are drawn at a time
_BETWEEN_PAUSES = 25 * MILLISECOND
_PANEL = 64  # rows that are scaled at a time


class _Trace(NamedTuple):
    """The trace of what a low-rank factor left out of K when it had some rank."""

    rank: int
    left: float


class LowRank:
    """K ≈ G·diag(signs)·Gᵀ, by a Cholesky factorisation with randomly drawn blocks of pivots. `factor` is Gᵀ.

    In few dimensions a smooth kernel has a numerical rank of some hundreds, however many points there are.
    """

    def __init__(self, gram: Gram) -> None:
        self.gram, self.limit = gram, min(len(gram), _MOST_ENTRIES // len(gram), _MOST_RANK)
        self.factor, self.signs = np.empty((0, len(gram))), np.empty(0)
        self.left = np.array(gram.diagonal, dtype=float)  # the diagonal of what the factor leaves out
        self.traces = [_Trace(0, float(self.left.sum()))]

    @cached_property
    def random(self) -> np.random.Generator:
        return np.random.default_rng(0)

    @cached_property
    def first_gain(self) -> float:
        """What a first pivot takes off the trace, apart from the constant that all rows share."""
        gram = self.gram
        some = slice(0, None, 1 + len(gram) // 8)
        rows = gram.between(some)
        return float(rows.var(axis=1).sum() * len(gram) / (gram.diagonal[some].sum() or 1.0))

    def eigenvalue_left(self, rank: int) -> float:
        """A guess at the large eigenvalues of what would be left at this rank, if the trace keeps falling."""
        now = self.traces[-1]
        if not now.left > 0:
            return 0.0
        if now.rank:
            earlier = self.traces[min(len(self.traces) // 2, len(self.traces) - 2)]
            rate = math.log(max(earlier.left / now.left, 1.0)) / (now.rank - earlier.rank)
        else:
            rate = self.first_gain / now.left
        return rate * now.left * math.exp(-rate * (rank - now.rank))

    def grow(self, most: int, penalty: float = 0.0, spare: int = 0) -> Generator[None, None, None]:
        """To within `spare` of this rank, or until what is left is negligible beside the penalty.

        At a high rank, it is enough that what is left is comparable with the penalty.
        """
        gram, n, rank, limit = self.gram, len(self.gram), len(self.factor), min(most, self.limit)
        factor, signs = np.empty((limit, n)), np.empty(limit)
        factor[:rank], signs[:rank] = self.factor, self.signs
        self.factor = factor[:rank]
        rounding = 64 * EPS * gram.max_norm**2
        while rank < limit - spare:
            sizes = np.abs(self.left) + rounding
            tolerance = penalty * (1e-6 if rank < _HIGH_RANK else rank / 4)
            if not rounding or (rank and sizes.sum() <= tolerance + 2 * n * rounding):
                break
            pivots = np.unique(self.random.choice(n, min(_PIVOTS, limit - rank), p=sizes / sizes.sum()))
            rows = gram.between(pivots)
            if rank:
                known = (factor[:rank, pivots].T * signs[:rank]) @ factor[:rank]
                rows = np.subtract(rows, known, out=known)
            values, vectors = np.linalg.eigh(rows[:, pivots])
            keep = np.abs(values) > max(rounding, 1e-6 * np.abs(values).max())
            if not keep.any():
                break
            new = slice(rank, rank + int(keep.sum()))
            np.matmul((vectors[:, keep] / np.sqrt(np.abs(values[keep]))).T, rows, out=factor[new])
            signs[new] = np.sign(values[keep])
            self.left -= signs[new] @ factor[new] ** 2
            rank = new.stop
            self.factor, self.signs = factor[:rank], signs[:rank]
            self.traces.append(_Trace(rank, float(self.left.sum())))
            yield

    @property
    def share_left(self) -> float:
        """Of the trace of a positive semi-definite K."""
        return max(float(self.left.sum() / (self.gram.diagonal.sum() or 1.0)), 0.0)

    def inverse(self, extra: Array) -> Generator[None, None, Callable[[Array], Array]]:
        """Roughly (K + diag(extra))⁻¹ for a valid K, by Woodbury's identity. What is left of K counts as diagonal."""
        factor, scale = self.factor, 1 / (extra + self.share_left * self.gram.diagonal)
        inner, step = np.eye(len(factor)), columns_between_pauses(len(factor))
        for i in range(0, len(scale), step):
            part = factor[:, i : i + step] * np.sqrt(scale[i : i + step])
            inner += part @ part.T
            yield
        small = Cholesky(inner, np.zeros(len(inner)), np.float64)
        if not (yield from small.factorise()):
            return partial(np.multiply, scale)
        solve = small.inverse(small.extra)
        return lambda right: scale * (right - solve(factor @ (scale * right)) @ factor)


def columns_between_pauses(rank: int) -> int:
    """How many columns of a factor Gᵀ of this rank to take at a time, in adding up GᵀG."""
    return 1 + int(_BETWEEN_PAUSES / triangular.PRODUCT_COST) // (1 + rank**2)


def factorise(gram: Gram, penalty: float, most: int) -> Generator[None, None, tuple[Array, Array]]:
    """Gᵀ and the signs of a low-rank factor, grown as far as it is of use."""
    found = LowRank(gram)
    yield from found.grow(most, penalty)
    return found.factor, found.signs


class Cholesky:
    """K + diag(extra) = LLᵀ, scaled to a unit diagonal. For a preconditioner, float32 is often enough.

    Outside the given `rows` and their columns, the matrix is taken to be diagonal.
    """

    def __init__(self, matrix: Array, extra: Array, dtype: type, rows: Array | None = None) -> None:
        self.matrix, self.extra = matrix, extra
        self.rows = np.arange(len(matrix)) if rows is None else rows
        self.dtype = dtype

    def factorise(self) -> Generator[None, None, bool]:
        """Whether rounding left the matrix positive definite."""
        rows, scale = self.rows, 1 / np.sqrt(np.diagonal(self.matrix) + self.extra)[self.rows]
        self.upper: Array = np.zeros((len(rows),) * 2, self.dtype)  # Lᵀ
        for i in range(0, len(rows), _PANEL):
            j = i + _PANEL
            whole = len(rows) == len(self.matrix)
            panel = self.matrix[i:j, i:] if whole else self.matrix[rows[i:j]].take(rows[i:], axis=1)
            np.multiply(panel * scale[i:], scale[i:j, None], out=self.upper[i:j, i:], casting="same_kind")
        np.fill_diagonal(self.upper, 1.0)
        return (yield from triangular.factorise(self.upper))

    def inverse(self, extra: Array) -> Callable[[Array], Array]:
        """(K + diag(extra))⁻¹. If `extra` is not the one that was factorised, only the scaling follows it."""
        return partial(self._solve, 1 / np.sqrt(np.diagonal(self.matrix) + extra))

    def _solve(self, scale: Array, right: Array) -> Array:
        scaled = right * scale
        size = float(np.abs(scaled[self.rows]).max(initial=0.0)) or 1.0
        scaled[self.rows] = size * triangular.solve(self.upper, scaled[self.rows] / size).astype(float)
        return scaled * scale
