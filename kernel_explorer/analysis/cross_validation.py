"""Seeded folds, and the score of a fit on the fold that it did not see."""

from dataclasses import dataclass

import numpy as np

from kernel_explorer import models
from kernel_explorer.analysis.copies import shuffled_groups
from kernel_explorer.analysis.scaling import Scaler
from kernel_explorer.arrays import Array
from kernel_explorer.kernels import Kernel
from kernel_explorer.models import Fit, Model
from kernel_explorer.models.fitting.weights import ClassWeight, loss_weights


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

    def fit(self, kernel: Kernel, model: Model, start: Fit | None = None) -> Fit:
        return models.fit(
            self.items,
            self.targets,
            kernel,
            model,
            classes=self.classes,
            start=start,
            sample_weight=self.weights,
            class_weight=self.class_weight,
        )

    def score(self, fit: Fit) -> float:
        """Accuracy or, for regression, R². Each point counts as it would in a fit."""
        with np.errstate(over="ignore", invalid="ignore"):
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


def make_folds(
    items: Array,
    targets: Array,
    classes: Array | None,
    groups: Array,
    count: int,
    seed: int,
    scaled: bool,
    weights: Array | None = None,
    class_weight: ClassWeight = (),
) -> list[Fold]:
    """Stratified where there are classes. Any scaling is learned without the held-out points."""
    numbers = deal(np.zeros(len(targets)) if classes is None else targets, count, seed, groups)
    folds = []
    for held in (numbers == number for number in range(count)):
        own, others = (None, None) if weights is None else (weights[~held], weights[held])
        others = loss_weights(targets[held], classes, others, class_weight)
        scaler = Scaler.learned(items[~held], own) if scaled else Scaler()
        folds.append(
            Fold(
                scaler(items[~held]),
                targets[~held],
                scaler(items[held]),
                targets[held],
                classes,
                own,
                others,
                class_weight,
            )
        )
    return folds
