"""The vote among three or more classes, as scikit-learn counts it."""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from kernel_explorer.arrays import Array
from kernel_explorer.models.fitting.rivals import classes_of_pairs


def standings(values: Array, classes: int, break_ties: bool) -> Array:
    """Each class's votes, from f as (points, pairs). An f of 0 votes for the first class of its pair.

    To break ties, a class's summed confidence is added, squeezed to under a third of a vote.
    """
    sides, by_pair = _sides(classes), values.T
    as_first = np.arange(classes)[::-1, None]  # its votes if the first class won every pair
    votes = as_first + sides @ np.ascontiguousarray(by_pair > 0, np.int32)
    if not break_ties:
        return votes.T
    confidence = sides @ by_pair
    return (votes + confidence / (np.abs(confidence) + 1) / 3).T


@lru_cache(maxsize=8)
def _sides(classes: int) -> Any:
    """For each class and pair: the sign of an f in its favour."""
    first, second = classes_of_pairs(classes).T
    signs, pairs = np.repeat(np.array([-1, 1], np.int32), len(first)), np.tile(np.arange(len(first)), 2)
    return csr_array((signs, (np.append(first, second), pairs)))
