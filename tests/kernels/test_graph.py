import numpy as np
import pytest
from numpy.testing import assert_allclose

from kernel_explorer.datasets.item_sets import graphs
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Graph, WeisfeilerLehman


def unfolded(graph, node, depth):
    """The tree of all walks of this depth from a node, written out in full."""
    neighbours = [i + j - node for i, j in graph.edges if node in (i, j)] if depth else []
    return graph.labels[node], sorted(unfolded(graph, other, depth - 1) for other in neighbours)


@pytest.mark.parametrize("rounds", range(4))
def test_kernel_counts_pairs_of_nodes_with_equal_trees(rounds):
    items = np.array([*graphs(8, 0.1, rounds).items, Graph((0,), ()), Graph((0, 1, 0), ((0, 1),))])
    trees = [[(d, unfolded(g, node, d)) for node in range(len(g.labels)) for d in range(rounds + 1)] for g in items]
    counts = np.array([[sum(s == t for s in mine for t in theirs) for theirs in trees] for mine in trees])
    lengths = np.sqrt(np.diagonal(counts))
    assert_allclose(WeisfeilerLehman(rounds)(items, items), counts / np.outer(lengths, lengths), rtol=1e-13)


def test_renumbering_the_nodes_changes_nothing():
    path, renumbered = Graph((5, 6, 7), ((0, 1), (1, 2))), Graph((6, 7, 5), ((0, 1), (0, 2)))
    assert WeisfeilerLehman(3)(np.array([path]), np.array([renumbered]))[0, 0] == pytest.approx(1)


def test_edges_have_no_direction_or_order():
    assert {Graph([0, 0, 1], [(2, 1), (0, 1), (1, 0)])} == {Graph((0, 0, 1), ((0, 1), (1, 2)))}


@pytest.mark.parametrize(
    ("labels", "edges"),
    [((), ()), ((0,) * 201, ()), (("a",), ()), (None, ()), ((0, 0), ((0, 2),)), ((0, 0), ((1, 1),)), ((0, 0), ((0,),))],
)
def test_malformed_graphs_are_refused(labels, edges):
    with pytest.raises(InputError):
        Graph(labels, edges)
