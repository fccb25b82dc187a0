"""The exact finish for SMO, whose steps grow ever more numerous as C grows.

At the optimum, the points whose α is strictly inside its box lie exactly on the margin. Once it is known which those
are, that is a system of linear equations. So this *active-set method* keeps a guess at them, the moving variables, and
solves the equations. A variable that meets its bound on the way stops moving. On arrival, the variable that violates
its condition most starts to move. The work depends on how many variables change their role, and not on C.

To keep its total, each group has one moving variable, its *reference*, that takes up what the others gain.
"""

from collections.abc import Generator

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import EPS, Array
from kernel_explorer.solvers.program import Subproblem
from kernel_explorer.solvers.smo import best_of

_CORRECTIONS = 3  # solves in a row that may only remove the rounding error of the last


def finish(block: Subproblem, tolerance: float, solves: int) -> Generator[None, None, bool]:
    """Pause after each solve. Returns whether the block reached its optimum within that many."""
    x, lower, upper = block.x, block.lower, block.upper
    moving = (x > lower) & (x < upper)
    moving[_references(block, np.ones(len(x), bool))] = True
    feature_sizes = np.abs(block.matrix).max(axis=1) if len(block.weights) else np.zeros(0)
    corrections = 0
    while solves > 0:
        misses = _less_reference(block, block.residuals, _references(block, moving))  # of the margin
        violations = np.where(~moving & np.where(misses > 0, x < upper, x > lower), np.abs(misses), 0.0)
        worst, drift = best_of(violations, ~moving), float(np.abs(misses[moving]).max(initial=0.0))
        rounding = tolerance + 4 * EPS * float(feature_sizes @ np.abs(block.weights))
        if drift > max(rounding, 1e-6 * violations[worst]) and corrections < _CORRECTIONS:
            corrections += 1
        elif violations[worst] > max(rounding, 1.001 * drift):
            misses[moving], moving[worst], corrections = 0.0, True, 0
        else:
            return True
        arrived = False
        while not arrived:
            arrived = _go_towards_margin(block, moving, misses)
            solves -= 1
            yield
    return False


def _references(block: Subproblem, moving: Array) -> Array:
    """For each group, the moving variable that is farthest from its bounds."""
    depths = np.where(moving, np.minimum(block.x - block.lower, block.upper - block.x), -1.0)
    return np.array([np.where(block.groups == group, depths, -2.0).argmax() for group in range(block.group_count)], int)


def _less_reference(block: Subproblem, values: Array, references: Array) -> Array:
    """A reference lies on the margin by definition, so its residual is the group's b."""
    return values - values[references][block.groups] if block.group_count else values.copy()


def _go_towards_margin(block: Subproblem, moving: Array, misses: Array) -> bool:
    """Returns whether the moving variables arrived. If not, one of them has met its bound and has stopped moving."""
    references = _references(block, moving)
    solved_for = moving.copy()
    solved_for[references] = False
    if not len(basis := np.flatnonzero(solved_for)):
        return True
    jit.spend(2e5 + 5 * len(basis) * len(moving) + 0.05 * len(basis) ** 3)
    partners = references[block.groups[basis]] if block.group_count else None
    slopes = _less_reference(block, misses, references)[basis]
    if len(block.weights):
        change, weights_change = _solve_on_features(block.matrix, basis, partners, slopes)
    else:
        change, weights_change = _solve_on_kernel(block.matrix, basis, partners, slopes), np.zeros(0)
    wanted = 1.0
    if change @ slopes < 0:  # the objective curves upwards this way, so it gains without end in the opposite direction
        change, weights_change, wanted = -change, -weights_change, np.inf

    variables = np.append(basis, references)
    change = np.append(change, -np.bincount(block.groups[basis], change, 2)[: block.group_count])
    old, lower, upper = block.x[variables], block.lower[variables], block.upper[variables]
    bounds = np.where(change > 0, upper, lower)
    reach = np.divide(bounds - old, change, out=np.full(len(old), np.inf), where=change != 0)
    first = int(reach.argmin())
    share, stopped = min(wanted, reach[first]), bool(reach[first] < wanted)
    new = np.minimum(np.maximum(old + share * change, lower), upper)
    if stopped:
        new[first], moving[variables[first]] = bounds[first], False
    block.x[variables] = new
    if len(block.weights):
        block.weights[:] += share * weights_change
        block.residuals[:] = block.targets - block.weights @ block.matrix
    else:
        block.residuals[:] -= (new - old) @ block.matrix[variables]
    misses *= 1 - share if wanted == 1 else 1 + share
    return not stopped


def _solve_on_kernel(K: Array, basis: Array, partners: Array | None, slopes: Array) -> Array:
    """The change of each variable. Where they depend on one another, it is so long that a bound must stop it."""
    rows, sizes = K[basis], np.abs(K.diagonal()[basis])
    if partners is None:
        curvatures = rows[:, basis]
    else:
        rows, sizes = rows - K[partners], sizes + np.abs(K.diagonal()[partners])
        curvatures = rows[:, basis] - rows[:, partners]
    curvatures.flat[:: len(basis) + 1] += 4 * EPS * sizes + 1e-200
    try:
        return np.linalg.solve(curvatures, slopes)
    except np.linalg.LinAlgError:  # rounding made them cancel exactly
        return np.linalg.solve(curvatures + np.diag(1e-12 * sizes), slopes)


def _solve_on_features(features: Array, basis: Array, partners: Array | None, slopes: Array) -> tuple[Array, Array]:
    """The same, and the change of w. A QR factorisation finds that without the huge, cancelling α of a large C."""
    directions = features[:, basis] if partners is None else features[:, basis] - features[:, partners]
    sizes = np.abs(directions)
    order = np.argsort(-sizes.max(axis=1))  # Householder's method respects small features only after the large ones
    Q, R = np.linalg.qr(np.vstack([directions[order], np.diag(1e-45 * sizes.max(axis=0) + 1e-120)]))
    along_axes = np.linalg.solve(R.T[::-1, ::-1], slopes[::-1])[::-1]  # reversed, Rᵀ is upper triangular too
    weights_change = np.empty(len(order))
    weights_change[order] = Q[: len(order)] @ along_axes
    return np.linalg.solve(R, along_axes), weights_change
