"""The quadratic programme behind every support vector machine:

    maximise  tᵀx - ½ βᵀKβ    subject to    lower ≤ x ≤ upper,    Σ x = total over each group.

Each point owns one variable, or two, and its βᵢ is their sum (times the point's sign, where signs are given).
With multipliers b for the groups, variable v of point i has the residual r = t - sign·(Kβ)ᵢ - b. At the optimum
r > 0 only where x = upper, and r < 0 only where x = lower.
"""

from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array


@dataclass(frozen=True, eq=False)
class Programme:
    points: int
    targets: Array  # t; variable v belongs to point v mod `points`
    lower: Array  # of the two bounds, one is 0
    upper: Array
    totals: tuple[float, ...]  # one per group: none, one or two
    groups: Array  # the group of each variable; all 0 where there are fewer than two
    signs: Array | None = None
    ceiling: float = np.inf  # an objective so high that the solver may stop there

    @classmethod
    def sharing(cls, total: float, points: int, signs: Array | None = None) -> "Programme":
        """Share out a total among the points, at most 1 to each, so as to minimise βᵀKβ."""
        targets, lower, upper, groups = np.zeros(points), np.zeros(points), np.ones(points), np.zeros(points, np.int64)
        return cls(points, targets, lower, upper, (total,), groups, signs)

    @property
    def shift_invariant(self) -> bool:
        """Whether Σβ = 0, so that moving the origin of feature space changes only the intercept."""
        return bool(self.totals) and self.signs is None and sum(self.totals) == 0

    @property
    def has_room(self) -> bool:
        """Whether each group can make up its total, with some to spare."""
        groups = ((self.groups == group, total) for group, total in enumerate(self.totals))
        return all(self.lower[members].sum() < total < self.upper[members].sum() for members, total in groups)

    def residuals(self, kernel_part: Array, multipliers: tuple[float, ...]) -> Array:
        return self.targets - self.spread(kernel_part) - (np.array(multipliers)[self.groups] if self.totals else 0.0)

    def idle(self, kernel_part: Array, multipliers: tuple[float, ...]) -> Array:
        """Per point: whether its residuals hold its variables at 0."""
        held = self.residuals(kernel_part, multipliers) * (self.lower + self.upper) < 0
        return np.asarray(held.reshape(-1, self.points).all(axis=0))

    def beta(self, x: Array) -> Array:
        summed = x.copy() if len(x) == self.points else x[: self.points] + x[self.points :]
        return summed if self.signs is None else summed * self.signs

    def spread(self, per_point: Array) -> Array:
        """A value per point as a value per variable."""
        signed = per_point if self.signs is None else per_point * self.signs
        return signed if len(self.targets) == self.points else np.concatenate([signed, signed])

    def sample(self, rows: Array, weight: float) -> "Programme":
        """The programme on these points alone, each standing in for its share of the others."""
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

    def cancel(self, x: Array) -> None:
        """Where a point's two variables pull against each other, keep only their sum."""
        if len(x) > self.points:
            np.clip(self.spread(self.beta(x)), self.lower, self.upper, out=x)

    def balance(self, x: Array, distance: Array) -> None:
        """Restore the totals, moving free variables first and then those with the least distance to the margin."""
        for group, total in enumerate(self.totals):
            if _shift_free(x, self.lower, self.upper, self.groups, group, total):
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


@jit.loop("f8[::1], f8[::1], f8[::1], i8[::1], i8, f8")
def _shift_free(x: Array, lower: Array, upper: Array, groups: Array, group: int, total: float) -> bool:
    """Give what a group's total lacks to its free variables, in proportion to their room, if they have enough."""
    missing, lost, room, largest = total, 0.0, 0.0, 0.0
    for v in range(len(x)):
        if groups[v] == group:
            term = -x[v] - lost
            lost = ((missing + term) - missing) - term
            missing += term
            room += min(x[v] - lower[v], upper[v] - x[v])
            largest = max(largest, abs(x[v]))
    if abs(missing) <= 1e-15 * (largest + abs(total)):
        return True
    if abs(missing) >= room:
        return False
    for v in range(len(x)):
        if groups[v] == group:
            x[v] += missing / room * min(x[v] - lower[v], upper[v] - x[v])
    return True
