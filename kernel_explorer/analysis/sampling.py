"""A sample of the points that survives edits."""

import numpy as np

from kernel_explorer.basics import Array


def steady_sample(ids: Array, size: int) -> Array:
    """Ascending indices of at most `size` of these points.

    Each id has a fixed place in a shuffled queue, so moving a point changes nothing, and adding one at most one member.
    """
    if len(ids) <= size:
        return np.arange(len(ids))
    places = ids.astype(np.uint64) + np.uint64(1)
    for factor in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9):
        places *= np.uint64(factor)
        places ^= places >> np.uint64(31)
    return np.sort(np.argpartition(places, size)[:size])
