"""Each model against scikit-learn at tight tolerance, or a direct solve."""

import numpy as np
import pytest
from sklearn import linear_model, svm
from sklearn.kernel_ridge import KernelRidge

from kernel_explorer.datasets.generators import blobs, moons, wave
from kernel_explorer.kernels import RBF, Laplacian, Linear, Polynomial, Sigmoid
from kernel_explorer.models import SVC, SVR, Logistic, NuSVC, OneClass, Perceptron, Ridge
from tests.models.problems import fit_to

MOONS, WAVE = moons(350, 0.3, 1), wave(120)
X, Y = MOONS.items, MOONS.targets
PROBES = np.random.default_rng(0).uniform(-1, 2, (50, 2))
each_kernel = pytest.mark.parametrize("kernel", [Linear(), Polynomial(3, 0.3), RBF(2.0), Laplacian()], ids=repr)


@each_kernel
@pytest.mark.parametrize(
    ("model", "theirs"),
    [
        (SVC(0.1), svm.SVC(C=0.1)),
        (SVC(10.0), svm.SVC(C=10)),
        (NuSVC(0.5), svm.NuSVC(nu=0.5)),
        (OneClass(0.301), svm.OneClassSVM(nu=0.301)),  # were νn whole, the threshold might not be unique
    ],
    ids=repr,
)
def test_classifiers_match_libsvm(kernel, model, theirs):
    shift = 2 * isinstance(model, OneClass)  # away from the origin, which it parts the points from
    points, probes = X + shift, PROBES + shift
    theirs.set_params(kernel="precomputed", tol=1e-9).fit(kernel(points, points), Y)
    expected = theirs.decision_function(kernel(probes, points))
    found = fit_to(points, Y, kernel, model).decision_function(probes)
    np.testing.assert_allclose(found, expected, atol=1e-4 * np.abs(expected).max())  # LIBSVM keeps K in float32


@each_kernel
def test_svr_matches_libsvm(kernel):
    K = kernel(WAVE.items, WAVE.items)
    theirs = svm.SVR(kernel="precomputed", C=2, epsilon=0.2, tol=1e-9).fit(K, WAVE.targets)
    ours = fit_to(WAVE.items, WAVE.targets, kernel, SVR(2.0, 0.2))
    np.testing.assert_allclose(ours.predict(WAVE.items), theirs.predict(K), atol=1e-4)


def test_several_classes_match_libsvm():
    data = blobs(150, 2.5, 3, centres=4)
    theirs = svm.SVC(gamma=0.1, tol=1e-9, decision_function_shape="ovo", break_ties=False).fit(data.items, data.targets)
    ours = fit_to(data.items, data.targets, RBF(0.1), SVC())
    np.testing.assert_allclose(ours.decision_function(data.items), -theirs.decision_function(data.items), atol=1e-5)
    np.testing.assert_allclose(ours.values, ours.outputs(data.items))
    np.testing.assert_array_equal(ours.support, np.sort(theirs.support_))
    theirs.set_params(decision_function_shape="ovr", break_ties=True)
    np.testing.assert_array_equal(ours.predict(8 * PROBES - 4), theirs.predict(8 * PROBES - 4))


@each_kernel
def test_ridge_without_intercept_matches(kernel):
    theirs = KernelRidge(alpha=0.3, kernel="precomputed").fit(kernel(X, X), 2 * Y - 1)
    ours = fit_to(X, Y, kernel, Ridge(0.3, intercept=False))
    np.testing.assert_allclose(ours.dual_coef, theirs.dual_coef_, atol=1e-8)


@pytest.mark.parametrize("kernel", [Linear(), RBF(2.0), Laplacian(), Sigmoid()], ids=repr)
def test_ridge_with_intercept_matches_a_direct_solve(kernel):
    n, y = len(X), X[:, 0] ** 2 + 1000
    bordered = np.block([[kernel(X, X) + 0.3 * np.eye(n), np.ones((n, 1))], [np.ones(n), 0]])
    *beta, b = np.linalg.solve(bordered, np.append(y, 0))
    np.testing.assert_allclose(
        fit_to(X, y, kernel, Ridge(0.3)).predict(PROBES), kernel(PROBES, X) @ beta + b, atol=1e-6
    )


@each_kernel
@pytest.mark.parametrize("intercept", [True, False])
def test_logistic_matches_a_linear_fit_on_the_root_of_the_gram_matrix(kernel, intercept):
    values, vectors = np.linalg.eigh(kernel(X, X))
    root = (vectors * np.sqrt(np.abs(values)))[:, values > 1e-11]
    theirs = linear_model.LogisticRegression(C=1 / 0.3, solver="newton-cholesky", tol=1e-12, fit_intercept=intercept)
    ours = fit_to(X, Y, kernel, Logistic(0.3, intercept))
    np.testing.assert_allclose(ours.probability(X), theirs.fit(root, Y).predict_proba(root), atol=1e-7)


@pytest.mark.parametrize("n", [80, 2600])
@pytest.mark.parametrize("intercept", [True, False])
def test_perceptron_makes_the_same_mistakes(n, intercept):
    data = moons(n, 0.3, 0)
    theirs = linear_model.Perceptron(max_iter=7, tol=None, shuffle=False, fit_intercept=intercept)
    theirs.fit(data.items, data.targets)
    ours = fit_to(data.items, data.targets, Linear(), Perceptron(7, intercept))
    np.testing.assert_allclose(ours.decision_function(PROBES), theirs.decision_function(PROBES), atol=1e-9)
    assert ours.status == "unconverged"
    assert "not separated" in ours.message


def test_nu_svc_without_intercept_is_an_svm():
    nu = fit_to(X, Y, RBF(2.0), NuSVC(0.4, intercept=False))
    plain = fit_to(X, Y, RBF(2.0), SVC(np.abs(nu.dual_coef).max(), intercept=False))
    np.testing.assert_allclose(nu.values, plain.values, atol=1e-8)
