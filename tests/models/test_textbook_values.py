"""Values that the lessons rely on, from scikit-learn at tight tolerance or from an exact solve."""

import numpy as np
import pytest
from pytest import approx

from kernel_explorer.datasets import generators
from kernel_explorer.kernels import RBF, AddSquare, Linear, Mapped, Polynomial, Powers, Quadratic
from kernel_explorer.models import SVC, SVR, Ridge
from tests.models.problems import fit_to


def fitted(data, kernel, model):
    result = fit_to(data.items, data.targets, kernel, model)
    assert result.status == "optimal"
    return result


def accuracy(result):
    return np.mean(result.predict(result.items) == result.targets)


def r_squared(result):
    return 1 - np.mean((result.predict(result.items) - result.targets) ** 2) / result.targets.var()


@pytest.mark.parametrize("C", [1e10, np.inf])
def test_widest_band(C):
    data = generators.blobs(40, 1.8, 43)
    result = fitted(data, Linear(), SVC(C))
    assert result.weights[:, 0] == approx([-0.0088, -0.5064], abs=5e-5)
    assert result.intercept == approx(-0.7906, abs=5e-5)
    assert result.margin == approx(3.949, abs=5e-4)
    assert result.support.tolist() == [5, 24, 39]
    assert result.gap <= 1e-6
    assert fitted(data, Linear(), SVC(C, intercept=False)).margin == approx(3.485, abs=5e-4)
    assert fitted(data.take(result.support), Linear(), SVC(C)).weights == approx(result.weights)


def test_rings():
    rings = generators.rings()
    assert accuracy(fitted(rings, Linear(), SVC())) == 0.68
    lifted = fitted(rings, Mapped(Quadratic(1.0)), SVC())
    assert (accuracy(lifted), len(lifted.support)) == (1, 17)
    assert lifted.values == approx(fitted(rings, Polynomial(2), SVC()).values)
    assert [len(fitted(rings, kernel, SVC(1e6)).support) for kernel in (Polynomial(2), RBF())] == [6, 9]


@pytest.mark.parametrize(
    ("gamma", "C", "objective", "b", "count"), [(0.1, 1e5, 18150.797, 11.482, 12), (1.9, 1.0, 21.444303, 3.6065, 63)]
)
def test_regression_from_bumps(gamma, C, objective, b, count):
    result = fitted(generators.curve(), RBF(gamma), SVR(C, 0.1))
    assert (result.objective, result.intercept) == (approx(objective, rel=5e-8), approx(b, rel=5e-5))
    assert len(result.support) == count


def test_support_vectors_against_gamma():
    data = generators.moons(50, 0.2, 43)
    result = fitted(data, RBF(1.9), SVC())
    assert (len(result.support), accuracy(result)) == (26, 0.94)
    assert [len(fitted(data, RBF(10.0**k), SVC()).support) for k in range(-2, 3)] == [50, 32, 26, 35, 50]


def test_sixteen_points():
    data = generators.sixteen()
    kernels = Linear(), Polynomial(3, 2.0, 0.0), RBF(2.0)
    assert [len(fitted(data, kernel, SVC()).support) for kernel in kernels] == [5, 4, 12]
    counts = [[len(fitted(data, RBF(gamma), SVC(C)).support) for gamma in (0.1, 1, 5)] for C in (0.001, 1, 100)]
    assert counts == [[16, 16, 16], [12, 11, 15], [4, 10, 15]]


def test_an_added_square():
    data = generators.four_blobs()
    assert [accuracy(fitted(data, kernel, SVC())) for kernel in (Linear(), Mapped(AddSquare(2)))] == [0.75, 1]


def test_ridge_on_the_wave():
    wave = generators.wave()
    line = fitted(wave, Linear(), Ridge())
    assert (line.weights[0, 0], line.intercept) == (approx(0.418, abs=5e-4), approx(0.0184, abs=5e-5))
    powers = [0.643, 0.297, -0.690, -0.264, 0.410, 0.096, -0.076, -0.014, 0.004, 0.001]
    assert fitted(wave, Mapped(Powers(10)), Ridge()).weights[:, 0] == approx(powers, abs=5e-4)
    bumps = fitted(wave, RBF(4.51), Ridge(intercept=False))
    assert (r_squared(bumps), bumps.predict([0.0])[0]) == approx((0.7889, -0.2206), abs=5e-5)


def test_svr_on_the_wave():
    result = fitted(generators.wave(), RBF(4.51), SVR())
    assert (r_squared(result), len(result.support)) == (approx(0.7917, abs=5e-5), 82)
