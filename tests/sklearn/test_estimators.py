"""The estimators of kernel_explorer.sklearn, against scikit-learn's own."""

import inspect
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import svm
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_iris, make_classification, make_moons
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import laplacian_kernel, pairwise_kernels, rbf_kernel
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import kernel_explorer as ke
from kernel_explorer import sklearn as ours
from kernel_explorer.routes import forcing
from tests.sklearn.references import HEIGHTS, THEIRS, X, Y, f_of, tight


@pytest.mark.parametrize("name", THEIRS)
def test_parameters_and_defaults_are_scikit_learns(name):
    assert getattr(ours, name)().get_params() == THEIRS[name]().get_params()
    assert list(inspect.signature(getattr(ours, name)).parameters) == list(inspect.signature(THEIRS[name]).parameters)


@pytest.mark.parametrize("name", THEIRS)
def test_check_estimator_fails_nothing_that_scikit_learns_class_passes(name):
    def failures(estimator):
        with warnings.catch_warnings(action="ignore"):
            results = check_estimator(estimator, on_fail=None)
        return {each["check_name"]: each["exception"] for each in results if each["status"] == "failed"}

    failed = failures(getattr(ours, name)())
    excused = failures(THEIRS[name]()) if failed else {}
    assert {check: error for check, error in failed.items() if check not in excused} == {}


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
@pytest.mark.parametrize(
    ("name", "y", "options"),
    [
        ("SVC", np.array(["b", "a"])[Y % 2], {"class_weight": "balanced"}),
        ("SVC", np.array(["10", "9", "x", "b"])[Y], {"gamma": "auto", "break_ties": True}),
        ("SVC", Y, {"decision_function_shape": "ovo", "class_weight": {3: 4}}),
        ("NuSVC", Y % 2, {"nu": 0.72}),
        ("SVR", HEIGHTS, {"C": 0.5}),
        ("OneClassSVM", None, {"nu": 0.2}),
        ("KernelRidge", np.column_stack([HEIGHTS, Y]), {"alpha": np.array([0.5, 2])}),
    ],
)
def test_every_fitted_attribute_and_answer_is_scikit_learns(name, y, options, kernel):
    weights = np.random.default_rng(0).uniform(0.5, 2, len(X))
    mine, theirs = getattr(ours, name)(kernel=kernel, **options), tight(name, kernel=kernel, **options)
    mine, theirs = pickle.loads(pickle.dumps(clone(mine).fit(X, y, weights))), theirs.fit(X, y, weights)
    public = {key for key in vars(theirs) if key.endswith("_") and not key.startswith("_")} - {"n_iter_"}
    for key in public | {key for key in ("coef_", "n_support_") if hasattr(theirs, key)}:
        found, expected = np.asarray(getattr(mine, key)), np.asarray(getattr(theirs, key))
        assert found.shape == expected.shape, key
        if expected.dtype.kind == "f":
            np.testing.assert_allclose(found, expected, atol=1e-3 * np.abs(expected).max(), err_msg=key)
        else:
            np.testing.assert_array_equal(found, expected, err_msg=key)
    U = X[::-1] * 0.9
    np.testing.assert_allclose(f_of(mine, U), f_of(theirs, U), atol=1e-4 * np.abs(f_of(theirs, U)).max())
    if name in ("SVC", "NuSVC", "OneClassSVM"):
        np.testing.assert_array_equal(mine.predict(U), theirs.predict(U))
    assert hasattr(mine, "coef_") == hasattr(theirs, "coef_")
    assert 0 <= mine.gap_ <= 1e-6


def test_kernels_may_be_ours_or_functions_or_matrices_and_points_sparse():
    y = Y % 2
    expected = tight("SVC", kernel=laplacian_kernel).fit(X, y).decision_function(X[:9])
    for kernel, points, new in [
        (ke.Laplacian(0.2), X, X[:9]),
        (ke.Laplacian(0.2), sparse.csr_array(X), sparse.csr_array(X[:9])),
        (laplacian_kernel, X, X[:9]),
        ("precomputed", laplacian_kernel(X), laplacian_kernel(X[:9], X)),
    ]:
        np.testing.assert_allclose(ours.SVC(kernel=kernel).fit(points, y).decision_function(new), expected, atol=1e-5)
    scores = [cross_val_score(each(kernel="precomputed"), rbf_kernel(X), Y) for each in (ours.SVC, svm.SVC)]
    np.testing.assert_array_equal(*scores)
    cosine = [each(kernel="cosine").fit(X, HEIGHTS).predict(X) for each in (ours.KernelRidge, THEIRS["KernelRidge"])]
    np.testing.assert_allclose(*cosine, atol=1e-8)
    texts = ours.SVC(kernel=ke.Words(), C=10).fit(["hot soup", "red soup", "dark moon", "cold moon"], [0, 0, 1, 1])
    assert texts.predict(["soup", "the moon"]).tolist() == [0, 1]


def test_max_iter_bounds_the_rounds_of_our_solver():
    points, y = make_classification(900, 2, n_redundant=0, random_state=0)
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        stopped = ours.SVC(max_iter=2).fit(points, y)
    assert (stopped.n_iter_.tolist(), stopped.fit_status_) == ([2], 1)
    assert ours.SVC(max_iter=1000).fit(points, y).fit_status_ == 0


def test_they_take_more_classes_and_columns_than_the_window_does():
    random = np.random.default_rng(0)
    y = np.arange(90) % 15
    points = random.normal(size=(15, 1100))[y] + random.normal(size=(90, 1100))
    np.testing.assert_allclose(*(f_of(each.fit(points, y), points) for each in (ours.SVC(), tight("SVC"))), atol=1e-5)


def test_they_work_in_pipelines_searches_and_calibration():
    iris, grid = load_iris(as_frame=True), {"svc__C": [0.1, 10], "svc__gamma": [0.01, "scale"]}
    mine, theirs = (
        GridSearchCV(make_pipeline(StandardScaler(), each), grid, cv=3).fit(iris.data, iris.target)
        for each in (ours.SVC(), tight("SVC"))
    )
    np.testing.assert_array_equal(mine.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    shares = [CalibratedClassifierCV(each, cv=3).fit(X, Y % 2).predict_proba(X) for each in (ours.SVC(), tight("SVC"))]
    np.testing.assert_allclose(*shares, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("SVC", {"probability": "yes"}),
        ("SVC", {"max_iter": 1.5}),
        ("SVC", {"gamma": 2, "kernel": ke.RBF()}),
        ("SVC", {"gamma": "wide"}),
        ("SVC", {"C": -1}),
        ("NuSVC", {"kernel": "cosine"}),
        ("SVR", {"degree": 0, "kernel": "poly"}),
        ("OneClassSVM", {"tol": 0}),
        ("KernelRidge", {"alpha": 0}),
        ("KernelRidge", {"kernel_params": {"width": 2}}),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(name, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        getattr(ours, name)(**options).fit(X, Y)


def test_a_class_with_no_weight_is_left_out_as_bagging_needs():
    from sklearn import datasets, svm

    from kernel_explorer.sklearn import SVC

    X, y = datasets.load_iris(return_X_y=True)
    ours, theirs = SVC(gamma=0.5).fit(X, y, y != 1), svm.SVC(gamma=0.5, tol=1e-9).fit(X[y != 1], y[y != 1])
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-6)
    assert ours.n_support_.tolist() == theirs.n_support_.tolist() and (ours.predict(X) == theirs.predict(X)).all()


@pytest.mark.parametrize("name", THEIRS)
def test_parameters_may_be_numpy_scalars(name):
    values = {"C": 2.0, "nu": 0.125, "epsilon": 0.25, "alpha": 0.5, "gamma": 0.25, "coef0": 1, "degree": 2, "tol": 0.5}
    plain = {key: value for key, value in values.items() if key in THEIRS[name]().get_params()}
    scalars = {key: (np.float32 if isinstance(value, float) else np.int8)(value) for key, value in plain.items()}
    y = X[:, 0] > 1
    with warnings.catch_warnings(action="error"):
        found = [f_of(getattr(ours, name)(kernel="poly", **each).fit(X, y), X) for each in (plain, scalars)]
    np.testing.assert_array_equal(*found)


@pytest.mark.parametrize(("kernel", "epsilon"), [("rbf", 0.1), ("rbf", 0.0), ("linear", 1.2)])
@pytest.mark.parametrize("unit", [1.0, 1e6])
def test_svr_with_infinite_c_keeps_every_point_in_the_tube(kernel, epsilon, unit):
    mine = ours.SVR(kernel=kernel, C=np.inf, epsilon=epsilon * unit, gamma=0.3).fit(X, HEIGHTS * unit)
    theirs = tight("SVR", kernel=kernel, C=np.inf, epsilon=epsilon, gamma=0.3).fit(X, HEIGHTS)
    assert mine.fit_.status == "optimal" and np.abs(mine.predict(X) / unit - HEIGHTS).max() <= epsilon + 1e-8
    np.testing.assert_allclose(mine.predict(0.9 * X) / unit, theirs.predict(0.9 * X), atol=1e-4)


@pytest.mark.parametrize(("kernel", "points"), [("linear", X), ("rbf", X[np.arange(120) % 100])])
def test_svr_with_infinite_c_says_when_no_curve_fits_the_tube(kernel, points):
    with pytest.raises(ValueError, match="No hard tube"):
        ours.SVR(kernel=kernel, C=np.inf).fit(points, HEIGHTS)


@pytest.mark.parametrize("name", ["SVC", "NuSVC", "SVR", "OneClassSVM"])
def test_a_function_that_returns_the_wrong_shape_is_refused(name):
    for wrong in (lambda A, B: A.T @ B, lambda A, B: (A * B).sum(axis=1), lambda A, B: 1.0):
        with pytest.raises(ValueError, match=r"shape \(120, 120\)"):
            getattr(ours, name)(kernel=wrong).fit(X, Y % 2)
    for wrong in (lambda A, B: rbf_kernel(B, A), lambda A, B: rbf_kernel(B)):
        fitted = getattr(ours, name)(kernel=wrong).fit(X, Y % 2)
        with pytest.raises(ValueError, match=r"shape \(7, \d+\)"):
            fitted.predict(X[:7])


def test_a_nu_svm_whose_margin_is_blurred_by_rounding_warns_and_claims_no_proof():
    points, y = make_moons(300, noise=0.4, random_state=0)
    with pytest.warns(ConvergenceWarning, match="Raise ν"):
        fitted = ours.NuSVC(nu=0.05).fit(points, y)
    assert np.isnan(fitted.gap_) and fitted.score(points, y) >= 0.95  # at most ν of the points are errors


def test_a_nu_svm_whose_margin_is_just_clear_of_rounding_is_optimal_in_higher_precision():
    points, y = make_moons(500, noise=0.25, random_state=0)
    fitted = ours.NuSVC(nu=0.05, gamma=1 / (2 * points.var())).fit(points, y)
    assert fitted.fit_.status == "optimal"
    exact, beta = points.astype(np.longdouble), np.zeros(500)
    beta[fitted.support_] = fitted.dual_coef_[0]
    f = np.exp(-fitted.gamma * ((exact[:, None] - exact) ** 2).sum(axis=2)) @ beta + fitted.intercept_[0]
    margins, alpha = (2 * y - 1) * f, np.abs(beta) / np.abs(beta).max()
    assert alpha.sum() == pytest.approx(25) and margins[alpha < 1].min() > 0.99 and margins[alpha > 0].max() < 1.01


@pytest.mark.parametrize("route", ["", "plain", "plain-blocks", "blocks", "batch"])
@pytest.mark.parametrize("seed", range(8))
def test_with_balanced_weights_and_every_alpha_at_its_bound_b_is_the_middle_of_its_range(seed, route):
    rng = np.random.default_rng(seed)
    points, labels = rng.normal(size=(300, 5)), (rng.random(300) < 0.3).astype(int)
    C, kernel = 10 ** rng.uniform(-8, -4), ("linear", "rbf")[seed % 2]
    with forcing(solver=route):
        fitted = ours.SVC(C=C, kernel=kernel, gamma=0.2, class_weight="balanced").fit(points, labels)
    beta = C * (2 * labels - 1) * 150 / np.bincount(labels)[labels]
    f = pairwise_kernels(points, metric=kernel, filter_params=True, gamma=0.2) @ beta
    assert fitted.fit_.status == "optimal"
    assert fitted.intercept_[0] == pytest.approx(-(f[labels == 0].min() + f[labels == 1].max()) / 2, abs=1e-9)


def shared_members(A, B):
    return np.array([[len(set(np.ravel(a)) & set(np.ravel(b))) for b in B] for a in A], float)


@pytest.mark.parametrize("name", ["SVC", "SVR", "OneClassSVM"])
@pytest.mark.parametrize("kind", ["indices", "data frame", "strings", "lists of several lengths", "images"])
def test_a_function_gets_x_as_it_was_given(kind, name):
    rng, matrix = np.random.default_rng(0), rbf_kernel(X)
    points, kernel = {
        "indices": (np.arange(len(X))[:, None], lambda A, B: matrix[np.ix_(A[:, 0], B[:, 0])]),
        "data frame": (pd.DataFrame(X), lambda A, B: rbf_kernel(A.values, B.values)),
        "strings": (rng.choice(list("abcdefghijklmnop"), (len(X), 4)), shared_members),
        "lists of several lengths": ([rng.choice(30, 3 + i % 4).tolist() for i in range(len(X))], shared_members),
        "images": (X[:, :4].reshape(-1, 2, 2), lambda A, B: np.einsum("aij,bij->ab", A + 2, B + 2)),
    }[kind]
    y = (X[:, 0] > 0).astype(int)
    mine = getattr(ours, name)(kernel=kernel).fit(points, y)
    theirs = THEIRS[name](kernel="precomputed", tol=1e-9).fit(kernel(points, points), y)
    method = "predict" if name == "SVR" else "decision_function"
    expected = getattr(theirs, method)(kernel(points, points))
    np.testing.assert_allclose(getattr(mine, method)(points), expected, atol=1e-4 * max(1, np.abs(expected).max()))
    if name != "OneClassSVM":
        with pytest.raises(ValueError, match="inconsistent numbers"):
            mine.fit(points, y[1:])


def test_a_nu_svm_that_rounding_defeats_says_to_raise_nu():
    for seed in range(3):
        with warnings.catch_warnings(action="error"), pytest.raises((ConvergenceWarning, ValueError), match="Raise ν"):
            ours.NuSVC(nu=0.1).fit(*make_moons(500, noise=0.4, random_state=seed))


@pytest.mark.parametrize("name", ["SVC", "SVR", "OneClassSVM"])
@pytest.mark.parametrize("sparse_type", [sparse.coo_matrix, sparse.bsr_matrix, sparse.csc_array])
def test_a_function_takes_a_sparse_x_of_any_format(sparse_type, name):
    points, y = X + 2, (X[:, 0] > 0).astype(int)
    mine = getattr(ours, name)(kernel=lambda A, B: (A @ B.T).toarray()).fit(sparse_type(points), y)
    theirs = THEIRS[name](kernel="linear", tol=1e-9).fit(points, y)
    method = "predict" if name == "SVR" else "decision_function"
    expected = getattr(theirs, method)(points)
    np.testing.assert_allclose(getattr(mine, method)(sparse_type(points)), expected, atol=1e-4 * np.abs(expected).max())
