"""What the estimators share: scikit-learn's conventions for input, on either side of our fit."""

import inspect
import warnings
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from kernel_explorer.api.arguments import Arguments, checked_matrix, items_of
from kernel_explorer.api.estimators import gamma_of, kernel_of
from kernel_explorer.api.fitting import fit_arguments
from kernel_explorer.arrays import Array
from kernel_explorer.errors import MAX_FEATURES, MAX_POINTS, InputError, check_count
from kernel_explorer.kernels import Kernel, Precomputed
from kernel_explorer.models import ClassWeight, Fit, Model
from kernel_explorer.models.fitting.columns import only_column
from kernel_explorer.models.fitting.new_points import real_numbers
from kernel_explorer.optional_scipy import is_sparse

MAX_ENTRIES = MAX_POINTS * MAX_FEATURES  # of X once it is dense, however many columns it has


class KernelEstimator(BaseEstimator):
    """A fitted one has `fit_`, as `ke.fit` would give it, and `gap_`, the relative duality gap that proves it."""

    kernel_names: ClassVar[tuple[str, ...]]
    kernel: Any
    fit_: Fit

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel in ("precomputed", Precomputed())
        tags.input_tags.sparse = True
        return tags

    def _similarities(self, A: Any, B: Any) -> Any:
        """For a kernel that is not one of ours."""
        return self.kernel(A, B)

    def _checked_similarities(self, A: Any, B: Any) -> Array:
        matrix, shape = real_numbers(self._similarities(A, B)), (np.shape(A)[0], np.shape(B)[0])
        if matrix.shape != shape:
            raise InputError(
                f"The kernel must return a matrix of shape {shape}, with a value for each pair of points,"
                f" not {matrix.shape}."
            )
        return matrix

    def _validated(self, X: Any, y: Any = "no_validation", **options: Any) -> Any:
        """A kernel of texts or graphs, and any function, gets X as it was given."""
        own = isinstance(self.kernel, Kernel)
        if self.kernel.domain in ("text", "graph") if own else callable(self.kernel) and np.ndim(X) == 1:
            if own:
                X, _ = items_of(only_column(X))
            if isinstance(y, str):
                return X
            return X, validate_data(self, y=y, **options)
        return validate_data(self, X, y, accept_sparse="csr", dtype=np.float64, **options)

    def _learn_kernel(self, X: Any) -> tuple[Array, Any, Kernel]:
        """The training items, their kind and our kernel."""
        if not (callable(self.kernel) or (isinstance(self.kernel, str) and self.kernel in self.kernel_names)):
            names = ", ".join(map(repr, self.kernel_names))
            raise InputError(f"kernel must be one of {names}, a function or a ke kernel, not {self.kernel!r:.40}.")
        if isinstance(self.kernel, Kernel):
            self._refuse_kernel_values()
        check_count(np.shape(X)[0], MAX_POINTS, "points")
        kernel = kernel_of(self, 1.0)
        self._given_points = X if kernel is None else None
        if kernel is None or kernel.domain == "matrix":
            matrix = self._checked_similarities(X, X) if kernel is None else X
            return checked_matrix(np.asarray(_dense(matrix), float)), "matrix", Precomputed()
        check_count(int(np.prod(X.shape)), MAX_ENTRIES, "numbers in X")
        items = np.array(_dense(X), order="C")
        if kernel.domain == "vector" and isinstance(self.kernel, str):
            self._gamma = gamma_of(self, items)
            kernel = kernel_of(self, self._gamma) or kernel
        return items, kernel.domain, kernel

    def _fit(
        self,
        prepared: tuple[Array, Any, Kernel],
        model: Model,
        targets: Array,
        classes: Array | None,
        weights: Array | None,
        class_weight: ClassWeight = (),
    ) -> Fit:
        items, kind, kernel = prepared
        names = getattr(self, "feature_names_in_", None)
        columns = None if names is None or kind != "vector" else tuple(names)
        target = "" if "novelty" in model.tasks else "y" if classes is None else "class"
        given = Arguments(items, kind, targets, classes, kernel, model, columns, weights, class_weight, target)
        most = getattr(self, "max_iter", -1)
        fit = fit_arguments(given, most_rounds=np.inf if most == -1 else most)
        if not fit.has_model:
            raise InputError(fit.message)
        if fit.status == "unconverged":
            warnings.warn(
                f"The solver stopped at max_iter={most}." if fit.interrupted else fit.message,
                ConvergenceWarning,
                stacklevel=3,
            )
        return fit

    def _items(self, X: Any) -> Any:
        """New points, as the fit takes them."""
        check_is_fitted(self)
        X = self._validated(X, reset=False)
        return _dense(X if self._given_points is None else self._checked_similarities(X, self._given_points))

    def _refuse_kernel_values(self) -> None:
        defaults = inspect.signature(type(self)).parameters
        for name in ("gamma", "degree", "coef0"):
            if (value := getattr(self, name)) != defaults[name].default:
                raise InputError(f"{name}={value!r:.40} cannot be honoured: a ke kernel holds its own values.")


def gap_of(*fits: Fit) -> float:
    """Not a number where the kernel is indefinite, so that nothing is proved."""
    return float(np.max([np.nan if fit.gap is None else fit.gap for fit in fits]))


def _dense(values: Any) -> Any:
    return values.toarray() if is_sparse(values) else values
