"""Many small blocks in one compiled loop, on kept rows of K. It suits kernel values that are dear or share no short cut.

Each round takes the worst violators and the free variables, improves them by SMO, and brings Kβ up to date with the rows
of those that moved. Where many variables are free because K is nearly diagonal, this reaches full precision in a few
passes over K. Where few are free they all fit in one block, and the active-set method finishes. It gives up once it has
done as much work as solving for all the free variables at once would take. It proves nothing: the caller checks.
"""

from collections.abc import Generator
from typing import Any

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import EPS, Array
from kernel_explorer.solvers.qp.active_set import _pivot
from kernel_explorer.solvers.qp.kkt import find_violations
from kernel_explorer.solvers.qp.program import SUBPROBLEM, QuadraticProgram
from kernel_explorer.solvers.qp.smo import _steps
from kernel_explorer.solvers.rows import BATCH, ROWS, KernelRows, add_rows, gather
from kernel_explorer.solvers.solution import GAP, SLACK

# The compiled loops take a program as its targets, lower and upper bounds, groups, number of groups, and signs.
PROGRAM = "Tuple((f8[::1], f8[::1], f8[::1], i8[::1], i8, f8[::1]))"
FINISHED, PAUSED, NEEDS_ROWS, GAVE_UP = range(4)
LARGEST = 512  # variables in a block

SIZE, WORK, _PENDING, _ROUNDS, SLOTS = range(5)  # the slots of `state`
_BINS = 32


def as_arrays(p: QuadraticProgram) -> tuple[Any, ...]:
    return p.targets, p.lower, p.upper, p.groups, len(p.totals), np.ones(p.points) if p.signs is None else p.signs


def descend(rows: KernelRows, program: QuadraticProgram, x: Array, kernel_part: Array) -> Generator[None, None, None]:
    """Improve x in place, and keep `kernel_part`, which is Kβ, in step."""
    p, arrays = program, as_arrays(program)
    chosen, state = np.empty(LARGEST, np.int64), np.zeros(SLOTS, np.int64)
    while (news := rounds(rows.arrays, arrays, x, kernel_part, chosen, state, jit.allowance())) in (PAUSED, NEEDS_ROWS):
        yield
        if news == NEEDS_ROWS:
            free = ((x > p.lower) & (x < p.upper)).reshape(-1, p.points).any(axis=0)
            yield from rows.fetch(np.unique(chosen[: state[SIZE]] % p.points), 2 * free + (p.beta(x) != 0))
    descend.state = state


@jit.loop("f8[::1], f8[::1], b1[::1], i8[::1], i8, f8, i8, i8[::1], i8")
def _choose(
    r: Array,
    violations: Array,
    free: Array,
    groups: Array,
    kinds: int,
    worst: float,
    batch: int,
    chosen: Array,
    last: int,
) -> int:
    """Put the next block in `chosen`, in ascending order, and return its size.

    It has about `batch` of the worst violators, shared among the groups and the two directions. The free variables join
    them if they all fit, and otherwise those of the `last` block do.
    """
    m, free_count = len(r), free.sum()
    if m <= 64:
        for v in range(m):
            chosen[v] = v
        return m
    all_fit = free_count + batch <= len(chosen)
    bins, counts = np.empty(m, np.uint8), np.zeros(4 * _BINS, np.int64)
    for v in range(m):  # each kind of violator is sorted into bins by size. Bin 0 holds those that are not wanted.
        size = min(np.int32(np.ceil(np.sqrt(violations[v] / worst) * (_BINS - 1))), _BINS - 1)
        bins[v] = 0 if (size == 0) | (free[v] & all_fit) else (2 * groups[v] + (r[v] > 0)) * _BINS + size
    for v in range(m):
        if bins[v]:
            counts[bins[v]] += 1
    spacing, due = np.zeros(4 * _BINS), np.zeros(4 * _BINS)  # the share of each bin that is taken
    for kind in range(kinds):
        room = batch // kinds
        for place in range((kind + 1) * _BINS - 1, kind * _BINS, -1):
            taken = min(room, counts[place])
            spacing[place], due[place], room = taken / max(counts[place], 1), 0.5, room - taken
    marked, size = np.zeros(m, np.bool_), 0
    for v in range(m):
        if spacing[bins[v]] > 0:
            due[bins[v]] += spacing[bins[v]]
            if due[bins[v]] >= 1:
                due[bins[v]] -= 1
                marked[v], size = True, size + 1
    for i in range(0 if all_fit else last):
        v = chosen[(i * 7919) % last]
        if free[v] and not marked[v] and size < batch + batch // 2:
            marked[v], size = True, size + 1
    size = 0
    for v in range(m):
        if marked[v] | (free[v] & all_fit):
            chosen[size], size = v, size + 1
    return size


KEEP = 2


@jit.loop(f"{SUBPROBLEM}, b1, f8, f8, f8, i8[::1]")
def _improve(block: tuple[Any, ...], whole: bool, worst: float, goal: float, unit: float, state: Array) -> int:
    """SMO and, if the block has all the free variables and pivots would be quicker, pivots. Returns the work done."""
    _, x, _, _, lower, upper, _, _, _ = block
    size, pair = len(x), np.zeros(2, np.int64)
    close = whole and worst < CLOSE * unit
    tolerance = max(goal, worst * (1e-3 if close else INNER))
    if not whole:
        return 4 * size * _steps(block, tolerance, 2 * size, pair)
    free = ((x > lower) & (x < upper)).sum()
    allowed = size + free * free // 50 + free**3 // (25 * size)
    steps = 0 if close and free <= 40 else _steps(block, tolerance, allowed, pair)
    if steps < allowed and not (close and free <= 40):
        return 4 * size * steps
    frame = np.empty((size, size)), np.empty((size, 0)), np.empty(size), np.empty(size, np.int64), np.full(2, -1)
    _, work = _pivot(block, frame, np.zeros(6, np.int64), goal / 100 if close else tolerance / 4, 4e7)
    return 4 * size * steps + int(work)


CLOSE, INNER = 0.1, 0.2


@jit.loop(f"{ROWS}, {PROGRAM}, f8[::1], f8[::1], i8[::1], i8[::1], f8")
def rounds(
    held: tuple[Any, ...],
    program: tuple[Any, ...],
    x: Array,
    kernel_part: Array,
    chosen: Array,
    state: Array,
    allowance: float,
) -> int:
    """Work until there is news: FINISHED, PAUSED, NEEDS_ROWS (those of `chosen`) or GAVE_UP."""
    targets, lower, upper, groups, group_count, signs = program
    n, m, started = len(kernel_part), len(x), state[WORK]
    r, violations, free, lost = np.empty(m), np.empty(m), np.empty(m, np.bool_), np.zeros(n)
    spread = max(targets.max(), -targets.min())
    while state[WORK] - started < allowance:
        for half in range(0, m, n):
            rs, ts = r[half:], targets[half:]
            for i in range(n):
                rs[i] = ts[i] - signs[i] * kernel_part[i]
        free_count, used, objective, leeway = _survey(program, x, r, free)
        levels = np.zeros(2)
        worst = find_violations(x, r, lower, upper, groups, group_count, levels, violations)
        unit = spread if spread else abs(levels[0] - levels[1])
        goal = max(min(SLACK / 4 * unit, GAP / 4 * abs(objective) / (leeway + 1e-300)), 16 * EPS * unit)
        if not worst > goal:
            return FINISHED
        if not state[_PENDING]:
            if state[WORK] > free_count**3 // DIRECT + PASSES * n * used + 2_000_000:
                return GAVE_UP
            batch = min(max(128, n // 32), BATCH, LEAST + used // 2)
            kinds = 2 * max(group_count, 1)
            state[SIZE] = _choose(r, violations, free, groups, kinds, worst, batch, chosen, state[SIZE])
        block = chosen[: state[SIZE]]
        points, size = block % n, len(block)
        state[_PENDING] = (held[2][points] < 0).any()
        if state[_PENDING]:
            return NEEDS_ROWS
        K = np.empty((size, size))
        gather(held, points, points, K)
        for i in range(size if signs.min() < 0 else 0):
            for j in range(size):
                K[i, j] *= signs[points[i]] * signs[points[j]]
        moved = x[block]
        subproblem = (
            K,
            moved,
            r[block],
            targets[block],
            lower[block],
            upper[block],
            groups[block],
            group_count,
            np.zeros(0),
        )
        whole = free[block].sum() == free_count
        worst = worst if size < m else 0.0
        state[WORK] += 30 * m + 3 * size * size + _improve(subproblem, whole, worst, goal, unit, state)
        changed = 0
        coef = np.empty(size)
        for i in range(size):
            points[changed], coef[changed] = points[i], (moved[i] - x[block[i]]) * signs[points[i]]
            changed, x[block[i]] = changed + (coef[changed] != 0), moved[i]
        if not changed:
            return GAVE_UP
        add_rows(held, points[:changed], coef[:changed], kernel_part, lost)
        state[WORK] += held[3][points[:changed]].sum()
        state[_ROUNDS] += 1
    return PAUSED


DIRECT, PASSES, LEAST = 8, 12, 32


@jit.reduction
def _survey(program: tuple[Any, ...], x: Array, r: Array, free: Array) -> tuple[int, int, float, float]:
    """Mark the free variables. Returns their number, that of all but the zeros, the objective, and the free ones' room."""
    targets, lower, upper, _, _, _ = program
    free_count, used, objective, leeway = 0, 0, 0.0, 0.0
    for v in range(len(x)):
        inside = (x[v] > lower[v]) & (x[v] < upper[v])
        free[v] = inside
        free_count += inside
        used += x[v] != 0
        objective += x[v] * (targets[v] + r[v]) / 2
        leeway += upper[v] - lower[v] if inside else 0.0
    return free_count, used, objective, leeway
