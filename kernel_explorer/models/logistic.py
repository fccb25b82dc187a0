"""Kernel logistic regression:  minimise Σ log(1 + exp(-yᵢf(xᵢ))) + ½λ‖w‖².

f is the log-odds of the positive class.
"""

from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.models.fitting.model import Equivalent, Model, intercept_switch, penalty_slider
from kernel_explorer.solvers import Gram, Solving, WarmStart, minimise


@dataclass(frozen=True)
class Logistic(Model):
    """Kernel logistic regression, whose fit also gives the probability of each class.

    lambda_: the penalty on ½‖w‖². More gives a smoother fit.
    intercept: whether to learn the offset b.

    >>> ke.fit([0, 1, 3, 4], ["a", "a", "b", "b"], ke.Linear(), ke.Logistic(lambda_=1)).probability([2]).round(6)
    array([[0.5, 0.5]])
    """

    title = "Logistic regression"
    help = "Fits the probability of each class, with a penalty λ on wiggliness."
    loss_name = "logistic"
    takes_weights = True
    probabilistic = True

    lambda_: float = penalty_slider()
    intercept: bool = intercept_switch()

    @staticmethod
    def loss(f: Array, y: Array) -> Array:
        return np.logaddexp(0.0, -y * f)

    def objective(self, f: Array, y: Array, norm_squared: float, weights: Array | float = 1.0) -> float:
        return float((weights * self.loss(f, y)).sum()) + self.lambda_ * norm_squared / 2

    def solve(self, gram: Gram, y: Array, warm_start: WarmStart | None) -> Solving:
        return minimise(gram, _LogLoss(y, gram.sample_weight), self.lambda_, self.intercept, warm_start)

    @property
    def scikit_learn(self) -> Equivalent:
        """The equivalent drops the least eigenvectors of K, so it is allowed more rounding than most."""
        code = f"""
            values, vectors = np.linalg.eigh(kernel(X, X))
            kept = values > 1e-14 * values.max()
            basis = vectors[:, kept] / np.sqrt(values[kept])  # features whose dot products are the kernel
            model = LogisticRegression(C=1 / {self.lambda_!r}, fit_intercept={self.intercept})
            model.set_params(solver="newton-cholesky", tol=1e-12)
            model.fit(kernel(X, X) @ basis, y)
            return lambda U: model.decision_function(kernel(U, X) @ basis)"""
        imports = ("from sklearn.linear_model import LogisticRegression",)
        weighted = code.replace("@ basis, y)", "@ basis, y, sample_weight=weights)")
        return Equivalent(code=code, weighted_code=weighted, imports=imports, penalty=self.lambda_, rounding=1e-11)


@dataclass(frozen=True, eq=False)
class _LogLoss:
    y: Array
    weights: Array
    quadratic = False

    def take(self, rows: Array) -> "_LogLoss":
        return _LogLoss(self.y[rows], self.weights[rows])

    def total(self, f: Array) -> float:
        return float((self.weights * Logistic.loss(f, self.y)).sum())

    def derivatives(self, f: Array) -> tuple[Array, Array]:
        with np.errstate(over="ignore", under="ignore", divide="ignore"):  # odds of 0 or infinity give the right limits
            odds = np.exp(self.y * f)  # on the true class
            doubt = 1 / (1 + odds)  # the probability of the other one
            curvature = doubt / (1 + 1 / odds)  # doubt · (1 − doubt), without the cancellation
        return self.weights * self.y * doubt, np.maximum(self.weights * curvature, 1e-200)

    def gap(self, f: Array, pull: Array) -> float:
        """The Kullback-Leibler divergence of the doubt that the dual point states from the doubt that f implies."""
        doubt = np.clip(self.y * pull / self.weights, 1e-300, 1 - 1e-16)
        wrong = doubt * (np.log(doubt) + Logistic.loss(-f, self.y))
        right = (1 - doubt) * (np.log1p(-doubt) + Logistic.loss(f, self.y))
        return float((self.weights * (wrong + right)).sum())
