"""The explicit features of a fit, as a table."""

from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.engine.frame import Unavailable
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.errors import MAX_FEATURES
from kernel_explorer.formatting import counted
from kernel_explorer.kernels import Mapped

MOST_ROWS = 500
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True, eq=False)
class Features:
    names: tuple[str, ...]
    values: Array  # for the first MOST_ROWS points
    weights: Array | None  # a column per output; None where the kernel goes on to a space of its own
    caption: str


def coordinate_names(dimension: int) -> tuple[str, ...]:
    return ("x",) if dimension == 1 else tuple(f"x{i + 1}".translate(_SUBSCRIPTS) for i in range(dimension))


def features(fitted: SceneFit) -> Features:
    scene, fit = fitted.scene, fitted.fit
    dimension, kernel, points = scene.data.dimension, fit.kernel, scene.inputs[:MOST_ROWS]
    count = kernel.feature_count(dimension) if dimension else None
    if count is None and scene.feature_map and isinstance(kernel, Mapped):
        feature_map = kernel.map.ready_for(scene.inputs[scene.data.train])
        names = feature_map.names(coordinate_names(dimension))
        caption = (
            f"{counted(len(names), 'feature')}. The kernel takes them further, so they have no weights of their own."
        )
        return Features(names, feature_map(points), None, caption)
    if count is None:
        raise Unavailable("This kernel has no finite list of features. Choose a feature map, or a polynomial kernel.")
    caption = f"{counted(count, 'feature')} for each of {counted(len(fit.items), 'point')}."
    if count > MAX_FEATURES:
        raise Unavailable(f"{caption} That is too many to list, and the kernel needs none of them.")
    weights = fit.weights if fit.has_model else None
    if weights is None and fit.has_model:
        blocks = np.array_split(fit.support, 1 + len(fit.support) // 2000)
        weights = np.sum([kernel.features(fit.items[rows]).T @ fit.coef[rows] for rows in blocks], axis=0)
    return Features(kernel.feature_names(coordinate_names(dimension)), kernel.features(points), weights, caption)
