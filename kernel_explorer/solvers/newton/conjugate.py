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
from kernel_explorer.solvers.solution import SLACK
from kernel_explorer.vectors import dot, sum_of

_ROUGH = 0.05  # of λ: the error allowed in the K of a step
_ITERATIONS = 400  # with one preconditioner
_LOOKS = (4, 8, 16, 32, 48, 64, 96, 128, 192, 256)  # after so many, a better one is considered
_LEAST_RANK = 32
_SPARE = 12  # pivots too few to be worth a block of their own
_DIRECT = 300  # up to this many points, the remedy for slow iterations is a direct solve


@dataclass(eq=False)
class _Equations:
    """(K + diag(extra))x + b = right, with Σx = 0 if there is an intercept. The weighted `right` peaks at 1."""

    extra: Array
    weights: Array
    length: float  # of the weighted `right`
    goal: float  # for the error
    ahead: float  # the logarithm of what later steps must still divide the error by
    left: Array  # the residual
    x: Array
    b: float = 0.0

    def error(self) -> float:
        """The share of `right` that is left, in length or at its peak. The proof looks at both."""
        weighted = self.left * self.weights
        return max(float(np.linalg.norm(weighted)) / self.length, float(np.abs(weighted).max()))


class ConjugateSystem:
    """For a positive semi-definite K."""

    def __init__(self, gram: Gram, penalty: float, intercept: bool) -> None:
        self.gram, self.penalty, self.intercept = gram, penalty, intercept
        self.multiplier, self.costs = multiplier(gram, _ROUGH * penalty), _Costs(len(gram), value_cost(gram))
        self.direct: DenseSystem | None = None
        self.low_rank = LowRank(gram)
        self.woodbury: tuple[Array, Callable[[Array], Array]] | None = None
        self.cholesky: Cholesky | None = None
        self.precisions = [np.float32, np.float64]  # still to be tried
        self.rank = 0  # of the preconditioner, as it was asked for
        self.spent = 0.0  # on iterations with the present preconditioner
        self.largest = 0.0  # of the residuals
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
        self.largest = max(self.largest, size)
        ahead = math.log(max(share * size / (SLACK * self.largest), 1.0))
        equations = _Equations(extra, weights, float(np.linalg.norm(right * weights)), share, ahead, right, np.zeros(n))
        while True:
            upgrade = yield from self.iterate(equations)
            if upgrade == n and n <= _DIRECT:
                self.direct = DenseSystem(self.matrix(), self.penalty, self.intercept)
                return (yield from self.solve(curvature, residual, total))
            if not (upgrade and (yield from self.improve(extra, upgrade))):
                self.inexact = not equations.error() <= 2 * share
                return step + size * equations.x, size * equations.b

    def iterate(self, equations: _Equations) -> Generator[None, None, int]:
        """Returns 0 or, if it stopped for a better preconditioner, the rank of that."""
        extra, weights, left, x, goal = equations.extra, equations.weights, equations.left, equations.x, equations.goal
        precondition = yield from self.preconditioner(extra)
        n, cost = len(x), self.costs.iteration(self.multiplier, self.rank)
        per_b = precondition(np.ones(n)) if self.intercept else np.zeros(n)
        per_b /= per_b.sum() or 1.0
        shift = float(per_b @ left)
        equations.b += shift
        left -= shift
        first = least = equations.error()
        direction, energy = np.zeros(n), math.inf
        looks = _LOOKS[2:] if self.is_factorised(extra) else _LOOKS
        for count in range(1, _ITERATIONS + 1):
            if least <= goal:
                return 0
            energy = _turn(precondition(left), left, per_b, energy, direction)
            image = self.multiplier.multiply(direction)
            shift, length, peak = _advance(direction, image, extra, weights, per_b, energy, x, left)
            if not length < math.inf:
                break
            equations.b += shift
            least = min(least, max(length / equations.length, peak))
            self.spent += cost
            if count % 16 == 0 or cost > 2e6:
                yield
            if least > goal and count in looks:
                rate = max(math.log(first / least), 1.0) / count
                remaining = max(math.log(least / goal) / rate, 0.7 * count)
                if upgrade := self.better_rank(extra, remaining, equations.ahead / rate):
                    return upgrade
        return 0 if least <= goal else self.better_rank(extra, 1e9, 0.0)

    def is_factorised(self, extra: Array) -> bool:
        return self.cholesky is not None and np.array_equal(self.cholesky.extra, extra)

    def better_rank(self, extra: Array, remaining: float, later: float) -> int:
        """The rank of the preconditioner that would finish soonest, or 0 to keep this one.

        With this one, so many iterations are expected for the rest of the step, and for later steps.
        """
        n, costs = len(self.gram), self.costs
        cost = costs.iteration(self.multiplier, self.rank)
        steady = extra.min() == extra.max()  # else the curvature changes, and the steps are many
        later += 0.0 if steady else self.spent / cost
        options = {0: 0.8 * (remaining + later) * cost}  # starting again would lose what the iterations have learnt
        if options[0] < costs.low_rank(0, _LEAST_RANK):
            return 0
        # A slow start is often followed by a quick end, so some of the cost of Cholesky's is first spent on iterations.
        affordable = math.inf if remaining > _ITERATIONS else min(10 * self.spent, options[0])
        if can_hold(self.gram) and self.precisions and costs.cholesky(self.multiplier, 0) < affordable:
            whole = costs.cholesky(self.multiplier, n if n <= _DIRECT or steady else len(self.coupled(extra)))
            if whole < affordable:
                repeats = 1 if steady else 1 + 0.5 * later / remaining
                options[n] = repeats * (whole + 4 * costs.iteration(self.multiplier, n))
        factor = self.low_rank
        if n > _DIRECT and self.rank <= len(factor.factor) + _SPARE:  # else it has stopped growing
            rank, weight = max(2 * self.rank, _LEAST_RANK), float((1 / extra).sum()) / n
            before = 1 + weight * factor.eigenvalue_left(self.rank)
            while self.rank < (rank := min(rank, factor.limit, n // 2)) and rank not in options:
                if (building := costs.low_rank(self.rank, rank)) > min(options.values()):
                    break
                fewer = 4 + (remaining + later) * math.sqrt((1 + weight * factor.eigenvalue_left(rank)) / before)
                options[rank] = building + fewer * costs.iteration(self.multiplier, rank)
                rank += max(_LEAST_RANK, rank // 2)
        return min(options, key=options.__getitem__)

    def improve(self, extra: Array, rank: int) -> Generator[None, None, bool]:
        """Builds a preconditioner of this rank, which is n for Cholesky's. Returns whether it could."""
        self.rank, self.spent, self.woodbury = rank, 0.0, None
        if rank < len(self.gram):
            for _ in self.low_rank.grow(rank, spare=_SPARE):
                yield
                reached = len(self.low_rank.factor)
                block = self.costs.low_rank(reached, reached + _LEAST_RANK)
                left_out = float(self.low_rank.left @ (1 / extra))  # bounds the condition number that remains
                if left_out < 3 * min(block / self.costs.iteration(self.multiplier, reached), 10):
                    self.rank = reached
                    break
            return True
        if self.is_factorised(extra):  # it was not stale, but too coarse
            self.precisions.pop(0)
        self.low_rank, self.cholesky = LowRank(self.gram), None  # frees their memory
        while self.precisions:
            self.cholesky = Cholesky(self.matrix(), extra, self.precisions[0], self.coupled(extra))
            if (yield from self.cholesky.factorise()):
                return True
            self.precisions.pop(0)
        self.cholesky, self.rank = None, 0
        return False

    def coupled(self, extra: Array) -> Array:
        """All the points but those where the loss is so flat that, even together, K hardly adds to λ/W."""
        shares = self.gram.diagonal / extra
        order = np.argsort(shares)
        return np.sort(order[np.cumsum(shares[order]) > 4])

    def matrix(self) -> Array:
        if self.multiplier.matrix is None:
            self.multiplier = held(self.gram)
        assert self.multiplier.matrix is not None
        return self.multiplier.matrix

    def preconditioner(self, extra: Array) -> Generator[None, None, Callable[[Array], Array]]:
        """Roughly (K + diag(extra))⁻¹. That of a low-rank factor is kept until `extra` halves or doubles somewhere."""
        if self.cholesky:
            return self.cholesky.inverse(extra)
        if not self.rank:
            return (1 / (extra + self.gram.diagonal)).__mul__
        if self.woodbury is None or np.abs(extra / self.woodbury[0] - 1.25).max() > 0.75:
            self.woodbury = extra, (yield from self.low_rank.inverse(extra))
        return self.woodbury[1]


@dataclass(frozen=True)
class _Costs:
    """Guesses, in the multiply-adds of a product of a matrix with a vector. Those of two matrices count for less."""

    n: int
    value: float  # of the kernel

    def iteration(self, multiplier: Multiplier, rank: int) -> float:
        n = self.n
        return 40_000 + multiplier.cost + (n * n + 1_000 * n if rank == n else 2 * n * (rank + 5) + 1e5 * (rank > 0))

    def low_rank(self, old: int, new: int) -> float:
        return (new - old) * (100_000 + self.n * (self.value + 60)) + 0.5 * self.n * new**2

    def cholesky(self, multiplier: Multiplier, size: int) -> float:
        return size**3 / 30 + 8 * size**2 + 8_000 * size + self.n**2 * self.value * (multiplier.matrix is None)


@jit.loop("f8[::1], f8[::1], f8[::1], f8, f8[::1]")
def _turn(downhill: Array, left: Array, per_b: Array, last_energy: float, direction: Array) -> float:
    """Makes `direction` the next conjugate one, with a sum of 0 if there is an intercept. Returns the new energy."""
    energy, surplus = dot(downhill, left), sum_of(downhill)
    kept = energy / last_energy
    for i in range(len(direction)):
        direction[i] = downhill[i] - surplus * per_b[i] + kept * direction[i]
    return energy


@jit.loop("f8[::1], f8[::1], f8[::1], f8[::1], f8[::1], f8, f8[::1], f8[::1]")
def _advance(
    direction: Array, image: Array, extra: Array, weights: Array, per_b: Array, energy: float, x: Array, left: Array
) -> tuple[float, float, float]:
    """Goes to the minimum along a direction, given its product with K.

    Returns the change in b, and the length and the peak of the weighted residual.
    """
    for i in range(len(x)):
        image[i] += extra[i] * direction[i]
    curve = dot(direction, image)
    if not (curve > 0 and energy > 0):
        return 0.0, np.inf, np.inf
    share = energy / curve
    for i in range(len(x)):
        x[i] += share * direction[i]
        left[i] -= share * image[i]
    shift = dot(per_b, left)
    for i in range(len(x)):
        left[i] -= shift
        image[i] = left[i] * weights[i]
    peak = 0.0
    for i in range(len(x)):
        peak = max(peak, abs(image[i]))
    return shift, math.sqrt(dot(image, image)), peak
