"""Small labelled graphs, and the Weisfeiler–Lehman kernel that compares them."""

import operator
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import counted
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.cosine import Bag, BagKernel, cosines
from kernel_explorer.kernels.fast.neighbourhoods import neighbourhood_keys
from kernel_explorer.parameters import Range, parameter

MAX_NODES = 200


@dataclass(frozen=True)
class Graph:
    """An undirected graph. `labels` holds a whole number for each node, and `edges` holds pairs of nodes.

    >>> Graph(labels=(0, 0, 1), edges=((2, 1), (0, 1), (1, 0)))  # edges are kept sorted, each once
    Graph(labels=(0, 0, 1), edges=((0, 1), (1, 2)))
    """

    labels: tuple[int, ...]
    edges: tuple[tuple[int, int], ...]

    def __post_init__(self) -> None:
        try:
            labels = tuple(map(operator.index, self.labels))
            pairs = [(operator.index(i), operator.index(j)) for i, j in self.edges]
        except (TypeError, ValueError):
            raise InputError("A graph needs a whole number for each node and a pair of nodes for each edge.") from None
        if not 1 <= len(labels) <= MAX_NODES:
            raise InputError(f"A graph needs 1 to {MAX_NODES} nodes, not {len(labels):,}.")
        for i, j in pairs:
            if i == j or not (0 <= i < len(labels) and 0 <= j < len(labels)):
                raise InputError(f"The edge ({i}, {j}) must join two different nodes from 0 to {len(labels) - 1}.")
        object.__setattr__(self, "labels", labels)
        object.__setattr__(self, "edges", tuple(sorted({(min(pair), max(pair)) for pair in pairs})))

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.labels, self.edges))


@dataclass(frozen=True)
class WeisfeilerLehman(BagKernel):
    """The cosine between counts of node labels, over 0 to 20 `rounds` of renaming each node after its neighbourhood.

    `corpus` holds the training graphs, and `fit` fills it in. It changes only the speed.

    >>> joined, apart = Graph((0, 0), ((0, 1),)), Graph((0, 0), ())
    >>> WeisfeilerLehman(rounds=1)(np.array([joined]), np.array([apart])).round(2)
    array([[0.5]])
    """

    title = "Weisfeiler–Lehman"
    domain = "graph"
    always_valid = True

    rounds: int = parameter(
        2,
        slider=Range(0, 5),
        least=0,
        most=20,
        help="How many edges away each node looks. At 0 only the labels of the nodes are counted.",
    )
    corpus: tuple[Graph, ...] = field(default=(), repr=False, compare=False)

    def evaluate(self, a: Array, b: Array) -> Array:
        numbers: dict[Hashable, int] = {}

        def counts(graph: Graph) -> Bag:
            return Counter(chain(*names_by_round(graph, self.rounds, numbers)))

        return cosines([counts(graph) for graph in a], [counts(graph) for graph in b])

    def diagonal(self, a: Array) -> Array:
        return np.ones(len(a))

    def formula(self) -> str:
        return f"pairs of nodes that look alike up to {counted(self.rounds, 'edge')} away, normalised"

    def adapted(self, items: Array) -> Kernel:
        super().adapted(items)
        return replace(self, corpus=tuple(items))

    def keys(self, items: Sequence[Graph]) -> tuple[Array, Array]:
        return neighbourhood_keys(items, self.rounds)


def names_by_round(graph: Graph, rounds: int, numbers: dict[Hashable, int]) -> list[list[int]]:
    """Each node's name in each round, from round 0. A name is a number.

    `numbers` holds those given out so far, each under a label, or under the names of a node and its neighbours.
    """

    def named(description: Hashable) -> int:
        return numbers.setdefault(description, len(numbers))

    neighbours: list[list[int]] = [[] for _ in graph.labels]
    for i, j in graph.edges:
        neighbours[i].append(j)
        neighbours[j].append(i)
    found = [[named(label) for label in graph.labels]]
    for _ in range(rounds):
        names = found[-1]
        found.append([named((names[i], *sorted(names[j] for j in near))) for i, near in enumerate(neighbours)])
    return found
