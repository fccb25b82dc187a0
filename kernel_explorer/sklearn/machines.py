"""What the support vector machines share: LIBSVM's options, and its layout of a fitted model."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy.sparse import csc_array
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import check_is_fitted

from kernel_explorer.api.estimators import model_of
from kernel_explorer.arrays import Array
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Kernel, Linear
from kernel_explorer.models import ClassWeight, Fit
from kernel_explorer.models.fitting.expansion import Expansion
from kernel_explorer.models.fitting.rivals import outputs_of_classes
from kernel_explorer.models.fitting.weights import checked_weights
from kernel_explorer.optional_scipy import is_sparse
from kernel_explorer.sklearn.base import KernelEstimator, centres_of, dense, gap_of, shape_of
from kernel_explorer.sklearn.corpora import without_training_items
from kernel_explorer.sklearn.given_columns import GivenColumns
from kernel_explorer.solvers import Gram

_HARMLESS_ROUNDING = 1e-9  # in f, whose margins are at ±1


class SupportVectorMachine(KernelEstimator):
    """`tol`, `shrinking` and `cache_size` trade accuracy or memory for time in LIBSVM. Here they change nothing."""

    kernel_names = ("linear", "poly", "rbf", "sigmoid", "precomputed")
    _not_pickled = ("_source", "_expansion")
    _function_takes_any_table = True
    intercept_: Array
    n_iter_: Any
    support_vectors_: Any
    _weights: Array | None  # w, where f is computed from it
    _flat: Array  # the indices of the outputs whose w is 0
    verbose: Any
    max_iter: int  # counts rounds of our solver, as `n_iter_` does. A round is many of LIBSVM's iterations

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if "_source" in vars(self):
            state["_kernel"] = without_training_items(self._kernel, self.support_vectors_)
        return state

    @property
    def coef_(self) -> Any:
        """w, a row for each output."""
        if self.kernel not in ("linear", Linear()):
            raise AttributeError("coef_ is only available when using a linear kernel")
        check_is_fitted(self)
        expansion = self._expansion
        if expansion.weights is not None:
            return self._like_support(self._sign * expansion.weights.T)
        count, rivals = expansion.coef.shape
        outputs = outputs_of_classes(rivals + 1)[expansion.class_of]
        entries = self._sign * expansion.coef.ravel(), outputs.ravel(), rivals * np.arange(count + 1)
        by_output = csc_array(entries, shape=(len(self.intercept_), count)).tocsr()
        return self._like_support(by_output @ self.support_vectors_)

    @property
    def _sign(self) -> float:
        """Among several classes LIBSVM counts the first of a pair as positive, and we count the second."""
        return -1.0 if len(self.intercept_) > 1 else 1.0

    def _solve(
        self, X: Any, targets: Array, sample_weight: Any, classes: Array | None = None, class_weight: ClassWeight = ()
    ) -> None:
        if not (isinstance(self.max_iter, Integral) and int(self.max_iter) >= -1):
            raise InputError(f"max_iter must be a whole number, or -1 for no limit, not {self.max_iter!r:.40}.")
        for name in ("tol", "cache_size"):
            if not (isinstance(value := getattr(self, name), Real) and float(value) > 0):
                raise InputError(f"{name} must be a number above 0, not {value!r:.40}.")
        model, training = model_of(self), self._learn_kernel(X)
        weights = None if sample_weight is None else checked_weights(sample_weight, len(targets))
        fit = self._source = self._fit(self._arguments(training, model, targets, classes, weights, class_weight))
        self.gap_, self.fit_status_, self.shape_fit_ = gap_of(fit), int(fit.status == "unconverged"), shape_of(X)
        self.intercept_ = -fit.intercepts if len(fit.intercepts) > 1 else fit.intercepts
        assert fit.rounds is not None
        self.n_iter_ = int(fit.rounds[0]) if classes is None else fit.rounds.astype(np.int32)
        self._lay_out_support(fit, X)
        self._kernel, self._weights, self._flat = fit.kernel, _weights_to_keep(fit), np.flatnonzero(fit.flat)
        self._prepare_to_predict()
        if self.verbose:
            print(f"[Kernel Explorer] {fit.message}")

    def _lay_out_support(self, fit: Fit, X: Any) -> None:
        """Class by class. A support vector has a coefficient against each other class, in their order."""
        count, own = 1, np.zeros(len(fit.support), int)
        if fit.classes is not None:
            count, own = len(fit.classes), np.searchsorted(fit.classes, fit.targets[fit.support])
        support = fit.support[np.argsort(own, kind="stable")]
        self.support_, self.n_support_ = support.astype(np.int32), np.bincount(own, minlength=count).astype(np.int32)
        self.support_vectors_ = np.zeros((0, 0)) if fit.kernel.domain == "matrix" else X[support]
        self.dual_coef_ = self._like_support(self._sign * fit.compact_coef[support].T)
        if self._given_points is not None:
            self._given_points = _safe_indexing(X, support)

    def _like_support(self, values: Any) -> Any:
        return type(self.support_vectors_)(values) if is_sparse(self.support_vectors_) else values

    def _prepare_to_predict(self) -> None:
        coef = np.multiply(self._sign, np.asarray(dense(self.dual_coef_)).T, order="C")
        class_of = np.repeat(np.arange(len(self.n_support_)), self.n_support_)
        if len(self._flat):  # summing terms that cancel would give nothing but rounding error
            coef[np.isin(outputs_of_classes(coef.shape[1] + 1), self._flat)[class_of]] = 0.0
        if self._kernel.domain == "matrix":
            kernel: Kernel = GivenColumns()
            centres = self.support_ if self._given_points is None else np.arange(len(self.support_))
        else:
            kernel, centres = self._kernel, centres_of(self.support_vectors_, self._kernel)
        self._expansion = Expansion(kernel, centres, coef, class_of, self._sign * self.intercept_, self._weights)

    def _from_values(self, X: Any, function: Callable[[Array], Array]) -> Array:
        """What the function makes of f at these validated points. Our f is positive for the second class of a pair."""
        if not len(self.support_):  # a function would have no points to compare them with
            return function(np.tile(self._expansion.intercepts, (shape_of(X)[0], 1)))
        pieces = self._item_pieces(X, self._kernel)
        return np.concatenate([self._expansion.in_pieces(items, function) for items in pieces])


def _weights_to_keep(fit: Fit) -> Array | None:
    """With many classes w outgrows the support vectors. Then it is kept only if rounding would blur f without it."""
    weights = fit.solved_weights
    if weights is None or len(fit.pairs) < 2:
        return weights
    centres, coef = fit.expansion.centres, fit.expansion.coef
    if 2 * weights.size <= centres.size + coef.size or not len(centres):
        return weights
    rounding = Gram(fit.kernel, centres).noise(np.abs(coef).max(axis=1))
    return weights if rounding > _HARMLESS_ROUNDING else None
