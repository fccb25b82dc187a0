import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets

from kernel_explorer.datasets import generators, item_sets


def assert_same(data, points, labels):
    assert_array_equal(data.items, points)
    assert_array_equal(data.targets, labels)


@pytest.mark.parametrize("n", [2, 7, 50, 101])
@pytest.mark.parametrize("noise", [0.0, 0.3])
@pytest.mark.parametrize("seed", [0, 43])
def test_the_classic_sets_equal_scikit_learn_s(n, noise, seed):
    assert_same(generators.moons(n, noise, seed), *datasets.make_moons(n, noise=noise, random_state=seed))
    circles = datasets.make_circles(n, noise=noise, random_state=seed, factor=0.5)
    assert_same(generators.circles(n, noise, seed), *circles)
    for centres in 2, 3, 4:
        blobs = datasets.make_blobs(n, centers=centres, cluster_std=noise, random_state=seed)
        assert_same(generators.blobs(n, noise, seed, centres), *blobs)


def test_without_noise_the_class_follows_from_the_position():
    xor, board = generators.xor(41, 0.0, 1), generators.checkerboard(200, 0.0, 1)
    assert_array_equal(xor.targets, xor.items.prod(axis=1) < 0)
    assert len(np.unique(xor.items, axis=0)) == 4
    assert_array_equal(board.targets, np.floor(board.items).sum(axis=1) % 2)
    assert len(np.unique(np.floor(board.items), axis=0)) == 16


def test_one_spiral_is_the_other_turned_half_way():
    data = generators.spirals(60, 0.0, 0)
    assert {tuple(p) for p in data.items[data.targets == 0]} == {tuple(-p) for p in data.items[data.targets == 1]}


@pytest.mark.parametrize(
    ("generate", "function"),
    [
        (generators.wave, lambda x: (np.sin(4 * x) + x) / 2),
        (generators.step, np.sign),
        (generators.sinc, lambda x: np.sin(np.pi * x) / (np.pi * x)),
    ],
)
def test_without_noise_the_targets_lie_on_the_function(generate, function):
    data = generate(50, 0.0, 3)
    assert (data.classes, data.target) == ((), "y")
    assert_allclose(data.targets, function(data.items[:, 0]), rtol=1e-12)


def test_the_wave_follows_its_recipe():
    random = np.random.RandomState(42)
    x = random.uniform(-3, 3, 100)
    assert_same(generators.wave(), x[:, None], (np.sin(4 * x) + x + random.normal(size=100)) / 2)


def test_the_curve_is_a_polynomial_of_degree_seven_on_an_even_grid():
    data = generators.curve(12)
    assert data.items[:, 0].tolist() == list(range(-1, 11))
    assert data.targets[1] == 2.5220937891424464
    assert_allclose(np.diff(data.targets, 7), 5040 * 0.00059348129387248665, rtol=1e-9)


def test_the_motif_is_planted_in_one_class():
    data = item_sets.motifs(40, 0.0, 0)
    assert_array_equal([item_sets.MOTIF in text for text in data.items], data.labels == "with motif")
    assert {len(text) for text in item_sets.motifs(40, 1.0, 0).items} == {18}


def test_without_noise_a_ring_has_one_edge_more_than_a_tree():
    data = item_sets.graphs(40, 0.0, 0)
    assert_array_equal([len(g.edges) - len(g.labels) + 1 for g in data.items], data.labels == "ring")


def test_animals_share_the_stated_fraction_of_traits():
    data = item_sets.animals()
    eagle, owl, cow = map(data.features.index, ("eagle", "owl", "cow"))
    assert data.items[eagle, [1 + eagle, 1 + owl, 1 + cow]].tolist() == [1, 4 / 5, 0]
    assert np.linalg.eigvalsh(data.items[:, 1:])[0] > 0
