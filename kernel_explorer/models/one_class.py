"""The one-class SVM: the plane in feature space that parts most of the points from the origin by the widest margin.

primal    minimise  ½‖w‖² - νnρ + Σ max(0, -f(xᵢ))    with f = w·φ - ρ
dual      maximise  -½αᵀKα    with 0 ≤ α ≤ 1  and  Σα = νn
"""

from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.models.base import Model, NoModel
from kernel_explorer.parameters import Range, parameter
from kernel_explorer.solvers import Gram, QuadraticProgram, Solution, Solving, WarmStart, solve
from kernel_explorer.solvers.solution import BLUR


@dataclass(frozen=True)
class OneClass(Model):
    title = "One-class SVM"
    help = "Ignores the labels and draws a boundary around most of the points, leaving the unusual ones outside."
    tasks = ("novelty",)
    sparse = True

    nu: float = parameter(
        0.1,
        symbol="ν",
        slider=Range(0.01, 1.0),
        least=1e-6,
        most=1.0,
        help="At most this share of the points lie outside, and at least this share are support vectors.",
    )

    def loss(self, f: Array, y: Array) -> Array:
        return np.maximum(0.0, -f)

    def objective(self, f: Array, y: Array, norm_squared: float) -> float:
        """The primal without its term -νnρ, which f alone does not reveal. A fit's ρ is minus its intercept."""
        return norm_squared / 2 + float(self.loss(f, y).sum())

    def solve(self, gram: Gram, y: Array, guess: WarmStart | None) -> Solving:
        n, total = len(y), self.nu * len(y)
        if guess is not None:
            guess = replace(guess, beta=guess.beta * total / (guess.beta.sum() or 1))
        return solve(gram, QuadraticProgram.with_total(total, n), guess)

    def interpret(self, solution: Solution, gram: Gram, y: Array) -> Solution:
        if solution.status == "optimal" and BLUR * abs(solution.intercept) <= 4 * solution.noise:
            raise NoModel(
                "With this kernel the points surround the origin, so no boundary exists: try RBF, or raise ν."
            )
        return solution
