"""Fits any model with any kernel, starting from an earlier fit where that helps."""

from dataclasses import replace

import numpy as np

from kernel_explorer import cancellation, jit
from kernel_explorer.arrays import Array
from kernel_explorer.errors import InputError
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.models.fitting.model import Model, NoModel
from kernel_explorer.models.fitting.problem import OVERFLOW, Output, Problem
from kernel_explorer.models.fitting.result import Fit, explicit_size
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
    if start and start.has_model and start.valid_kernel and start.kernel == kernel and _same_items(start.items, items):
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
        starts = zip(self.outputs, _guesses(problem, self.outputs, start), strict=True)
        self.solvers = [_solving(problem.model, output, warm_start) for output, warm_start in starts]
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


def _solving(model: Model, output: Output, warm_start: WarmStart | None) -> Solving:
    """If f comes out all but level, start again from nothing: a remnant of the start could pass for a small w."""
    solution = yield from model.solve(output.gram, output.y, warm_start)
    if warm_start is not None and np.ptp(solution.values) < _LEVEL * np.ptp(output.y):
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
        _same_items(np.asarray(getattr(old, name)), np.asarray(getattr(problem, name)))
        for name in ("items", "targets", "ids", "classes")
    )
    return job if same else None


def _same_items(a: Array, b: Array) -> bool:
    return a is b or (a.dtype == b.dtype and np.array_equal(a, b))


def _guesses(problem: Problem, outputs: list[Output], start: Fit | None) -> list[WarmStart | None]:
    """A warm start per output, or None where the earlier fit has too little in common with the problem."""
    nothing: list[WarmStart | None] = [None] * len(outputs)
    if (
        start is None
        or not (start.has_model and start.valid_kernel and problem.valid)
        or (type(start.model), type(start.kernel), start.task)
        != (type(problem.model), type(problem.kernel), problem.task)
        or (start.items.shape[1:], start.items.dtype) != (problem.items.shape[1:], problem.items.dtype)
    ):
        return nothing
    coef, values, bound = start.coef, start.values, start.bound
    if not _same_items(start.items, problem.items):
        old = np.minimum(np.searchsorted(start.ids, problem.ids), len(start.ids) - 1)
        known = (start.ids[old] == problem.ids)[:, None]
        unmoved = known & (start.items[old] == problem.items).reshape(len(old), -1).all(axis=1, keepdims=True)
        if 2 * np.count_nonzero(unmoved) < len(old):
            return nothing
        coef, values, bound = coef[old] * known, np.where(unmoved, values[old], np.nan), bound[old] & known
    columns = {labels: column for column, labels in enumerate(_labels(start))}
    growth = getattr(problem.model, "C", 1.0) / getattr(start.model, "C", 1.0)
    found = list(nothing)
    for i, (labels, output) in enumerate(zip(_labels(problem), outputs, strict=True)):
        if labels in columns:
            at = output.rows, columns[labels]
            held = bound[at].any()  # then the free β balance those at the bound, and grow with C as they do
            if not held or 0 < growth < np.inf:
                found[i] = WarmStart(coef[at] * growth if held else coef[at], values[at], bound[at])
    return found


def _labels(fit: Fit | Problem) -> list[tuple[object, ...]]:
    classes = [] if fit.classes is None else fit.classes.tolist()
    return [(classes[i], classes[j]) for i, j in fit.pairs] or [()]
