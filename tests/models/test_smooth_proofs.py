"""At a tiny λ, an `optimal` ridge or logistic fit has the exact f, at its points and between them."""

from dataclasses import replace

import numpy as np
import pytest

from kernel_explorer.datasets.generators import moons
from kernel_explorer.kernels import RBF, Polynomial
from kernel_explorer.models import Logistic, Ridge
from kernel_explorer.solvers.newton import systems
from tests.models.exact import exact_f, hard_problem
from tests.models.problems import fit_to


@pytest.mark.parametrize("copies", [1, 100])  # K is held, or only multiplied by
@pytest.mark.parametrize("penalty", [1e-6, 1e-8, 1e-10])
def test_f_is_exact_where_the_loss_is_flat(penalty, copies):
    X, y = np.array([[0.0, 0], [0, 0], [5, 0], [10, 0]]), np.array([0, 1, 0, 1])
    kernel, model = RBF(10.0), Logistic(penalty * copies)
    result = fit_to(np.tile(X, (copies, 1)), np.tile(y, copies), kernel, model)
    assert result.status == "optimal"
    np.testing.assert_allclose(result.values[:4, 0], exact_f(X, y, kernel, Logistic(penalty), X), atol=1e-4)


@pytest.mark.parametrize("kind", [Logistic, Ridge])
def test_hard_problems_are_exact_or_unconverged(kind):
    statuses = []
    for seed in range(40):
        X, y, kernel, model = hard_problem(seed, kind)
        places = np.vstack([X, np.random.default_rng(seed).uniform(X.min(axis=0), X.max(axis=0), (8, 2))])
        expected = exact_f(X, y, kernel, model, places)
        for start in (None, fit_to(X, y, kernel, replace(model, lambda_=100 * model.lambda_))):
            result = fit_to(X, y, kernel, model, start=start)
            statuses.append(result.status)
            if result.status == "optimal":
                np.testing.assert_allclose(result.decision_function(places), expected, rtol=1e-4, atol=1e-4)
            else:
                assert result.status == "unconverged" and result.notable and model.lambda_ < 1e-8
    assert statuses.count("optimal") >= 0.9 * len(statuses)


@pytest.mark.parametrize("penalty", [1e-9, 1e-10])
@pytest.mark.parametrize(("width", "gamma"), [(1, 1.0), (2, 0.1)])
def test_a_fit_that_rounding_barely_moves_among_its_points_is_optimal(penalty, width, gamma):
    data = moons(36, 0.3, 0)
    X, y, kernel, model = data.items[:, :width], data.targets, RBF(gamma), Ridge(penalty)
    ends = np.random.default_rng(0).integers(len(X), size=(2, 60))
    places = np.vstack([X, 0.6 * X[ends[0]] + 0.4 * X[ends[1]]])
    result = fit_to(X, y, kernel, model)
    assert result.status == "optimal"
    np.testing.assert_allclose(result.decision_function(places), exact_f(X, y, kernel, model, places), atol=1e-4)


def test_only_the_last_steps_pay_for_an_inverse(monkeypatch):
    solve, inverted, data = systems._solve, [], moons(60, 0.2, 0)
    monkeypatch.setattr(systems, "_solve", lambda left, right: inverted.append(right.ndim == 2) or solve(left, right))
    assert fit_to(data.items, data.targets, Polynomial(6), Logistic(1e-4)).status == "optimal"
    assert len(inverted) > 10 and 1 <= sum(inverted) <= 2


def test_a_small_step_does_not_vouch_for_f_where_the_rounding_of_k_moves_it():
    random = np.random.default_rng(472)
    X = random.normal(size=(random.integers(10, 30), 1))
    y, kernel, model = np.arange(len(X)) % 2, RBF(10 ** random.uniform(-2, 0.5)), Ridge(10 ** random.uniform(-12, -8))
    result, places = fit_to(X, y, kernel, model), np.linspace(X.min(axis=0), X.max(axis=0), 40)
    assert np.abs(result.decision_function(places) - exact_f(X, y, kernel, model, places)).max() > 1e-3
    assert result.status == "unconverged"
