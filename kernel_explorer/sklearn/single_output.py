"""SVR and OneClassSVM."""

from typing import Any, Self

import numpy as np
from sklearn.base import OutlierMixin, RegressorMixin

from kernel_explorer.arrays import Array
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
        return self._outputs(X)[:, 0]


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
        self._solve(X, np.zeros(np.shape(X)[0], int), sample_weight, np.zeros(1, int))
        self.offset_, self.n_iter_ = -self.intercept_, int(np.ravel(self.n_iter_)[0])
        return self

    def decision_function(self, X: Any) -> Array:
        f, outliers = self._outputs(X), self.predict(X) < 0
        values = np.where(self.fit_.predictions(f) == self.fit_.predictions(-f), 0.0, f[:, 0])  # both are inside
        return np.where(outliers, np.minimum(values, -1e-9 * abs(self.fit_.intercept)), values)

    def score_samples(self, X: Any) -> Array:
        return self.decision_function(X) + self.offset_

    def predict(self, X: Any) -> Array:
        items = self._items(X)
        return self.fit_.predict(items)
