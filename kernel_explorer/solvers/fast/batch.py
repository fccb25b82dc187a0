"""Many small programs over the same K, such as the pairs of classes, solved and checked in one compiled loop.

None pays for a round trip to Python. Where classes lie apart, a pair has few support vectors, and computes just the
rows that it needs, for its own points alone. Otherwise the programs share whole rows of K. A program that misses the
tolerances, or whose rounding error comes near them, is handed back unproved, for the general solver to finish.
"""

import math
from collections.abc import Generator
from functools import partial
from typing import Annotated, NamedTuple

import numpy as np

from kernel_explorer import jit, parallel
from kernel_explorer.arrays import EPS, Array
from kernel_explorer.formula_rows import DOT_PRODUCT, RowFormula, formula_row
from kernel_explorer.solvers.fast.descent import DEAR_ROWS, NEEDS_ROWS, PAUSED, SIZE, SLOTS, WORK, rounds
from kernel_explorer.solvers.fast.passes import shift_free, snap, worst_and_gap
from kernel_explorer.solvers.fast.quick_smo import LARGEST
from kernel_explorer.solvers.fast.rows import HeldRows, add_rows, keeping_rows
from kernel_explorer.solvers.gram import Gram
from kernel_explorer.solvers.program import ProgramArrays, QuadraticProgram
from kernel_explorer.solvers.routes import BatchPlan, Programs, plan_batch
from kernel_explorer.solvers.solution import Solutions, within_tolerances

_NEW, _RUNNING, _DONE, _HARD = range(4)  # a program's stage. A hard one has used up its own rows or its work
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


@jit.record
class OwnRows(NamedTuple):
    """From which each program computes its own rows of K."""

    points: jit.Matrix
    most_rows: jit.Count  # for a program; 0 where the rows are shared instead
    most_work: Annotated[float, "f8"]


_SHARING = OwnRows(np.zeros((0, 0)), 0, np.inf)
_NO_ROWS = HeldRows(
    np.zeros(0), np.zeros(0, np.int32), np.zeros(0, int), np.zeros(0, int), np.zeros(0, int), np.zeros(0)
)


def solve_many(
    gram: Gram, points: Array, ends: Array, joined: QuadraticProgram, x: Array
) -> Generator[None, None, Solutions]:
    """`joined` has the programs end to end, with one variable for each of `points`; program i ends at `ends[i + 1]`.

    Each has the one total of 0, or none. `x` is where to start. One that is not even begun has no objective.
    """
    batch = _Batch(gram, points, ends, joined, x)
    plan = plan_batch(gram, Programs(len(x), len(ends) - 1, batch.warm))
    if plan.own_rows:
        yield from batch.with_own_rows(plan)
    if plan.shares_rows:
        yield from batch.with_shared_rows()
    return batch.solutions()


class _Batch:
    def __init__(self, gram: Gram, points: Array, ends: Array, joined: QuadraticProgram, x: Array) -> None:
        self.gram, self.points, self.ends, self.joined = gram, points, ends, joined
        count, self.sizes = len(ends) - 1, ends[1:] - ends[:-1]
        self.largest, self.warm = int(self.sizes.max()), bool(x.any())
        chosen = np.empty((count, min(self.largest, LARGEST) + 1), np.int64)
        stages, states = np.zeros(count, np.int64), np.zeros((count, SLOTS), np.int64)
        self.progress = BatchProgress(x, np.zeros(len(x)), stages, states, chosen, np.zeros(len(gram), bool))
        self.results = BatchResults(*np.full((len(BatchResults._fields), count), np.nan))

    def with_own_rows(self, plan: BatchPlan) -> Generator[None, None, None]:
        """A sample of the programs goes first. If most of those are hard, the others are not tried."""
        assert self.gram.row_source
        (formula, points), stages = self.gram.row_source, self.progress.stages
        own = OwnRows(np.require(points, float, ["C", "W"]), min(plan.own_rows, self.largest), plan.most_work)
        nothing = _NO_ROWS._replace(diagonal=self.gram.diagonal.astype(float))
        self.progress.states[:, DEAR_ROWS] = True
        programs = np.arange(len(stages))
        sample = programs[:: 1 + 2 * math.isqrt(len(stages))]
        for tried in (sample, programs):
            while len(unfinished := tried[stages[tried] < _DONE]):
                self._advance(nothing, formula, own, unfinished)
                yield
            if 2 * np.count_nonzero(stages[sample] == _HARD) > len(sample):
                break
            if plan.shares_rows:  # the few hard ones cost less by themselves than K would
                own, stages[stages == _HARD] = own._replace(most_rows=self.largest), _NEW
        self.progress.states[:, DEAR_ROWS] = False

    def with_shared_rows(self) -> Generator[None, None, None]:
        gram, (x, _, stages, _, _, wanted) = self.gram, self.progress
        stages[stages == _HARD] = _NEW
        if (stages == _DONE).all():
            return
        with keeping_rows(gram, sparse=False) as rows:
            wanted[self.points[x != 0]] = True
            wanted |= not self.warm and (len(gram) < 2_500 or gram.value_cost > 1.5)
            while len(unfinished := (stages != _DONE).nonzero()[0]):
                wanted |= 2 * np.count_nonzero(wanted) > len(gram)  # symmetry halves the cost of them all
                yield from rows.fetch(wanted.nonzero()[0])
                self._advance(rows.arrays, DOT_PRODUCT, _SHARING, unfinished)
                yield

    def solutions(self) -> Solutions:
        (x, values, *_), starts = self.progress, self.ends[:-1]
        intercepts, norms_squared, objectives, gaps, worst, noises = self.results
        variations = np.maximum.reduceat(values, starts) - np.minimum.reduceat(values, starts)
        proved = within_tolerances(worst + 4 * noises, gaps, np.minimum(np.abs(self.joined.targets).max(), variations))
        values += intercepts.repeat(self.sizes)
        bound = self.joined.at_far_bound(x)
        return Solutions(x, values, bound, self.ends, intercepts, norms_squared, objectives, gaps, noises, proved)

    def _advance(self, shared: HeldRows, formula: RowFormula, own: OwnRows, programs: Array) -> None:
        arguments = shared, formula, own, self.joined.arrays, self.points, self.ends, self.gram.norms
        work = partial(_advance, *arguments, self.progress, self.results, jit.allowance())
        cost = 2.0 * len(programs) * self.largest * min(self.largest, own.most_rows or self.largest)
        if cost > parallel.WORTHWHILE:
            parallel.each(work, [programs[i::_THREADS].copy() for i in range(_THREADS)], cost)
        else:
            work(programs)


@jit.loop("HeldRows, f8[::1], f8[::1]")
def _multiply(held: HeldRows, x: Array, out: Array) -> None:
    """out = Kx. The rows of all the support vectors are held."""
    support = np.empty(len(x), np.int64)
    support, out[:] = support[: _support(x, support)], 0.0
    add_rows(held, support, x[support], out, np.zeros(len(x)))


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


@jit.helper
def _compute_rows(
    held: HeldRows, formula: RowFormula, own: OwnRows, points: Array, columns: Array, wanted: Array, count: int
) -> int:
    """Add those that are wanted to the `count` rows that a program holds. Returns the new count, or -1 if too many."""
    for row in wanted:
        if held.start[row] < 0:
            if count == own.most_rows:
                return -1
            at = held.start[row] = count * len(points)
            formula_row(formula, own.points[points[row]], columns, held.values[at : at + len(points)])
            count += 1
    return count


@jit.helper
def _support(x: Array, out: Array) -> int:
    """Put the indices of the support vectors in `out`, and return their number."""
    count = 0
    for i in range(len(x)):
        out[count] = i
        count += x[i] != 0
    return count


@jit.loop("HeldRows, ProgramArrays, i8[::1], f8[::1], f8[::1], f8[::1], BatchResults, i8")
def _finish(
    held: HeldRows,
    program: ProgramArrays,
    points: Array,
    norms: Array,
    x: Array,
    kernel_part: Array,
    results: BatchResults,
    k: int,
) -> None:
    """Clear x of rounding, compute Kx afresh, and check it."""
    targets, lower, upper, groups, group_count = program
    snap(x, lower, upper, np.sqrt(np.abs(held.diagonal)), abs(targets[0]))
    balanced = not group_count or shift_free(x, lower, upper, groups, 0, 0.0)
    _multiply(held, x, kernel_part)
    _check(program, points, norms, x, kernel_part, results, k)
    if not balanced:
        results.worst_violations[k] = np.inf


@jit.loop("HeldRows, RowFormula, OwnRows, ProgramArrays, i8[::1], f8[::1], f8[::1], i8[::1], i8[::1], b1, f8")
def _descend_alone(
    held: HeldRows,
    formula: RowFormula,
    own: OwnRows,
    program: ProgramArrays,
    points: Array,
    x: Array,
    kernel_part: Array,
    chosen: Array,
    state: Array,
    new: bool,
    allowance: float,
) -> int:
    """As `rounds`, computing the rows that it asks for. NEEDS_ROWS means that it may have no more rows, or work."""
    columns, support = np.empty((own.points.shape[1], len(x))), np.empty(len(x), np.int64)
    for i, point in enumerate(points):
        for axis in range(len(columns)):
            columns[axis, i] = own.points[point, axis]
    count = _compute_rows(held, formula, own, points, columns, support[: _support(x, support)], 0)
    if count < 0:
        return NEEDS_ROWS
    if new:
        _multiply(held, x, kernel_part)
    signs, end = np.ones(len(x)), min(state[WORK] + allowance, own.most_work)
    while count >= 0:
        news = rounds(held, program, signs, x, kernel_part, chosen, state, end - state[WORK])
        if news != NEEDS_ROWS:
            return NEEDS_ROWS if news == PAUSED and state[WORK] >= own.most_work else news
        count = _compute_rows(held, formula, own, points, columns, chosen[: state[SIZE]], count)
    return NEEDS_ROWS


@jit.loop(
    "HeldRows, RowFormula, OwnRows, ProgramArrays, i8[::1], i8[::1], f8[::1], BatchProgress, BatchResults, f8, i8[::1]"
)
def _advance(
    shared: HeldRows,
    formula: RowFormula,
    own: OwnRows,
    joined: ProgramArrays,
    all_points: Array,
    ends: Array,
    norms: Array,
    progress: BatchProgress,
    results: BatchResults,
    allowance: float,
    programs: Array,
) -> None:
    """Take each of these programs as far as its rows, and the allowance, let it go."""
    room = np.empty(own.most_rows * np.max(ends[1:] - ends[:-1]))
    for k in programs:
        if allowance <= 0:
            return
        at, state, chosen = slice(ends[k], ends[k + 1]), progress.states[k], progress.chosen[k]
        lower, upper, groups, group_count = joined.lower[at], joined.upper[at], joined.groups[at], joined.group_count
        program = ProgramArrays(joined.targets[at], lower, upper, groups, group_count)
        points, x, kernel_part = all_points[at], progress.x[at], progress.kernel_part[at]
        starts, diagonal, before = np.empty(len(x), np.int64), np.empty(len(x)), state[WORK]
        for i, point in enumerate(points):
            starts[i], diagonal[i] = -1 if own.most_rows else shared.start[point], shared.diagonal[point]
        new, lengths = progress.stages[k] == _NEW, np.full(len(x), len(x))
        progress.stages[k] = _RUNNING
        if new and group_count and not shift_free(x, lower, upper, groups, 0, 0.0):
            x[:] = 0.0
        if own.most_rows:
            held = HeldRows(room, shared.places, starts, lengths, np.arange(len(x)), diagonal)
            news = _descend_alone(held, formula, own, program, points, x, kernel_part, chosen, state, new, allowance)
        else:
            held = HeldRows(shared.values, shared.places, starts, lengths, points, diagonal)
            if new:
                _multiply(held, x, kernel_part)
            news = rounds(held, program, np.ones(len(x)), x, kernel_part, chosen, state, allowance)
        allowance -= state[WORK] - before
        if news == NEEDS_ROWS and own.most_rows:
            progress.stages[k] = _HARD
        elif news == NEEDS_ROWS:
            for i in chosen[: state[SIZE]]:
                progress.wanted[points[i]] = True
        elif news != PAUSED:
            progress.stages[k] = _DONE
            _finish(held, program, points, norms, x, kernel_part, results, k)
