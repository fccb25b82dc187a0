"""A w that is 0 is reported as 0, and a w that is only small is not."""

import numpy as np
import pytest
from scipy.optimize import linprog

import kernel_explorer as ke
from kernel_explorer.kernels import RBF, Linear, Polynomial, Sigmoid, parse_kernel
from kernel_explorer.models import SVC, SVR, Logistic, NuSVC, Perceptron, Ridge
from tests.models.problems import fit_to

TYPED_LINEAR = parse_kernel("dot(x, z) + 0*dist(x, z)")  # has no explicit features
ANGLES = 0.3 + np.arange(12) * np.pi / 6
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
MODELS = [SVC(), SVC(1e-4), SVC(1e6), SVR(), Ridge(), Ridge(1e-6), Logistic(), Logistic(1e4)]


def rings(count, model=None):
    y = (np.arange(12 * count) >= 12).astype(float if isinstance(model, SVR) else int)
    return np.vstack([radius * CIRCLE for radius in range(1, count + 1)]), y


def assert_flat(result):
    assert result.flat.all() and result.margin is None and result.norms[0] == 0
    assert result.notable and "w = 0" in result.message
    assert result.weights is None or not result.weights.any()
    far = np.linspace(-1e9, 1e9, 5)
    for values in (result.values, result.surface(far, far), result.outputs(1e9 * CIRCLE)):
        assert (values == result.intercept).all()


@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.parametrize("kernel", [Linear(), TYPED_LINEAR], ids=["features", "kernel"])
@pytest.mark.parametrize(("count", "scale", "offset"), [(2, 1, 0), (3, 1, 0), (3, 1e-3, 0), (2, 10, 30)])
def test_concentric_rings_have_no_linear_boundary(model, kernel, count, scale, offset):
    X, y = rings(count, model)
    X = scale * X + offset
    for start in (None, fit_to(X[1:], y[1:], kernel, model, ids=np.arange(1, len(y)))):
        result = fit_to(X, y, kernel, model, start=start)
        assert result.status == "optimal"
        assert_flat(result)


@pytest.mark.parametrize("model", [SVC(), SVC(0.1, False), Ridge(), Logistic(1e-3, False)], ids=repr)
@pytest.mark.parametrize("kernel", [RBF(), Polynomial(4), Sigmoid()], ids=repr)
def test_classes_that_share_every_place_leave_f_at_zero(model, kernel):
    X = np.random.default_rng(0).normal(size=(7, 2))
    result = fit_to(np.vstack([X, X[::-1]]), np.arange(14) // 7, kernel, model)
    assert result.flat[0] and not result.surface([-1, 0, 5], [0, 1]).any()


def test_w_is_zero_just_when_a_linear_programme_says_so():
    """That is when shares of the larger class, at most 1 each, add up to the smaller class in feature space."""
    verdicts = []
    for seed in range(80):
        random = np.random.default_rng(seed)
        n, kernel = random.choice([10, 30, 100]), [Linear(), Polynomial(2)][seed % 2]
        X, y = random.normal(size=(n, 2)), (np.arange(n) < n * random.choice([0.1, 0.3])).astype(int)
        rows = np.column_stack([kernel.features(X), np.ones(n)])
        shares = linprog(np.zeros(n - y.sum()), A_eq=rows[y == 0].T, b_eq=rows[y == 1].sum(axis=0), bounds=(0, 1))
        result = fit_to(X * random.choice([0.1, 1, 100]), y, kernel, SVC(10 ** random.uniform(-4, 10)))
        assert (result.status, result.flat[0], result.margin is None) == ("optimal", shares.success, shares.success)
        verdicts.append(shares.success)
    assert 20 < sum(verdicts) < 60


@pytest.mark.parametrize("kernel", [Linear(), TYPED_LINEAR], ids=["features", "kernel"])
@pytest.mark.parametrize(
    ("C", "scale", "margin"), [(1e-4, 1, 1e4), (1e-30, 1, 1e30), (1, 1e-12, 1e12), (1, 1e15, 2e15)]
)
def test_a_small_w_keeps_its_margin(kernel, C, scale, margin):
    result = fit_to([[-scale, 0], [scale, 0]], [0, 1], kernel, SVC(C))
    assert not result.flat[0]
    assert result.margin == pytest.approx(margin)


@pytest.mark.parametrize("model", [SVC(), SVC(1e-4), Ridge(), Ridge(1e-6), Logistic(1e4)], ids=repr)
def test_the_slightest_asymmetry_is_a_direction(model):
    X, y = rings(2)
    result = fit_to(X + np.outer(y, [1e-9, 0]), y, Linear(), model)
    assert not result.flat[0]
    np.testing.assert_allclose(result.weights[:, 0] / result.norms[0], [1, 0], atol=1e-4)


def test_the_other_models_say_so_too():
    assert "no boundary" in fit_to(*rings(2), Linear(), NuSVC()).message
    assert_flat(fit_to(CIRCLE[[0, 3, 6, 9]], [0, 1, 0, 1], Linear(), Perceptron(1)))


@pytest.mark.parametrize("seed", range(12))
def test_a_tube_that_holds_every_point_keeps_nothing_of_its_start(seed):
    X, y = ke.gallery("moons", n=4, seed=seed)
    start = ke.fit(X, y.astype(float), ke.RBF(), ke.SVR(1, 0.1), task="regression")
    fit = ke.fit(X, y.astype(float), ke.RBF(), ke.SVR(1, 1), start, task="regression")
    assert fit.predict(X).tolist() == [0.5] * 4 and not len(fit.support)
