"""At a tiny λ, an `optimal` ridge or logistic fit has the exact f, at its points and between them."""

from dataclasses import replace

import numpy as np
import pytest

from kernel_explorer.kernels import RBF
from kernel_explorer.models import Logistic, Ridge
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
