"""Edits of all the points at once, which show what a model does and does not care about."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.errors import InputError
from kernel_explorer.scene.scene import Scene


def shift(scene: Scene, by: Sequence[float]) -> Scene:
    """Add a number to each feature."""
    items = _coordinates(scene)
    if len(by) != items.shape[1]:
        raise InputError(f"A shift needs one number for each feature, which makes {items.shape[1]}.")
    return replace(scene, data=replace(scene.data, items=items + np.array(by, float)))


def round_shift(scene: Scene) -> tuple[float, ...]:
    """For each feature, the power of ten nearest to half its range: enough to see, and easy to say."""
    ranges = np.ptp(_coordinates(scene), axis=0).tolist()
    return tuple(10.0 ** round(math.log10(size / 2)) if size > 1e-300 else 1.0 for size in ranges)


def stretch(scene: Scene, column: int, factor: float) -> Scene:
    """Multiply one feature, counted from 0, as a change of its unit would."""
    items = _coordinates(scene).copy()
    if not 0 <= column < items.shape[1]:
        raise InputError(f"There is no feature number {column + 1} to stretch.")
    items[:, column] *= factor
    return replace(scene, data=replace(scene.data, items=items))


def add_label_noise(scene: Scene, share: float, seed: int) -> Scene:
    """Give this share of the training points, at least one, another class or a random target. Test points stay true."""
    data, random = scene.data, np.random.default_rng(seed)
    if not 0 < share <= 1:
        raise InputError(f"The share of noisy labels must be above 0 and at most 1, not {share:g}.")
    present = np.unique(data.targets[data.train])
    if len(present) < 2:
        raise InputError(
            f"Label noise needs training points of two different {'classes' if data.classes else 'values'}."
        )
    rows = random.choice(data.train, max(1, round(share * len(data.train))), replace=False)
    targets = data.targets.copy()
    if data.classes:
        places = np.searchsorted(present, targets[rows]) + random.integers(1, len(present), len(rows))
        targets[rows] = present[places % len(present)]
    else:
        targets[rows] = random.uniform(present[0], present[-1], len(rows))
    return replace(scene, data=replace(data, targets=targets))


def _coordinates(scene: Scene) -> Array:
    if not scene.data.dimension:
        raise InputError("These items have no coordinates to move.")
    if not len(scene.data):
        raise InputError("There are no points yet: add some.")
    return scene.data.items
