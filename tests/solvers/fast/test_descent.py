"""Kept rows of K and the descent on them, against the dense matrix and against the working sets."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_classification

from kernel_explorer import jit
from kernel_explorer.cancellation import Interrupter, interruptible
from kernel_explorer.kernels import RBF, Laplacian, Polynomial, Sigmoid
from kernel_explorer.models import SVC, SVR, NuSVC, OneClass
from kernel_explorer.routes import forcing
from kernel_explorer.solvers import Gram
from kernel_explorer.solvers.fast import rows as kept
from tests.models.problems import assert_optimal, fit_to


def points(n, dimension, classes=2, seed=0):
    X, y = make_classification(n, dimension, n_informative=5, n_redundant=0, n_classes=classes, random_state=seed)
    return X / X.std(axis=0), y


@pytest.fixture
def little_memory(monkeypatch):
    """Room for a third of the K of 900 points."""
    monkeypatch.setattr(kept, "BUDGET", 350 * 900)
    monkeypatch.setattr(kept, "_LEAST_SLOTS", 200)


@pytest.mark.parametrize("gamma", [0.05, 2.0, 4.0, 50.0])
@pytest.mark.parametrize("cramped", [False, True])
def test_products_are_exact_whichever_rows_are_kept(request, gamma, cramped):
    if cramped:
        request.getfixturevalue("little_memory")
    random, X = np.random.default_rng(0), points(900, 8)[0]
    gram, K = Gram(RBF(gamma), X), np.exp(-gamma * cdist(X, X, "sqeuclidean"))
    with kept.keeping_rows(gram) as rows:
        for share in (0.05, 1.0, 0.3, 0.05, 1.0, 0.3, 0.0, 1.0):
            wanted = np.sort(random.choice(900, 90, replace=False))
            list(rows.fetch(wanted, random.random(900)))
            np.testing.assert_allclose(rows.block(wanted, wanted), K[np.ix_(wanted, wanted)], atol=1e-6, rtol=0)
            beta = random.normal(size=900) * (random.random(900) < share)
            np.testing.assert_allclose(gram.product(beta), K @ beta, atol=1e-13, rtol=0)
        assert rows.rough.any() == (cramped and gamma in (2.0, 4.0))


@pytest.mark.parametrize(("shift", "spread", "gamma"), [(0, 1, 0.02), (1e6, 1, 0.02), (0, 1e3, 1.0), (0, 1e9, 1.0)])
def test_rbf_by_matrix_products_keeps_near_pairs_exact(shift, spread, gamma):
    random = np.random.default_rng(1)
    a = shift + spread * random.normal(size=(150, 40))
    b = np.vstack([a[:70] + 0.05 * random.normal(size=(70, 40)), a[70:]])
    K, coef = np.exp(-gamma * cdist(a, b, "sqeuclidean")), random.normal(size=(150, 3))
    np.testing.assert_allclose(RBF(gamma)(a, b), K, atol=4e-15, rtol=0)
    np.testing.assert_allclose(RBF(gamma).matvec(a, b, coef), K @ coef, atol=1e-13, rtol=0)


MODELS = [SVC(0.01), SVC(100), SVC(1, intercept=False), SVR(3, 0.1), NuSVC(0.4), OneClass(0.2)]


@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.parametrize("kernel", [RBF(0.05), RBF(1.5), Laplacian(0.3), Polynomial(3, 0.1)], ids=repr)
def test_descent_finds_the_optimum_of_the_working_sets(kernel, model):
    X, y = points(700, 12)
    X[:20] = X[20:40]  # some with opposite labels
    y = np.sin(X[:, 0]) + y if isinstance(model, SVR) else y
    found = fit_to(X, y, kernel, model)
    assert_optimal(found)
    with forcing("blocks"):
        np.testing.assert_allclose(found.values, fit_to(X, y, kernel, model).values, atol=1e-6)


@pytest.mark.parametrize("model", [SVC(10), SVR(3, 0.1), OneClass(0.2)], ids=repr)
def test_rough_rows_lead_to_the_true_optimum(monkeypatch, model):
    X, y = points(900, 8)
    y = np.sin(X[:, 0]) + y if isinstance(model, SVR) else y
    expected = fit_to(X, y, RBF(3.0), model)
    monkeypatch.setattr(kept, "BUDGET", 700 * 900)
    monkeypatch.setattr(kept, "_LEAST_SLOTS", 400)
    found = fit_to(X, y, RBF(3.0), model)
    assert_optimal(found)
    np.testing.assert_allclose(found.values, expected.values, atol=1e-8)


@pytest.mark.parametrize("model", [SVC(1e-3), SVC(5), SVC(5, intercept=False)], ids=repr)
@pytest.mark.parametrize(("n", "dimension"), [(120, 200), (1_600, 6)])
def test_pairs_in_one_loop_are_the_pairs_one_by_one(n, dimension, model):
    X, y = points(n, dimension, classes=6)
    found = fit_to(X, y, RBF(1 / dimension), model)
    warm = fit_to(X, y, RBF(1 / dimension), model, start=fit_to(X, y, RBF(2 / dimension), SVC(2)))
    with forcing("plain"):
        expected = fit_to(X, y, RBF(1 / dimension), model)
    f = np.exp(-cdist(X, X, "sqeuclidean") / dimension) @ expected.coef + expected.intercepts
    for each in (found, warm):
        assert (each.status, each.message) == ("optimal", expected.message)
        np.testing.assert_allclose(each.values, f, atol=1e-7)


def test_an_indefinite_kernel_is_never_called_optimal():
    for classes in (2, 4):
        assert fit_to(*points(700, 10, classes), Sigmoid(0.5), SVC()).status == "stationary"


@pytest.mark.parametrize("classes", [2, 5])
def test_an_interrupted_descent_carries_on_to_the_same_fit(monkeypatch, classes):
    monkeypatch.setattr(jit, "allowance", lambda: 2e5)
    problem, found, pauses = (*points(900, 20, classes), RBF(0.05), SVC(10)), None, 0
    with interruptible(Interrupter(out_of_time=lambda: True)):
        while (found := fit_to(*problem, start=found)).interrupted:
            assert found.status == "unconverged"
            pauses += 1
    assert pauses > 2
    np.testing.assert_array_equal(found.coef, fit_to(*problem).coef)
