"""The kept Cholesky factor must give the answer of a fresh check."""

import numpy as np
import pytest

from kernel_explorer.kernels import Custom
from kernel_explorer.solvers import Gram, definiteness, is_semidefinite

POINTS = np.random.default_rng(0).uniform(0.1, 2, (450, 2))


@pytest.fixture
def factorised(monkeypatch):
    """The sizes of the matrices that are factorised."""
    sizes, prepare = [], definiteness._scale_and_shift
    definiteness._kept.clear()
    monkeypatch.setattr(definiteness, "_scale_and_shift", lambda K, shift: sizes.append(len(K)) or prepare(K, shift))
    return sizes


def moved(rows, places):
    points = POINTS.copy()
    points[rows] = places
    return points


@pytest.mark.parametrize("text", ["1/(1 + sqdist(x, z))", "exp(-dist(x, z))", "(1 + dot(x, z))^2"])
def test_moved_added_and_removed_points_need_no_new_factor(factorised, text):
    assert is_semidefinite(Gram(Custom(text), POINTS))
    factorised.clear()
    changed = moved(7, (2.5, 1)), moved(slice(30), POINTS[:30] + 0.01), moved(7, POINTS[8]), POINTS[5:][::-1]
    assert all(is_semidefinite(Gram(Custom(text), points)) for points in (*changed, np.vstack([POINTS, (3, 3)])))
    assert max(factorised) < 60  # only the samples


@pytest.mark.parametrize("place", [-1.0, -1e-3, -1e-9, 1e-3, 5.0])
def test_one_point_can_make_the_kernel_indefinite(factorised, place):
    kernel, points = Custom("min(x1, z1)"), moved(7, (place, 1))
    assert is_semidefinite(Gram(kernel, POINTS))
    assert is_semidefinite(Gram(kernel, points)) is (place > 0)
    assert is_semidefinite(Gram(kernel, POINTS))


def test_two_new_points_are_checked_against_each_other(factorised):
    kernel = Custom("exp(-9*dist(x, z)) + 2*max(0, sign(min(x1, z1) - 5))*sign(dist(x, z))")
    assert is_semidefinite(Gram(kernel, POINTS)) and is_semidefinite(Gram(kernel, moved(7, (6, 0))))
    assert is_semidefinite(Gram(kernel, moved([7, 8], [(6, 0), (9, 0)]))) is False


def test_the_allowance_for_a_far_point_leaves_with_it(factorised):
    kernel, points = Custom("dot(x, z) - 1e-6"), moved(0, (1e5, 1e5))
    assert is_semidefinite(Gram(kernel, points))
    assert is_semidefinite(Gram(kernel, POINTS)) is False


def test_the_factor_serves_neither_another_kernel_nor_points_changed_in_place(factorised):
    points = POINTS.copy()
    assert is_semidefinite(Gram(Custom("min(x1, z1)"), points))
    assert is_semidefinite(Gram(Custom("max(x1, z1)"), points)) is False
    assert is_semidefinite(Gram(Custom("min(x1, z1)"), points))
    points[7, 0] = -1
    assert is_semidefinite(Gram(Custom("min(x1, z1)"), points)) is False
