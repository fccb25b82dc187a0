"""Kernel ridge regression:  minimise Σ (yᵢ - f(xᵢ))² + λ‖w‖².

Without an intercept β = (K + λI)⁻¹y. As a classifier it regresses on y = ±1.
"""

from dataclasses import dataclass

from kernel_explorer.arrays import Array
from kernel_explorer.kernels import Kernel
from kernel_explorer.models.fitting.centring import centre, uncentred
from kernel_explorer.models.fitting.model import Equivalent, Model, intercept_switch, penalty_slider
from kernel_explorer.solvers import Gram, Solution, Solving, WarmStart, minimise
from kernel_explorer.solvers.newton.many_targets import minimise_each
from kernel_explorer.solvers.newton.systems import System

_MOST_CONDITION = 1e10  # the trace of K over λ, past which the rounding of K makes a proof through it slow


@dataclass(frozen=True)
class Ridge(Model):
    """Kernel ridge regression, for numbers or for classes.

    lambda_: the penalty on ‖w‖². More gives a smoother fit.
    intercept: whether to learn the offset b.

    >>> ke.fit([-1, 0, 1], [-2, 0, 2], ke.Linear(), ke.Ridge(lambda_=2)).predict([3]).round(6)
    array([3.])
    """

    title = "Ridge"
    help = "Least squares with a penalty λ on wiggliness; every point has a say."
    loss_name = "squared"
    takes_weights = True
    tasks = ("classification", "regression")

    lambda_: float = penalty_slider()
    intercept: bool = intercept_switch()

    @staticmethod
    def loss(f: Array, y: Array) -> Array:
        return (y - f) ** 2

    def objective(self, f: Array, y: Array, norm_squared: float, weights: Array | float = 1.0) -> float:
        return float((weights * self.loss(f, y)).sum()) + self.lambda_ * norm_squared

    def solve(self, gram: Gram, y: Array, warm_start: WarmStart | None, system: System | None = None) -> Solving:
        middle = centre(y, self.intercept)
        start = warm_start and WarmStart(warm_start.beta, warm_start.values - middle, warm_start.bound)
        return minimise(gram, _HalfSquares(y - middle, gram.sample_weight), self.lambda_, self.intercept, start, system)

    def solve_each(self, gram: Gram, targets: Array) -> list[Solution | None]:
        """For each row of targets, without an intercept. None where it takes `solve` to prove an optimum."""
        assert not self.intercept
        return minimise_each(gram, [_HalfSquares(y, gram.sample_weight) for y in targets], self.lambda_)

    def needs_features(self, kernel: Kernel, items: Array) -> bool:
        return bool(kernel.diagonal(items).sum() > _MOST_CONDITION * self.lambda_)

    def interpret(self, solution: Solution, gram: Gram, y: Array) -> Solution:
        solution = super().interpret(solution, gram, y)
        return uncentred(solution.changed(objective=2 * solution.objective), centre(y, self.intercept))

    @property
    def scikit_learn(self) -> Equivalent:
        ridge = f'KernelRidge(alpha={self.lambda_!r}, kernel="precomputed")'
        imports = ("from sklearn.kernel_ridge import KernelRidge", "from sklearn.preprocessing import KernelCenterer")
        if not self.intercept:
            code = f"model = {ridge}.fit(kernel(X, X), y)\nreturn lambda U: model.predict(kernel(U, X))"
            weighted = code.replace("y)", "y, sample_weight=weights)")
            return Equivalent(code=code, weighted_code=weighted, imports=imports[:1], penalty=self.lambda_)
        code = f"""
            centre = KernelCenterer().fit(kernel(X, X))  # centring leaves the intercept unpenalised
            model = {ridge}.fit(centre.transform(kernel(X, X)), y - y.mean())
            return lambda U: model.predict(centre.transform(kernel(U, X))) + y.mean()"""
        weighted = f"""
            shares, K = weights / weights.sum(), kernel(X, X)

            def centred(rows):  # on the weighted mean, which leaves the intercept unpenalised
                return rows - (rows @ shares)[:, None] - shares @ K + shares @ K @ shares

            model = {ridge}.fit(centred(K), y - shares @ y, sample_weight=weights)
            return lambda U: model.predict(centred(kernel(U, X))) + shares @ y"""
        return Equivalent(code=code, weighted_code=weighted, imports=imports, penalty=self.lambda_)


@dataclass(frozen=True, eq=False)
class _HalfSquares:
    y: Array
    weights: Array
    quadratic = True

    def take(self, rows: Array) -> "_HalfSquares":
        return _HalfSquares(self.y[rows], self.weights[rows])

    def total(self, f: Array) -> float:
        misses = self.y - f
        return float((self.weights * misses) @ misses) / 2

    def derivatives(self, f: Array) -> tuple[Array, Array]:
        return self.weights * (self.y - f), self.weights

    def gap(self, f: Array, pull: Array) -> float:
        return self.total(f + pull / self.weights)
