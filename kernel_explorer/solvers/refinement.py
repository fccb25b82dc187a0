"""A last step for explicit features at large C, in twice the precision.

The free points hold w in place along their own directions. Along any others, w must equal Φᵀβ, whose terms may be
1e20 times larger than their sum: think of two coincident points of opposite classes. Float64 leaves an error there
that no optimality condition notices. So Φᵀβ is summed exactly, and the program is solved again for the small change.
"""

import math
from collections.abc import Generator
from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer.arrays import EPS, Array
from kernel_explorer.solvers.program import Finisher, QuadraticProgram, Subproblem


@dataclass(frozen=True, eq=False)
class Refinement:
    program: QuadraticProgram  # with its origin moved to the unrefined x
    change: Array  # of x
    weights: Array
    blur: float  # how far rounding, above all that of Φ itself, may still move f


def is_pinned(features: Array, program: QuadraticProgram, x: Array) -> bool:
    """Whether the points that are free beyond doubt determine w on their own."""
    p = program
    firm = np.flatnonzero(np.minimum(x - p.lower, p.upper - x) > 1e-8 * np.abs(x).max())
    sizes = np.abs(features).max(axis=0)
    if len(firm) < np.count_nonzero(sizes) + len(p.totals):
        return False
    rows = features[firm % p.points][:, sizes > 0] / sizes[sizes > 0]
    if p.signs is not None:
        rows *= p.signs[firm, None]
    system = np.column_stack([rows, *(p.groups[firm] == group for group in range(len(p.totals)))])
    return bool(np.linalg.matrix_rank(system) == system.shape[1])


def refine(
    features: Array, program: QuadraticProgram, x: Array, tolerance: float, finisher: Finisher
) -> Generator[None, None, Refinement]:
    p, used = program, np.flatnonzero(x)
    rows = features if len(x) == p.points else np.vstack([features, features])
    if p.signs is not None:
        rows = rows * p.signs[:, None]
    missing = tuple(math.fsum([total, *-x[used][p.groups[used] == group]]) for group, total in enumerate(p.totals))
    moved = replace(p, lower=p.lower - x, upper=p.upper - x, totals=missing)
    change = np.zeros(len(x))
    moved.restore_totals(change, -np.minimum(-moved.lower, moved.upper))
    weights = _exact_product(x[used], rows[used]) + change @ rows
    residuals = p.targets - rows @ weights
    block = Subproblem(
        rows.T.copy(), change, residuals, p.targets, moved.lower, moved.upper, p.groups, len(missing), weights
    )
    yield from finisher(block, tolerance, 20 * len(x) + 1000)

    free = np.flatnonzero((change > moved.lower) & (change < moved.upper))
    directions = rows[free]
    for group in range(len(missing)):
        members = p.groups[free] == group
        directions[members] -= directions[members][:1]
    loose = _complement(directions, np.abs(rows).max(axis=0))
    distinct, which = np.unique(rows[used], axis=0, return_inverse=True)  # coincident points round alike
    merged = np.bincount(which.ravel(), x[used], len(distinct))
    rounding = EPS * (np.abs(merged) @ np.abs(distinct) + 16 * np.abs(change) @ np.abs(rows))
    seen = features[:: 1 + len(features) // 1000]
    if p.shift_invariant and len(free):  # b keeps f in place at the free points, wherever the origin is
        seen = seen - rows[free[0]]
    blur = np.linalg.norm(seen @ loose @ (loose.T * rounding), axis=1).max()
    return Refinement(moved, change, weights, float(blur))


def _complement(directions: Array, sizes: Array) -> Array:
    """Orthonormal columns that span what these rows do not. Features may differ in size by many powers of ten."""
    left, independent = directions / np.where(sizes > 0, sizes, 1.0), []
    for _ in range(min(directions.shape)):
        lengths = np.einsum("ij,ij->i", left, left)
        longest = int(lengths.argmax())
        if lengths[longest] <= len(sizes) * (4 * EPS) ** 2:
            break
        independent.append(longest)
        left -= np.outer(left @ left[longest] / lengths[longest], left[longest])
    order = np.argsort(-sizes)  # Householder's method respects small rows only if the large ones come first
    frame = np.linalg.qr(directions[independent][:, order].T, mode="complete").Q
    return frame[np.argsort(order), len(independent) :]


def _exact_product(coef: Array, rows: Array) -> Array:
    """coef @ rows, by Dekker's error-free products, then split at a power of two so that the high parts add exactly."""
    (a, b), (c, d) = _halves(coef[:, None]), _halves(rows)
    products = coef[:, None] * rows
    errors = ((a * c - products) + a * d + b * c) + b * d
    cut = np.ldexp(2.0, np.frexp(np.abs(products).sum(axis=0))[1])
    high = (products + cut) - cut
    return high.sum(axis=0) + ((products - high) + errors).sum(axis=0)


def _halves(values: Array) -> tuple[Array, Array]:
    stretched = values * (2.0**27 + 1)
    high = stretched - (stretched - values)
    return high, values - high
