import math

import numpy as np
import pytest

from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import RBF, Linear, Polynomial, Sigmoid
from kernel_explorer.models import SVC, SVR, Perceptron, Ridge, fit, stepping

SIGNS = np.array([-1.0, 1.0])


def trace(*arguments):
    *_, last = stepping.tracing(*arguments)
    return last


def problem(name, **options):
    data = GALLERY[name].make(**options)
    return data.items, data.targets * 2.0 - 1 if data.classes else data.targets


def never_falls(dual):
    return (np.diff(dual) >= -1e-10 * dual[-1]).all()  # rounding only


@pytest.mark.parametrize(
    ("name", "kernel", "model"),
    [
        ("moons", RBF(1.0), SVC(C=10)),
        ("moons", RBF(1.0), SVC(C=1e4)),
        ("moons", Linear(), SVC(C=0.01)),
        ("moons", Polynomial(), SVC(intercept=False)),
        ("two-blobs", Linear(), SVC(C=math.inf)),
        ("moons", RBF(3.0), SVC(C=math.inf)),
        ("moons", RBF(3.0), SVC(C=1e10, intercept=False)),
        ("wave", RBF(4.51), SVR()),
        ("wave", Linear(), SVR(C=10, intercept=False)),
        ("wave", RBF(1.0), SVR(epsilon=0)),
        ("wave", RBF(1.0), SVR(epsilon=50)),
    ],
    ids=str,
)
def test_stepping_ends_at_the_optimum_of_the_fast_path(name, kernel, model):
    items, y = problem(name)
    steps, fast = (
        trace(items, y, kernel, model),
        fit(items, y, kernel, model, classes=SIGNS if name != "wave" else None),
    )
    last = steps.fit_at(-1)
    assert steps.finished
    assert last.status == "optimal"
    assert not steps.beta_at(0).any()
    assert never_falls(steps.dual)
    assert (steps.primal >= steps.dual * (1 - 1e-9)).all()
    assert (steps.dual[-1], steps.primal[-1]) == pytest.approx((fast.objective,) * 2, rel=1e-6)
    np.testing.assert_allclose(last.values, fast.values, atol=1e-5)
    np.testing.assert_array_equal(last.roles, fast.roles)


@pytest.mark.parametrize("kernel", [RBF(2.0), Sigmoid()], ids=repr)
def test_each_step_moves_its_pair_alone_and_stays_feasible(kernel):
    items, y = problem("moons", n=40)
    steps, K = trace(items, y, kernel, SVC(C=3)), kernel(items, items)
    for step in range(1, len(steps)):
        beta = steps.beta_at(step)
        assert set(np.flatnonzero(beta != steps.beta_at(step - 1))) == set(steps.pairs[step])
        assert abs(beta.sum()) < 1e-12
        assert 0 <= (beta * y).min() <= (beta * y).max() <= 3
        assert steps.dual[step] == pytest.approx(beta @ y - beta @ K @ beta / 2)
        assert steps.support_counts[step] == np.count_nonzero(beta)
    assert {steps.fit_at(step).status for step in range(len(steps) - 1)} == {"unconverged"}


def test_the_support_vectors_of_a_regression_thin_out_as_the_gap_closes():
    steps = trace(*problem("curve"), RBF(1.9), SVR())
    assert steps.finished
    assert never_falls(steps.dual)
    assert steps.dual[-1] == pytest.approx(21.444303, abs=1e-6)
    assert steps.support_counts.max() > 140
    assert steps.support_counts[-1] == 63
    assert len(steps) < steps.moves[-1] / 5


@pytest.mark.parametrize("one_by_one", [2_000, 100])
def test_the_perceptron_steps_mistake_by_mistake(one_by_one, monkeypatch):
    monkeypatch.setattr(stepping, "ONE_BY_ONE", one_by_one)
    items, y = problem("moons")
    K, beta, wrong = RBF(1.0)(items, items) + 1, np.zeros(len(y)), [-1]
    for i in np.tile(np.arange(len(y)), 200):
        if y[i] * (K[i] @ beta) <= 0:
            beta[i] += y[i]
            wrong.append(i)
    steps = trace(items, y, RBF(1.0), Perceptron())
    assert steps.moves[-1] == len(wrong) - 1
    assert steps.pairs[:, 0].tolist() == [wrong[move] for move in steps.moves]
    np.testing.assert_array_equal(steps.beta_at(-1), beta)
    np.testing.assert_array_equal(fit(items, y, RBF(1.0), Perceptron(), classes=SIGNS).coef[:, 0], beta)
    assert steps.finished == (steps.errors[-1] == 0)


def test_a_run_that_is_cut_short_is_not_finished(monkeypatch):
    monkeypatch.setattr(stepping, "MAX_MOVES", 20)
    steps = trace(*problem("moons"), RBF(1.0), SVC(C=100))
    assert (len(steps), steps.finished, steps.fit_at(-1).status) == (21, False, "unconverged")
    assert not trace(*problem("moons"), Linear(), Perceptron(3)).finished


def test_an_indefinite_kernel_ends_at_a_stationary_point():
    steps = trace(*problem("moons"), Sigmoid(), SVC())
    assert steps.fit_at(-1).status == "stationary"
    assert never_falls(steps.dual)


def test_refusals():
    items, y = problem("moons")
    with pytest.raises(InputError, match="Only the SVM"):
        trace(items, y, RBF(), Ridge())
    with pytest.raises(InputError, match="second class"):
        trace(items, abs(y), RBF(), SVC())
    with pytest.raises(InputError, match="2,000 points"):
        trace(*problem("wave", n=2001), RBF(), SVR())
