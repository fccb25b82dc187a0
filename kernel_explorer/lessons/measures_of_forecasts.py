"""Measures of how a forecast fares on the points that were held out."""

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.lessons.state import State, need


def _misses(state: State) -> Array:
    scene = state.scene
    need(state.model.task == "regression" and bool(scene.data.test.any()))
    return (scene.targets - state.fitted.values[:, 0])[scene.data.test]


def root_mean_square_miss(state: State) -> float:
    return float(np.sqrt(np.mean(_misses(state) ** 2)))


def share_in_band(state: State) -> float:
    """The band is the one that is drawn: for f, without the noise."""
    scene = state.scene
    need(scene.model.bayesian)
    return float(np.mean(np.abs(_misses(state)) <= 2 * state.model.std(scene.inputs[scene.data.test])))
