"""The largest eigenvalues of a centred symmetric matrix, by Lanczos's method from several vectors at once.

From b vectors it sees at most b copies of an eigenvalue. ARPACK starts from one, and so can miss the second of the
pairs that any symmetry gives, such as that of points round a circle. This starts from two, and from more whenever it
has seen as many copies as it could.
"""

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import EPS, Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.solvers.newton.products import add_off_diagonal
from kernel_explorer.vectors import add, dot, sum_of

_TOLERANCE = 1e-12  # of an eigenvalue, for the residual of its vector
_BETWEEN_PAUSES = 4e7  # entries of the matrix that are read
_MOST = 600  # vectors, beyond ten for each that is wanted


def leading(matrix: Array, count: int, largest: float) -> tuple[Array, Array] | None:
    """The values, largest first, and their vectors as columns. None where many are so close that it stalls.

    `largest` is the size of the entries that the matrix was computed from, which sets its rounding error.
    """
    block = min(count, 2)
    while found := _from_block(matrix, count, largest, block):
        values, vectors, errors = found
        slack = 1e3 * errors
        copies = values[: count - block + 1] - values[block - 1 :] <= slack[: count - block + 1]
        if block >= count or not (copies & (values - values[-1] > slack)[block - 1 :]).any():
            return values, vectors
        block = min(count, 2 * block)
    return None


def _from_block(matrix: Array, count: int, largest: float, block: int) -> tuple[Array, Array, Array] | None:
    """Also the residual that each vector was allowed."""
    n, random = len(matrix), np.random.default_rng(0)
    most = min(n // 2, _MOST + 10 * count)
    basis, images, inner = np.empty((most, n)), np.empty((most, n)), np.empty((most, most))
    size, goal = 0, 3 * count + 12
    while size < most:
        checkpoint()
        stop = min(goal, most, size + 1 + int(_BETWEEN_PAUSES / n**2))
        _extend(matrix, basis, images, inner, size, stop, block, random.integers(2**31))
        if (size := stop) < min(goal, most):
            continue
        values, shares = np.linalg.eigh(inner[:size, :size])
        floor = 32 * EPS * (n**0.5 * largest + np.abs(values).max()) + 1e-300
        values, shares = values[::-1][:count], shares[:, ::-1][:, :count].T.copy()
        vectors, errors = shares @ basis[:size], np.maximum(_TOLERANCE * np.abs(values), floor)
        residuals = (shares @ images[:size] - values[:, None] * vectors) / errors[:, None]
        if (np.linalg.norm(residuals, axis=1) <= 1).all():
            return values, vectors.T, errors
        goal += max(6, min(goal // 3, 4 + 8_000 // n + goal**2 // n))  # a look costs as much as several steps
    return None


@jit.helper
def _centre(vector: Array) -> None:
    mean = sum_of(vector) / len(vector)
    for i in range(len(vector)):
        vector[i] -= mean


@jit.loop("f8[:, ::1], f8[:, ::1], f8[:, ::1], f8[:, ::1], i8, i8, i8, i8")
def _extend(
    matrix: Array, basis: Array, images: Array, inner: Array, start: int, stop: int, block: int, seed: int
) -> None:
    """Each new vector is the image of the one `block` before it, at right angles to all so far and to (1, …, 1)."""
    for j in range(start, stop):
        vector, image, fresh = basis[j], images[j], j < block
        while True:
            for i in range(len(vector)):
                if fresh:
                    seed = (48_271 * seed + 1) % 2_147_483_647
                vector[i] = seed / 2_147_483_647 - 0.5 if fresh else images[j - block, i]
            length = kept = 0.0
            for _ in range(4):  # until a pass takes off little, or else nothing but rounding error is left
                _centre(vector)
                length = dot(vector, vector)
                for k in range(j):
                    add(vector, -dot(basis[k], vector), basis[k])
                kept = dot(vector, vector)
                if kept > length / 2:
                    break
            if fresh or kept > max(length / 2, 1e-280):
                break
            fresh = True
        for i in range(len(vector)):
            vector[i] /= kept**0.5
            image[i] = matrix[i, i] * vector[i]
        add_off_diagonal(matrix, vector, image)
        _centre(image)
        for k in range(j + 1):
            inner[j, k] = dot(basis[k], image)
