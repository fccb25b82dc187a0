"""The ν-support vector classifier: an SVM that is told what share of the points may violate the margin.

    primal    minimise  ½‖w‖² - νnρ + Σ max(0, ρ - yᵢf(xᵢ))
    dual      maximise  -½βᵀKβ    with βᵢ = αᵢyᵢ,  0 ≤ α ≤ 1,  Σα = νn  and, given an intercept,  Σβ = 0

The answer is divided by ρ, which puts the margins at f = ±1. It is then the SVM with C = 1/ρ.
A point's weight takes the place of its bound of 1, and n is the sum of the weights.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.formatting import number
from kernel_explorer.models.fitting.model import Equivalent, Model, NoModel, intercept_switch, nu_slider
from kernel_explorer.solvers import Gram, QuadraticProgram, Solution, Solving, WarmStart, solve
from kernel_explorer.solvers.solution import BLUR

# How many times its rounding error the margin's height ρ must be:
_SHARP = 4 / BLUR  # for the fit to be optimal, as the proof asks of every SVM
_VISIBLE = 40  # for there to be a model at all
_VISIBLE_WITH_FEATURES = 1e4  # where that error leaves out the rounding of Φᵀβ
_BLURRED = "Rounding error blurs this fit: the classes overlap so much for this ν that the margin is tiny. Raise ν."


@dataclass(frozen=True)
class NuSVC(Model):
    """The support vector classifier, with ν in place of C.

    nu: the largest share of the points that may violate the margin, and the least that are support vectors.
    intercept: whether to learn the offset b.

    >>> ke.fit([0, 1, 3, 4], ["a", "a", "b", "b"], ke.Linear(), ke.NuSVC(nu=0.5)).support
    array([1, 2])
    """

    title = "ν-SVM"
    help = "An SVM in which ν, not C, sets the share of points that may lie inside the margin."
    loss_name = "hinge"
    takes_weights = True
    has_margins = True
    sparse = True
    share_parameter = "nu"
    scikit_learn = Equivalent(svm="NuSVC")

    nu: float = nu_slider(0.5, "violate the margin")
    intercept: bool = intercept_switch()

    def loss(self, f: Array, y: Array) -> Array:
        return np.maximum(0.0, 1 - y * f)

    def objective(self, f: Array, y: Array, norm_squared: float, weights: Array | float = 1.0) -> float:
        """The primal for (ρw, ρb, ρ), at the best ρ."""
        room = max(0.0, self.nu * np.broadcast_to(weights, len(y)).sum() - float((weights * self.loss(f, y)).sum()))
        return -(room**2) / (2 * norm_squared) if norm_squared > 0 else 0.0

    def solve(self, gram: Gram, y: Array, warm_start: WarmStart | None) -> Solving:
        n, weights = len(y), gram.sample_weight
        total = self.nu * float(weights.sum())
        if warm_start is not None:  # it was divided by its ρ, and has its margins at ±1 where the program has them at 0
            warm_start = replace(
                warm_start,
                beta=warm_start.beta * total / (np.abs(warm_start.beta).sum() or 1),
                values=warm_start.values - y,
            )
        if not self.intercept:  # the variables are α, in one group
            program = QuadraticProgram.with_total(total, weights, signs=y)
        else:  # the variables are β. Σβ = 0 gives each class half of Σα
            half = self._half_total(y, weights)
            program = QuadraticProgram(
                points=n,
                targets=np.zeros(n),
                lower=np.minimum(y * weights, 0.0),
                upper=np.maximum(y * weights, 0.0),
                totals=(-half, half),
                groups=(y > 0).astype(np.intp),
            )
        return solve(gram, program, warm_start)

    def _half_total(self, y: Array, weights: Array) -> float:
        """νn/2, if the smaller class has that many points to carry it."""
        n = float(weights.sum())
        half, smaller = self.nu * n / 2, min(weights[y > 0].sum(), weights[y < 0].sum())
        if half > smaller * (1 + 1e-12):
            most = 2 * smaller / n
            unit = 10.0 ** (math.floor(math.log10(most)) - 2)  # to round down to three digits
            raise NoModel(
                f"ν = {number(self.nu)} is infeasible: it cannot exceed twice the smaller class's share of the points."
                f" Lower ν to {number(math.floor(most / unit + 1e-9) * unit)} or less."
            )
        return min(half, float(smaller))

    def interpret(self, solution: Solution, gram: Gram, y: Array) -> Solution:
        b = solution.multipliers
        rho = (b[0] - b[1]) / 2 if self.intercept else -b[0]
        if rho <= (_VISIBLE if solution.weights is None else _VISIBLE_WITH_FEATURES) * solution.noise:
            if solution.status == "optimal":
                raise NoModel(
                    "There is no boundary: the classes overlap so much for this ν that w = 0, as far as rounding"
                    " lets one tell. Raise ν, or try another kernel."
                )
            has_given_up = bool(solution.message)  # a solver that is still at work has none
            return solution.changed(message=_BLURRED) if has_given_up else solution
        if solution.status == "optimal" and rho <= _SHARP * solution.noise:
            solution = solution.changed(status="unconverged", message=_BLURRED, gap=None)
        return solution.changed(
            beta=solution.beta / rho,
            intercept=solution.intercept / rho,
            values=solution.values / rho,
            norm_squared=solution.norm_squared / rho / rho,
            weights=None if solution.weights is None else solution.weights / rho,
        )
