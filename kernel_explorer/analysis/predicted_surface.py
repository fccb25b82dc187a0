"""A Surface of any model, from nothing but its predictions."""

from collections.abc import Callable

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.contours import borders, level_lines
from kernel_explorer.analysis.surface import FULL_TINT, TINTS, Surface
from kernel_explorer.arrays import Array

Predict = Callable[[Array], Array]  # from places, a row each
_STRENGTH = round(TINTS / FULL_TINT)  # the tint of a margin, where |f| = 1


def predicted_regions(predict: Predict, classes: Array, box: Box, columns: int, rows: int) -> Surface:
    """`predict` gives members of `classes`. Between the nodes, it is asked again to find where each border runs."""
    ranks = np.zeros(classes.max() + 1, np.intp)
    ranks[classes] = np.arange(len(classes))
    xs, ys, nodes = _nodes(box, columns, rows)
    winners = ranks[predict(nodes.reshape(-1, 2))].reshape(len(ys), len(xs))
    boundary = borders(xs, ys, nodes, winners, lambda places: ranks[predict(places)])
    return Surface(box, (winners * TINTS + _STRENGTH).astype(np.uint16), boundary)


def predicted_heights(predict: Predict, span: tuple[float, float], box: Box, columns: int, rows: int) -> Surface:
    """`span` holds the values at the ends of the colour scale."""
    (low, high), (xs, ys, nodes) = span, _nodes(box, columns, rows)
    values = predict(nodes.reshape(-1, 2)).reshape(len(ys), len(xs))
    shade = np.clip((values - low) * (254 / (high - low)), 0, 254).astype(np.uint16)
    levels = (np.linspace(low, high, 7) + 1e-9 * (high - low)).tolist()
    return Surface(box, shade, [], dict(zip(levels, level_lines(xs, ys, values, levels), strict=True)), span)


def _nodes(box: Box, columns: int, rows: int) -> tuple[Array, Array, Array]:
    xs, ys = box.grid(columns, rows)
    return xs, ys, np.stack(np.meshgrid(xs, ys), axis=-1)
