import numpy as np
import pytest

from kernel_explorer.basics import InputError
from kernel_explorer.datasets.generators import moons
from kernel_explorer.kernels import RBF, Linear, Sigmoid
from kernel_explorer.models import SVC, Perceptron, Ridge
from kernel_explorer.models.stepping import MAX_STEPS, trace
from tests.models.problems import fit_to

DATA = moons(60, 0.2, 0)
X, Y = DATA.items, 2 * DATA.targets - 1


@pytest.mark.parametrize(
    ("kernel", "model"),
    [(RBF(), SVC()), (Linear(), SVC(3.0)), (RBF(3.0), SVC(np.inf)), (RBF(3.0), SVC(1e10, intercept=False))],
    ids=repr,
)
def test_smo_climbs_to_the_optimum_of_the_fast_path(kernel, model):
    steps, fast = trace(X, Y, kernel, model), fit_to(X, Y, kernel, model)
    assert steps.finished
    assert np.diff(steps.dual).min() >= -1e-12 * steps.dual[-1]
    assert (steps.primal >= fast.objective * (1 - 1e-6)).all()
    assert (steps.primal[-1], steps.dual[-1]) == pytest.approx((fast.objective, fast.objective), rel=1e-6)
    last = steps.fit_at(len(steps) - 1)
    assert last.status == "optimal"
    np.testing.assert_allclose(last.values, fast.values, atol=1e-5)
    np.testing.assert_array_equal(last.roles, fast.roles)


@pytest.mark.parametrize("kernel", [RBF(), Sigmoid()], ids=repr)
def test_each_step_moves_its_pair_and_nothing_else(kernel):
    steps = trace(X, Y, kernel, SVC())
    assert not steps.fit_at(0).coef.any()
    for step in range(1, 12):
        before, after = steps.fit_at(step - 1), steps.fit_at(step)
        assert set(np.flatnonzero(after.coef != before.coef)) == set(steps.pairs[step])
        assert (after.status, len(after.support)) == ("unconverged", steps.support_counts[step])
        assert after.objective == pytest.approx(steps.dual[step])


def test_the_perceptron_adds_one_to_a_wrong_point_at_each_step():
    steps = trace(X, Y, RBF(3.0), Perceptron())
    for step in range(1, len(steps)):
        before, point = steps.fit_at(step - 1), steps.pairs[step, 0]
        assert Y[point] * before.values[point, 0] <= 0
        assert steps.fit_at(step).coef[point, 0] == before.coef[point, 0] + Y[point]
    assert steps.finished
    np.testing.assert_array_equal(steps.fit_at(-1).coef, fit_to(X, Y, RBF(3.0), Perceptron()).coef)


def test_a_run_that_does_not_end_is_cut_short_and_says_so():
    steps = trace(X, Y, Linear(), SVC(1e9))
    assert (len(steps), steps.finished, steps.fit_at(-1).status) == (MAX_STEPS + 1, False, "unconverged")
    assert not trace(X, Y, Linear(), Perceptron(3)).finished


def test_what_cannot_be_traced_is_refused():
    with pytest.raises(InputError, match="second class"):
        trace(X, np.ones(len(X)), RBF(), SVC())
    with pytest.raises(InputError, match="Only the SVM"):
        trace(X, Y, RBF(), Ridge())
