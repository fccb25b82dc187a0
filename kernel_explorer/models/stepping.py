"""The textbook solvers, recorded for people to watch: SMO pair by pair, the perceptron mistake by mistake."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import counted
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.models.fitting.centring import centre
from kernel_explorer.models.fitting.driver import examined, gram_of
from kernel_explorer.models.fitting.model import Model, NoModel
from kernel_explorer.models.fitting.problem import OVERFLOW, Output, Outputs, Problem
from kernel_explorer.models.fitting.result import Fit
from kernel_explorer.models.perceptron import Perceptron
from kernel_explorer.models.svc import SVC
from kernel_explorer.models.svr import SVR
from kernel_explorer.solvers import Gram, Solution
from kernel_explorer.solvers.fast import block_smo
from kernel_explorer.solvers.perceptron import perceptron_solution, sweep, whole_matrix
from kernel_explorer.solvers.plain import as_dual, smo_steps, step_cost, write_back
from kernel_explorer.solvers.program import Subproblem
from kernel_explorer.solvers.solution import GAP

ONE_BY_ONE = 2_000  # moves that each get a step; after that, a step is a hundredth of the moves so far
MAX_MOVES = 5_000_000
MAX_MISTAKES = 200_000
MAX_TRACED = 4_000  # variables: one per point, or two for SVR
_ROUNDING = 1e-10  # of the range of the targets: a loss below this is none
_BATCH = 200  # steps between two progress reports


class _State(NamedTuple):
    moves: int  # so far
    pair: tuple[int, int]  # the points of the latest
    beta: Array
    kernel_part: Array  # Kβ


@dataclass(frozen=True, eq=False)
class Trace:
    """An entry per step. Step 0 is α = 0."""

    problem: Problem
    moves: Array  # made so far
    pairs: Array  # (steps, 2): the points of the latest move; -1 where there was no second, or no move
    primal: Array  # infinite while a hard margin has a point on the wrong side
    dual: Array  # nan for the perceptron, which has none
    support_counts: Array
    errors: Array  # points with y·f ≤ 0; of use for classifiers only
    changes: tuple[tuple[Array, Array], ...]  # the points whose β differs from the step before, and their β
    running: bool  # more steps are to come
    finished: bool  # the last step is the solution, and not where the solver gave up

    def __len__(self) -> int:
        return len(self.moves)

    def beta_at(self, step: int) -> Array:
        beta = np.zeros(len(self.problem.items))
        for rows, values in self.changes[: range(len(self))[step] + 1]:
            beta[rows] = values
        return beta

    def fit_at(self, step: int) -> Fit:
        step, beta = range(len(self))[step], self.beta_at(step)
        n, gram, y = len(beta), gram_of(self.problem, with_features=False), self.problem.targets
        outputs = Outputs(gram, np.arange(n), np.arange(n), y, np.array([0, n]))
        solution = _judge(self.problem.model, gram, y)(beta, gram.product(beta))[0]
        if self.finished and step == len(self) - 1:
            return self.problem.assemble(outputs, {0: solution.changed(status="optimal")})
        fit = self.problem.assemble(outputs, {0: solution.changed(status="unconverged")})
        message = f"Unfinished: this is the fit after {counted(int(self.moves[step]), 'step')}."
        return replace(fit, message=message, notable=False)


def can_be_stepped(model: Model) -> bool:
    return isinstance(model, SVC | SVR | Perceptron)


def tracing(
    items: Array, targets: Array, kernel: Kernel, model: Model, weights: Array | None = None
) -> Iterator[Trace]:
    """Ever longer traces of the model's textbook solver, with a bounded piece of work between them.

    The targets are signs ±1, or SVR's values. An InputError says why it cannot be done.
    """
    if not can_be_stepped(model):
        raise InputError("Only the SVM, SVR and the perceptron can be stepped through.")
    if len(items) > (most := MAX_TRACED // 2 if isinstance(model, SVR) else MAX_TRACED):
        raise InputError(f"Stepping is limited to {most:,} points.")
    y = np.array(targets, dtype=float)
    problem = Problem(
        items, y, np.arange(len(y)), kernel, model, None if isinstance(model, SVR) else np.unique(y), weights
    )
    try:
        with np.errstate(all="ignore"):
            problem.check()
            problem = examined(problem)
            output = problem.outputs(gram_of(problem, with_features=False))[0]
        yield from _record(problem, output)
    except NoModel as reason:
        raise InputError(str(reason)) from None
    except OverflowError:
        raise InputError(OVERFLOW) from None


def _record(problem: Problem, output: Output) -> Iterator[Trace]:
    model, y, judged = problem.model, output.y, _judge(problem.model, output.gram, output.y)
    states = _smo(model, output.gram, y) if isinstance(model, SVC | SVR) else _mistakes(model, output.gram, y)
    rows, before = np.append(np.arange(len(y))[output.rows], -1), np.zeros(len(y))
    steps: list[tuple[object, ...]] = []
    changes: list[tuple[Array, Array]] = []
    reported = 0

    def so_far(running: bool, finished: bool) -> Trace:
        moves, pairs, primal, dual, counts, errors = map(np.array, zip(*steps, strict=True))
        return Trace(problem, moves, pairs, primal, dual, counts, errors, tuple(changes), running, finished)

    for moves, (i, j), beta, kernel_part in states:
        solution, primal = judged(beta, kernel_part)
        dual = np.nan if isinstance(model, Perceptron) else solution.objective
        errors = np.count_nonzero(y * solution.values <= 0)
        steps.append((moves, (rows[i], rows[j]), primal, dual, np.count_nonzero(beta), errors))
        changed = np.flatnonzero(beta != before)
        changes.append((rows[changed], beta[changed]))
        before = beta.copy()
        if len(steps) % _BATCH == 0 or (moves - reported) * len(y) > 1e7:
            reported = moves
            yield so_far(True, False)
    stationary = not problem.valid and not isinstance(model, Perceptron) and moves < MAX_MOVES
    yield so_far(False, solution.status == "optimal" or stationary)


def _stride(moves: int) -> int:
    return 1 if moves < ONE_BY_ONE else moves // 100


def _smo(model: SVC | SVR, gram: Gram, y: Array) -> Iterator[_State]:
    p, matrix, n = model.program(gram, y), gram.block(), len(y)
    tiled = matrix if len(p.targets) == n else np.tile(matrix, (2, 2))
    x, residuals = np.zeros(len(tiled)), p.targets.copy()
    block = Subproblem(tiled, x, residuals, p.targets, p.lower, p.upper, p.groups, len(p.totals), np.zeros(0))
    moves, spread = 0, float(np.abs(p.targets).max())
    beta, kernel_part = np.zeros(n), np.zeros(n)
    yield _State(0, (-1, -1), beta, kernel_part)
    for tolerance in (1e-7 * spread, 1e-10 * spread, 1e-13 * spread):
        while moves < MAX_MOVES:
            taken, (i, j) = _take_steps(block, tolerance, min(_stride(moves), MAX_MOVES - moves))
            if not taken:
                break
            moves, beta = moves + taken, p.beta(x)
            if taken > n:  # rounding piles up over millions of updates
                residuals[:] = p.targets - p.per_variable(matrix @ beta)
            kernel_part = (p.targets - residuals)[:n]
            yield _State(moves, (i % n, j % n if j % n != i % n else -1), beta, kernel_part)
        if _judge(model, gram, y)(beta, kernel_part)[0].status == "optimal":
            return


def _take_steps(block: Subproblem, tolerance: float, count: int) -> tuple[int, tuple[int, int]]:
    """How many were taken, and the last pair. Each step that is shown alone is the textbook's own."""
    if count > 1:
        jit.spend(count * step_cost(len(block.x)))
        if jit.ready():
            pair = np.zeros(2, np.intp)
            return block_smo.take_steps(block, tolerance, count, pair), (int(pair[0]), int(pair[1]))
    dual = as_dual(block)
    pairs = list(islice(smo_steps(dual, block, tolerance), count))
    write_back(dual, block)
    return len(pairs), pairs[-1] if pairs else (-1, -1)


def _mistakes(model: Model, gram: Gram, y: Array) -> Iterator[_State]:
    assert isinstance(model, Perceptron)
    matrix, beta, kernel_part = whole_matrix(gram), np.zeros(len(y)), np.zeros(len(y))
    ahead, f = np.zeros(len(y)), np.zeros(len(y))  # β and f at the end of the pass
    moves, shown, latest = 0, 0, -1
    yield _State(0, (-1, -1), beta, kernel_part)
    for _ in range(model.passes):
        wrong = sweep(matrix, y, ahead, f, model.intercept, 1)
        if not len(wrong) or moves >= MAX_MISTAKES:
            break
        for latest in wrong.tolist():
            beta[latest] += y[latest]
            kernel_part += y[latest] * matrix[latest]
            moves += 1
            if moves >= shown + _stride(shown):
                shown = moves
                yield _State(moves, (latest, -1), beta, kernel_part)
    if moves > shown:
        yield _State(moves, (latest, -1), beta, kernel_part)


def _judge(model: Model, gram: Gram, y: Array) -> Callable[[Array, Array], tuple[Solution, float]]:
    """From β and Kβ to what they amount to, and the primal objective there, with the b that is best for this w."""
    if isinstance(model, Perceptron):
        return lambda beta, kernel_part: (
            counts := perceptron_solution(y, beta, kernel_part, model.intercept),
            counts.objective,
        )
    assert isinstance(model, SVC | SVR)
    p, middle, rounding = model.program(gram, y), centre(y, model.intercept), _ROUNDING * np.ptp(y)
    weights, sizes = gram.sample_weight, p.per_variable(gram.sample_weight)
    below = sizes[p.upper > 0].sum()  # as b rises, the summed loss falls until it has passed kinks of this weight

    @np.errstate(all="ignore")
    def judged(beta: Array, kernel_part: Array) -> tuple[Solution, float]:
        norm_squared, kinks = float(beta @ kernel_part), p.targets - p.per_variable(kernel_part)
        dual = float(p.targets @ p.per_variable(beta).clip(p.lower, p.upper)) - norm_squared / 2
        if not np.isfinite(dual):
            raise OverflowError
        order = np.argsort(kinks)
        ends = np.searchsorted(np.cumsum(sizes[order]), below * np.array([1 - 1e-12, 1 + 1e-12]))
        b = middle + float(kinks[order.take(ends, mode="clip")].mean()) if model.intercept else middle
        f = kernel_part + b
        paying = ~(model.loss(f, y) <= rounding)  # C would multiply mere rounding error into a gap
        primal = model.objective(f[paying], y[paying], norm_squared, weights[paying])
        if model.has_margins and 0 < (least := float((y * f)[weights > 0].min())) < 1:
            stretched = norm_squared / 2 / least / least  # w, stretched until it clears every point, may do better
            primal = stretched if np.isinf(model.C) else min(primal, stretched)
        gap = max(primal - dual, 0.0) / abs(dual) if dual else np.inf if primal else 0.0
        bound = (np.abs(beta) == model.C * weights) & (weights > 0)
        solution = Solution(beta, b, f, norm_squared, objective=dual, gap=gap, bound=bound)
        return solution.changed(status="optimal") if gap <= GAP else solution, primal

    return judged
