"""Arrays, lists and data frames, turned into checked items and targets."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from kernel_explorer.api.pictures import flattened
from kernel_explorer.api.sparse_points import gamma_by_rule
from kernel_explorer.arrays import Array, distinct_values
from kernel_explorer.datasets.dataset import MATRIX_ROUNDING, Kind, label_order, looks_continuous, matrix_items
from kernel_explorer.datasets.pixels import PixelShape, check_pixels
from kernel_explorer.errors import MAX_MAGNITUDE, MAX_POINTS, InputError, check_count, check_size, most_classes
from kernel_explorer.kernels import (
    GAMMA_RULES,
    RBF,
    Graph,
    Kernel,
    default_kernel_name,
    parse_kernel,
)
from kernel_explorer.kernels.packed_rows import packed
from kernel_explorer.kernels.precomputed import asymmetry
from kernel_explorer.kernels.sparse_vectors import OnSparseRows, suits_sparse_rows
from kernel_explorer.models import DEFAULT_MODELS, Model
from kernel_explorer.models.fitting.columns import Names, by_name, column_names, reordered, row_names
from kernel_explorer.models.fitting.weights import ClassWeight, checked_class_weight, checked_weights, loss_weights
from kernel_explorer.optional_scipy import is_sparse

_STRETCH = 32_768  # numbers that are still in the cache when they have been copied
_DENSE_COLUMNS = 1_000  # beyond which a sparse X stays sparse


@dataclass(frozen=True, eq=False)
class Arguments:
    items: Array
    kind: Kind  # of X. The items of a sparse X may be packed rows, and then the kernel is an OnSparseRows
    targets: Array
    classes: Array | None  # the distinct labels in order; None for regression
    kernel: Kernel
    model: Model
    columns: Names | None  # where X is a data frame
    sample_weight: Array | None
    class_weight: ClassWeight
    target: str  # its name; empty where there is no y
    pixel_shape: PixelShape | None = None
    names: Array | None = None  # of the points


class _Defaults(Mapping[str, float]):
    """The rules for γ take a pass over the points, so each is worked out only if a kernel asks for it."""

    def __init__(self, items: Any, kind: Kind, weights: Array | None) -> None:
        self.points, self.weights = items if kind == "vector" else items[:0], weights

    def __getitem__(self, name: str) -> float:
        if name not in ("gamma", *GAMMA_RULES):
            raise KeyError(name)
        if not self.points.shape[0]:
            return 1.0
        return gamma_by_rule(name, self.points, self.weights)

    def __iter__(self) -> Iterator[str]:
        return iter(["gamma", *GAMMA_RULES])

    def __len__(self) -> int:
        return 1 + len(GAMMA_RULES)


def checked(
    X: Any,
    y: Any,
    kernel: Kernel | str | None,
    model: Model | None,
    task: str | None,
    sample_weight: Any = None,
    class_weight: Any = None,
    pixels: Any = None,
) -> Arguments:
    _check_types(kernel, model, task)
    X, shape = flattened(X, pixels)
    points = _sparse_points(X, kernel, sample_weight) or _points(X, kernel, sample_weight)
    items, kind, columns, weights, kernel = points
    if shape:
        check_pixels(shape, width_of(items, kind, kernel))
    if y is None and not (model and "novelty" in model.tasks):
        raise InputError("y is missing: only ke.OneClass learns without labels.")
    targets = np.zeros(len(items), int) if y is None else _targets(y, len(items))
    _check_row_order(X, y, sample_weight)
    classes = _classes(targets, model, task, most_classes(shape is not None or task is not None))
    model = model or DEFAULT_MODELS["regression" if classes is None else "classification"]()
    targets = targets if classes is not None else _numbers(targets, "y")
    if class_weight is not None and (classes is None or "novelty" in model.tasks):
        raise InputError(f"class_weight needs classes, and the {model.title} here has none. Use sample_weight.")
    by_class = checked_class_weight(class_weight, {} if classes is None else {each: each for each in classes.tolist()})
    if (combined := loss_weights(targets, classes, weights, by_class)) is not None:
        if not model.takes_weights:
            raise InputError(f"{model.title} takes no sample_weight or class_weight.")
        if classes is not None and not combined.all():
            classes = classes[np.isin(classes, targets[combined > 0])]
    target = "" if y is None else str(getattr(y, "name", None) or ("y" if classes is None else "class"))
    model = model.suited(model.unit(targets, weights))
    return Arguments(
        items, kind, targets, classes, kernel, model, columns, weights, by_class, target, shape, point_names(X)
    )


def width_of(items: Array, kind: Kind, kernel: Kernel) -> int:
    """How many features the points have."""
    if kind != "vector":
        return 0
    return kernel.width if isinstance(kernel, OnSparseRows) else int(items.shape[1])


def point_names(X: Any) -> Array | None:
    """The index of a data frame or a series, if that holds words."""
    index = getattr(X, "index", None)
    if not np.iterable(index) or not all(isinstance(name, str) for name in index):
        return None
    return np.array(list(index), object)


class _Points(NamedTuple):
    items: Array
    kind: Kind
    columns: Names | None
    weights: Array | None
    kernel: Kernel


def _points(X: Any, kernel: Kernel | str | None, sample_weight: Any) -> _Points:
    (items, kind), columns = items_of(X), column_names(X)
    weights = None if sample_weight is None else checked_weights(sample_weight, len(items))
    kernel = _kernel_for(kernel, items, kind, weights)
    if kernel.domain == "matrix" and kind == "vector":
        if reordered(columns, row_names(X)):  # column i must be the point of row i
            columns = row_names(X)
            items = _numbers(by_name(X, columns), "X")
        items, kind = checked_matrix(items), "matrix"
    if kind == "vector":
        check_size(*items.shape)
    if kernel.domain != kind:
        raise InputError(f"The {kernel.title} kernel compares {kernel.domain} items, but X holds {kind} items.")
    return _Points(items, kind, columns, weights, kernel)


def _sparse_points(X: Any, kernel: Kernel | str | None, sample_weight: Any) -> _Points | None:
    """A wide sparse X stays sparse, if the kernel allows."""
    if not (is_sparse(X) and X.ndim == 2 and X.shape[1] > _DENSE_COLUMNS):
        return None
    check_count(X.shape[0], MAX_POINTS, "points")
    items, weights = packed(X), None if sample_weight is None else checked_weights(sample_weight, X.shape[0])
    kernel = _kernel_for(kernel, X, "vector", weights)
    if not suits_sparse_rows(kernel):
        return None
    return _Points(items, "vector", None, weights, OnSparseRows(kernel, X.shape[1]))


def _check_types(kernel: Any, model: Any, task: Any) -> None:
    if model is not None and not isinstance(model, Model):
        if hasattr(model, "get_params"):
            raise InputError(f"{type(model).__name__} here is an estimator: call its own fit(X, y), or pass ke.SVC().")
        raise InputError(f"model must be a model such as ke.SVC(C=1.0), not {model!r:.60}.")
    if kernel is not None and not isinstance(kernel, Kernel | str):
        raise InputError(f"kernel must be a kernel such as ke.RBF(gamma=1.0), or an expression, not {kernel!r:.60}.")
    if task not in (None, "classification", "regression"):
        raise InputError(f"task must be 'classification' or 'regression', not {task!r:.60}.")


def _kernel_for(kernel: Kernel | str | None, items: Any, kind: Kind, weights: Array | None) -> Kernel:
    """The kernel that was given, with the defaults that suit these items for whatever was left out."""
    if isinstance(kernel, Kernel):
        return kernel
    defaults = _Defaults(items, kind, weights)
    if kernel is None and kind == "vector":
        return RBF(defaults["gamma"])
    return parse_kernel(default_kernel_name(kind) if kernel is None else kernel, defaults)


def _check_row_order(X: Any, y: Any, sample_weight: Any) -> None:
    for name, values in (("y", y), ("sample_weight", sample_weight)):
        if reordered(row_names(X), row_names(values)):
            raise InputError(
                f"X and {name} have the same index in different orders."
                f" Pass {name}.loc[X.index] to pair them by index, or {name}.to_numpy() to pair them by position."
            )


def _array(values: Any, name: str) -> Array:
    if is_sparse(values):  # checked while it is still small
        check_count(values.shape[0], MAX_POINTS, "points")
        if values.shape[-1] != values.shape[0]:
            check_size(values.shape[0], values.shape[-1])
        values = values.toarray()
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"The rows of {name} differ in length.") from None
    if array.ndim == 0:
        raise InputError(f"{name} must be an array, a list or a data frame, not {type(values).__name__}.")
    check_count(len(array), MAX_POINTS, "points")
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked values. Drop those rows first.")
    return array


def items_of(X: Any) -> tuple[Array, Kind]:
    array = _array(X, "X")
    if array.ndim == 1 and len(array) and array.dtype.kind in "OUT":
        entries = list(X)
        for cls, kind in ((str, "text"), (Graph, "graph")):
            if all(isinstance(entry, cls) for entry in entries):
                return np.fromiter(entries, object, len(entries)), kind  # type: ignore[return-value]
    if array.ndim > 2 or array.shape[1:] == (0,):
        raise InputError(f"X must have a row per point and a column per feature, not the shape {array.shape}.")
    return _numbers(array[:, None] if array.ndim == 1 else array, "X", column_names(X)), "vector"


def _numbers(array: Array, name: str, columns: Names | None = None) -> Array:
    def place(index: tuple[int, ...]) -> str:
        column = "" if len(index) == 1 else f", column {index[1] if columns is None else repr(columns[index[1]])}"
        return f"row {index[0]}{column}"

    if array.dtype.kind in "cmM":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}.")
    try:
        values, squares = _copied(array)
    except (TypeError, ValueError, OverflowError):
        for index, value in np.ndenumerate(array):
            try:
                float(value)
            except (TypeError, ValueError, OverflowError):
                raise InputError(f"{name} must hold numbers, but has {str(value)[:40]!r} at {place(index)}.") from None
        raise
    if not (squares < MAX_MAGNITUDE**2 / 2 or np.abs(values).max() <= MAX_MAGNITUDE):
        index = tuple(np.argwhere(~(np.abs(values) <= MAX_MAGNITUDE))[0].tolist())
        what = "a missing value (NaN)" if np.isnan(values[index]) else f"an infinite or huge value, {values[index]:g},"
        raise InputError(f"{name} has {what} at {place(index)}.")
    return values


def _copied(array: Array) -> tuple[Array, float]:
    """A copy in float64, and the sum of its squares, which shows in one pass that no value is missing or huge."""
    if array.size <= _STRETCH or not array.flags.c_contiguous:
        values = np.array(array, dtype=float, order="C")
        return values, _squares(values)
    values, squares = np.empty(array.shape), 0.0
    for i in range(0, array.size, _STRETCH):
        part = values.reshape(-1)[i : i + _STRETCH]
        part[:] = array.reshape(-1)[i : i + _STRETCH]
        squares += _squares(part)
    return values, squares


def checked_matrix(gram: Array) -> Array:
    if gram.shape[0] != gram.shape[1]:
        raise InputError(f"A precomputed kernel needs a square matrix, not {gram.shape[0]} × {gram.shape[1]}.")
    if (uneven := asymmetry(lambda rows, columns: gram[rows, columns], len(gram))) > MATRIX_ROUNDING:
        raise InputError("A precomputed kernel needs a symmetric matrix.")
    return matrix_items(gram) if uneven else np.column_stack([np.arange(len(gram)), gram])


def _targets(y: Any, count: int) -> Array:
    targets = _array(y, "y")
    if targets.dtype.kind == "U" and not isinstance(y, np.ndarray):  # NumPy would turn a NaN among text into "nan"
        targets = np.array(y, object)
    targets = targets[:, 0] if targets.shape[1:] == (1,) else targets
    if targets.ndim != 1:
        raise InputError(f"y must have one value per point, not the shape {targets.shape}.")
    if len(targets) != count:
        raise InputError(f"X has {count:,} rows but y has {len(targets):,}.")
    if targets.dtype.kind == "O":
        for row, label in enumerate(targets):
            if label is None or (not isinstance(label, str) and str(label) in ("nan", "<NA>", "NaT")):
                raise InputError(f"y has a missing value at row {row}.")
        targets = np.array(targets.tolist())
        targets = targets.astype(str) if targets.dtype.kind == "O" else targets
    return _numbers(targets, "y") if targets.dtype.kind in "fc" else targets.copy()


def _classes(targets: Array, model: Model | None, task: str | None, most: int) -> Array | None:
    if model and task and task not in model.tasks:
        raise InputError(f"The {model.title} model does not do {task}.")
    tasks, distinct, numeric = model.tasks if model else (), distinct_values(targets), targets.dtype.kind in "biuf"
    undecided = task is None and numeric and tasks != ("classification",)
    continuous = undecided and looks_continuous(distinct, prefer_regression="regression" in tasks)
    if continuous and "regression" not in tasks and len(distinct) <= most:  # pictures may have many numbered classes
        continuous = bool((distinct != np.round(distinct)).any())
    if continuous or task == "regression" or tasks == ("regression",):
        return None
    if len(distinct) > most:  # unasked, so many are likely a mistake
        hint = " For a continuous target use ke.SVR or ke.Ridge." if numeric else ""
        if len(distinct) <= most_classes(pictures=True):
            hint += f" With pixels, or task='classification', there may be {most_classes(pictures=True)}."
        raise InputError(f"y has {len(distinct):,} classes, more than the limit of {most}.{hint}")
    return distinct if numeric else distinct[label_order([str(label) for label in distinct])]


def _squares(values: Array) -> float:
    """Not by BLAS, whose threads would wake for it, and then spin for a tenth of a second beside the solver's."""
    return float(np.einsum("i,i", values.ravel("K"), values.ravel("K")))
