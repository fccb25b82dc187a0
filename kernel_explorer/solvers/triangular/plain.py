"""The arithmetic on a block of Cholesky's factor, in NumPy alone. Each function overwrites one of its arguments.

None of them changes what lies below the diagonal of a symmetric or triangular matrix, or depends on it.
"""

import numpy as np

from kernel_explorer.arrays import Array

# NumPy has no triangular solve. Its general one exchanges no rows of an upper triangle, and so is back substitution,
# but it first spends n³ steps on eliminating zeros. So triangles are halved until they have at most this many rows.
_SMALL = 48


def subtract_square(target: Array, rows: Array) -> None:
    """target -= rowsᵀ·rows."""
    if len(rows):
        target -= np.triu(rows.T @ rows)


def subtract_product(target: Array, left: Array, right: Array) -> None:
    """target -= leftᵀ·right."""
    if len(left):
        target -= left.T @ right


def factorise(matrix: Array) -> bool:
    """matrix becomes U. Returns whether there is one."""
    try:
        lower = np.linalg.cholesky(matrix.T)
    except np.linalg.LinAlgError:
        return False
    np.copyto(matrix.T, lower, where=np.tri(len(matrix), dtype=bool))
    return True


def substitute_forward(upper: Array, right: Array) -> None:
    """right becomes U⁻ᵀ·right. It is a vector or a matrix."""
    if len(upper) <= _SMALL:
        backwards = np.triu(upper).T[::-1, ::-1]  # read from its end, a lower triangle is an upper one
        right[::-1] = np.linalg.solve(backwards, right[::-1])
        return
    half = len(upper) // 2
    substitute_forward(upper[:half, :half], right[:half])
    right[half:] -= upper[:half, half:].T @ right[:half]
    substitute_forward(upper[half:, half:], right[half:])


def substitute_back(upper: Array, right: Array) -> None:
    """right becomes U⁻¹·right. It is a vector or a matrix."""
    if len(upper) <= _SMALL:
        right[:] = np.linalg.solve(np.triu(upper), right)
        return
    half = len(upper) // 2
    substitute_back(upper[half:, half:], right[half:])
    right[:half] -= upper[:half, half:] @ right[half:]
    substitute_back(upper[:half, :half], right[:half])


def invert(upper: Array) -> None:
    """U becomes U⁻¹."""
    inverse = np.eye(len(upper))
    substitute_back(upper, inverse)
    np.copyto(upper.T, inverse.T, where=np.tri(len(upper), dtype=bool))
