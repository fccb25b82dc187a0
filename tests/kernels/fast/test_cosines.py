"""The short cuts of random Fourier features, and of Matérn kernels on many axes, against their formulas."""

import numpy as np
import pytest

import kernel_explorer as ke
from kernel_explorer import routes
from kernel_explorer.kernels.fast.cosines import cosines
from kernel_explorer.kernels.tiles import grid_points


@pytest.mark.parametrize("reach", [1e-9, 4, 9e5, 1e18])
def test_cosines_are_those_of_numpy(reach):
    angles = np.random.default_rng(0).uniform(-reach, reach, (50, 41))
    np.testing.assert_allclose(cosines(angles.copy(), 3.0), 3 * np.cos(angles), rtol=0, atol=2e-15)


@pytest.mark.parametrize(
    "xs", [np.linspace(-3, 5, 53), np.linspace(1e4, 1e4 + 1, 16), np.geomspace(1, 9, 40), np.ones(1)]
)
def test_a_grid_of_waves_is_their_sum_at_each_node(xs):
    waves, weights, ys = ke.Fourier(2, 30), np.random.default_rng(0).normal(size=30), np.linspace(2, -1, 33)
    np.testing.assert_allclose(waves.grid(xs, ys, weights).ravel(), waves(grid_points(xs, ys)) @ weights, atol=1e-10)


@pytest.mark.parametrize("kernel", [ke.Matern32(0.02), ke.Matern52(3)])
def test_matern_on_many_axes_keeps_near_points_far_from_the_origin(kernel):
    a = np.random.default_rng(0).normal(1e4, 1, (40, 30))
    b, coef = np.vstack([a[:15] + 1e-7, a[15:] + 0.1]), np.arange(40.0)
    with routes.forcing(kernel="products"):
        np.testing.assert_allclose(kernel(a, b), kernel.evaluate(a, b), atol=1e-14)
        np.testing.assert_allclose(kernel.matvec(a, b, coef), kernel.evaluate(a, b) @ coef, atol=1e-11)
