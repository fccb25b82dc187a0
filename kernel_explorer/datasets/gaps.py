"""Filling the numbers that a table lacks."""

import numpy as np

from kernel_explorer.arrays import Array


def filled(items: Array, gaps: Array, train: Array) -> Array:
    """A copy in which each gap holds the median of its column's known values in the rows `train`, or else 0."""
    result = np.array(items, float)
    for column in np.flatnonzero(gaps.any(axis=0)):
        known = result[train, column][~gaps[train, column]]
        result[gaps[:, column], column] = np.median(known) if len(known) else 0.0
    return result
