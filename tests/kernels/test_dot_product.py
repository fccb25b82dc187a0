import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import pairwise

from kernel_explorer.datasets.generators import moons
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Linear, Polynomial, Sigmoid, spread_gamma


@pytest.mark.parametrize("seed", range(12))
def test_values_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, 9, 1 + seed % 5))
    gamma, coef0, degree = 10 ** rng.uniform(-2, 1), rng.uniform(-2, 2), 1 + seed
    assert_allclose(Linear()(a, b), pairwise.linear_kernel(a, b), rtol=1e-12)
    expected = pairwise.polynomial_kernel(a, b, degree, gamma, coef0)
    assert_allclose(Polynomial(degree, gamma, coef0)(a, b), expected, rtol=1e-10)
    assert_allclose(Sigmoid(gamma, coef0)(a, b), pairwise.sigmoid_kernel(a, b, gamma, coef0), rtol=1e-11)


@pytest.mark.parametrize(("kernel", "least", "digits"), [(Sigmoid(), -2.98, 2), (Polynomial(2, 1.0, -1.0), -68.4, 1)])
def test_not_every_similarity_is_a_kernel(kernel, least, digits):
    points = moons(50, 0.2, 43).items
    assert round(np.linalg.eigvalsh(kernel(points, points))[0], digits) == least
    assert not kernel.always_valid
    assert kernel.feature_count(2) is None


@pytest.mark.parametrize("dimension", [1, 2, 3, 6])
@pytest.mark.parametrize("degree", [1, 2, 5, 10])
@pytest.mark.parametrize("coef0", [0.0, 0.7])
def test_polynomial_features_in_any_dimension(dimension, degree, coef0):
    points = np.random.default_rng(degree).normal(size=(6, dimension))
    kernel = Polynomial(degree, 0.4, coef0)
    features, gram = kernel.features(points), kernel(points, points)
    assert features.shape[1] == kernel.feature_count(dimension) == math.comb(dimension + degree - (not coef0), degree)
    assert_allclose(features @ features.T, gram, rtol=0, atol=1e-13 * gram.max())


@pytest.mark.parametrize("size", [1e-25, 1e25])
def test_features_survive_coordinates_whose_powers_would_not(size):
    points = np.random.default_rng(0).normal(size=(6, 2)) * size
    polynomial = Polynomial(10, size**-2)
    for kernel in polynomial, polynomial * Linear(), polynomial + size**-2 * Linear():
        features, gram = kernel.features(points), kernel(points, points)
        assert_allclose(features @ features.T, gram, rtol=0, atol=1e-12 * gram.max())


def test_features_can_be_counted_where_they_cannot_be_built():
    assert Polynomial(10).feature_count(1000) == math.comb(1010, 10)
    with pytest.raises(InputError, match="too many features"):
        Polynomial(10).features(np.zeros((1, 1000)))


def test_feature_names():
    assert Polynomial(2).feature_names(("x₁", "x₂")) == ("1", "√2·x₁", "√2·x₂", "x₁²", "√2·x₁x₂", "x₂²")
    assert Polynomial(2, 0.5, 0.0).feature_names(("age", "mass g")) == (
        "0.5·age²",
        "0.707·age·(mass g)",
        "0.5·(mass g)²",
    )
    assert (4 * Linear()).feature_names(("a", "a + b")) == ("2·a", "2·(a + b)")


def test_formulas_show_the_current_numbers():
    assert Polynomial(2, 0.5, -1.0).formula() == "(0.5 <i>x</i>·<i>z</i> − 1)<sup>2</sup>"
    assert Sigmoid().formula() == "tanh(<i>x</i>·<i>z</i>)"


@pytest.mark.parametrize("bad", [{"degree": 0}, {"degree": 2.5}, {"degree": 101}, {"gamma": 0}, {"coef0": np.nan}])
def test_bad_parameters_are_refused_by_name(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        Polynomial(**bad)


def test_spread_gamma_uses_each_column_s_own_variance():
    points = np.random.default_rng(0).normal(size=(40, 3)) * (1, 2, 3) + (100, -50, 0)
    assert spread_gamma(points) == pytest.approx(1 / points.var(axis=0).sum(), rel=1e-12)


@pytest.mark.parametrize("count", [0, 1, 3, 7])
def test_spread_gamma_is_one_where_the_points_coincide(count):
    assert spread_gamma(np.full((count, 2), 0.1)) == 1
