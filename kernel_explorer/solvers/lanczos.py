"""The largest eigenvalues of a centred symmetric matrix, by Lanczos's method from several vectors at once.

From b vectors it sees at most b copies of an eigenvalue. ARPACK starts from one, and so can miss the second of the
pairs that any symmetry gives, such as that of points round a circle. This starts from two, and from more whenever it
has seen as many copies as it could.

It is an accelerator: `numpy.linalg.eigh` gives the same result.
"""

from typing import NamedTuple

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import EPS, Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.routes import MILLISECOND
from kernel_explorer.solvers.newton.products import MULTIPLY_ADD_COST, add_off_diagonal
from kernel_explorer.vectors import add, dot, sum_of

_TOLERANCE = 1e-12  # of an eigenvalue, for the residual of its vector
_BETWEEN_PAUSES = 10 * MILLISECOND
_MOST_VECTORS = 600  # beyond ten for each that is wanted


class _Eigenpairs(NamedTuple):
    values: Array  # largest first
    vectors: Array  # a column for each
    errors: Array  # the residual that each vector was allowed


def leading(matrix: Array, count: int, largest: float) -> tuple[Array, Array] | None:
    """The values, largest first, and their vectors as columns. None where many are so close that it stalls.

    `largest` is the size of the entries that the matrix was computed from, which sets its rounding error.
    """
    block = min(count, 2)
    while found := _from_block(matrix, count, largest, block):
        if block >= count or not _may_lack_a_copy(found, block):
            return found.values, found.vectors
        block = min(count, 2 * block)
    return None


def _may_lack_a_copy(found: _Eigenpairs, block: int) -> bool:
    """Whether `block` values in a row are equal, and larger than the last, whose place another copy would take."""
    values, slack = found.values, 1e3 * found.errors
    firsts, lasts = slice(len(values) - block + 1), slice(block - 1, None)  # of each run of that length
    equal = values[firsts] - values[lasts] <= slack[firsts]
    return bool((equal & (values[lasts] - values[-1] > slack[lasts])).any())


def _from_block(matrix: Array, count: int, largest: float, block: int) -> _Eigenpairs | None:
    """Extends an orthonormal basis, and now and then checks whether the leading vectors lie within it."""
    n, random = len(matrix), np.random.default_rng(0)
    most = min(n // 2, _MOST_VECTORS + 10 * count)
    basis, images, inner = np.empty((most, n)), np.empty((most, n)), np.empty((most, most))
    size, goal = 0, 3 * count + 12
    while size < most:
        checkpoint()
        stop = min(goal, most, size + 1 + int(_BETWEEN_PAUSES / (MULTIPLY_ADD_COST * n**2)))
        _extend(matrix, basis, images, inner, size, stop, block, random.integers(2**31))
        if (size := stop) < min(goal, most):
            continue
        values, shares = np.linalg.eigh(inner[:size, :size])
        floor = 32 * EPS * (n**0.5 * largest + np.abs(values).max()) + 1e-300
        values, shares = values[::-1][:count], shares[:, ::-1][:, :count].T.copy()
        vectors, errors = shares @ basis[:size], np.maximum(_TOLERANCE * np.abs(values), floor)
        residuals = (shares @ images[:size] - values[:, None] * vectors) / errors[:, None]
        if (np.linalg.norm(residuals, axis=1) <= 1).all():
            return _Eigenpairs(values, vectors.T, errors)
        goal += max(6, min(goal // 3, 4 + 8_000 // n + goal**2 // n))  # a check costs as much as several steps
    return None


@jit.Accelerated
def _extend(
    matrix: Array, basis: Array, images: Array, inner: Array, start: int, stop: int, block: int, seed: int
) -> None:
    """Each new vector comes from the image of the one `block` before it, or is random if that adds nothing.

    `images` gets its product with the centred matrix, and `inner` the products of that with the basis.
    """
    random = np.random.default_rng(seed)
    for j in range(start, stop):
        vector = _at_right_angles(images[j - block], basis[:j]) if j >= block else None
        while vector is None:
            vector = _at_right_angles(random.random(len(matrix)), basis[:j])
        basis[j], image = vector, matrix @ vector
        images[j] = image - image.mean()
        inner[j, : j + 1] = basis[: j + 1] @ images[j]


def _at_right_angles(vector: Array, basis: Array) -> Array | None:
    """Its unit part across the basis and (1, …, 1). None if that is only rounding error."""
    for _ in range(4):  # until a pass takes off little
        vector = vector - vector.mean()
        before = vector @ vector
        vector -= (basis @ vector) @ basis
        if (after := vector @ vector) > before / 2:
            return vector / after**0.5 if after > 1e-280 else None
    return None


@jit.helper
def _centre(vector: Array) -> None:
    mean = sum_of(vector) / len(vector)
    for i in range(len(vector)):
        vector[i] -= mean


@jit.helper
def _fill_at_random(vector: Array, seed: int) -> int:
    """Returns the next seed."""
    for i in range(len(vector)):
        seed = (48_271 * seed + 1) % 2_147_483_647
        vector[i] = seed / 2_147_483_647 - 0.5
    return seed


@jit.helper
def _orthogonalise(vector: Array, basis: Array) -> bool:
    """Turns it at right angles to the basis and to (1, …, 1). Returns whether more than rounding error is left."""
    for _ in range(4):  # until a pass takes off little
        _centre(vector)
        before = dot(vector, vector)
        for k in range(len(basis)):
            add(vector, -dot(basis[k], vector), basis[k])
        after = dot(vector, vector)
        if after > before / 2:
            return after > 1e-280
    return False


@_extend.by
@jit.loop("f8[:, ::1], f8[:, ::1], f8[:, ::1], f8[:, ::1], i8, i8, i8, i8")
def _extend_compiled(
    matrix: Array, basis: Array, images: Array, inner: Array, start: int, stop: int, block: int, seed: int
) -> None:
    for j in range(start, stop):
        vector, image = basis[j], images[j]
        if j >= block:
            for i in range(len(vector)):
                vector[i] = images[j - block, i]
        if j < block or not _orthogonalise(vector, basis[:j]):
            seed = _fill_at_random(vector, seed)
            _orthogonalise(vector, basis[:j])
        length = dot(vector, vector) ** 0.5
        for i in range(len(vector)):
            vector[i] /= length
            image[i] = matrix[i, i] * vector[i]
        add_off_diagonal(matrix, vector, image)
        _centre(image)
        for k in range(j + 1):
            inner[j, k] = dot(basis[k], image)
