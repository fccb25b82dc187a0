from itertools import combinations

import numpy as np
import pytest

from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.gram.figure import GramSettings
from tests.scenes_to_explain import course_moons, figure_of


def worst(kernel):
    scene = adjust(course_moons(kernel), GramSettings, page="pair")
    return scene.inputs, figure_of("gram", scene)


def test_the_worst_pair_is_that_of_a_search():
    X, found = worst("sigmoid(gamma=1, coef0=0)")
    K = np.tanh(X @ X.T)
    pair = min(combinations(range(len(X)), 2), key=lambda pair: np.linalg.eigvalsh(K[np.ix_(pair, pair)])[0])
    x, z = found.rows
    assert {x, z} == set(pair) and not found.passes
    assert (*found.own, found.between) == pytest.approx((K[x, x], K[z, z], K[x, z]))


@pytest.mark.parametrize("kernel", ["linear", "rbf(gamma=1e-9)", "poly(degree=5)"])
def test_a_true_kernel_passes(kernel):
    assert worst(kernel)[1].passes
