import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn import datasets, svm

import kernel_explorer as ke
from tests.api.processes import python

X, y = datasets.make_moons(80, noise=0.25, random_state=0)


def test_fitting_does_not_import_qt():
    code = "import sys, kernel_explorer as ke; ke.fit([[0], [1]], [0, 1]); print('PySide6' in sys.modules)"
    assert python(code).stdout == "False\n"


def test_the_documented_calls_agree_with_scikit_learn():
    fit = ke.fit(X, y, kernel=ke.RBF(gamma=1.0), model=ke.SVC(C=10.0))
    fit = ke.fit(X, y, kernel=ke.RBF(gamma=1.1), model=ke.SVC(C=10.0), start=fit)
    oracle = svm.SVC(gamma=1.1, C=10, tol=1e-10).fit(X, y)
    assert (fit.status, sorted(fit.support)) == ("optimal", sorted(oracle.support_))
    xs, ys = np.linspace(-1, 2, 7), np.linspace(-1, 1, 5)
    grid = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    np.testing.assert_allclose(fit.surface(xs, ys), oracle.decision_function(grid).reshape(5, 7), atol=1e-5)


def test_lists_data_frames_and_string_labels_give_the_same_fit():
    names, expected = np.array(["no", "yes"])[y], ke.fit(X, y)
    frame = pd.DataFrame(X, columns=["a", "b"])
    for points, labels in [(X.tolist(), names.tolist()), (frame, pd.Series(names)), (frame, pd.Categorical(names))]:
        fit = ke.fit(points, labels)
        np.testing.assert_allclose(fit.decision_function(frame), expected.decision_function(X), atol=1e-9)
        assert (fit.predict(X) == np.array(["no", "yes"])[expected.predict(X)]).all()


def test_labels_that_are_numbers_sort_as_numbers():
    assert ke.fit([[0], [1]], ["10", "9"]).classes.tolist() == ["9", "10"]


def test_the_target_decides_between_classes_and_values():
    x = np.arange(5.0)
    assert ke.fit(x, np.sin(x)).model == ke.SVR()
    assert ke.fit(x, [1000, 1001, 1003, 1002, 1000], model=ke.Ridge()).task == "regression"
    assert ke.fit(x, [0, 0, 1, 2, 2], model=ke.Ridge(), task="classification").task == "classification"
    assert ke.fit(X, model=ke.OneClass()).task == "novelty"


def test_text_and_a_given_matrix_fit_too():
    assert ke.fit(["red apple", "red rose", "blue sky", "blue sea"], list("aabb")).predict(["red wine"]) == ["a"]
    given, direct = ke.fit(X @ X.T, y, ke.Precomputed()), ke.fit(X, y, ke.Linear())
    np.testing.assert_allclose(given.values, direct.values, atol=1e-7)


def test_the_fit_does_not_follow_later_changes_to_the_arrays():
    points = X.copy()
    fit = ke.fit(points, y)
    before = fit.decision_function(X)
    points[:] = 0
    assert (fit.decision_function(X) == before).all()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((X, y[:-1]), "80 rows but y has 79"),
        (([[0, 1], [2]], [0, 1]), "differ in length"),
        (([[0, np.nan], [1, 1]], [0, 1]), "missing value .* row 0, column 1"),
        (([[0, np.inf], [1, 1]], [0, 1]), "infinite"),
        ((pd.DataFrame({"a": [1, 2], "b": ["x", "z"]}), [0, 1]), "'x' at row 0, column 'b'"),
        (([[0], [1]], ["a", np.nan]), "missing value at row 1"),
        (([[0], [1]], [0, None]), "missing value at row 1"),
        ((np.zeros((2, 2, 2, 3)), [0, 1]), "shape"),
        ((X + 1j, y), "real numbers"),
        ((X, None), "y is missing"),
        (("moons", y), "must be an array"),
        ((X, np.arange(80), None, ke.SVC()), "80 classes"),
        ((X, ["a"] * 80, None, ke.SVR()), "y must hold numbers"),
        ((X, y, ke.RBF), "kernel must be"),
        ((X, y, ke.Words()), "compares text"),
        ((X, y, ke.Precomputed()), "square"),
        ((X, y, None, "svc"), "model must be"),
        ((X, y, None, None, 3), "start must be"),
        ((np.zeros((50_001, 1)), np.zeros(50_001)), "limit of 50,000"),
        ((np.zeros((2, 100_001)), [0, 1]), "limit of 100,000"),
    ],
)
def test_bad_arguments_name_their_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        ke.fit(*arguments)


def test_a_given_matrix_predicts_from_similarities_to_the_training_points():
    K = (X @ X.T + 1) ** 2
    oracle = svm.SVC(kernel="precomputed", tol=1e-10).fit(K[:60, :60], y[:60])
    rounded = K[:60, :60] * (1 + 1e-7 * np.tri(60))  # as single precision may leave it
    fit = ke.fit(rounded, y[:60], ke.Precomputed())
    assert fit.decision_function(K[60:, :60]) == pytest.approx(oracle.decision_function(K[60:, :60]), abs=1e-3)
    with pytest.raises(ValueError, match="60 similarities"):
        fit.predict(K[60:])


def test_sparse_input_is_taken_throughout_and_refused_before_it_is_made_dense():
    fit = ke.fit(csr_array(X), y)
    assert np.array_equal(fit.predict(csr_array(X)), ke.fit(X, y).predict(X))
    with pytest.raises(ValueError, match="limit of 100,000"):
        ke.fit(csr_array((40_000, 10**9)), np.zeros(40_000), ke.Matern32())


def test_complex_points_and_misplaced_text_are_refused():
    with pytest.raises(ValueError, match="real numbers"):
        ke.fit(X, y).predict(X * 1j)
    for arguments in (("square",), (ke.Powers(2), "rbf")):
        with pytest.raises(ValueError, match="a feature map and a kernel"):
            ke.Mapped(*arguments)
