"""What the estimators share: scikit-learn's conventions for input, on either side of our fit."""

import inspect
import warnings
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from kernel_explorer.api.arguments import Arguments, checked_matrix, items_of
from kernel_explorer.api.estimators import PICKLED, gamma_of, kernel_of
from kernel_explorer.api.fitting import fit_arguments
from kernel_explorer.api.sparse_points import is_mostly_zeros
from kernel_explorer.arrays import Array
from kernel_explorer.errors import MAX_POINTS, MAX_VALUES, InputError, check_count
from kernel_explorer.kernels import Kernel, Precomputed
from kernel_explorer.kernels.packed_rows import packed
from kernel_explorer.kernels.sparse_vectors import OnSparseRows, suits_sparse_rows
from kernel_explorer.models import ClassWeight, Fit, Model
from kernel_explorer.models.fitting.columns import only_column
from kernel_explorer.models.fitting.new_points import real_numbers
from kernel_explorer.optional_scipy import is_sparse

_DENSE_PIECE = 2_000_000  # numbers


class Training(NamedTuple):
    """The training points and the kernel, as our fit takes them."""

    items: Array
    kind: Any
    kernel: Kernel


class KernelEstimator(BaseEstimator):
    """A fitted one has `fit_`, as `ke.fit` would give it, and `gap_`, the relative duality gap that proves it.

    A pickle holds only what prediction needs. What can be made from that is made again when it is loaded.
    """

    kernel_names: ClassVar[tuple[str, ...]]
    kernel: Any
    _kernel: Kernel  # as the fit adapted it to the training points
    _given_points: Any  # those with which a kernel that is a function compares new ones
    _source: Fit | Arguments  # of `fit_`. Arguments are fitted when it is first asked for.
    _not_pickled: ClassVar[tuple[str, ...]]
    _function_takes_any_table: ClassVar[bool] = False  # as in scikit-learn's SVMs, but not in its KernelRidge

    @property
    def fit_(self) -> Fit:
        check_is_fitted(self)
        if "_source" not in vars(self):
            raise AttributeError(PICKLED)
        if isinstance(self._source, Arguments):
            self._source = self._fit(self._source)
        return self._source

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name not in self._not_pickled}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "fit_" in state:
            raise InputError("This estimator was pickled by Kernel Explorer 1.6.0 or earlier. Fit it again.")
        super().__setstate__(state)
        if "gap_" in state:
            self._prepare_to_predict()

    def __sklearn_is_fitted__(self) -> bool:
        return "gap_" in vars(self)

    def _prepare_to_predict(self) -> None:
        """Makes, from what is pickled, whatever else prediction needs."""
        raise NotImplementedError

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel in ("precomputed", Precomputed())
        tags.input_tags.sparse = True
        return tags

    def _similarities(self, A: Any, B: Any) -> Any:
        """For a kernel that is not one of ours."""
        return self.kernel(A, B)

    def _checked_similarities(self, A: Any, B: Any) -> Array:
        matrix, shape = real_numbers(self._similarities(A, B)), (shape_of(A)[0], shape_of(B)[0])
        if matrix.shape != shape:
            raise InputError(
                f"The kernel must return a matrix of shape {shape}, with a value for each pair of points,"
                f" not {matrix.shape}."
            )
        return matrix

    def _validated(self, X: Any, y: Any = "no_validation", **options: Any) -> Any:
        """X, or X and y. Texts, graphs and whatever a function compares are not turned into an array of floats."""
        if isinstance(self.kernel, Kernel) and self.kernel.domain in ("text", "graph"):
            X, kind = items_of(only_column(X))
            self.kernel.require(kind)
        elif not self._goes_to_function_as_given(X):
            return validate_data(self, _with_repeats_added(X), y, accept_sparse="csr", dtype=np.float64, **options)
        if isinstance(y, str):
            return X
        y = validate_data(self, y=y, **options)
        check_consistent_length(range(shape_of(X)[0]), y)
        return X, y

    def _goes_to_function_as_given(self, X: Any) -> bool:
        """A sparse X never does, since some of its formats cannot give their rows."""
        if isinstance(self.kernel, Kernel) or not callable(self.kernel) or is_sparse(X):
            return False
        return self._function_takes_any_table or len(shape_of(X)) == 1

    def _learn_kernel(self, X: Any) -> Training:
        if not (callable(self.kernel) or (isinstance(self.kernel, str) and self.kernel in self.kernel_names)):
            names = ", ".join(map(repr, self.kernel_names))
            raise InputError(f"kernel must be one of {names}, a function or a ke kernel, not {self.kernel!r:.40}.")
        if isinstance(self.kernel, Kernel):
            self._refuse_kernel_values()
        check_count(shape_of(X)[0], MAX_POINTS, "points")
        kernel = kernel_of(self, 1.0)
        self._given_points = X if kernel is None else None
        if kernel is None or kernel.domain == "matrix":
            matrix = self._checked_similarities(X, X) if kernel is None else X
            return Training(checked_matrix(np.asarray(dense(matrix), float)), "matrix", Precomputed())
        stays_sparse = is_mostly_zeros(X) and suits_sparse_rows(kernel)
        if not stays_sparse:
            check_count(int(np.prod(X.shape)), MAX_VALUES, "numbers in X")
        items = packed(X) if stays_sparse else np.array(dense(X), order="C")
        if isinstance(self.kernel, str):
            self._gamma = gamma_of(self, X if stays_sparse else items)
            kernel = kernel_of(self, self._gamma) or kernel
        return Training(items, kernel.domain, OnSparseRows(kernel, X.shape[1]) if stays_sparse else kernel)

    def _arguments(
        self,
        training: Training,
        model: Model,
        targets: Array,
        classes: Array | None,
        weights: Array | None,
        class_weight: ClassWeight = (),
    ) -> Arguments:
        items, kind, kernel = training
        names = getattr(self, "feature_names_in_", None)
        columns = None if names is None or kind != "vector" else tuple(names)
        target = "" if "novelty" in model.tasks else "y" if classes is None else "class"
        return Arguments(items, kind, targets, classes, kernel, model, columns, weights, class_weight, target)

    def _fit(self, given: Arguments) -> Fit:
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

    def _new_points(self, X: Any) -> Any:
        check_is_fitted(self)
        return self._validated(X, reset=False)

    def _items(self, X: Any, kernel: Kernel) -> Array:
        """Validated points, as this kernel takes them. For a given matrix, that is their similarities."""
        if isinstance(kernel, OnSparseRows):
            return kernel.items_of(X)
        return np.asarray(dense(X) if self._given_points is None else self._checked_similarities(X, self._given_points))

    def _item_pieces(self, X: Any, kernel: Kernel) -> Iterator[Array]:
        """The same. Where a sparse X must be made dense, only a few rows are at a time."""
        if not is_sparse(X) or isinstance(kernel, OnSparseRows) or self._given_points is not None:
            yield self._items(X, kernel)
            return
        step = 1 + _DENSE_PIECE // X.shape[1]
        for first in range(0, X.shape[0], step):
            yield self._items(X[first : first + step], kernel)

    def _refuse_kernel_values(self) -> None:
        defaults = inspect.signature(type(self)).parameters
        for name in ("gamma", "degree", "coef0"):
            if (value := getattr(self, name)) != defaults[name].default:
                raise InputError(f"{name}={value!r:.40} cannot be honoured: a ke kernel holds its own values.")


def gap_of(fit: Fit) -> float:
    """Not a number where nothing is proved, as for an indefinite kernel."""
    return np.nan if fit.gap is None else float(fit.gap)


def centres_of(points: Any, kernel: Kernel) -> Array:
    """Training points as items. Compiled loops need them writable, which a memory map may not be."""
    return packed(points) if isinstance(kernel, OnSparseRows) else np.require(dense(points), None, ["C", "W", "E"])


def dense(values: Any) -> Any:
    return values.toarray() if is_sparse(values) else values


def _with_repeats_added(X: Any) -> Any:
    """A sparse matrix may list an entry more than once, which scikit-learn's kernels get wrong."""
    if is_sparse(X) and not getattr(X, "has_canonical_format", True):
        X = X.copy()
        X.sum_duplicates()
    return X


def shape_of(X: Any) -> tuple[int, ...]:
    """Items that make no array, such as lists of several lengths, count as one column."""
    try:
        return np.shape(X)
    except ValueError:
        return (len(X),)
