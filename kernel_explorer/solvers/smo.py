"""Sequential minimal optimisation, choosing pairs by second-order gain (Fan, Chen and Lin, 2005).

Each step moves the variable whose residual asks most to rise, against the one of its group that gains most by falling.
Without an equality constraint it moves a single variable. Steps are cheap, but their number grows with C.
"""

from collections.abc import Generator

import numpy as np

from kernel_explorer import jit
from kernel_explorer.basics import Array
from kernel_explorer.solvers.block import Block


def smo(block: Block, tolerance: float, steps: int) -> Generator[None, None, bool]:
    """Take up to `steps` steps, pausing now and then. Returns whether no violation above the tolerance is left."""
    while steps > 0:
        batch = min(steps, 1 + int(jit.allowance() / (12 * len(block.x))))
        if take_steps(block, tolerance, batch, np.zeros(2, np.int64)) < batch:
            return True
        steps -= batch
        yield
    return False


def take_steps(block: Block, tolerance: float, steps: int, pair: Array) -> int:
    """The number of steps taken. `pair` receives the variables of the last one."""
    b = block
    taken = _steps(b.matrix, b.x, b.residuals, b.lower, b.upper, b.groups, b.group_count, tolerance, steps, pair)
    jit.spend(4 * taken * len(b.x))
    return taken


@jit.reduction
def _position_of_largest(values: Array) -> int:
    """For values of at least 0. Their bits sort as they do, and integer maxima compile to vector instructions."""
    bits = values.view(np.int64)
    largest = 0
    for v in range(len(bits)):
        largest = max(largest, bits[v])
    position = len(bits) - 1
    for v in range(len(bits)):
        position = min(position, v if bits[v] == largest else len(bits))
    return position


@jit.loop("f8[:, ::1], f8[::1], f8[::1], f8[::1], f8[::1], i8[::1], i8, f8, i8, i8[::1]")
def _steps(
    K: Array,
    x: Array,
    r: Array,
    lower: Array,
    upper: Array,
    groups: Array,
    group_count: int,
    tolerance: float,
    steps: int,
    pair: Array,
) -> int:
    m = len(x)
    diagonal, score = np.empty(m), np.empty(m)
    flat = 1e-300  # stands in for a curvature that is zero or negative
    for v in range(m):
        diagonal[v] = K[v, v]
        flat = max(flat, 1e-15 * abs(K[v, v]))
    for step in range(steps):
        i, j, best = -1, -1, 0.0
        if group_count == 0:
            for v in range(m):
                score[v] = max(r[v] if x[v] < upper[v] else 0.0, -r[v] if x[v] > lower[v] else 0.0, 0.0)
            v = _position_of_largest(score)
            if score[v] > tolerance:
                i = j = v
        for group in range(group_count):
            rising, top = -1, -np.inf
            for v in range(m):
                candidate = r[v] if (x[v] < upper[v]) & (groups[v] == group) else -np.inf
                if candidate > top:
                    rising, top = v, candidate
            if rising < 0:
                continue
            row, own = K[rising], diagonal[rising]
            for v in range(m):
                slope = top - r[v]
                gain = slope * slope / max(own + diagonal[v] - 2 * row[v], flat)
                score[v] = gain if (x[v] > lower[v]) & (groups[v] == group) & (slope > tolerance) else 0.0
            falling = _position_of_largest(score)
            if score[falling] > best:
                i, j, best = rising, falling, score[falling]
        if i < 0:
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
        pair[0], pair[1] = i, j
    return steps
