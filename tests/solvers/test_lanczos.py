import numpy as np
import pytest

import kernel_explorer as ke
from kernel_explorer import jit
from kernel_explorer.solvers.lanczos import leading

ANGLES = np.arange(400) * 2 * np.pi / 400
SETS = {
    "circle": np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]),
    "cube": np.mgrid[:7, :7, :7].reshape(3, -1).T / 3,
    "categories": np.eye(6)[np.arange(300) % 6],
    "one place": np.ones((300, 2)),
    "cloud": np.random.default_rng(0).normal(size=(300, 3)),
}


@pytest.mark.parametrize("name", SETS)
def test_kernel_pca_finds_every_copy_of_an_eigenvalue(name):
    jit.prepare()
    X = SETS[name]
    for kernel in (ke.RBF(1e-4), ke.RBF(1), ke.RBF(10), ke.RBF(100), ke.Linear(), ke.Laplacian(), ke.Polynomial()):
        K = kernel(X, X) - kernel(X, X).mean(axis=0)
        K -= K.mean(axis=1)[:, None]
        expected = np.linalg.eigvalsh(K)[::-1]
        for count in (1, 2, 3, 5, 12):
            found = ke.kernel_pca(X, kernel, count)
            np.testing.assert_allclose(found.eigenvalues, expected[:count], rtol=1e-10, atol=1e-9 * kernel(X, X).max())
            np.testing.assert_allclose(
                K @ found.scores, found.scores * found.eigenvalues, atol=1e-8 * (1 + expected[0])
            )


@pytest.mark.parametrize("copies", [2, 3, 7])
def test_copies_are_found_without_any_symmetry_of_the_rows(copies, without_loops):
    jit.prepare()
    columns = np.random.default_rng(copies).normal(size=(400, 399))
    axes = np.linalg.qr(columns - columns.mean(axis=0))[0]
    values = np.concatenate([[5.0], [3.0] * copies, 2.9 * 0.9 ** np.arange(397 - copies), [-9.0]])
    matrix = (axes * values) @ axes.T
    np.testing.assert_allclose(leading(matrix, copies + 2, np.abs(matrix).max())[0], values[: copies + 2])
    with without_loops():
        np.testing.assert_allclose(leading(matrix, copies + 2, np.abs(matrix).max())[0], values[: copies + 2])


@pytest.mark.parametrize("size", [1e-100, 1e-60, 1e60])
def test_the_units_of_the_points_do_not_matter(size):
    jit.prepare()
    found, expected = (ke.kernel_pca(SETS["cloud"] * each, ke.Linear()).eigenvalues for each in (size, 1))
    np.testing.assert_allclose(found / size**2, expected)
