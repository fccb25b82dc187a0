import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.svm import SVC

import kernel_explorer as ke
from kernel_explorer import models, routes
from kernel_explorer.solvers.fast import batch

KERNELS = [
    ke.RBF(0.3),
    ke.Laplacian(0.2),
    ke.Matern32(0.2),
    ke.Linear(),
    ke.Polynomial(3, 0.1),
    ke.Polynomial(2, 0.1, 0),
]


@pytest.fixture
def shared(monkeypatch):
    """A list that gains an entry whenever a batch computes whole rows of K."""
    calls, keeping_rows = [], batch.keeping_rows
    monkeypatch.setattr(
        batch, "keeping_rows", lambda *given, **options: calls.append(1) or keeping_rows(*given, **options)
    )
    return calls


@pytest.mark.parametrize("seed", range(18))
def test_pairs_with_their_own_rows_reach_the_plain_routes_optimum_cold_and_warm(seed):
    rng = np.random.default_rng(seed)
    X, y = make_blobs(rng.choice([300, 900]), rng.choice([1, 2, 3, 20]), centers=rng.integers(2, 7), random_state=seed)
    X[:10] = X[10:20]  # copies, some with another label
    kernel, weights = KERNELS[seed % len(KERNELS)], rng.choice([0.0, 0.5, 1.0, 3.0], len(y))
    fit = None
    for C in (0.1, 3.0, 300.0):
        model = ke.SVC(C, intercept=seed % 5 > 0)
        fit = ke.fit(X / 3, y, kernel, model, start=fit, sample_weight=weights)
        with routes.forcing(solver="plain"):
            plain = ke.fit(X / 3, y, kernel, model, sample_weight=weights)
        assert fit.status == plain.status == "optimal"
        assert fit.objective == pytest.approx(plain.objective, rel=1e-8)
        assert fit.values - fit.intercepts == pytest.approx(plain.values - plain.intercepts, rel=1e-5, abs=1e-5)


def test_classes_that_lie_apart_need_no_shared_rows_and_overlapping_ones_share_them(shared):
    for spread, shares in ((0.3, False), (30.0, True)):
        X, y = make_blobs(2_000, 2, centers=8, cluster_std=spread, random_state=1)
        fit = ke.fit(X, y, ke.RBF(1 / X.var()))
        assert (fit.status, fit.solver_routes[0], bool(shared)) == ("optimal", "batch", shares)


def test_sixty_classes_agree_with_libsvm_and_need_no_table_of_points_by_pairs():
    X, y = make_blobs(1_500, 6, centers=60, cluster_std=1.5, random_state=0)
    tracemalloc.start()
    fit = models.fit(X[:1_200], y[:1_200], ke.RBF(0.02), ke.SVC(), classes=np.arange(60))
    held = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, "*/models/*")])
    tracemalloc.stop()
    assert sum(each.size for each in held.statistics("filename")) < 8 * 1_200 * len(fit.pairs) / 5
    theirs = SVC(gamma=0.02, tol=1e-9, decision_function_shape="ovo").fit(X[:1_200], y[:1_200])
    assert fit.status == "optimal"
    np.testing.assert_allclose(fit.outputs(X[1_200:]), -theirs.decision_function(X[1_200:]), atol=1e-4)
    assert np.mean(fit.predict(X[1_200:]) == theirs.predict(X[1_200:])) > 0.98  # ties are broken differently
