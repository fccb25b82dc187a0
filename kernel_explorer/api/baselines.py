"""Any scikit-learn estimator as a baseline in Compare. Only its `fit` and `predict` are used."""

import copy
import inspect
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from kernel_explorer.api.estimators import is_estimator
from kernel_explorer.api.pipelines import first_line, transformed
from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import label_text
from kernel_explorer.errors import InputError, check_count
from kernel_explorer.models.fitting.columns import Names, column_names
from kernel_explorer.optional_scipy import is_sparse
from kernel_explorer.scene.scene import Scene

_MOST_BASELINES = 15
_LONGEST_TITLE = 48  # characters
_KINDS = {"classification": "classifier", "regression": "regressor"}


@dataclass(frozen=True, eq=False)
class Examples:
    """A scene's points, as a baseline is given them. The scene's test points follow its training points."""

    train: Any
    labels: Array
    test: Any
    from_canvas: Callable[[Array], Any] | None  # turns places into such points, where each place stands for one
    pairwise: bool = False  # whether they are rows of similarities, with a column for each training point


class EstimatorBaseline:
    """It fits copies, so the user's estimator stays as it was."""

    def __init__(self, name: str, estimator: Any, examples: Examples, scene: Scene) -> None:
        if isinstance(estimator, type) or not (is_estimator(estimator) and hasattr(estimator, "predict")):
            raise InputError(
                f"A baseline must be an estimator that predicts, such as DecisionTreeClassifier(), not {name}."
            )
        if (kind := _kind_of(estimator)) not in (None, _KINDS[scene.task]):
            raise InputError(f"The baseline {name} is a {kind}, but this is {scene.task}: give a {_KINDS[scene.task]}.")
        self._name, self._estimator, self._examples = name, estimator, examples
        self._scene = scene  # whose classes still go by their labels, whatever a figure calls them
        self._weights = scene.data.train_weights
        self._weight_option = None if self._weights is None else _weight_option(estimator)
        self._fits: dict[bytes, Any] = {}
        self.title = f"{name}, unweighted" if self._weights is not None and not self._weight_option else name
        self.drawable = examples.from_canvas is not None
        self._fitted(scene.counted_rows)

    def at_rows(self, scene: Scene, learned: Array, asked: Array) -> Array:
        examples, count = self._examples, len(self._examples.labels)
        found = np.empty(len(asked), scene.targets.dtype)
        for points, among, first in ((examples.train, asked < count, 0), (examples.test, asked >= count, count)):
            if among.any():
                found[among] = self._predict(
                    scene, learned, self._rows(points, asked[among] - first, learned), among.sum()
                )
        return found

    def at_places(self, scene: Scene, places: Array) -> Array:
        assert self._examples.from_canvas
        return self._predict(scene, scene.counted_rows, self._examples.from_canvas(places), len(places))

    def _rows(self, points: Any, rows: Array, learned: Array) -> Any:
        return points[np.ix_(rows, learned)] if self._examples.pairwise else rows_of(points, rows)

    def _fitted(self, rows: Array) -> Any:
        if (key := rows.tobytes()) not in self._fits:
            estimator, examples, options = self._estimator, self._examples, {}
            if self._weight_option and self._weights is not None:
                options[self._weight_option] = self._weights[rows]
            try:
                fresh = (
                    estimator.__sklearn_clone__()
                    if hasattr(estimator, "__sklearn_clone__")
                    else copy.deepcopy(estimator)
                )
                fresh.fit(self._rows(examples.train, rows, rows), examples.labels[rows], **options)
            except Exception as reason:
                raise InputError(f"The baseline {self._name} could not be fitted: {first_line(reason)}") from reason
            self._fits[key] = fresh
        return self._fits[key]

    def _predict(self, scene: Scene, learned: Array, points: Any, count: int) -> Array:
        fitted = self._fitted(learned)
        try:
            found = np.ravel(fitted.predict(points))
            if len(found) != count:
                raise ValueError(f"it gave {len(found):,} answers for {count:,} points.")
            return _values(found) if scene.classes is None else _classes(found, self._scene)
        except Exception as reason:
            raise InputError(f"The baseline {self._name} could not predict: {first_line(reason)}") from reason


def baselines_of(given: Any, examples: Examples, scene: Scene) -> tuple[EstimatorBaseline, ...]:
    """From one estimator, a list of them, or a dict from titles to estimators."""
    if isinstance(given, Mapping):
        names, estimators = list(map(str, given)), list(given.values())
    else:
        estimators = list(given) if isinstance(given, list | tuple) else [given]
        names = [_title(each) for each in estimators]
        names = [
            f"{name} {names[: i + 1].count(name)}" if names.count(name) > 1 else name for i, name in enumerate(names)
        ]
    check_count(len(estimators), _MOST_BASELINES, "baselines")
    return tuple(EstimatorBaseline(name, each, examples, scene) for name, each in zip(names, estimators, strict=True))


def rows_of(points: Any, rows: Array) -> Any:
    if hasattr(points, "iloc"):
        return points.iloc[rows]
    if isinstance(points, list | tuple):
        return [points[row] for row in rows]
    if is_sparse(points):
        return points.tocsr()[rows]
    return points.take(rows) if hasattr(type(points), "column_names") else points[rows]  # Arrow has its own way


def as_table(items: Array, columns: Names | None) -> Any:
    """Points that were once a data frame become one again, so that a baseline can pick their columns by name."""
    named = columns is not None and items.ndim == 2 and columns != tuple(map(str, range(len(columns))))
    for library in ("pandas", "polars") if named and len(set(columns or ())) == items.shape[1] else ():
        if library in sys.modules:
            return sys.modules[library].DataFrame(dict(zip(columns or (), items.T, strict=True)))
    return items


def way_back(X: Any, steps: list[Any], shown: Array) -> Callable[[Array], Any] | None:
    """From places among the `shown` points to points like X, if the steps that made them are an affine map.

    Otherwise a place may stand for many points, and a baseline has no true picture.
    """
    if shown.ndim != 2 or shown.shape[1] > 2 or np.shape(X) != shown.shape or is_sparse(X):
        return None
    columns = column_names(X)
    if not steps:
        return lambda places: as_table(places, columns)
    try:
        points = np.asarray(X, float)
    except (TypeError, ValueError):
        return None
    whole = np.isfinite(points).all(axis=1)
    if whole.sum() <= shown.shape[1]:
        return None
    middle, centre, size = shown[whole].mean(axis=0), points[whole].mean(axis=0), np.ptp(shown, axis=0)
    matrix = np.linalg.lstsq(shown[whole] - middle, points[whole] - centre, rcond=None)[0]

    def back(places: Array) -> Any:
        return as_table((places - middle) @ matrix + centre, columns)

    probes = np.vstack([shown[:500], middle + size * np.random.default_rng(0).uniform(-3, 3, (200, len(size)))])
    try:
        again = np.asarray(transformed(steps, back(probes)), float)
    except (TypeError, ValueError):
        return None
    return back if again.shape == probes.shape and (np.abs(again - probes) <= 1e-5 * size).all() else None


def _values(found: Array) -> Array:
    if not np.isfinite(values := found.astype(float)).all():
        raise ValueError("some of its values are not finite.")
    return values


def _classes(found: Array, scene: Scene) -> Array:
    labels, places = np.unique(found, return_inverse=True)
    names, known = [label_text(label) for label in labels.tolist()], scene.class_names
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"{unknown[0]!r:.40} is not one of the classes.")
    return np.array([scene.data.classes.index(name) for name in names], np.intp)[places]


def _kind_of(estimator: Any) -> str | None:
    """Whether it says that it is a classifier, a regressor, a clusterer or something else."""
    try:
        kind = estimator.__sklearn_tags__().estimator_type
    except AttributeError:
        kind = getattr(estimator, "_estimator_type", None)
    return kind.replace("_", " ") if kind else None


def _weight_option(estimator: Any) -> str | None:
    """The name under which its `fit` takes the points' weights."""
    if hasattr(estimator, "steps"):
        name, last = estimator.steps[-1]
        return f"{name}__{option}" if (option := _weight_option(last)) else None
    if hasattr(estimator, "refit") and hasattr(estimator, "estimator"):
        return _weight_option(estimator.estimator)
    return "sample_weight" if "sample_weight" in inspect.signature(estimator.fit).parameters else None


def _title(estimator: Any) -> str:
    if not isinstance(estimator, type) and hasattr(estimator, "steps"):
        *before, last = [step for _, step in estimator.steps if step not in (None, "passthrough")] or [None]
        after = ", ".join(type(step).__name__ for step in before)
        return f"{_title(last)} after {after}" if before else _title(last)
    text = " ".join(repr(estimator).split()).removesuffix("()")
    return text if len(text) <= _LONGEST_TITLE or isinstance(estimator, type) else type(estimator).__name__
