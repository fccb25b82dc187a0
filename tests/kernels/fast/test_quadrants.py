"""Sums of Laplacian peaks by quadrants, against the formula in extended precision."""

import numpy as np
import pytest

import kernel_explorer as ke


@pytest.mark.parametrize("gamma", [1e-3, 1.1, 31.7])
@pytest.mark.parametrize("digits", [0, 15])  # whole numbers share coordinates, and whole places
def test_the_sum_loses_no_digits(gamma, digits):
    random = np.random.default_rng(0)
    points, coef = random.uniform(-4, 4, (1_200, 2)).round(digits), 1e6 * random.normal(size=700)
    kernel, centres = ke.Laplacian(gamma), points[:700]
    assert kernel.sum_route(points, centres, coef).name == "quadrants"
    values = np.exp(-gamma * np.abs(points[::6, None].astype(np.longdouble) - centres).sum(axis=2))
    assert (np.abs(kernel.matvec(points, centres, coef)[::6] - values @ coef) <= 2e-15 * values @ np.abs(coef)).all()


@pytest.mark.parametrize(
    ("count", "shift", "size"), [(999, 0, 1), (2_000, 200, 1), (2_000, np.nan, 1), (2_000, 0, 1e200)]
)
def test_few_points_and_factors_that_could_overflow_are_left_to_the_loop(count, shift, size):
    points = np.random.default_rng(0).normal(size=(count, 2)) + shift
    assert ke.Laplacian(1).sum_route(points, points, np.full(count, size)).name == "loop"
