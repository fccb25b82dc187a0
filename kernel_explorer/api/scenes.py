"""Checked arguments as a scene, for the window and for figures."""

from dataclasses import replace
from typing import Any

import numpy as np

from kernel_explorer.api.arguments import Arguments
from kernel_explorer.datasets.dataset import Dataset, label_text
from kernel_explorer.errors import check_size
from kernel_explorer.kernels import Mapped
from kernel_explorer.kernels.packed_rows import entries_of
from kernel_explorer.kernels.sparse_vectors import OnSparseRows
from kernel_explorer.scene.scene import Scene


def labels_by_name(given: Arguments) -> dict[str, Any]:
    """Each class's name in a scene, and its label. Classes that have no weight come last."""
    if given.classes is None:
        return {}
    labels = dict.fromkeys([*given.classes.tolist(), *np.unique(given.targets).tolist()])
    return {label_text(label): label for label in labels}


def scene_of(given: Arguments, own_columns: bool = True) -> Scene:
    """With `own_columns`, the features count as imported ones, whose axes may be stretched."""
    if isinstance(given.kernel, OnSparseRows):
        check_size(len(given.items), given.kernel.width)
        points = entries_of(given.items)._replace(width=given.kernel.width).dense(np.arange(given.kernel.width))
        given = replace(given, items=points, kernel=given.kernel.kernel)
    labels = labels_by_name(given)
    index = {label: i for i, label in enumerate(labels.values())}
    data = Dataset(
        given.items,
        np.array([index[label] for label in given.targets.tolist()], int) if labels else given.targets,
        tuple(labels) or (("0", "1") if given.classes is not None else ()),
        tuple(map(str, given.columns or ())) if given.kind == "vector" else (),
        given.target,
        given.kind,
        weights=given.sample_weight,
        pixel_shape=given.pixel_shape,
        names=given.names,
    )
    if given.kind == "vector" and own_columns:
        data = replace(data, file_columns=tuple(filter(None, (*data.features, data.target))))
    by_class = given.class_weight
    if by_class != "balanced":
        by_class = tuple((index[label], weight) for label, weight in by_class)
    scene = Scene(data, given.kernel, given.model, class_weight=by_class)
    if isinstance(given.kernel, Mapped):
        return replace(scene, kernel=given.kernel.kernel, feature_map=given.kernel.map)
    return scene
