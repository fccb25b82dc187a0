"""Maximises tᵀx - ½ βᵀKβ at any size, by solving exactly for a block of the variables whose role is in doubt.

Those belong to the points near the margin of a guess: the previous fit during a drag, or else the fit to a sample of
the points, found the same way. After each block, the KKT conditions are checked at every point with the true kernel.
Violators join the next block, and a check that finds none is the proof.
"""

from collections.abc import Generator
from functools import partial

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.routes import forced
from kernel_explorer.solvers import plain
from kernel_explorer.solvers.fast.active_set import active_set
from kernel_explorer.solvers.fast.band import BandMatrix
from kernel_explorer.solvers.fast.block_smo import smo
from kernel_explorer.solvers.fast.exchange import exchange
from kernel_explorer.solvers.fast.selection import BlockSelector
from kernel_explorer.solvers.finishing import finish
from kernel_explorer.solvers.gram import Gram
from kernel_explorer.solvers.iterate import Iterate, shuffled
from kernel_explorer.solvers.program import QuadraticProgram, Subproblem
from kernel_explorer.solvers.solution import EXHAUSTED, SLACK, Snapshot, Solution, Solving, WarmStart, pausing

_ONE_BLOCK = 256  # up to this many points, a cold start takes them all as its one block
_ROUNDS = 1_000
_MANY_FREE = 1_000  # past this, SMO may reach full precision sooner than the active-set method can set itself up
_SOME_FREE = 300  # up to this, SMO costs so little that it is always tried
_SMO_TRIES = 3  # failures, after which SMO only frees variables that pivots must then put back


def solve_in_blocks(gram: Gram, program: QuadraticProgram, start: WarmStart | None, route: str) -> Solving:
    """The route is `plain-blocks`, `blocks` or `band`."""
    solution = yield from _WorkingSetSolver(gram, program, route).run(start)
    return solution.changed(route=route)


class _WorkingSetSolver:
    def __init__(self, gram: Gram, program: QuadraticProgram, route: str, rough: bool = False) -> None:
        self.gram, self.program, self.route = gram, program, route
        self.rough = rough  # the answer is wanted only as a guess
        self.smo = plain.take_smo_steps if route == "plain-blocks" else smo
        self.finish = finish if route == "plain-blocks" else active_set
        self.now = Iterate(gram, program)
        self.best: Solution | None = None
        self.smo_failures = 0  # blocks in a row that SMO left far from their optimum

    def snapshot(self) -> Solution:
        if self.best is None:
            self.best = self.now.snapshot()
        return self.best

    def run(self, start: WarmStart | None) -> Solving:
        now = self.now
        distance = now.start_from(start)
        width = len(distance) if start is None else 24 + 4 * len(self.gram) ** 0.5
        yield self.snapshot
        if start is None and len(self.gram) > _ONE_BLOCK:
            distance, width = yield from self.start_from_sample()
        selector = BlockSelector(now, distance, width, start is not None, self.rough, may_band=self.route == "band")
        for _ in range(_ROUNDS):
            size = yield from pausing(self.improve(selector), self.snapshot)
            solution, certificate = now.check()
            if solution.status == "optimal" and now.updated and not self.rough:
                solution, certificate = now.check(afresh=True)
            if solution.objective > self.program.ceiling or (solution.status == "optimal" and self.rough):
                return solution
            if solution.status == "optimal":
                return (yield from pausing(now.refined(solution, self.finish), self.snapshot))
            advice = selector.review(solution, certificate, size)
            if advice == "restart":
                return (yield from _WorkingSetSolver(self.gram, self.program, self.route).run(None))
            if advice == "stop":
                break
            if self.best is None or (solution.gap or 0) <= (self.best.gap or 0):
                self.best = solution
            yield self.snapshot
        return solution.changed(message=solution.message or EXHAUSTED)

    def improve(self, selector: BlockSelector) -> Generator[None, None, int]:
        """Solve for the next block, which in the plane may be everything. Returns its size."""
        now, band = self.now, selector.band(at_once=forced().solver == "band")
        if band is not None and (yield from self.improve_all(band, selector.slack if self.rough else 0.0)):
            return len(now.x)
        chosen = selector.choose()
        block = now.block(chosen)
        yield from self.optimise(block, selector.slack, now.rounding())
        now.accept(chosen, block, selector.distance)
        return len(chosen)

    def improve_all(self, band: BandMatrix, slack: float) -> Generator[None, None, bool]:
        """Optimise every variable at once, by block pivoting. Returns whether that gained anything."""
        now = self.now
        x = yield from exchange(band, self.program, now.x, max(slack, 4 * now.rounding(), 1e-4 * SLACK * now.scale))
        if x is not None:
            now.move_to(x)
            now.settle(np.zeros(len(x)))
        return x is not None

    def optimise(self, block: Subproblem, slack: float, rounding: float) -> Generator[None, None, None]:
        """SMO for as long as it might be the cheaper way, which is when many variables are free; then pivots."""
        now, m = self.now, len(block.x)
        if now.features is None:
            taken, free = 0, block.free_count() or min(m // 3 + 20, 100)
            hopeless = self.smo_failures >= _SMO_TRIES and _SOME_FREE < free <= _MANY_FREE
            while not hopeless and (steps := free + free**2 // 50 + free**3 // (25 * m) - taken) > taken // 4 + 50:
                alone = slack or (free > _MANY_FREE and not now.stalls)
                goal = (slack or SLACK / 100 * now.scale) if alone else 1e-3 * now.scale
                if (yield from self.smo(block, max(goal, rounding), steps)):
                    self.smo_failures = 0
                    if alone:
                        return
                    break
                taken, free = taken + steps, block.free_count()
            else:
                self.smo_failures += taken > 0
        yield from self.finish(block, max(rounding, slack / 2), 200 * m + 1000)

    def start_from_sample(self) -> Generator[Snapshot, None, tuple[Array, float]]:
        """Take each point's role from the fit to a quarter of the points. Returns what the selector needs."""
        p, n = self.program, len(self.gram)
        rows = np.flatnonzero(shuffled(n) < max(n // 4, _ONE_BLOCK // 2))
        weight = n / len(rows)  # in full it would make the sample overfit, but totals other than 0 need it
        program = p.sample(rows, weight**0.5 if self.now.spread else weight)
        solving = _WorkingSetSolver(self.gram.take(rows), program, self.route, rough=True).run(None)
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
        return sample.changed(beta=beta, values=values, bound=None, status="unconverged", gap=np.inf, message="")
