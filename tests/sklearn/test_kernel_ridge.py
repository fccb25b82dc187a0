"""KernelRidge with many targets, and on data whose K is ruled by rounding."""

import warnings
from decimal import Decimal, localcontext

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.utils import shuffle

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


def ridge_in_70_digits(points, y, new, degree):
    def kernel(A, B):
        return (Decimal(1 / points.shape[1]) * (exact(A) @ exact(B).T) + 1) ** degree

    exact = np.vectorize(Decimal, otypes=[object])
    with localcontext(prec=70):
        rows = np.column_stack([kernel(points, points) + exact(np.eye(len(y))), exact(y)])
        for i in range(len(y)):
            rows[i] /= rows[i, i]
            others = np.arange(len(y)) != i
            rows[others] -= np.outer(rows[others, i], rows[i])
        return (kernel(new, points) @ rows[:, -1]).astype(float)


@pytest.mark.parametrize(("load", "degree"), [(load_breast_cancer, 3), (load_wine, 5)])
def test_ridge_on_raw_data_with_more_features_than_a_solver_holds_is_exact(load, degree):
    points, y = shuffle(*load(return_X_y=True), random_state=0)
    targets = np.column_stack([y, points[:, 1]])[:70]
    expected = np.column_stack([ridge_in_70_digits(points[:70], each, points[:120], degree) for each in targets.T])
    both = ours.KernelRidge(kernel="poly", degree=degree).fit(points[:70], targets)
    np.testing.assert_allclose(both.predict(points[:120]), expected, rtol=1e-7, atol=1e-7)
    np.testing.assert_allclose(both.fit_.predict(points[:120]), expected[:, 0], rtol=1e-7, atol=1e-7)
    assert both.gap_ <= 1e-6 and both.fit_.status == "optimal"


def test_repeated_entries_of_a_sparse_matrix_are_added_up_and_left_as_they_were():
    given = sparse.csr_array(([1.0, 2, 3, 1, 4], [0, 0, 1, 1, 0], [0, 3, 4, 5]), shape=(3, 2))
    whole = np.array([[3.0, 3], [0, 1], [4, 0]])
    expected = THEIRS["KernelRidge"](kernel="cosine").fit(whole, [1, 2, 3]).predict(whole)
    np.testing.assert_allclose(ours.KernelRidge(kernel="cosine").fit(given, [1, 2, 3]).predict(given), expected)
    assert len(given.data) == 5
