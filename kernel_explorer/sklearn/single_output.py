"""SVR and OneClassSVM."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Any, Self

import numpy as np
from sklearn.base import OutlierMixin, RegressorMixin
from sklearn.utils import _safe_indexing

from kernel_explorer.arrays import Array
from kernel_explorer.kernels.packed_rows import packed
from kernel_explorer.models.fitting.result import FRONTIER
from kernel_explorer.optional_scipy import is_sparse
from kernel_explorer.sklearn.base import shape_of
from kernel_explorer.sklearn.machines import SupportVectorMachine


class SVR(RegressorMixin, SupportVectorMachine):
    """`sklearn.svm.SVR`, solved exactly. Unlike those of `ke.SVR`, its default C and ε do not follow the target."""

    def __init__(
        self,
        *,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: Any = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        C: float = 1.0,
        epsilon: float = 0.1,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: Any = False,
        max_iter: int = -1,
    ) -> None:
        self.kernel, self.degree, self.gamma = kernel, degree, gamma
        self.coef0, self.tol, self.C = coef0, tol, C
        self.epsilon, self.shrinking, self.cache_size = epsilon, shrinking, cache_size
        self.verbose, self.max_iter = verbose, max_iter

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = self._validated(X, y, y_numeric=True)
        self._solve(X, y.astype(float), sample_weight)
        return self

    def predict(self, X: Any) -> Array:
        return self._from_values(self._new_points(X), np.ravel)


class OneClassSVM(OutlierMixin, SupportVectorMachine):
    """`sklearn.svm.OneClassSVM`, solved exactly. A point on the boundary has f = 0, and counts as inside.

    A training point that hardly any other is like is an outlier even so, and its f is given as just under 0.
    """

    def __init__(
        self,
        *,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: Any = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        nu: float = 0.5,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: Any = False,
        max_iter: int = -1,
    ) -> None:
        self.kernel, self.degree, self.gamma = kernel, degree, gamma
        self.coef0, self.tol, self.nu = coef0, tol, nu
        self.shrinking, self.cache_size, self.verbose = shrinking, cache_size, verbose
        self.max_iter = max_iter

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        X = self._validated(X)
        self._solve(X, np.zeros(shape_of(X)[0], int), sample_weight, np.zeros(1, int))
        self.offset_, self.n_iter_ = -self.intercept_, int(np.ravel(self.n_iter_)[0])
        self._isolated = set(self._fingerprints(_safe_indexing(X, self.fit_.isolated)))
        return self

    def decision_function(self, X: Any) -> Array:
        X = self._new_points(X)
        f, slack = self._from_values(X, np.ravel), FRONTIER * abs(self.intercept_[0])
        values = np.where(np.abs(f) <= slack, 0.0, f)
        if self._isolated:
            isolated = [each in self._isolated for each in self._fingerprints(X)]
            values[isolated] = np.minimum(values[isolated], -slack)
        return values

    def score_samples(self, X: Any) -> Array:
        return self.decision_function(X) + self.offset_

    def predict(self, X: Any) -> Array:
        return np.where(self.decision_function(X) < 0, -1, 1)

    def _fingerprints(self, X: Any) -> list[bytes]:
        """By these the isolated points are recognised, so that a pickle need not hold the points themselves."""
        if not shape_of(X)[0]:
            return []
        if len(shape_of(X)) > 1 and not is_sparse(X):
            X = np.asarray(X)
        rows: Iterable[Any]
        if len(shape_of(X)) == 2 and X.dtype.kind in "biuf":
            rows = packed(X.astype(float, copy=False))
        else:
            rows = [repr(np.asarray(item, object).tolist()).encode() for item in X]
        return [blake2b(row, digest_size=16).digest() for row in rows]
