"""Edits of the points, each a pure function from a scene to a scene."""

from dataclasses import replace

import numpy as np

from kernel_explorer.analysis.copies import copy_groups
from kernel_explorer.analysis.sampling import held_out, latest
from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import label_values
from kernel_explorer.errors import MAX_SEED, InputError, most_classes
from kernel_explorer.kernels.precomputed import NO_COLUMN
from kernel_explorer.scene.scene import Scene, Split
from kernel_explorer.scene.view_edits import set_limits, with_band

Ids = Array | frozenset[int] | tuple[int, ...]


def add_points(scene: Scene, positions: Array, target: float) -> Scene:
    """New training points at these canvas positions. On the regression canvas the height is the target."""
    data, count = scene.data, len(positions)
    by_height = data.dimension == 1 and not data.classes
    targets = positions[:, 1] if by_height else np.full(count, target)
    return replace(scene, data=data.with_points(positions[:, : data.dimension], targets, test=False))


def place_points(scene: Scene, ids: Ids, positions: Array) -> Scene:
    """Move points, taken in ascending order of id, to these canvas positions. A gap that moves becomes a value."""
    data, rows = scene.data, scene.rows(ids)
    items, targets = data.items.copy(), data.targets
    items[rows] = positions[:, : data.dimension]
    if data.dimension == 1 and not data.classes:
        targets = _changed(targets, rows, positions[:, 1])
    gaps = None if data.gaps is None else data.gaps & (items == data.items)
    return replace(scene, data=replace(data, items=items, targets=targets, gaps=gaps))


def set_coordinate(scene: Scene, point: int, column: int, value: float) -> Scene:
    data, cell = scene.data, (scene.rows((point,)), column)
    gaps = None if data.gaps is None else _changed(data.gaps, cell, False)
    return replace(scene, data=replace(data, items=_changed(data.items, cell, value), gaps=gaps))


def set_text(scene: Scene, point: int, text: str) -> Scene:
    return replace(scene, data=replace(scene.data, items=_changed(scene.data.items, scene.rows((point,)), text)))


def delete_points(scene: Scene, ids: Ids) -> Scene:
    rows = scene.rows(ids)
    return replace(scene, data=scene.data.take(np.delete(np.arange(len(scene.data)), rows))) if len(rows) else scene


def clear(scene: Scene) -> Scene:
    """An empty canvas with the same axes and classes, and no longer any origin."""
    if not len(scene.data):
        return scene
    empty = replace(scene.data.take(np.zeros(0, int)), name="", skipped_rows=0)
    scene = replace(scene, data=empty, source=None, origin=object())
    return set_limits(scene, with_band(scene, scene.view.limits))


def relabel(scene: Scene, ids: Ids, target: float) -> Scene:
    rows = scene.rows(ids)
    if (scene.data.targets[rows] == target).all():
        return scene
    return replace(scene, data=replace(scene.data, targets=_changed(scene.data.targets, rows, target)))


def set_weight(scene: Scene, ids: Ids, weight: float) -> Scene:
    data, rows = scene.data, scene.rows(ids)
    if (data.all_weights[rows] == weight).all():
        return scene
    return replace(scene, data=replace(data, weights=_changed(data.all_weights, rows, weight)))


def set_label(scene: Scene, point: int, label: str) -> Scene:
    """Give a point the class of this name, whatever its case, or else a new class."""
    label, classes = label.strip(), scene.data.classes
    if not label:
        raise InputError("A label cannot be empty.")
    matches = [i for i, name in enumerate(classes) if name == label]
    matches += [i for i, name in enumerate(classes) if name.casefold() == label.casefold()]
    return relabel(scene, (point,), matches[0]) if matches else relabel(add_class(scene, label), (point,), len(classes))


def add_class(scene: Scene, label: str = "") -> Scene:
    """One more class, with no points yet. Unless named, it continues the numbering."""
    classes = scene.data.classes
    if len(classes) >= (most := most_classes(scene.data.pixel_shape is not None)):
        raise InputError(f"There can be at most {most} classes.")
    values = label_values(classes)
    count = int(max(values)) + 1 if values else len(classes) + 1
    while not label or label in classes:
        label, count = str(count) if values else f"class {count}", count + 1
    return replace(scene, data=replace(scene.data, classes=(*classes, label)))


def hold_out(scene: Scene, split: Split, keep_copies: bool = True) -> Scene:
    """Draw a seeded test set, the same share of each class, leaving every class a training point.

    Copies of a row stay on one side, unless `keep_copies` is off. With `split.last`, nothing is drawn: the test set
    is the latest points, whatever their classes.
    """
    if not 0 <= split.fraction < 1:
        raise InputError(f"The test share must be at least 0 and below 1, not {split.fraction:g}.")
    if not 0 <= split.seed <= MAX_SEED:
        raise InputError(f"The split's seed must be between 0 and {MAX_SEED}.")
    data = scene.data
    if data.kind == "matrix" and (outside := data.items[:, 0] == NO_COLUMN).any():
        data = data.take(~outside)  # the points of a test file have no column to be trained with
    if split.last:
        return replace(scene, data=replace(data, test=latest(data.moments, split.fraction)), split=split)
    strata = data.targets if data.classes else np.zeros(len(data), int)
    together = keep_copies and split.fraction > 0
    groups = copy_groups(data.unfilled, data.kind) if together else np.arange(len(data))
    test = held_out(strata, split.fraction, split.seed, groups)
    return replace(scene, data=replace(data, test=test), split=split)


def _changed(values: Array, where: Array | tuple[Array, int], new: object) -> Array:
    copy = values.copy()
    copy[where] = new
    return copy
