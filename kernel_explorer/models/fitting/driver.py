"""Fits any model with any kernel, starting from an earlier fit where that helps."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import TypeVar

import numpy as np

from kernel_explorer import cancellation, jit, parallel, routes
from kernel_explorer.arrays import Array, extent
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Approximation, Mapped, computes
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.monomials import MAX_MONOMIALS
from kernel_explorer.kernels.tabled import TabledPoints
from kernel_explorer.models.fitting.earlier import Earlier, earlier_solution, same_items
from kernel_explorer.models.fitting.grams import explicit_size, implicit_gram
from kernel_explorer.models.fitting.model import Model, NoModel
from kernel_explorer.models.fitting.problem import OVERFLOW, Output, Problem
from kernel_explorer.models.fitting.result import Fit
from kernel_explorer.models.fitting.weights import ClassWeight, loss_weights
from kernel_explorer.solvers import Gram, Solution, Solving, WarmStart, is_semidefinite
from kernel_explorer.solvers.gram import BUDGET, MOST_FEATURES
from kernel_explorer.solvers.held_gram import HeldGram
from kernel_explorer.solvers.routes import Programs, choose_route, prefers_features, prefers_own_rows
from kernel_explorer.solvers.solution import Snapshot, Solutions

T = TypeVar("T")

_SHORTEST = routes.MILLISECOND  # of kernel values in a fit, below which most of its time goes to Python
_PAIR_COST = 3 * routes.MILLISECOND  # the least for a pair of classes, without the compiled loops
_SMALL = 200  # points. With more, BLAS would share products among its own threads, and their last digits would vary.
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
    sample_weight: Array | None = None,
    class_weight: ClassWeight = (),
    most_rounds: float = np.inf,
    tabled: TabledPoints | None = None,
) -> Fit:
    """Never raises on account of the data: where they allow no model, the status and the message say so.

    `classes` lists the targets that occur, in order; None means regression. `start` is any earlier fit, whose points
    are matched to these by their ascending `ids`. Once `out_of_time()`, the result is an interrupted fit, and
    passing that as `start` carries on where it stopped. `tabled` saves time where `items` is its own.
    """
    ids = np.arange(len(items)) if ids is None else ids
    classes = None if classes is None else np.asarray(classes)
    weights = loss_weights(targets, None if "novelty" in model.tasks else classes, sample_weight, class_weight)
    problem = Problem(items, targets, ids, kernel, model, classes, weights, most_rounds, tabled=tabled)
    if weights is None or weights.all() or not model.takes_weights:
        return _fit(problem, start)
    return _fit_without_weightless(problem, weights, start)


def _fit_without_weightless(problem: Problem, weights: Array, start: Fit | None) -> Fit:
    """Points of weight 0 are kept from the solver, and then put back with β = 0."""
    items, targets, ids, kept = problem.items, problem.targets, problem.ids, weights > 0
    if not kept.any():
        return problem.without_model("Every point has weight 0: give some a weight.")
    if problem.pairs and problem.classes is not None and not np.isin(problem.classes, targets[kept]).all():
        return problem.without_model("Every point of one class has weight 0: give one a weight.")
    part = replace(problem, items=items[kept], targets=targets[kept], ids=ids[kept], loss_weights=weights[kept])
    found = _fit(part, start)
    if not found.has_model:
        return problem.without_model(found.message)
    coef, values = np.zeros((2, len(items), found.compact_coef.shape[1]))
    bound = np.zeros(coef.shape, bool)
    coef[kept], values[kept], bound[kept] = found.compact_coef, found.compact_values, found.compact_bound
    if len(problem.pairs) < 2:
        values[~kept] = found.evaluate(items[~kept])
    return replace(
        found,
        items=items,
        targets=targets,
        ids=ids,
        compact_coef=coef,
        compact_values=values,
        compact_bound=bound,
        loss_weights=weights,
    )


def _fit(problem: Problem, start: Fit | None) -> Fit:
    items, kernel = problem.items, problem.kernel
    try:
        with np.errstate(all="ignore"):
            job = _resumed(problem, start)
            if job is None:
                problem.check()
                problem = examined(problem, start)
                job = _Job(problem, kernel, start)
            with parallel.blas_threads_taken() if len(items) > _SMALL else nullcontext():
                return job.run()
    except (NoModel, InputError) as reason:
        return problem.without_model(str(reason))
    except OverflowError:
        return problem.without_model(OVERFLOW)


def examined(problem: Problem, start: Fit | None = None) -> Problem:
    """The problem with its kernel adapted to the items, and checked on them."""
    jit.expect(len(problem.pairs) * _PAIR_COST)
    items = problem.items
    kernel = problem.kernel.adapted(items)
    if kernel.always_valid:
        return problem if kernel is problem.kernel else replace(problem, kernel=kernel)
    if start and start.has_model and start.valid_kernel and start.kernel == kernel and same_items(start.items, items):
        return replace(problem, kernel=kernel)
    return replace(problem, kernel=kernel, valid=is_semidefinite(_held_gram(problem, kernel) or Gram(kernel, items)))


def gram_of(problem: Problem, with_features: bool | None = None) -> Gram:
    """With the kernel's explicit features if they are asked for or, by default, the better way."""
    kernel, items, valid = problem.kernel, problem.items, bool(problem.valid)
    if valid and (_is_better_with_features(problem) if with_features is None else with_features):
        gram = Gram(kernel, items, kernel.features(items), valid, problem.loss_weights)
    else:
        gram = _held_gram(problem, kernel) or implicit_gram(kernel, items, valid, problem.loss_weights)
    if not gram.max_norm < 1e150:
        raise OverflowError
    return gram


def _held_gram(problem: Problem, kernel: Kernel) -> HeldGram | None:
    """All of K at once, where it can be had from a table and that is the quicker way."""
    points = problem.tabled
    if points is None or (tabled := points.kernel_for(kernel, problem.items)) is None:
        return None
    if len(problem.pairs) > 1 and prefers_own_rows(problem.items.shape[1]) and kernel.row_formula is not None:
        return None
    matrix, places = Gram(tabled, points.rows).block(), np.arange(len(points.rows))
    return HeldGram(kernel, problem.items, matrix, places, bool(problem.valid), problem.loss_weights)


def _is_better_with_features(problem: Problem) -> bool:
    """A model that needs them can take a longer map if the points are few, by working in their span."""
    kernel, items = problem.kernel, problem.items
    size = explicit_size(kernel, items, MAX_MONOMIALS if len(items) <= MOST_FEATURES else MOST_FEATURES)
    if size is None:
        return False
    approximate = computes(kernel, Mapped) and isinstance(kernel.map, Approximation)
    quicker = size <= MOST_FEATURES and prefers_features(size, len(items), approximate)
    return quicker or problem.model.needs_features(kernel, items)


def side_by_side(work: Callable[[int], T], indices: Sequence[int], items: Array) -> list[T]:
    """Fits to about as many items as these, on several cores. Small ones hold the GIL, and large ones fill memory."""
    cost = len(items) ** 2 * routes.value_cost(items.shape[1] if items.ndim == 2 else None)
    most = BUDGET // 2 // max(len(items), 1) ** 2
    return parallel.each(work, indices, len(indices) * cost if cost > _SHORTEST else 0.0, most)


class _Job:
    """The solvers of all the outputs, with pauses."""

    def __init__(self, problem: Problem, asked: Kernel, start: Fit | None, with_features: bool | None = None) -> None:
        self.problem, self.asked = problem, asked
        self.gram = gram_of(problem, with_features)
        self.outputs = outputs = problem.outputs(self.gram)
        self.earlier = earlier_solution(problem, outputs, start)
        self.solved: dict[int, Solution] = {}  # one by one
        self.batch: Solutions | None = None  # those that it has proved need no more work
        self.running: dict[int, tuple[Output, Solving, Snapshot]] = {}
        self.failed = self.stepped = False
        self.spent_before = jit.spent()  # what the first outputs add to this foretells the cost of the others
        self.rounds = np.zeros(len(outputs), np.intp)
        self.together = None
        programs = Programs(len(outputs.rows), len(outputs), warm=bool(self.earlier.known.any()), together=True)
        if choose_route(self.gram, programs) == "batch":
            self.together = problem.model.solve_pairs(
                outputs.gram, outputs.rows, outputs.y, outputs.ends, self.earlier.beta
            )

    def run(self) -> Fit:
        problem, self.stepped = self.problem, False
        if self._advance_together():
            side_by_side(self._advance, self._left(), problem.items[: self.outputs.largest])
        if self.failed and self._could_use_features():
            return _Job(problem, self.asked, None, with_features=True).run()
        unfinished = {index: self._unfinished(index) for index in self._left()}
        solutions = self.solved | unfinished
        return problem.assemble(self.outputs, solutions, self.rounds, self if unfinished else None, self.batch)

    def _left(self) -> list[int]:
        unproved = range(len(self.outputs)) if self.batch is None else (~self.batch.proved).nonzero()[0].tolist()
        return [index for index in unproved if index not in self.solved]

    def _advance_together(self) -> bool:
        """Solve as many outputs as the batch can. Returns False if the time ran out first."""
        while self.together:
            cancellation.checkpoint()
            self.rounds += 1
            try:
                next(self.together)
            except StopIteration as stop:
                (self.batch, self.solved), self.together = stop.value, None
                self._start_the_rest_from(self.batch)
            if self.together and (cancellation.out_of_time() or self.rounds[0] >= self.problem.most_rounds):
                return False
        return True

    def _start_the_rest_from(self, batch: Solutions) -> None:
        """On explicit features, the solvers do better from their own start."""
        if not batch.proved.all() and self.gram.features is None:
            usable = np.isfinite(batch.objectives)
            own = usable.repeat(self.outputs.sizes)
            parts = zip((batch.beta, batch.values, batch.bound), self.earlier, strict=False)
            beta, values, bound = (np.where(own, new, old) for new, old in parts)
            self.earlier = Earlier(beta, values, bound, usable | self.earlier.known)

    def _advance(self, index: int) -> None:
        """Each run takes at least one step, so that it gets somewhere however little time it has."""
        while index not in self.solved and not (self.stepped and cancellation.out_of_time()):
            if (self.failed and self._could_use_features()) or self.rounds[index] >= self.problem.most_rounds:
                return
            cancellation.checkpoint()
            output, solver, _ = self._begun(index)
            self.rounds[index] += 1
            try:
                self.running[index] = output, solver, next(solver)
            except StopIteration as stop:
                self.failed = self.failed or stop.value.status != "optimal"
                self.solved[index] = self.problem.model.interpret(stop.value, output.gram, output.y)
                del self.running[index]
                jit.expect((jit.spent() - self.spent_before) * (len(self.outputs) / len(self.solved) - 1))
            self.stepped = True

    def _begun(self, index: int) -> tuple[Output, Solving, Snapshot]:
        if index not in self.running:
            output, at = self.outputs[index], slice(*self.outputs.ends[index : index + 2])
            beta, values, bound, known = self.earlier
            warm_start = WarmStart(beta[at], values[at], bound[at]) if known[index] else None
            solver = _solving(self.problem.model, output, warm_start)
            self.running[index] = output, solver, next(solver)
        return self.running[index]

    def _unfinished(self, index: int) -> Solution:
        output, _, snapshot = self._begun(index)
        return replace(
            self.problem.model.interpret(snapshot(), output.gram, output.y), status="unconverged", message=""
        )

    def _could_use_features(self) -> bool:
        """Whether a long feature map is still untried. It is slower than K, but succeeds where rounding defeats K."""
        problem = self.problem
        untried = self.gram.features is None and bool(problem.valid) and not problem.model.sequential
        return untried and explicit_size(problem.kernel, problem.items) is not None


def _solving(model: Model, output: Output, warm_start: WarmStart | None) -> Solving:
    """If f comes out all but level, start again from nothing: a remnant of the start could pass for a small w."""
    solution = yield from model.solve(output.gram, output.y, warm_start)
    if warm_start is not None and extent(solution.values) < _LEVEL * extent(output.y):
        shown = model.interpret(solution, output.gram, output.y)
        if not shown.flat and extent(shown.values) < _LEVEL * extent(output.y):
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
        for name in ("items", "targets", "ids", "classes", "loss_weights")
    )
    return job if same else None
