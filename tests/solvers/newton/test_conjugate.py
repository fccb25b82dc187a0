"""Ridge and logistic regression by conjugate gradients, with each product and preconditioner, against direct solves."""

import numpy as np
import pytest
from scipy.special import expit

from kernel_explorer import jit
from kernel_explorer.kernels import RBF, Laplacian, Linear
from kernel_explorer.models import Logistic, Ridge
from kernel_explorer.solvers import Gram
from kernel_explorer.solvers.newton import method, products
from kernel_explorer.solvers.newton.conjugate import ConjugateSystem
from kernel_explorer.solvers.newton.factors import Cholesky
from tests.models.problems import fit_to
from tests.solvers.pauses import finish


@pytest.fixture(autouse=True)
def compiled():
    jit.prepare()


def points(n, dimension):
    random = np.random.default_rng(n + dimension)
    X = random.normal(size=(n, dimension))
    return X, (np.sin(2 * X[:, 0]) + random.normal(size=n) > 0.3).astype(int)


def direct_step(K, curvature, penalty, residual, total, intercept):
    n = len(K)
    left = np.block([[curvature[:, None] * K + penalty * np.eye(n), curvature[:, None]], [np.ones(n), 0.0]])
    if intercept:
        return np.linalg.solve(left, np.append(residual, total))
    return np.append(np.linalg.solve(left[:n, :n], residual), 0.0)


def route_of(system):
    if system.multiplier.rough:
        return "lattice"
    if system.direct:
        return "direct"
    if system.preconditioner.cholesky:
        return "Cholesky"
    return "low rank" if system.preconditioner.rank else "plain"


def distance_from_optimum(result, X, y):
    """How far Newton's next step, solved directly, moves f."""
    K, beta, model, signs = result.kernel(X, X), result.coef[:, 0], result.model, 2.0 * y - 1
    f = K @ beta + result.intercepts[0]
    doubt = expit(-signs * f)
    pull, curvature = (signs - f, np.ones(len(f))) if isinstance(model, Ridge) else (signs * doubt, doubt * (1 - doubt))
    step = direct_step(K, curvature, model.lambda_, pull - model.lambda_ * beta, -beta.sum(), model.intercept)
    return max(np.abs(K @ step[:-1] + step[-1]).max(), np.abs(f - result.values[:, 0]).max())


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(
    ("n", "dimension", "kernel", "penalty", "route"),
    [
        (600, 2, RBF(30.0), 3.0, "lattice"),
        (403, 20, RBF(0.5), 1e-6, "plain"),
        (900, 2, RBF(0.2), 1e-3, "low rank"),
        (450, 5, RBF(0.2), 1e-4, "Cholesky"),
        (150, 5, RBF(0.2), 1e-4, "direct"),
    ],
)
def test_each_route_finds_the_step(n, dimension, kernel, penalty, route, intercept):
    X, random = points(n, dimension)[0], np.random.default_rng(0)
    curvature, residual = random.uniform(0.1, 1, n), random.normal(size=n)
    curvature[:20] = 1e-200
    system = ConjugateSystem(Gram(kernel, X), penalty, intercept)
    beta, b = finish(system.solve(curvature, residual, 0.5, 1e-9))
    assert route_of(system) == route and not system.inexact
    expected = direct_step(kernel(X, X), curvature, penalty, residual, 0.5, intercept)
    tolerance = 1e-4 if route == "lattice" else 1e-6
    np.testing.assert_allclose(np.append(beta, b), expected, atol=tolerance * np.abs(expected).max())


@pytest.mark.parametrize("kind", [Ridge, Logistic])
@pytest.mark.parametrize(
    ("n", "dimension", "kernel", "penalty", "intercept", "held"),
    [
        (700, 2, RBF(1.0), 1.0, True, True),
        (700, 1, RBF(30.0), 1.0, False, True),
        (500, 2, RBF(30.0), 1e-3, True, True),
        (401, 2, Laplacian(1.0), 0.1, True, True),
        (402, 30, RBF(0.03) + Linear(), 1e-3, False, True),
        (400, 4, RBF(0.3), 0.01, True, False),
    ],
)
def test_cold_and_warm_fits_are_optimal(monkeypatch, kind, n, dimension, kernel, penalty, intercept, held):
    monkeypatch.setattr(method, "factorise", lambda *_: pytest.fail("Conjugate gradients did not finish."))
    monkeypatch.setattr(products, "_MOST_HELD", n if held else 0)
    (X, y), model = points(n, dimension), kind(penalty, intercept)
    cold = fit_to(X, y, kernel, model)
    moved = X + 0.5 * (np.arange(n) == 7)[:, None]
    for result, items in ((cold, X), (fit_to(moved, y, kernel, kind(2 * penalty, intercept), start=cold), moved)):
        assert result.status == "optimal"
        assert distance_from_optimum(result, items, y) < 1e-7


@pytest.mark.parametrize(("error", "rough"), [(1e38, True), (1e28, False)])
def test_tiles_multiply_alike_whether_kept_or_not(monkeypatch, error, rough):
    for name, value in (("_MOST_HELD", 0), ("_TILE", 32), ("_TILE_BYTES", 40_000)):
        monkeypatch.setattr(products, name, value)
    X, kernel = points(203, 4)[0], 1e40 * RBF(2.0)
    found = products.multiplier(Gram(kernel, X), error)
    assert found.rough == rough
    for beta in 1e-60 * np.random.default_rng(0).normal(size=(2, 203)):
        assert np.linalg.norm(found.multiply(beta) - kernel(X, X) @ beta) < error * np.linalg.norm(beta)


def test_a_wrong_shortcut_cannot_spoil_the_fit(monkeypatch):
    rough_product, (X, y) = RBF.rough_product, points(600, 2)
    monkeypatch.setattr(RBF, "rough_product", lambda _, items, error: rough_product(RBF(4.0), items, error))
    result = fit_to(X, y, RBF(3.0), Ridge(3.0))
    assert result.status == "optimal" and distance_from_optimum(result, X, y) < 1e-7


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-4), (np.float64, 1e-12)])
def test_the_cholesky_factor_inverts_its_rows(dtype, tolerance):
    X, random = points(200, 3)[0], np.random.default_rng(0)
    K, extra, right, rows = RBF(2.0)(X, X), random.uniform(0.1, 9, 200), random.normal(size=200), np.arange(3, 200, 2)
    factor = Cholesky(K, extra, dtype, rows)
    assert finish(factor.factorise())
    expected = right / (1 + extra)
    expected[rows] = np.linalg.solve((K + np.diag(extra))[np.ix_(rows, rows)], right[rows])
    np.testing.assert_allclose(factor.inverse(extra)(right), expected, atol=tolerance)
    assert not finish(Cholesky(K - 0.9 * np.eye(200), 0 * extra, dtype).factorise())
