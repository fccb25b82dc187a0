"""Keeps the tables of pairs for the last few data sets, which all their fits and pictures share."""

from weakref import WeakKeyDictionary

import numpy as np

from kernel_explorer import forks
from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.kernels import Kernel, Linear, computes
from kernel_explorer.kernels.pair_table import PairTable, is_worth_a_table
from kernel_explorer.kernels.tabled import Tabled, TabledPoints
from kernel_explorer.scene.scene import Scene

_KEPT = 2  # data sets, such as the present one and a pinned one. Undo holds many more.

_known: WeakKeyDictionary[Dataset, dict[bool, TabledPoints]] = WeakKeyDictionary()  # the last used comes last
_lock = forks.lock()


def tabled_points(scene: Scene) -> TabledPoints | None:
    """The training points, in a table of all the points as the model sees them; None if that would not pay."""
    data = scene.data
    if not (data.dimension and is_worth_a_table(data.items)):
        return None
    inputs = scene.inputs
    with _lock:
        by_scaling = _known[data] = _known.pop(data, {})
        for old in list(_known)[:-_KEPT]:
            del _known[old]
        if scene.scaled not in by_scaling:
            items = inputs[data.train] if data.test.any() else inputs
            by_scaling[scene.scaled] = TabledPoints(PairTable(inputs), data.train, items)
        return by_scaling[scene.scaled]


def quickest_form(scene: Scene, kernel: Kernel) -> tuple[Kernel, Array]:
    """The kernel and an item for each of the scene's points: row numbers if a table serves, and else the inputs.

    The linear kernel keeps its inputs, since its principal components are more exact from points centred first.
    """
    if kernel.measured and not computes(kernel, Linear) and (points := tabled_points(scene)):
        return Tabled(kernel, points.table), np.arange(len(scene.data))
    return kernel, scene.inputs
