"""Across kernels, C from 1e-4 to 1e10, offsets, scales, lattices and repeats: each `optimal` really is."""

from dataclasses import replace

import mpmath
import numpy as np
import pytest
from sklearn.datasets import make_moons

from kernel_explorer.datasets.generators import circles, moons, spirals
from kernel_explorer.kernels import RBF, Laplacian, Linear, Polynomial
from kernel_explorer.models import SVC, SVR, Logistic, NuSVC, OneClass, Ridge, Role
from kernel_explorer.solvers.fast import selection
from tests.models.exact import exact_hard_margin
from tests.models.problems import assert_optimal, awkward_problem, fit_to

KINDS = [SVC, SVR, NuSVC, OneClass, Ridge, Logistic]


def assert_same_picture(a, b, slack):
    np.testing.assert_allclose(np.tanh(a), np.tanh(b), atol=1e-6 + 20 * slack, rtol=0)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("seeds", "sizes"), [(range(40, 190), (2, 3, 6, 20, 60, 300)), (range(5), (700,))])
def test_awkward_problems_reach_one_optimum_from_any_start_and_order(kind, seeds, sizes):
    solved = 0
    for seed in seeds:
        X, y, kernel, model = awkward_problem(seed, kind, sizes)
        cold = fit_to(X, y, kernel, model)
        if not cold.has_model and kind in (NuSVC, OneClass):  # ν is infeasible, or the margin collapses
            continue
        slack = assert_optimal(cold)
        assert 0 <= cold.gap <= 1e-6
        solved += 1

        random = np.random.default_rng(seed)
        kept = np.flatnonzero(random.random(len(y)) < 0.9)
        other_kernel = replace(kernel, gamma=1.2 * kernel.gamma) if hasattr(kernel, "gamma") else kernel
        other_model = replace(model, C=0.7 * model.C) if hasattr(model, "C") else model
        warm = fit_to(X, y, kernel, model, start=fit_to(X[kept], y[kept], other_kernel, other_model, ids=kept))
        assert_optimal(warm)
        assert_same_picture(warm.values, cold.values, slack)

        order = random.permutation(len(y))
        assert_same_picture(fit_to(X[order], y[order], kernel, model).values, cold.values[order], slack)
    assert solved >= 0.6 * len(seeds)


@pytest.mark.parametrize("C", [1.0, 1e4, 1e10])
@pytest.mark.parametrize("kernel", [Linear(), Polynomial(7), RBF(1.0), RBF(30.0), Laplacian()], ids=repr)
def test_two_thousand_points(kernel, C):
    data = (moons(2000, 0.3, 0), circles(2000, 0.15, 1), spirals(2000, 0.1, 2))[int(np.log10(C)) % 3]
    assert_optimal(fit_to(data.items, data.targets, kernel, SVC(C)))


@pytest.mark.parametrize("model", [SVC(10.0), SVR(10.0), OneClass(0.5)], ids=repr)
def test_more_free_points_than_a_block_holds(monkeypatch, model):
    monkeypatch.setattr(selection, "MAX_BLOCK", 300)
    data = moons(800, 0.3, 0)
    result = fit_to(data.items, data.targets * (1.0 if isinstance(model, SVR) else 1), RBF(300.0), model)
    assert np.count_nonzero(result.roles == Role.FREE) > 300
    assert_optimal(result)


@pytest.mark.parametrize("model", [Ridge(), Ridge(1e-5, False), Logistic(), Logistic(1e-3, False)], ids=repr)
@pytest.mark.parametrize("kernel", [RBF(1.0), RBF(8.0)], ids=repr)
def test_smooth_losses_on_too_many_points_to_hold(kernel, model):
    data = moons(2600, 0.3, 0)
    assert_optimal(fit_to(data.items, data.targets, kernel, model))


@pytest.mark.parametrize(("degree", "C"), [(4, 1.0), (4, 1e10), (7, 1.0), (10, np.inf)])
def test_pixel_coordinates_against_exact_arithmetic(degree, C):
    """Here β cannot express f in float64. So take only the points' roles, and solve and check them in 150 digits."""
    data = moons(100, 0.3, 0)
    X, y = np.round(150 * data.items + 300), 2 * data.targets - 1
    result = fit_to(X, y, Polynomial(degree), SVC(C))
    assert result.status == "optimal"
    free, bound = (np.flatnonzero(result.roles == role).tolist() for role in (Role.FREE, Role.BOUND))
    y = y.tolist()
    with mpmath.workdps(150):
        K = [[mpmath.mpf(int(dot) + 1) ** degree for dot in row] for row in X @ X.T]
        held = [C * sum(y[j] * row[j] for j in bound) if bound else 0 for row in K]
        left = mpmath.matrix([*([*(K[i][j] for j in free), 1] for i in free), [1] * len(free) + [0]])
        total = -C * sum(y[j] for j in bound) if bound else 0
        *beta, b = mpmath.lu_solve(left, [*(y[i] - held[i] for i in free), total])
        f = np.array([float(mpmath.fdot(beta, [row[j] for j in free]) + h + b) for row, h in zip(K, held, strict=True)])
        assert all(0 < y[i] * value < C for i, value in zip(free, beta, strict=True))
    assert (y * f)[bound].max(initial=0) <= 1 <= (y * f)[result.roles == Role.NONE].min()
    np.testing.assert_allclose(result.decision_function(X), f, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("degree", [1, 2, 3, 5])
def test_opposed_coincident_points_leave_no_trace_of_a_huge_c(degree, intercept):
    """Their terms cancel, so past some C the fit no longer depends on it; in float64 they would leave a large error."""
    for seed in range(10):
        X = np.round(np.random.default_rng(seed).uniform(0, 500, (4, 6 if degree == 1 else 2)))[[0, 1, 2, 3, 3]]
        y, kernel = np.array([0, 1, 0, 1, 0]), Polynomial(degree)
        expected = fit_to(X, y, kernel, SVC(1e7 / kernel.diagonal(X).min(), intercept))
        assert expected.roles.tolist().count(Role.BOUND) <= 2
        for start in (None, expected):
            result = fit_to(X, y, kernel, SVC(1e10 if degree < 4 else 1e-3, intercept), start=start)
            assert result.status == "optimal"
            np.testing.assert_allclose(result.weights, expected.weights, atol=1e-5 * expected.norms[0])


def test_a_fit_that_rounding_blurs_is_not_called_optimal():
    data = moons(200, 0.3, 0)
    result = fit_to(data.items, data.targets, RBF(0.01), SVC(1e16))
    assert result.status == "unconverged"
    assert result.notable


def test_a_long_feature_map_rescues_what_the_kernel_cannot_resolve():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(40, 200)), np.arange(40) % 2
    far, near = (fit_to(X + offset, y, Linear(), SVC(1.0)) for offset in (1e9, 0))
    assert far.status == "optimal"
    np.testing.assert_allclose(far.values, near.values, atol=1e-5)


@pytest.mark.parametrize("model", [SVC(), NuSVC(0.3), Logistic()], ids=repr)
@pytest.mark.parametrize("far", [(12, 12), (40, 40), (-30, 90)])
def test_a_far_point_on_its_own_side_changes_nothing_at_degree_ten(model, far):
    data = moons(60, 0.2, 0)
    near = fit_to(data.items, data.targets, Polynomial(10), model)
    same = replace(model, nu=model.nu * 60 / 61) if isinstance(model, NuSVC) else model
    both = fit_to([*data.items, far], [*data.targets, *near.predict([far])], Polynomial(10), same)
    assert both.status == "optimal"
    np.testing.assert_allclose(both.values[:60], near.values, atol=1e-6)


@pytest.mark.parametrize("C", [1.0, 100.0])
def test_rounding_that_the_intercept_absorbs_does_not_blur_a_fit(C):
    X, y = make_moons(80, noise=0.25, random_state=1)
    X, kernel = X * 30 + 100, Polynomial(6, 1.0)
    result = fit_to(X, y, kernel, SVC(C))
    assert result.status == "optimal" and not result.bound.any()
    np.testing.assert_allclose(result.values[:, 0], exact_hard_margin(X, y, kernel, result.support), 1e-6, 1e-5)


@pytest.mark.parametrize("far", [1e4, 1e5, 3e5])
def test_the_rounding_error_at_a_far_point_excuses_no_fault_at_the_others(far):
    random = np.random.default_rng(0)
    X = random.normal(size=(900, 40))
    y = np.where(np.sin(2 * X[:, 0]) + 0.3 * random.normal(size=900) > 0, 1, -1)
    X[0] *= far
    kernel = RBF(0.00075) * Polynomial(2, 0.00075)
    result = fit_to(X, y, kernel, SVC(100))
    assert result.status == "optimal"
    alpha, margins = (y * result.coef[:, 0])[1:], y[1:] * (kernel(X[1:], X) @ result.coef[:, 0] + result.intercept)
    assert margins[alpha < 100].min() > 1 - 1e-8 and margins[alpha > 0].max() < 1 + 1e-8
