import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path

from kernel_explorer.drawing.graphs import _path_lengths
from kernel_explorer.kernels import Graph


@pytest.mark.parametrize(("nodes", "density"), [(1, 0.0), (5, 0.0), (30, 0.05), (30, 0.3)])
def test_path_lengths_are_those_of_scipy(nodes, density):
    joined = np.triu(np.random.default_rng(nodes).random((nodes, nodes)) < density, 1)
    graph = Graph([0] * nodes, np.argwhere(joined).tolist())
    np.testing.assert_array_equal(_path_lengths(graph), shortest_path(joined.astype(float), directed=False))
