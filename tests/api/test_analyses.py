from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import make_moons
from sklearn.decomposition import KernelPCA
from sklearn.metrics.pairwise import rbf_kernel

import kernel_explorer as ke
from kernel_explorer.datasets.gallery import GALLERY

RINGS = GALLERY["rings"].make()


def test_the_known_discrepancies():
    X, y = make_moons(50, noise=0.2, random_state=43)
    assert ke.mmd(X[y == 0], X[y == 1], ke.RBF(1.9)).statistic == pytest.approx(0.383045, abs=1e-6)
    witness, K = ke.fit(X, y, ke.RBF(1.9), ke.KernelMean()), rbf_kernel(X, gamma=1.9)
    assert_allclose(witness.decision_function(X), K[:, y == 1].mean(axis=1) - K[:, y == 0].mean(axis=1), atol=1e-13)
    linear, rbf = (ke.mmd(*(RINGS.items[RINGS.targets == i] for i in (0, 1)), k) for k in (ke.Linear(), ke.RBF(2)))
    assert [linear.statistic, rbf.statistic] == pytest.approx([0.000837, 0.810394], abs=1e-6)
    assert linear.p_value > 0.5 and rbf.p_value == 0.001


def test_the_p_value_nears_that_of_all_the_labellings_and_repeats():
    x = np.array([0.1, 0.9, 1.4, 1.2, 2.0, 0.7, 3.1, 1.9])
    gaps = [(x[list(a)].mean() - np.delete(x, a).mean()) ** 2 for a in combinations(range(8), 3)]
    found, again = (ke.mmd(x[:3], x[3:], ke.Linear(), permutations=20_000) for _ in range(2))
    assert found.p_value == again.p_value == pytest.approx(np.mean(np.array(gaps) >= gaps[0] - 1e-12), abs=0.01)
    assert ke.mmd([1, 1, 1], [1, 1]).p_value == 1


def test_the_rings_have_their_known_components():
    found = ke.kernel_pca(RINGS.items, ke.RBF(2), 3)
    assert_allclose(found.eigenvalues, [20.508, 9.498, 9.141], atol=1e-3)
    assert len(set(zip(found.scores[:, 0] > 0, RINGS.targets, strict=True))) == 2


@pytest.mark.parametrize(("n", "d"), [(20, 1), (300, 2), (700, 9)])
def test_kernel_pca_equals_scikit_learns(n, d):
    X, U = np.random.default_rng(n).normal(size=(2, n, d))
    ours, theirs = (
        ke.kernel_pca(X, ke.RBF(1 / d), 4),
        KernelPCA(4, kernel="rbf", gamma=1 / d, eigen_solver="dense").fit(X),
    )
    signs = np.sign((ours.scores * theirs.transform(X)).sum(axis=0))
    assert_allclose(ours.eigenvalues, theirs.eigenvalues_, rtol=1e-9)
    assert_allclose(np.vstack([ours.scores, ours.transform(U)]) * signs, theirs.transform(np.vstack([X, U])), atol=1e-7)


def test_many_points_are_sampled_and_say_so():
    X = np.random.default_rng(0).normal(size=(3_100, 1))
    components, test = ke.kernel_pca(X), ke.mmd(X[:100], X[100:], ke.Linear(), permutations=9)
    assert (components.analysed, len(components.scores), test.tested) == (3_000, 3_100, 3_000)
    assert test.statistic == pytest.approx((X[:100].mean() - X[100:].mean()) ** 2)


def test_the_linear_kernel_keeps_its_digits_far_from_the_origin():
    X = np.random.default_rng(0).normal(size=(40, 2))
    near, far = ke.kernel_pca(X, "linear"), ke.kernel_pca(X + 1e7, "linear")
    assert_allclose(far.transform(X + 1e7), near.scores, atol=1e-6)
    assert ke.mmd(X + 1e9, X + 1e9 + 1, "linear").statistic == pytest.approx(2)


def test_a_whole_weight_in_mmd_is_the_point_repeated_and_a_matrix_is_its_kernel():
    X, kernel, weights = np.random.default_rng(0).normal(size=(9, 2)), ke.RBF(0.7), [2, 0, 1, 1, 3, 1, 1, 0, 2]
    repeated = np.repeat(X, weights, axis=0)
    weighted = ke.mmd(X[:4], X[4:], kernel, sample_weight=weights)
    assert weighted.statistic == pytest.approx(ke.mmd(repeated[:4], repeated[4:], kernel).statistic)
    given = ke.mmd(kernel(X[:4], X), kernel(X[4:], X), ke.Precomputed(), sample_weight=weights)
    assert given.null == pytest.approx(weighted.null)
    with pytest.raises(ValueError, match="weight is above zero"):
        ke.mmd(X[:1], X[1:], sample_weight=np.arange(9))


def test_every_data_set_of_the_gallery_can_be_fitted():
    for name in GALLERY:
        X, y = ke.gallery(name) if GALLERY[name].n is None else ke.gallery(name, 20)
        X, y = (X, y) if name == "matrix" else (X[:: 1 + len(X) // 100], y[:: 1 + len(X) // 100])
        assert ke.fit(X, y, "precomputed" if name == "matrix" else None).status == "optimal", name
    with pytest.raises(ValueError, match="moons"):
        ke.gallery("moon")
