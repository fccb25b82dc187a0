import numpy as np
import pytest
from sklearn import metrics as oracle
from sklearn.preprocessing import StandardScaler

import kernel_explorer as ke
from kernel_explorer.analysis import metrics
from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.scaling import Scaler, needs_scaling
from kernel_explorer.analysis.surface import TINTS, UNDECIDED, surface
from kernel_explorer.arrays import r_squared
from kernel_explorer.datasets.generators import blobs, moons

BOX = Box(-2, 3, -1.5, 2)


def nodes(box, shade):
    return np.stack(np.meshgrid(*box.grid(*shade.shape[::-1])), axis=-1).reshape(-1, 2)


@pytest.mark.parametrize("kernel", [ke.RBF(2.0), ke.Polynomial(3), ke.Linear(), ke.Laplacian(), ke.RBF() + ke.Linear()])
def test_the_lines_are_where_f_takes_their_level(kernel):
    data = moons(80, 0.25, 1)
    scaler = Scaler.learned(data.items)
    fit = ke.fit(scaler(data.items), data.targets, kernel, ke.SVC(C=3))
    found = surface(fit, scaler, BOX, 500, 350)
    for level, lines in {0: found.boundary, **found.margins}.items():
        np.testing.assert_allclose(fit.decision_function(scaler(np.vstack(lines))), level, atol=0.02)
    assert (found.shade.ravel() // TINTS == fit.predict(scaler(nodes(BOX, found.shade)))).all()


@pytest.mark.parametrize("model", [ke.SVC(C=100), ke.Logistic()])
def test_regions_and_borders_follow_the_vote_even_where_it_is_tied(model):
    points = [[-2, 2], [3, 1], [-1, -3], [-3, 0], [3, -1], [1, -4]]
    fit, box = ke.fit(points, [0, 0, 1, 1, 2, 2], ke.Linear(), model), Box(-4, 4, -4, 4)
    found = surface(fit, Scaler(), box, 81, 81)
    assert (found.shade.ravel() // TINTS == fit.predict(nodes(box, found.shade))).mean() > 0.999
    vertices = np.vstack(found.boundary)
    around = [fit.predict(vertices + step) for step in 0.004 * np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])]
    assert (np.ptp(around, axis=0) > 0).all()  # a twenty-fifth of a cell away, the class differs


def test_each_border_is_traced_once_and_whole():
    corners = np.array([[-1, -1], [1, -1], [-1, 1], [1, 1]])
    fit = ke.fit(corners, [2, 0, 3, 1], ke.Linear(), ke.SVC(C=100))
    lines = surface(fit, Scaler(), Box(-2, 2, -2, 2), 100, 100).boundary
    assert sum(np.hypot(*np.diff(line, axis=0).T).sum() for line in lines) == pytest.approx(8, abs=0.25)  # two axes


def test_twelve_classes_each_get_their_region():
    data = blobs(240, 0.2, 3, centres=12)
    fit, box = ke.fit(data.items, data.targets, ke.RBF(0.1), ke.SVC(C=10)), Box.around(data.items)
    assert set((surface(fit, Scaler(), box, 120, 120).shade // TINTS).ravel()) == set(range(12))


def test_no_boundary_is_drawn_through_rounding_noise():
    fit = ke.fit([[-0.3, 0], [0.3, 0]], [0, 1], ke.RBF(5.0), ke.SVC(intercept=False))
    found = surface(fit, Scaler(), Box(-8, 8, -8, 8), 400, 400)
    assert np.abs(np.vstack(found.boundary)[:, 0]).max() < 0.01
    assert found.shade[0, 0] == UNDECIDED


def test_a_plateau_at_the_margin_draws_no_margin():
    fit = ke.fit([[0.1, 0.1]] * 3, [0, 1, 1], ke.Linear())
    assert surface(fit, Scaler(), BOX, 60, 40).margins == {-1: [], 1: []}


def test_overflow_far_from_the_points_is_left_blank():
    data = moons(30, 0.1, 0)
    fit = ke.fit(data.items, data.targets, ke.Polynomial(degree=10))
    assert (surface(fit, Scaler(), Box(1e60, 2e60, 1e60, 2e60), 9, 9).shade == UNDECIDED).all()


def test_scaling_matches_scikit_learn_and_leaves_constant_columns_alone():
    points = np.random.default_rng(0).normal(size=(30, 3)) * (1, 100, 0) + 0.1
    np.testing.assert_allclose(Scaler.learned(points)(points), StandardScaler().fit_transform(points), atol=1e-12)
    assert needs_scaling(points)
    assert not needs_scaling(points[:, [0, 2]])


@pytest.mark.parametrize("points", [[[0.1, 0.1]] * 3, [[1e90, 0], [1e90, 1]], [[0, 0]], [[1e-300, 0], [0, 0]]])
def test_the_box_round_any_points_can_be_drawn(points):
    assert Box.around(np.array(points, float)).drawable


def test_metrics_match_scikit_learn():
    rng = np.random.default_rng(0)
    truth, predicted, scores = rng.integers(0, 3, 200), rng.integers(0, 3, 200), rng.normal(size=200).round(1)
    assert (metrics.confusion(truth, predicted, 3) == oracle.confusion_matrix(truth, predicted)).all()
    assert metrics.roc(truth == 1, scores)[1] == pytest.approx(oracle.roc_auc_score(truth == 1, scores))
    assert r_squared(truth, scores) == pytest.approx(oracle.r2_score(truth, scores))
    assert metrics.rmse(truth, scores) == pytest.approx(oracle.root_mean_squared_error(truth, scores))
