"""Support vector regression.

    primal    minimise  ½‖w‖² + C Σ max(0, |yᵢ - f(xᵢ)| - ε)
    dual      maximise  yᵀβ - ε Σ|β| - ½βᵀKβ    with -C ≤ β ≤ C  and, given an intercept,  Σβ = 0

Each β is split into a part that pulls f up to y - ε and a part that pulls it down to y + ε. A point's weight
multiplies its C. A hard tube, with C = ∞, is solved as a soft one whose C is never reached.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.models.fitting.centring import centre, half_range, uncentred
from kernel_explorer.models.fitting.model import Equivalent, Model, NoModel, intercept_switch
from kernel_explorer.models.svc import largest_alpha
from kernel_explorer.parameters import LeftOut, LogRange, Range, parameter
from kernel_explorer.solvers import Gram, QuadraticProgram, Solution, Solving, WarmStart, solve


@dataclass(frozen=True)
class SVR(Model):
    """Support vector regression. A C or ε that is left out follows the spread of the targets.

    C: the price of each unit by which a point lies outside the tube. `math.inf` allows none.
    epsilon: half the tube's height.
    intercept: whether to learn the offset b.

    >>> ke.fit([0, 1, 2], [0, 1, 2], ke.Linear(), ke.SVR(C=100, epsilon=0.5)).predict([0, 2]).round(6)
    array([0.5, 1.5])
    """

    title = "SVR"
    help = "Finds the flattest curve that keeps the points within a tube, paying C for each one outside it."
    loss_name = "ε-insensitive"
    takes_weights = True
    tasks = ("regression",)
    sparse = True
    in_target_units = ("C", "epsilon")
    scikit_learn = Equivalent(svm="SVR")

    C: float = parameter(
        LeftOut(1.0),
        slider=LogRange(1e-4, 1e10),
        word="price of an error",
        infinite="Hard tube",
        help="The price of a point outside the tube. Higher C fits the training points more closely.",
    )
    epsilon: float = parameter(
        LeftOut(0.1),
        symbol="ε",
        word="error that is free",
        slider=Range(0.0, 2.0),
        least=0.0,
        help="Half the tube's height. Smaller errors cost nothing.",
    )
    intercept: bool = intercept_switch()

    def loss(self, f: Array, y: Array) -> Array:
        return np.maximum(0.0, np.abs(y - f) - self.epsilon)

    def objective(self, f: Array, y: Array, norm_squared: float, weights: Array | float = 1.0) -> float:
        if math.isinf(self.C):
            outside = ((weights != 0) * self.loss(f, y)).max(initial=0.0)
            return norm_squared / 2 if not outside or outside <= 1e-6 * half_range(y, self.intercept) else math.inf
        return norm_squared / 2 + self.C * float((weights * self.loss(f, y)).sum())

    def program(self, gram: Gram, y: Array) -> QuadraticProgram:
        n, middle, hard = len(y), centre(y, self.intercept), math.isinf(self.C)
        spread = half_range(y, self.intercept) or 1.0
        most = np.full(n, spread * largest_alpha(gram)) if hard else self.C * gram.sample_weight
        return QuadraticProgram(
            points=n,
            targets=np.concatenate([y - middle - self.epsilon, y - middle + self.epsilon]),
            lower=np.concatenate([np.zeros(n), -most]),
            upper=np.concatenate([most, np.zeros(n)]),
            totals=(0.0,) if self.intercept else (),
            groups=np.zeros(2 * n, np.intp),
            ceiling=self._ceiling(gram, y),
        )

    def _ceiling(self, gram: Gram, y: Array) -> float:
        """The dual objective past which a hard tube could not be told from rounding error."""
        if math.isinf(self.C):
            return (half_range(y, self.intercept) or 1.0) ** 2 * largest_alpha(gram) / 2
        return math.inf

    def solve(self, gram: Gram, y: Array, warm_start: WarmStart | None) -> Solving:
        if half_range(y, self.intercept) <= self.epsilon:  # the tube holds every point, so β = 0
            warm_start = None  # a remnant of it would pin b to the tube's edge
        warm_start = warm_start and replace(warm_start, values=warm_start.values - centre(y, self.intercept))
        return solve(gram, self.program(gram, y), warm_start)

    def interpret(self, solution: Solution, gram: Gram, y: Array) -> Solution:
        pays = solution.status == "optimal" and solution.bound is not None and solution.bound.any()
        if math.isinf(self.C) and (pays or solution.objective > self._ceiling(gram, y)):
            raise NoModel(
                "No hard tube exists: with this kernel no curve comes within ε of every point, as far as rounding"
                " lets one tell. Use a finite C, a larger ε, or a more flexible kernel."
            )
        if solution.status == "optimal" and not solution.beta.any():
            solution = solution.changed(message="ε exceeds the spread of the targets, so a flat line fits: lower ε.")
        return uncentred(super().interpret(solution, gram, y), centre(y, self.intercept))
