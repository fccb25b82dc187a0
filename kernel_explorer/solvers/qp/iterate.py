"""A feasible point of the program: how one block of it is improved, and how the whole is judged."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from kernel_explorer.arrays import EPS, Array
from kernel_explorer.solvers.gram import Gram, mismatch
from kernel_explorer.solvers.qp.active_set import active_set
from kernel_explorer.solvers.qp.band import BandMatrix
from kernel_explorer.solvers.qp.exchange import exchange
from kernel_explorer.solvers.qp.kkt import Certificate, certify
from kernel_explorer.solvers.qp.program import QuadraticProgram, Subproblem, snap
from kernel_explorer.solvers.qp.refinement import is_pinned, refine
from kernel_explorer.solvers.qp.smo import smo
from kernel_explorer.solvers.solution import BLUR, SLACK, Solution, with_status, within_tolerances

_MANY_FREE = 1_000  # past this, SMO may reach full precision sooner than the active-set method can set itself up
_SOME_FREE = 300  # up to this, SMO costs so little that it is always tried
_SMO_TRIES = 3  # failures, after which SMO only frees variables that pivots must then put back
_LEVEL = 1e-8  # of a one-class threshold: an f that varies less is too flat to find a boundary in
_PROBES = 16
_NO_WEIGHTS = np.zeros(0)


class Iterate:
    def __init__(self, gram: Gram, program: QuadraticProgram) -> None:
        self.gram, self.program = gram, program
        self.features, self.origin = gram.features, None
        if gram.features is not None and program.shift_invariant:
            self.origin = gram.centre
            self.features = gram.features - self.origin
        self.spread = float(np.abs(program.targets).max())
        self.scale = self.spread or (  # of f. Where there are no targets, K sets it.
            gram.max_norm**2 if self.features is None else _usual_largest((self.features**2).sum(axis=1))
        )
        self.stalls = 0  # blocks that gained nothing; after one, no more short cuts are taken
        self.smo_failures = 0  # blocks in a row that SMO left far from their optimum
        self.move_to(np.zeros(len(program.targets)))

    def move_to(self, x: Array) -> None:
        self.x, self.weights = x, _NO_WEIGHTS
        self.kernel_part: Array | None = None  # Kβ, once it is known
        self.updated = False  # it was pieced together from changes, not computed afresh

    def free(self) -> Array:
        return (self.x > self.program.lower) & (self.x < self.program.upper)

    def improve(self, chosen: Array, slack: float, distance: Array) -> Generator[None, None, None]:
        """Optimise the chosen variables, until none violates its condition by more than the slack."""
        p, before = self.program, self.program.beta(self.x)
        block = self._block(chosen, before)
        yield from self._optimise(block, slack, before)
        if not self.stalls:
            snap(block.x, block.lower, block.upper, self.gram.norms[chosen % p.points], self.spread)
        self.x[chosen], self.weights = block.x, block.weights
        p.restore_totals(self.x, distance)
        p.cancel_pairs(self.x)
        known, self.kernel_part, self.updated = self.kernel_part, None, False
        if known is not None and self.features is None:
            beta = p.beta(self.x)
            if 2 * np.count_nonzero(beta != before) < np.count_nonzero(beta) and not self.stalls:
                self.kernel_part, self.updated = known + self.gram.product(beta - before), True

    def improve_all(self, band: BandMatrix, slack: float) -> Generator[None, None, bool]:
        """Optimise every variable at once, by block pivoting. Returns whether that gained anything."""
        p = self.program
        tolerance = max(slack, 4 * self._rounding(p.beta(self.x)), 1e-4 * SLACK * self.scale)
        x = yield from exchange(band, p, self.x, tolerance)
        if x is not None:
            self.move_to(x)
            self.settle(np.zeros(len(x)))
        return x is not None

    def settle(self, distance: Array) -> None:
        """Clear x of the rounding that many steps leave in its bounds and totals."""
        p = self.program
        snap(self.x, p.lower, p.upper, np.resize(self.gram.norms, len(self.x)), self.spread)
        p.restore_totals(self.x, distance)
        p.cancel_pairs(self.x)

    def _rounding(self, beta: Array) -> float:
        return max(4 * EPS * self.spread, self.gram.near_share * self.gram.noise(beta) / 2)

    def _block(self, chosen: Array, beta: Array) -> Subproblem:
        p, x, weights = self.program, self.x[chosen], _NO_WEIGHTS
        rows = chosen % p.points
        if self.features is not None:
            in_step = len(self.weights) and not mismatch(self.features, self.weights, beta)
            weights = self.weights.copy() if in_step else beta @ self.features
            matrix = self.features[rows].T.copy()
            kernel_part = weights @ matrix
        else:
            matrix = self.gram.block(rows)
            kernel_part = self.gram.product(beta, rows) if self.kernel_part is None else self.kernel_part[rows]
        if p.signs is not None:
            kernel_part = kernel_part * p.signs[rows]
            matrix *= p.signs[rows]
            if self.features is None:
                matrix *= p.signs[rows, None]
        t = p.targets[chosen]
        lower, upper, groups = p.lower[chosen], p.upper[chosen], p.groups[chosen]
        return Subproblem(matrix, x, t - kernel_part, t, lower, upper, groups, len(p.totals), weights)

    def _optimise(self, block: Subproblem, slack: float, beta: Array) -> Generator[None, None, None]:
        """SMO for as long as it might be the cheaper way, which is when many variables are free; then pivots."""
        m, rounding = len(block.x), 4 * EPS * (self.spread or 1e-8 * self.scale)
        if self.features is None:
            rounding = self._rounding(beta)
            taken, free = 0, block.free_count() or min(m // 3 + 20, 100)
            hopeless = self.smo_failures >= _SMO_TRIES and _SOME_FREE < free <= _MANY_FREE
            while not hopeless and (steps := free + free**2 // 50 + free**3 // (25 * m) - taken) > taken // 4 + 50:
                alone = slack or (free > _MANY_FREE and not self.stalls)
                goal = (slack or SLACK / 100 * self.scale) if alone else 1e-3 * self.scale
                if (yield from smo(block, max(goal, rounding), steps)):
                    self.smo_failures = 0
                    if alone:
                        return
                    break
                taken, free = taken + steps, block.free_count()
            else:
                self.smo_failures += taken > 0
        yield from active_set(block, max(rounding, slack / 2), 200 * m + 1000)

    def check(self, afresh: bool = False) -> tuple[Solution, Certificate]:
        p, gram = self.program, self.gram
        beta, weights, apart = p.beta(self.x), None, 0.0
        if self.features is not None:
            weights = self.weights if len(self.weights) else beta @ self.features
            self.kernel_part = self.features @ weights
            norm_squared, apart = float(weights @ weights), mismatch(self.features, weights, beta) / 2
        else:
            if self.kernel_part is None or afresh:
                self.kernel_part, self.updated = gram.product(beta), False
                if len(gram) > Gram.TERM_BY_TERM and not gram.rows:  # the last digits of f matter at free points
                    rows = np.flatnonzero(self.free()) % p.points
                    self.kernel_part[rows] = gram.product(beta, rows)
            norm_squared = float(beta @ self.kernel_part)
        certificate = certify(p, self.x, self.kernel_part, norm_squared)
        return self._solution(beta, weights, norm_squared, certificate, apart), certificate

    def _solution(
        self, beta: Array, weights: Array | None, norm_squared: float, certificate: Certificate, apart: float
    ) -> Solution:
        """`apart` is ½‖w - Φᵀβ‖²."""
        p, gram, x = self.program, self.gram, self.x
        assert self.kernel_part is not None
        unit = self._unit(certificate.multipliers)
        if weights is None:
            noise = 4 * EPS * (self.spread + float(np.abs(self.kernel_part).max())) + gram.noise(beta)
        else:
            leeway = np.abs(certificate.residuals).reshape(-1, p.points).min(axis=0)
            noise = 4 * EPS * (self.spread + self.scale) + 2 * gram.weights_noise(weights, leeway, unit)
        shift = 0.0 if self.origin is None else float(self.origin @ weights)
        objective, b = certificate.objective, certificate.multipliers
        if not abs(objective) + certificate.worst + noise < np.inf:
            raise OverflowError
        size = max(abs(objective), 1e-300)
        gap = (certificate.gap + apart) / size
        in_step = apart**0.5 * gram.max_norm <= SLACK * unit or (self.stalls > 1 and apart <= SLACK**2 * size)
        least_noise, only_rounding = noise, certificate.worst <= 4 * noise
        if gram.near_share < 1:  # each far point has its own error
            shares = np.maximum(gram.norms / gram.max_norm, gram.near_share)
            near = float(np.abs(self.kernel_part[shares == gram.near_share]).max(initial=0.0))
            least_noise = 4 * EPS * (self.spread + near) + gram.near_share * gram.noise(beta)
            allowed = np.minimum(noise, least_noise * shares / gram.near_share)
            only_rounding = bool((certificate.violations.reshape(-1, p.points) <= 4 * allowed).all())
        converged, level = in_step and only_rounding, False
        if in_step and not only_rounding and within_tolerances(certificate.worst, gap, unit):
            variation = float(np.ptp(self.kernel_part))
            if not self.spread and variation < unit and weights is None and gram.kernel.domain == "vector":
                between, beyond = self._away_from_points(beta)
                variation = max(variation, between)
                level = max(variation, beyond) <= _LEVEL * unit
            converged = level or within_tolerances(certificate.worst, gap, min(unit, variation))
        intercept = sum(b) / len(b) if b and p.signs is None else 0.0
        solution = Solution(
            beta=beta,
            intercept=intercept - shift,
            values=self.kernel_part + intercept,
            norm_squared=norm_squared,
            objective=objective,
            gap=gap,
            weights=weights,
            bound=p.at_far_bound(x),
            multipliers=tuple(level - shift for level in b),
            noise=least_noise,
            flat=level,
        )
        return with_status(solution, blurred=0 < BLUR * self.spread < 4 * noise) if converged else solution

    def refined(self, solution: Solution) -> Generator[None, None, Solution]:
        """An optimal solution, once made sure that its w is not spoilt by rounding."""
        gram, p, features = self.gram, self.program, self.features
        unit = self._unit(solution.multipliers)
        if features is None or gram.noise(solution.beta) <= 100 * SLACK * unit or is_pinned(features, p, self.x):
            return solution
        found = yield from refine(features, p, self.x, 4 * EPS * (self.spread or 1e-8 * self.scale))
        moved, far = found.program, p.lower + p.upper
        self.kernel_part = features @ found.weights
        norm_squared = float(found.weights @ found.weights)
        certificate = certify(moved, found.change, self.kernel_part, norm_squared)
        x = np.where(found.change == far - self.x, far, np.clip(self.x + found.change, p.lower, p.upper))
        self.x, self.weights = x, found.weights
        p.cancel_pairs(self.x)
        certificate = replace(certificate, objective=p.objective(x, norm_squared))
        solution = self._solution(p.beta(x), found.weights, norm_squared, certificate, 0.0)
        if solution.status == "optimal" and (found.blur <= BLUR * unit or not self.spread):
            return replace(solution, noise=max(solution.noise, found.blur))
        return with_status(replace(solution, gap=None), blurred=True)

    def _away_from_points(self, beta: Array) -> tuple[float, float]:
        """How far f typically strays between the points, and beyond them.

        A narrow kernel can put every point on a one-class frontier, and yet f is far from level.
        """
        assert self.kernel_part is not None
        items, used = self.gram.items, beta != 0
        ends = items[np.linspace(0, len(items) - 1, _PROBES + 1).astype(int)]
        places = np.vstack([0.382 * ends[:-1] + 0.618 * ends[1:], 4 * ends[:-1] - 3 * ends[1:]])
        strays = np.abs(self.gram.kernel.matvec(places, items[used], beta[used]) - self.kernel_part.min())
        between, beyond = np.median(strays.reshape(2, _PROBES), axis=1).tolist()
        return between, beyond

    def _unit(self, multipliers: tuple[float, ...]) -> float:
        """The height of the margin."""
        return self.spread or (abs(multipliers[0] - sum(multipliers[1:])) if multipliers else 0.0)


def _usual_largest(sizes: Array) -> float:
    """The largest, unless a few far points dwarf the rest."""
    return float(min(sizes.max(), 1e4 * np.sort(sizes)[3 * (len(sizes) - 1) // 4] or np.inf))
