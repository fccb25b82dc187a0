"""What every kernel promises, checked for each line of the registry and for kernels made from others."""

import doctest
import inspect
import re
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import kernel_explorer as ke
from kernel_explorer import kernels, routes
from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import KERNELS, MAPS, RBF, Mapped, Polynomial, expression, kernels_for, parse_kernel

pytestmark = pytest.mark.filterwarnings("error")

COMPOSITES = [
    "poly(degree=4, gamma=0.3, coef0=0)",
    "poly(degree=2, coef0=-1)",
    "linear + 0.5*poly(degree=2, gamma=3, coef0=0)",
    "linear * poly(degree=2, gamma=0.2, coef0=2) * poly(degree=1, gamma=7)",
    "3*(linear + poly(gamma=0.1)) * linear",
    "rbf(gamma=2) + 0.5*poly(degree=2)",
    "laplacian * linear + 2*sigmoid",
    "exp(-dist(x, z)) * (1 + dot(x, z))",
    "words + 0.3*subsequence(length=2)",
    "wl(rounds=1) * wl",
    "2*precomputed",
]
POINTS = np.random.default_rng(0).normal(size=(70, 2))
CASES = {
    **{name: kind() for name, kind in KERNELS.items()},
    **{text: parse_kernel(text) for text in COMPOSITES},
    **{f"mapped {name}": Mapped(kind()) for name, kind in MAPS.items()},
    # Crowded landmarks magnify rounding. test_approximations.py has those.
    "mapped nystroem": Mapped(MAPS["nystroem"](gamma=3, count=8).adapted(POINTS)),
    "rbf after a map": Mapped(MAPS["square"](), RBF(gamma=0.3)),
    "poly after a map": Mapped(MAPS["formula"](), Polynomial(degree=2)),
}
ITEMS = {
    "vector": POINTS,
    "text": GALLERY["sentences"].make().items[:12],
    "graph": GALLERY["graphs"].make(n=70).items,
    "matrix": GALLERY["matrix"].make().items,
}
XS, YS = np.linspace(-2, 3, 7), np.linspace(-1, 2, 5)
MESH = np.array([(x, y) for y in YS for x in XS])


def over(condition=lambda kernel: True):
    return pytest.mark.parametrize("kernel", [pytest.param(k, id=name) for name, k in CASES.items() if condition(k)])


def ready(kernel):
    items = ITEMS[kernel.domain]
    return kernel.adapted(items), items


def assert_equal_to_rounding(actual, expected):
    assert actual.shape == expected.shape
    assert_allclose(actual, expected, rtol=0, atol=1e-13 * np.abs(expected).max())


@over()
def test_gram_matrix_is_symmetric_and_the_same_in_pieces(kernel):
    kernel, items = ready(kernel)
    gram = kernel(items, items)
    assert gram.dtype == np.float64
    assert_equal_to_rounding(gram.T, gram)
    assert_equal_to_rounding(kernel(items[[5, 2, 2]], items[3:]), gram[[5, 2, 2], 3:])
    assert_equal_to_rounding(kernel.diagonal(items), np.diagonal(gram))


@over()
@pytest.mark.parametrize("route", ["", "formula", "loop"])
def test_values_and_diagonal_equal_the_formula(kernel, route):
    kernel, items = ready(kernel)
    expected = kernel.evaluate(items, items)
    with routes.forcing(kernel=route):
        assert_equal_to_rounding(kernel(items, items), expected)
        assert_equal_to_rounding(kernel.diagonal(items), np.diagonal(expected))


@pytest.mark.parametrize("name", kernels_for("vector"))
@pytest.mark.parametrize(("count", "dimension"), [(3000, 1), (3000, 2), (600, 60)])
def test_the_routes_for_many_points_or_coordinates_equal_the_formula(name, count, dimension):
    kernel, random = KERNELS[name](), np.random.default_rng(4)
    points, coef = random.uniform(-1, 1, (count, dimension)) / dimension**0.5, random.normal(size=600)
    expected = kernel.evaluate(points, points[:600])
    assert_equal_to_rounding(kernel(points, points[:600]), expected)
    assert_equal_to_rounding(kernel.matvec(points, points[:600], coef), expected @ coef)


@over(lambda kernel: kernel.domain == "vector" and kernel.grid(XS, YS, MESH, MESH[:, 0]) is not None)
def test_a_fine_grid_equals_the_formula(kernel):
    random = np.random.default_rng(5)
    centres, coef, axis = random.uniform(-1, 1, (300, 2)), random.normal(size=300), np.linspace(-1, 1, 201)
    expected = kernel.evaluate(np.array([(x, y) for y in axis[::10] for x in axis[::10]]), centres) @ coef
    assert_equal_to_rounding(kernel.grid(axis, axis, centres, coef)[::10, ::10].ravel(), expected)


@pytest.mark.parametrize("name", sorted(set(ke.__all__) & set(vars(kernels))))
def test_a_public_docstring_names_the_parameters_and_has_an_example_that_runs(name):
    public = getattr(ke, name)
    assert all(f"`{parameter}`" in public.__doc__ for parameter in inspect.signature(public).parameters)
    example = doctest.DocTestParser().get_doctest(public.__doc__, vars(inspect.getmodule(public)), name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed


@over()
def test_result_belongs_to_the_caller(kernel):
    kernel, items = ready(kernel)
    expected = kernel(items, items).copy()
    kernel(items, items)[:] = 7
    assert (kernel(items, items) == expected).all()


@over()
@pytest.mark.parametrize("outputs", [(), (3,)])
def test_matvec_is_a_product_with_the_gram_matrix(kernel, outputs):
    kernel, items = ready(kernel)
    coef = np.random.default_rng(1).normal(size=(9, *outputs))
    assert_equal_to_rounding(kernel.matvec(items, items[:9], coef), kernel.evaluate(items, items[:9]) @ coef)


@over()
def test_no_items_give_empty_results(kernel):
    items = ITEMS[kernel.domain]
    kernel, none = kernel.adapted(items[:0]), items[:0]
    assert kernel(none, items).shape == (0, len(items))
    assert kernel(items, none).shape == (len(items), 0)
    assert kernel.diagonal(none).shape == (0,)
    assert kernel.matvec(items, none, np.zeros(0)).tolist() == [0] * len(items)


@over(lambda kernel: kernel.always_valid)
def test_a_kernel_that_claims_validity_has_no_negative_eigenvalue(kernel):
    kernel, items = ready(kernel)
    eigenvalues = np.linalg.eigvalsh(kernel(items, items))
    assert eigenvalues[0] >= -1e-13 * eigenvalues[-1]


@over(lambda kernel: kernel.feature_count(2) is not None)
def test_features_reproduce_the_kernel(kernel):
    kernel, items = ready(kernel)
    features, names = kernel.features(items), kernel.feature_names(("x₁", "x₂"))
    assert features.shape[1] == kernel.feature_count(2) == len(names)
    assert_equal_to_rounding(features @ features.T, kernel.evaluate(items, items))
    assert kernel.features(items[:0]).shape == (0, len(names))


@over(lambda kernel: kernel.domain == "vector" and kernel.grid(XS, YS, MESH, MESH[:, 0]) is not None)
def test_grid_equals_the_direct_sum(kernel):
    kernel, items = ready(kernel)
    coef = np.random.default_rng(2).normal(size=len(items))
    assert_equal_to_rounding(kernel.grid(XS, YS, items, coef), (kernel.evaluate(MESH, items) @ coef).reshape(5, 7))
    assert not kernel.grid(XS, YS, items[:0], coef[:0]).any()


@over(lambda k: k.feature_count(2) is not None and k.feature_grid(XS, YS, np.ones(k.feature_count(2))) is not None)
def test_feature_grid_equals_the_direct_sum(kernel):
    weights = np.random.default_rng(3).normal(size=kernel.feature_count(2))
    assert_equal_to_rounding(kernel.feature_grid(XS, YS, weights), (kernel.features(MESH) @ weights).reshape(5, 7))


@over(lambda kernel: kernel.domain == "vector")
def test_overflow_is_silent(kernel):
    huge = ITEMS["vector"] * 1e100
    assert kernel(huge, huge).shape == (70, 70)
    assert kernel.diagonal(huge).shape == kernel.matvec(huge, huge, huge[:, 0]).shape == (70,)
    kernel.grid(XS * 1e100, YS * 1e100, huge, huge[:, 0])
    if kernel.feature_count(2) is not None:
        assert len(kernel.features(huge)) == 70


@over()
def test_items_of_another_kind_are_refused(kernel):
    # The rows of a given matrix are vectors too, so only a Dataset's kind can keep those from a vector kernel.
    others = set(ITEMS) - {kernel.domain} - ({"matrix"} if kernel.domain == "vector" else set())
    for kind in others:
        with pytest.raises(InputError, match="choose another kernel"):
            kernel.adapted(ITEMS[kind])


@over()
def test_text_reads_back_as_an_equal_kernel(kernel):
    again = parse_kernel(expression(kernel))
    assert again == kernel
    assert hash(again) == hash(kernel)


@over()
def test_formula_uses_only_the_allowed_tags(kernel):
    assert kernel.title
    assert re.fullmatch(r"([^<>]|</?(i|sub|sup)>)+", kernel.formula())


@pytest.mark.parametrize(
    ("kind", "declared"), [(kind, each) for kind in KERNELS.values() for each in kind.parameters() if each.slider]
)
def test_each_slider_changes_the_values_and_the_formula(kind, declared):
    assert declared.help.endswith(".")
    low, high = (replace(kind(), **{declared.name: declared.slider.at(end)}) for end in (0, 1))
    items = ITEMS[low.domain]
    assert low.formula() != high.formula()
    assert not np.allclose(low(items, items), high(items, items))
    assert [parse_kernel(expression(kernel)) for kernel in (low, high)] == [low, high]
