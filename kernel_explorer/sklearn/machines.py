"""What the support vector machines share: LIBSVM's options, and its layout of a fitted model."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from kernel_explorer.api.estimators import model_of
from kernel_explorer.arrays import Array
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Linear
from kernel_explorer.models import ClassWeight
from kernel_explorer.models.fitting.weights import checked_weights
from kernel_explorer.optional_scipy import is_sparse
from kernel_explorer.sklearn.base import KernelEstimator, gap_of


class SupportVectorMachine(KernelEstimator):
    """`tol`, `shrinking` and `cache_size` trade accuracy or memory for time in LIBSVM. Here they change nothing."""

    kernel_names = ("linear", "poly", "rbf", "sigmoid", "precomputed")
    intercept_: Array
    n_iter_: Any
    _sparse_type: Any
    verbose: Any
    max_iter: int  # counts rounds of our solver, as `n_iter_` does. A round is many of LIBSVM's iterations

    @property
    def coef_(self) -> Any:
        """w, a row for each output."""
        if self.kernel not in ("linear", Linear()):
            raise AttributeError("coef_ is only available when using a linear kernel")
        check_is_fitted(self)
        fit = self.fit_
        weights = fit.coef.T @ fit.items if fit.weights is None else fit.weights.T
        return self._like_input(self._sign * weights)

    @property
    def _sign(self) -> float:
        """Among several classes LIBSVM counts the first of a pair as positive, and we count the second."""
        return -1.0 if len(self.fit_.pairs) > 1 else 1.0

    def _solve(
        self, X: Any, targets: Array, sample_weight: Any, classes: Array | None = None, class_weight: ClassWeight = ()
    ) -> None:
        if not (isinstance(self.max_iter, Integral) and int(self.max_iter) >= -1):
            raise InputError(f"max_iter must be a whole number, or -1 for no limit, not {self.max_iter!r:.40}.")
        for name in ("tol", "cache_size"):
            if not (isinstance(value := getattr(self, name), Real) and float(value) > 0):
                raise InputError(f"{name} must be a number above 0, not {value!r:.40}.")
        model, prepared = model_of(self), self._learn_kernel(X)
        weights = None if sample_weight is None else checked_weights(sample_weight, len(targets))
        fit = self.fit_ = self._fit(prepared, model, targets, classes, weights, class_weight)
        self._sparse_type = type(X) if is_sparse(X) else None
        self.gap_, self.fit_status_, self.shape_fit_ = gap_of(fit), int(fit.status == "unconverged"), np.shape(X)
        self.intercept_ = self._sign * fit.intercepts
        assert fit.rounds is not None
        self.n_iter_ = int(fit.rounds[0]) if classes is None else fit.rounds.astype(np.int32)
        self._lay_out_support(X, np.zeros(len(targets), int) if classes is None else np.searchsorted(classes, targets))
        if self.verbose:
            print(f"[Kernel Explorer] {fit.message}")

    def _lay_out_support(self, X: Any, indices: Array) -> None:
        """Class by class. A support vector has a coefficient against each other class, in their order."""
        fit = self.fit_
        support = fit.support[np.argsort(indices[fit.support], kind="stable")]
        count, own = 1 if fit.classes is None or not fit.pairs else len(fit.classes), indices[support]
        coef = fit.coef[support].T
        if count > 2:
            outputs = np.array([[k for k, pair in enumerate(fit.pairs) if i in pair] for i in range(count)])
            coef = -fit.coef[support, outputs[own].T]
        self.support_, self.n_support_ = support.astype(np.int32), np.bincount(own, minlength=count).astype(np.int32)
        self.dual_coef_ = self._like_input(coef)
        self.support_vectors_ = np.zeros((0, 0)) if fit.kernel.domain == "matrix" else X[support]

    def _like_input(self, values: Array) -> Any:
        return values if self._sparse_type is None else self._sparse_type(values)

    def _outputs(self, X: Any) -> Array:
        items = self._items(X)
        return self._sign * self.fit_.outputs(items)
