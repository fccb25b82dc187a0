"""A pickled estimator predicts the same, is small, and holds no training point but its support vectors."""

import copy
import pickle

import joblib
import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.metrics.pairwise import rbf_kernel

import kernel_explorer as ke
from kernel_explorer import sklearn as ours
from tests.sklearn.references import THEIRS, f_of, tight

X, Y = make_blobs(400, 6, centers=5, random_state=0)
INPUTS = {
    "rbf": ("rbf", X),
    "linear": ("linear", X),
    "sparse": ("rbf", sparse.csr_matrix(np.hstack([X, 0 * X]))),
    "function": (rbf_kernel, X / 10),
    "matrix": ("precomputed", rbf_kernel(X / 10)),
}
OPTIONS = {"SVC": {}, "NuSVC": {"nu": 0.1}, "SVR": {"epsilon": 0.5}, "OneClassSVM": {"nu": 0.1}, "KernelRidge": {}}


@pytest.mark.parametrize("given", INPUTS)
@pytest.mark.parametrize("name", THEIRS)
def test_a_pickle_holds_what_prediction_needs_and_no_more(name, given, tmp_path):
    kernel, points = INPUTS[given]
    if (name, given) == ("KernelRidge", "function"):  # it would be called for each pair of points
        kernel = "cosine"
    mine, theirs = (kind(kernel=kernel, **OPTIONS[name]).fit(points, Y) for kind in (getattr(ours, name), THEIRS[name]))
    saved = pickle.dumps(mine)
    joblib.dump(mine, tmp_path / "model")
    for loaded in (pickle.loads(saved), copy.deepcopy(mine), joblib.load(tmp_path / "model", mmap_mode="r")):
        np.testing.assert_array_equal(f_of(loaded, points), f_of(mine, points))
        np.testing.assert_array_equal(loaded.predict(points), mine.predict(points))
    assert len(saved) <= 2 * len(pickle.dumps(theirs))
    if name != "KernelRidge":
        others = np.delete(points.toarray() if given == "sparse" else points, mine.support_, axis=0)
        assert len(others) > 100 and not any(value.tobytes() in saved for value in others[1:, 0])


def test_a_loaded_estimator_says_why_it_has_no_fit():
    original = ours.SVC().fit(X, Y)
    loaded = pickle.loads(pickle.dumps(original))
    assert original.fit_.status == "optimal" and loaded.gap_ == original.gap_
    with pytest.raises(AttributeError, match="pickled"):
        _ = loaded.fit_
    with pytest.raises(ValueError, match="pickled"):
        ke.plot(loaded)
    assert loaded.fit(X, Y).fit_.status == "optimal"


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_isolated_points_are_still_outliers(form):
    points = np.pad(np.vstack([np.random.default_rng(0).normal(size=(200, 2)), [[30, 30]]]), [(0, 0), (0, 3)])
    fitted = ours.OneClassSVM(nu=0.02, gamma=0.1).fit(form(points))
    assert fitted.fit_.isolated.tolist() == [200]
    loaded = pickle.loads(pickle.dumps(fitted))
    assert loaded.predict(points)[200] == loaded.predict(sparse.csr_array(points))[200] == -1
    np.testing.assert_array_equal(loaded.predict(points), fitted.fit_.predict(points))


def test_texts_and_graphs_that_are_no_support_vectors_are_left_out():
    texts = [f"{'soup ' * (1 + i % 5)}hot 熱い汁" if i % 2 else f"{'moon ' * (1 + i % 7)}dark" for i in range(70)]
    graphs = [ke.Graph((i % 2,) * (2 + i) + (2,), ((0, 1),)) for i in range(70)]
    for kernel, items in ((2 * ke.Words(), texts), (ke.WeisfeilerLehman(), graphs)):
        fitted = ours.SVC(kernel=kernel, C=100).fit(items, np.arange(70) % 2)
        loaded = pickle.loads(pickle.dumps(fitted))
        np.testing.assert_array_equal(loaded.decision_function(items), fitted.decision_function(items))
        others = set(items) - set(fitted.support_vectors_)
        assert others and not any(
            repr(item) in repr(vars(getattr(loaded._kernel, "kernel", loaded._kernel))) for item in others
        )


def test_many_classes_have_scikit_learns_votes_and_scores():
    points, y = make_blobs(400, 3, centers=40, cluster_std=2, random_state=0)
    mine, theirs = ours.SVC().fit(points, y), tight("SVC").fit(points, y)
    np.testing.assert_allclose(mine.decision_function(points), theirs.decision_function(points), atol=1e-4)
    np.testing.assert_array_equal(mine.predict(points), theirs.predict(points))


@pytest.mark.parametrize(("kernel", "features"), [("linear", 100), ("poly", 8)])
def test_many_classes_do_not_pickle_a_w_for_each_pair(kernel, features):
    points, y = make_blobs(300, features, centers=50, random_state=0)
    mine = ours.SVC(kernel=kernel, decision_function_shape="ovo").fit(points, y)
    theirs = THEIRS["SVC"](kernel=kernel, decision_function_shape="ovo", tol=1e-9).fit(points, y)
    assert len(pickle.dumps(mine)) <= 1.5 * len(pickle.dumps(theirs))
    np.testing.assert_allclose(mine.decision_function(points), -mine.fit_.outputs(points), atol=1e-8)
    if kernel == "linear":
        np.testing.assert_allclose(pickle.loads(pickle.dumps(mine)).coef_, theirs.coef_, atol=1e-5)
