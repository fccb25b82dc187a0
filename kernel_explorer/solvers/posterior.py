"""What a Gaussian process knows beyond its mean: the spread of f, and the evidence.

With A = K + diag(noise), both need only products uᵀA⁻¹v and log det A. A smooth kernel in few dimensions has a low
rank, and then they come from a thin factor of K. Otherwise they come from Cholesky's factor of A. Where the
features are written out, the belief about their weights gives both.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from kernel_explorer import parallel
from kernel_explorer.arrays import EPS, Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.errors import InputError
from kernel_explorer.solvers import triangular
from kernel_explorer.solvers.gram import Gram
from kernel_explorer.solvers.newton.factors import LowRank
from kernel_explorer.solvers.newton.products import symmetric_multiplier
from kernel_explorer.solvers.newton.systems import FactoredSystem, InvertedSystem, KrylovSystem, System

MAX_DENSE = 5_000  # points, for which K, with its factor in its upper half, takes 200 MB
_LEFT_OUT = 1e-7  # Σ (what a thin factor leaves of k(xᵢ, xᵢ)) / noiseᵢ, which bounds the error of log det A
_SMALL = 600  # points, up to which a thin factor is not worth trying
_BLOCK = 4_000_000  # kernel values at a time
_MOST_BLUR = 1e-3  # the rounding of a matrix, as a share of its least eigenvalue
_BLURRED = "Rounding error would blur the band and the evidence: raise the noise variance, or standardise the points."


class _Parts(NamedTuple):
    """Some vectors, as rows, in a form for which uᵀA⁻¹v = added(u)·added(v) − taken(u)·taken(v)."""

    added: Array
    taken: Array

    def products(self, other: "_Parts") -> Array:
        """uᵀA⁻¹v, for each u of these and each v of the others."""
        return self.added @ other.added.T - self.taken @ other.taken.T

    def squares(self) -> Array:
        """uᵀA⁻¹u, for each u."""
        return np.einsum("ij,ij->i", self.added, self.added) - np.einsum("ij,ij->i", self.taken, self.taken)


class _Inverse(NamedTuple):
    """What a factor tells about A."""

    parts: Callable[[Array], _Parts]
    log_determinant: float
    system: System  # for the mean, which the factor makes all but free


class Posterior:
    """Point i has the noise variance `noise` / its weight. An intercept has a flat prior."""

    log_evidence: float
    system: System | None = None  # for the mean

    def __init__(self, gram: Gram, intercept: bool) -> None:
        self.gram, self.intercept = gram, intercept

    @parallel.blas_threads_taken()
    def variance(self, items: Array) -> Array:
        """Of f at each item."""
        found, step = np.empty(len(items)), 1 + _BLOCK // max(self.gram.items.shape)
        for i in range(0, len(items), step):
            checkpoint()
            found[i : i + step] = self._variance(self.gram.map(items[i : i + step]))
        return np.maximum(found, 0.0)

    def covariance(self, items: Array) -> Array:
        return self._covariance(self.gram.map(items))

    def _variance(self, items: Array) -> Array:
        raise NotImplementedError

    def _covariance(self, items: Array) -> Array:
        raise NotImplementedError


class WeightPosterior(Posterior):
    """For items that are their own features. The weights have the covariance (I + ΦᵀΦ/noise)⁻¹."""

    def __init__(self, gram: Gram, y: Array, noise: float, intercept: bool) -> None:
        super().__init__(gram, intercept)
        precisions = gram.sample_weight / noise
        shares = precisions / precisions.sum() if intercept else np.zeros(len(y))  # of the points, in their centre
        self._centre, roots = shares @ gram.items, np.sqrt(precisions)
        self._offset_variance = 1 / precisions.sum() if intercept else 0.0
        features, targets = gram.items - self._centre, (y - shares @ y) * roots
        features *= roots[:, None]
        self._upper = np.eye(features.shape[1]) + features.T @ features
        if not _well_conditioned(self._upper):
            raise InputError(_BLURRED)
        total = _factorise(self._upper) - np.log(precisions).sum() + len(y) * math.log(2 * math.pi)
        weights = triangular.solve(self._upper, targets @ features)
        total += weights @ weights + ((targets - features @ weights) ** 2).sum()
        if intercept:
            total += math.log(precisions.sum() / (2 * math.pi))
        self.log_evidence = -float(total) / 2

    def _variance(self, items: Array) -> Array:
        rows = triangular.whiten(self._upper, items - self._centre)
        return np.einsum("ij,ij->i", rows, rows) + self._offset_variance

    def _covariance(self, items: Array) -> Array:
        rows = triangular.whiten(self._upper, items - self._centre)
        return rows @ rows.T + self._offset_variance


class KernelPosterior(Posterior):
    """For any kernel, by a factor of K or of A."""

    def __init__(self, gram: Gram, y: Array, noise: float, intercept: bool) -> None:
        super().__init__(gram, intercept)
        if not EPS * float(gram.diagonal @ gram.sample_weight) < _MOST_BLUR * noise:
            raise InputError(_BLURRED)
        self._inverse = _thin(gram, noise, intercept) or _dense(gram, noise, intercept)
        self.system, n = self._inverse.system, len(gram)
        ones_and_y = self._inverse.parts(np.stack([np.ones(n), y - y.mean() if intercept else y]))
        self._ones = _Parts(ones_and_y.added[:1], ones_and_y.taken[:1])
        (self._intercept_precision, ones_by_y), (_, y_by_y) = ones_and_y.products(ones_and_y).tolist()
        total = self._inverse.log_determinant + n * math.log(2 * math.pi) + y_by_y
        if intercept:
            precision = self._intercept_precision
            total += math.log(precision / (2 * math.pi)) - ones_by_y * ones_by_y / precision
        self.log_evidence = -total / 2

    def _variance(self, items: Array) -> Array:
        parts = self._inverse.parts(self.gram.kernel(items, self.gram.items))
        return self.gram.kernel.diagonal(items) + self._spread_by_intercept(parts) ** 2 - parts.squares()

    def _covariance(self, items: Array) -> Array:
        parts = self._inverse.parts(self.gram.kernel(items, self.gram.items))
        spread = self._spread_by_intercept(parts)
        return self.gram.kernel(items, items) - parts.products(parts) + np.outer(spread, spread)

    def _spread_by_intercept(self, parts: _Parts) -> Array:
        """What the unknown intercept adds at each item, given the parts of k(items, points)."""
        if not self.intercept:
            return np.zeros(len(parts.added))
        return (1 - self._ones.products(parts)[0]) / math.sqrt(self._intercept_precision)


def _well_conditioned(matrix: Array) -> bool:
    """For I + ΦᵀΦ. The units of the features do not matter to its factor, so they are scaled out if need be."""
    sizes = np.sqrt(np.diagonal(matrix))
    if EPS * (trace := float(sizes @ sizes)) < _MOST_BLUR:
        return True
    return trace < 1e300 and EPS * len(matrix) < _MOST_BLUR * np.linalg.eigvalsh(matrix / sizes / sizes[:, None])[0]


def _thin_factor(gram: Gram, noises: Array) -> LowRank | None:
    """None unless the factor soon leaves out too little of K to matter."""
    n, found = len(gram), LowRank(gram)
    most = min(n // 4 if n <= MAX_DENSE else n, found.limit)
    ranks, left_out = [0], [float(gram.diagonal @ (1 / noises))]  # after each block of pivots
    if n <= _SMALL or not 64 * EPS * left_out[0] < _LEFT_OUT:
        return None
    for _ in found.grow(most):
        checkpoint()
        rank, left = len(found.factor), float(np.abs(found.left) @ (1 / noises))
        if left <= _LEFT_OUT:
            return found
        ranks.append(rank)
        left_out.append(left)
        halfway = len(ranks) // 2 - 1
        rate = math.log(max(left_out[halfway] / left, 1.0)) / (rank - ranks[halfway])
        too_slow = len(ranks) > 2 and rate * (most - rank) < math.log(left / _LEFT_OUT)
        if too_slow and n <= MAX_DENSE:
            return None
    return found if left_out[-1] <= _LEFT_OUT else None


def _thin(gram: Gram, noise: float, intercept: bool) -> _Inverse | None:
    """By Woodbury's identity, if K has a thin factor."""
    noises = noise / gram.sample_weight
    found = _thin_factor(gram, noises)
    if found is None:
        return None
    scale = 1 / np.sqrt(noises)
    factor = found.factor * scale
    lower = np.linalg.cholesky(np.eye(len(factor)) + factor @ factor.T)
    explained = np.linalg.inv(lower) @ factor

    def parts(right: Array) -> _Parts:
        scaled = right * scale
        return _Parts(scaled, scaled @ explained.T)

    system = KrylovSystem(gram, FactoredSystem(found.factor, found.signs, noise, intercept))
    return _Inverse(parts, float(np.log(noises).sum() + 2 * np.log(np.diagonal(lower)).sum()), system)


def _dense(gram: Gram, noise: float, intercept: bool) -> _Inverse:
    if len(gram) > MAX_DENSE:
        raise InputError(
            f"With this kernel and noise, the band and the evidence are limited to {MAX_DENSE:,} points."
            " Use fewer points, or a smoother kernel."
        )
    matrix = gram.block()
    multiply = symmetric_multiplier(matrix)
    matrix.flat[:: len(matrix) + 1] += noise / gram.sample_weight
    log_determinant = _factorise(matrix)
    system = InvertedSystem(multiply, partial(triangular.solve, matrix), intercept)
    return _Inverse(lambda right: _Parts(triangular.whiten(matrix, right), right[:, :0]), log_determinant, system)


def _factorise(matrix: Array) -> float:
    """In place. Returns the logarithm of the determinant."""
    if not triangular.factorise_now(matrix):
        raise InputError(_BLURRED)
    return 2 * float(np.log(np.diagonal(matrix)).sum())
