"""A sparse X: when it stays sparse, and the rules for γ on it."""

from typing import Any

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.kernels.radial import gamma_for_variance
from kernel_explorer.optional_scipy import is_sparse, tidy_rows


def is_mostly_zeros(X: Any) -> bool:
    """Whether X is a sparse matrix that would take more memory as an array. An entry takes 12 bytes in place of 8."""
    return is_sparse(X) and X.ndim == 2 and 12 * X.nnz < 8 * X.shape[0] * X.shape[1]


def sparse_scale_gamma(X: Any) -> float:
    """As `scale_gamma`."""
    values, size = tidy_rows(X).data, float(X.shape[0]) * X.shape[1]
    mean = values.sum() / size
    return gamma_for_variance(float(((values - mean) ** 2).sum() + (size - len(values)) * mean**2) / X.shape[0])


def sparse_spread_gamma(X: Any, sample_weight: Array | None = None) -> float:
    """As `spread_gamma`."""
    entries = tidy_rows(X)
    weights = sample_weight if sample_weight is not None and sample_weight.any() else np.ones(X.shape[0])
    shares = np.repeat(weights / weights.sum(), np.diff(entries.indptr))
    _, columns = np.unique(entries.indices, return_inverse=True)
    means = np.bincount(columns, shares * entries.data)
    full = np.bincount(columns, shares > 0) == np.count_nonzero(weights)
    share_of_zeros = np.where(full, 0.0, 1 - np.bincount(columns, shares))
    return gamma_for_variance(float(shares @ (entries.data - means[columns]) ** 2 + share_of_zeros @ means**2))
