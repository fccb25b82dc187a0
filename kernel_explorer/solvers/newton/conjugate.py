"""Newton's equations by conjugate gradients, in their symmetric form  (K + λ/W)Δβ + Δb = residual/W.

Plain iterations are enough where λ is large or K is nearly diagonal. Nothing cheap tells that in advance, so the solver
starts with them, and builds a better preconditioner whenever the iterations that remain would cost more.
"""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.solvers.gram import Gram
from kernel_explorer.solvers.newton.drift import leverage
from kernel_explorer.solvers.newton.factors import Cholesky, LowRank
from kernel_explorer.solvers.newton.products import Multiplier, can_hold, held, multiplier, value_cost
from kernel_explorer.solvers.newton.systems import SHARE, DenseSystem, Step

_ROUGH = 1e-2  # of λ: the error allowed in the K of a step
_ITERATIONS = 400  # with one preconditioner
_LEAST_RANK = 32
_DIRECT = 300  # up to this many points, the remedy for slow iterations is a direct solve


class ConjugateSystem:
    """For a positive semi-definite K."""

    def __init__(self, gram: Gram, penalty: float, intercept: bool) -> None:
        self.gram, self.penalty, self.intercept = gram, penalty, intercept
        self.multiplier, self.costs = multiplier(gram, _ROUGH * penalty), _Costs(len(gram), value_cost(gram))
        self.direct: DenseSystem | None = None
        self.low_rank: LowRank | None = None
        self.cholesky: Cholesky | None = None
        self.precisions = [np.float32, np.float64]  # still to be tried
        self.rank = 0  # of the preconditioner, as it was asked for
        self.spent = 0.0  # on iterations with the present preconditioner
        self.inexact = False

    def product(self, beta: Array) -> Array:
        matrix = self.multiplier.matrix
        return self.gram.product(beta) if matrix is None else matrix @ beta

    def solve(self, curvature: Array, residual: Array, total: float, share: float = SHARE) -> Step:
        if self.direct:
            return (yield from self.direct.solve(curvature, residual, total))
        n = len(residual)
        # So little curvature changes no step, and keeps residual/W within range.
        floored = np.maximum(curvature, 1e-8 * self.penalty / (n * self.gram.max_norm**2 + self.penalty))
        extra, right = self.penalty / floored, residual / floored
        weights = floored * leverage(self.gram, floored, self.penalty)  # each residual counts as it moves f
        # A total that is only rounding error is not worth a product: the next residual will show its effect.
        step = total * floored / floored.sum() if self.intercept else np.zeros(n)
        right -= extra * step
        if self.intercept and abs(total) * self.gram.max_norm**2 > share * np.abs(residual).max():
            right -= self.multiplier.multiply(step)
        size = float(np.abs(right * weights).max())
        if not 0 < size < np.inf:
            return step, 0.0
        right /= size  # so that no square overflows
        goal, found, b = share * float(np.linalg.norm(right * weights)), np.zeros(n), 0.0
        while True:
            precondition = yield from self.preconditioner(extra)
            shift, upgrade = yield from self.iterate(precondition, extra, weights, goal, right, found)
            b += shift
            if upgrade == n and n <= _DIRECT:
                self.direct = DenseSystem(self.matrix(), self.penalty, self.intercept)
                return (yield from self.solve(curvature, residual, total))
            if not (upgrade and (yield from self.improve(extra, upgrade))):
                self.inexact = not np.linalg.norm(right * weights) <= goal
                return step + size * found, size * b

    def iterate(
        self, precondition: Callable[[Array], Array], extra: Array, weights: Array, goal: float, left: Array, x: Array
    ) -> Generator[None, None, tuple[float, int]]:
        """Moves `x`, keeping its sum, and the residual `left` with it.

        Returns the change in b and, if it stopped for a better preconditioner, the rank of that.
        """
        n, cost = len(x), self.costs.iteration(self.multiplier, self.rank)
        per_b = precondition(np.ones(n)) if self.intercept else np.zeros(n)
        per_b /= per_b.sum() or 1.0
        b = float(per_b @ left)
        left -= b
        lengths, direction, energy = [float(np.linalg.norm(left * weights))], np.zeros(n), math.inf
        for count in range(1, _ITERATIONS + 1):
            if lengths[-1] <= goal:
                return b, 0
            energy = _turn(precondition(left), left, per_b, energy, direction)
            image = self.multiplier.multiply(direction)
            shift, length = _advance(direction, image, extra, weights, per_b, energy, x, left)
            if not length < math.inf:
                break
            b += shift
            lengths.append(min(lengths[-1], length))
            self.spent += cost
            if count % 8 == 0 or cost > 1e6:
                yield
            if count >= 4 and count & (count - 1) == 0 or count % 16 == 0:
                gained = max(math.log(lengths[0] / max(lengths[-1], goal)), 0.1 * count**0.5)
                if upgrade := self.better_rank(extra, count * math.log(max(lengths[-1] / goal, 1.0)) / gained):
                    return b, upgrade
        return b, 0 if lengths[-1] <= goal else self.better_rank(extra, 1e9)

    def better_rank(self, extra: Array, remaining: float) -> int:
        """The rank of the preconditioner that would finish soonest, or 0 to do the `remaining` iterations with this."""
        n, costs = len(self.gram), self.costs
        options = {0: remaining * costs.iteration(self.multiplier, self.rank)}
        if options[0] < 2 * costs.low_rank(0, _LEAST_RANK):
            return 0
        if can_hold(self.gram) and self.precisions:
            whole = costs.cholesky(self.multiplier)
            if 8 * self.spent > whole or remaining > _ITERATIONS:  # a slow start is often followed by a quick end
                options[n] = whole + 4 * costs.iteration(self.multiplier, n)
            elif n <= _DIRECT:
                return 0
        factor = self.low_rank = self.low_rank or LowRank(self.gram)
        if n > _DIRECT and self.rank == len(factor.factor):
            rank, weight = max(2 * self.rank, _LEAST_RANK), float(np.mean(1 / extra))
            before = 1 + weight * factor.eigenvalue_left(self.rank)
            while self.rank < (rank := min(rank, factor.limit, n // 2)) and rank not in options:
                fewer = 4 + remaining * math.sqrt((1 + weight * factor.eigenvalue_left(rank)) / before)
                options[rank] = costs.low_rank(self.rank, rank) + fewer * costs.iteration(self.multiplier, rank)
                rank = rank * 3 // 2
        options[0] *= 0.8  # the guesses are rough, and starting again loses what the iterations have learnt
        return min(options, key=options.__getitem__)

    def improve(self, extra: Array, rank: int) -> Generator[None, None, bool]:
        """Builds a preconditioner of this rank, which is n for Cholesky's. Returns whether it could."""
        self.rank, self.spent = rank, 0.0
        if rank < len(self.gram):
            assert self.low_rank is not None
            yield from self.low_rank.grow(rank)
            return True
        if self.cholesky and np.array_equal(self.cholesky.extra, extra):  # it was not stale, but too coarse
            self.precisions.pop(0)
        self.low_rank = None
        while self.precisions:
            self.cholesky = Cholesky(self.matrix(), extra, self.precisions[0])
            if (yield from self.cholesky.factorise()):
                return True
            self.precisions.pop(0)
        self.cholesky = None
        return False

    def matrix(self) -> Array:
        if self.multiplier.matrix is None:
            self.multiplier = held(self.gram)
        assert self.multiplier.matrix is not None
        return self.multiplier.matrix

    def preconditioner(self, extra: Array) -> Generator[None, None, Callable[[Array], Array]]:
        """Roughly (K + diag(extra))⁻¹."""
        if self.cholesky:
            return self.cholesky
        if self.low_rank and self.rank:
            return (yield from self.low_rank.inverse(extra))
        return (1 / (extra + self.gram.diagonal)).__mul__


@dataclass(frozen=True)
class _Costs:
    """Guesses, in the multiply-adds of a product of a matrix with a vector. Those of two matrices count for less."""

    n: int
    value: float  # of the kernel

    def iteration(self, multiplier: Multiplier, rank: int) -> float:
        n = self.n
        return 40_000 + multiplier.cost + (n * n + 1_000 * n if rank == n else 2 * n * (rank + 5) + 1e5 * (rank > 0))

    def low_rank(self, old: int, new: int) -> float:
        return (new - old) * (60_000 + self.n * (self.value + 30)) + 0.5 * self.n * new**2

    def cholesky(self, multiplier: Multiplier) -> float:
        n = self.n
        return n**3 / 30 + 8_000 * n + n * n * (8 + self.value * (multiplier.matrix is None))


@jit.reduction
def _dot(a: Array, b: Array) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@jit.reduction
def _sum(a: Array) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i]
    return total


@jit.loop("f8[::1], f8[::1], f8[::1], f8, f8[::1]")
def _turn(downhill: Array, left: Array, per_b: Array, last_energy: float, direction: Array) -> float:
    """Makes `direction` the next conjugate one, with a sum of 0 if there is an intercept. Returns the new energy."""
    energy, surplus = _dot(downhill, left), _sum(downhill)
    kept = energy / last_energy
    for i in range(len(direction)):
        direction[i] = downhill[i] - surplus * per_b[i] + kept * direction[i]
    return energy


@jit.loop("f8[::1], f8[::1], f8[::1], f8[::1], f8[::1], f8, f8[::1], f8[::1]")
def _advance(
    direction: Array, image: Array, extra: Array, weights: Array, per_b: Array, energy: float, x: Array, left: Array
) -> tuple[float, float]:
    """Goes to the minimum along a direction, given its product with K. Returns b's change and the residual's length."""
    for i in range(len(x)):
        image[i] += extra[i] * direction[i]
    curve = _dot(direction, image)
    if not (curve > 0 and energy > 0):
        return 0.0, np.inf
    share = energy / curve
    for i in range(len(x)):
        x[i] += share * direction[i]
        left[i] -= share * image[i]
    shift = _dot(per_b, left)
    for i in range(len(x)):
        left[i] -= shift
        image[i] = left[i] * weights[i]
    return shift, math.sqrt(_dot(image, image))
