from itertools import combinations

import numpy as np
import pytest

import kernel_explorer as ke
from kernel_explorer import jit
from kernel_explorer.datasets.generators import blobs
from kernel_explorer.kernels.tiles import grid_points
from kernel_explorer.models.fitting import multiclass


@pytest.mark.parametrize("classes", [3, 4, 12])
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("slack", [0.0, 1e-7, 0.3])
def test_the_compiled_vote_is_the_plain_one(monkeypatch, classes, order, slack):
    pairs, random = tuple(combinations(range(classes), 2)), np.random.default_rng(classes)
    values = random.normal(size=(1001, len(pairs)))
    values[:400] = values[:400].round() + 1e-9 * values[400:800]  # draws, and ties of votes and of confidence
    values[:100] = values[:100].round()
    values[0], values[1, 1] = 0, np.nan
    values, slacks = np.asarray(values, order=order), np.full(len(pairs), slack)
    found = multiclass.outcome(values, pairs, slacks)
    assert (multiclass.winners(values, pairs, slacks) == found[0]).all()
    assert found[0][1] == 0 and np.isnan(found[2][1])
    monkeypatch.setattr(jit, "_ready", False)
    for fast, plain in zip(found, multiclass.outcome(values, pairs, slacks), strict=True):
        np.testing.assert_array_equal(np.delete(fast, 1), np.delete(plain, 1))


@pytest.mark.parametrize("kernel", [ke.RBF(8.0), ke.Laplacian(9.0), ke.Polynomial(), ke.RBF() * ke.Linear()], ids=repr)
@pytest.mark.parametrize("intercept", [True, False])
def test_the_vote_on_a_grid_is_that_of_predict_even_where_bumps_have_faded(kernel, intercept):
    data, axis = blobs(600, 0.3, 1, centres=4), np.linspace(-4.01, 4, 120)
    fit = ke.fit(data.items / data.items.std(), data.targets, kernel, ke.SVC(intercept=intercept))
    values, expected = fit.surface(axis, axis).reshape(-1, 6), fit.outputs(grid_points(axis, axis))
    np.testing.assert_allclose(values, expected, rtol=1e-10, atol=1e-11)
    assert (fit.winners(values) == fit.winners(expected)).all()
