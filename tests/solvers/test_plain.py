"""Without the compiled loops, awkward problems reach their optimum, and it is the one that the compiled routes find."""

import numpy as np
import pytest
from sklearn.datasets import make_classification, make_moons

from kernel_explorer import jit
from kernel_explorer.kernels import RBF, Linear, Polynomial
from kernel_explorer.models import SVC, SVR, Logistic, NuSVC, OneClass
from kernel_explorer.routes import forcing
from kernel_explorer.solvers import plain
from tests.models.problems import assert_optimal, awkward_problem, fit_to


@pytest.mark.parametrize("kind", [SVC, SVR, NuSVC, OneClass])
@pytest.mark.parametrize(
    ("route", "seeds", "sizes"), [("plain", range(40, 100), (2, 3, 6, 20, 60, 200)), ("plain-blocks", range(4), (400,))]
)
def test_awkward_problems(without_loops, kind, route, seeds, sizes):
    for seed in seeds:
        problem = awkward_problem(seed, kind, sizes)
        compiled = fit_to(*problem)
        with without_loops(), forcing(route):
            found = fit_to(*problem)
        assert found.status == compiled.status
        if found.has_model:
            slack = assert_optimal(found)
            assert found.solver_routes == (route,)
            np.testing.assert_allclose(np.tanh(compiled.values), np.tanh(found.values), atol=1e-6 + 20 * slack, rtol=0)


@pytest.mark.parametrize("kernel", [Linear(), Polynomial(2), RBF(0.5)], ids=repr)
def test_points_on_a_lattice_keep_their_support_vectors_when_the_loops_load(without_loops, kernel):
    random = np.random.default_rng(0)
    for _ in range(30):
        X = random.integers(-2, 3, size=(random.integers(6, 16), 2))
        y = (np.argsort(np.argsort(X.sum(axis=1) + random.normal(size=len(X)) / 2)) > 2).astype(int)
        with without_loops():
            found = fit_to(X, y, kernel, SVC(10))
        assert len(found.support) == len(fit_to(X, y, kernel, SVC(10)).support)


def test_a_warm_start_ends_where_a_cold_one_does(without_loops):
    X, y = make_moons(150, noise=0.3, random_state=0)
    with without_loops():
        warm = fit_to(X, y, RBF(1.1), SVC(1e6), start=fit_to(X, y, RBF(1.0), SVC(1e6)))
    assert_optimal(warm)
    np.testing.assert_allclose(warm.values, fit_to(X, y, RBF(1.1), SVC(1e6)).values, atol=1e-6)


@pytest.mark.parametrize("cause", ["loaded", "gave up"])
def test_a_compiled_route_takes_over(monkeypatch, cause):
    X, y = make_moons(150, noise=0.3, random_state=0)
    monkeypatch.setattr(jit, "_ready", False)
    monkeypatch.setattr(jit, "expect", lambda cost: setattr(jit, "_ready", jit.ready() or cost == np.inf))
    if cause == "loaded":
        monkeypatch.setattr(plain, "step_cost", lambda variables: np.inf)
        monkeypatch.setattr(jit, "_spent", 0.0)
    else:
        monkeypatch.setattr(plain, "_optimise", lambda *_: iter(()))
    found = fit_to(X, y, RBF(1.0), SVC(1e4))
    assert found.status == "optimal" and found.solver_routes == ("band",)


def test_conjugate_gradients_take_over_from_a_factor(monkeypatch):
    X, y = make_moons(400, noise=0.3, random_state=0)
    monkeypatch.setattr(jit, "_ready", False)
    monkeypatch.setattr(jit, "expect", lambda cost: None)
    monkeypatch.setattr(jit, "spend", lambda cost: setattr(jit, "_ready", True))
    found = fit_to(X, y, RBF(1.0), Logistic())
    assert found.status == "optimal" and found.solver_routes == ("conjugate",)


@pytest.mark.parametrize("model", [SVC(10), SVC(10, intercept=False), NuSVC(0.3), OneClass(0.2), SVR(10)], ids=repr)
def test_with_many_features_a_guess_at_the_roles_spares_most_steps(without_loops, monkeypatch, model):
    X, y = make_classification(200, random_state=0)
    y = y + X[:, 0] if isinstance(model, SVR) else y
    guess, successes = plain.guess_roles, []
    monkeypatch.setattr(plain, "guess_roles", lambda block: successes.append(guess(block)) or successes[-1])
    with without_loops():
        found = fit_to(X, y, RBF(0.05), model)
    assert_optimal(found)
    assert any(successes)
    np.testing.assert_allclose(found.coef, fit_to(X, y, RBF(0.05), model).coef, atol=1e-5)
