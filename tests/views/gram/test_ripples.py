import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.gram.figure import GramSettings
from tests.scenes_to_explain import figure_of, scene_of


def summed(kernel, terms, n=8):
    scene = adjust(scene_of("wave", kernel, n=n, scaled=False), GramSettings, page="sum", terms=terms, point=2)
    return scene.data.items, figure_of("gram", scene)


def test_the_sum_is_that_of_the_weighted_eigenfunctions():
    X, figure = summed("rbf(gamma=1)", 3)
    vectors, values, _ = np.linalg.svd(rbf_kernel(X, gamma=1))
    psi = rbf_kernel(figure.zs[:, None], X, gamma=1) @ vectors[:, :3] / values[:3]
    assert figure.x == X[2, 0]
    assert np.abs(figure.shapes[:, :3]) == pytest.approx(np.abs(psi), abs=1e-9)
    assert figure.total == pytest.approx(psi @ (values[:3] * vectors[2, :3]), abs=1e-9)


@pytest.mark.parametrize(
    ("kernel", "formula", "n", "terms"),
    [
        ("rbf(gamma=1)", lambda x, z: np.exp(-((x - z) ** 2)), 8, 8),
        ("rbf(gamma=1)", lambda x, z: np.exp(-((x - z) ** 2)), 60, 1000),
        ("poly(degree=2, gamma=1, coef0=1)", lambda x, z: (x * z + 1) ** 2, 8, 3),
    ],
)
def test_all_the_terms_give_the_bump_between_the_points_too(kernel, formula, n, terms):
    X, figure = summed(kernel, terms, n)
    assert figure.total == pytest.approx(formula(X[2, 0], figure.zs), abs=1e-9)
    assert figure.gap == 0
