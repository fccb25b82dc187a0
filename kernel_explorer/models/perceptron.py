"""The kernel perceptron:  find any f with  yᵢf(xᵢ) > 0  at every point.

αᵢ counts the mistakes made on point i, and f = Σ αᵢyᵢ k(xᵢ, ·) + Σ αᵢyᵢ.
It stops at the first f that gets every point right, so unlike the other models it depends on the order of the points.
"""

from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.formatting import counted
from kernel_explorer.models.fitting.model import Equivalent, Model, intercept_switch
from kernel_explorer.parameters import LogRange, parameter
from kernel_explorer.solvers import Gram, Solution, Solving, WarmStart, train_perceptron


@dataclass(frozen=True)
class Perceptron(Model):
    """The kernel perceptron. Its fit is "unconverged" unless it separates the classes.

    passes: how many times it may go through the points.
    intercept: whether to learn the offset b.

    >>> ke.fit([-2, -1, 1, 2], ["a", "a", "b", "b"], ke.Linear(), ke.Perceptron(passes=10)).message
    'Separated the classes after 1 mistake.'
    """

    title = "Perceptron"
    help = "Goes through the points again and again, adding a point's kernel to f whenever it gets that point wrong."
    loss_name = "perceptron"
    sparse = True
    sequential = True
    counts_mistakes = True

    passes: int = parameter(
        200,
        symbol="Passes",
        slider=LogRange(1, 100_000),
        least=1,
        most=10_000_000,
        help="How many times it may go through the points before it gives up.",
    )
    intercept: bool = intercept_switch()

    def loss(self, f: Array, y: Array) -> Array:
        return np.maximum(0.0, -y * f)

    def objective(self, f: Array, y: Array, norm_squared: float) -> float:
        return float(self.loss(f, y).sum())

    def solve(self, gram: Gram, y: Array, warm_start: WarmStart | None) -> Solving:
        return train_perceptron(gram, y, self.intercept, self.passes)

    def interpret(self, solution: Solution, gram: Gram, y: Array) -> Solution:
        solution = super().interpret(solution, gram, y)
        if solution.status == "optimal" and not solution.flat:
            return solution
        mistakes = counted(int(np.abs(solution.beta).sum()), "mistake")
        message = f"The perceptron has not separated the classes after {mistakes}: allow more passes, or change kernel."
        if solution.flat:
            message = f"The perceptron's {mistakes} cancel, so w = 0 and there is no boundary: try another kernel."
        return solution.changed(status="unconverged", message=message)

    @property
    def scikit_learn(self) -> Equivalent:
        plus = " + 1" if self.intercept else ""
        code = f"""
            K, beta = kernel(X, X){plus}, np.zeros(len(y))  # scikit-learn's perceptron takes no kernel
            for _ in range({self.passes}):
                for i in range(len(y)):
                    if y[i] * (K[i] @ beta) <= 0:
                        beta[i] += y[i]
                if (y * (K @ beta) > 0).all():
                    break
            return lambda U: (kernel(U, X){plus}) @ beta"""
        return Equivalent(code=code, passes=self.passes)
