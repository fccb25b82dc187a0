"""A rough inverse of K + diag(extra), which makes conjugate gradients converge in fewer iterations.

From the cheapest to the best, it is the inverse of the diagonal, that of a low-rank factor of K, or Cholesky's. Its
rank names which: 0 for the first, and n for the last. Nothing cheap tells in advance which is needed, so the solver
starts with the diagonal, and builds a better one whenever the iterations that remain would cost more.
"""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.solvers.gram import Gram
from kernel_explorer.solvers.newton.factors import Cholesky, LowRank
from kernel_explorer.solvers.newton.products import MULTIPLY_ADD_COST, Multiplier, can_hold, value_cost

MOST_ITERATIONS = 400  # with one preconditioner
MOST_DIRECT = 300  # up to this many points, the remedy for slow iterations is a direct solve
_LEAST_RANK = 32
_SPARE_PIVOTS = 12  # too few to be worth a block of their own

Inverse = Callable[[Array], Array]


class Forecast(NamedTuple):
    """The iterations that are expected with the present preconditioner."""

    this_step: float  # for the rest of it
    later_steps: float


class _Woodbury(NamedTuple):
    """The inverse by a low-rank factor, and the diagonal that it was made for."""

    extra: Array
    inverse: Inverse

    def serves(self, extra: Array) -> bool:
        """Whether no entry of the diagonal has halved or doubled."""
        ratios = extra / self.extra
        return bool(ratios.min() >= 0.5 and ratios.max() <= 2)


@dataclass(frozen=True)
class _Costs:
    """Guesses in nanoseconds, for n points."""

    n: int
    per_value: float  # of the kernel

    def iteration(self, multiplier: Multiplier, rank: int) -> float:
        n = self.n
        if rank == n:
            preconditioning = MULTIPLY_ADD_COST * n * n + 250 * n
        else:
            preconditioning = MULTIPLY_ADD_COST * 2 * n * (rank + 5) + (25_000 if rank else 0)
        return 10_000 + multiplier.cost + preconditioning

    def low_rank(self, old: int, new: int) -> float:
        """Of growing the factor from one rank to another, and then inverting it."""
        return (new - old) * (25_000 + self.n * (self.per_value + 15)) + self.n * new**2 / 8

    def cholesky(self, multiplier: Multiplier, size: int) -> float:
        filling = self.n**2 * self.per_value if multiplier.matrix is None else 0.0
        return size**3 / 120 + 2 * size**2 + 2_000 * size + filling


class Preconditioner:
    def __init__(self, gram: Gram) -> None:
        self.gram, self.costs = gram, _Costs(len(gram), value_cost(gram))
        self.rank = 0  # as it was asked for
        self.spent = 0.0  # nanoseconds, on iterations with this rank
        self.low_rank = LowRank(gram)
        self.woodbury: _Woodbury | None = None
        self.cholesky: Cholesky | None = None
        self.precisions = [np.float32, np.float64]  # that are still to be tried for Cholesky's factor

    def inverse(self, extra: Array) -> Generator[None, None, Inverse]:
        if self.cholesky:
            return self.cholesky.inverse(extra)
        if not self.rank:
            return partial(np.multiply, 1 / (extra + self.gram.diagonal))
        if self.woodbury is None or not self.woodbury.serves(extra):
            self.woodbury = _Woodbury(extra, (yield from self.low_rank.inverse(extra)))
        return self.woodbury.inverse

    def is_factorised(self, extra: Array) -> bool:
        """Whether Cholesky's factor is at hand for just this diagonal."""
        return self.cholesky is not None and np.array_equal(self.cholesky.extra, extra)

    def iteration_cost(self, multiplier: Multiplier) -> float:
        return self.costs.iteration(multiplier, self.rank)

    def better_rank(self, multiplier: Multiplier, extra: Array, forecast: Forecast) -> int:
        """The rank that would finish soonest, or 0 to go on as before."""
        n, cost = len(self.gram), self.iteration_cost(multiplier)
        if not _is_constant(extra):  # the curvature changes, so the steps are many
            forecast = forecast._replace(later_steps=forecast.later_steps + self.spent / cost)
        going_on = 0.8 * sum(forecast) * cost  # favoured, since starting again loses what the iterations have learnt
        if going_on < self.costs.low_rank(0, _LEAST_RANK):
            return 0
        options = {0: going_on, n: self._cost_by_cholesky(multiplier, extra, forecast, going_on)}
        has_stopped_growing = self.rank > len(self.low_rank.factor) + _SPARE_PIVOTS
        if n > MOST_DIRECT and not has_stopped_growing:
            options |= self._costs_by_low_ranks(multiplier, extra, forecast, min(options.values()))
        return min(options, key=lambda rank: options[rank])

    def _cost_by_cholesky(self, multiplier: Multiplier, extra: Array, forecast: Forecast, going_on: float) -> float:
        """Infinite where it is impossible, or not yet justified."""
        n, constant = len(self.gram), _is_constant(extra)
        # A slow start is often followed by a quick end, so some of the cost of Cholesky's is first spent on iterations.
        affordable = math.inf if forecast.this_step > MOST_ITERATIONS else min(10 * self.spent, going_on)
        if not (can_hold(self.gram) and self.precisions and self.costs.cholesky(multiplier, 0) < affordable):
            return math.inf
        size = n if n <= MOST_DIRECT or constant else len(self._coupled_rows(extra))
        building = self.costs.cholesky(multiplier, size)
        if building >= affordable:
            return math.inf
        repeats = 1 if constant else 1 + 0.5 * forecast.later_steps / forecast.this_step
        return repeats * (building + 4 * self.costs.iteration(multiplier, n))

    def _costs_by_low_ranks(
        self, multiplier: Multiplier, extra: Array, forecast: Forecast, to_beat: float
    ) -> dict[int, float]:
        """For ever higher ranks, until building alone costs too much. Iterations go as √(condition number)."""
        n, factor, found = len(self.gram), self.low_rank, dict[int, float]()
        highest, weight = min(factor.limit, n // 2), float((1 / extra).sum()) / n

        def condition_number(rank: int) -> float:
            return 1 + weight * factor.eigenvalue_left(rank)

        present, rank = condition_number(self.rank), min(max(2 * self.rank, _LEAST_RANK), highest)
        while rank > self.rank and rank not in found:
            building = self.costs.low_rank(self.rank, rank)
            if building > min([to_beat, *found.values()]):
                break
            iterations = 4 + sum(forecast) * math.sqrt(condition_number(rank) / present)
            found[rank] = building + iterations * self.costs.iteration(multiplier, rank)
            rank = min(rank + max(_LEAST_RANK, rank // 2), highest)
        return found

    def grow(self, multiplier: Multiplier, extra: Array, rank: int) -> Generator[None, None, None]:
        """To this low rank, or until more pivots would cost more than the iterations that they save."""
        self.rank, self.spent, self.woodbury = rank, 0.0, None
        for _ in self.low_rank.grow(rank, spare=_SPARE_PIVOTS):
            yield
            reached = len(self.low_rank.factor)
            next_block = self.costs.low_rank(reached, reached + _LEAST_RANK)
            left_out = float(self.low_rank.left @ (1 / extra))  # bounds the condition number that remains
            if left_out < 3 * min(next_block / self.costs.iteration(multiplier, reached), 10):
                self.rank = reached
                break

    def factorise(self, matrix: Callable[[], Array], extra: Array) -> Generator[None, None, bool]:
        """Builds Cholesky's factor, given a way to get K. Returns whether it could."""
        self.rank, self.spent, self.woodbury = len(self.gram), 0.0, None
        if self.is_factorised(extra):  # the last one was not stale, but too coarse
            self.precisions.pop(0)
        self.low_rank, self.cholesky = LowRank(self.gram), None  # frees their memory
        while self.precisions:
            self.cholesky = Cholesky(matrix(), extra, self.precisions[0], self._coupled_rows(extra))
            if (yield from self.cholesky.factorise()):
                return True
            self.precisions.pop(0)
        self.cholesky, self.rank = None, 0
        return False

    def _coupled_rows(self, extra: Array) -> Array:
        """All the points but those where the loss is so flat that, even together, K hardly adds to the diagonal."""
        shares = self.gram.diagonal / extra
        order = np.argsort(shares)
        return np.sort(order[np.cumsum(shares[order]) > 4])


def _is_constant(values: Array) -> bool:
    return bool(values.min() == values.max())
