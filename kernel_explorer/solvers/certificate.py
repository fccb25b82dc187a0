"""How far a point of the programme is from the optimum, judged from f alone, whatever produced it."""

from dataclasses import dataclass

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import EPS, Array
from kernel_explorer.solvers.programme import Programme


@dataclass(frozen=True, eq=False)
class Certificate:
    multipliers: tuple[float, ...]  # b per group: the middle of the interval that the conditions leave it
    residuals: Array
    violations: Array  # |r| where it has the forbidden sign, else 0
    worst: float
    gap: float  # primal minus dual


def certify(programme: Programme, x: Array, kernel_part: Array, norm_squared: float) -> Certificate:
    """`kernel_part` is Kβ, that is, f without its intercept."""
    p = programme
    residuals = p.targets - p.spread(kernel_part)
    multipliers, violations = np.zeros(2), np.empty(len(x))
    worst = _judge(x, residuals, p.lower, p.upper, p.groups, len(p.totals), multipliers, violations)
    # At large C, a point that misses the margin by a rounding error costs much. Any (w, b) bounds the optimum from
    # above, so try them stretched just enough to clear it as well.
    stretch = min(2 * worst + 4 * EPS, 1.0)
    plain, stretched = _complementarity(x, residuals, p.targets, p.lower, p.upper, stretch)
    gap = min(plain, stretched + stretch**2 * abs(norm_squared) / 2)
    return Certificate(tuple(multipliers[: len(p.totals)].tolist()), residuals, violations, worst, gap)


@jit.loop("f8[::1], f8[::1], f8[::1], f8[::1], i8[::1], i8, f8[::1], f8[::1]")
def _judge(
    x: Array, r: Array, lower: Array, upper: Array, groups: Array, count: int, multipliers: Array, violations: Array
) -> float:
    for group in range(count):
        least, most = -np.inf, np.inf
        for v in range(len(x)):
            least = max(least, r[v] if (groups[v] == group) & (x[v] < upper[v]) else -np.inf)
            most = min(most, r[v] if (groups[v] == group) & (x[v] > lower[v]) else np.inf)
        if least > -np.inf or most < np.inf:
            multipliers[group] = most if least == -np.inf else least if most == np.inf else (least + most) / 2
    worst = 0.0
    for v in range(len(x)):
        r[v] -= multipliers[groups[v]]
        violations[v] = max(r[v] if x[v] < upper[v] else 0.0, -r[v] if x[v] > lower[v] else 0.0, 0.0)
        worst = max(worst, violations[v])
    return worst


@jit.loop("f8[::1], f8[::1], f8[::1], f8[::1], f8[::1], f8")
def _complementarity(
    x: Array, r: Array, targets: Array, lower: Array, upper: Array, stretch: float
) -> tuple[float, float]:
    """The duality gap as a sum of terms that are each at least 0, so that nothing cancels; and with f stretched."""
    plain, stretched = 0.0, 0.0
    for v in range(len(x)):
        moved = r[v] - stretch * (targets[v] - r[v])
        plain += max(r[v] * (upper[v] - x[v]), r[v] * (lower[v] - x[v]))
        stretched += max(moved * (upper[v] - x[v]), moved * (lower[v] - x[v]))
    return plain, stretched
