"""The witness function of two classes: f = m₊ − m₋, where m is the mean of a class's points in feature space.

It minimises ½‖w‖² − (the mean of f over the positive class − that over the negative one), so β = ±1/(the class's size).
‖w‖² is the biased estimate of MMD², the squared maximum mean discrepancy.
"""

from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.models.fitting.flat import flattened
from kernel_explorer.models.fitting.model import Equivalent, Model
from kernel_explorer.solvers import Gram, Solution, Solving, WarmStart


def mean_differences(y: Array, weights: Array | float) -> Array:
    """β for labels y = ±1. Given several labellings as rows, a row for each."""
    positive, negative = weights * (y > 0), weights * (y < 0)
    return positive / positive.sum(axis=-1, keepdims=True) - negative / negative.sum(axis=-1, keepdims=True)


@dataclass(frozen=True)
class KernelMean(Model):
    """The difference of two classes' mean embeddings. It has no parameters, and `fit.norms ** 2` is the biased MMD².

    >>> ke.fit([0, 2, 5], ["a", "a", "b"], ke.Linear(), ke.KernelMean()).weights
    array([[4.]])
    """

    title = "Kernel mean"
    help = "Subtracts one class's average kernel bump from the other's. That shows where the two differ."
    loss_name = "linear"
    takes_weights = True
    compares_means = True
    scikit_learn = Equivalent(
        code="""
            beta = np.where(y > 0, 1 / np.sum(y > 0), -1 / np.sum(y < 0))  # there is nothing to solve
            print("MMD squared:", beta @ kernel(X, X) @ beta)
            return lambda U: kernel(U, X) @ beta""",
        weighted_code="""
            beta = weights / np.where(y > 0, weights[y > 0].sum(), -weights[y < 0].sum())  # there is nothing to solve
            print("MMD squared:", beta @ kernel(X, X) @ beta)
            return lambda U: kernel(U, X) @ beta""",
        penalty=np.inf,
    )

    def loss(self, f: Array, y: Array) -> Array:
        return -y * f

    def objective(self, f: Array, y: Array, norm_squared: float, weights: Array | float = 1.0) -> float:
        return norm_squared / 2 - float(mean_differences(y, weights) @ f)

    def solve(self, gram: Gram, y: Array, warm_start: WarmStart | None) -> Solving:
        yield lambda: Solution(np.zeros(len(y)), 0.0, np.zeros(len(y)), 0.0)
        beta = mean_differences(y, gram.sample_weight)
        weights = None if gram.features is None else beta @ (gram.features - gram.centre)
        f = gram.product(beta) if gram.features is None else gram.features @ weights
        norm_squared = float(beta @ f if weights is None else weights @ weights)
        return Solution(beta, 0.0, f, norm_squared, "optimal", -norm_squared / 2, 0.0, weights, noise=gram.noise(beta))

    def interpret(self, solution: Solution, gram: Gram, y: Array) -> Solution:
        return flattened(solution, gram, y, intercept=False)
