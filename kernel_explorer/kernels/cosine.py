"""The cosine between bags of things, such as the words of a text or the neighbourhoods of a graph."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from kernel_explorer.arrays import Array

Bag = Mapping[Any, float]  # how much it holds of each thing


def cosines(a: Sequence[Bag], b: Sequence[Bag]) -> Array:
    """The cosine between each bag of `a` and each of `b`; 0 where either is empty."""
    dots = np.array([[sum(amount * z.get(thing, 0) for thing, amount in x.items()) for z in b] for x in a])
    lengths = np.outer([_length(x) for x in a], [_length(z) for z in b])
    return dots.reshape(lengths.shape) / lengths


def _length(bag: Bag) -> float:
    return math.hypot(*bag.values()) or 1.0
