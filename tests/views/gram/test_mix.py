import numpy as np
import pytest

from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.gram.figure import GramSettings
from kernel_explorer.views.gram.mix import weights_at
from tests.scenes_to_explain import course_moons, figure_of

ANGLES = np.linspace(-180, 180, 3601)


def mixes(kernel):
    scene = adjust(course_moons(kernel), GramSettings, page="mix")
    found = figure_of("gram", scene)
    return scene.inputs[list(found.rows)], found


def test_a_mix_is_as_long_as_the_weighted_sum_of_the_points_themselves():
    points, found = mixes("linear")
    for degrees in (-135, 0, 20, 90):
        weights = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        expected = np.sum((weights @ points) ** 2)
        assert found.squared_length(degrees) == pytest.approx(expected)
        assert np.sum((weights_at(degrees) @ found.arrows) ** 2) == pytest.approx(expected)


@pytest.mark.parametrize("kernel", ["rbf(gamma=1)", "poly(degree=3)", "sigmoid(gamma=1, coef0=0)"])
def test_the_eigenvalues_are_the_least_and_the_greatest_of_a_search(kernel):
    found = mixes(kernel)[1]
    lengths = [found.squared_length(degrees) for degrees in ANGLES]
    assert found.eigenvalues == pytest.approx([min(lengths), max(lengths)], abs=1e-6 * max(lengths))
    assert (found.arrows is None) == kernel.startswith("sigmoid")
