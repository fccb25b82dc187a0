"""The fast routes of the radial kernels, against the formula in extended precision."""

import numpy as np
import pytest

from kernel_explorer import routes
from kernel_explorer.arrays import EPS
from kernel_explorer.kernels import RBF, Laplacian

RANDOM = np.random.default_rng(0)


def exact(kernel, a, b):
    power = 2 if isinstance(kernel, RBF) else 1
    return np.exp(-kernel.gamma * (np.abs(a[:, None].astype(np.longdouble) - b) ** power).sum(axis=2))


def sums_by(route, kernel, a, b, coef):
    with routes.forcing(kernel=route):
        assert kernel.sum_route(a, b, coef).name == route
        return kernel.matvec(a, b, coef)


@pytest.mark.parametrize("route", ["formula", "loop", "scipy", "products", "numpy products"])
@pytest.mark.parametrize("dimension", [1, 2, 3, 9, 41])
@pytest.mark.parametrize("kernel", [RBF(1e-3), RBF(1.0), RBF(1e3), RBF(1e299), Laplacian(2.0)], ids=repr)
def test_values_and_products(kernel, dimension, route):
    a, coef = 1e4 + RANDOM.normal(size=(530, dimension)), RANDOM.normal(size=19)
    expected = exact(kernel, a, a[:19]).astype(float)
    with routes.forcing(kernel=route):
        np.testing.assert_allclose(kernel(a[:19], a), expected.T, atol=3 * EPS, rtol=0)
        np.testing.assert_allclose(kernel(a, a[:19]), expected, atol=1e-300, rtol=1e-12)
        np.testing.assert_allclose(kernel.matvec(a, a[:19], coef), expected @ coef, atol=40 * EPS, rtol=0)


@pytest.mark.parametrize("dimension", [1, 2])
@pytest.mark.parametrize("gamma", [1e-3, 0.1, 1.0, 4.0])
def test_large_products_keep_rounding_level_accuracy(gamma, dimension):
    a, coef = 1e4 + RANDOM.uniform(-2, 2, (3000, dimension)), RANDOM.normal(size=(1000, dimension))
    found = RBF(gamma).matvec(a, a[:1000], coef)[::15]
    assert np.abs(found - exact(RBF(gamma), a[::15], a[:1000]) @ coef).max() < 30 * EPS * np.linalg.norm(coef)


@pytest.mark.parametrize("kernel", [RBF(1e-3), RBF(0.3), RBF(3.0), RBF(100.0), Laplacian()], ids=repr)
def test_grids_keep_rounding_level_accuracy(kernel):
    centres, coef = RANDOM.uniform(-2, 2, (1100, 2)), RANDOM.normal(size=1100)
    xs, ys = np.linspace(-2.5, 2, 256), np.sort(RANDOM.uniform(-2, 2, 200))
    points = np.array([(x, y) for y in ys[::19] for x in xs[::17]])
    found = kernel.grid(xs, ys, centres, coef)[::19, ::17].ravel()
    assert np.abs(found - exact(kernel, points, centres) @ coef).max() < 30 * EPS * np.linalg.norm(coef)


@pytest.mark.parametrize("gamma", [1e-4, 0.01, 1.0])
@pytest.mark.parametrize("route", ["products", "numpy products"])
def test_many_dimensions(gamma, route):
    a, coef = 1e4 + RANDOM.normal(size=(600, 60)), RANDOM.normal(size=600)
    expected = exact(RBF(gamma), a[:40], a)
    with routes.forcing(kernel=route):
        assert np.abs(RBF(gamma)(a[:40], a) - expected).max() < 8 * EPS
        assert np.abs(RBF(gamma).matvec(a, a, coef)[:40] - expected @ coef).max() < 8 * EPS * np.linalg.norm(coef)


def test_a_sum_that_has_faded_away_keeps_its_sign():
    centres, axis = RANDOM.normal(scale=0.1, size=(2000, 2)), np.linspace(-7, 7, 256)
    assert (RBF().grid(axis, axis, centres, np.ones(2000)) > 0).all()
    assert (RBF().matvec(RANDOM.uniform(-7, 7, (3000, 2)), centres, np.ones(2000)) > 0).all()


@pytest.mark.parametrize("gamma", [1e-320, 0.02, 0.9, 11.0, 30.0])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_interpolated_sums_are_exact_at_the_edges_and_on_the_nodes(gamma, dtype):
    points = np.vstack([RANDOM.integers(-8, 9, (200, 2)) / 8, RANDOM.uniform(-1, 1, (5000, 2))]).astype(dtype)
    centres, coef = RANDOM.uniform(-1.5, 1.5, (400, 2)), RANDOM.normal(size=400)
    found = sums_by("interpolation", RBF(gamma), points, centres, coef)[:400]
    assert np.abs(found - exact(RBF(gamma), points[:400], centres) @ coef).max() < 30 * EPS * np.linalg.norm(coef)


@pytest.mark.parametrize("offset", [0.0, -1e6])
@pytest.mark.parametrize(("gamma", "sides"), [(30.0, (2, 2)), (300.0, (1, 3)), (2e3, (3, 1)), (2e4, (1,))])
@pytest.mark.skipif(np.finfo(np.longdouble).eps == EPS, reason="the oracle needs a longer float than this system has")
def test_sums_of_narrow_bumps_keep_rounding_level_accuracy(gamma, sides, offset):
    random = np.random.default_rng(1)
    points = offset + random.uniform(0, sides, (3000, len(sides)))
    points[:2] = points.min(axis=0), points.max(axis=0)
    coef = random.normal(size=(2500, 2))
    found = sums_by("convolution", RBF(gamma), points, points[:2500], coef)[::12]
    assert np.abs(found - exact(RBF(gamma), points[::12], points[:2500]) @ coef).max() < 4 * EPS * np.linalg.norm(coef)


@pytest.mark.parametrize("far", [3.0, 50.0, 1e200])
def test_a_sum_of_narrow_bumps_is_exact_away_from_them(far):
    centres = np.random.default_rng(2).normal(scale=0.3, size=(1500, 2))
    points, coef = np.vstack([[far, far], [2.0, 0.0], centres]), np.ones(1500)
    expected = (exact(RBF(40.0), points[:9], centres) @ coef).astype(float)
    np.testing.assert_allclose(RBF(40.0).matvec(points, centres, coef)[:9], expected, rtol=1e-9)


@pytest.mark.parametrize("error", [1e-2, 1e-6])
@pytest.mark.parametrize(("gamma", "dimension"), [(1e-3, 2), (1.0, 1), (30.0, 2), (1e3, 2)])
def test_a_rough_product_is_as_exact_as_was_asked(gamma, dimension, error):
    random = np.random.default_rng(3)
    points = 1e4 + random.uniform(-2, 2, (1800, dimension))
    product, matrix = RBF(gamma).rough_product(points, error), RBF(gamma)(points, points)
    for beta in (random.normal(size=1800), np.ones(1800)):
        assert np.linalg.norm(product(beta) - matrix @ beta) < error * np.linalg.norm(beta)
    assert RBF(gamma).rough_product(points, 1e-16) is None
