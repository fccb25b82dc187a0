"""The compiled steps of a formula, against NumPy and against extended precision."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from kernel_explorer.arrays import EPS
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Custom, Polynomial, Sigmoid, parse_kernel
from kernel_explorer.kernels.fast.stepwise import run
from kernel_explorer.kernels.language.formula import formula_of_pair
from kernel_explorer.kernels.steps import ARITHMETIC, Operation, evaluate

pytestmark = pytest.mark.filterwarnings("error")

SPECIAL = [0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 3.0, 1e-310, 709.7, 709.8, -740.0, -746.0, 1e300, np.inf, -np.inf, np.nan]
KERNELS = [
    "linear",
    "poly(degree=1)",
    "poly(degree=11, gamma=0.2, coef0=-1)",
    "sigmoid(gamma=2, coef0=-0.5)",
    "rbf + 2*sigmoid",
    "laplacian * poly * sigmoid",
    "1/(1 + dist(x, z)^2)",
    "e^-dist(x/3, z/3) + (1 + norm(x + z))^-3 + dist(x, z)^6",
    "exp(-manhattan(x, z)) * dot(x, z) / (1 + norm(x)) / (1 + norm(z))",
    "dot(x - 2*z, z - 2*x) + min(x1, z1) + manhattan(x, 0*z) + manhattan(z, 0*x) + norm(x - x)",
    "cos(x1 - z1) + 2^(x1*z1)",
]


@pytest.mark.parametrize("name", ARITHMETIC)
def test_each_operation_treats_special_numbers_as_numpy_does(name):
    points = np.array(SPECIAL)[:, None]
    steps = (*map(Operation, "zx"[: ARITHMETIC[name].nin]), Operation(name))
    with np.errstate(all="ignore"):
        expected = np.broadcast_to(evaluate(steps, points, points), (len(points),) * 2)
    assert_allclose(run(steps, points, points), expected, rtol=4 * EPS, atol=1e-323)


@pytest.mark.parametrize("name", ["exp", "tanh"])
@pytest.mark.parametrize("size", [1e-200, 1e-5, 1, 20, 700])
@pytest.mark.skipif(np.finfo(np.longdouble).eps == EPS, reason="the oracle needs a longer float than this system has")
def test_exp_and_tanh_are_right_to_the_last_bit_or_two(name, size):
    points = np.random.default_rng(0).uniform(-size, size, (20_000, 1))
    exact = ARITHMETIC[name](points.T.astype(np.longdouble))
    assert np.abs(run((Operation("z"), Operation(name)), points[:1], points) / exact - 1).max() < 2 * EPS


@pytest.mark.parametrize("text", KERNELS)
@pytest.mark.parametrize(
    ("rows", "columns", "dimension"),
    [(40, 1001, 1), (700, 800, 2), (1, 1100, 5), (1100, 1, 20), (530, 810, 13), (45, 60, 300)],
)
def test_values_and_products_equal_the_formula(text, rows, columns, dimension):
    kernel, random = parse_kernel(text), np.random.default_rng(1)
    a, b = (random.uniform(-1, 1, (count, dimension)) / dimension**0.5 for count in (rows, columns))
    a.flags.writeable = False
    b, coef = np.asfortranarray(b), random.normal(size=(columns, 3))
    expected = kernel.evaluate(a, b)
    rounding = 64 * EPS * np.abs(expected).max()
    assert_allclose(kernel(a, b), expected, rtol=0, atol=rounding)
    for weights in coef, coef[:, 0], coef[:, :1]:
        assert_allclose(kernel.matvec(a, b, weights), expected @ weights, rtol=0, atol=rounding * columns**0.5)


@pytest.mark.parametrize("dimension", [2, 13, 200])
def test_distances_keep_their_digits_in_tight_clusters_far_apart(dimension):
    random = np.random.default_rng(2)
    points = random.normal(size=(90, dimension)) + 1e7 * random.normal(size=(3, dimension)).repeat(30, axis=0)
    exact = ((points[:, None].astype(np.longdouble) - points) ** 2).sum(axis=2).astype(float)
    assert_allclose(Custom("sqdist(x, z)")(points, points), exact, rtol=32 * EPS, atol=0)
    assert not np.diagonal(Custom("dist(x/3, z/3)")(points, points)).any()
    whole = random.integers(0, 9, (90, dimension)).astype(float)
    assert_array_equal(Custom("sqdist(x, z)")(whole, whole), ((whole[:, None] - whole) ** 2).sum(axis=2))


def test_points_that_do_not_suit_are_refused():
    flat, solid = np.ones((50, 2)), np.ones((50, 3))
    with pytest.raises(InputError, match="coordinate 3"):
        Custom("x3*z3")(flat, flat)
    for kernel in Sigmoid(), Polynomial(), Custom():
        with pytest.raises(ValueError, match="cannot be compared"):
            kernel(flat, solid)
        with pytest.raises(ValueError):
            kernel.matvec(flat, flat, np.ones(49))


@pytest.mark.parametrize("text", ["7", "+".join(["x", "z"] * 125), "x*z-(" * 20 + "1" + ")" * 20])
def test_formulas_of_extreme_shapes(text):
    points = np.random.default_rng(3).uniform(1, 2, (40, 1))
    assert_allclose(Custom(text)(points, points), formula_of_pair(text)(points, points), rtol=1e-13)
