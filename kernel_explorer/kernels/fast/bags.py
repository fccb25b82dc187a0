"""Items as sparse bags of counted things, such as words or neighbourhoods, and the cosines between bags."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
from scipy.sparse import csr_array

from kernel_explorer.arrays import Array

Bag = tuple[Array, Array]  # keys, and how often each occurs


def key(thing: str) -> int:
    """A 64-bit name for a thing, the same on every run, so that bags need no common dictionary."""
    return int.from_bytes(blake2b(thing.encode(errors="surrogatepass"), digest_size=8).digest(), signed=True)


def bag(keys: Iterable[int]) -> Bag:
    counts = Counter(sorted(keys))
    return np.array(list(counts), np.int64), np.array(list(counts.values()), float)


@dataclass(frozen=True, eq=False)
class Bags:
    """Several bags, end to end."""

    sizes: Array
    keys: Array
    weights: Array

    @classmethod
    def of(cls, bags: Sequence[Bag]) -> "Bags":
        keys, weights = zip(bag(()), *bags, strict=True)
        return cls(np.array([len(each) for each in keys[1:]], int), np.concatenate(keys), np.concatenate(weights))

    def cosines(self, other: "Bags") -> Array:
        """The cosine between each of these and each of the others; 0 where either is empty."""
        distinct, columns = np.unique(np.concatenate([self.keys, other.keys]), return_inverse=True)
        mine = self._unit_rows(columns[: len(self.keys)], len(distinct))
        theirs = other._unit_rows(columns[len(self.keys) :], len(distinct))
        return (mine @ theirs.T).toarray()

    def _unit_rows(self, columns: Array, width: int) -> csr_array:
        rows = np.repeat(np.arange(len(self.sizes)), self.sizes)
        lengths = np.sqrt(np.bincount(rows, self.weights * self.weights, len(self.sizes)))
        values = self.weights / np.where(lengths > 0, lengths, 1)[rows]
        return csr_array((values, columns, np.append(0, np.cumsum(self.sizes))), shape=(len(self.sizes), width))
