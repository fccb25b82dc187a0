"""Seeded folds, and the score of a fit on the fold that it did not see."""

from collections.abc import Generator
from dataclasses import dataclass
from functools import cached_property, partial
from operator import attrgetter

import numpy as np

from kernel_explorer import models
from kernel_explorer.analysis.copies import shuffled_groups
from kernel_explorer.analysis.scaling import Scaler
from kernel_explorer.analysis.slices import in_slices
from kernel_explorer.arrays import Array, means
from kernel_explorer.datasets.gaps import filled
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Kernel
from kernel_explorer.kernels.pair_table import PairTable, is_worth_a_table
from kernel_explorer.kernels.tabled import TabledPoints
from kernel_explorer.models import Fit, Model
from kernel_explorer.models.fitting.weights import ClassWeight, loss_weights

_MOST_IN_OWN_TABLE = 1_000  # points, for which each fold may keep 8 MB


@dataclass(frozen=True, eq=False)
class Fold:
    """The points to learn from and the points held out, both as the model sees them."""

    items: Array
    targets: Array
    held_items: Array
    held_targets: Array
    classes: Array | None
    weights: Array | None
    held_weights: Array | None  # with those of their classes
    class_weight: ClassWeight
    scaler: Scaler
    rows: Array | None = None  # of `items` in their pool. They serve as ids, so a fit to all of it can be a start
    tabled: TabledPoints | None = None  # `items`, where their distances and dot products are kept
    held_rows: Array | None = None  # in that table, if it has the held-out points too

    def fit(self, kernel: Kernel, model: Model, start: Fit | None = None) -> Fit:
        return models.fit(
            self.items,
            self.targets,
            kernel,
            model.predictor() if kernel.always_valid else model,
            classes=self.classes,
            ids=self.rows,
            start=start,
            sample_weight=self.weights,
            class_weight=self.class_weight,
            tabled=self.tabled,
        )

    def fitting(self, kernel: Kernel, model: Model, start: Fit | None = None) -> Generator[None, None, Fit]:
        """`fit`, with pauses."""
        return in_slices(partial(self.fit, kernel, model), start, attrgetter("interrupted"))

    def held_values(self, fit: Fit) -> Array:
        """f at the held-out points."""
        if self.held_rows is not None and fit.tabled is self.tabled:
            return fit.at_table_rows(self.held_rows)
        return fit.evaluate(self.held_items)

    def score(self, fit: Fit) -> float:
        """Accuracy or, for regression, R². Each point counts as it would in a fit."""
        with np.errstate(over="ignore", invalid="ignore"):
            if self.tabled and fit.task == "classification" and fit.has_model:
                return float(means(fit.predictions(self.held_values(fit)) == self.held_targets, self.held_weights))
            return fit.score(self.held_items, self.held_targets, self.held_weights)


def deal(strata: Array, count: int, seed: int, groups: Array | None = None) -> Array:
    """The fold of each point. Each stratum is shuffled and dealt round, so the folds get equal shares of it.

    A group of copies is dealt as one, and the largest groups go first.
    """
    groups = np.arange(len(strata)) if groups is None else groups
    order, kinds = shuffled_groups(groups, strata, seed)
    numbers = np.empty(len(order), int)
    numbers[order[np.lexsort([-np.bincount(groups)[order], kinds])]] = np.arange(len(order)) % count
    return numbers[groups]


def forward_splits(moments: Array, count: int) -> list[tuple[Array, Array]]:
    """For each fold, the rows of a stretch of time, and before them those of all earlier times, to learn from.

    The distinct moments are divided as scikit-learn's TimeSeriesSplit divides rows.
    """
    distinct, places = np.unique(moments, return_inverse=True)
    if not (size := len(distinct) // (count + 1)):
        raise InputError(
            f"{count} folds in time order need training points from {count + 1} different times, "
            f"and these have {len(distinct)}."
        )
    starts = range(len(distinct) - count * size, len(distinct), size)
    return [(np.flatnonzero(places < i), np.flatnonzero((i <= places) & (places < i + size))) for i in starts]


@dataclass(frozen=True, eq=False)
class Pool:
    """Points to make folds of, in the user's units. A gap is NaN."""

    items: Array
    targets: Array
    classes: Array | None
    scaled: bool
    weights: Array | None = None
    class_weight: ClassWeight = ()
    pixels: bool = False  # whether the features are scaled together

    @cached_property
    def gaps(self) -> Array | None:
        return gaps if self.items.dtype == float and (gaps := np.isnan(self.items)).any() else None

    @property
    def strata(self) -> Array:
        return np.zeros(len(self.targets), int) if self.classes is None else self.targets

    def fold(self, rows: Array, held: Array) -> Fold:
        """What fills the gaps, and any scaling, is learned without the held-out points."""
        items, targets = self.items if self.gaps is None else filled(self.items, self.gaps, rows), self.targets
        own, others = (None, None) if self.weights is None else (self.weights[rows], self.weights[held])
        others = loss_weights(targets[held], self.classes, others, self.class_weight)
        scaler = Scaler.learned(items[rows], own, self.pixels) if self.scaled else Scaler()
        points = scaler(items[rows]), targets[rows], scaler(items[held]), targets[held]
        known = None if self.classes is None else self.classes[np.isin(self.classes, targets[rows])]
        return Fold(*points, known, own, others, self.class_weight, scaler, rows, *self._tabled(rows, held, points[0]))

    def _tabled(self, rows: Array, held: Array, items: Array) -> tuple[TabledPoints | None, Array | None]:
        """The folds share one table of pairs, unless each scales the points or fills their gaps in its own way."""
        if self.items.dtype != float or not is_worth_a_table(self.items):
            return None, None
        if not self.scaled and self.gaps is None:
            return TabledPoints(self._table, rows, items), held
        if len(self.items) > _MOST_IN_OWN_TABLE:
            return None, None
        return TabledPoints(PairTable(items), np.arange(len(items)), items), None

    @cached_property
    def _table(self) -> PairTable:
        return PairTable(self.items)

    def splits(self, groups: Array, count: int, seed: int) -> list[tuple[Array, Array]]:
        """For each fold, the rows to learn from and those held out. They are stratified where there are classes."""
        numbers = deal(self.strata, count, seed, groups)
        return [(np.flatnonzero(numbers != number), np.flatnonzero(numbers == number)) for number in range(count)]

    def some(self, rows: Array, size: int, random: np.random.Generator, replacing: bool = False) -> Array:
        """About so many of these rows, with each class's share kept, and at least one of each."""
        strata = self.strata[rows]
        parts = [rows[strata == each] for each in np.flatnonzero(np.bincount(strata))]
        picked = [random.choice(part, max(1, round(size * len(part) / len(rows))), replacing) for part in parts]
        return np.sort(np.concatenate(picked))


def error_of(fit: Fit, values: Array, targets: Array, weights: Array | None) -> float:
    """The share of wrong answers or, for regression, the mean squared error, from f at some points."""
    with np.errstate(over="ignore", invalid="ignore"):
        predicted = fit.predictions(values)
        return float(means((predicted - targets) ** 2 if fit.classes is None else predicted != targets, weights))
