"""The optimality (KKT) conditions and the duality gap at a feasible point, whichever method produced it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import EPS, Array
from kernel_explorer.solvers.qp.program import QuadraticProgram

_LEAST = 1 - 2**63


@dataclass(frozen=True, eq=False)
class Certificate:
    multipliers: tuple[float, ...]  # b per group: the middle of the interval that the conditions leave it
    residuals: Array
    violations: Array  # |r| where it has the forbidden sign, else 0
    worst: float
    objective: float  # of the dual, which is the program
    gap: float  # the primal objective minus that


def certify(program: QuadraticProgram, x: Array, kernel_part: Array, norm_squared: float) -> Certificate:
    """`kernel_part` is Kβ, that is, f without its intercept, and `norm_squared` is βᵀKβ."""
    p = program
    residuals = p.targets - p.per_variable(kernel_part)
    multipliers, violations = np.zeros(2), np.empty(len(x))
    box = p.lower, p.upper, p.groups, len(p.totals)
    worst, gap = worst_and_gap(x, residuals, p.targets, *box, norm_squared, multipliers, violations)
    b = tuple(multipliers[: len(p.totals)].tolist())
    return Certificate(b, residuals, violations, worst, p.objective(x, norm_squared), gap)


@jit.loop("f8[::1], f8[::1], f8[::1], f8[::1], i8[::1], i8, f8[::1], f8[::1]")
def find_violations(
    x: Array, r: Array, lower: Array, upper: Array, groups: Array, count: int, multipliers: Array, violations: Array
) -> float:
    for group in range(count):
        highest, lowest = _ordered(-np.inf), _ordered(np.inf)
        for v in range(len(x)):
            key, member = _ordered(r[v]), groups[v] == group
            highest = max(highest, key if member & (x[v] < upper[v]) else _LEAST)
            lowest = min(lowest, key if member & (x[v] > lower[v]) else -_LEAST)
        least, most = _number(highest), _number(lowest)
        if least > -np.inf or most < np.inf:
            multipliers[group] = most if least == -np.inf else least if most == np.inf else (least + most) / 2
    worst, first, second = _ordered(0.0), multipliers[0], multipliers[1]
    for v in range(len(x)):
        residual = r[v] - (second if groups[v] else first)
        held = ((residual >= 0) & (x[v] >= upper[v])) | ((residual <= 0) & (x[v] <= lower[v]))
        r[v], violations[v] = residual, 0.0 if held else abs(residual)
        worst = max(worst, _ordered(0.0 if held else abs(residual)))
    return _number(worst)


@jit.helper
def _ordered(value: float) -> Any:
    """An integer that sorts as the value does. Unlike that of floats, their maximum compiles to vector instructions."""
    bits = np.float64(value).view(np.int64)
    return bits ^ ((bits >> 63) & -_LEAST)


@jit.helper
def _number(key: Any) -> float:
    return np.int64(key ^ ((key >> 63) & -_LEAST)).view(np.float64)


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


@jit.loop("f8[::1], f8[::1], f8[::1], f8[::1], f8[::1], i8[::1], i8, f8, f8[::1], f8[::1]")
def worst_and_gap(
    x: Array,
    r: Array,
    targets: Array,
    lower: Array,
    upper: Array,
    groups: Array,
    count: int,
    norm_squared: float,
    multipliers: Array,
    violations: Array,
) -> tuple[float, float]:
    """Also fills in the multipliers and the violations, and takes the multipliers off the residuals."""
    worst = find_violations(x, r, lower, upper, groups, count, multipliers, violations)
    # At large C, a point that misses the margin by a rounding error costs much. Any (w, b) bounds the optimum from
    # above, so try them stretched just enough to clear it as well.
    stretch = min(2 * worst + 4 * EPS, 1.0)
    plain, stretched = _complementarity(x, r, targets, lower, upper, stretch)
    return worst, min(plain, stretched + stretch**2 * abs(norm_squared) / 2)
