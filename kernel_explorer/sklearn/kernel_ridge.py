"""KernelRidge."""

from typing import Any, Self

import numpy as np
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.metrics.pairwise import kernel_metrics, pairwise_kernels

from kernel_explorer.api.estimators import ridge_of
from kernel_explorer.arrays import Array
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Kernel
from kernel_explorer.models.fitting.weights import checked_weights
from kernel_explorer.sklearn.base import KernelEstimator, gap_of


class KernelRidge(MultiOutputMixin, RegressorMixin, KernelEstimator):
    """`sklearn.kernel_ridge.KernelRidge`, which is `ke.Ridge` with no intercept. `fit_` is the first target's."""

    kernel_names = (*kernel_metrics(), "precomputed")

    def __init__(
        self,
        alpha: Any = 1,
        *,
        kernel: Any = "linear",
        gamma: Any = None,
        degree: float = 3,
        coef0: float = 1,
        kernel_params: Any = None,
    ) -> None:
        self.alpha, self.kernel, self.gamma = alpha, kernel, gamma
        self.degree, self.coef0, self.kernel_params = degree, coef0, kernel_params

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        if self.kernel_params and (isinstance(self.kernel, Kernel) or not callable(self.kernel)):
            raise InputError("kernel_params cannot be honoured: only a kernel that is a function takes them.")
        X, y = self._validated(X, y, multi_output=True, y_numeric=True)
        columns, alphas = np.array(y, float).reshape(len(y), -1).T, np.ravel(self.alpha)
        if len(alphas) not in (1, len(columns)):
            raise InputError(f"alpha needs one number, or one for each of the {len(columns):,} targets.")
        ridges = [ridge_of(alpha) for alpha in np.resize(alphas, len(columns)).tolist()]
        weights = None if sample_weight is None else checked_weights(sample_weight, len(y))
        prepared = self._learn_kernel(X)
        self._fits = [
            self._fit(prepared, ridge, column.copy(), None, weights)
            for ridge, column in zip(ridges, columns, strict=True)
        ]
        self.fit_, self.gap_, self.X_fit_ = self._fits[0], gap_of(*self._fits), X
        self.dual_coef_ = np.hstack([fit.coef for fit in self._fits]).reshape(y.shape)
        return self

    def predict(self, X: Any) -> Array:
        items = self._items(X)
        return np.hstack([fit.outputs(items) for fit in self._fits]).reshape(-1, *self.dual_coef_.shape[1:])

    def _similarities(self, A: Any, B: Any) -> Any:
        named = {"gamma": self.gamma, "degree": self.degree, "coef0": self.coef0}
        values = (self.kernel_params or {}) if callable(self.kernel) else named
        return pairwise_kernels(A, B, metric=self.kernel, filter_params=True, **values)
