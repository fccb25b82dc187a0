import itertools
import math
from dataclasses import replace

import numpy as np
import pytest

from kernel_explorer.analysis.field import NEUTRAL
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.kernel.settings import KernelSettings
from kernel_explorer.views.kernel.trick import _headline
from tests.scenes_to_explain import figure_of, frame_of, scene_of


def page(scene, name, **settings):
    return figure_of("kernel", adjust(scene, KernelSettings, page=name, **settings))


def test_one_gaussian_has_its_true_width():
    profile = page(scene_of("wave", "rbf(gamma=50)"), "profile", centre=0.4)
    assert profile.sigma == pytest.approx(0.1)
    assert profile.values == pytest.approx(np.exp(-((profile.xs - 0.4) ** 2) / (2 * 0.1**2)))
    assert profile.xs[profile.values.argmax()] == 0.4


def test_against_the_angle_linear_is_the_cosine_and_a_polynomial_its_power():
    linear = page(scene_of("moons", "linear"), "profile")
    cosine = np.cos(np.radians(linear.xs))
    assert linear.values == pytest.approx(cosine)
    family = page(scene_of("moons", "poly(gamma=2, coef0=1)"), "profile", degrees=True).degrees
    assert np.array(family) == pytest.approx(((2 * cosine + 1) / 3) ** np.arange(1, 11)[:, None])


def test_a_sum_is_shown_with_its_parts():
    profile = page(scene_of("moons", "rbf + 0.5*linear"), "profile", centre=1.0)
    assert profile.values == pytest.approx(sum(values for _, values in profile.parts))
    assert profile.parts[1][1] == pytest.approx(0.5 * profile.xs)


def test_the_fields_are_the_kernels_around_the_anchor():
    scene = scene_of("moons", "rbf(gamma=2)", scaled=True)
    fields = page(scene, "field", anchor=(1.0, -0.3), beside=True)
    x = scene.scaler(np.array([1.0, -0.3]))
    formulas = (lambda z: np.exp(-2 * ((z - x) ** 2).sum(axis=-1)), lambda z: (2 * z @ x + 1) ** 3)
    for (_, field), formula in zip(fields.panels, formulas, strict=True):
        nodes = np.stack(np.meshgrid(*field.box.grid(*field.shade.shape[::-1])), axis=-1)
        assert np.abs(field.shade / NEUTRAL - 1 - formula(scene.scaler(nodes)) / field.reach).max() <= 0.51 / NEUTRAL


def test_without_coordinates_the_items_are_ranked():
    scene = scene_of("matrix")
    ranking = page(scene, "profile", points=(3,))
    assert ranking.values.tolist() == sorted(scene.data.items[3, 1:], reverse=True)


@pytest.mark.parametrize(
    ("options", "count", "formula"),
    [
        ({"feature_map": "quadratic(c=1)"}, 6, lambda dot: (dot + 1) ** 2),
        ({"feature_map": "linear-quadratic"}, 5, lambda dot: dot + dot**2),
        ({"kernel": "poly(degree=3, gamma=2, coef0=0.5)"}, 10, lambda dot: (2 * dot + 0.5) ** 3),
        ({"kernel": "linear"}, 2, lambda dot: dot),
    ],
)
def test_the_features_dot_product_is_the_kernel(options, count, formula):
    scene = scene_of("rings", **options)
    trick = page(scene, "trick", points=(8, 3))
    expected = formula(scene.data.items[8] @ scene.data.items[3])
    assert (trick.rows, len(trick.names), trick.relation, trick.agrees) == ((8, 3), count, "equal", True)
    assert [trick.dot, trick.value, trick.features[0] @ trick.features[1]] == pytest.approx([expected] * 3, rel=1e-12)


def test_for_rbf_the_two_numbers_meet_only_as_terms_are_added():
    scene = scene_of("moons", "rbf(gamma=1)")
    few, many = (page(scene, "trick", terms=terms) for terms in (2, 30))
    assert few.relation == "truncated" and not few.agrees
    assert many.agrees and many.value == pytest.approx(math.exp(-((many.points[0] - many.points[1]) ** 2).sum()))


def test_the_headline_says_that_both_give_one_number_only_if_they_do():
    trick = page(scene_of("rings", "linear"), "trick")
    assert "both give" in _headline(trick)
    parted_by_rounding = replace(trick, dot=3.0, value=2.0, agrees=False)
    assert _headline(parted_by_rounding) == "With 2 features, the sum is 3; k is 2"


def test_a_kernel_without_features_says_so():
    scene = adjust(scene_of("moons", "sigmoid"), KernelSettings, page="trick")
    assert "no list of features" in frame_of("kernel", scene).message


def test_the_taylor_map_converges():
    figures = [page(scene_of("moons", "rbf(gamma=3)"), "taylor", terms=terms) for terms in (1, 5, 10, 20, 40)]
    gaps, last = [figure.gap for figure in figures], figures[-1]
    assert gaps == sorted(gaps, reverse=True) and gaps[0] > 0.5 and gaps[-1] < 1e-9
    assert last.exact == pytest.approx(np.exp(-3 * (last.zs - last.x) ** 2))
    assert last.features[:, 4] == pytest.approx(np.exp(-3 * last.zs**2) * math.sqrt(6**4 / 24) * last.zs**4)


def test_the_count_is_that_of_the_monomials():
    figure = page(scene_of("iris", "poly(degree=5)"), "count")
    listed = [sum(sum(powers) <= d for powers in itertools.product(range(d + 1), repeat=4)) for d in range(1, 6)]
    assert (figure.points, figure.degree, figure.counts[4][:5]) == (150, 5, listed)


def test_the_status_of_a_combined_kernel_is_in_words():
    frame = frame_of("kernel", scene_of("moons", "linear + 2 * poly(degree=2)"))
    assert frame.request.source.status(frame.fitted, frame.figure) == "kernel: built from Linear and Polynomial"
