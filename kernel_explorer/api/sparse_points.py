"""A sparse X: when it stays sparse, and the rules for γ, which take it as they take an array."""

from typing import Any

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.kernels.radial import gamma_for_variance, scale_gamma, spread_gamma
from kernel_explorer.optional_scipy import is_sparse, tidy_rows


def is_mostly_zeros(X: Any) -> bool:
    """Whether X is a sparse matrix that would take more memory as an array. An entry takes 12 bytes in place of 8."""
    return is_sparse(X) and X.ndim == 2 and 12 * X.nnz < 8 * X.shape[0] * X.shape[1]


def gamma_by_rule(rule: str, X: Any, sample_weight: Array | None = None) -> float:
    """The rule is `scale`, which ignores weights, or else `spread`."""
    if rule == "scale":
        return _sparse_scale_gamma(X) if is_sparse(X) else scale_gamma(X)
    return _sparse_spread_gamma(X, sample_weight) if is_sparse(X) else spread_gamma(X, sample_weight)


def _sparse_scale_gamma(X: Any) -> float:
    """As `scale_gamma`."""
    values, size = tidy_rows(X).data, float(X.shape[0]) * X.shape[1]
    mean = values.sum() / size
    return gamma_for_variance(float(((values - mean) ** 2).sum() + (size - len(values)) * mean**2) / X.shape[0])


def _sparse_spread_gamma(X: Any, sample_weight: Array | None) -> float:
    """As `spread_gamma`."""
    entries = tidy_rows(X)
    weights = sample_weight if sample_weight is not None and sample_weight.any() else np.ones(X.shape[0])
    shares = np.repeat(weights / weights.sum(), np.diff(entries.indptr))
    _, columns = np.unique(entries.indices, return_inverse=True)
    means = np.bincount(columns, shares * entries.data)
    full = np.bincount(columns, shares > 0) == np.count_nonzero(weights)
    share_of_zeros = np.where(full, 0.0, 1 - np.bincount(columns, shares))
    return gamma_for_variance(float(shares @ (entries.data - means[columns]) ** 2 + share_of_zeros @ means**2))
