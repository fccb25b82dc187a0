"""The one-class SVM: the plane in feature space that parts most of the points from the origin by the widest margin.

primal    minimise  ½‖w‖² - νnρ + Σ max(0, -f(xᵢ))    with f = w·φ - ρ
dual      maximise  -½αᵀKα    with 0 ≤ α ≤ 1  and  Σα = νn

A point's weight takes the place of its bound of 1, and n is the sum of the weights.
"""

from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.models.fitting.model import Equivalent, Model, NoModel, nu_slider
from kernel_explorer.solvers import Gram, QuadraticProgram, Solution, Solving, WarmStart, solve
from kernel_explorer.solvers.solution import BLUR


@dataclass(frozen=True)
class OneClass(Model):
    """The one-class SVM, which needs no labels. It predicts 1 inside its boundary and -1 outside.

    nu: the largest share of the points that may lie outside, and the least that are support vectors.

    >>> ke.fit([0, 1, 2, 3], kernel=ke.RBF(gamma=0.1), model=ke.OneClass(nu=0.25)).predict([1.5, 9])
    array([ 1, -1])
    """

    title = "One-class SVM"
    help = "Ignores the labels and draws a boundary around most of the points, leaving the unusual ones outside."
    loss_name = "hinge"
    takes_weights = True
    tasks = ("novelty",)
    sparse = True
    share_parameter = "nu"
    scikit_learn = Equivalent(svm="OneClassSVM")

    nu: float = nu_slider(0.1, "lie outside")

    def loss(self, f: Array, y: Array) -> Array:
        return np.maximum(0.0, -f)

    def objective(self, f: Array, y: Array, norm_squared: float, weights: Array | float = 1.0) -> float:
        """The primal without its term -νnρ, which f alone does not reveal. A fit's ρ is minus its intercept."""
        return norm_squared / 2 + float((weights * self.loss(f, y)).sum())

    def solve(self, gram: Gram, y: Array, warm_start: WarmStart | None) -> Solving:
        total = self.nu * float(gram.sample_weight.sum())
        if warm_start is not None:
            warm_start = replace(warm_start, beta=warm_start.beta * total / (warm_start.beta.sum() or 1))
        return solve(gram, QuadraticProgram.with_total(total, gram.sample_weight), warm_start)

    def interpret(self, solution: Solution, gram: Gram, y: Array) -> Solution:
        if solution.status == "optimal" and BLUR * abs(solution.intercept) <= 4 * solution.noise:
            raise NoModel(
                "With this kernel the points surround the origin, so no boundary exists: try RBF, or raise ν."
            )
        if solution.flat:
            raise NoModel("With this kernel f is level across the points, so there is no boundary: try a narrower RBF.")
        return solution
