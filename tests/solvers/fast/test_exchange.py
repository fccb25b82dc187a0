"""Block pivoting on a band, against the dense matrix and against single pivots."""

import numpy as np
import pytest

from kernel_explorer import jit
from kernel_explorer.datasets.generators import moons
from kernel_explorer.kernels import RBF, Laplacian, Polynomial
from kernel_explorer.models import MODELS, SVC, SVR, fit
from kernel_explorer.routes import forcing
from kernel_explorer.solvers import Gram
from kernel_explorer.solvers.fast import band as bands
from kernel_explorer.solvers.fast import exchange, working_set
from kernel_explorer.solvers.fast.band import BandMatrix, add_row
from kernel_explorer.solvers.fast.band_cholesky import BandCholesky, backward, forward
from kernel_explorer.solvers.proof import certify
from tests.solvers.pauses import finish


@pytest.fixture(autouse=True)
def compiled():
    jit.prepare()


@pytest.mark.parametrize("axes", [1, 2])
@pytest.mark.parametrize("kernel", [RBF(60.0), Laplacian(50.0), RBF(60.0) * Polynomial(2), RBF(0.1)], ids=repr)
def test_the_band_is_the_matrix_even_with_room_for_few_rows(monkeypatch, kernel, axes):
    monkeypatch.setattr(bands, "_HELD", 50 * 400)
    random = np.random.default_rng(axes)
    band = BandMatrix(Gram(kernel, random.normal(size=(400, axes))))
    K, beta = kernel(band.items, band.items), random.normal(size=400)
    np.testing.assert_allclose(band.product(beta), K @ beta, atol=1e-14 * K.sum(axis=1).max(), rtol=0)
    for _ in range(8):
        points, total = np.sort(random.choice(400, 50, replace=False)), np.zeros(400)
        band.hold(points)
        for point in points:
            add_row(band.arrays(), point, beta[point], total)
        np.testing.assert_allclose(total, beta[points] @ K[points], atol=1e-13 * K.max(), rtol=0)


def test_the_factor_solves_as_points_come_and_go(monkeypatch):
    monkeypatch.setattr(jit, "allowance", lambda: 500.0)
    random = np.random.default_rng(0)
    band = BandMatrix(Gram(Laplacian(30.0), random.normal(size=(300, 2))))
    factor, K, chosen = BandCholesky(band), band.kernel(band.items, band.items), np.zeros(300, bool)
    for count in (1, 2, 40, 1, 1, 200, 0, 1, 3, 250):
        chosen[random.choice(300, count, replace=False)] ^= True
        points = np.flatnonzero(chosen)
        band.hold(points)
        finish(factor.factorise(points))
        h = random.normal(size=len(points))
        expected = np.linalg.solve(K[np.ix_(points, points)], h)
        forward(factor.L, factor.firsts, h)
        backward(factor.L, factor.firsts, h)
        np.testing.assert_allclose(h, expected, atol=1e-10)


def spy(monkeypatch):
    """The worst violation that each call of `exchange` leaves, by the dense matrix; None where it gave up."""
    worsts = []

    def watched(band, p, start, tolerance):
        x = yield from exchange.exchange(band, p, start, tolerance)
        if x is not None:
            items = band.items[np.argsort(band.order)]
            K = band.kernel(items, items)
            before, after = (certify(p, v, K @ p.beta(v), p.beta(v) @ K @ p.beta(v)) for v in (start, x))
            assert after.objective > before.objective
            assert np.bincount(p.groups, x)[: len(p.totals)] == pytest.approx(p.totals, abs=1e-8)
        worsts.append(None if x is None else after.worst)
        return x

    monkeypatch.setattr(working_set, "exchange", watched)
    return worsts


def check_drag(monkeypatch, X, y, model):
    classes = None if isinstance(model, SVR) else [0, 1]
    start = fit(X, y, RBF(45.0), model, classes=classes)
    worsts = spy(monkeypatch)
    found = fit(X, y, RBF(50.0), model, classes=classes, start=start)
    with forcing("blocks"):
        expected = fit(X, y, RBF(50.0), model, classes=classes)
    assert found.status == expected.status == "optimal"
    np.testing.assert_allclose(found.values, expected.values, atol=1e-7)
    assert len(worsts) == 1
    return worsts[0]


@pytest.mark.parametrize(
    "model",
    [SVC(), SVC(1e6), SVC(intercept=False), SVR(), MODELS["one-class"]()]
    + [MODELS["nu-svc"](intercept=intercept) for intercept in (True, False)],
    ids=repr,
)
def test_one_exchange_finds_the_optimum(monkeypatch, model):
    data = moons(700, 0.3, 5)
    assert check_drag(monkeypatch, data.items, data.targets, model) < 1e-10


def test_repeated_points(monkeypatch):
    data = moons(500, 0.3, 6)
    X, y = np.concatenate([data.items, data.items[:200]]), np.concatenate([data.targets, data.targets[:200]])
    y[-20:] = 1 - y[-20:]
    check_drag(monkeypatch, X, y, SVC())


@pytest.mark.parametrize(("module", "name", "value"), [(exchange, "_PATIENCE", -1e9), (bands, "_HELD", 20_000)])
def test_single_pivots_finish_what_an_exchange_gives_up(monkeypatch, module, name, value):
    monkeypatch.setattr(module, name, value)
    data = moons(700, 0.3, 7)
    worst = check_drag(monkeypatch, data.items, data.targets, SVC())
    assert worst is None or worst > 1e-6
