import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.neighbours import k_nearest, vote
from kernel_explorer.analysis.predicted_surface import predicted_regions
from kernel_explorer.analysis.surface import TINTS


@pytest.mark.parametrize("features", [1, 2, 7])
@pytest.mark.parametrize(("count", "k"), [(9, 9), (40, 1), (40, 4), (900, 1), (900, 30)])
def test_votes_and_means_are_scikit_learns(features, count, k):
    random = np.random.default_rng(count + k)
    points, places = random.normal(size=(count, features)), 2 * random.normal(size=(1500, features))
    labels, values = random.integers(3, size=count), random.normal(size=count)
    found = k_nearest(places + 1e6, points + 1e6, k)
    expected = KNeighborsClassifier(k).fit(points, labels).predict(places)
    assert np.array_equal(vote(found, labels, None, np.arange(3)), expected)
    expected = KNeighborsRegressor(k).fit(points, values).predict(places)
    np.testing.assert_allclose(vote(found, values, None, None), expected, atol=1e-12)


@pytest.mark.parametrize("features", [2, 4])
def test_of_points_equally_far_the_earlier_is_nearer(features):
    points = np.random.default_rng(0).integers(4, size=(600, features)).astype(float)
    distances = ((points[:, None] - points) ** 2).sum(axis=2)
    assert np.array_equal(k_nearest(points, points, 11), np.argsort(distances, kind="stable")[:, :11])


def test_weights_count_in_the_vote_and_a_tie_goes_to_the_first_class():
    neighbours, targets = np.array([[0, 1, 2]]), np.array([0, 0, 2])
    assert vote(neighbours, targets, np.array([1, 1, 3.0]), np.array([0, 2])) == [2]
    assert vote(neighbours, targets, np.array([1, 1, 2.0]), np.array([2, 0])) == [2]
    assert vote(neighbours, targets * 1.0, np.array([1, 1, 2.0]), None) == [1.0]


def test_a_border_is_found_between_the_nodes():
    found = predicted_regions(
        lambda at: np.where(np.hypot(*at.T) < 1, 5, 2), np.array([5, 2]), Box(-2, 2, -2, 2), 21, 21
    )
    assert np.abs(np.hypot(*np.concatenate(found.boundary).T) - 1).max() < 0.2 / 32
    assert (found.shade[10, 10] // TINTS, found.shade[0, 0] // TINTS) == (0, 1)
