"""A feasible point of the program, which every route improves a block at a time, and the verdict on it."""

from collections.abc import Generator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from kernel_explorer.arrays import EPS, Array, extent
from kernel_explorer.solvers.gram import Gram, mismatch
from kernel_explorer.solvers.program import Finisher, QuadraticProgram, Subproblem, snap
from kernel_explorer.solvers.proof import Certificate, certify
from kernel_explorer.solvers.refinement import is_pinned, refine
from kernel_explorer.solvers.solution import BLUR, SLACK, Solution, WarmStart, with_status, within_tolerances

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
        self.move_to(np.zeros(len(program.targets)))

    def move_to(self, x: Array) -> None:
        self.x, self.weights = x, _NO_WEIGHTS
        self.kernel_part: Array | None = None  # Kβ, once it is known
        self.updated = False  # it was pieced together from changes, not computed afresh

    def free(self) -> Array:
        return (self.x > self.program.lower) & (self.x < self.program.upper)

    def start_from(self, start: WarmStart | None) -> Array:
        """Returns a guess at each variable's distance from the margin. Without a start, that is a fixed shuffle."""
        p = self.program
        if start is None:
            x, distance = self.x, shuffled(len(self.x)).astype(float)
        else:
            ends = p.lower + p.upper
            x = np.minimum(np.maximum(p.per_variable(start.beta), p.lower), p.upper)
            np.copyto(x, ends, where=p.per_variable(start.beta * start.bound) * ends > 0)
            residuals = p.targets - p.per_variable(start.values)
            distance = np.fmax(np.abs(residuals), 0.0)  # an unknown value counts as on the margin
            distance[np.where(residuals > 0, x < p.upper, x > p.lower)] = 0.0
        p.restore_totals(x, distance)
        self.move_to(x)
        return distance

    def block(self, chosen: Array) -> Subproblem:
        """The program in these variables, with the others held where they are."""
        p, x, weights = self.program, self.x[chosen], _NO_WEIGHTS
        rows, beta = chosen % p.points, p.beta(self.x)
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

    def accept(self, chosen: Array, block: Subproblem, distance: Array) -> None:
        """Take over the variables of a block that has been improved."""
        p, known = self.program, self.kernel_part
        before = p.beta(self.x) if known is not None and self.features is None and not self.stalls else None
        if not self.stalls:
            snap(block.x, block.lower, block.upper, self.gram.norms[chosen % p.points], self.spread)
        self.x[chosen], self.weights = block.x, block.weights
        p.restore_totals(self.x, distance)
        p.cancel_pairs(self.x)
        self.kernel_part, self.updated = None, False
        if before is not None and known is not None:
            beta = p.beta(self.x)
            if 2 * np.count_nonzero(beta != before) < np.count_nonzero(beta):
                self.kernel_part, self.updated = known + self.gram.product(beta - before), True

    def settle(self, distance: Array) -> None:
        """Clear x of the rounding that many steps leave in its bounds and totals."""
        p = self.program
        snap(self.x, p.lower, p.upper, np.resize(self.gram.norms, len(self.x)), self.spread)
        p.restore_totals(self.x, distance)
        p.cancel_pairs(self.x)

    def rounding(self) -> float:
        """The error to expect in a residual."""
        if self.features is not None:
            return 4 * EPS * (self.spread or 1e-8 * self.scale)
        return max(4 * EPS * self.spread, self.gram.near_share * self.gram.noise(self.program.beta(self.x)) / 2)

    def snapshot(self) -> Solution:
        return replace(self.check()[0], status="unconverged")

    def check(self, afresh: bool = False) -> tuple[Solution, Certificate]:
        """The proof: the solution is `optimal` if the conditions hold at every point, with the true kernel."""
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
                    rows = self.free().nonzero()[0] % p.points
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
            variation = extent(self.kernel_part)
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

    def refined(self, solution: Solution, finisher: Finisher) -> Generator[None, None, Solution]:
        """An optimal solution, once made sure that its w is not spoilt by rounding."""
        gram, p, features = self.gram, self.program, self.features
        unit = self._unit(solution.multipliers)
        if features is None or gram.noise(solution.beta) <= 100 * SLACK * unit or is_pinned(features, p, self.x):
            return solution
        found = yield from refine(features, p, self.x, self.rounding(), finisher)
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
            return solution.changed(noise=max(solution.noise, found.blur))
        return with_status(solution.changed(gap=None), blurred=True)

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


@lru_cache(maxsize=16)
def shuffled(n: int) -> Array:
    """0 … n - 1 in an order that looks random and never varies."""
    return np.random.default_rng(n).permutation(n)


def _usual_largest(sizes: Array) -> float:
    """The largest, unless a few far points dwarf the rest."""
    return float(min(sizes.max(), 1e4 * np.sort(sizes)[3 * (len(sizes) - 1) // 4] or np.inf))
