"""Kernel logistic regression:  minimise Σ log(1 + exp(-yᵢf(xᵢ))) + ½λ‖w‖².

f is the log-odds of the positive class.
"""

from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.models.base import Model, intercept_switch, penalty_slider
from kernel_explorer.models.flat import flattened
from kernel_explorer.solvers import Gram, Solution, Solving, WarmStart, minimise


@dataclass(frozen=True)
class Logistic(Model):
    title = "Logistic regression"
    help = "Fits the probability of each class, with a penalty λ on wiggliness."
    probabilistic = True

    lambda_: float = penalty_slider()
    intercept: bool = intercept_switch()

    def loss(self, f: Array, y: Array) -> Array:
        return np.logaddexp(0.0, -y * f)

    def objective(self, f: Array, y: Array, norm_squared: float) -> float:
        return float(self.loss(f, y).sum()) + self.lambda_ * norm_squared / 2

    def solve(self, gram: Gram, y: Array, guess: WarmStart | None) -> Solving:
        return minimise(gram, _LogLoss(y), self.lambda_, self.intercept, guess)

    def interpret(self, solution: Solution, gram: Gram, y: Array) -> Solution:
        return flattened(solution, gram, y, self.intercept)


def sigmoid(f: Array) -> Array:
    small = np.exp(-np.abs(f))
    return np.where(f >= 0, 1.0, small) / (1 + small)


@dataclass(frozen=True, eq=False)
class _LogLoss:
    y: Array

    def take(self, rows: Array) -> "_LogLoss":
        return _LogLoss(self.y[rows])

    def total(self, f: Array) -> float:
        return float(np.logaddexp(0.0, -self.y * f).sum())

    def derivatives(self, f: Array) -> tuple[Array, Array]:
        doubt = sigmoid(-self.y * f)
        return self.y * doubt, np.maximum(doubt * sigmoid(self.y * f), 1e-200)

    def gap(self, f: Array, pull: Array) -> float:
        """The Kullback-Leibler divergence of the doubt that the dual point states from the doubt that f implies."""
        doubt = np.clip(self.y * pull, 1e-300, 1 - 1e-16)
        wrong = doubt * (np.log(doubt) + np.logaddexp(0.0, self.y * f))
        right = (1 - doubt) * (np.log1p(-doubt) + np.logaddexp(0.0, -self.y * f))
        return float((wrong + right).sum())
