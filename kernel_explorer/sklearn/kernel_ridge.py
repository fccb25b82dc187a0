"""KernelRidge."""

from typing import Any, Self

import numpy as np
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.metrics.pairwise import kernel_metrics, pairwise_kernels

from kernel_explorer.api.arguments import Arguments
from kernel_explorer.api.estimators import ridge_of
from kernel_explorer.arrays import Array
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Kernel
from kernel_explorer.models.fitting.expansion import Expansion
from kernel_explorer.models.fitting.weights import checked_weights
from kernel_explorer.optional_scipy import is_sparse
from kernel_explorer.sklearn.base import KernelEstimator, centres_of, gap_of
from kernel_explorer.sklearn.ridge_targets import Curve, fit_together, weights_of


class KernelRidge(MultiOutputMixin, RegressorMixin, KernelEstimator):
    """`sklearn.kernel_ridge.KernelRidge`, which is `ke.Ridge` with no intercept. `fit_` is the first target's."""

    kernel_names = (*kernel_metrics(), "precomputed")
    _not_pickled = ("_source", "_centres")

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
        columns, alphas = np.array(y.reshape(len(y), -1).T, float, order="C"), np.ravel(self.alpha)
        if len(alphas) not in (1, len(columns)):
            raise InputError(f"alpha needs one number, or one for each of the {len(columns):,} targets.")
        ridges = [ridge_of(alpha) for alpha in alphas.tolist()] * (len(columns) // len(alphas))
        weights = None if sample_weight is None else checked_weights(sample_weight, len(y))
        training = self._learn_kernel(X)
        given = [
            self._arguments(training, ridge, column, None, weights)
            for ridge, column in zip(ridges, columns, strict=True)
        ]
        self._source = given[0]
        shared = fit_together(training.items, columns, training.kernel, ridges, weights)
        curves = [curve or self._fit_alone(each) for curve, each in zip(shared, given, strict=True)]
        self._kernel, self._weights = curves[0].kernel, weights_of(curves, training.items)
        self.X_fit_ = training.items if training.kind != "matrix" and not is_sparse(X) else X
        self.dual_coef_ = np.column_stack([curve.beta for curve in curves]).reshape(y.shape)
        self.gap_ = float(np.max([curve.gap for curve in curves]))
        self._prepare_to_predict()
        return self

    def _fit_alone(self, given: Arguments) -> Curve:
        fit = self._fit(given)
        if given is self._source:
            self._source = fit
        weights = None if fit.solved_weights is None else fit.solved_weights[:, 0]
        return Curve(fit.kernel, fit.compact_coef[:, 0], weights, gap_of(fit))

    def _prepare_to_predict(self) -> None:
        self._centres = None if self._kernel.domain == "matrix" else centres_of(self.X_fit_, self._kernel)

    def predict(self, X: Any) -> Array:
        pieces = self._item_pieces(self._new_points(X), self._kernel)
        return np.concatenate([self._values(items) for items in pieces]).reshape(-1, *self.dual_coef_.shape[1:])

    def _values(self, items: Array) -> Array:
        coef = np.require(self.dual_coef_.reshape(len(self.dual_coef_), -1), None, ["C", "W", "E"])
        if self._centres is None:
            return items @ coef
        if self._weights is None:
            return self._kernel.matvec(items, self._centres, coef)
        zeros = np.zeros(coef.shape[1])
        return Expansion(self._kernel, self._centres, coef, zeros[:0], zeros, self._weights).values(items)

    def _similarities(self, A: Any, B: Any) -> Any:
        named = {"gamma": self.gamma, "degree": self.degree, "coef0": self.coef0}
        values = (self.kernel_params or {}) if callable(self.kernel) else named
        return pairwise_kernels(A, B, metric=self.kernel, filter_params=True, **values)
