from collections import Counter

import numpy as np
import pytest

from kernel_explorer.kernels import Graph, WeisfeilerLehman
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.kernel.graphs import two_graphs
from kernel_explorer.views.kernel.settings import KernelSettings
from tests.scenes_to_explain import frame_of, scene_of


def test_a_path_and_a_triangle_are_named_as_by_hand():
    path, triangle = Graph((0, 0, 1), ((0, 1), (1, 2))), Graph((0, 0, 1), ((0, 1), (1, 2), (0, 2)))
    figure = two_graphs(WeisfeilerLehman(rounds=1), path, triangle)
    assert figure.meanings == ("A", "B", "E = A(A, B)", "D = A(A)", "F = B(A)", "G = B(A, A)")
    assert figure.letters == (("D", "E", "F"), ("E", "E", "G"))
    assert figure.counts.tolist() == [[2, 1, 1, 1, 1, 0], [2, 1, 2, 0, 0, 1]]
    assert figure.value == pytest.approx(7 / np.sqrt(8 * 10))


def random_graph(rng):
    size = int(rng.integers(1, 14))
    edges = [(i, j) for i in range(size) for j in range(i) if rng.random() < 0.25]
    return Graph(tuple(rng.integers(-1, 2, size).tolist()), tuple(edges))


def names_written_out(graph, rounds):
    names, seen = [str(label) for label in graph.labels], Counter()
    for _ in range(rounds + 1):
        seen.update(names)
        near = [[names[i + j - node] for i, j in graph.edges if node in (i, j)] for node in range(len(names))]
        names = [f"{own}({','.join(sorted(others))})" for own, others in zip(names, near, strict=True)]
    return seen


@pytest.mark.parametrize("seed", range(12))
def test_the_table_holds_the_counts_whose_cosine_is_the_kernel(seed):
    rng, rounds = np.random.default_rng(seed), seed % 4
    x, z = random_graph(rng), random_graph(rng)
    figure = two_graphs(WeisfeilerLehman(rounds=rounds), x, z)
    in_x, in_z = names_written_out(x, rounds), names_written_out(z, rounds)
    assert sorted(figure.counts.T.tolist()) == sorted([in_x[name], in_z[name]] for name in in_x | in_z)
    assert len({meaning.split()[0] for meaning in figure.meanings}) == len(figure.meanings)
    first, second = figure.counts
    assert figure.value == pytest.approx(first @ second / np.linalg.norm(first) / np.linalg.norm(second))


def test_points_with_coordinates_are_told_what_the_picture_needs():
    frame = frame_of("kernel", adjust(scene_of("moons", "rbf"), KernelSettings, page="graphs"))
    assert frame.figure is None and "needs two graphs" in frame.message
