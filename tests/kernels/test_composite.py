import numpy as np
import pytest
from numpy.testing import assert_allclose

from kernel_explorer.errors import InputError
from kernel_explorer.kernels import (
    RBF,
    Custom,
    Linear,
    Polynomial,
    Precomputed,
    Product,
    Scaled,
    Sigmoid,
    Sum,
    Words,
    parts,
    replace_part,
)
from kernel_explorer.kernels.base import MAX_PARTS

A, B, C = RBF(gamma=2.0), Polynomial(degree=2), Linear()


def test_operators_act_value_by_value():
    a, b = np.random.default_rng(0).normal(size=(2, 6, 3))
    assert_allclose((A + 0.5 * B * C)(a, b), A(a, b) + 0.5 * B(a, b) * C(a, b))


def test_operators_flatten():
    assert Sum((A, B, C, A)) == (A + B) + (C + A)
    assert Product((A, B, C)) == A * (B * C)
    assert A * 2 == np.float64(2) * A == Scaled(A, 2.0)


def test_like_monomials_merge():
    assert (C * C).feature_names(("x₁", "x₂")) == ("x₁²", "√2·x₁x₂", "x₂²")
    assert (C + B).feature_count(2) == 6
    assert (A + B).feature_count(2) is None


def test_sums_of_fast_parts_stay_fast():
    axis, centres = np.arange(3.0), np.eye(2)
    assert (A + 2 * B).grid(axis, axis, centres, np.ones(2)) is not None
    assert (A + Sigmoid()).grid(axis, axis, centres, np.ones(2)) is None


def test_one_doubtful_part_makes_the_whole_doubtful():
    assert (A + 2 * B * C).always_valid
    for doubtful in Sigmoid(), Polynomial(coef0=-0.1), Custom():
        assert not (A + 2 * B * doubtful).always_valid
    assert not Precomputed().always_valid


def test_formula_brackets_what_needs_it():
    assert ((C + C) * Custom("x1 + z1")).formula() == "(<i>x</i>·<i>z</i> + <i>x</i>·<i>z</i>) × (x1 + z1)"
    assert (2 * B).formula() == f"2 × {B.formula()}"


def test_parts_are_listed_in_reading_order():
    assert parts(A) == [((), A)]
    assert parts(A + 3 * (B * C)) == [((0,), A), ((1,), 3 * (B * C)), ((1, 0, 0), B), ((1, 0, 1), C)]


@pytest.mark.parametrize(
    ("path", "new", "expected"),
    [
        ((), C, C),
        ((0,), B + C, B + C + 3 * (B * C)),
        ((1, 0, 1), A, A + 3 * (B * A)),
        ((1, 0, 1), None, A + 3 * B),
        ((1, 0), None, A),
        ((0,), None, 3 * (B * C)),
    ],
)
def test_replacing_and_removing_parts(path, new, expected):
    assert replace_part(A + 3 * (B * C), path, new) == expected


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: 0 * A, "greater than 0"),
        (lambda: -1 * A, "greater than 0"),
        (lambda: A + Words(), "different kinds of data"),
        (lambda: Sum((A,)), "two or more"),
        (lambda: Sum((A,) * (MAX_PARTS + 1)), "at most"),
        (lambda: replace_part(2 * A, (0,), None), "last part"),
        (lambda: replace_part(A + B, (2,), C), "no such part"),
    ],
)
def test_refusals(build, message):
    with pytest.raises(InputError, match=message):
        build()
