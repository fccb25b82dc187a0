"""The searches against SciPy's."""

import numpy as np
import pytest
from scipy import optimize

from kernel_explorer.solvers.search import descend, survey


def ripples(x):
    return float(((x - 1.3) ** 2 - 3 * np.cos(3 * (x - 1.3))).sum())


@pytest.mark.parametrize("high", [3.0, 0.6])
@pytest.mark.parametrize("size", [2, 4])
def test_a_descent_ends_where_scipy_does_inside_the_limits_or_on_them(size, high):
    start, limits = np.full(size, -0.5), np.tile([-2.0, high], (size, 1))
    expected = optimize.minimize(optimize.rosen, start, jac=optimize.rosen_der, bounds=limits, tol=1e-14)
    assert descend(optimize.rosen, start, limits, 200) == pytest.approx(expected.x, abs=0.02)


def test_a_descent_turns_back_from_places_that_have_no_value():
    found = descend(lambda x: 1e100 if x[0] > 0.5 else (x[0] - 0.4) ** 2, np.zeros(1), np.array([[-9.0, 9.0]]), 60)
    assert found == pytest.approx([0.4], abs=1e-4)


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_survey_finds_the_deepest_of_many_valleys(size):
    limits = np.tile([-6.0, 7.0], (size, 1))
    found = descend(ripples, survey(ripples, limits, 80 * size), limits, 60)
    assert found == pytest.approx(np.full(size, 1.3), abs=1e-4)
