"""The explicit features of a fit, as a table."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.engine.frame import Unavailable
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.errors import MAX_EXPLICIT, InputError
from kernel_explorer.formatting import counted
from kernel_explorer.kernels import Mapped, Words, computes

MOST_ROWS = 500
_MOST_WORDS = 300
_UNLISTED = {
    "text": "This kernel's features are not listed, since they can be very many. The bag of words lists its words.",
    "graph": "This kernel has a feature for each kind of neighbourhood of a node. They have no names to list.",
    "matrix": "A given matrix holds the kernel's values, and does not say what its features are.",
}
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True, eq=False)
class Features:
    names: tuple[str, ...]
    values: Array  # for the first MOST_ROWS points
    weights: Array | None  # a column per output; None where the kernel goes on to a space of its own
    caption: str


def coordinate_names(dimension: int) -> tuple[str, ...]:
    return ("x",) if dimension == 1 else tuple(f"x{i + 1}".translate(_SUBSCRIPTS) for i in range(dimension))


def _words(fitted: SceneFit, kernel: Words) -> Features:
    """Those with the largest weights come first or, without a model, the commonest."""
    scene, fit = fitted.scene, fitted.fit
    if not kernel.corpus:
        kernel = replace(kernel, corpus=tuple(scene.data.items[scene.data.train]))
    names, table = kernel.vocabulary(), kernel.sparse_features(scene.data.items)
    weights = np.column_stack([table.weighted_sum(coef) for coef in fitted.coef.T]) if fit.has_model else None
    importance = table.weighted_sum(np.ones(table.height)) if weights is None else np.abs(weights).max(axis=1)
    shown = np.lexsort([np.array(names, str), -importance.round(9)])[:_MOST_WORDS]
    caption = (
        f"{counted(len(names), 'feature')}, one for each word. A text's values are its tf-idf, scaled to length 1."
    )
    if len(shown) < len(names):
        caption += f" These are the {len(shown)} that count most."
    values = table.take(np.arange(min(table.height, MOST_ROWS))).dense(shown)
    return Features(tuple(names[i] for i in shown), values, None if weights is None else weights[shown], caption)


def has_feature_table(fitted: SceneFit) -> bool:
    try:
        features(fitted)
    except (Unavailable, InputError):
        return False
    return True


@lru_cache(1)  # the table asks for them, and so does the pane around it
def features(fitted: SceneFit) -> Features:
    scene, fit = fitted.scene, fitted.fit
    dimension, kernel, points = scene.data.dimension, fit.kernel, scene.inputs[:MOST_ROWS]
    if computes(kernel, Words):
        return _words(fitted, kernel)
    if not dimension:
        raise Unavailable(_UNLISTED[scene.data.kind])
    count = kernel.feature_count(dimension)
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
    if count > MAX_EXPLICIT:
        raise Unavailable(f"{caption} That is too many to list, and the kernel needs none of them.")
    weights = fit.weights if fit.has_model else None
    if weights is None and fit.has_model:
        blocks = np.array_split(fit.support, 1 + len(fit.support) // 2000)
        weights = np.sum([kernel.features(fit.items[rows]).T @ fit.coef[rows] for rows in blocks], axis=0)
    return Features(kernel.feature_names(coordinate_names(dimension)), kernel.features(points), weights, caption)
