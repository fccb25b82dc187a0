"""Weights, against scikit-learn and against repeating the points."""

import numpy as np
import pandas as pd
import pytest
from sklearn import svm
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression

import kernel_explorer as ke
from kernel_explorer.datasets.generators import blobs, moons
from kernel_explorer.models import MODELS
from kernel_explorer.models.stepping import tracing
from tests.models.problems import awkward_problem, fit_to

WEIGHTED = [cls for cls in MODELS.values() if cls.takes_weights]
DATA = moons(90, 0.3, 1)
X, Y = DATA.items, DATA.targets
HEIGHTS = np.sin(2 * X[:, 0]) + X[:, 1] * Y
WEIGHTS = np.random.default_rng(0).lognormal(size=90)


def targets_for(model):
    return Y if "classification" in model.tasks else None if "novelty" in model.tasks else HEIGHTS


@pytest.mark.parametrize("kernel", [None, "poly(degree=2, gamma=1)"])
@pytest.mark.parametrize("cls", WEIGHTED)
def test_a_whole_weight_is_the_point_repeated(cls, kernel):
    counts, y, points = np.random.default_rng(1).integers(0, 4, 90), targets_for(cls), X + 2
    weighted = ke.fit(points, y, kernel, cls(), sample_weight=counts)
    repeated = ke.fit(points.repeat(counts, axis=0), None if y is None else y.repeat(counts), kernel, cls())
    assert (weighted.status, repeated.status) == ("optimal", "optimal")
    np.testing.assert_allclose(weighted.values, repeated.outputs(points), atol=1e-6)
    assert weighted.objective == pytest.approx(repeated.objective, rel=1e-8)
    assert counts[weighted.support].all()


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("kind", [ke.SVC, ke.SVR, ke.Ridge, ke.Logistic])
def test_awkward_problems_have_the_optimum_of_their_repeated_points(kind, seed):
    points, y, kernel, model = awkward_problem(seed, kind, sizes=(6, 20, 150))
    counts = np.random.default_rng(seed).integers(1, 5, len(y))
    weighted = fit_to(points, y, kernel, model, sample_weight=counts.astype(float))
    repeated = fit_to(points.repeat(counts, axis=0), y.repeat(counts), kernel, model)
    assert (weighted.status, repeated.status) == ("optimal", "optimal")
    assert weighted.objective == pytest.approx(repeated.objective, rel=1e-5, abs=1e-9)


@pytest.mark.parametrize(
    ("model", "theirs"),
    [
        (ke.SVC(3), svm.SVC(C=3, gamma=1, tol=1e-10)),
        (ke.NuSVC(0.4), svm.NuSVC(nu=0.4, gamma=1, tol=1e-10)),
        (ke.SVR(3, 0.1), svm.SVR(C=3, gamma=1, tol=1e-10)),
        (ke.OneClass(0.3), svm.OneClassSVM(nu=0.3, gamma=1, tol=1e-10)),
        (ke.Ridge(0.2, intercept=False), KernelRidge(alpha=0.2, kernel="rbf", gamma=1)),
    ],
    ids=lambda each: type(each).__name__,
)
def test_weighted_fits_are_scikit_learns(model, theirs):
    y = HEIGHTS if "regression" in model.tasks else targets_for(model)
    theirs.fit(X, y, sample_weight=WEIGHTS)
    expected = getattr(theirs, "decision_function", theirs.predict)(X)
    np.testing.assert_allclose(ke.fit(X, y, ke.RBF(1), model, sample_weight=WEIGHTS).values[:, 0], expected, atol=2e-5)


@pytest.mark.parametrize("class_weight", ["balanced", {0: 5, 2: 0.5}])
def test_class_weights_are_scikit_learns_among_several_classes(class_weight):
    data = blobs(150, 4.0, 0, centres=4)
    kept = (data.targets != 1) | (np.arange(150) < 40)
    points, y = data.items[kept], data.targets[kept]
    theirs = svm.SVC(gamma=0.1, class_weight=class_weight, tol=1e-10, decision_function_shape="ovo").fit(points, y)
    ours = ke.fit(points, y, ke.RBF(0.1), class_weight=class_weight)
    np.testing.assert_allclose(ours.values, -theirs.decision_function(points), atol=1e-5)


def test_balanced_classes_count_their_points_weights():
    theirs = LogisticRegression(C=0.5, class_weight="balanced", tol=1e-12, solver="newton-cholesky")
    ours = ke.fit(X, Y, ke.Linear(), ke.Logistic(2), sample_weight=WEIGHTS, class_weight="balanced")
    np.testing.assert_allclose(ours.values[:, 0], theirs.fit(X, Y, WEIGHTS).decision_function(X), atol=1e-8)


@pytest.mark.parametrize("cls", WEIGHTED)
def test_a_start_with_other_weights_changes_nothing(cls):
    data, random = moons(700, 0.3, 2), np.random.default_rng(2)
    y = data.targets if "classification" in cls.tasks else None if "novelty" in cls.tasks else data.items[:, 0] ** 2
    warm = None
    for weights in (None, random.lognormal(sigma=1.5, size=700), random.integers(0, 3, 700), None):
        warm = ke.fit(data.items, y, ke.RBF(3), cls(), warm, sample_weight=weights)
        cold = ke.fit(data.items, y, ke.RBF(3), cls(), sample_weight=weights)
        assert (warm.status, cold.status) == ("optimal", "optimal")
        np.testing.assert_allclose(warm.values, cold.values, atol=2e-6)


@pytest.mark.parametrize("model", [ke.SVC(2), ke.SVR(2)], ids=repr)
def test_the_textbook_solver_arrives_at_the_weighted_optimum(model):
    y, weights = 2.0 * Y - 1 if isinstance(model, ke.SVC) else HEIGHTS, WEIGHTS * (np.arange(90) % 9 > 0)
    *_, trace = tracing(X, y, ke.RBF(1), model, weights)
    best = ke.fit(X, y, ke.RBF(1), model, sample_weight=weights)
    assert trace.finished
    assert (trace.primal >= best.objective - 1e-9).all()
    np.testing.assert_allclose(trace.fit_at(-1).values, best.values, atol=1e-4)


def test_a_class_without_weight_is_left_out():
    data = blobs(60, 2.0, 0, centres=3)
    kept = data.targets != 1
    ours = ke.fit(data.items, data.targets, ke.RBF(0.1), class_weight={1: 0})
    np.testing.assert_allclose(
        ours.values, ke.fit(data.items[kept], data.targets[kept], ke.RBF(0.1)).outputs(data.items)
    )
    assert ke.fit(X, Y, class_weight={1: 0}).status == "no-model"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sample_weight": [1, 2]}, "each of the 90"),
        ({"sample_weight": -WEIGHTS}, "sample_weight must be 0"),
        ({"sample_weight": WEIGHTS * np.nan}, "not nan"),
        ({"sample_weight": 0 * WEIGHTS}, "zero for every point"),
        ({"sample_weight": pd.Series(WEIGHTS)[::-1]}, "different orders"),
        ({"class_weight": {"cat": 2}}, "not among the classes"),
        ({"class_weight": {0: -2}}, "class_weight must be 0"),
        ({"class_weight": "even"}, "'balanced'"),
        ({"class_weight": "balanced", "model": ke.SVR()}, "needs classes"),
        ({"sample_weight": WEIGHTS, "model": ke.Perceptron()}, "takes no sample_weight"),
    ],
)
def test_bad_weights_are_refused(options, words):
    with pytest.raises(ValueError, match=words):
        ke.fit(pd.DataFrame(X), Y, **options)
