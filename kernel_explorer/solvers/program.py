"""The quadratic program behind every support vector machine:

    maximise  tᵀx - ½ βᵀKβ    subject to    lower ≤ x ≤ upper,    Σ x = total over each group.

Each point owns one variable, or two, and its βᵢ is their sum (times the point's sign, where signs are given).
With multipliers b for the groups, variable v of point i has the residual r = t - sign·(Kβ)ᵢ - b. At the optimum
r > 0 only where x = upper, and r < 0 only where x = lower.

For the classifier, x = β = αy and t = y. So tᵀx is Σα, and x runs from 0 to C·y.
"""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import EPS, Array


@jit.record
class ProgramArrays(NamedTuple):
    """A program, as compiled loops can take it."""

    targets: jit.Floats
    lower: jit.Floats
    upper: jit.Floats
    groups: jit.Integers
    group_count: jit.Count


@dataclass(frozen=True, eq=False)
class QuadraticProgram:
    points: int
    targets: Array  # t; variable v belongs to point v mod `points`
    lower: Array  # of the two bounds, one is 0
    upper: Array
    totals: tuple[float, ...]  # one per group: none, one or two
    groups: Array  # the group of each variable; all 0 where there are fewer than two
    signs: Array | None = None
    ceiling: float = np.inf  # an objective so high that the solver may stop there

    @classmethod
    def with_total(cls, total: float, most: Array, signs: Array | None = None) -> "QuadraticProgram":
        """Share out a total among the points, up to the `most` of each, so as to minimise βᵀKβ."""
        n = len(most)
        return cls(n, np.zeros(n), np.zeros(n), most, (total,), np.zeros(n, np.intp), signs)

    @property
    def arrays(self) -> ProgramArrays:
        return ProgramArrays(self.targets, self.lower, self.upper, self.groups, len(self.totals))

    @property
    def shift_invariant(self) -> bool:
        """Whether Σβ = 0, so that moving the origin of feature space changes only the intercept."""
        return bool(self.totals) and self.signs is None and sum(self.totals) == 0

    @property
    def strictly_feasible(self) -> bool:
        """Whether each group can make up its total, with some to spare."""
        groups = ((self.groups == group, total) for group, total in enumerate(self.totals))
        return all(self.lower[members].sum() < total < self.upper[members].sum() for members, total in groups)

    def objective(self, x: Array, norm_squared: float) -> float:
        return float(self.targets @ x) - norm_squared / 2

    def residuals(self, kernel_part: Array, multipliers: tuple[float, ...]) -> Array:
        return (
            self.targets - self.per_variable(kernel_part) - (np.array(multipliers)[self.groups] if self.totals else 0.0)
        )

    def inactive(self, kernel_part: Array, multipliers: tuple[float, ...]) -> Array:
        """Per point: whether its residuals hold its variables at 0."""
        held = self.residuals(kernel_part, multipliers) * (self.lower + self.upper) < 0
        return np.asarray(held.reshape(-1, self.points).all(axis=0))

    def beta(self, x: Array) -> Array:
        summed = x.copy() if len(x) == self.points else x[: self.points] + x[self.points :]
        return summed if self.signs is None else summed * self.signs

    def per_variable(self, per_point: Array) -> Array:
        """A value per point as a value per variable."""
        signed = per_point if self.signs is None else per_point * self.signs
        return signed if len(self.targets) == self.points else np.concatenate([signed, signed])

    def sample(self, rows: Array, weight: float) -> "QuadraticProgram":
        """The program on these points alone, each standing in for its share of the others."""
        chosen = rows if len(self.targets) == self.points else np.concatenate([rows, rows + self.points])
        return replace(
            self,
            points=len(rows),
            targets=self.targets[chosen],
            lower=weight * self.lower[chosen],
            upper=weight * self.upper[chosen],
            groups=self.groups[chosen],
            signs=None if self.signs is None else self.signs[rows],
        )

    def at_far_bound(self, x: Array) -> Array:
        """Per point: whether a variable of its own sits at the bound that is not 0."""
        far = x == self.lower + self.upper
        return far if len(x) == self.points else far[: self.points] | far[self.points :]

    def cancel_pairs(self, x: Array) -> None:
        """Where a point's two variables pull against each other, keep only their sum."""
        if len(x) > self.points:
            np.clip(self.per_variable(self.beta(x)), self.lower, self.upper, out=x)

    def restore_totals(self, x: Array, distance: Array) -> None:
        """Restore the totals, moving free variables first and then those with the least distance to the margin."""
        for group, total in enumerate(self.totals):
            if shift_free(x, self.lower, self.upper, self.groups, group, total):
                continue
            members = np.flatnonzero(self.groups == group)
            members = members[np.argsort(distance[members], kind="stable")]
            missing = total - x[members].sum()
            ends = (self.upper if missing > 0 else self.lower)[members]
            room = np.cumsum(np.abs(ends - x[members]))
            filled = int(np.searchsorted(room, abs(missing)))
            x[members[:filled]] = ends[:filled]
            last = members[filled : filled + 1]
            x[last] = np.clip(x[last] + (total - x[members].sum()), self.lower[last], self.upper[last])


@jit.record
class Subproblem(NamedTuple):
    """The program restricted to a block of variables, small enough to hold densely.

    The methods improve `x` in place, and keep `residuals` and `weights` in step with it.
    """

    matrix: jit.Matrix  # K on the block; or, where there are weights, Φᵀ
    x: jit.Floats
    residuals: jit.Floats  # t - Kβ, without the multipliers
    targets: jit.Floats
    lower: jit.Floats
    upper: jit.Floats
    groups: jit.Integers
    group_count: jit.Count
    weights: jit.Floats  # w; empty where the kernel has no explicit features

    def free_count(self) -> int:
        return int(np.count_nonzero((self.x > self.lower) & (self.x < self.upper)))

    def kernel_matrix(self) -> Array:
        return self.matrix.T @ self.matrix if len(self.weights) else self.matrix

    def move_to(self, x: Array, residuals: Array) -> None:
        """These residuals came through K. Where there are weights, those give them more exactly."""
        if len(self.weights):
            self.weights[:] += self.matrix @ (x - self.x)
            residuals = self.targets - self.weights @ self.matrix
        self.x[:], self.residuals[:] = x, residuals


# An exact method for a block: given a tolerance and the most solves, it pauses now and then, and says if it arrived.
Finisher = Callable[[Subproblem, float, int], Generator[None, None, bool]]


@jit.Accelerated
def shift_free(x: Array, lower: Array, upper: Array, groups: Array, group: int, total: float) -> bool:
    """Give what a group's total lacks to its free variables, in proportion to their room, if they have enough.

    Returns whether the total is then met. Bounds that should cancel, as with balanced class weights, do so only to
    within their own rounding. That counts as met, since a variable that left its bound to make it up would decide b.
    """
    members = groups == group
    own, rooms = x[members], np.minimum(x - lower, upper - x)[members]
    missing = math.fsum([total, *(-own[own != 0]).tolist()])
    if abs(missing) <= 1e-15 * (np.abs(own).max(initial=0.0) + abs(total)):
        return True
    if abs(missing) >= rooms.sum():
        return abs(missing) <= 4 * EPS * float(np.abs(own).sum())
    x[members] += missing / rooms.sum() * rooms
    return True


@jit.Accelerated
def snap(x: Array, lower: Array, upper: Array, norms: Array, spread: float) -> None:
    """Put on its bound each variable that only rounding keeps off it. When two arrive together, one always misses."""
    ends = np.where(x - lower < upper - x, lower, upper)
    misses = np.abs(x - ends)
    unseen = (misses * norms <= 16 * EPS * np.abs(x * norms).max()) | (misses * norms * norms.max() <= 1e-12 * spread)
    np.copyto(x, ends, where=unseen & (misses <= 1e-10 * np.abs(x).max()))
