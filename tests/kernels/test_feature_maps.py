import math
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.preprocessing import PolynomialFeatures

from kernel_explorer.datasets.generators import rings, wave
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import (
    MAPS,
    AddGaussian,
    AddSquare,
    FormulaMap,
    LinearQuadratic,
    Mapped,
    Powers,
    Quadratic,
    Taylor,
    Words,
    map_expression,
    parse_map,
)

pytestmark = pytest.mark.filterwarnings("error")

POINTS = np.random.default_rng(0).uniform(-1, 1, (20, 4))
NAMES = ("x₁", "x₂")


@pytest.mark.parametrize("kind", MAPS.values())
def test_every_map_is_consistent_along_its_sliders(kind):
    ends = [replace(kind(), **{each.name: each.slider.at(end)}) for each in kind.parameters() for end in (0, 1)]
    for feature_map in (each.adapted(POINTS[:, :2]) for each in (kind(), *ends)):
        features = feature_map(POINTS[:, :2])
        assert features.shape[1] == feature_map.length(2) == len(feature_map.names(NAMES))
        assert feature_map.appends == (features.shape[1] == 3 and (features[:, :2] == POINTS[:, :2]).all())
        assert parse_map(map_expression(feature_map)) == feature_map


@pytest.mark.parametrize("dimension", [1, 2, 4])
@pytest.mark.parametrize("feature_map", [Quadratic(), Quadratic(0.0), Quadratic(2.5), LinearQuadratic()])
def test_exact_maps_equal_their_kernels(feature_map, dimension):
    points = POINTS[:, :dimension]
    features = feature_map(points)
    assert_allclose(features @ features.T, feature_map.kernel()(points, points), rtol=0, atol=1e-13)


def test_the_quadratic_map_has_six_terms_in_the_order_taught():
    assert_allclose(Quadratic(2.0)(np.array([[3.0, 5.0]])), [[9, 25, 15 * math.sqrt(2), 6, 10, 2]])
    assert Quadratic().names(NAMES) == ("x₁²", "x₂²", "√2·x₁x₂", "√2·x₁", "√2·x₂", "1")


@pytest.mark.parametrize("dimension", [1, 2])
def test_the_taylor_map_converges_to_the_rbf_kernel(dimension):
    points, errors = POINTS[:, :dimension], []
    for degree in 0, 2, 5, 10, 30:
        feature_map = Taylor(0.8, degree)
        features = feature_map(points)
        errors.append(np.abs(features @ features.T - feature_map.kernel()(points, points)).max())
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < 1e-14


def test_taylor_terms_follow_their_formula_and_vanish_far_away():
    expected = [math.exp(-0.5 * 1.5**2) * math.sqrt(1 / math.factorial(n)) * 1.5**n for n in range(9)]
    assert_allclose(Taylor(0.5, 8)(np.array([[1.5], [1e100]])), [expected, [0] * 9], rtol=1e-14)


@pytest.mark.parametrize("dimension", [1, 2, 4])
def test_powers_match_scikit_learn(dimension):
    points = POINTS[:, :dimension]
    assert_allclose(Powers(6)(points), PolynomialFeatures(6, include_bias=False).fit_transform(points), rtol=1e-14)


def test_ridge_on_ten_powers_of_the_wave_has_the_known_weights():
    data = wave()
    features = Powers(10)(data.items)
    features -= features.mean(axis=0)
    weights = np.linalg.solve(features.T @ features + np.eye(10), features.T @ data.targets)
    assert weights.round(3).tolist() == [0.643, 0.297, -0.690, -0.264, 0.410, 0.096, -0.076, -0.014, 0.004, 0.001]


def test_a_gaussian_lifts_the_inner_ring_clear_of_the_outer():
    data = rings()
    height = AddGaussian()(data.items)[:, 2]
    assert round(height[data.targets == 0].max(), 3) == 0.495
    assert round(height[data.targets == 1].min(), 3) == 0.896


@pytest.mark.parametrize(
    ("feature_map", "point", "added", "names"),
    [
        (AddSquare(), [2, 3], [9], ["x₂²"]),
        (AddSquare(1), [2, 3], [4], ["x₁²"]),
        (AddSquare(), [2], [4], ["x₁²"]),
        (AddGaussian(0.5, 1.0, -1.0), [2, 1], [math.exp(-2.5)], ["exp(−0.5‖x − (1, −1)‖²)"]),
        (AddGaussian(1.0, 1.0, 9.0), [3], [math.exp(-4)], ["exp(−‖x₁ − (1)‖²)"]),
        (
            FormulaMap("x1*x2, max(x1, 1) - x2^2, norm(x)"),
            [3, 4],
            [12, -13, 5],
            ["x₁·x₂", "max(x₁, 1) − x₂²", "norm(x)"],
        ),
        (FormulaMap("exp(x)^12, 7"), [0], [1, 7], ["exp(x₁)^12", "7"]),
    ],
)
def test_added_features(feature_map, point, added, names):
    assert_allclose(feature_map(np.array([point])), [point + added])
    assert feature_map.names(NAMES[: len(point)]) == (*NAMES[: len(point)], *names)
    assert feature_map.appends == (len(added) == 1)


@pytest.mark.parametrize(
    ("feature_map", "dimension", "message"),
    [(Powers(10), 5, "3,002 features"), (AddGaussian(), 3, "one or two"), (FormulaMap(), 1, "coordinate 2")],
)
def test_unsuitable_dimensions_are_refused(feature_map, dimension, message):
    points = np.ones((2, dimension))
    for use in feature_map, Mapped(feature_map).adapted, lambda points: feature_map.names(("x",) * dimension):
        with pytest.raises(InputError, match=message):
            use(points)


def test_mapped_refuses_undefined_features_and_kernels_without_coordinates():
    with pytest.raises(InputError, match="not a finite number"):
        Mapped(FormulaMap("log(x1)")).adapted(POINTS)
    with pytest.raises(InputError, match="cannot follow"):
        Mapped(Powers(), Words())
