"""Items with their labels or target values, as one immutable value."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from kernel_explorer.arrays import Array, check_weights, frozen, variances
from kernel_explorer.datasets.gaps import filled
from kernel_explorer.datasets.pixels import PixelShape, check_pixels, pixel_names
from kernel_explorer.errors import MAX_CLASSES, MAX_MAGNITUDE, InputError, check_count, check_size, most_classes

Kind = Literal["vector", "text", "graph", "matrix"]
Task = Literal["classification", "regression"]

MATRIX_ROUNDING = 1e-6  # of a given matrix's largest entry: what single precision or six printed digits can leave
LAST_DIGITS = 1e-10  # of a column's largest value: another machine may generate the same points so differently


@dataclass(frozen=True)
class Level:
    """A feature that is 1 where a column has this value, and else 0."""

    feature: str
    column: str
    value: str | None  # None where the column has no value


@dataclass(frozen=True)
class Sample:
    """Some cells of a column as its file spelt them, and what they were read as."""

    column: str
    cells: tuple[str, ...]
    values: tuple[float, ...]
    decimal_commas: bool  # whether the file proved that it uses them


@dataclass(frozen=True, eq=False)
class Dataset:
    """What `items` holds depends on `kind`:

    - vector: floats, a row per point and a column per feature;
    - text, graph: a one-dimensional object array of `str` or of `Graph`;
    - matrix: floats, row i being i followed by row i of a given Gram matrix, so that any subset of the rows still
      knows its columns.
    """

    items: Array
    targets: Array  # an index into `classes`, or the value to regress on where `classes` is empty
    classes: tuple[str, ...] = ()  # a class keeps its index, and so its colour, even when it has no points left
    features: tuple[str, ...] = ()  # one name per column of a vector; the column's name for text
    target: str = "class"  # empty for points without labels, which are all of one class
    kind: Kind = "vector"
    test: Array = field(default_factory=lambda: np.zeros(0, bool))  # held-out points; none if left empty
    ids: Array = field(default_factory=lambda: np.zeros(0, int))  # ascending and stable under edits; 0… if left empty
    name: str = ""
    skipped_rows: int = 0
    file_columns: tuple[str, ...] = ()  # every column of the table it came from, to place those of a test file
    dates: tuple[str, ...] = ()  # the features whose values are days since 1970-01-01
    levels: tuple[Level, ...] = ()  # the features that one-hot encode a column of categories
    samples: tuple[Sample, ...] = ()  # to read the numbers and dates of a test file alike
    weights: Array | None = None  # how many times each point counts; None where they are all 1
    renamed_from: tuple[str, ...] = ()  # where a figure calls the classes otherwise: the labels, which still order them
    pixel_shape: PixelShape | None = None  # where the features are the pixels of a picture
    portraits: Array | None = None  # (n, height, width): the pictures, where a pipeline has made other features of them
    names: Array | None = None  # what each point is called, such as a passenger's name or a picture's file; may be ""
    gaps: Array | None = None  # a mask of `items`: the values that were missing. They are filled afresh for each `test`
    times: Array | None = None  # each point's date in days since 1970-01-01, or NaN, even where it is no feature

    def __post_init__(self) -> None:
        n = len(self.items)
        numeric = self.kind in ("vector", "matrix")
        for name, value in {
            "items": frozen(self.items, float if numeric else object),
            "targets": frozen(self.targets, np.intp if self.classes else float),
            "test": frozen(self.test if len(self.test) else np.zeros(n), bool),
            "ids": frozen(self.ids if len(self.ids) else np.arange(n), np.int64),
        }.items():
            if len(value) != n:
                raise InputError(f"There are {n:,} points but {len(value):,} {name}.")
            object.__setattr__(self, name, value)
        self._settle_optional_arrays()
        self._settle_features()
        check_size(n, self.dimension)
        check_count(len(self.classes), most_classes(bool(self.pixel_shape) and self.dimension > 2), "classes")
        for values in (self.items, self.targets) if numeric else (self.targets,):
            if not (np.abs(values) <= MAX_MAGNITUDE).all():
                raise InputError(f"Every value must be a finite number, no larger than {MAX_MAGNITUDE:g}.")

    def _settle_optional_arrays(self) -> None:
        for name, dtype in (("weights", float), ("names", object), ("times", float), ("portraits", float)):
            if (given := getattr(self, name)) is not None:
                if len(values := frozen(given, dtype)) != len(self):
                    raise InputError(f"There are {len(self):,} points but {len(values):,} {name}.")
                object.__setattr__(self, name, values)
        if self.weights is not None:
            check_weights(self.weights, "A weight")
            object.__setattr__(self, "weights", None if (self.weights == 1).all() else self.weights)
        if self.gaps is not None:
            object.__setattr__(self, "gaps", frozen(self.gaps, bool) if self.gaps.any() else None)
        if self.gaps is not None:
            object.__setattr__(self, "items", frozen(filled(self.items, self.gaps, self.train), float))

    def _settle_features(self) -> None:
        if shape := self.pixel_shape:
            check_pixels(shape, self.dimension)
        if self.kind == "vector" and not self.features:
            numbered = ("x",) if self.dimension == 1 else tuple(f"x{i + 1}" for i in range(self.dimension))
            object.__setattr__(self, "features", pixel_names(shape) if shape else numbered)

    def __len__(self) -> int:
        return len(self.items)

    @property
    def dimension(self) -> int:
        """The number of coordinates; 0 for items that have none."""
        return int(self.items.shape[1]) if self.kind == "vector" else 0

    @property
    def labelled(self) -> bool:
        """Whether the points have classes or target values of their own."""
        return bool(self.target)

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    @property
    def columns(self) -> tuple[str, ...]:
        """The features, with those that encode one column of categories under that column's name."""
        encoded = {level.feature: level.column for level in self.levels}
        return tuple(dict.fromkeys(encoded.get(name, name) for name in self.features)) if encoded else self.features

    @cached_property
    def train(self) -> Array:
        """The rows that a model may learn from."""
        return np.flatnonzero(~self.test)

    @cached_property
    def unfilled(self) -> Array:
        """`items`, with NaN in each gap."""
        return self.items if self.gaps is None else np.where(self.gaps, np.nan, self.items)

    @property
    def gap_count(self) -> int:
        return 0 if self.gaps is None else int(self.gaps.sum())

    @cached_property
    def chronology(self) -> Array | None:
        """Each point's date: the first date feature, or else `times`. None where the dates tell no points apart.

        A point without a date counts as earlier than all the others.
        """
        column = next((i for i, name in enumerate(self.features) if name in self.dates), None)
        times = self.times if column is None else self.unfilled[:, column]
        if times is None:
            return None
        unknown = np.isnan(times)
        return np.where(unknown, -np.inf, times) if len(np.unique(times[~unknown])) > 1 else None

    @property
    def moments(self) -> Array:
        """What orders the points in time: their dates if they have any, or else their rows."""
        return np.arange(len(self)) if self.chronology is None else self.chronology

    @cached_property
    def total_variance(self) -> float:
        """The sum of the features' variances, over up to a few thousand of the points."""
        sample = self.items[:: 1 + len(self) // 2_000]
        return float(variances(sample, None).sum()) if self.dimension and len(self) > 1 else 0.0

    @cached_property
    def value_range(self) -> tuple[float, float]:
        """The least and the greatest of all the pixels, which are shown as black and white."""
        pixels = self.items if self.portraits is None else self.portraits
        return (float(pixels.min()), float(pixels.max())) if pixels.size else (0.0, 1.0)

    @property
    def labels(self) -> Array:
        """Each point's label as text, or its target value."""
        return np.array(self.classes)[self.targets] if self.classes else self.targets

    @property
    def class_order(self) -> list[int]:
        return label_order(self.renamed_from or self.classes)

    @property
    def class_values(self) -> list[float] | None:
        return label_values(self.renamed_from or self.classes)

    @property
    def all_weights(self) -> Array:
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def train_weights(self) -> Array | None:
        return None if self.weights is None else self.weights[self.train]

    def with_points(self, items: Array, targets: Array, test: bool) -> "Dataset":
        """The data set with these points added, each with weight 1."""
        return replace(
            self,
            items=np.concatenate([self.items, items]),
            targets=np.concatenate([self.targets, targets]),
            test=np.concatenate([self.test, np.full(len(items), test)]),
            weights=None if self.weights is None else np.append(self.weights, np.ones(len(items))),
            ids=np.concatenate([self.ids, self.ids.max(initial=-1) + 1 + np.arange(len(items))]),
            names=None if self.names is None else np.append(self.names, np.full(len(items), "", object)),
            gaps=None if self.gaps is None else np.concatenate([self.gaps, np.zeros(items.shape, bool)]),
            times=None if self.times is None else np.append(self.times, np.full(len(items), np.nan)),
            portraits=None if self.portraits is None else np.pad(self.portraits, ((0, len(items)), (0, 0), (0, 0))),
        )

    def take(self, rows: Array) -> "Dataset":
        """The points at these ascending rows, or under this mask."""
        weights = None if self.weights is None else self.weights[rows]
        return replace(
            self,
            items=self.items[rows],
            targets=self.targets[rows],
            test=self.test[rows],
            ids=self.ids[rows],
            weights=weights,
            names=None if self.names is None else self.names[rows],
            gaps=None if self.gaps is None else self.gaps[rows],
            times=None if self.times is None else self.times[rows],
            portraits=None if self.portraits is None else self.portraits[rows],
        )

    def take_features(self, columns: list[int]) -> "Dataset":
        """The same points with only these columns, in this order."""
        whole = columns == list(range(self.dimension))
        return replace(
            self,
            items=self.items[:, columns],
            features=tuple(self.features[i] for i in columns),
            pixel_shape=self.pixel_shape if whole else None,
            gaps=None if self.gaps is None else self.gaps[:, columns],
        )


def same_points(a: Dataset, b: Dataset) -> bool:
    pairs = (a.items, b.items), (a.targets, b.targets), (a.all_weights, b.all_weights)
    return all(x is y or (x.shape == y.shape and not _far_apart(x, y) and same_rows(x, y).all()) for x, y in pairs)


def _far_apart(a: Array, b: Array) -> bool:
    """A quick test that most edits meet: some value differs by more than the last digits of the largest."""
    return a.dtype == b.dtype == float and np.abs(a - b).max(initial=0) > LAST_DIGITS * np.abs(a).max(initial=0)


def same_rows(a: Array, b: Array) -> Array:
    """For each row of two arrays of one shape: whether they differ by no more than the last digits."""
    same = a == b
    if a.dtype == b.dtype == float and not same.all():
        size = np.maximum(a.max(axis=0), -a.min(axis=0))
        differing = ~same
        allowed = np.broadcast_to(LAST_DIGITS * size, a.shape)[differing]
        same[differing] = np.abs(a[differing] - b[differing]) <= allowed
    return same.all(axis=1) if same.ndim > 1 else same


def matrix_items(gram: Array) -> Array:
    """The items of a given Gram matrix, with any asymmetry from rounding averaged away."""
    return np.column_stack([np.arange(len(gram)), (gram + gram.T) / 2])


def label_values(labels: Iterable[str]) -> list[float] | None:
    """The labels as numbers, if all of them are."""
    try:
        values = [float(label) for label in labels]
    except ValueError:
        return None
    return values if all(map(math.isfinite, values)) else None


def label_order(labels: Sequence[str]) -> list[int]:
    """Indices that sort the labels: numerically where all are numbers. Of two classes the later is positive."""
    values = label_values(labels)
    return sorted(range(len(labels)), key=lambda i: (values[i] if values else 0.0, labels[i]))


def encode_labels(labels: Sequence[str]) -> tuple[Array, tuple[str, ...]]:
    """`targets` and `classes` for a Dataset, from one label per point."""
    distinct = list(set(labels))
    classes = tuple(distinct[i] for i in label_order(distinct))
    index = {label: i for i, label in enumerate(classes)}
    return np.array([index[label] for label in labels], dtype=np.intp), classes


def looks_continuous(values: Array, prefer_regression: bool = False) -> bool:
    """Whether numbers read as measurements rather than as class labels. Two values are always classes."""
    distinct = np.unique(values)
    fractions = bool((distinct != np.round(distinct)).any())
    return len(distinct) > 2 and (prefer_regression or fractions or len(distinct) > MAX_CLASSES)


def label_text(label: object) -> str:
    """A label from Python, as a class's name."""
    return str(int(label)) if isinstance(label, float) and label.is_integer() else str(label)
