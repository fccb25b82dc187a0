"""The Weisfeiler–Lehman names of all the nodes of many graphs at once, as 64-bit hashes."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.kernels.fast.bags import key

_GRAPHS = 200  # between two checkpoints


def neighbourhood_keys(graphs: Sequence[Any], rounds: int) -> tuple[Array, Array]:
    """For each node in each round, the position of its graph and its name."""
    owners, keys = [np.zeros(0, np.int32)], [np.zeros(0, np.uint64)]
    for first in range(0, len(graphs), _GRAPHS):
        checkpoint()
        batch = graphs[first : first + _GRAPHS]
        sizes, labels = [len(graph.labels) for graph in batch], [label for graph in batch for label in graph.labels]
        edges = np.fromiter(chain.from_iterable(chain.from_iterable(graph.edges for graph in batch)), int)
        edges += np.repeat(np.cumsum(sizes) - sizes, [2 * len(graph.edges) for graph in batch])
        label_keys = {label: key(hex(label)) for label in set(labels)}
        keys.append(np.array([label_keys[label] for label in labels], np.int64).view(np.uint64))
        for _ in range(rounds):
            keys.append(_renamed(keys[-1], edges[::2], edges[1::2]))
        owners += [np.repeat(np.arange(first, first + len(batch), dtype=np.int32), sizes)] * (rounds + 1)
    return np.concatenate(owners), np.concatenate(keys)


def _renamed(names: Array, these: Array, those: Array) -> Array:
    """A sum does not depend on the order of the neighbours. A node's own name enters it scrambled in another way."""
    total, as_neighbour = _scrambled(~names), _scrambled(names)
    np.add.at(total, these, as_neighbour[those])
    np.add.at(total, those, as_neighbour[these])
    return _scrambled(total)


def _scrambled(x: Array) -> Array:
    """The mixing function of SplitMix64."""
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB
    return x ^ (x >> 31)
