"""What every model in the table must do."""

import pickle
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from kernel_explorer import cancellation
from kernel_explorer.datasets.generators import blobs, moons
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import RBF, Linear, Polynomial, Sigmoid, Words, parse_kernel
from kernel_explorer.models import MODELS, SVC, Logistic, NuSVC, OneClass, Perceptron, fit
from tests.models.problems import fit_to

HURRIED = cancellation.Interrupter(out_of_time=lambda: True)


@pytest.fixture(params=MODELS)
def model(request):
    return MODELS[request.param]()


def data_for(model, n=60, noise=0.15):
    data = moons(n, noise, 0)
    return data.items + 2, data.targets * (1.0 if model.tasks == ("regression",) else 1)


@pytest.mark.parametrize("text", ["rbf(gamma=3)", "poly", "laplacian", "rbf + 0.5*linear", "exp(-dist(x, z))"])
def test_every_route_to_f_agrees(model, text):
    X, y = data_for(model)
    result = fit_to(X, y, parse_kernel(text), model)
    xs, ys = np.linspace(0, 4, 7), np.linspace(1, 3, 5)
    grid = np.array([(x, y) for y in ys for x in xs])
    expected = result.kernel(grid, X[result.support]) @ result.dual_coef + result.intercept
    close = {"rtol": 1e-7, "atol": 1e-7}
    np.testing.assert_allclose(result.decision_function(grid.tolist()), expected, **close)
    np.testing.assert_allclose(result.surface(xs, ys), expected.reshape(5, 7), **close)
    np.testing.assert_allclose(result.outputs(pd.DataFrame(X)), result.values, **close)
    assert result.norms[0] ** 2 == pytest.approx(result.coef[:, 0] @ result.kernel(X, X) @ result.coef[:, 0], rel=1e-6)


def test_the_primal_objective_meets_the_dual(model):
    X, y = data_for(model)
    result = fit_to(X, y, RBF(3.0), model)
    assert result.status == "optimal"
    primal = model.objective(result.values[:, 0], y if y.dtype == float else 2 * y - 1, result.norms[0] ** 2)
    if isinstance(model, OneClass):
        primal += model.nu * len(X) * result.intercept
    assert primal == pytest.approx(result.objective, rel=1e-8)
    assert 0 <= result.gap <= 1e-6


def test_an_indefinite_kernel_is_stationary_whatever_the_order(model):
    X, y = data_for(model, 100, 0.3)
    order = np.random.default_rng(0).permutation(len(y))
    result, shuffled = fit_to(X - 2, y, Sigmoid(), model), fit_to(X[order] - 2, y[order], Sigmoid(), model)
    if model.bayesian:
        assert result.status == "no-model" and "needs a covariance" in result.message
        return
    assert not result.valid_kernel
    assert result.gap is None
    if not model.sequential:
        assert result.status == "stationary"
        np.testing.assert_allclose(shuffled.values, result.values[order], atol=1e-12)


@pytest.mark.parametrize("n", [60, 1200])
def test_interrupted_fits_carry_on_to_the_same_answer(model, n):
    X, y = data_for(model, n)
    expected, result = fit_to(X, y, RBF(3.0), model), None
    for _ in range(1000):
        with cancellation.interruptible(HURRIED):
            result = fit_to(X, y, RBF(3.0), model, start=result)
        if not result.interrupted:
            break
        assert result.status == "unconverged"
        np.testing.assert_allclose(result.outputs(X), result.values, atol=1e-3)
    assert result.status == expected.status
    np.testing.assert_array_equal(result.values, expected.values)


def test_an_interrupted_fit_of_another_problem_is_only_a_start():
    data = blobs(900, 3.0, 0, centres=3)
    with cancellation.interruptible(HURRIED):
        paused = fit_to(data.items, data.targets, RBF(0.1), SVC())
    assert paused.interrupted
    assert pickle.loads(pickle.dumps(paused)).status == "unconverged"
    warm, cold = (fit_to(data.items, data.targets, RBF(0.2), SVC(), start=start) for start in (paused, None))
    np.testing.assert_allclose(warm.values, cold.values, atol=1e-7)


def test_a_checkpoint_can_cancel(model):
    def cancel():
        raise cancellation.Cancelled

    with cancellation.interruptible(cancellation.Interrupter(checkpoint=cancel)), pytest.raises(cancellation.Cancelled):
        fit_to(*data_for(model), RBF(), model)


def test_any_start_is_safe(model):
    X, y = data_for(model)
    cold = fit_to(X, y, RBF(3.0), model)
    starts = [fit_to(*data_for(kind()), RBF(), kind()) for kind in MODELS.values()]
    starts += [
        fit_to(X[:0], y[:0], RBF(), model),
        fit_to(X[:, :1], y, RBF(), model),
        fit_to(X, 1 - y, RBF(1e3), model),
        fit_to(X[:40], y[:40], RBF(1e-3), model),
        fit_to(X, y + (np.arange(60) % 7 == 0), RBF(), model),
        fit_to(X, y, RBF(), SVC(np.inf)),
        fit_to(X, y, RBF(), SVC(1e10, intercept=False)),
        fit(np.array(["a cat", "a dog"], object), np.arange(2), Words(), SVC(), classes=[0, 1]),
    ]
    for start in starts:
        np.testing.assert_allclose(fit_to(X, y, RBF(3.0), model, start=start).values, cold.values, atol=1e-6)


def test_impossible_data_get_a_sentence(model):
    X, y = data_for(model)
    for result, words in [
        (fit_to(X[:0], y[:0], RBF(), model), "no points"),
        (fit_to(X * 1e90, y, Polynomial(5), model), "overflow"),
        (fit_to(X * 1e90, y, Polynomial(5, 1.0, -1.0), model), "overflow"),
    ]:
        assert (result.status, result.notable, len(result.support)) == ("no-model", True, 0)
        assert words in result.message
        with pytest.raises(InputError, match=words):
            result.predict(X)


@pytest.mark.parametrize("kernel", [Linear(), RBF(), Sigmoid(), Polynomial(2, 1.0, 0.0)], ids=repr)
@pytest.mark.parametrize("place", [0.0, 1e-200, 0.1, 1e60])
def test_coincident_points_never_raise(model, kernel, place):
    result = fit_to(np.full((6, 2), place), data_for(model, 6)[1], kernel, model)
    assert np.isfinite(result.values).all()
    assert result.message


@pytest.mark.parametrize("size", [1e-299, 1e-30, 1e30, 1e299])
@pytest.mark.parametrize("kernel", [Linear(), RBF()], ids=repr)
@pytest.mark.parametrize("name", ["svc", "svr", "ridge", "logistic"])
def test_extreme_penalties_never_raise(name, kernel, size):
    model = MODELS[name](size)
    result = fit_to(*data_for(model, 40, 0.4), kernel, model)
    assert np.isfinite(result.values).all()
    assert result.status == "optimal" or result.notable


def test_a_model_for_the_other_task_says_so(model):
    X, y = data_for(model)
    other = fit_to(X, y.astype(int if y.dtype == float else float), RBF(), model)
    assert other.has_model == (model.tasks in (("classification", "regression"), ("novelty",)))


def test_no_square_matrix_at_twenty_thousand_points(model):
    X, y = data_for(model, 20_000, 0.1)
    tracemalloc.start()
    try:
        result = fit_to(X, y, RBF(), replace(model, passes=1) if isinstance(model, Perceptron) else model)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert result.status == "optimal" or isinstance(model, Perceptron)
    assert peak < 8 * 20_000**2 / 8


@pytest.mark.parametrize("points", [[1, 2], [[1, 2, 3]], [[1, "a"]], [[1, np.nan]], [[1, 2], [3]], None])
def test_bad_points_are_refused(points):
    with pytest.raises(InputError):
        fit_to(*data_for(SVC()), RBF(), SVC()).predict(points)


def test_texts_are_items_too():
    texts = np.array(["red hot soup", "hot soup", "cold dark moon", "dark moon"], object)
    result = fit(texts, np.array(["food", "food", "sky", "sky"]), Words(), SVC(10.0), classes=["food", "sky"])
    assert result.predict(["soup", "the moon"]).tolist() == ["food", "sky"]
    for wrong in ("soup", [[1.0, 2.0]]):
        with pytest.raises(InputError):
            result.predict(wrong)


@pytest.mark.parametrize("classes", [2, 5])
def test_probabilities_agree_with_predictions(classes):
    data = blobs(100, 4.0, 0, centres=classes)
    result = fit_to(data.items, data.targets, Polynomial(3, 0.05), Logistic(0.01))
    probes = np.random.default_rng(0).normal(scale=15, size=(5000, 2))
    shares = result.probability(probes)
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    np.testing.assert_array_equal(shares.argmax(axis=1), result.predict(probes))


def test_an_infeasible_nu_names_one_that_works():
    X, y = moons(70, 0.1, 0).items, (np.arange(70) < 10).astype(int)
    assert "0.285 or less" in fit_to(X, y, RBF(), NuSVC(0.5)).message
    assert fit_to(X, y, RBF(30.0), NuSVC(0.285)).status == "optimal"


def test_a_tiny_c_is_pointed_out():
    assert "inside the band: raise C" in fit_to(*data_for(SVC()), RBF(), SVC(1e-4)).message
    assert not fit_to(*data_for(SVC()), RBF(), SVC()).notable
