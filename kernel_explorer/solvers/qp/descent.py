"""Many small blocks in one compiled loop, on kept rows of K. It suits kernel values that have no short cut.

Each round takes the worst violators and the free variables, improves them by SMO, and brings Kβ up to date with the
rows of those that moved. Where many variables are free because K is nearly diagonal, this reaches full precision in a
few passes over K. Where few are free they all fit in one block, and the active-set method finishes. It gives up once it
has done as much work as solving for all the free variables at once would take. It proves nothing: the caller checks.
"""

from collections.abc import Generator
from typing import Any

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import EPS, Array
from kernel_explorer.solvers.qp.active_set import _pivot
from kernel_explorer.solvers.qp.kkt import find_violations
from kernel_explorer.solvers.qp.program import QuadraticProgram
from kernel_explorer.solvers.qp.quick_smo import LARGEST, MOST_GAIN, quick_steps
from kernel_explorer.solvers.rows import BATCH, ROWS, KernelRows, add_rows, gather
from kernel_explorer.solvers.solution import GAP, SLACK

# The compiled loops take a program as its targets, lower and upper bounds, groups, number of groups, and signs.
PROGRAM = "Tuple((f8[::1], f8[::1], f8[::1], i8[::1], i8, f8[::1]))"
FINISHED, PAUSED, NEEDS_ROWS, GAVE_UP = range(4)
SIZE, WORK, _STAGE, _WAIT, _SLOW, _CROWDED, _CRAMPED, SLOTS = range(8)  # the slots of `state`

_CHOOSING, _ROUGH, _FINAL = range(3)
_BINS = 32
_CLOSE = 0.03  # of the margin's height. Once no violation is larger, few variables will still change their roles.
_FEW, _MOST_PIVOTED = 30, 300  # free variables


def as_arrays(p: QuadraticProgram) -> tuple[Any, ...]:
    return p.targets, p.lower, p.upper, p.groups, len(p.totals), np.ones(p.points) if p.signs is None else p.signs


def descend(rows: KernelRows, program: QuadraticProgram, x: Array, kernel_part: Array) -> Generator[None, None, None]:
    """Improve x in place, and keep `kernel_part`, which is Kβ, in step."""
    p, arrays = program, as_arrays(program)
    chosen, state = np.empty(min(len(x), LARGEST) + 1, np.int64), np.zeros(SLOTS, np.int64)
    while True:
        state[_CRAMPED] = 0 if rows.fits else max(LARGEST - rows.room, 0)  # by how much a block must be smaller
        news = rounds(rows.arrays, arrays, x, kernel_part, chosen, state, jit.allowance())
        if news not in (PAUSED, NEEDS_ROWS):
            return
        yield
        if news == NEEDS_ROWS:
            wanted = np.zeros(p.points, bool)
            wanted[chosen[: state[SIZE]] % p.points] = True
            if state[_CROWDED] and rows.fits:
                wanted[:] = True
            free = ((x > p.lower) & (x < p.upper)).reshape(-1, p.points).any(axis=0)
            yield from rows.fetch(wanted.nonzero()[0], 2 * free + (p.beta(x) != 0))


@jit.reduction
def _survey(program: tuple[Any, ...], x: Array, r: Array, free: Array) -> tuple[int, int, float, float]:
    """Mark the free variables. Returns how many are free and not zero, the objective, and the free ones' room."""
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


@jit.loop("f8[::1], f8[::1], b1[::1], i8[::1], i8, f8, i8, i8[::1], i8")
def _rough_block(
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
    """Put in `chosen` about `batch` of the worst violators, and some free variables of the `last` block.

    The violators are shared equally among the groups and the two directions, and equal ones are spread over the
    points. Returns the size of the block.
    """
    m, bins, counts = len(r), np.empty(len(r), np.uint8), np.zeros(4 * _BINS, np.int64)
    for v in range(m):  # by kind and size. Bin 0 is for those that meet their conditions.
        size = min(np.int32(np.ceil(np.sqrt(np.float32(violations[v] / worst)) * (_BINS - 1))), _BINS - 1)
        bins[v] = (2 * groups[v] + (r[v] > 0)) * _BINS + size if size else 0
    for v in range(m):
        counts[bins[v]] += 1
    shares, due = np.zeros(4 * _BINS), np.full(4 * _BINS, 0.5)
    for kind in range(kinds):
        room = batch // kinds
        for place in range((kind + 1) * _BINS - 1, kind * _BINS, -1):
            taken = min(room, counts[place])
            shares[place], room = taken / max(counts[place], 1), room - taken
    marked, size = np.zeros(m, np.bool_), 0
    for i in range(last):
        v = chosen[i * 7_919 % last]
        if free[v] and size < batch // 2:
            marked[v], size = True, size + 1
    size = 0
    for v in range(m):
        if shares[bins[v]] > 0:
            due[bins[v]] += shares[bins[v]]
            marked[v] |= due[bins[v]] >= 1
            due[bins[v]] -= due[bins[v]] >= 1
        if marked[v]:
            chosen[size], size = v, size + 1
    return size


@jit.helper
def _final_block(r: Array, violations: Array, free: Array, near: float, chosen: Array) -> int:
    """The free variables, the violators and those near the margin. Returns their number, which may not all fit."""
    size = 0
    for v in range(len(r)):
        chosen[min(size, len(chosen) - 1)] = v
        size += free[v] | (violations[v] > 0) | (abs(r[v]) < near)
    return size


@jit.loop(f"{ROWS}, {PROGRAM}, f8[::1], f8[::1], f8[::1], i8[::1], f8")
def _conjugate_gradients(
    held: tuple[Any, ...], program: tuple[Any, ...], x: Array, kernel_part: Array, r: Array, face: Array, goal: float
) -> tuple[bool, int]:
    """Move all of `face` at once, for as long as that gains digits faster than SMO would, and no bound is in the way.

    Returns whether it got to the goal, and the work done.
    """
    _, lower, upper, groups, group_count, signs = program
    n, k, cost = len(kernel_part), len(face), 0
    points, left, direction, coef = np.empty(k, np.int64), np.empty(k), np.zeros(k), np.empty(k)
    for i in range(k):
        points[i], left[i] = face[i] % n, r[face[i]]
        cost += held[3][points[i]] * (1 + 5 * (held[3][points[i]] < n)) + 100
    before, first = np.inf, 0.0
    for step in range(200):
        sums, counts, length, largest = np.zeros(2), np.full(2, 1e-300), 0.0, 0.0
        for i in range(k if group_count else 0):
            sums[groups[face[i]]] += left[i]
            counts[groups[face[i]]] += 1
        for i in range(k):
            left[i] -= sums[groups[face[i]]] / counts[groups[face[i]]]
            length, largest = length + left[i] ** 2, max(largest, abs(left[i]))
        first = first or length
        if largest <= goal / 2 or (step - 2) * cost > 2 * k * k * np.log10(first / length) or step * cost > 2e8:
            return largest <= goal / 2, step * cost
        for i in range(k):
            direction[i] = left[i] + length / before * direction[i]
            coef[i] = direction[i] * signs[points[i]]
        image, curvature, reach, before = np.zeros(n), 0.0, np.inf, length
        add_rows(held, points, coef, image, np.zeros(n))
        for i in range(k):
            curvature += coef[i] * image[points[i]]
            if direction[i]:
                reach = min(reach, ((upper if direction[i] > 0 else lower)[face[i]] - x[face[i]]) / direction[i])
        share = min(length / curvature, reach) if curvature > 0 else 0.0
        for i in range(k):
            x[face[i]] = min(max(x[face[i]] + share * direction[i], lower[face[i]]), upper[face[i]])
            left[i] -= share * signs[points[i]] * image[points[i]]
        for j in range(n):
            kernel_part[j] += share * image[j]
        if not 0 < share < reach:
            break
    return False, (step + 1) * cost


@jit.loop(f"{ROWS}, {PROGRAM}, f8[::1], f8[::1], f8[::1], i8[::1], f8, f8, i8")
def _improve(
    held: tuple[Any, ...],
    program: tuple[Any, ...],
    x: Array,
    kernel_part: Array,
    r: Array,
    chosen: Array,
    worst: float,
    goal: float,
    steps: int,
) -> tuple[bool, int]:
    """Improve one block by steps of SMO or, given none, by pivots. Returns whether it met the goal, and the work."""
    targets, lower, upper, all_groups, group_count, signs = program
    n, size = len(kernel_part), len(chosen)
    table, points, groups = np.empty((7, size)), np.empty(size, np.int64), np.empty(size, np.int64)
    for i, v in enumerate(chosen):
        points[i], groups[i] = v - n * (v >= n), all_groups[v]
        table[0, i], table[1, i], table[2, i], table[3, i] = x[v], r[v], lower[v], upper[v]
        table[4, i], table[5, i], table[6, i] = signs[points[i]], held[5][points[i]], targets[v]
    if steps:
        taken = quick_steps(held, points, table, groups, group_count, worst, goal, steps)
        met, work = taken < steps, taken * (size + 150)
    else:
        K, R, nothing = np.empty((size, size)), np.empty((size, size)), np.empty((size, 0))
        gather(held, points, points, K)
        for i in range(size):
            for j in range(size):
                K[i, j] *= table[4, i] * table[4, j]
        block = K, table[0], table[1], table[6], table[2], table[3], groups, group_count, np.empty(0)
        frame = R, nothing, np.empty(size), np.empty(size, np.int64), np.full(2, -1)
        met, pivot_work = _pivot(block, frame, np.zeros(6, np.int64), goal / 100, 4e7)
        work = int(pivot_work)
    changed, coef = 0, table[1]
    for i, v in enumerate(chosen):
        points[changed], coef[changed] = points[i], (table[0, i] - x[v]) * table[4, i]
        changed, x[v] = changed + (coef[changed] != 0), table[0, i]
    add_rows(held, points[:changed], coef[:changed], kernel_part, np.zeros(n))
    return met, (work + changed * (n + 5 * size)) * (changed > 0)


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
    """Work until there is news: FINISHED, PAUSED, GAVE_UP, or NEEDS_ROWS, namely those of `chosen`."""
    targets, lower, upper, groups, group_count, signs = program
    n, m, started, spread = len(kernel_part), len(x), state[WORK], 0.0
    r, violations, free, face = np.empty(m), np.empty(m), np.empty(m, np.bool_), np.empty(m + 1, np.int64)
    for v in range(m):
        spread = max(spread, abs(targets[v]))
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
        if state[_STAGE] == _CHOOSING:
            if state[WORK] > free_count**3 // 8 + 40 * n * used + 10_000_000:
                return GAVE_UP
            size, whole = _final_block(r, violations, free, 0.0, face), _all_held(held, face[:0], n)
            if (
                size > 60
                and state[WORK] >= state[_WAIT]
                and _is_nearly_diagonal(held, face[:size])
                and _all_held(held, face[:size], n)
            ):
                arrived, work = _conjugate_gradients(held, program, x, kernel_part, r, face[:size], goal)
                state[WORK] += work + 1
                state[_WAIT] = 0 if arrived else state[WORK] + 2 * work + 1
                continue
            state[_CROWDED] = n // 10 < used and 0.7 * n < used + size - free_count
            settled = worst < _CLOSE * unit or (used > 0 and size - free_count <= 8 + used // 8)
            size = _final_block(r, violations, free, min(worst, 2 * _CLOSE * unit), face)
            if m <= 40 or (whole and m <= 1_200 and not settled):
                size, state[_STAGE] = _final_block(r, violations, free, np.inf, chosen), _FINAL if m <= 40 else _ROUGH
            elif settled and size < LARGEST - state[_CRAMPED]:
                size, state[_STAGE] = _final_block(r, violations, free, min(worst, 2 * _CLOSE * unit), chosen), _FINAL
            else:
                batch, kinds = min(max(128, n // 32), BATCH, 48 + used // 2), 2 * max(group_count, 1)
                size = _rough_block(r, violations, free, groups, kinds, worst, batch, chosen, state[SIZE])
                state[_STAGE] = _ROUGH
            state[SIZE] = size
        block = chosen[: state[SIZE]]
        if not _all_held(held, block, n):
            return NEEDS_ROWS
        if state[_STAGE] == _ROUGH:
            enough, steps = _CLOSE * unit if len(block) == m else worst / 5, 2 * len(block)
        elif free_count <= _FEW or state[_SLOW]:
            enough, steps = goal, 0
        else:  # as many steps as would cost half of what a direct solution does
            direct = free_count**3 // 4 + 100_000 if free_count <= _MOST_PIVOTED else free_count**3 // 16 + 5_000_000
            enough, steps = worst * MOST_GAIN, direct // (len(block) + 150)
        met, work = _improve(held, program, x, kernel_part, r, block, worst, max(goal, enough), steps)
        state[_SLOW] |= state[_STAGE] == _FINAL and not met
        if not work or (state[_SLOW] and free_count > _MOST_PIVOTED):
            return GAVE_UP
        state[WORK], state[_STAGE] = state[WORK] + work + 30 * m, _CHOOSING
    return PAUSED


@jit.helper
def _all_held(held: tuple[Any, ...], variables: Array, n: int) -> bool:
    """The rows of these variables or, given none, every row."""
    missing = 0
    for v in variables:
        missing += held[2][v - n * (v >= n)] < 0
    for i in range(0 if len(variables) else n):
        missing += held[2][i] < 0
    return missing == 0


@jit.reduction
def _is_nearly_diagonal(held: tuple[Any, ...], variables: Array) -> bool:
    """Whether, in a few of these variables' rows, all the values weigh no more than a few times the largest."""
    values, _, start, length, _, _ = held
    total = largest = 0.0
    for v in variables[:: 1 + len(variables) // 4]:
        point = v % len(start)
        for j in range(length[point] * (start[point] >= 0)):
            total += abs(values[start[point] + (held[4][j] if length[point] == len(start) else j)])
        largest += held[5][point] * (start[point] >= 0)
    return total < 4 * largest
