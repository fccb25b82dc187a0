import numpy as np
import pytest
from numpy.testing import assert_allclose

import kernel_explorer as ke
from kernel_explorer.solvers import triangular
from kernel_explorer.solvers.triangular import cholesky, lapack, plain


@pytest.fixture(autouse=True, params=[plain, lapack], ids=["plain", "lapack"])
def arithmetic(request, monkeypatch):
    monkeypatch.setattr(cholesky, "_arithmetic", lambda: request.param)
    monkeypatch.setattr(request.param, "_SMALL", 5)


@pytest.mark.parametrize("n", [1, 2, 16, 17, 90])
@pytest.mark.parametrize(("gamma", "size"), [(1, 1.0), (300, 1e-60), (300, 1e60)])
def test_the_factor_and_its_solves_are_those_of_numpy(n, gamma, size, monkeypatch):
    monkeypatch.setattr(cholesky, "_PANEL", 16)
    monkeypatch.setattr(cholesky, "_PIECE", 8)
    X, rows = np.random.default_rng(n).normal(size=(n, 2)), np.random.default_rng(0).normal(size=(21, n))
    matrix = size * (ke.RBF(gamma)(X, X) + 0.1 * np.eye(n))
    upper, lower = matrix.copy(), np.linalg.cholesky(matrix)
    assert triangular.factorise_now(upper)
    assert_allclose(np.triu(upper), lower.T, atol=1e-13 * size**0.5)
    assert_allclose(np.tril(upper, -1), np.tril(matrix, -1), atol=1e-30 * size)
    assert_allclose(triangular.solve(upper, rows[0]), np.linalg.solve(matrix, rows[0]), atol=1e-11 / size)
    for some in (rows, rows[:2], rows[:0]):
        assert_allclose(triangular.whiten(upper, some), np.linalg.solve(lower, some.T).T, atol=1e-12 / size**0.5)


@pytest.mark.parametrize("last", [-1.0, 0.0, np.nan])
def test_a_matrix_that_is_not_positive_definite_is_refused(last):
    assert not triangular.factorise_now(np.diag([1.0, 2.0, last]))
