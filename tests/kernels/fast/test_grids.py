"""Every route to a weighted sum on a grid, against the formula in extended precision."""

import numpy as np
import pytest

from kernel_explorer import routes
from kernel_explorer.arrays import EPS
from kernel_explorer.kernels import RBF, Laplacian, Sigmoid, parse_kernel
from kernel_explorer.kernels.tiles import grid_points

pytestmark = pytest.mark.filterwarnings("error")

XS, YS = np.linspace(-2.5, 2, 250), np.sort(np.random.default_rng(0).uniform(-2, 2.5, 170))
OTHERS = [
    "sigmoid(gamma=1e-9)",
    "sigmoid(gamma=0.1, coef0=0.3)",
    "sigmoid(coef0=-2)",
    "sigmoid(gamma=40)",
    "sigmoid(gamma=1000)",
    "poly + linear",
    "poly * linear",
    "rbf * rbf(gamma=30)",
    "2*rbf * laplacian * (3*laplacian)",
    "rbf(gamma=30) * poly(degree=2, gamma=0.5)",
    "laplacian * (linear + poly) * linear",
    "(rbf + laplacian) * linear",
    "sigmoid * rbf",
    "0.5*(rbf + poly(coef0=-1) + sigmoid)",
    "1/(1 + sqdist(x, z))",
]


def terms(count, outputs):
    random = np.random.default_rng(count)
    centres, coef = random.uniform(-2, 2, (count, 2)), random.normal(size=(count, outputs))
    centres[:3] = [(XS[9], YS[7]), (XS[0], 9.0), (-3.0, YS[-1])]  # on a node, and beyond the edges
    return centres, coef * (random.random(coef.shape) < 1 / outputs**0.5)


def error(kernel, xs, ys, centres, coef, tails):
    """In units of the rounding error of the terms."""
    found = kernel.sums_on_grid(xs, ys, centres, coef, tails)
    assert found.shape == (coef.shape[1], len(ys), len(xs))
    columns, rows = (np.linspace(0, len(axis) - 1, 11).astype(int) for axis in (xs, ys))
    values = kernel.evaluate(grid_points(xs[columns], ys[rows]).astype(np.longdouble), centres.astype(np.longdouble))
    wrong = np.abs(found[:, rows][:, :, columns].reshape(len(found), -1).T - values @ coef)
    size = 1.0 if isinstance(kernel, RBF | Laplacian) else np.abs(values).max()
    return (wrong / (EPS * size * np.linalg.norm(coef, axis=0))).max()


@pytest.mark.parametrize("gamma", [1e-3, 1.0, 10.0, 30.0, 300.0, 1e4])
@pytest.mark.parametrize("kind", [RBF, Laplacian])
@pytest.mark.parametrize(("count", "outputs", "tails"), [(2100, 1, False), (700, 3, False), (300, 3, True)])
def test_radial_kernels(kind, gamma, count, outputs, tails):
    assert error(kind(gamma), XS, YS, *terms(count, outputs), tails) < 30


@pytest.mark.parametrize("text", OTHERS)
@pytest.mark.parametrize(("count", "outputs", "route"), [(1100, 1, ""), (400, 3, ""), (9, 2, ""), (9, 2, "formula")])
def test_other_kernels(text, count, outputs, route):
    kernel = parse_kernel(text)
    steepness = max(1.0, kernel.gamma / 10) if isinstance(kernel, Sigmoid) else 1.0  # magnifies the rounding of x·z
    centres, coef = terms(count, outputs)
    with routes.forcing(kernel=route):
        assert error(kernel, XS[::3], YS[::3], centres.clip(-2, 2), coef, False) < 30 * steepness
        assert not kernel.sums_on_grid(XS, YS, centres[:0], coef[:0], False).any()


@pytest.mark.parametrize(("gamma", "route"), [(1.0, "interpolation"), (30.0, "blurring"), (3000.0, "spreading")])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_the_width_of_the_bumps_decides_the_route(gamma, route, offset):
    centres, coef = terms(1500, 1)
    work = XS + offset, YS - offset, centres + np.array([offset, -offset]), coef, False
    assert RBF(gamma).grid_route(*work).name == route
    assert error(RBF(gamma), *work) < 30


@pytest.mark.parametrize("kernel", [RBF(30.0), RBF(1e299), Laplacian(3.0), Laplacian(1e299), Sigmoid()], ids=repr)
@pytest.mark.parametrize("xs", [XS[::-1], XS[:1], np.zeros(90), XS * 1e-9, XS * 1e90, XS + 1e15], ids=range(6))
@pytest.mark.parametrize("route", ["", "interpolation", "spreading", "blurring", "sweeps"])
def test_axes_of_any_kind(kernel, xs, route):
    centres, coef = terms(400, 1)
    with np.errstate(all="ignore"), routes.forcing(kernel=route):
        assert error(kernel, xs, YS, centres, coef, False) < 30


@pytest.mark.parametrize("text", ["rbf(gamma=10)", "laplacian(gamma=30)", "rbf(gamma=5) * rbf * laplacian"])
def test_tails_keep_their_digits(text):
    kernel, (centres, coef) = parse_kernel(text), terms(500, 2)
    centres, coef = centres / 20, np.abs(coef)
    exact = kernel.evaluate(grid_points(XS[::10], YS[::10]), centres) @ coef
    found = kernel.sums_on_grid(XS, YS, centres, coef, True)[:, ::10, ::10]
    np.testing.assert_allclose(found.reshape(2, -1).T, exact, rtol=1e-12)
