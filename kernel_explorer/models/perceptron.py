"""The kernel perceptron. αᵢ counts the mistakes made on point i, and f = Σ αᵢyᵢ k(xᵢ, ·) + Σ αᵢyᵢ.

It stops at the first f that gets every point right, so unlike the other models it depends on the order of the points.
"""

from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.formatting import counted
from kernel_explorer.models.base import Model, intercept_switch
from kernel_explorer.models.flat import flattened
from kernel_explorer.parameters import LogRange, parameter
from kernel_explorer.solvers import Gram, Solution, Solving, WarmStart, train_perceptron


@dataclass(frozen=True)
class Perceptron(Model):
    title = "Perceptron"
    help = "Goes through the points again and again, adding a point's kernel to f whenever it gets that point wrong."
    sparse = True
    sequential = True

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

    def solve(self, gram: Gram, y: Array, guess: WarmStart | None) -> Solving:
        return train_perceptron(gram, y, self.intercept, self.passes)

    def interpret(self, solution: Solution, gram: Gram, y: Array) -> Solution:
        solution = flattened(solution, gram, y, self.intercept)
        if solution.status == "optimal" and not solution.flat:
            return solution
        mistakes = counted(int(np.abs(solution.beta).sum()), "mistake")
        message = f"The perceptron has not separated the classes after {mistakes}: allow more passes, or change kernel."
        if solution.flat:
            message = f"The perceptron's {mistakes} cancel, so w = 0 and there is no boundary: try another kernel."
        return replace(solution, status="unconverged", message=message)
