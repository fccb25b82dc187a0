"""Small labelled graphs, and the Weisfeiler–Lehman kernel that compares them."""

import operator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.errors import MAX_POINTS, InputError
from kernel_explorer.formatting import counted
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.fast.bags import Bag, Bags, bag, key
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


@dataclass(frozen=True)
class WeisfeilerLehman(Kernel):
    """The cosine between counts of node labels, over 0 to 20 `rounds` of renaming each node after its neighbourhood.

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

    def evaluate(self, a: Array, b: Array) -> Array:
        mine, theirs = (Bags.of([_neighbourhoods(graph, self.rounds) for graph in graphs]) for graphs in (a, b))
        return mine.cosines(theirs)

    def diagonal(self, a: Array) -> Array:
        return np.ones(len(a))

    def formula(self) -> str:
        return f"pairs of nodes that look alike up to {counted(self.rounds, 'edge')} away, normalised"


@lru_cache(maxsize=MAX_POINTS)
def _neighbourhoods(graph: Graph, rounds: int) -> Bag:
    checkpoint()
    neighbours: list[list[int]] = [[] for _ in graph.labels]
    for i, j in graph.edges:
        neighbours[i].append(j)
        neighbours[j].append(i)
    names = [key(str(label)) for label in graph.labels]
    seen = list(names)
    for _ in range(rounds):
        names = [key(f"{name}{sorted(names[j] for j in near)}") for name, near in zip(names, neighbours, strict=True)]
        seen += names
    return bag(seen)
