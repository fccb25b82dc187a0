import math

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

from kernel_explorer.analysis.bands import cheapest_half_width, judge_line
from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.kernels import Linear
from kernel_explorer.models import SVC, fit


@pytest.mark.parametrize(("slope", "height", "half_width"), [(-0.5, -5.5, 0.696), (0.5, 2, 0.477), (-0.1, -2.5, 1.511)])
@pytest.mark.parametrize("order", [1, -1])
def test_the_three_lines_of_the_first_course(slope, height, half_width, order):
    data = GALLERY["two-blobs"].make()
    a, b = np.array([[0, height], [1, height + slope]])[::order]
    band = judge_line(data.items, data.targets * 2.0 - 1, a, b, 1.0)
    assert (round(band.half_width, 3), band.errors, band.hinge) == (half_width, 0, 0)
    assert ((data.items @ band.normal + band.offset > 0) == data.targets).all()


@pytest.mark.parametrize("seed", range(12))
def test_a_line_with_errors_gets_the_band_that_costs_least(seed):
    random = np.random.default_rng(seed)
    leads, C = random.normal(random.uniform(-0.3, 1.5), 1, 30), 10 ** random.uniform(-3, 3)

    def cost(s):
        return s**2 / 2 + C * np.maximum(0, 1 - s * leads).sum()

    searched = minimize_scalar(cost, bounds=(0, 100), method="bounded", options={"xatol": 1e-12})
    assert cost(1 / cheapest_half_width(leads, C)) <= searched.fun * (1 + 1e-12)


@pytest.mark.parametrize("C", [0.01, 1, 100])
def test_no_line_costs_less_than_the_svm_and_its_own_costs_the_same(C):
    data, random = GALLERY["moons"].make(), np.random.default_rng(0)
    signs = data.targets * 2.0 - 1
    best = fit(data.items, signs, Linear(), SVC(C=C), classes=np.array([-1.0, 1.0]))
    for a, b in random.normal(size=(50, 2, 2)):
        assert judge_line(data.items, signs, a, b, C).cost > best.objective
    w = best.weights[:, 0]
    foot = -best.intercept * w / (w @ w)
    own = judge_line(data.items, signs, foot, foot + np.array([-w[1], w[0]]), C)
    assert (own.cost, 2 * own.half_width) == pytest.approx((best.objective, best.margin), rel=1e-6)


def test_a_point_on_the_line_is_an_error_and_errors_rule_out_a_hard_margin():
    points, signs = np.array([[0.0, 0], [0, 1], [0, -1]]), np.array([1.0, 1, -1])
    band = judge_line(points, signs, np.array([-1.0, 0]), np.array([1.0, 0]), math.inf)
    assert (band.errors, band.half_width, band.hinge, band.cost) == (1, 1, 1, math.inf)
