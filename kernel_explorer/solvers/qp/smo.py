"""Sequential minimal optimisation, choosing pairs by second-order gain (Fan, Chen and Lin, 2005).

Each step moves the variable whose residual asks most to rise, against the one of its group that gains most by falling.
Without an equality constraint it moves a single variable. Steps are cheap, but their number grows with C.
"""

from collections.abc import Generator
from typing import Any

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.solvers.qp.program import SUBPROBLEM, Subproblem


def smo(block: Subproblem, tolerance: float, steps: int) -> Generator[None, None, bool]:
    """Take up to `steps` steps, pausing now and then. Returns whether no violation above the tolerance is left."""
    while steps > 0:
        batch = min(steps, 1 + int(jit.allowance() / (4 * len(block.x))))
        if take_steps(block, tolerance, batch, np.zeros(2, np.int64)) < batch:
            return True
        steps -= batch
        yield
    return False


def take_steps(block: Subproblem, tolerance: float, steps: int, pair: Array) -> int:
    """The number of steps taken. `pair` receives the variables of the last one."""
    taken = _steps(tuple(block), tolerance, steps, pair)
    jit.spend(1200 * taken * len(block.x))
    return taken


_INDEX_MASK = 2**13 - 1  # more than a block has variables
_NO_KEY = -(2**63)


@jit.helper
def _key(value: float, place: int) -> Any:
    """An integer that sorts as the value does, with the place in its last bits: one vectorised maximum finds both."""
    bits = np.float64(value).view(np.int64)
    return ((bits ^ ((bits >> 63) & (2**63 - 1))) & ~_INDEX_MASK) | place


@jit.loop(f"{SUBPROBLEM}, f8, i8, i8[::1]")
def _steps(block: tuple[Any, ...], tolerance: float, steps: int, pair: Array) -> int:
    K, x, r, _, lower, upper, groups, group_count, _ = block
    m = len(x)
    diagonal = np.empty(m)
    rises, falls = np.empty(m, np.int8), np.empty(m, np.int8)  # a variable's group if it can move that way, else -1
    flat = 1e-300  # stands in for a curvature that is zero or negative
    for v in range(m):
        diagonal[v] = K[v, v]
        flat = max(flat, 1e-15 * abs(K[v, v]))
        rises[v], falls[v] = groups[v] if x[v] < upper[v] else -1, groups[v] if x[v] > lower[v] else -1
    for step in range(steps):
        i, j, best = -1, -1, _NO_KEY
        if group_count == 0:
            for v in range(m):
                violation = max(r[v] if rises[v] == 0 else 0.0, -r[v] if falls[v] == 0 else 0.0)
                best = max(best, _key(violation, v) if violation > tolerance else _NO_KEY)
            i = j = best & _INDEX_MASK
        for group in range(group_count):
            highest = gainful = _NO_KEY
            for v in range(m):
                key = _key(r[v], v)
                highest = max(highest, key if rises[v] == group else _NO_KEY)
            if highest == _NO_KEY:
                continue
            rising = highest & _INDEX_MASK
            row, own, top = K[rising], diagonal[rising], r[rising]
            for v in range(m):
                slope = top - r[v]
                key = _key(slope * slope / max(own + diagonal[v] - 2 * row[v], flat), v)
                gainful = max(gainful, key if (falls[v] == group) & (slope > tolerance) else _NO_KEY)
            if gainful > best:
                i, j, best = rising, gainful & _INDEX_MASK, gainful
        if best == _NO_KEY:
            return step
        old_i, old_j = x[i], x[j]
        if i == j:
            x[i] = min(max(old_i + r[i] / max(diagonal[i], flat), lower[i]), upper[i])
            rise, fall = x[i] - old_i, 0.0
        else:
            wanted = (r[i] - r[j]) / max(diagonal[i] + diagonal[j] - 2 * K[i, j], flat)
            length = min(wanted, upper[i] - old_i, old_j - lower[j])
            x[i] = upper[i] if length == upper[i] - old_i else old_i + length
            x[j] = lower[j] if length == old_j - lower[j] else old_j - length
            rise, fall = x[i] - old_i, old_j - x[j]
        row_i, row_j = K[i], K[j]
        for v in range(m):
            r[v] -= rise * row_i[v] - fall * row_j[v]
        for v in (i, j):
            rises[v], falls[v] = groups[v] if x[v] < upper[v] else -1, groups[v] if x[v] > lower[v] else -1
        pair[0], pair[1] = i, j
    return steps
