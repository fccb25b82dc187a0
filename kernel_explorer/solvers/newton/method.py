"""Newton's method for a smooth loss:  minimise Σ loss(f(xᵢ), yᵢ) + ½λ‖w‖².

At the optimum λβᵢ equals the pull gᵢ = -∂loss/∂f at every point, and Σβ = 0 if there is an intercept. With W the
curvature of the loss, a step solves (WK + λI)Δβ + WΔb = g - λβ. For the squared loss one step is the whole answer,
and any more only remove rounding error.
"""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import EPS, Array
from kernel_explorer.solvers.far_points import retry_without_far_points
from kernel_explorer.solvers.gram import Gram, mismatch
from kernel_explorer.solvers.newton.conjugate import ConjugateSystem
from kernel_explorer.solvers.newton.drift import drift_among_points, drift_bound, drift_of_step
from kernel_explorer.solvers.newton.factors import factorise
from kernel_explorer.solvers.newton.inputs import Inputs
from kernel_explorer.solvers.newton.normal_equations import NormalEquations
from kernel_explorer.solvers.newton.systems import (
    SHARE,
    DenseSystem,
    FactoredSystem,
    InvertedSystem,
    KrylovSystem,
    System,
)
from kernel_explorer.solvers.routes import SMALL_MATRIX, SmoothLoss, choose_route
from kernel_explorer.solvers.solution import (
    BLUR,
    BLURRED,
    EXHAUSTED,
    GAP,
    SLACK,
    Snapshot,
    Solution,
    Solving,
    WarmStart,
    given_up_once,
    pausing,
    with_status,
)

_DENSE = 2_500  # up to this many points, K is held if its rank turns out to be high
_PLAIN_COST = 20  # the least for each value of K, without the compiled loops
_STEPS = 200
_NORMAL_STEPS = 6  # by the normal equations, each of which gains at least two digits
_APPROACH = 1e-5  # of the range of f: the error down to which a rough K leads the way
_TRIALS = 3  # of rounding errors
_PATIENCE = 40  # steps that may leave the largest residual as it is, while they mend f where the loss is flat
# How far f may be from the optimum, as shares of its range:
_DRIFT = 1e-7  # for the solver to stop at once
_MOST_DRIFT = 1e-3  # for a fit to be optimal, where rounding lets no step do better
_FAR_DRIFT = 1e-4  # and away from the points, as a share of the size that f can reach there
_NEAR = 0.1  # for each step to be far shorter than the last, unless it is only rounding


class Loss(Protocol):
    @property
    def y(self) -> Array: ...

    @property
    def quadratic(self) -> bool: ...

    def take(self, rows: Array) -> "Loss": ...

    def total(self, f: Array) -> float: ...

    def derivatives(self, f: Array) -> tuple[Array, Array]:
        """The pull g and the curvature W at each point."""

    def gap(self, f: Array, pull: Array) -> float:
        """Σ loss(f) + loss*(-pull) + pull·f, which is the duality gap when the pull is λβ."""


def minimise(
    gram: Gram,
    loss: Loss,
    penalty: float,
    intercept: bool,
    start: WarmStart | None = None,
    system: System | None = None,
) -> Solving:
    """A `system` that is already at hand is tried first."""

    def solve_rows(rows: Array) -> Solving:
        return Newton(gram.take(rows), loss.take(rows), penalty, intercept).run(None)

    solving = Newton(gram, loss, penalty, intercept).run(start, system)
    return retry_without_far_points(
        gram, solving, solve_rows, lambda solution: loss.derivatives(solution.values)[0] == 0
    )


class Conditions(NamedTuple):
    """How nearly a solution meets the conditions of the optimum."""

    solution: Solution  # with its gap, if it is `near`
    curvature: Array
    residual: Array  # g - λβ
    total: float  # what Σβ lacks
    error: float  # in f, that would explain the residual where the loss is most curved
    noise: float  # the rounding error of f
    near: bool  # the error is small enough
    met: bool  # and so is the gap


class Newton:
    def __init__(self, gram: Gram, loss: Loss, penalty: float, intercept: bool) -> None:
        self.gram, self.loss, self.penalty, self.intercept = gram, loss, penalty, intercept
        self.spread = float(np.abs(loss.y).max())
        weights = None if gram.features is None else np.zeros(gram.features.shape[1])
        self.now = Solution(np.zeros(len(gram)), 0.0, np.zeros(len(gram)), 0.0, weights=weights)
        self.last_primal: tuple[Solution | None, float] = None, 0.0
        self.last_drift = np.inf

    def snapshot(self) -> Solution:
        return self.now

    def examine(self, solution: Solution) -> Conditions:
        pull, curvature = self.loss.derivatives(solution.values)
        residual = pull - self.penalty * solution.beta
        noise = self.gram.noise(solution.beta) * (1 + len(pull) / 100) ** 0.5 + 4 * EPS * self.spread
        error = float(np.abs(residual).max() / max(curvature.max(), 1e-300))
        if not math.isfinite(error + noise):
            raise OverflowError
        near = error <= max(SLACK * self.spread, 4 * noise)
        solution = self.assessed(solution, noise) if near else solution
        met = near and self.meets_conditions(solution, error)
        return Conditions(solution, curvature, residual, -float(solution.beta.sum()), error, noise, near, met)

    def proof_by_bound(self, state: Conditions) -> Solution | None:
        """The final solution, if the residual is too small to move f."""
        if state.met and (drift := self.bound(state.curvature, state.residual, state.total)) <= _DRIFT * self.spread:
            return self.final(state.solution, drift)
        return None

    def solve_for_beta(self, system: System) -> Solving:
        previous, self.last_drift, stalls = np.inf, np.inf, 0
        for _ in range(_STEPS):
            now = self.now
            solution, curvature, residual, total, error, noise, near, met = state = self.examine(now)
            if proved := self.proof_by_bound(state):
                return proved
            share = SHARE
            if not near and isinstance(system, ConjugateSystem):
                for_drift = _DRIFT * error / (self.bound(curvature, residual, total) or 1.0)
                share = self.share(error, max(min(SLACK, for_drift) * self.spread, noise))
            beta, b = yield from pausing(system.solve(curvature, residual, total, share), self.snapshot)
            if met and (proved := (yield from self.proof_by_step(system, state, beta, system.product(beta), b))):
                return proved
            stalls += system.inexact or (error > 0.99 * previous and (error < 1e3 * noise or not self.gram.valid))
            if stalls > (_PATIENCE if met and not system.inexact else 3):
                break
            previous = error
            self.line_search(beta, b, system.product(now.beta + beta) + (now.intercept + b) - now.values)
            if self.now is now:
                break
            yield self.snapshot
        return with_status(solution, blurred=True) if met else replace(self.assessed(now, noise), message=EXHAUSTED)

    def solve_by_features(self) -> Solving:
        """The squared loss tries the normal equations, and starts again by QR unless they prove f to be exact."""
        nothing, inputs = self.now, Inputs.of(self.gram, self.intercept)
        if self.loss.quadratic and (equations := inputs.normal_equations(self.gram.sample_weight, self.penalty)):
            solution = yield from self.solve_for_weights(inputs, equations)
            if solution.status == "optimal":
                return solution
            self.now = nothing
        return (yield from self.solve_for_weights(inputs))

    def solve_for_weights(self, inputs: Inputs, equations: NormalEquations | None = None) -> Solving:
        """With explicit features each step is a least-squares problem in w, and β follows from the pull."""
        origin, centred, reach, previous, stalls = inputs.origin, inputs.centred, inputs.reach, np.inf, 0
        for _ in range(_NORMAL_STEPS if equations else 3 * _STEPS):  # high powers make for many short steps
            now = self.now
            assert now.weights is not None
            pull, curvature = self.loss.derivatives(now.values)
            if equations:
                step, b, blur = equations.step(inputs.summed(pull), now.weights)
            else:
                step, b, blur = inputs.least_squares(curvature, pull, now.weights, self.penalty)
            change = centred @ step + b
            error = float((np.abs(change) / (1 + np.abs(now.values) / (self.spread or 1))).max())
            noise = self.gram.weights_noise(now.weights, np.abs(now.values), self.spread) + 4 * EPS * self.spread
            if not np.isfinite(error + noise):
                raise OverflowError
            beta = (pull - curvature * change) / self.penalty  # the dual point that the step predicts
            b -= float(origin @ step)
            w, f = now.weights + step, now.values + change
            apart = mismatch(centred, w, beta, noise * curvature / self.penalty)
            gap = self.loss.gap(f, self.penalty * beta) + self.penalty * apart / 2
            solution = self.with_gap(Solution(beta, now.intercept + b, f, float(w @ w), weights=w), gap, noise)
            stalls += previous <= error and error < 1e-4 * self.spread
            if self.meets_conditions(solution, error):
                # Between the points f is as large as its terms, and the points need not see every direction of w.
                size = 1 + float(reach @ np.abs(w)) / (self.spread or 1)
                drift = max(error, float(reach @ (np.abs(step) + blur())) / size)
                if drift <= _DRIFT * self.spread or (stalls and not equations):
                    return self.final(solution, drift)
            if stalls > 3:
                break
            previous = error
            self.line_search(beta - now.beta, b, change, step)
            if self.now is now:
                break
            yield self.snapshot
        return solution.changed(message=BLURRED)

    def run(self, start: WarmStart | None, given: System | None = None) -> Solving:
        """If a given system or conjugate gradients fail, the next route starts from nothing."""
        yield self.snapshot
        nothing = self.now
        if given and self.gram.features is None:
            solution = yield from self.solve_for_beta(given)
            if solution.status == "optimal":
                return solution.changed(route="dense" if isinstance(given, InvertedSystem) else "factored")
            self.now = nothing
        if self.gram.features is None:
            jit.expect(_PLAIN_COST * len(self.gram) ** 2)
        work = SmoothLoss(self.penalty)
        route = first = choose_route(self.gram, work)
        if route == "conjugate":
            solution = yield from self.solve_by_conjugate_gradients(start)
            if solution.status == "optimal":
                return solution.changed(route=route)
            self.now, route = nothing, choose_route(self.gram, SmoothLoss(self.penalty, retry=True))
        if self.loss.quadratic:  # the other routes need only one step from anywhere
            start = None
        if self.gram.features is not None:
            solution = yield from self.solve_by_features()
        elif route == "dense":
            system = DenseSystem(self.gram.block(), self.penalty, self.intercept)
            self.start_from(system.product, start)
            solution = yield from self.solve_for_beta(system)
        else:
            factoring = self.solve_by_factor(start)
            found = yield from given_up_once(lambda: choose_route(self.gram, work) != first, factoring)
            if found is None:  # the compiled loops have become ready
                self.now = nothing
                return (yield from self.run(start))
            solution = found
        return solution.changed(route=route)

    def solve_by_factor(self, start: WarmStart | None) -> Solving:
        n, valid = len(self.gram), self.gram.valid
        most = SMALL_MATRIX if n <= _DENSE and valid else n
        factor, signs = yield from pausing(factorise(self.gram, self.penalty, most), self.snapshot)
        model = FactoredSystem(factor, signs, self.penalty, self.intercept)
        close = len(factor) < most or not valid
        if close:  # solve with the factor in place of K, which leaves little to do with K itself
            self.start_from(model.product, start)
            if (yield from self.solve_for_beta(model)).status != "optimal" and signs.min(initial=1) < 0:
                yield from self.around_negative_part(factor, signs)
                yield from self.solve_for_beta(model)
            start = WarmStart(self.now.beta, self.now.values, np.zeros(0, bool))
        held = n <= _DENSE and not (close and valid)
        dense = DenseSystem(self.gram.block(), self.penalty, self.intercept) if held else None
        system = KrylovSystem(self.gram, model, dense)
        self.start_from(system.product, start)
        return (yield from self.solve_for_beta(system))

    def solve_by_conjugate_gradients(self, start: WarmStart | None) -> Solving:
        """The first steps use the cheapest product with K. The last ones, and the proof, use the true kernel."""
        system = ConjugateSystem(self.gram, self.penalty, self.intercept)
        self.start_from(system.multiplier.multiply, start)
        if start is not None and not self.loss.quadratic:
            yield from self.step_about(system, np.where(np.isfinite(start.values), start.values, self.now.values))
        if system.multiplier.rough or not self.loss.quadratic:
            for _ in range(_STEPS):
                before = self.now
                yield from self.step_about(system, before.values)
                if self.now is before or system.inexact or self.loss.quadratic:
                    break
            kernel_part = system.product(self.now.beta)
            norm_squared = float(self.now.beta @ kernel_part)
            self.now = Solution(self.now.beta, self.now.intercept, kernel_part + self.now.intercept, norm_squared)
        return (yield from self.solve_for_beta(system))

    def step_about(self, system: ConjugateSystem, f: Array) -> Generator[Snapshot, None, None]:
        """A rough step, with the loss expanded about this f. A new kernel moves the best f far less than Kβ."""
        now, (pull, curvature) = self.now, self.loss.derivatives(f)
        residual = pull - curvature * (now.values - f) - self.penalty * now.beta
        error, enough = float(np.abs(residual).max() / max(curvature.max(), 1e-300)), _APPROACH * self.spread
        if error > enough:
            share = self.share(error, enough) if f is now.values else 1e-2
            beta, b = yield from pausing(
                system.solve(curvature, residual, -float(now.beta.sum()), share), self.snapshot
            )
            self.line_search(beta, b, system.multiplier.multiply(beta) + b)

    def share(self, error: float, enough: float) -> float:
        """How much of the residual a step may leave: no less than is needed, or than the bending of the loss adds."""
        needed = 0.5 * enough / (error or 1.0)
        bending = 0.0 if self.loss.quadratic else min(0.05 * error, 0.03)
        return min(max(needed, bending, 1e-11), 0.1)

    def primal(self, solution: Solution) -> float:
        if self.last_primal[0] is not solution:
            self.last_primal = solution, self.loss.total(solution.values) + self.penalty * solution.norm_squared / 2
        return self.last_primal[1]

    def merit(self, solution: Solution) -> float:
        """What a step must lower. An indefinite kernel has a saddle, not a minimum, so there it is the residual."""
        if self.gram.valid:
            return self.primal(solution)
        return float(np.linalg.norm(self.loss.derivatives(solution.values)[0] - self.penalty * solution.beta))

    def start_from(self, product: Callable[[Array], Array], start: WarmStart | None) -> None:
        """Go on from the warm start, unless that is worse than starting from nothing."""
        if start is None:
            return
        beta = start.beta - (start.beta.mean() if self.intercept else 0.0)
        kernel_part = product(beta)
        misses = (start.values - kernel_part)[np.isfinite(start.values)]
        intercept = float(misses.mean()) if self.intercept and len(misses) else 0.0
        offered = Solution(beta, intercept, kernel_part + intercept, float(beta @ kernel_part))
        nothing = Solution(np.zeros(len(beta)), 0.0, np.zeros(len(beta)), 0.0)
        self.now = offered if self.merit(nothing) > self.merit(offered) else nothing

    def line_search(self, beta: Array, b: float, values: Array, weights: Array | None = None) -> None:
        """Take this step, or the largest half, quarter, … of it that lowers the merit."""
        now, share = self.now, 1.0
        before = self.merit(now)
        blur = self.gram.noise(now.beta) * np.abs(now.beta).sum() * self.penalty if weights is None else 0.0
        for _ in range(40):
            coef, offset, f = now.beta + share * beta, now.intercept + share * b, now.values + share * values
            if weights is None or now.weights is None:
                new = Solution(coef, offset, f, float(coef @ (f - offset)))
            else:
                moved = now.weights + share * weights
                new = Solution(coef, offset, f, float(moved @ moved), weights=moved)
            if self.merit(new) <= before + 1e-12 * abs(before) + blur:
                self.now = new
                return
            share /= 2

    def around_negative_part(self, factor: Array, signs: Array) -> Generator[Snapshot, None, None]:
        """Where an indefinite K = K₊ - K₋ traps Newton's method: hold K₋β fixed, solve for K₊, and repeat."""
        basis, triangle = np.linalg.qr(factor.T)
        values, vectors = np.linalg.eigh((triangle * signs) @ triangle.T)
        axes = (basis @ (vectors * np.sqrt(np.abs(values)))).T
        positive, negative = axes[values > 0], axes[values < 0]
        system = FactoredSystem(positive, np.ones(len(positive)), self.penalty, self.intercept)
        loss = _Offset(self.loss, self.loss.y, -(negative @ self.now.beta) @ negative)
        convex = Newton(Gram(self.gram.kernel, self.gram.items), loss, self.penalty, self.intercept)
        for _ in range(_STEPS):
            convex.last_primal = None, 0.0  # the loss has changed
            for _ in convex.solve_for_beta(system):
                yield self.snapshot
            found, before = convex.now, loss.offset
            loss.offset = -(negative @ found.beta) @ negative
            f = found.values + loss.offset
            self.now = replace(found, values=f, norm_squared=float(found.beta @ (f - found.intercept)))
            if np.abs(loss.offset - before).max() < 1e-4:
                return

    def proof_by_step(
        self, system: System, state: Conditions, beta: Array, change: Array, b: float
    ) -> Generator[Snapshot, None, Solution | None]:
        """The final solution, if Newton's next step (Δβ, Δb) is short enough or is only rounding error.

        `change` is KΔβ.
        """
        solution, curvature, residual = state.solution, state.curvature, state.residual
        undone = residual - curvature * (change + b) - self.penalty * beta  # by an inexact solve
        rest = self.bound(curvature, undone, state.total - beta.sum())
        drift = drift_of_step(self.gram, beta, change, b) + rest
        stuck, self.last_drift = self.last_drift / 2 < drift, drift
        # Away from the points f grows as large as ‖w‖‖φ‖, and there the bound is measured against that.
        far = drift / (1 + self.gram.max_norm * abs(solution.norm_squared) ** 0.5 / (self.spread or 1))
        if stuck and far <= _FAR_DRIFT * self.spread and drift > _MOST_DRIFT * self.spread:
            among = drift_among_points(self.gram, beta, change, b) + rest
            among += yield from pausing(self.drift_of_rounding(system, curvature, solution.noise), self.snapshot)
            if among <= _MOST_DRIFT * self.spread:
                return self.final(solution, among)
        only_rounding = (stuck and drift < _NEAR * self.spread) or 4 * solution.noise > BLUR * self.spread
        return self.final(solution, drift) if drift <= _DRIFT * self.spread or only_rounding else None

    def drift_of_rounding(self, system: System, curvature: Array, noise: float) -> Generator[None, None, float]:
        """No residual shows the rounding of K itself, so try how far errors of that size move f among the points."""
        most = 0.0
        for errors in np.random.default_rng(0).normal(scale=noise, size=(_TRIALS, len(curvature))):
            beta, b = yield from system.solve(curvature, curvature * errors, 0.0)
            most = max(most, drift_among_points(self.gram, beta, system.product(beta), b))
        return most

    def bound(self, curvature: Array, residual: Array, total: float) -> float:
        """How far f may move on account of a residual, and of a `total` that Σβ still lacks."""
        surplus = float(residual.sum()) - self.penalty * total if self.intercept else 0.0
        return drift_bound(self.gram, curvature, self.penalty, residual, surplus)

    def assessed(self, solution: Solution, noise: float) -> Solution:
        return self.with_gap(solution, self.loss.gap(solution.values, self.penalty * solution.beta), noise)

    def with_gap(self, solution: Solution, gap: float, noise: float) -> Solution:
        primal = self.primal(solution)
        relative = max(gap, 0.0) / max(abs(primal), 1e-300)
        return solution.changed(status="unconverged", objective=primal - gap, gap=relative, noise=noise)

    def meets_conditions(self, solution: Solution, error: float) -> bool:
        return error <= 4 * solution.noise or (error <= SLACK * self.spread and (solution.gap or 0) <= GAP)

    def final(self, solution: Solution, drift: float) -> Solution:
        """For a solution that no further step improves. `drift` is how far its f may be from the optimum."""
        sharp = 4 * solution.noise <= BLUR * self.spread and drift <= _MOST_DRIFT * self.spread
        return with_status(solution, blurred=self.spread > 0 and not sharp)


@dataclass(eq=False)
class _Offset:
    """A loss of f + offset."""

    loss: Loss
    y: Array
    offset: Array
    quadratic = False

    def take(self, rows: Array) -> Loss:
        return _Offset(self.loss.take(rows), self.y[rows], self.offset[rows])

    def total(self, f: Array) -> float:
        return self.loss.total(f + self.offset)

    def derivatives(self, f: Array) -> tuple[Array, Array]:
        return self.loss.derivatives(f + self.offset)

    def gap(self, f: Array, pull: Array) -> float:
        return self.loss.gap(f + self.offset, pull)
