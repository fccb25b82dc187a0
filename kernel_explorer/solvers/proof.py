"""The optimality (KKT) conditions and the duality gap at a feasible point, whichever route produced it.

A variable's residual is how far f falls short of its target. For the SVM, the conditions say that a point with α < C is
not inside the margin, and that a point with α > 0 is not beyond it. `iterate.Iterate.check` gives the verdict.
"""

from dataclasses import dataclass

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import EPS, Array
from kernel_explorer.solvers.program import ProgramArrays, QuadraticProgram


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
    residuals = program.targets - program.per_variable(kernel_part)
    b, violations = np.zeros(2), np.empty(len(x))
    worst, gap = worst_and_gap(program.arrays, x, residuals, norm_squared, b, violations)
    multipliers = tuple(b[: len(program.totals)].tolist())
    return Certificate(multipliers, residuals, violations, worst, program.objective(x, norm_squared), gap)


@jit.Accelerated
def worst_and_gap(
    program: ProgramArrays, x: Array, residuals: Array, norm_squared: float, b: Array, violations: Array
) -> tuple[float, float]:
    """The worst violation, and the duality gap. Also fills in b and the violations, and takes b off the residuals."""
    can_rise, can_fall = x < program.upper, x > program.lower
    for group in range(program.group_count):
        members = program.groups == group
        least = residuals.max(where=members & can_rise, initial=-np.inf)
        most = residuals.min(where=members & can_fall, initial=np.inf)
        ends = [end for end in (least, most) if np.isfinite(end)]
        b[group] = sum(ends) / len(ends) if ends else 0.0
    residuals -= b[program.groups]
    violations[:] = np.where(np.where(residuals > 0, can_rise, can_fall), np.abs(residuals), 0.0)
    worst = float(violations.max())

    def gap(r: Array) -> float:
        """As a sum of terms that are each at least 0, so that nothing cancels."""
        return float(np.maximum(r * (program.upper - x), r * (program.lower - x)).sum())

    # At large C, a point that misses the margin by a rounding error costs much. Any (w, b) bounds the optimum from
    # above, so try them stretched just enough to clear it as well.
    stretch = min(2 * worst + 4 * EPS, 1.0)
    stretched = gap(residuals - stretch * (program.targets - residuals)) + stretch**2 * abs(norm_squared) / 2
    return worst, min(gap(residuals), stretched)
