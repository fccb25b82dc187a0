import numpy as np
import pytest
from scipy.spatial import KDTree

from kernel_explorer.analysis.neighbours import nearest


@pytest.mark.parametrize("count", [1, 7, 3_000])
@pytest.mark.parametrize("step", [0.0, 0.004, 1.0])
def test_the_nearest_points_are_those_of_a_k_d_tree(count, step):
    random = np.random.default_rng(count)
    places, points = np.cumsum(random.normal(0, step, (301, 2)), axis=0), random.normal(size=(count, 2))
    found, (distances, rows) = nearest(places, points), KDTree(points).query(places)
    np.testing.assert_allclose(found.distances, distances, rtol=1e-15)
    assert (found.rows == rows).all()
