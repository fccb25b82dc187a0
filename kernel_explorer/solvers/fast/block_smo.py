"""The steps of ../smo.py in a compiled loop. Each variable here is αy, and each residual is -E."""

from collections.abc import Generator
from typing import Any, NamedTuple

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.solvers.program import Subproblem
from kernel_explorer.vectors import UNRANKED, ranked

_PLACES = 2**13 - 1  # more than a block has variables


class _Freedom(NamedTuple):
    """For each variable, its group if it can move that way, and else -1."""

    rises: Array
    falls: Array


def smo(block: Subproblem, tolerance: float, steps: int) -> Generator[None, None, bool]:
    """Take up to `steps` steps, pausing now and then. Returns whether no violation above the tolerance is left."""
    while steps > 0:
        batch = min(steps, 1 + int(jit.allowance() / (4 * len(block.x))))
        if take_steps(block, tolerance, batch, np.zeros(2, np.int64)) < batch:
            return True
        steps -= batch
        yield
    return False


@jit.inlined
def _note_freedom(block: Subproblem, freedom: _Freedom, v: int) -> None:
    freedom.rises[v] = block.groups[v] if block.x[v] < block.upper[v] else -1
    freedom.falls[v] = block.groups[v] if block.x[v] > block.lower[v] else -1


@jit.helper
def _worst_violator(r: Array, freedom: _Freedom, tolerance: float) -> Any:
    (rises, falls), best = freedom, UNRANKED
    for v in range(len(r)):
        violation = max(r[v] if rises[v] == 0 else 0.0, -r[v] if falls[v] == 0 else 0.0)
        best = max(best, ranked(violation, v, _PLACES) if violation > tolerance else UNRANKED)
    return best


@jit.helper
def _best_pair(
    K: Array, r: Array, freedom: _Freedom, group: int, diagonal: Array, least_curvature: float, tolerance: float
) -> tuple[int, Any]:
    """The variable that should rise, and the ranked gain of the one that should fall."""
    rises, falls = freedom
    highest = gainful = UNRANKED
    for v in range(len(r)):
        key = ranked(r[v], v, _PLACES)
        highest = max(highest, key if rises[v] == group else UNRANKED)
    if highest == UNRANKED:
        return -1, UNRANKED
    rising = highest & _PLACES
    row, own, top = K[rising], diagonal[rising], r[rising]
    for v in range(len(r)):
        slope = top - r[v]
        key = ranked(slope * slope / max(own + diagonal[v] - 2 * row[v], least_curvature), v, _PLACES)
        gainful = max(gainful, key if (falls[v] == group) & (slope > tolerance) else UNRANKED)
    return rising, gainful


@jit.loop("Subproblem, f8, i8, i8[::1]")
def take_steps(block: Subproblem, tolerance: float, steps: int, pair: Array) -> int:
    """The number of steps taken. `pair` receives the variables of the last one."""
    m = len(block.x)
    freedom = _Freedom(np.empty(m, np.int8), np.empty(m, np.int8))
    return _take_steps(block, freedom, np.empty(m), tolerance, steps, pair)


@jit.helper
def _take_steps(
    block: Subproblem, freedom: _Freedom, diagonal: Array, tolerance: float, steps: int, pair: Array
) -> int:
    K, x, r, lower, upper = block.matrix, block.x, block.residuals, block.lower, block.upper
    m, least_curvature = len(x), 1e-300
    for v in range(m):
        diagonal[v] = K[v, v]
        least_curvature = max(least_curvature, 1e-15 * abs(K[v, v]))
        _note_freedom(block, freedom, v)
    for step in range(steps):
        best = UNRANKED if block.group_count else _worst_violator(r, freedom, tolerance)
        i = best & _PLACES
        for group in range(block.group_count):
            rising, gain = _best_pair(K, r, freedom, group, diagonal, least_curvature, tolerance)
            if gain > best:
                i, best = rising, gain
        if best == UNRANKED:
            return step
        j = best & _PLACES
        old_i, old_j = x[i], x[j]
        if i == j:
            x[i] = min(max(old_i + r[i] / max(diagonal[i], least_curvature), lower[i]), upper[i])
            rise, fall = x[i] - old_i, 0.0
        else:
            wanted = (r[i] - r[j]) / max(diagonal[i] + diagonal[j] - 2 * K[i, j], least_curvature)
            length = min(wanted, upper[i] - old_i, old_j - lower[j])
            x[i] = upper[i] if length == upper[i] - old_i else old_i + length
            x[j] = lower[j] if length == old_j - lower[j] else old_j - length
            rise, fall = x[i] - old_i, old_j - x[j]
        row_i, row_j = K[i], K[j]
        for v in range(m):
            r[v] -= rise * row_i[v] - fall * row_j[v]
        _note_freedom(block, freedom, i)
        _note_freedom(block, freedom, j)
        pair[0], pair[1] = i, j
    return steps
