"""The textbook solvers, recorded for people to watch: SMO pair by pair, the perceptron mistake by mistake."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer import pace
from kernel_explorer.basics import Array, InputError, counted
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.models.base import Model, NoModel
from kernel_explorer.models.fitting import examined, gram_of
from kernel_explorer.models.perceptron import Perceptron
from kernel_explorer.models.problem import OVERFLOW, Output, Problem
from kernel_explorer.models.result import Fit
from kernel_explorer.models.svc import SVC
from kernel_explorer.solvers import Gram, Solution
from kernel_explorer.solvers.block import Block
from kernel_explorer.solvers.mistakes import sweep, tally
from kernel_explorer.solvers.smo import take_steps
from kernel_explorer.solvers.solution import GAP

MAX_STEPS = 10_000
MAX_TRACED = 4_000  # points

_Move = tuple[tuple[int, int], Array, Array]  # the points that moved, then β and Kβ afterwards


@dataclass(frozen=True, eq=False)
class Trace:
    """Step 0 is α = 0, and step s the state after s moves, so `len` is one more than the number of moves."""

    problem: Problem
    pairs: Array  # (steps, 2): the points that moved to reach each step; -1 where there was no second, or no move
    betas: Array  # (steps, 2): their β afterwards
    primal: Array  # infinite while a hard margin has a point on the wrong side
    dual: Array  # nan for the perceptron, which has none
    support_counts: Array
    finished: bool  # False if it ran into MAX_STEPS, or the perceptron into its passes

    def __len__(self) -> int:
        return len(self.pairs)

    def fit_at(self, step: int) -> Fit:
        step = range(len(self))[step]
        moved, first = np.unique(self.pairs[step::-1], return_index=True)  # each point's latest move
        output = Output(slice(None), Gram(self.problem.kernel, self.problem.items), self.problem.targets)
        beta = np.zeros(len(output.y))
        beta[moved[moved >= 0]] = self.betas[step::-1].ravel()[first[moved >= 0]]
        solution = _state(self.problem.model, output.y, beta, output.gram.product(beta))[0]
        if self.finished and step == len(self) - 1:
            return self.problem.assemble([output], [replace(solution, status="optimal")])
        fit = self.problem.assemble([output], [replace(solution, status="unconverged")])
        return replace(fit, message=f"Unfinished: this is the fit after {counted(step, 'step')}.", notable=False)


def can_trace(model: Model) -> bool:
    return isinstance(model, SVC | Perceptron)


def trace(items: Array, signs: Array, kernel: Kernel, model: Model) -> Trace:
    """Run the model's textbook solver on two classes, given as signs ±1. An InputError says why it cannot be done."""
    if not can_trace(model):
        raise InputError("Only the SVM and the perceptron can be stepped through.")
    if len(items) > MAX_TRACED:
        raise InputError(f"Stepping is limited to {MAX_TRACED:,} points.")
    y = np.array(signs, dtype=float)
    problem = Problem(items, y, np.arange(len(y)), kernel, model, np.unique(y))
    try:
        with np.errstate(all="ignore"):
            problem.check()
            problem = examined(problem)
            return _record(problem, problem.outputs(gram_of(problem, most_features=0))[0])
    except NoModel as reason:
        raise InputError(str(reason)) from None
    except OverflowError:
        raise InputError(OVERFLOW) from None


def _record(problem: Problem, output: Output) -> Trace:
    model, gram, y = problem.model, output.gram, output.y
    moves = _smo(model, gram, y) if isinstance(model, SVC) else _mistakes(model, gram, y)
    rows = np.append(np.arange(len(y))[output.rows], -1)
    steps: list[tuple[object, ...]] = []
    solution, settled = None, True
    for (i, j), beta, kernel_part in moves:
        if len(steps) > MAX_STEPS:
            settled = False
            break
        pace.checkpoint()
        solution, primal = _state(model, y, beta, kernel_part)
        dual = solution.objective if isinstance(model, SVC) else np.nan
        steps.append(((rows[i], rows[j]), (beta[i], beta[j]), primal, dual, np.count_nonzero(beta)))
    assert solution is not None
    finished = settled and (solution.status == "optimal" or (isinstance(model, SVC) and not problem.valid))
    pairs, betas, primals, duals, counts = map(np.array, zip(*steps, strict=True))
    return Trace(problem, pairs, betas, primals, duals, counts, finished)


def _smo(model: SVC, gram: Gram, y: Array) -> Iterator[_Move]:
    p = model.programme(gram, y)
    block = Block(gram.block(), np.zeros(len(y)), y.copy(), y, p.lower, p.upper, p.groups, len(p.totals), np.zeros(0))
    pair = np.zeros(2, np.int64)
    yield (-1, -1), block.x, y - block.residuals
    for tolerance in (1e-7, 1e-10, 1e-13):
        while take_steps(block, tolerance, 1, pair):
            yield (pair[0], pair[1] if pair[1] != pair[0] else -1), block.x, y - block.residuals
        if _state(model, y, block.x, y - block.residuals)[0].status == "optimal":
            return


def _mistakes(model: Model, gram: Gram, y: Array) -> Iterator[_Move]:
    assert isinstance(model, Perceptron)
    matrix, beta, kernel_part = gram.block(), np.zeros(len(y)), np.zeros(len(y))
    ahead, f = np.zeros(len(y)), np.zeros(len(y))  # β and f at the end of the pass
    yield (-1, -1), beta, kernel_part
    for _ in range(model.passes):
        wrong = sweep(matrix, y, ahead, f, model.intercept, 1)
        if not len(wrong):
            return
        for i in wrong:
            beta[i] += y[i]
            kernel_part += y[i] * matrix[i]
            yield (i, -1), beta, kernel_part


def _state(model: Model, y: Array, beta: Array, kernel_part: Array) -> tuple[Solution, float]:
    """What β amounts to, and the primal objective there."""
    if isinstance(model, Perceptron):
        counts = tally(y, beta, kernel_part, model.intercept)
        return counts, counts.objective
    assert isinstance(model, SVC)
    intercept = 0.0
    if model.intercept:  # the b that is best for this w: as many residuals lie below it as there are positive points
        positive = np.count_nonzero(y > 0)
        below, above = np.partition(y - kernel_part, [positive - 1, positive])[positive - 1 : positive + 1]
        intercept = float(below + above) / 2
    f, norm_squared = kernel_part + intercept, float(beta @ kernel_part)
    primal, least = model.objective(f, y, norm_squared), float((y * f).min())
    if 0 < least < 1:  # w, stretched until it clears every point, may do better
        stretched = norm_squared / 2 / least**2
        primal = stretched if np.isinf(model.C) else min(primal, stretched)
    dual = float(y @ beta) - norm_squared / 2
    gap = max(primal - dual, 0.0) / abs(dual) if dual else np.inf
    solution = Solution(beta, intercept, f, norm_squared, objective=dual, gap=gap, bound=np.abs(beta) == model.C)
    return replace(solution, status="optimal") if gap <= GAP else solution, primal
