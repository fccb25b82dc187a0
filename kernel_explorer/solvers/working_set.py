"""Solves the programme at any size, by solving it exactly on the few points whose role is in doubt.

Those are the points near the margin of a guess: the previous fit during a drag, or else the fit to a sample of the
points, found the same way. After each block, every point is checked against the true kernel. Violators join the next
block, and a check that finds none is the proof.
"""

from collections.abc import Generator
from dataclasses import replace
from functools import partial

import numpy as np

from kernel_explorer.arrays import EPS, Array
from kernel_explorer.solvers.far_points import rescued
from kernel_explorer.solvers.gram import Gram
from kernel_explorer.solvers.iterate import Iterate
from kernel_explorer.solvers.programme import Programme
from kernel_explorer.solvers.selection import Selection, shuffled
from kernel_explorer.solvers.solution import EXHAUSTED, SLACK, Guess, Snapshot, Solution, Solving, pausing

_WHOLE = 256  # up to this many points, a cold start takes them all as its one block
_ROUNDS = 1_000
_STALLS = 8
_ASTRAY = 3_000  # margins. A guess that is still this far off after one block is worse than none.


def solve(gram: Gram, programme: Programme, guess: Guess | None = None) -> Solving:
    def solve_rows(rows: Array) -> Solving | None:
        part = programme.sample(rows, 1.0)
        return _Search(gram.take(rows), part).run(None) if part.has_room else None

    def idle(solution: Solution) -> Array:
        return programme.idle(solution.values - solution.intercept, solution.multipliers)

    return rescued(gram, _Search(gram, programme).run(guess), solve_rows, idle)


class _Search:
    def __init__(self, gram: Gram, programme: Programme, rough: bool = False) -> None:
        self.gram, self.programme = gram, programme
        self.rough = rough  # the answer is wanted only as a guess
        self.now = Iterate(gram, programme)
        self.best: Solution | None = None

    def snapshot(self) -> Solution:
        if self.best is None:
            self.best = replace(self.now.examine()[0], status="unconverged")
        return self.best

    def run(self, guess: Guess | None) -> Solving:
        now, n = self.now, len(self.gram)
        selection = self.start_from_zero() if guess is None else self.start_from(guess)
        yield self.snapshot
        if guess is None and n > _WHOLE:
            selection = yield from self.start_from_sample()
        slack = 0.01 * now.scale if guess is None else 0.0  # the violation that a block may leave
        highest, least = -np.inf, np.inf
        for round_ in range(_ROUNDS):
            chosen = selection.choose(now.free())
            if len(chosen) == len(now.x) and not self.rough:
                slack = 0.0
            yield from pausing(now.improve(chosen, slack, selection.distance), self.snapshot)
            solution, certificate = now.examine()
            if solution.status == "optimal" and now.updated and not self.rough:
                solution, certificate = now.examine(afresh=True)
            if solution.objective > self.programme.ceiling or (solution.status == "optimal" and self.rough):
                return solution
            if solution.status == "optimal":
                return (yield from pausing(now.refined(solution), self.snapshot))

            worst = certificate.worst
            violators = np.flatnonzero(certificate.violations > max(solution.noise, slack))
            few = len(violators) <= len(chosen) // 16
            if self.rough and (few or worst < 0.1 * now.spread):
                return solution
            astray = len(violators) > n // 3 and worst > _ASTRAY * now.scale
            if astray and guess is not None and round_ == 0 and n > 4 * _WHOLE:
                return (yield from _Search(self.gram, self.programme).run(None))
            stalled = solution.objective <= highest + 4 * EPS * abs(highest) and worst >= least
            now.stalls += stalled and (self.rough or not slack)
            if now.stalls > (0 if solution.message else _STALLS):
                break
            highest, least = max(highest, solution.objective), min(least, worst)
            if self.best is None or (solution.gap or 0) <= (self.best.gap or 0):
                self.best = solution
            close = not self.rough and (few or worst < 0.003 * now.scale)
            if guess is not None and round_ == 0:
                slack = 0.01 * now.scale
            selection.reconsider(certificate, violators, now.free(), now.scale)
            if selection.local is not None and worst > SLACK * now.scale and not stalled:
                slack = worst / 30  # no one block can finish the job, so none needs to be exact
            else:
                slack = 0.0 if close or stalled else min(slack, worst / 20)
            yield self.snapshot
        return replace(solution, message=solution.message or EXHAUSTED)

    def start_from_zero(self) -> Selection:
        order = shuffled(len(self.now.x)).astype(float)
        self.programme.balance(self.now.x, order)
        return Selection(self.gram, order, len(order))

    def start_from(self, guess: Guess) -> Selection:
        p = self.programme
        ends = p.lower + p.upper
        x = np.minimum(np.maximum(p.spread(guess.beta), p.lower), p.upper)
        np.copyto(x, ends, where=p.spread(guess.beta * guess.bound) * ends > 0)
        residuals = p.targets - p.spread(guess.values)
        distance = np.fmax(np.abs(residuals), 0.0)  # an unknown value counts as on the margin
        distance[np.where(residuals > 0, x < p.upper, x > p.lower)] = 0.0
        p.balance(x, distance)
        self.now.move_to(x)
        return Selection(self.gram, distance, 24 + 4 * len(self.gram) ** 0.5)

    def start_from_sample(self) -> Generator[Snapshot, None, Selection]:
        """Take each point's role from the fit to a quarter of the points."""
        p, n = self.programme, len(self.gram)
        rows = np.flatnonzero(shuffled(n) < max(n // 4, _WHOLE // 2))
        weight = n / len(rows)  # in full it would make the sample overfit, but totals other than 0 need it
        programme = p.sample(rows, weight**0.5 if self.now.spread else weight)
        solving = _Search(self.gram.take(rows), programme, rough=True).run(None)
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
            x, distance = np.clip(p.spread(self.best.beta), p.lower, p.upper), np.where(p.upper > 0, -1, 1) * residuals
            width = 2 * free + 4 * bound
        p.balance(x, distance)
        self.now.move_to(x)
        return Selection(self.gram, distance, 64 + width)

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
