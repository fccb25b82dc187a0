"""The textbook's step, by hand, against LIBSVM, and against its compiled copy."""

import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from kernel_explorer.solvers.fast.block_smo import take_steps
from kernel_explorer.solvers.program import Subproblem
from kernel_explorer.solvers.smo import Dual, smo_step, step_without_intercept


def start(K, y, C):
    return Dual(K, y, np.full(len(y), C), np.zeros(len(y)), -y)


def moons(seed):
    X, labels = make_moons(60, noise=0.3, random_state=seed)
    return rbf_kernel(X, gamma=2), 2.0 * labels - 1


@pytest.mark.parametrize(("C", "alpha"), [(10.0, 0.5), (0.2, 0.2)])
def test_two_points_take_one_step(C, alpha):
    """At -1 and 1, with the linear kernel, the dual is 2α - 2α²."""
    dual = start(np.array([[1.0, -1], [-1, 1]]), np.array([-1.0, 1]), C)
    assert smo_step(dual, 1e-12) == (1, 0) and smo_step(dual, 1e-12) is None
    assert dual.alpha.tolist() == [alpha, alpha]


@pytest.mark.parametrize("seed", range(4))
def test_every_step_gains_and_the_last_reaches_libsvms_optimum(seed):
    K, y = moons(seed)
    dual, objective = start(K, y, 3.0), 0.0
    while smo_step(dual, 1e-10):
        beta = dual.alpha * y
        objective, before = dual.alpha.sum() - beta @ K @ beta / 2, objective
        assert objective > before - 1e-12 and abs(beta.sum()) < 1e-12 and 0 <= dual.alpha.min() <= dual.alpha.max() <= 3
    reference = SVC(C=3, kernel="precomputed", tol=1e-10).fit(K, y)
    assert set(np.flatnonzero(dual.alpha)) == set(reference.support_)
    np.testing.assert_allclose(dual.alpha[reference.support_], np.abs(reference.dual_coef_[0]), atol=1e-4)
    np.testing.assert_allclose(dual.errors, K @ beta - y, atol=1e-12)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("seed", range(4))
def test_the_compiled_loop_takes_the_same_steps(seed, intercept):
    K, y = moons(seed)
    dual, pair = start(K, y, 3.0), np.zeros(2, np.int64)
    bounds, groups = (np.minimum(3 * y, 0), np.maximum(3 * y, 0)), np.zeros(60, np.int64)
    block = Subproblem(K, np.zeros(60), y.copy(), y, *bounds, groups, int(intercept), np.zeros(0))
    for _ in range(60):
        assert take_steps(block, 1e-10, 1, pair) == 1
        assert (smo_step if intercept else step_without_intercept)(dual, 1e-10) == tuple(pair)
    np.testing.assert_allclose(dual.alpha * y, block.x, atol=1e-12)
