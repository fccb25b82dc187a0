import tracemalloc

import numpy as np
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose

from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Custom, FormulaError

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("exp(-dist(x, z)) * (1 + dot(x, z))", lambda x, z: np.exp(-norm(x - z)) * (1 + x @ z)),
        ("1/(1 + sqdist(x, z)/2)", lambda x, z: 1 / (1 + norm(x - z) ** 2 / 2)),
        ("exp(-norm(x - z)^2)", lambda x, z: np.exp(-(norm(x - z) ** 2))),
        ("manhattan(2*x, z*2) + norm((x + z)/3)", lambda x, z: 2 * norm(x - z, 1) + norm(x + z) / 3),
        ("dot(x, z)/norm(x)/norm(z)", lambda x, z: x @ z / norm(x) / norm(z)),
        ("dot(x - 2*z, z - 2*x) + dot(x, x)*dot(z, z)", lambda x, z: (x - 2 * z) @ (z - 2 * x) + (x @ x) * (z @ z)),
        ("(2·x·z − 1)² × x₁·z₁", lambda x, z: (2 * x @ z - 1) ** 2 * x[0] * z[0]),
        ("min(x1, z1) - max(x3, z3) - 3*x2*z2", lambda x, z: min(x[0], z[0]) - max(x[2], z[2]) - 3 * x[1] * z[1]),
        ("cos(pi*(x1 - z1)) + abs(x2*z2)**0.5", lambda x, z: np.cos(np.pi * (x[0] - z[0])) + abs(x[1] * z[1]) ** 0.5),
        ("e^-dist(x, z) + (1 + norm(x - z))^-2", lambda x, z: np.exp(-norm(x - z)) + (1 + norm(x - z)) ** -2),
        ("-2^2 + 2^3^2 - 8/4/2 - 1 - .5e1", lambda x, z: -4 + 512 - 1 - 1 - 5),
    ],
)
def test_formulas_mean_what_they_say(text, function):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(4, 3)), rng.normal(size=(3, 3))
    assert_allclose(Custom(text)(a, b), [[function(x, z) for z in b] for x in a], rtol=1e-12)


def test_in_one_dimension_a_point_is_a_number():
    t = np.array([[0.5], [2.0], [3.0]])
    assert_allclose(Custom("min(x, z) + (x - z)^2 + x*z")(t, t), np.minimum(t, t.T) + (t - t.T) ** 2 + t * t.T)
    with pytest.raises(InputError, match="whole point as a number"):
        Custom("x*z").adapted(np.eye(2))


def test_distances_are_exact_far_from_the_origin():
    points = np.array([[1e9, 1e9], [1e9 + 3, 1e9 + 4]])
    for text in "sqdist(x, z)", "dot(x - z, x - z)", "norm(x - z)^2":
        assert Custom(text)(points, points).tolist() == [[0, 25], [25, 0]]


@pytest.mark.parametrize("text", ["x1*z2", "x - z", "norm(x)", "sqrt(x1)*z1", "dot(x, z) + 1e-6*x1", "max(x1, 5)"])
def test_asymmetry_is_refused_at_once(text):
    with pytest.raises(FormulaError, match="symmetric"):
        Custom(text)


@pytest.mark.parametrize("count", [10, 3000])
def test_asymmetry_that_shows_only_on_the_data_is_refused(count):
    kernel, points = Custom("dot(x, z) + max(x1, 50)"), np.random.default_rng(0).normal(size=(count, 2))
    assert kernel.adapted(points) is kernel
    points[7, 0] = 60
    with pytest.raises(InputError, match="symmetric"):
        kernel.adapted(points)


@pytest.mark.parametrize("text", ["1/dist(x, z)", "log(dot(x, z))", "9^9^9^9", "(2 + x1*z1)^(10^100)", "(-8)^0.5"])
def test_values_that_are_not_finite_are_explained(text):
    with pytest.raises(InputError, match="not a finite number"):
        Custom(text).adapted(np.array([[1.0, 0.0], [-1.0, 2.0]]))


def test_a_missing_coordinate_is_named():
    with pytest.raises(InputError, match="coordinate 3, but the points have 2"):
        Custom("x3*z3").adapted(np.eye(2))


def test_the_longest_sum_is_evaluated():
    assert Custom("+".join(["x", "z"] * 125))(np.ones((1, 1)), np.ones((1, 1))) == 250


def test_memory_does_not_grow_with_pairs_times_coordinates():
    points, kernel = np.random.default_rng(0).normal(size=(200, 300)), Custom("norm(x - z) + dot(x + z, x + z)")
    tracemalloc.start()
    kernel(points, points)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10 * points.nbytes
