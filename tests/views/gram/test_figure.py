from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

from kernel_explorer.analysis.field import NEUTRAL
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.models import SVC
from kernel_explorer.scene.edits import hold_out
from kernel_explorer.scene.scene import Split
from kernel_explorer.scene.view_edits import adjust, with_view
from kernel_explorer.views.gram.figure import SAMPLE, GramSettings, spectrum_of
from tests.scenes_to_explain import course_moons, figure_of, scene_of


@pytest.mark.parametrize(
    ("kernel", "least", "by_hand"),
    [
        ("sigmoid(gamma=1, coef0=0)", "-2.98", np.tanh),
        ("poly(degree=2, gamma=1, coef0=-1)", "-68.4", lambda dots: (dots - 1) ** 2),
    ],
)
def test_the_courses_eigenvalues_come_out_with_a_vector_that_offends(kernel, least, by_hand):
    scene = adjust(course_moons(kernel), GramSettings, page="mercer")
    assert f"{spectrum_of(fit_scene(scene)).least:.3g}" == least
    gram = figure_of("gram", scene)
    points = scene.data.items[gram.rows]
    assert f"{gram.vector @ by_hand(points @ points.T) @ gram.vector:.3g}" == least
    assert not gram.valid and least.replace("-", "−") in gram.verdict


@pytest.mark.parametrize(
    ("kernel", "rank"),
    [("linear", 2), ("poly(degree=2)", 6), ("poly(degree=3)", 10), ("dot(x, z)^2", 3), ("rbf(gamma=100)", 50)],
)
def test_a_true_kernel_passes_and_spans_as_many_directions_as_it_has_features(kernel, rank):
    gram = figure_of("gram", adjust(course_moons(kernel), GramSettings, page="mercer"))
    assert gram.valid and gram.vector is None
    assert gram.spectrum.positive == rank


def test_the_matrix_is_of_the_training_points_sorted_by_class():
    scene = hold_out(scene_of("iris", "rbf(gamma=0.5)", scaled=True), Split(0.3, 0))
    gram = figure_of("gram", scene)
    assert sorted(gram.rows) == scene.data.train.tolist()
    assert (np.diff(scene.data.targets[gram.rows]) >= 0).all()
    assert np.abs(gram.spectrum.matrix - rbf_kernel(scene.inputs[gram.rows], gamma=0.5)).max() < 1e-12


def test_an_eigenfunction_takes_the_eigenvectors_values_at_the_points():
    gram = figure_of(
        "gram", adjust(scene := scene_of("moons", scaled=True), GramSettings, page="eigenfunction", number=3)
    )
    assert gram.spectrum.matrix @ gram.vector == pytest.approx(gram.spectrum.values[2] * gram.vector)
    box, shade = gram.box, gram.field.shade
    shares = (scene.data.items[gram.rows] - (box.left, box.bottom)) / (box.width, box.height)
    columns, rows = np.rint(shares * (np.array(shade.shape[::-1]) - 1)).astype(int).T
    assert shade[rows, columns] / NEUTRAL - 1 == pytest.approx(gram.vector / gram.field.reach, abs=0.02)
    gram = figure_of("gram", adjust(scene := scene_of("wave"), GramSettings, page="eigenfunction", number=2))
    assert np.interp(scene.data.items[gram.rows, 0], *gram.curve.T) == pytest.approx(gram.vector)


def test_an_eigenfunction_is_never_made_of_rounding_noise():
    assert figure_of("gram", adjust(course_moons("linear"), GramSettings, page="eigenfunction", number=9)).index == 1


def test_large_data_is_sampled_and_a_new_c_reuses_the_work():
    scene, memo = scene_of("moons", "exp(-dist(x, z))", n=700), {}
    gram = figure_of("gram", scene, memo)
    assert len(gram.rows) == SAMPLE and "this sample" in gram.verdict
    assert figure_of("gram", replace(scene, model=SVC(C=3.0)), memo).spectrum is gram.spectrum


def test_an_eigenfunction_of_one_feature_is_traced_over_the_points_wherever_the_canvas_looks():
    scene = adjust(scene_of("wave", "rbf(gamma=4)", n=8), GramSettings, page="eigenfunction")
    gram = figure_of("gram", with_view(scene, limits=scene.view.limits.shifted(100, 0)))
    points = scene.data.items[gram.rows]
    xs = np.linspace(points.min(), points.max(), 57)
    exact = rbf_kernel(xs[:, None], points, gamma=4) @ gram.vector / gram.spectrum.values[0]
    np.testing.assert_allclose(np.interp(xs, *gram.curve.T), exact, atol=2e-3)
