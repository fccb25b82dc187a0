import random
from pathlib import Path

import numpy as np
import pytest

from kernel_explorer.errors import InputError
from kernel_explorer.kernels import (
    KERNELS,
    RBF,
    AddGaussian,
    AddSquare,
    Custom,
    FormulaError,
    FormulaMap,
    Linear,
    LinearQuadratic,
    Mapped,
    Polynomial,
    Product,
    Scaled,
    Sigmoid,
    Sum,
    expression,
    map_expression,
    parse_kernel,
    parse_map,
)
from kernel_explorer.kernels.base import MAX_PARTS

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" RBF ", RBF()),
        ("rbf()", RBF()),
        ("rbf(gamma=2) + 0.5*poly(degree=2)", RBF(2.0) + 0.5 * Polynomial(2)),
        ("poly(2, γ=1/4, c₀=-1)", Polynomial(2, 0.25, -1.0)),
        ("(rbf + linear)*sigmoid/4", 0.25 * ((RBF() + Linear()) * Sigmoid())),
        ("2*rbf*3", 6 * RBF()),
        ("custom('x1*z1') * linear", Custom("x1*z1") * Linear()),
        ("rbf + (x1 + z1)^2 + 1", RBF() + Custom("(x1 + z1)^2") + Custom("1")),
        (" (1 + dot(x, z))*(x1*z1) ", Custom("(1 + dot(x, z))*(x1*z1)")),
    ],
)
def test_reading_kernels(text, expected):
    assert parse_kernel(text) == expected


def test_defaults_fill_only_what_is_declared_and_left_out():
    kernel = parse_kernel("rbf + poly(gamma=2) + linear", {"gamma": 5.0, "degree": 4})
    assert kernel == RBF(5.0) + Polynomial(4, 2.0) + Linear()


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("▸", "empty"),
        ("▸polynomial", "Did you mean poly?"),
        ("linear + ▸rfb(gamma=2)", "Did you mean rbf?"),
        ("rbf(▸gama=2)", "Did you mean gamma?"),
        ("rbf(gamma=▸-1)", "greater than 0"),
        ("rbf(gamma=▸1/0)", "finite"),
        ("rbf(gamma=▸x)", "must be a number"),
        ("rbf(1, ▸2)", "rbf takes gamma"),
        ("poly(2, ▸degree=3)", "twice"),
        ("rbf ▸- linear", "subtracted"),
        ("▸-2*rbf", "greater than 0"),
        ("rbf/▸0", "greater than 0"),
        ("1/▸rbf", "divided only by a number"),
        ("▸exp(rbf)", "only be added"),
        ("▸rbf + words", "different kinds"),
        ("rbf +▸", "stops too soon"),
        ("rbf + ▸* linear", "missing before"),
        ("exp▸(-dist(x, z)", "never closed"),
        ("dot(x, z)▸)", "never opened"),
        ("2▸x1", "Write * to multiply"),
        ("0▸,5*rbf", "decimals with a point"),
        ("x1*▸y1", "no variable called 'y1'"),
        ("▸dist(x)", "takes 2 arguments"),
        ("dot(x, ▸z1)", "whole points"),
        ("▸x0*z0", "numbered from 1"),
        ("▸1e999*rbf", "too large"),
        ("▸|x - z|", "norm(x - z)"),
        ('rbf + custom("x1 * ▸$")', "not allowed"),
        ('custom(▸"x1', "never closed"),
        ("custom(▸x1*z1)", "in quotes"),
        ("linear + ▸x1*z2", "symmetric"),
        ("x▸.real", "not allowed"),
        ("x▸[0]", "not allowed"),
        ("▸__import__('os')", "no kernel or function"),
        ("(" * 32 + "▸" + "(" * 400, "nested more than 32"),
        ("-" * 32 + "▸" + "-" * 400 + "1", "nested more than 32"),
        ("1+" * 250 + "▸1", "limit of 500"),
        (" " * 15_000 + "▸rbf", "limit of 15,000"),
    ],
    ids=lambda text: text[-30:],
)
def test_mistakes_are_pointed_at(marked, message):
    with pytest.raises(FormulaError) as caught:
        parse_kernel(marked.replace("▸", ""))
    assert message in str(caught.value)
    assert caught.value.position == marked.index("▸")


def test_any_jumble_is_read_or_refused_in_one_line():
    pieces = [
        *"xz()()+-*/^,=·² \n'",
        "x1",
        "z1",
        "2",
        "0",
        "1e300",
        "rbf",
        "poly(",
        "gamma",
        "dot(",
        "exp(",
        "norm(",
        "x,z)",
    ]
    pieces += ["custom(", '"x1*z1"', "mapped(", '"square",', "square", "gaussian(", "pi", "min(", "true", "inf"]
    rng, points, read = random.Random(0), np.array([[1.0, 2.0], [0.0, -1.0]]), 0
    for _ in range(10_000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 6)))
        for reader in parse_kernel, lambda text: Mapped(parse_map(text)):
            try:
                kernel = reader(text)
                assert parse_kernel(expression(kernel)) == kernel
                assert kernel.adapted(points)(points, points).shape == (2, 2)
                kernel.formula()
                if kernel.feature_count(2):
                    assert len(kernel.feature_names(("a", "b"))) == kernel.feature_count(2)
                read += 1
            except InputError as error:
                assert "\n" not in str(error)
                assert 0 <= getattr(error, "position", 0) <= len(text)
    assert read > 300


def test_random_trees_read_back_exactly():
    rng = random.Random(1)

    def tree(depth):
        amount = 10 ** rng.uniform(-20, 20)
        if not depth or rng.random() < 0.2:
            return rng.choice([Linear(), RBF(amount), Polynomial(4, amount, -amount), Custom(" x1 + z1\n")])
        kind = rng.choice([Sum, Product, Scaled])
        return Scaled(tree(depth - 1), amount) if kind is Scaled else kind((tree(depth - 1), tree(depth - 1)))

    for kernel in (tree(4) for _ in range(200)):
        assert parse_kernel(expression(kernel)) == kernel


def test_the_largest_kernels_read_back():
    leaf = deep = Custom("x1*z1".ljust(500))
    for i in range(MAX_PARTS - 1):
        deep = (Sum, Product)[i % 3 == 0]((leaf, deep))
    assert parse_kernel(expression(deep)) == deep


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("square", AddSquare()),
        (" linear-quadratic() ", LinearQuadratic()),
        ("gaussian(gamma=2, x=-1, y=0.5)", AddGaussian(2.0, -1.0, 0.5)),
        (" x1*x2, sin(x1) ", FormulaMap("x1*x2, sin(x1)")),
        ("x^2", FormulaMap("x^2")),
    ],
)
def test_reading_maps(text, expected):
    assert parse_map(text) == expected
    assert parse_map(map_expression(expected)) == expected


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("▸sqare", "Did you mean square?"),
        ("  x1, x1*▸z1", "one point only"),
        ("linear-quadratic(▸3)", "no parameters"),
        ("▸square() + square", "cannot be combined"),
        ('formula("x1 +▸")', "stops too soon"),
    ],
)
def test_mistakes_in_maps_are_pointed_at(marked, message):
    with pytest.raises(FormulaError) as caught:
        parse_map(marked.replace("▸", ""))
    assert message in str(caught.value)
    assert caught.value.position == marked.index("▸")


@pytest.mark.parametrize("reader", [parse_kernel, parse_map, Custom, FormulaMap])
def test_what_is_not_text_is_refused(reader):
    with pytest.raises(InputError, match="must be text"):
        reader(["rbf"])


@pytest.mark.parametrize("method", ["evaluate", "__call__"])
def test_the_manual_adds_a_kernel_with_one_class_and_one_registry_line(monkeypatch, method):
    names = {"__name__": __name__}
    recipe = (Path(__file__).parents[2] / "docs/contributing/kernels.md").read_text(encoding="utf-8")
    exec(recipe.split("```")[1].removeprefix("python").replace("evaluate", method), names)
    monkeypatch.setitem(KERNELS, "cauchy", names["Cauchy"])

    kernel, points = parse_kernel("2*cauchy + linear", {"gamma": 0.5}), np.eye(2)
    assert expression(kernel) == "2*cauchy(gamma=0.5) + linear"
    assert kernel.adapted(points)(points, points).tolist() == [[3, 1], [1, 3]]
    assert kernel.diagonal(points).tolist() == [3, 3]
    with pytest.raises(FormulaError, match="gamma must be greater than 0"):
        parse_kernel("cauchy(gamma=0)")
