"""Each route can be forced by its name, and gives what the formula gives."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import kernel_explorer as ke
from kernel_explorer import routes
from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.kernels import parse_kernel
from kernel_explorer.kernels.fast.choice import ROUTES
from kernel_explorer.kernels.tiles import grid_points

pytestmark = pytest.mark.filterwarnings("error")

RANDOM = np.random.default_rng(0)
PLANE, WIDE = RANDOM.uniform(-1, 1, (1000, 2)), RANDOM.normal(size=(60, 20)) / 5
TEXTS, GIVEN = GALLERY["sentences"].make().items[:12], GALLERY["matrix"].make().items
XS, YS = np.linspace(-1, 1, 90), np.linspace(-1, 1.2, 80)
MAPPED = ke.Mapped(ke.Powers(2))

MATRICES = [
    *[(route, "rbf", WIDE) for route in ("formula", "loop", "scipy", "products", "numpy products")],
    *[(route, "laplacian", WIDE) for route in ("loop", "scipy")],
    *[(route, "matern52", WIDE) for route in ("loop", "products")],
    *[(route, "exp(-dist(x, z)) + manhattan(x, z)", WIDE) for route in ("formula", "loop", "scipy")],
    *[(route, "words", TEXTS) for route in ("formula", "loop", "sparse")],
    *[(route, "subsequence", TEXTS) for route in ("formula", "known pairs")],
    *[("loop", kernel, WIDE) for kernel in ("poly", "sigmoid")],
    *[("parts", kernel, WIDE) for kernel in ("rbf + poly", "rbf * poly")],
    ("circles", "periodic", WIDE),
]
SUMS = [
    *[(route, "rbf", PLANE) for route in ("formula", "loop", "interpolation", "convolution")],
    *[("products", kernel, WIDE) for kernel in ("rbf", "matern32")],
    *[("loop", kernel, WIDE) for kernel in ("laplacian", "matern32", "poly", "sigmoid", "exp(-dist(x, z))")],
    *[(route, "words", TEXTS) for route in ("formula", "loop", "sparse")],
    *[("parts", kernel, WIDE) for kernel in ("rbf + linear", "2*rbf")],
    ("weights", "linear", WIDE),
    ("circles", "periodic", PLANE),
    ("features", MAPPED, PLANE),
    ("whole rows", "precomputed", GIVEN),
    ("quadrants", "laplacian", PLANE),
]
GRIDS = [
    *[(route, "rbf") for route in ("formula", "factors", "interpolation", "spreading", "blurring")],
    *[("factors", kernel) for kernel in ("laplacian", "periodic", "rbf * laplacian * poly")],
    *[("monomials", kernel) for kernel in ("linear", "poly", "poly * linear")],
    *[("parts", kernel) for kernel in ("rbf + sigmoid", "2*matern32")],
    ("sweeps", "laplacian"),
    ("quotients", "sigmoid"),
    ("features", MAPPED),
]


def ready(kernel, items):
    return (parse_kernel(kernel) if isinstance(kernel, str) else kernel).adapted(items)


def by_formula(kernel, a, b):
    with routes.forcing(kernel="formula"):  # for the parts too
        return kernel.evaluate(a, b)


def assert_equal_to_rounding(actual, expected):
    assert_allclose(actual, expected, rtol=0, atol=1e-13 * np.abs(expected).max(), strict=True)


def test_every_route_is_tested_here():
    assert {route for route, *_ in MATRICES + SUMS + GRIDS} == set(ROUTES)


@pytest.mark.parametrize(("route", "kernel", "items"), MATRICES)
def test_a_matrix(route, kernel, items):
    kernel, rows = ready(kernel, items), np.array([7, 2, 2])
    expected = by_formula(kernel, items, items[3:])
    with routes.forcing(kernel=route):
        assert kernel.matrix_route(items, items[3:]).name == route
        assert_equal_to_rounding(kernel(items, items[3:]), expected)
        assert_equal_to_rounding(kernel.blocks(items, items[3:])(rows, slice(1, 8)), expected[rows, 1:8])


@pytest.mark.parametrize(("route", "kernel", "items"), SUMS)
def test_sums_at_points(route, kernel, items):
    kernel, coef = ready(kernel, items), np.random.default_rng(1).normal(size=9)
    with routes.forcing(kernel=route):
        assert kernel.sum_route(items, items[:9], coef).name == route
        assert_equal_to_rounding(kernel.matvec(items, items[:9], coef), by_formula(kernel, items, items[:9]) @ coef)


@pytest.mark.parametrize(("route", "kernel"), GRIDS)
def test_a_grid(route, kernel):
    kernel, centres, coef = ready(kernel, PLANE), PLANE[:30], np.random.default_rng(2).normal(size=(30, 2))
    expected = (by_formula(kernel, grid_points(XS, YS), centres) @ coef).T.reshape(2, len(YS), len(XS))
    with routes.forcing(kernel=route):
        assert kernel.grid_route(XS, YS, centres, coef, False).name == route
        assert_equal_to_rounding(kernel.sums_on_grid(XS, YS, centres, coef, False), expected)


def test_a_forced_route_that_cannot_do_the_work_leaves_the_choice_free():
    with routes.forcing(kernel="sweeps"):
        assert ke.RBF().matrix_route(PLANE, PLANE).name == "loop"
        assert ke.Laplacian().grid_route(XS[::-1], YS, PLANE, PLANE, False).name == "factors"


def test_an_unknown_route_is_refused():
    with pytest.raises(ValueError, match="'quickest'"), routes.forcing(kernel="quickest"):
        ke.Linear()(PLANE, PLANE)


def test_a_fit_says_which_routes_it_takes():
    labels = PLANE[:, 0] * PLANE[:, 1] > 0
    fit = ke.fit(PLANE, labels, ke.Laplacian(), ke.SVC(C=1))
    assert fit.kernel_routes == ("loop", "quadrants", "sweeps")
    with routes.forcing(kernel="formula"):
        plain = ke.fit(PLANE, labels, ke.Laplacian(), ke.SVC(C=1))
        assert plain.kernel_routes == ("formula", "formula", "formula")
        assert_allclose(plain.surface(XS[::9], YS), fit.surface(XS[::9], YS), atol=1e-6)
    assert ke.fit(WIDE, labels[:60], ke.RBF(), ke.SVC(C=1)).kernel_routes.grid is None
