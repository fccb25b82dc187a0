"""Gaussian process regression: f is drawn with covariance k, and each y is f plus normal noise of variance s².

The mean of f given the points is kernel ridge's fit with λ = s², so the two share one solve and one proof. An
intercept has a flat prior, which leaves it unpenalised as in ridge. `solvers/posterior.py` has the rest.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.errors import ROUNDED_MATRIX, InputError
from kernel_explorer.kernels import Linear
from kernel_explorer.models.fitting.model import Equivalent, Model, NoModel, intercept_switch
from kernel_explorer.models.ridge import Ridge
from kernel_explorer.parameters import LogRange, parameter
from kernel_explorer.solvers import Gram, Solution, Solving, WarmStart
from kernel_explorer.solvers.posterior import KernelPosterior, Posterior, WeightPosterior

_MOST_POINTS_AT_ONCE = 2_500  # with more, the posterior waits until it is asked for
_MOST_WEIGHTS = 2_000  # of a linear kernel, for the posterior to be over them


@dataclass(frozen=True)
class GaussianProcess(Model):
    """Gaussian process regression, whose fit also has `std(U)` of the latent f, and `log_evidence`.

    noise: the variance of the noise in y. The prior variance of f is k(x, x), so scale the kernel to set that.
    intercept: whether f has an unknown offset b.

    >>> ke.fit([0], [1.0], ke.RBF(), ke.GaussianProcess(noise=1, intercept=False)).std([0, 9]).round(3)
    array([0.707, 1.   ])
    """

    title = "Gaussian process"
    help = "Treats the kernel as a prior over functions, and gives the mean of f with a band of uncertainty."
    loss_name = "squared"
    takes_weights = True
    tasks = ("regression",)
    bayesian = True

    noise: float = parameter(
        0.25,
        symbol="s²",
        word="noise variance",
        alias="noise_variance",
        slider=LogRange(1e-6, 1e2),
        help="The variance of the noise in y. Higher s² trusts each point less.",
    )
    intercept: bool = intercept_switch()

    @property
    def ridge(self) -> Ridge:
        return Ridge(self.noise, self.intercept)

    def loss(self, f: Array, y: Array) -> Array:
        return self.ridge.loss(f, y)

    def objective(self, f: Array, y: Array, norm_squared: float, weights: Array | float = 1.0) -> float:
        return self.ridge.objective(f, y, norm_squared, weights)

    def solve(self, gram: Gram, y: Array, warm_start: WarmStart | None) -> Solving:
        if not gram.valid:
            cure = f".{ROUNDED_MATRIX}" if gram.kernel.domain == "matrix" else ": try RBF."
            raise NoModel(f"A Gaussian process needs a covariance, and this kernel is not known to be valid{cure}")
        return self._solve_with_posterior(gram, y, warm_start)

    def _solve_with_posterior(self, gram: Gram, y: Array, warm_start: WarmStart | None) -> Solving:
        """The posterior is nearly always wanted, and its factor also gives the mean."""
        yield lambda: Solution(np.zeros(len(y)), 0.0, np.zeros(len(y)), 0.0)
        posterior = None
        if gram.features is None and len(y) <= _MOST_POINTS_AT_ONCE:
            with suppress(InputError):  # the mean may still be found
                posterior = self.posterior(gram, y)
        solution = yield from self.ridge.solve(gram, y, warm_start, posterior.system if posterior else None)
        return solution.changed(posterior=posterior)

    def predictor(self) -> Model:
        return self.ridge

    def interpret(self, solution: Solution, gram: Gram, y: Array) -> Solution:
        return self.ridge.interpret(solution, gram, y)

    def posterior(self, gram: Gram, y: Array) -> Posterior:
        explicit = gram.kernel == Linear() and gram.items.shape[1] <= min(len(gram) / 3, _MOST_WEIGHTS)
        return (WeightPosterior if explicit else KernelPosterior)(gram, y, self.noise, self.intercept)

    @property
    def scikit_learn(self) -> Equivalent | None:
        """scikit-learn's Gaussian process has no intercept, so with one there is no equivalent."""
        code = f"""
            class Covariance(Kernel):
                def __init__(self):
                    pass

                def __call__(self, A, B=None):
                    return kernel(A, A if B is None else B)

                def diag(self, A):
                    return np.array([kernel(A[i : i + 1], A[i : i + 1])[0, 0] for i in range(len(A))])

                def is_stationary(self):
                    return False

                requires_vector_input = False

            model = GaussianProcessRegressor(Covariance(), alpha={self.noise!r}, optimizer=None).fit(X, y)
            print("log evidence:", model.log_marginal_likelihood_value_)
            return model.predict  # with return_std=True, it gives the spread of f too"""
        imports = (
            "from sklearn.gaussian_process import GaussianProcessRegressor",
            "from sklearn.gaussian_process.kernels import Kernel",
        )
        return None if self.intercept else Equivalent(code=code, imports=imports, penalty=self.noise)
