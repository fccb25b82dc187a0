"""Many small blocks in one compiled loop, on kept rows of K. It suits kernel values that have no short cut.

Each round takes the worst violators and the free variables, improves them by SMO, and brings Kβ up to date with the
rows of those that moved. Where many variables are free because K is nearly diagonal, this reaches full precision in a
few passes over K. Where few are free they all fit in one block, and the active-set method finishes. It gives up once it
has done as much work as solving for all the free variables at once would take. It proves nothing: the caller checks.
"""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import EPS, Array
from kernel_explorer.solvers.fast.active_set import STATE_SLOTS, Pivoting, pivot
from kernel_explorer.solvers.fast.passes import find_violations
from kernel_explorer.solvers.fast.quick_smo import LARGEST, MOST_GAIN, QuickBlock, quick_steps
from kernel_explorer.solvers.fast.rows import BATCH, HeldRows, KernelRows, add_rows, gather, keeping_rows
from kernel_explorer.solvers.fast.working_set import solve_in_blocks
from kernel_explorer.solvers.gram import Gram
from kernel_explorer.solvers.iterate import Iterate
from kernel_explorer.solvers.program import ProgramArrays, QuadraticProgram, Subproblem
from kernel_explorer.solvers.solution import GAP, SLACK, Solving, WarmStart, pausing

FINISHED, PAUSED, NEEDS_ROWS, GAVE_UP = range(4)

# The slots of `state`:
SIZE = 0  # of the block
WORK = 1  # done so far
_STAGE = 2
_NEXT_GRADIENTS = 3  # the work after which conjugate gradients are worth trying again
_SMO_FAILED = 4  # on a final block
_WANTS_ALL_ROWS = 5  # since most points are in use
_ROWS_SHORT = 6  # by how many rows the memory falls short of the largest block
DEAR_ROWS = 7  # a row serves no other program, so blocks start small
SLOTS = 8

_CHOOSING, _ROUGH, _FINAL = range(3)  # the stages
_BINS = 32
_CLOSE = 0.03  # of the margin's height. Once no violation is larger, few variables will still change their roles.
_FEW, _MOST_PIVOTED = 30, 300  # free variables


def solve_by_descent(gram: Gram, program: QuadraticProgram, start: WarmStart | None) -> Solving:
    """If the check fails after the descent, the working sets go on from there."""
    now = Iterate(gram, program)
    distance = now.start_from(start)
    yield now.snapshot
    with keeping_rows(gram) as rows:
        beta = program.beta(now.x)
        if np.count_nonzero(beta) <= rows.room:
            yield from pausing(rows.fetch(np.flatnonzero((beta != 0) | (len(beta) <= 600))), now.snapshot)
        now.kernel_part = gram.product(beta)
        for _ in range(3):  # each check corrects what rough rows left out
            yield from pausing(descend(rows, program, now.x, now.kernel_part), now.snapshot)
            now.settle(distance)
            solution, _ = now.check(afresh=True)
            if solution.status == "optimal" or solution.objective > program.ceiling:
                return solution.changed(route="descent")
            if not rows.rough.any():
                break
        assert solution.bound is not None
        reached = WarmStart(solution.beta, solution.values, solution.bound)
        return replace((yield from solve_in_blocks(gram, program, reached, "blocks")), route="descent")


def descend(rows: KernelRows, program: QuadraticProgram, x: Array, kernel_part: Array) -> Generator[None, None, None]:
    """Improve x in place, and keep `kernel_part`, which is Kβ, in step."""
    p, signs = program, np.ones(program.points) if program.signs is None else program.signs
    chosen, state = np.empty(min(len(x), LARGEST) + 1, np.int64), np.zeros(SLOTS, np.int64)
    while True:
        state[_ROWS_SHORT] = 0 if rows.fits else max(LARGEST - rows.room, 0)
        news = rounds(rows.arrays, p.arrays, signs, x, kernel_part, chosen, state, jit.allowance())
        if news not in (PAUSED, NEEDS_ROWS):
            return
        yield
        if news == NEEDS_ROWS:
            wanted = np.zeros(p.points, bool)
            wanted[chosen[: state[SIZE]] % p.points] = True
            if state[_WANTS_ALL_ROWS] and rows.fits:
                wanted[:] = True
            free = ((x > p.lower) & (x < p.upper)).reshape(-1, p.points).any(axis=0)
            yield from rows.fetch(wanted.nonzero()[0], 2 * free + (p.beta(x) != 0))


@jit.reduction
def _survey(program: ProgramArrays, x: Array, r: Array, free: Array) -> tuple[int, int, float, float]:
    """Mark the free variables. Returns how many are free and not zero, the objective, and the free ones' room."""
    targets, lower, upper = program.targets, program.lower, program.upper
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


@jit.loop("HeldRows, ProgramArrays, f8[::1], f8[::1], f8[::1], f8[::1], i8[::1], f8")
def _conjugate_gradients(
    held: HeldRows,
    program: ProgramArrays,
    signs: Array,
    x: Array,
    kernel_part: Array,
    r: Array,
    face: Array,
    goal: float,
) -> tuple[bool, int]:
    """Move all of `face` at once, for as long as that gains digits faster than SMO would, and no bound is in the way.

    Returns whether it got to the goal, and the work done.
    """
    _, lower, upper, groups, group_count = program
    n, k, cost = len(kernel_part), len(face), 0
    points, left, direction, coef = np.empty(k, np.int64), np.empty(k), np.zeros(k), np.empty(k)
    for i in range(k):
        points[i], left[i] = face[i] % n, r[face[i]]
        entries = held.length[points[i]]
        cost += (entries if entries == n else 6 * entries) + 100  # those of a sparse row take longer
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


@jit.loop("HeldRows, ProgramArrays, f8[::1], f8[::1], f8[::1], f8[::1], i8[::1], f8, f8, i8")
def _improve(
    held: HeldRows,
    program: ProgramArrays,
    signs: Array,
    x: Array,
    kernel_part: Array,
    r: Array,
    chosen: Array,
    worst: float,
    goal: float,
    steps: int,
) -> tuple[bool, int]:
    """Improve one block by steps of SMO or, given none, by pivots. Returns whether it met the goal, and the work."""
    n, size = len(kernel_part), len(chosen)
    points, groups = np.empty(size, np.int64), np.empty(size, np.int64)
    new_x, residuals, lower, upper = np.empty(size), np.empty(size), np.empty(size), np.empty(size)
    own_signs, diagonal, targets = np.empty(size), np.empty(size), np.empty(size)
    for i, v in enumerate(chosen):
        points[i], groups[i] = _point_of(v, n), program.groups[v]
        new_x[i], residuals[i], lower[i], upper[i] = x[v], r[v], program.lower[v], program.upper[v]
        own_signs[i], diagonal[i], targets[i] = signs[points[i]], held.diagonal[points[i]], program.targets[v]
    if steps:
        block = QuickBlock(points, groups, new_x, residuals, lower, upper, own_signs, diagonal)
        taken = quick_steps(held, block, program.group_count, worst, goal, steps)
        met, work = taken < steps, taken * (size + 150)
    else:
        K, R, no_frame = np.empty((size, size)), np.empty((size, size)), np.empty((size, 0))
        gather(held, points, points, K)
        for i in range(size):
            for j in range(size):
                K[i, j] *= own_signs[i] * own_signs[j]
        exact = Subproblem(K, new_x, residuals, targets, lower, upper, groups, program.group_count, np.empty(0))
        state = np.zeros(STATE_SLOTS, np.int64)
        frame = Pivoting(R, no_frame, np.empty(size), np.empty(size, np.int64), np.full(2, -1), state)
        met, pivot_work = pivot(exact, frame, goal / 100, 4e7)
        work = int(pivot_work)
    changed, coef = 0, residuals  # whose memory is free again
    for i, v in enumerate(chosen):
        points[changed], coef[changed] = points[i], (new_x[i] - x[v]) * own_signs[i]
        changed, x[v] = changed + (coef[changed] != 0), new_x[i]
    add_rows(held, points[:changed], coef[:changed], kernel_part, np.zeros(n))
    return met, work + changed * (n + 5 * size) if changed else 0


@jit.helper
def _find_residuals(targets: Array, signs: Array, kernel_part: Array, r: Array) -> None:
    for half in range(0, len(r), len(kernel_part)):  # SVR has two variables for each point
        own_r, own_targets = r[half:], targets[half:]
        for i in range(len(kernel_part)):
            own_r[i] = own_targets[i] - signs[i] * kernel_part[i]


@jit.helper
def _effort(state: Array, whole: bool, free_count: int, worst: float, unit: float) -> tuple[float, int]:
    """The violation at which to stop work on the block, and the steps of SMO to give it. None means pivots."""
    if state[_STAGE] == _ROUGH:
        return _CLOSE * unit if whole else worst / 5, 2 * state[SIZE]
    if free_count <= _FEW or state[_SMO_FAILED]:
        return 0.0, 0
    # As many steps as would cost half of what a direct solution does.
    direct = free_count**3 // 4 + 100_000 if free_count <= _MOST_PIVOTED else free_count**3 // 16 + 5_000_000
    return worst * MOST_GAIN, direct // (state[SIZE] + 150)


@jit.loop("HeldRows, ProgramArrays, f8[::1], f8[::1], f8[::1], i8[::1], i8[::1], f8")
def rounds(
    held: HeldRows,
    program: ProgramArrays,
    signs: Array,
    x: Array,
    kernel_part: Array,
    chosen: Array,
    state: Array,
    allowance: float,
) -> int:
    """Work until there is news: FINISHED, PAUSED, GAVE_UP, or NEEDS_ROWS, namely those of `chosen`."""
    n, m, started, spread = len(kernel_part), len(x), state[WORK], 0.0
    r, violations, free, face = np.empty(m), np.empty(m), np.empty(m, np.bool_), np.empty(m + 1, np.int64)
    for target in program.targets:
        spread = max(spread, abs(target))
    while state[WORK] - started < allowance:
        _find_residuals(program.targets, signs, kernel_part, r)
        free_count, used, objective, leeway = _survey(program, x, r, free)
        levels = np.zeros(2)
        worst = find_violations(program, x, r, levels, violations)
        unit = spread if spread else abs(levels[0] - levels[1])
        goal = max(min(SLACK / 4 * unit, GAP / 4 * abs(objective) / (leeway + 1e-300)), 16 * EPS * unit)
        if not worst > goal:
            return FINISHED
        if state[_STAGE] == _CHOOSING:
            if state[WORK] > free_count**3 // 8 + 40 * n * used + 10_000_000:
                return GAVE_UP
            size, whole = _final_block(r, violations, free, 0.0, face), _all_held(held, face[:0], n)
            due = size > 60 and state[WORK] >= state[_NEXT_GRADIENTS]
            if due and _is_nearly_diagonal(held, face[:size]) and _all_held(held, face[:size], n):
                arrived, work = _conjugate_gradients(held, program, signs, x, kernel_part, r, face[:size], goal)
                state[WORK] += work + 1
                state[_NEXT_GRADIENTS] = 0 if arrived else state[WORK] + 2 * work + 1
                continue
            state[_WANTS_ALL_ROWS] = n // 10 < used and 0.7 * n < used + size - free_count
            settled = worst < _CLOSE * unit or (used > 0 and size - free_count <= 8 + used // 8)
            size = _final_block(r, violations, free, min(worst, 2 * _CLOSE * unit), face)
            if m <= 40 or (whole and m <= 1_200 and not settled):
                size, state[_STAGE] = _final_block(r, violations, free, np.inf, chosen), _FINAL if m <= 40 else _ROUGH
            elif settled and size < LARGEST - state[_ROWS_SHORT]:
                size, state[_STAGE] = _final_block(r, violations, free, min(worst, 2 * _CLOSE * unit), chosen), _FINAL
            else:
                batch = min(max(128, n // 32), BATCH, (12 if state[DEAR_ROWS] else 48) + used // 2)
                kinds = 2 * max(program.group_count, 1)
                size = _rough_block(r, violations, free, program.groups, kinds, worst, batch, chosen, state[SIZE])
                state[_STAGE] = _ROUGH
            state[SIZE] = size
        block = chosen[: state[SIZE]]
        if not _all_held(held, block, n):
            return NEEDS_ROWS
        enough, steps = _effort(state, len(block) == m, free_count, worst, unit)
        met, work = _improve(held, program, signs, x, kernel_part, r, block, worst, max(goal, enough), steps)
        state[_SMO_FAILED] |= state[_STAGE] == _FINAL and not met
        if not work or (state[_SMO_FAILED] and free_count > _MOST_PIVOTED):
            return GAVE_UP
        state[WORK], state[_STAGE] = state[WORK] + work + 30 * m, _CHOOSING
    return PAUSED


@jit.helper
def _point_of(variable: int, n: int) -> int:
    return variable - n if variable >= n else variable


@jit.helper
def _all_held(held: HeldRows, variables: Array, n: int) -> bool:
    """The rows of these variables or, given none, every row."""
    missing = 0
    for v in variables:
        missing += held.start[_point_of(v, n)] < 0
    for i in range(0 if len(variables) else n):
        missing += held.start[i] < 0
    return missing == 0


@jit.reduction
def _is_nearly_diagonal(held: HeldRows, variables: Array) -> bool:
    """Whether, in a few of these variables' rows, all the values weigh no more than a few times the largest."""
    values, start, length = held.values, held.start, held.length
    total = largest = 0.0
    for v in variables[:: 1 + len(variables) // 4]:
        point = v % len(start)
        if start[point] >= 0:
            for j in range(length[point]):
                total += abs(values[start[point] + (held.columns[j] if length[point] == len(start) else j)])
            largest += held.diagonal[point]
    return total < 4 * largest
