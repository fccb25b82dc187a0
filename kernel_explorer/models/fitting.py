"""Fits any model with any kernel."""

from dataclasses import replace

import numpy as np

from kernel_explorer import cancellation, jit
from kernel_explorer.arrays import Array
from kernel_explorer.errors import InputError
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.models.base import Model, NoModel
from kernel_explorer.models.problem import OVERFLOW, Output, Problem
from kernel_explorer.models.result import Fit, explicit_size
from kernel_explorer.models.warm_start import guesses, same_items
from kernel_explorer.solvers import Gram, Solution, Solving, WarmStart, is_semidefinite

_FEW_FEATURES = 150  # up to here, solving for w is as quick as going through K, and more exact
_LEVEL = 1e-5  # of the range of the targets


def fit(
    items: Array,
    targets: Array,
    kernel: Kernel,
    model: Model,
    *,
    classes: Array | None = None,
    ids: Array | None = None,
    start: Fit | None = None,
) -> Fit:
    """Never raises on account of the data: where they allow no model, the status and the message say so.

    `classes` lists the targets that occur, in order; None means regression. `start` is any earlier fit, whose points
    are matched to these by their ascending `ids`. Once `out_of_time()`, the result is an interrupted fit, and
    passing that as `start` carries on where it stopped.
    """
    ids = np.arange(len(items)) if ids is None else ids
    problem = Problem(items, targets, ids, kernel, model, None if classes is None else np.asarray(classes))
    try:
        with np.errstate(all="ignore"):
            job = _resumed(problem, start)
            if job is None:
                problem.check()
                problem = examined(problem, start)
                job = _Job(problem, kernel, start, _FEW_FEATURES)
            return job.run()
    except (NoModel, InputError) as reason:
        return problem.without_model(str(reason))
    except OverflowError:
        return problem.without_model(OVERFLOW)


def examined(problem: Problem, start: Fit | None = None) -> Problem:
    """The problem with its kernel adapted to the items, and checked on them."""
    jit.spend(len(problem.items) ** 2 * 12)
    items = problem.items
    kernel = problem.kernel.adapted(items)
    if kernel.always_valid:
        return problem if kernel is problem.kernel else replace(problem, kernel=kernel)
    if start and start.has_model and start.valid_kernel and start.kernel == kernel and same_items(start.items, items):
        return replace(problem, kernel=kernel)
    return replace(problem, kernel=kernel, valid=is_semidefinite(Gram(kernel, problem.items)))


def gram_of(problem: Problem, most_features: float) -> Gram:
    size = explicit_size(problem.kernel, problem.items) if problem.valid else None
    features = problem.kernel.features(problem.items) if size and size <= most_features else None
    gram = Gram(problem.kernel, problem.items, features, bool(problem.valid))
    if not gram.max_norm < 1e150:
        raise OverflowError
    return gram


class _Job:
    """The solvers of all the outputs, run one after another, with pauses."""

    def __init__(self, problem: Problem, asked: Kernel, start: Fit | None, most_features: float) -> None:
        self.problem, self.asked = problem, asked
        self.gram = gram_of(problem, most_features)
        self.outputs = problem.outputs(self.gram)
        starts = zip(self.outputs, guesses(problem, self.outputs, start), strict=True)
        self.solvers = [_solving(problem.model, output, guess) for output, guess in starts]
        self.snapshots = [next(solver) for solver in self.solvers]
        self.solved: list[Solution] = []

    def run(self) -> Fit:
        problem = self.problem
        while (index := len(self.solved)) < len(self.solvers):
            cancellation.checkpoint()
            try:
                self.snapshots[index] = next(self.solvers[index])
            except StopIteration as stop:
                if stop.value.status != "optimal" and self._could_use_features():
                    return _Job(problem, self.asked, None, np.inf).run()
                self.solved.append(self._interpreted(index, stop.value))
            if len(self.solved) < len(self.solvers) and cancellation.out_of_time():
                rest = [self._interpreted(i, self.snapshots[i]()) for i in range(len(self.solved), len(self.solvers))]
                rest = [replace(solution, status="unconverged", message="") for solution in rest]
                return replace(problem.assemble(self.outputs, self.solved + rest), interrupted=True, unfinished=[self])
        return problem.assemble(self.outputs, self.solved)

    def _interpreted(self, index: int, solution: Solution) -> Solution:
        return self.problem.model.interpret(solution, self.outputs[index].gram, self.outputs[index].y)

    def _could_use_features(self) -> bool:
        """Whether a long feature map is still untried. It is slower than K, but succeeds where rounding defeats K."""
        problem = self.problem
        untried = self.gram.features is None and bool(problem.valid) and not problem.model.sequential
        return untried and explicit_size(problem.kernel, problem.items) is not None


def _solving(model: Model, output: Output, guess: WarmStart | None) -> Solving:
    """If f comes out all but level, start again from nothing: what is left of the guess could pass for a small w."""
    solution = yield from model.solve(output.gram, output.y, guess)
    if guess is not None and np.ptp(solution.values) < _LEVEL * np.ptp(output.y):
        shown = model.interpret(solution, output.gram, output.y)
        if not shown.flat and np.ptp(shown.values) < _LEVEL * np.ptp(output.y):
            return (yield from model.solve(output.gram, output.y, None))
    return solution


def _resumed(problem: Problem, start: Fit | None) -> _Job | None:
    """The paused solvers of `start`, if they were working on this very problem."""
    if start is None or not start.unfinished:
        return None
    try:
        job: _Job = start.unfinished.pop()
    except IndexError:  # another thread was quicker
        return None
    old = job.problem
    same = (job.asked, old.model, old.task) == (problem.kernel, problem.model, problem.task) and all(
        same_items(np.asarray(getattr(old, name)), np.asarray(getattr(problem, name)))
        for name in ("items", "targets", "ids", "classes")
    )
    return job if same else None
