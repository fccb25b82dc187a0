"""Small labelled graphs, and the Weisfeiler–Lehman kernel that compares them."""

import operator
from dataclasses import dataclass

from kernel_explorer.basics import InputError

MAX_NODES = 200


@dataclass(frozen=True)
class Graph:
    """Node i carries `labels[i]`. Edges have no direction; they are kept sorted, each once."""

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
