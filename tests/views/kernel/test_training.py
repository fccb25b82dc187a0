import pytest
from sklearn.preprocessing import PolynomialFeatures

from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.kernel.settings import KernelSettings
from kernel_explorer.views.kernel.training import Equations, verdict
from tests.scenes_to_explain import figure_of, scene_of


def test_the_primal_has_a_row_for_each_monomial_and_the_dual_for_each_point():
    scene = scene_of("iris", "poly(degree=3)")
    figure = figure_of("kernel", adjust(scene, KernelSettings, page="training"))
    points, features = PolynomialFeatures(3).fit_transform(scene.data.items).shape
    assert (figure.primal, figure.dual) == (Equations(features, points), Equations(points, 4))


def test_the_work_is_that_of_filling_and_factorising_the_table():
    size, length = 400, 64
    entries = [(row, column) for row in range(size) for column in range(row + 1)]
    assert Equations(size, length).work == pytest.approx(sum(length + column for _, column in entries), rel=0.01)


def test_the_verdict_names_the_dearer_way():
    assert verdict(28_049) == "The primal takes 28,000 times the dual's work."
    assert verdict(0.4) == "The dual takes 2.5 times the primal's work."
    assert verdict(1.2) == "The two take about the same work."
