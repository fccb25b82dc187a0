"""What the solvers learn from a Gram matrix before they start: its rank, and whether it is positive semi-definite."""

import numpy as np
import pytest

from kernel_explorer.kernels import RBF, Linear, Polynomial, Precomputed, Sigmoid
from kernel_explorer.solvers import Gram, is_semidefinite
from kernel_explorer.solvers.newton.factors import factorise
from tests.solvers.pauses import finish


@pytest.mark.parametrize("kernel", [Linear(), RBF(0.5), Sigmoid(0.3)], ids=repr)
def test_the_low_rank_factor_rebuilds_the_matrix(kernel):
    X = np.random.default_rng(0).normal(size=(600, 2))
    factor, signs = finish(factorise(Gram(kernel, X, valid=kernel.always_valid), 1.0, 600))
    assert len(factor) < 300
    np.testing.assert_allclose((factor.T * signs) @ factor, kernel(X, X), atol=1e-5)


@pytest.mark.parametrize("n", [3, 100, 900])
def test_definiteness(n):
    X = np.random.default_rng(0).normal(size=(n, 2))
    assert all(is_semidefinite(Gram(kernel, X)) for kernel in (Linear(), RBF(1e-3), RBF(30.0), Polynomial(9)))
    assert is_semidefinite(Gram(Polynomial(2, 1.0, -1.0), X)) is False


def test_a_fault_in_one_pair_of_points_is_found_or_else_nothing_is_claimed(monkeypatch):
    matrix = np.eye(900)
    matrix[701, 899] = matrix[899, 701] = 1.001
    gram = Gram(Precomputed(), np.column_stack([np.arange(900), matrix]))
    assert is_semidefinite(gram) is False
    monkeypatch.setattr("kernel_explorer.solvers.definiteness.MAX_CHECKED", 800)
    assert is_semidefinite(gram) is None
