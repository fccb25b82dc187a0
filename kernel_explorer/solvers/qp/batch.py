"""Many small programs over the same K, such as the pairs of classes, solved and checked in one compiled loop.

They share K's rows, and none pays for a round trip to Python. A program that misses the tolerances, or whose rounding
error comes near them, is handed back unconverged, for the general solver to finish.
"""

from collections.abc import Generator
from functools import partial
from typing import Any

import numpy as np

from kernel_explorer import jit, parallel
from kernel_explorer.arrays import EPS, Array
from kernel_explorer.solvers.gram import Gram
from kernel_explorer.solvers.qp.descent import (
    NEEDS_ROWS,
    PAUSED,
    PROGRAM,
    SIZE,
    SLOTS,
    WORK,
    as_arrays,
    rounds,
)
from kernel_explorer.solvers.qp.kkt import worst_and_gap
from kernel_explorer.solvers.qp.program import QuadraticProgram, shift_free, snap
from kernel_explorer.solvers.qp.quick_smo import LARGEST
from kernel_explorer.solvers.rows import BUDGET, ROWS, add_rows
from kernel_explorer.solvers.solution import Solution, Status, within_tolerances

_NEW, _RUNNING, _DONE = range(3)  # a program's stage
_THREADS = 4  # pieces into which the programs are dealt


def suits_one_loop(gram: Gram, count: int, variables: int, warm: bool) -> bool:
    """K must fit in memory. Large programs in few dimensions, and a lone one in the plane, have quicker ways."""
    if not (jit.ready() and len(gram) ** 2 <= BUDGET - gram.data_size):
        return False
    if count == 1:
        return len(gram) <= 600 and gram.items.shape[1:] not in ((1,), (2,))
    few_features = gram.features is not None and gram.features.shape[1] <= 20  # then SMO crawls at large C
    largest = 150 if few_features and not warm else 1_200
    return variables / count <= largest or (gram.features is None and gram.items.shape[1:] >= (16,) and count > 2)


def solve_many(
    gram: Gram, points: Array, ends: Array, joined: QuadraticProgram, x: Array
) -> Generator[None, None, list[Solution]]:
    """`joined` has the programs end to end, with one variable for each of `points`; program i ends at `ends[i + 1]`.

    Each has the one total of 0, or none. `x` is where to start.
    """
    count, sizes = len(ends) - 1, np.diff(ends)
    kernel_part, results, wanted = np.zeros(len(x)), np.zeros((count, 6)), np.zeros(len(gram), bool)
    stages, states = np.full(count, _NEW), np.zeros((count, SLOTS), np.int64)
    chosen = np.empty((count, min(sizes.max(), LARGEST) + 1), np.int64)
    progress = x, kernel_part, stages, states, chosen, results, wanted
    with gram.keeping_rows(sparse=False) as rows:
        wanted[points[x != 0]] = True
        wanted |= not x.any() and (len(gram) < 2_500 or gram.value_cost > 1.5)
        while len(unfinished := np.flatnonzero(stages != _DONE)):
            wanted |= 2 * np.count_nonzero(wanted) > len(gram)  # symmetry halves the cost of them all
            yield from rows.fetch(wanted.nonzero()[0])
            cost = 2 * float(sizes[unfinished] @ sizes[unfinished])
            work = partial(
                _advance, rows.arrays, as_arrays(joined), points, ends, gram.norms, progress, jit.allowance()
            )
            pieces = _THREADS if cost > parallel.WORTHWHILE else 1
            parallel.each(work, [unfinished[i::pieces].copy() for i in range(pieces)], cost)
            yield
    intercepts, _, _, gaps, worst, noises = results.T
    variations = np.maximum.reduceat(kernel_part, ends[:-1]) - np.minimum.reduceat(kernel_part, ends[:-1])
    units = np.minimum(float(np.abs(joined.targets).max()), variations)
    proved = within_tolerances(worst + 4 * noises, gaps, units).tolist()
    values, bound, found = kernel_part + np.repeat(intercepts, sizes), joined.at_far_bound(x), []
    for index, (b, norm_squared, objective, gap, _, noise) in enumerate(results.tolist()):
        at, multipliers = slice(ends[index], ends[index + 1]), (b,) * len(joined.totals)
        status: Status = "optimal" if proved[index] else "unconverged"
        found.append(
            Solution(x[at], b, values[at], norm_squared, status, objective, gap, None, bound[at], multipliers, noise)
        )
    return found


@jit.loop(f"{ROWS}, f8[::1], f8[::1]")
def _afresh(held: tuple[Any, ...], x: Array, out: Array) -> None:
    """out = Kx. The rows of all the support vectors are held."""
    support, coef, count = np.empty(len(x), np.int64), np.empty(len(x)), 0
    for i in range(len(x)):
        support[count], coef[count], out[i] = i, x[i], 0.0
        count += x[i] != 0
    add_rows(held, support[:count], coef[:count], out, np.zeros(len(x)))


@jit.loop(f"{PROGRAM}, i8[::1], f8[::1], f8[::1], f8[::1], f8[::1]")
def _check(program: tuple[Any, ...], points: Array, norms: Array, x: Array, kernel_part: Array, result: Array) -> None:
    """Note b, ‖w‖², the objective, the relative gap, the worst violation, and the rounding error of f."""
    targets, lower, upper, groups, group_count, _ = program
    r, b = np.empty(len(x)), np.zeros(2)
    linear = norm_squared = terms = longest = size = 0.0
    for i in range(len(x)):
        r[i] = targets[i] - kernel_part[i]
        linear, norm_squared = linear + targets[i] * x[i], norm_squared + x[i] * kernel_part[i]
        terms, longest = terms + (x[i] * norms[points[i]]) ** 2, max(longest, norms[points[i]])
        size = max(size, abs(targets[i]) + abs(kernel_part[i]))
    worst, gap = worst_and_gap(x, r, targets, lower, upper, groups, group_count, norm_squared, b, np.empty(len(x)))
    objective = linear - norm_squared / 2
    result[0], result[1], result[2], result[3] = b[0], norm_squared, objective, gap / max(abs(objective), 1e-300)
    result[4], result[5] = worst, 4 * EPS * size + 2 * EPS * longest * np.sqrt(terms)


_PROGRESS = "Tuple((f8[::1], f8[::1], i8[::1], i8[:, ::1], i8[:, ::1], f8[:, ::1], b1[::1]))"


@jit.loop(f"{ROWS}, {PROGRAM}, i8[::1], i8[::1], f8[::1], {_PROGRESS}, f8, i8[::1]")
def _advance(
    shared: tuple[Any, ...],
    joined: tuple[Any, ...],
    all_points: Array,
    ends: Array,
    norms: Array,
    progress: tuple[Array, ...],
    allowance: float,
    programs: Array,
) -> None:
    """Take each of these programs as far as the rows that are held, and the allowance, let it go."""
    all_x, all_kernel_part, stages, states, all_chosen, results, wanted = progress
    for k in programs:
        if allowance <= 0:
            return
        at, state, chosen = slice(ends[k], ends[k + 1]), states[k], all_chosen[k]
        program = joined[0][at], joined[1][at], joined[2][at], joined[3][at], joined[4], joined[5][at]
        _, lower, upper, groups, group_count, _ = program
        points, x, kernel_part = all_points[at], all_x[at], all_kernel_part[at]
        starts, diagonal, before = np.empty(len(x), np.int64), np.empty(len(x)), state[WORK]
        for i, point in enumerate(points):
            starts[i], diagonal[i] = shared[2][point], shared[5][point]
        own = shared[0], shared[1], starts, np.full(len(x), len(x)), points, diagonal
        if stages[k] == _NEW:
            if group_count and not shift_free(x, lower, upper, groups, 0, 0.0):
                x[:] = 0.0
            stages[k] = _RUNNING
            _afresh(own, x, kernel_part)
        news = rounds(own, program, x, kernel_part, chosen, state, allowance)
        for i in chosen[: state[SIZE] * (news == NEEDS_ROWS)]:
            wanted[points[i]] = True
        allowance -= state[WORK] - before
        if news not in (NEEDS_ROWS, PAUSED):
            snap(x, lower, upper, np.sqrt(np.abs(diagonal)), 0.0)
            stages[k], balanced = _DONE, not group_count or shift_free(x, lower, upper, groups, 0, 0.0)
            _afresh(own, x, kernel_part)
            _check(program, points, norms, x, kernel_part, results[k])
            results[k, 4] += 0.0 if balanced else np.inf
