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


class _Inverse(NamedTuple):
    """uᵀA⁻¹v is the sum of the products of `parts(u)` and `parts(v)`, with the second part counted negative.

    Vectors are rows here.
    """

    parts: Callable[[Array], tuple[Array, Array]]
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
        shares, roots = intercept * precisions / precisions.sum(), np.sqrt(precisions)
        self._centre, self._offset_variance = shares @ gram.items, intercept / precisions.sum()
        features, targets = gram.items - self._centre, (y - shares @ y) * roots
        features *= roots[:, None]
        self._upper = np.eye(features.shape[1]) + features.T @ features
        if not _well_conditioned(self._upper):
            raise InputError(_BLURRED)
        total = _factorise(self._upper) - np.log(precisions).sum() + len(y) * math.log(2 * math.pi)
        weights = triangular.solve(self._upper, targets @ features)
        total += weights @ weights + ((targets - features @ weights) ** 2).sum()
        self.log_evidence = -float(total + intercept * math.log(precisions.sum() / (2 * math.pi))) / 2

    def _variance(self, items: Array) -> Array:
        rows = triangular.whiten(self._upper, items - self._centre)
        return np.einsum("ij,ij->i", rows, rows) + self._offset_variance

    def _covariance(self, items: Array) -> Array:
        rows = triangular.whiten(self._upper, items - self._centre)
        return rows @ rows.T + self._offset_variance


class KernelPosterior(Posterior):
    def __init__(self, gram: Gram, y: Array, noise: float, intercept: bool) -> None:
        super().__init__(gram, intercept)
        if not EPS * float(gram.diagonal @ gram.sample_weight) < _MOST_BLUR * noise:
            raise InputError(_BLURRED)
        self._inverse = _thin(gram, noise, intercept) or _dense(gram, noise, intercept)
        self.system, n = self._inverse.system, len(gram)
        known = self._inverse.parts(np.stack([np.ones(n), y - intercept * y.mean()]))
        self._ones = known[0][:1], known[1][:1]
        (self._precision, both), (_, misfit) = _products(known, known).tolist()  # that of the intercept
        total = self._inverse.log_determinant + n * math.log(2 * math.pi) + misfit
        if intercept:
            total += math.log(self._precision / (2 * math.pi)) - both * both / self._precision
        self.log_evidence = -total / 2

    def _variance(self, items: Array) -> Array:
        parts, offsets = self._seen(items)
        added, taken = (np.einsum("ij,ij->i", part, part) for part in parts)
        return self.gram.kernel.diagonal(items) + offsets**2 - (added - taken)

    def _covariance(self, items: Array) -> Array:
        parts, offsets = self._seen(items)
        return self.gram.kernel(items, items) - _products(parts, parts) + np.outer(offsets, offsets)

    def _seen(self, items: Array) -> tuple[tuple[Array, Array], Array]:
        """The parts of k(items, points), and the spread that the unknown intercept adds at each item."""
        parts = self._inverse.parts(self.gram.kernel(items, self.gram.items))
        unexplained = (1 - _products(self._ones, parts)[0]) / math.sqrt(self._precision)
        return parts, unexplained * self.intercept


def _well_conditioned(matrix: Array) -> bool:
    """For I + ΦᵀΦ. The units of the features do not matter to its factor, so they are scaled out if need be."""
    sizes = np.sqrt(np.diagonal(matrix))
    if EPS * (trace := float(sizes @ sizes)) < _MOST_BLUR:
        return True
    return trace < 1e300 and EPS * len(matrix) < _MOST_BLUR * np.linalg.eigvalsh(matrix / sizes / sizes[:, None])[0]


def _products(left: tuple[Array, Array], right: tuple[Array, Array]) -> Array:
    return left[0] @ right[0].T - left[1] @ right[1].T


def _thin(gram: Gram, noise: float, intercept: bool) -> _Inverse | None:
    """By Woodbury's identity. None unless the factor soon leaves out too little of K to matter."""
    n, found, noises = len(gram), LowRank(gram), noise / gram.sample_weight
    most, first = min(n // 4 if n <= MAX_DENSE else n, found.limit), float(gram.diagonal @ (1 / noises))
    if n <= _SMALL or not 64 * EPS * first < _LEFT_OUT:
        return None
    left, history = first, [(0, first)]
    for _ in found.grow(most):
        checkpoint()
        history.append((rank := len(found.factor), left := float(np.abs(found.left) @ (1 / noises))))
        if left <= _LEFT_OUT:
            break
        then, earlier = history[len(history) // 2 - 1]
        reach = math.log(max(earlier / left, 1.0)) / (rank - then) * (most - rank)  # if it keeps falling as of late
        if len(history) > 2 and reach < math.log(left / _LEFT_OUT) and n <= MAX_DENSE:
            break
    if not left <= _LEFT_OUT:
        return None
    scale = 1 / np.sqrt(noises)
    factor = found.factor * scale
    lower = np.linalg.cholesky(np.eye(len(factor)) + factor @ factor.T)
    explained = np.linalg.inv(lower) @ factor

    def parts(right: Array) -> tuple[Array, Array]:
        scaled = right * scale
        return scaled, scaled @ explained.T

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
    return _Inverse(lambda right: (triangular.whiten(matrix, right), right[:, :0]), log_determinant, system)


def _factorise(matrix: Array) -> float:
    """In place. Returns the logarithm of the determinant."""
    if not triangular.factorise_now(matrix):
        raise InputError(_BLURRED)
    return 2 * float(np.log(np.diagonal(matrix)).sum())
