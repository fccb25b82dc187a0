"""Where classes tie, the points, the picture, `predict` and the copied script all choose the same one."""

from dataclasses import replace

import numpy as np
import pytest

import kernel_explorer as ke
from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.scaling import Scaler
from kernel_explorer.analysis.surface import TINTS, surface
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.kernels import RBF, Linear
from kernel_explorer.models import SVC, Logistic, Perceptron, Ridge
from kernel_explorer.scene import edits
from tests.files.running_scripts import assert_agrees
from tests.models.problems import fit_to
from tests.scenes_to_explain import scene_of

ANGLES = np.arange(12) * np.pi / 6
RING = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
X, Y = np.vstack([RING, 3 * RING, RING + np.array([9, 0])]), np.arange(36) // 12
MODELS = [kind(intercept=b) for kind in (SVC, Ridge, Logistic) for b in (False, True)]


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_the_order_of_the_rows_never_chooses_a_class(model):
    expected = fit_to(X, Y, Linear(), model).predict(X)
    for seed in range(5):
        order = np.random.default_rng(seed).permutation(36)
        fit = fit_to(X[order], Y[order], Linear(), model)
        assert list(fit.predict(X)) == list(expected) and list(fit.predictions(fit.values)) == list(expected[order])
        if model.probabilistic:
            assert list(fit.probability(X).argmax(axis=1)) == list(expected)


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_the_script_breaks_ties_alike(model, capsys):
    scene = edits.clear(edits.add_class(scene_of("moons", "linear", model), "far"))
    for label in range(3):
        scene = edits.add_points(scene, X[label == Y], label)
    assert fit_scene(replace(scene, scaled=False)).fit.flat[0]
    assert_agrees(replace(scene, scaled=False), capsys)


def test_the_picture_shows_the_first_of_two_tied_classes_and_its_border():
    found = surface(fit_to(X, Y, Linear(), SVC(intercept=False)), Scaler(), Box(-4, 4, -4, 4), 81, 81)
    assert (found.shade // TINTS == np.where(np.arange(81) <= 40, 0, 2)).all()
    (line,) = found.boundary
    assert np.abs(line[:, 0]).max() < 0.01 and np.ptp(line[:, 1]) > 7.9


def test_faded_bumps_are_no_tie():
    fit = fit_to([[0, 0], [1, 0], [2, 0]], [0, 1, 2], RBF(1.0), SVC(intercept=False))
    assert list(fit.predict([[-8, 0], [1, 8], [10, 0]])) == [0, 1, 2]


@pytest.mark.parametrize("model", [SVC(C=1e-3), SVC(C=100), Ridge(), Logistic(), Perceptron()], ids=repr)
@pytest.mark.parametrize("kernel", [RBF(1), RBF(300), Linear()], ids=repr)
def test_the_winners_at_the_training_points_are_those_of_the_whole_vote(kernel, model):
    rng = np.random.default_rng(0)
    labels = rng.integers(6, size=150)
    points = rng.normal(size=(6, 2))[labels] + 0.4 * rng.normal(size=(150, 2))
    weights = rng.integers(3, size=150) if model.takes_weights else None
    fit = ke.fit(points, labels, kernel, model, sample_weight=weights, task="classification")
    np.testing.assert_array_equal(fit.training_winners, fit.predict(points))
