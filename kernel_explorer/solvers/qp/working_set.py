"""Maximises tᵀx - ½ βᵀKβ at any size, by solving exactly for a block of the variables whose role is in doubt.

Those belong to the points near the margin of a guess: the previous fit during a drag, or else the fit to a sample of
the points, found the same way. After each block, the KKT conditions are checked at every point with the true kernel.
Violators join the next block, and a check that finds none is the proof.
"""

from collections.abc import Generator
from dataclasses import replace
from functools import partial

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.solvers.far_points import retry_without_far_points
from kernel_explorer.solvers.gram import Gram
from kernel_explorer.solvers.qp.descent import descend
from kernel_explorer.solvers.qp.iterate import Iterate
from kernel_explorer.solvers.qp.program import QuadraticProgram
from kernel_explorer.solvers.qp.selection import BlockSelector, shuffled
from kernel_explorer.solvers.rows import BUDGET
from kernel_explorer.solvers.solution import EXHAUSTED, Snapshot, Solution, Solving, WarmStart, pausing

_WHOLE = 256  # up to this many points, a cold start takes them all as its one block
_ROUNDS = 1_000
_WIDE = 0.15  # the mean of |K|, as a share of its largest value


def solve(gram: Gram, program: QuadraticProgram, start: WarmStart | None = None) -> Solving:
    def solve_rows(rows: Array) -> Solving | None:
        part = program.sample(rows, 1.0)
        return _WorkingSetSolver(gram.take(rows), part).run(None) if part.strictly_feasible else None

    def inactive(solution: Solution) -> Array:
        return program.inactive(solution.values - solution.intercept, solution.multipliers)

    if gram.features is None and jit.ready() and _suits_descent(gram):
        return _by_descent(gram, program, start)
    return retry_without_far_points(gram, _WorkingSetSolver(gram, program).run(start), solve_rows, inactive)


def _suits_descent(gram: Gram) -> bool:
    """Not in the plane; nor a wide kernel on many points in few dimensions, where a sample tells most points' roles."""
    if gram.items.ndim == 1:  # for texts and graphs, Kβ is cheaper than computing the same rows of K again
        return len(gram) ** 2 <= BUDGET
    n, dimension = gram.items.shape
    if dimension <= 2 or dimension > 3 + n / 1_500:
        return dimension > 2
    sample = gram.items[:: 1 + n // 32]
    return bool(np.abs(gram.kernel(sample, sample)).mean() < _WIDE * gram.max_norm**2)


def _by_descent(gram: Gram, program: QuadraticProgram, start: WarmStart | None) -> Solving:
    """Descend on kept rows of K. If the check then fails, the working sets go on from there."""
    solver = _WorkingSetSolver(gram, program)
    now = solver.now
    distance, _ = solver.start_from_zero() if start is None else solver.start_from(start)

    def snapshot() -> Solution:
        return replace(now.check()[0], status="unconverged")

    yield snapshot
    with gram.keeping_rows() as rows:
        beta = program.beta(now.x)
        if np.count_nonzero(beta) <= rows.room:
            yield from pausing(rows.fetch(np.flatnonzero((beta != 0) | (len(beta) <= 600))), snapshot)
        now.kernel_part = gram.product(beta)
        for _ in range(3):  # each check corrects what rough rows left out
            yield from pausing(descend(rows, program, now.x, now.kernel_part), snapshot)
            now.settle(distance)
            solution, _ = now.check(afresh=True)
            if solution.status == "optimal" or solution.objective > program.ceiling:
                return solution
            if not rows.rough.any():
                break
        assert solution.bound is not None
        return (yield from solver.run(WarmStart(solution.beta, solution.values, solution.bound)))


class _WorkingSetSolver:
    def __init__(self, gram: Gram, program: QuadraticProgram, rough: bool = False) -> None:
        self.gram, self.program = gram, program
        self.rough = rough  # the answer is wanted only as a guess
        self.now = Iterate(gram, program)
        self.best: Solution | None = None

    def snapshot(self) -> Solution:
        if self.best is None:
            self.best = replace(self.now.check()[0], status="unconverged")
        return self.best

    def run(self, start: WarmStart | None) -> Solving:
        now = self.now
        distance, width = self.start_from_zero() if start is None else self.start_from(start)
        yield self.snapshot
        if start is None and len(self.gram) > _WHOLE:
            distance, width = yield from self.start_from_sample()
        selector = BlockSelector(now, distance, width, warm=start is not None, rough=self.rough)
        for _ in range(_ROUNDS):
            size = yield from pausing(self.improve(selector), self.snapshot)
            solution, certificate = now.check()
            if solution.status == "optimal" and now.updated and not self.rough:
                solution, certificate = now.check(afresh=True)
            if solution.objective > self.program.ceiling or (solution.status == "optimal" and self.rough):
                return solution
            if solution.status == "optimal":
                return (yield from pausing(now.refined(solution), self.snapshot))
            advice = selector.review(solution, certificate, size)
            if advice == "restart":
                return (yield from _WorkingSetSolver(self.gram, self.program).run(None))
            if advice == "stop":
                break
            if self.best is None or (solution.gap or 0) <= (self.best.gap or 0):
                self.best = solution
            yield self.snapshot
        return replace(solution, message=solution.message or EXHAUSTED)

    def improve(self, selector: BlockSelector) -> Generator[None, None, int]:
        """Solve for the next block, which in the plane may be everything. Returns its size."""
        now, band = self.now, selector.band()
        if band is not None and (yield from now.improve_all(band, selector.slack if self.rough else 0.0)):
            return len(now.x)
        chosen = selector.choose()
        yield from now.improve(chosen, selector.slack, selector.distance)
        return len(chosen)

    def start_from_zero(self) -> tuple[Array, float]:
        """Each start sets x, and returns the `distance` and `width` for the selector."""
        order = shuffled(len(self.now.x)).astype(float)
        self.program.restore_totals(self.now.x, order)
        return order, len(order)

    def start_from(self, start: WarmStart) -> tuple[Array, float]:
        p = self.program
        ends = p.lower + p.upper
        x = np.minimum(np.maximum(p.per_variable(start.beta), p.lower), p.upper)
        np.copyto(x, ends, where=p.per_variable(start.beta * start.bound) * ends > 0)
        residuals = p.targets - p.per_variable(start.values)
        distance = np.fmax(np.abs(residuals), 0.0)  # an unknown value counts as on the margin
        distance[np.where(residuals > 0, x < p.upper, x > p.lower)] = 0.0
        p.restore_totals(x, distance)
        self.now.move_to(x)
        return distance, 24 + 4 * len(self.gram) ** 0.5

    def start_from_sample(self) -> Generator[Snapshot, None, tuple[Array, float]]:
        """Take each point's role from the fit to a quarter of the points."""
        p, n = self.program, len(self.gram)
        rows = np.flatnonzero(shuffled(n) < max(n // 4, _WHOLE // 2))
        weight = n / len(rows)  # in full it would make the sample overfit, but totals other than 0 need it
        program = p.sample(rows, weight**0.5 if self.now.spread else weight)
        solving = _WorkingSetSolver(self.gram.take(rows), program, rough=True).run(None)
        try:
            while True:
                yield partial(self.extend, rows, next(solving))
        except StopIteration as stop:
            sample: Solution = stop.value
        self.best = self.extend(rows, lambda: sample)
        residuals = p.residuals(self.best.values - sample.intercept, sample.multipliers)
        assert sample.bound is not None
        bound = int(np.count_nonzero(sample.bound))
        free = int(np.count_nonzero(sample.beta)) - bound
        if bound > 3 * free:  # the classes overlap, and the sample tells roughly which points are inside the margin
            x, distance = np.where(residuals > 0, p.upper, p.lower), np.abs(residuals)
            width = 5 * (min(bound, len(rows) - bound) * (free + 2)) ** 0.5 + 4 * free
        else:
            x = np.clip(p.per_variable(self.best.beta), p.lower, p.upper)
            distance = np.where(p.upper > 0, -1, 1) * residuals
            width = 2 * free + 4 * bound
        p.restore_totals(x, distance)
        self.now.move_to(x)
        return distance, 64 + width

    def extend(self, rows: Array, snapshot: Snapshot) -> Solution:
        """The solution for a sample of the points, as an unfinished one for all of them."""
        sample = snapshot()
        beta = np.zeros(len(self.gram))
        beta[rows] = sample.beta
        if self.gram.features is not None and sample.weights is not None:
            values = self.gram.features @ sample.weights + sample.intercept
        else:
            values = self.gram.product(beta) + sample.intercept
        return replace(sample, beta=beta, values=values, bound=None, status="unconverged", gap=np.inf, message="")
