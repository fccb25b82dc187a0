"""KernelRidge with many targets, and on data whose K is ruled by rounding."""

import warnings

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

import kernel_explorer as ke
from kernel_explorer import sklearn as ours
from kernel_explorer.models import Ridge
from tests.sklearn.references import THEIRS, X

TARGETS = np.column_stack([np.sin(X @ np.random.default_rng(0).normal(size=(5, 6))), np.zeros(120), 1e9 * X[:, 0]])


@pytest.mark.parametrize("weights", [None, np.arange(120) % 3])
@pytest.mark.parametrize(
    "options",
    [
        {"kernel": "rbf"},
        {"kernel": "rbf", "alpha": 1e-7, "gamma": 0.02},
        {"kernel": "laplacian", "alpha": np.array([1, 2] * 4)},
        {"kernel": "linear"},
        {"kernel": "poly", "alpha": 1e-3},
        {"kernel": "sigmoid"},
    ],
)
def test_targets_share_a_factor_and_get_scikit_learns_answers(options, weights, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(Ridge, "solve")  # which fits a target alone
        mine = ours.KernelRidge(**options).fit(X, TARGETS, weights)
    with warnings.catch_warnings(action="ignore"):
        expected = THEIRS["KernelRidge"](**options).fit(X, TARGETS, weights).predict(0.9 * X)
    sizes = np.abs(expected).max(axis=0) + 1e-300
    np.testing.assert_allclose(mine.predict(0.9 * X) / sizes, expected / sizes, atol=1e-6)
    np.testing.assert_allclose(mine.fit_.predict(0.9 * X), expected[:, 0], atol=1e-6 * sizes[0])
    assert np.isnan(mine.gap_) if options["kernel"] == "sigmoid" else mine.gap_ <= 1e-6


def test_targets_that_cannot_be_proved_are_not_passed_off_as_proved():
    with pytest.warns(Warning, match="regularise more"):
        ours.KernelRidge(kernel="rbf", gamma=1e-4, alpha=1e-15).fit(X[:40], TARGETS[:40, :2])


def test_quadratic_ridge_on_raw_data_agrees_with_least_squares_by_qr():
    points, y = load_breast_cancer(return_X_y=True)
    kernel, targets = ke.Polynomial(2, 1 / 30, 1), np.column_stack([y, points[:, 1] > 20])[:426]
    features = kernel.features(points)
    basis, triangle = np.linalg.qr(np.vstack([features[:426], np.eye(496)]))
    expected = features @ np.linalg.solve(triangle, basis[:426].T @ targets)
    both = ours.KernelRidge(kernel="poly", degree=2).fit(points[:426], targets)
    alone = ke.fit(points[:426], targets[:, 0], kernel, ke.Ridge(intercept=False), task="regression")
    np.testing.assert_allclose(both.predict(points), expected, atol=1e-7)
    np.testing.assert_allclose(alone.predict(points), expected[:, 0], atol=1e-7)
    assert alone.status == "optimal" and alone.rounds[0] < 8
