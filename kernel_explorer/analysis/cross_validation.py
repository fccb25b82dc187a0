"""Seeded folds, and the score of a fit on the fold that it did not see."""

from dataclasses import dataclass

import numpy as np

from kernel_explorer import models
from kernel_explorer.analysis.copies import shuffled_groups
from kernel_explorer.analysis.metrics import r_squared
from kernel_explorer.analysis.scaling import Scaler
from kernel_explorer.arrays import Array
from kernel_explorer.kernels import Kernel
from kernel_explorer.models import Fit, Model


@dataclass(frozen=True, eq=False)
class Fold:
    """The points to learn from and the points held out, both as the model sees them."""

    items: Array
    targets: Array
    held_items: Array
    held_targets: Array
    classes: Array | None

    def fit(self, kernel: Kernel, model: Model, start: Fit | None = None) -> Fit:
        return models.fit(self.items, self.targets, kernel, model, classes=self.classes, start=start)

    def score(self, fit: Fit) -> float:
        """Accuracy or, for regression, R²."""
        predicted = fit.predict(self.held_items)
        if self.classes is None:
            with np.errstate(over="ignore", invalid="ignore"):
                return r_squared(self.held_targets, predicted)
        return float(np.mean(predicted == self.held_targets))


def deal(strata: Array, count: int, seed: int, groups: Array | None = None) -> Array:
    """The fold of each point. Each stratum is shuffled and dealt round, so the folds get equal shares of it.

    A group of copies is dealt as one, and the largest groups go first.
    """
    groups = np.arange(len(strata)) if groups is None else groups
    order, kinds = shuffled_groups(groups, strata, seed)
    numbers = np.empty(len(order), int)
    numbers[order[np.lexsort([-np.bincount(groups)[order], kinds])]] = np.arange(len(order)) % count
    return numbers[groups]


def make_folds(
    items: Array, targets: Array, classes: Array | None, groups: Array, count: int, seed: int, scaled: bool
) -> list[Fold]:
    """Stratified where there are classes. Any scaling is learned without the held-out points."""
    numbers = deal(np.zeros(len(targets)) if classes is None else targets, count, seed, groups)
    folds = []
    for held in (numbers == number for number in range(count)):
        scaler = Scaler.learned(items[~held]) if scaled else Scaler()
        folds.append(Fold(scaler(items[~held]), targets[~held], scaler(items[held]), targets[held], classes))
    return folds
