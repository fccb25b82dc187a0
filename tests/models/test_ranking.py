"""Rounding neither ranks f nor chooses its side of a threshold."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import kernel_explorer as ke
from kernel_explorer import jit
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.scores.figure import _roc_curves

TABLE = np.genfromtxt(Path(__file__).parents[1] / "cases" / "roc-ties.csv", str, delimiter=",", skip_header=1)
X, Y = TABLE[:, :2].astype(float), (TABLE[:, 2] == "not donated").astype(int)
ORDERS = [np.arange(len(X)), np.lexsort(X.T), np.random.default_rng(0).permutation(len(X))]


def fitted(order, model, **changes):
    return fit_scene(
        replace(Scene(Dataset(X[order], Y[order], ("donated", "not donated")), ke.RBF(0.5), model), **changes)
    )


@pytest.mark.parametrize("model", [ke.SVC(C=1), ke.SVC(C=1e6), ke.SVC(C=1, intercept=False), ke.NuSVC(0.4)])
def test_the_roc_area_ties_the_points_on_a_margin(model):
    for order in ORDERS:
        found = fitted(order, model)
        area = _roc_curves(found, np.arange(len(X)))[1][1]
        assert area == pytest.approx(roc_auc_score(Y[order], found.values[:, 0].round(5)), abs=1e-12)
        assert model != ke.SVC(C=1) or area == pytest.approx(0.8095, abs=1e-4)


def test_a_threshold_on_the_margin_leaves_all_its_points_on_one_side():
    for order in ORDERS:
        found = fitted(order, ke.SVC(C=1), threshold=1.0)
        assert (found.predicted == (found.values[:, 0].round(5) > 1)).all()


@pytest.mark.parametrize("model", [ke.SVC(C=1), ke.SVC(C=1, intercept=False), ke.Logistic(), ke.KernelMean()])
def test_an_f_that_is_0_by_symmetry_is_a_tie_in_any_order(model):
    half = np.random.default_rng(0).normal(size=(20, 2)) + np.array([1.5, 0])
    points, labels = np.vstack([half, half * [-1, 1]]), np.repeat([0, 1], 20)
    axis = np.column_stack([np.zeros(30), np.linspace(-2, 2, 30)])
    for seed in range(3):
        order = np.random.default_rng(seed).permutation(40)
        assert not ke.fit(points[order], labels[order], ke.RBF(1), model).predict(axis).any()


def test_without_an_intercept_a_faded_f_keeps_its_sign():
    fit = ke.fit([-1, 1], [0, 1], ke.RBF(1), ke.SVC(intercept=False))
    assert fit.predict([-12, 12]).tolist() == [0, 1]


def test_a_saturated_perceptron_makes_the_same_mistakes_on_either_route(monkeypatch):
    points, labels = ke.gallery("iris")
    compiled = ke.fit(points, labels, ke.Sigmoid(gamma=0.3), ke.Perceptron(passes=200))
    with monkeypatch.context() as patch:
        patch.setattr(jit, "ready", lambda: False)
        plain = ke.fit(points, labels, ke.Sigmoid(gamma=0.3), ke.Perceptron(passes=200))
    assert np.array_equal(compiled.coef, plain.coef)
