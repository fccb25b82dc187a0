"""Sparse input, against scikit-learn and against the formulas on dense arrays."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import kernel_explorer as ke
from kernel_explorer import sklearn as ours
from kernel_explorer.kernels.packed_rows import packed
from kernel_explorer.kernels.sparse_vectors import OnSparseRows
from kernel_explorer.routes import forcing
from tests.sklearn.references import THEIRS, f_of, tight

RANDOM = np.random.default_rng(0)
DENSE = RANDOM.normal(size=(150, 40)) * (RANDOM.random((150, 40)) < 0.15)
DENSE[7], DENSE[9] = 0, DENSE[8]
ROWS, HEIGHTS = sparse.csr_matrix(DENSE), DENSE @ RANDOM.normal(size=40)
CLASSES = np.digitize(HEIGHTS, [-1, 1])


def spread_over(width):
    return sparse.csr_array((ROWS.data, ROWS.indices.astype(int) * (width // 40), ROWS.indptr), shape=(150, width))


@pytest.mark.parametrize("route", ["loop", "sparse", "weights", "formula"])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_every_route_gives_the_formula(route, offset):
    points = DENSE + offset * (np.arange(40) == 3)
    items, coef = packed(points), np.cos(np.arange(200)).reshape(100, 2)
    for kernel, expected in [
        (ke.Linear(), points @ points.T),
        (ke.Polynomial(3, 0.5, 1), (0.5 * points @ points.T + 1) ** 3),
        (ke.Sigmoid(0.1, -1), np.tanh(0.1 * points @ points.T - 1)),
        (ke.RBF(0.4), np.exp(-0.4 * cdist(points, points, "sqeuclidean"))),
        (ke.Laplacian(0.4), np.exp(-0.4 * cdist(points, points, "cityblock"))),
    ]:
        k, close = OnSparseRows(kernel, 40), {"rtol": 0, "atol": 1e-13 * np.abs(expected).max()}
        with forcing(kernel=route):
            np.testing.assert_allclose(k(items, items[:100]), expected[:, :100], **close)
            np.testing.assert_allclose(k.blocks(items, items)([9, 7], slice(5, 200)), expected[[9, 7], 5:], **close)
            np.testing.assert_allclose(k.matvec(items, items[:100], coef), expected[:, :100] @ coef, **close)
            np.testing.assert_allclose(k.diagonal(items), np.diagonal(expected), **close)


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid"])
@pytest.mark.parametrize(
    ("name", "y"),
    [("SVC", CLASSES), ("NuSVC", HEIGHTS > 0), ("SVR", HEIGHTS), ("OneClassSVM", None), ("KernelRidge", DENSE[:, :3])],
)
def test_answers_and_sparse_attributes_are_scikit_learns(name, y, kernel):
    rows = abs(ROWS) if y is None else ROWS
    options = {"kernel": kernel, **({"gamma": 0.01} if kernel == "sigmoid" else {"coef0": 1})}
    mine, theirs = getattr(ours, name)(**options).fit(rows, y), tight(name, **options).fit(rows, y)
    for new in (0.9 * rows, 0.9 * rows.toarray()):
        np.testing.assert_allclose(f_of(mine, new), f_of(theirs, new), atol=1e-4)
    for key in ("support_vectors_", "dual_coef_", "coef_", "X_fit_"):
        assert sparse.issparse(getattr(mine, key, None)) == sparse.issparse(getattr(theirs, key, None)), key
    if hasattr(theirs, "coef_"):
        np.testing.assert_allclose(mine.coef_.toarray(), theirs.coef_.toarray(), atol=1e-4)


@pytest.mark.parametrize("name", THEIRS)
def test_a_billion_columns_take_no_memory(name):
    wide, estimator = spread_over(10**9), getattr(ours, name)(kernel="rbf", gamma=0.1)
    expected = f_of(estimator.fit(DENSE, HEIGHTS > 0), 0.9 * DENSE)
    tracemalloc.start()
    found = f_of(estimator.fit(wide, HEIGHTS > 0), 0.9 * wide)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose(found, expected, atol=1e-7)
    assert peak < 20e6


def test_repeated_and_unsorted_entries_add_up_and_are_left_as_they_were():
    backwards = ROWS[:, ::-1]
    backwards.sort_indices()
    halves = np.repeat(backwards.data / 2, 2), np.repeat(39 - backwards.indices, 2), 2 * backwards.indptr
    untidy = sparse.csr_matrix(halves, shape=ROWS.shape)
    found = [ours.SVR().fit(each, HEIGHTS).predict(each) for each in (untidy, DENSE)]
    np.testing.assert_allclose(*found, atol=1e-7)
    assert untidy.nnz == 2 * ROWS.nnz


@pytest.mark.parametrize("kernel", [None, "laplacian", ke.Linear()])
def test_ke_fit_keeps_a_wide_matrix_sparse(kernel):
    wide, weights = spread_over(40_000), np.arange(150) % 3
    fit, expected = (ke.fit(each, CLASSES, kernel, sample_weight=weights) for each in (wide, DENSE))
    np.testing.assert_allclose(fit.decision_function(wide), expected.decision_function(DENSE), atol=1e-7)
    with pytest.raises(ValueError, match="40,000 numbers"):
        fit.predict(ROWS)
    with pytest.raises(ValueError, match="missing"):
        fit.predict(wide * np.nan)


def test_kernel_pca_takes_a_wide_matrix():
    wide = spread_over(40_000)
    found, expected = ke.kernel_pca(wide).transform(wide), ke.kernel_pca(DENSE).transform(DENSE)
    np.testing.assert_allclose(found, expected, atol=1e-7)


def test_a_sparse_fit_is_plotted_if_the_window_could_hold_it():
    assert ke.plot(ours.SVC().fit(ROWS[:30], CLASSES[:30])) is not None
    with pytest.raises(ValueError, match="400,000 features"):
        ke.plot(ours.SVC().fit(spread_over(400_000), CLASSES))
