"""A short cut for the plain route: guess the role of every variable at once, and correct the guess a few times.

SMO changes two variables in a step, and in NumPy each step costs as much as a small system of equations. So after a few
steps, each variable is taken to end where a step of its own would put it: on a bound, or free. The free ones are solved
for, which gives the next guess. If a guess repeats, it is the optimum. This *primal-dual active-set method* needs only
a few guesses where K is far from singular, as it is with many features. Elsewhere it wanders, and is given up.
"""

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.solvers.ascent import Ascent
from kernel_explorer.solvers.program import Subproblem

_SETBACKS = 2  # guesses that change no fewer roles than the best before them, after which it is given up
_FEWEST_FEATURES = 20  # that are explicit. K has no higher rank, so with fewer a guess seldom has a solution.
_LEAST_PIVOT = 1e-8  # of K's diagonal. With a smaller one, other α may be as good, and SMO chooses among them.


def guess_roles(block: Subproblem, rough: Ascent | None = None) -> bool:
    """Returns whether that led to the optimum, to within the rounding of one solve. If not, the block is as it was.

    The first guess comes from `rough`, or else from where the block stands.
    """
    if 0 < len(block.weights) < _FEWEST_FEATURES:
        return False
    K, lower, upper = block.kernel_matrix(), block.lower, block.upper
    if rough:
        x, residuals, b = rough.x, rough.residuals(rough.x), np.full(2, rough.b)
    else:
        x, residuals, b = block.x, block.residuals, _middle_of_violations(block)
    roles, fewest_changes, setbacks = np.full(len(x), 2), len(x) + 1, 0
    while setbacks < _SETBACKS:
        ends = x + (residuals - b[block.groups]) / K.diagonal()
        before, roles = roles, (ends >= upper).astype(int) - (ends <= lower)  # 0 for a free variable
        free, changes = np.flatnonzero(roles == 0), int(np.count_nonzero(roles != before))
        if not changes:
            break
        setbacks, fewest_changes = setbacks + (changes >= fewest_changes), min(changes, fewest_changes)
        jit.spend(1e5 + 0.5 * K.size + 10 * len(free) ** 2 + 0.03 * len(free) ** 3)
        x = np.where(roles > 0, upper, np.where(roles < 0, lower, block.x))
        try:
            change, b = _solve_for_free(block, K, x, free)
        except np.linalg.LinAlgError:
            return False
        x[free] += change
        residuals = block.residuals - (x - block.x) @ K
    if changes or not (((x >= lower) & (x <= upper)).all() and _is_regular(K[free].take(free, axis=1))):
        return False
    block.move_to(x, residuals)
    return True


def _middle_of_violations(block: Subproblem) -> Array:
    """A first b for each group."""
    b = np.zeros(2)
    for group in range(block.group_count):
        members = block.groups == group
        highest = block.residuals.max(where=members & (block.x < block.upper), initial=-np.inf)
        lowest = block.residuals.min(where=members & (block.x > block.lower), initial=np.inf)
        b[group] = (highest + lowest) / 2
    return b


def _solve_for_free(block: Subproblem, K: Array, x: Array, free: Array) -> tuple[Array, Array]:
    """The change that puts these variables on the margin and restores the totals, and the b that goes with it."""
    count, groups, moved, rows = len(free), block.group_count, x - block.x, K[free]
    equations = np.zeros((count + groups, count + groups))
    equations[:count, :count] = rows.take(free, axis=1)
    equations[count:, :count] = block.groups[free] == np.arange(groups)[:, None]
    equations[:count, count:] = equations[count:, :count].T
    wanted = np.concatenate([block.residuals[free] - rows @ moved, -np.bincount(block.groups, moved, 2)[:groups]])
    found, b = np.linalg.solve(equations, wanted), np.zeros(2)
    b[:groups] = found[count:]
    return found[:count], b


def _is_regular(K: Array) -> bool:
    try:
        return bool((np.linalg.cholesky(K).diagonal() ** 2 > _LEAST_PIVOT * K.diagonal()).all())
    except np.linalg.LinAlgError:
        return False
