"""The cosine between bags of things, such as the words of a text or the neighbourhoods of a graph."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.fast.accelerator import Accelerator
from kernel_explorer.kernels.fast.bags import EncodedCorpus, FastBags, encoded_corpus
from kernel_explorer.kernels.sparse import SparseRows

Bag = Mapping[Any, float]  # how much it holds of each thing


def cosines(a: Sequence[Bag], b: Sequence[Bag]) -> Array:
    """The cosine between each bag of `a` and each of `b`; 0 where either is empty."""
    dots = np.array([[sum(amount * z.get(thing, 0) for thing, amount in x.items()) for z in b] for x in a])
    lengths = np.outer([_length(x) for x in a], [_length(z) for z in b])
    return dots.reshape(lengths.shape) / lengths


def _length(bag: Bag) -> float:
    return math.hypot(*bag.values()) or 1.0


class BagKernel(Kernel):
    """A kernel whose formula is the cosine between weighted counts of things. It encodes its `corpus` only once."""

    corpus: tuple[Any, ...]

    def keys(self, items: Sequence[Any]) -> tuple[Array, Array]:
        """For each occurrence of a thing in these items, the item's position and the thing's 64-bit name."""
        raise NotImplementedError

    def weight(self, holders: Any) -> Any:
        """The weight of a thing that this many items of the corpus hold."""
        return np.ones(np.shape(holders))

    def diagonal(self, a: Array) -> Array:
        return self.encoded.rows(a).filled.astype(float)

    def sparse_features(self, a: Array) -> SparseRows:
        """φ(aᵢ) as rows, with a column for each thing of the corpus, in the order of their keys."""
        return self.encoded.rows(a).matrix

    def accelerator(self) -> Accelerator:
        return FastBags(self)

    @cached_property
    def encoded(self) -> EncodedCorpus:
        return encoded_corpus(self)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "encoded"}
