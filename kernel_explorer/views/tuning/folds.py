"""The points on which Tuning cross-validates, and their folds."""

from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer.analysis.copies import copy_groups
from kernel_explorer.analysis.cross_validation import Fold, Pool, forward_splits
from kernel_explorer.analysis.sampling import standing_for_all, stratified_sample
from kernel_explorer.arrays import Array
from kernel_explorer.errors import InputError
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.tuning.settings import SAMPLE_SIZE, TuningSettings

_LEAST = 20  # points that a sample keeps of each class in each fold, where weights can make up for that


@dataclass(frozen=True, eq=False)
class FoldedPoints:
    """All the training points, or some that stand for them. Those weigh more, so C and λ keep their meaning."""

    pool: Pool
    splits: list[tuple[Array, Array]]  # the rows of the pool that each fold learns from, and those that it holds out

    @property
    def rows(self) -> Array:
        return np.union1d(*self.splits[-1])

    @property
    def folds(self) -> list[Fold]:
        return [self.pool.fold(*split) for split in self.splits]


def training_pool(scene: Scene) -> Pool:
    data, rows = scene.data, scene.counted_rows
    weights, scaled = None if data.weights is None else data.weights[rows], scene.scaled and data.dimension > 0
    pixels = data.pixel_shape is not None
    return Pool(data.unfilled[rows], scene.targets[rows], scene.classes, scaled, weights, scene.class_weight, pixels)


def splits_of(scene: Scene, pool: Pool, settings: TuningSettings) -> list[tuple[Array, Array]]:
    if scene.split.last:
        return splits_in_time(scene, settings.folds)
    return pool.splits(copy_groups(pool.items, scene.data.kind), settings.folds, settings.seed)


def splits_in_time(scene: Scene, count: int) -> list[tuple[Array, Array]]:
    """Where the test points are the last, shuffled folds would let a fit learn from the future."""
    rows = scene.counted_rows
    splits = forward_splits(scene.data.moments[rows], count)
    if scene.classes is not None and len(np.unique(scene.targets[rows[splits[0][0]]])) < 2:
        raise InputError(
            "The earliest points are all of one class, so the first fold in time order has nothing to learn. "
            "Use fewer folds, or hold out points at random."
        )
    return splits


def folds_words(scene: Scene, count: int) -> str:
    return f"{count} folds in time order" if scene.split.last else f"{count} folds"


def large_enough_to_sample(scene: Scene) -> bool:
    return len(scene.data) > SAMPLE_SIZE and len(scene.counted_rows) > SAMPLE_SIZE


def sample_of(scene: Scene, settings: TuningSettings) -> FoldedPoints:
    """A point keeps the fold that it has among all the points, and each class of each fold gives its share."""
    pool = training_pool(scene)
    splits = splits_of(scene, pool, settings)
    if settings.points == "all" or not large_enough_to_sample(scene):
        return FoldedPoints(pool, splits)
    strata, weighted = pool.strata * len(splits), scene.model.takes_weights
    for number, (_, held) in enumerate(splits):
        strata[held] += number
    taken = stratified_sample(strata, pool.targets, SAMPLE_SIZE, _LEAST if weighted else 1, settings.seed)
    if weighted:
        pool = replace(pool, weights=standing_for_all(taken, strata, pool.weights))
    return FoldedPoints(pool, [(rows[taken[rows]], held[taken[held]]) for rows, held in splits])


def sample_size(scene: Scene, settings: TuningSettings) -> int | None:
    """How many points `sample_of` takes, unless that is all of them."""
    size = len(sample_of(scene, settings).rows) if large_enough_to_sample(scene) else None
    return None if size == len(scene.counted_rows) else size


def sample_words(size: int, points: int) -> str:
    return f"a sample of {size:,} of the {points:,} training points"


def folds_of(scene: Scene, settings: TuningSettings) -> list[Fold]:
    folds = sample_of(scene, settings).folds
    if scene.classes is None and not all(np.ptp(fold.held_targets) for fold in folds):
        raise InputError(
            "The targets of one fold are all equal, so it has no R². Use fewer folds, or vary the targets."
        )
    return folds
