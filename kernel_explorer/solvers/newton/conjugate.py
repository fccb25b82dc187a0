"""Newton's equations by conjugate gradients, in their symmetric form  (K + λ/W)Δβ + Δb = residual/W.

Each iteration takes one product with K (products.py), and one with a rough inverse (preconditioner.py). Now and then
the solver reviews its progress, and may start again with a better preconditioner.

It is an accelerator, for when the compiled loops are loaded. The systems in systems.py need only NumPy.
"""

import math
from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.routes import MILLISECOND
from kernel_explorer.solvers.gram import Gram
from kernel_explorer.solvers.newton.drift import leverage
from kernel_explorer.solvers.newton.preconditioner import MOST_DIRECT, MOST_ITERATIONS, Forecast, Preconditioner
from kernel_explorer.solvers.newton.products import held, multiplier
from kernel_explorer.solvers.newton.systems import SHARE, DenseSystem, Step
from kernel_explorer.solvers.solution import SLACK
from kernel_explorer.vectors import dot, sum_of

_PRODUCT_ERROR = 0.05  # of λ: the error allowed in the K of a step
_REVIEWS = (4, 8, 16, 32, 48, 64, 96, 128, 192, 256)  # after so many iterations, a better preconditioner is considered
_FIRST_REVIEW_OF_CHOLESKY = 16
_NO_END_IN_SIGHT = Forecast(this_step=1e9, later_steps=0.0)


@dataclass(eq=False)
class _Equations:
    """(K + diag(extra))x + b = right, with Σx = 0 if there is an intercept. The weighted `right` peaks at 1."""

    extra: Array
    weights: Array  # by which the residuals count in the error
    length: float  # of the weighted `right`
    goal: float  # for the error
    later_progress: float  # the logarithm of what later steps must still divide the error by
    residual: Array
    x: Array
    b: float = 0.0

    def error(self) -> float:
        """The share of `right` that is left, in length or at its peak. The proof looks at both."""
        weighted = self.residual * self.weights
        return max(float(np.linalg.norm(weighted)) / self.length, float(np.abs(weighted).max()))

    def forecast(self, first_error: float, error: float, iterations: int) -> Forecast:
        """If the error goes on falling as it has in so many iterations."""
        rate = max(math.log(first_error / error), 1.0) / iterations
        return Forecast(max(math.log(error / self.goal) / rate, 0.7 * iterations), self.later_progress / rate)


class ConjugateSystem:
    """For a positive semi-definite K."""

    def __init__(self, gram: Gram, penalty: float, intercept: bool) -> None:
        self.gram, self.penalty, self.intercept = gram, penalty, intercept
        self.multiplier = multiplier(gram, _PRODUCT_ERROR * penalty)
        self.preconditioner = Preconditioner(gram)
        self.direct: DenseSystem | None = None  # takes over from slow iterations on few points
        self.largest_residual = 0.0  # of all the steps so far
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
        self.largest_residual = max(self.largest_residual, size)
        equations = _Equations(
            extra,
            weights,
            length=float(np.linalg.norm(right * weights)),
            goal=share,
            later_progress=math.log(max(share * size / (SLACK * self.largest_residual), 1.0)),
            residual=right,
            x=np.zeros(n),
        )
        while rank := (yield from self._iterate(equations)):
            if rank < n:
                yield from self.preconditioner.grow(self.multiplier, extra, rank)
            elif n <= MOST_DIRECT:
                self.direct = DenseSystem(self._matrix(), self.penalty, self.intercept)
                return (yield from self.direct.solve(curvature, residual, total))
            elif not (yield from self.preconditioner.factorise(self._matrix, extra)):
                break
        self.inexact = not equations.error() <= 2 * share
        return step + size * equations.x, size * equations.b

    def _iterate(self, equations: _Equations) -> Generator[None, None, int]:
        """Returns 0 or, if it stopped for a better preconditioner, the rank of that."""
        extra, weights, residual, x = equations.extra, equations.weights, equations.residual, equations.x
        n, goal, preconditioner = len(x), equations.goal, self.preconditioner
        precondition = yield from preconditioner.inverse(extra)
        cost = preconditioner.iteration_cost(self.multiplier)
        first_review = _FIRST_REVIEW_OF_CHOLESKY if preconditioner.is_factorised(extra) else 0
        # With an intercept, this sums to 1. It says how x makes up for a change in b, and so keeps Σx at 0.
        balance = precondition(np.ones(n)) if self.intercept else np.zeros(n)
        balance /= balance.sum() or 1.0
        shift = float(balance @ residual)
        equations.b += shift
        residual -= shift
        first_error = least_error = equations.error()
        direction, energy = np.zeros(n), math.inf
        for count in range(1, MOST_ITERATIONS + 1):
            if least_error <= goal:
                return 0
            energy = _next_direction(precondition(residual), residual, balance, energy, direction)
            image = self.multiplier.multiply(direction)
            shift, length, peak = _move_along(direction, image, extra, weights, balance, energy, x, residual)
            if not length < math.inf:
                break
            equations.b += shift
            least_error = min(least_error, max(length / equations.length, peak))
            preconditioner.spent += cost
            if count % 16 == 0 or cost > 0.5 * MILLISECOND:
                yield
            if least_error > goal and count in _REVIEWS and count >= first_review:
                forecast = equations.forecast(first_error, least_error, count)
                if rank := preconditioner.better_rank(self.multiplier, extra, forecast):
                    return rank
        return 0 if least_error <= goal else preconditioner.better_rank(self.multiplier, extra, _NO_END_IN_SIGHT)

    def _matrix(self) -> Array:
        """K, which is held from now on."""
        if self.multiplier.matrix is None:
            self.multiplier = held(self.gram)
        assert self.multiplier.matrix is not None
        return self.multiplier.matrix


@jit.loop("f8[::1], f8[::1], f8[::1], f8, f8[::1]")
def _next_direction(downhill: Array, residual: Array, balance: Array, last_energy: float, direction: Array) -> float:
    """Makes `direction` the next conjugate one, with a sum of 0 if there is an intercept. Returns the new energy."""
    energy, surplus = dot(downhill, residual), sum_of(downhill)
    kept = energy / last_energy
    for i in range(len(direction)):
        direction[i] = downhill[i] - surplus * balance[i] + kept * direction[i]
    return energy


@jit.loop("f8[::1], f8[::1], f8[::1], f8[::1], f8[::1], f8, f8[::1], f8[::1]")
def _move_along(
    direction: Array,
    image: Array,
    extra: Array,
    weights: Array,
    balance: Array,
    energy: float,
    x: Array,
    residual: Array,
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
        residual[i] -= share * image[i]
    shift = dot(balance, residual)
    for i in range(len(x)):
        residual[i] -= shift
        image[i] = residual[i] * weights[i]
    peak = 0.0
    for i in range(len(x)):
        peak = max(peak, abs(image[i]))
    return shift, math.sqrt(dot(image, image)), peak
