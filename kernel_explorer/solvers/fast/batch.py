"""Many small programs over the same K, such as the pairs of classes, solved and checked in one compiled loop.

They share K's rows, and none pays for a round trip to Python. A program that misses the tolerances, or whose rounding
error comes near them, is handed back unconverged, for the general solver to finish.
"""

from collections.abc import Generator
from functools import partial
from typing import Annotated, NamedTuple

import numpy as np

from kernel_explorer import jit, parallel
from kernel_explorer.arrays import EPS, Array
from kernel_explorer.solvers.fast.descent import NEEDS_ROWS, PAUSED, SIZE, SLOTS, WORK, rounds
from kernel_explorer.solvers.fast.passes import shift_free, snap, worst_and_gap
from kernel_explorer.solvers.fast.quick_smo import LARGEST
from kernel_explorer.solvers.fast.rows import HeldRows, add_rows, keeping_rows
from kernel_explorer.solvers.gram import Gram
from kernel_explorer.solvers.program import ProgramArrays, QuadraticProgram
from kernel_explorer.solvers.solution import Solutions, within_tolerances

_NEW, _RUNNING, _DONE = range(3)  # a program's stage
_THREADS = 4  # pieces into which the programs are dealt


@jit.record
class BatchProgress(NamedTuple):
    x: jit.Floats  # of all the programs, end to end
    kernel_part: jit.Floats
    stages: jit.Integers  # of each program
    states: Annotated[Array, "i8[:, ::1]"]  # of each program's descent
    chosen: Annotated[Array, "i8[:, ::1]"]  # each program's block
    wanted: jit.Flags  # the rows of K that some program waits for


@jit.record
class BatchResults(NamedTuple):
    """For each program."""

    intercepts: jit.Floats
    norms_squared: jit.Floats
    objectives: jit.Floats
    gaps: jit.Floats  # relative
    worst_violations: jit.Floats
    noises: jit.Floats  # the rounding error of f


def solve_many(
    gram: Gram, points: Array, ends: Array, joined: QuadraticProgram, x: Array
) -> Generator[None, None, Solutions]:
    """`joined` has the programs end to end, with one variable for each of `points`; program i ends at `ends[i + 1]`.

    Each has the one total of 0, or none. `x` is where to start.
    """
    count, sizes = len(ends) - 1, np.diff(ends)
    kernel_part, wanted, stages = np.zeros(len(x)), np.zeros(len(gram), bool), np.full(count, _NEW)
    chosen = np.empty((count, min(sizes.max(), LARGEST) + 1), np.int64)
    progress = BatchProgress(x, kernel_part, stages, np.zeros((count, SLOTS), np.int64), chosen, wanted)
    results = BatchResults(*np.zeros((len(BatchResults._fields), count)))
    with keeping_rows(gram, sparse=False) as rows:
        wanted[points[x != 0]] = True
        wanted |= not x.any() and (len(gram) < 2_500 or gram.value_cost > 1.5)
        work = partial(
            _advance, rows.arrays, joined.arrays, points, ends, gram.norms, progress, results, jit.allowance()
        )
        while len(unfinished := np.flatnonzero(stages != _DONE)):
            wanted |= 2 * np.count_nonzero(wanted) > len(gram)  # symmetry halves the cost of them all
            yield from rows.fetch(wanted.nonzero()[0])
            cost = 2 * float(sizes[unfinished] @ sizes[unfinished])
            pieces = _THREADS if cost > parallel.WORTHWHILE else 1
            parallel.each(work, [unfinished[i::pieces].copy() for i in range(pieces)], cost)
            yield
    variations = np.maximum.reduceat(kernel_part, ends[:-1]) - np.minimum.reduceat(kernel_part, ends[:-1])
    units = np.minimum(float(np.abs(joined.targets).max()), variations)
    proved = within_tolerances(results.worst_violations + 4 * results.noises, results.gaps, units)
    values, (intercepts, norms_squared, objectives, gaps, _, noises) = kernel_part, results
    values += np.repeat(intercepts, sizes)
    return Solutions(
        x, values, joined.at_far_bound(x), ends, intercepts, norms_squared, objectives, gaps, noises, proved
    )


@jit.loop("HeldRows, f8[::1], f8[::1]")
def _multiply(held: HeldRows, x: Array, out: Array) -> None:
    """out = Kx. The rows of all the support vectors are held."""
    support, coef, count = np.empty(len(x), np.int64), np.empty(len(x)), 0
    for i in range(len(x)):
        support[count], coef[count], out[i] = i, x[i], 0.0
        count += x[i] != 0
    add_rows(held, support[:count], coef[:count], out, np.zeros(len(x)))


@jit.loop("ProgramArrays, i8[::1], f8[::1], f8[::1], f8[::1], BatchResults, i8")
def _check(
    program: ProgramArrays, points: Array, norms: Array, x: Array, kernel_part: Array, results: BatchResults, k: int
) -> None:
    targets, r, b = program.targets, np.empty(len(x)), np.zeros(2)
    linear = norm_squared = terms = longest = size = 0.0
    for i in range(len(x)):
        r[i] = targets[i] - kernel_part[i]
        linear, norm_squared = linear + targets[i] * x[i], norm_squared + x[i] * kernel_part[i]
        terms, longest = terms + (x[i] * norms[points[i]]) ** 2, max(longest, norms[points[i]])
        size = max(size, abs(targets[i]) + abs(kernel_part[i]))
    worst, gap = worst_and_gap(program, x, r, norm_squared, b, np.empty(len(x)))
    objective = linear - norm_squared / 2
    results.intercepts[k], results.norms_squared[k], results.objectives[k] = b[0], norm_squared, objective
    results.gaps[k], results.worst_violations[k] = gap / max(abs(objective), 1e-300), worst
    results.noises[k] = 4 * EPS * size + 2 * EPS * longest * np.sqrt(terms)


@jit.loop("HeldRows, ProgramArrays, i8[::1], i8[::1], f8[::1], BatchProgress, BatchResults, f8, i8[::1]")
def _advance(
    shared: HeldRows,
    joined: ProgramArrays,
    all_points: Array,
    ends: Array,
    norms: Array,
    progress: BatchProgress,
    results: BatchResults,
    allowance: float,
    programs: Array,
) -> None:
    """Take each of these programs as far as the rows that are held, and the allowance, let it go."""
    for k in programs:
        if allowance <= 0:
            return
        at, state, chosen = slice(ends[k], ends[k + 1]), progress.states[k], progress.chosen[k]
        lower, upper, groups, group_count = joined.lower[at], joined.upper[at], joined.groups[at], joined.group_count
        program = ProgramArrays(joined.targets[at], lower, upper, groups, group_count)
        points, x, kernel_part = all_points[at], progress.x[at], progress.kernel_part[at]
        starts, diagonal, before = np.empty(len(x), np.int64), np.empty(len(x)), state[WORK]
        for i, point in enumerate(points):
            starts[i], diagonal[i] = shared.start[point], shared.diagonal[point]
        own = HeldRows(shared.values, shared.places, starts, np.full(len(x), len(x)), points, diagonal)
        if progress.stages[k] == _NEW:
            if group_count and not shift_free(x, lower, upper, groups, 0, 0.0):
                x[:] = 0.0
            progress.stages[k] = _RUNNING
            _multiply(own, x, kernel_part)
        news = rounds(own, program, np.ones(len(x)), x, kernel_part, chosen, state, allowance)
        allowance -= state[WORK] - before
        if news == NEEDS_ROWS:
            for i in chosen[: state[SIZE]]:
                progress.wanted[points[i]] = True
        elif news != PAUSED:
            snap(x, lower, upper, np.sqrt(np.abs(diagonal)), 0.0)
            progress.stages[k], balanced = _DONE, not group_count or shift_free(x, lower, upper, groups, 0, 0.0)
            _multiply(own, x, kernel_part)
            _check(program, points, norms, x, kernel_part, results, k)
            if not balanced:
                results.worst_violations[k] = np.inf
