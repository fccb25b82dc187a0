"""The support vector classifier.

primal    minimise  ½‖w‖² + C Σ max(0, 1 - yᵢf(xᵢ))
dual      maximise  Σα - ½βᵀKβ    with βᵢ = αᵢyᵢ,  0 ≤ α ≤ C  and, given an intercept,  Σβ = 0

A point's weight multiplies its C. `solvers/smo.py` states the same dual in α alone, and shows the step that solves it.
"""

import math
from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.models.fitting.model import Equivalent, Model, NoModel, SolvingMany, intercept_switch
from kernel_explorer.parameters import LogRange, parameter
from kernel_explorer.solvers import Gram, QuadraticProgram, Solution, Solving, WarmStart, solve
from kernel_explorer.solvers.fast.batch import solve_many


@dataclass(frozen=True)
class SVC(Model):
    """The support vector classifier, which finds the widest band between the classes.

    C: the price of a point inside the margin. `math.inf` allows none.
    intercept: whether to learn the offset b.

    >>> round(ke.fit([0, 1, 3, 4], ["a", "a", "b", "b"], ke.Linear(), ke.SVC(C=100)).margin, 6)
    2.0
    """

    title = "SVM"
    help = "Finds the widest band between the classes, paying C for each point that strays into it."
    loss_name = "hinge"
    takes_weights = True
    has_margins = True
    sparse = True
    max_margin = True
    scikit_learn = Equivalent(svm="SVC")

    C: float = parameter(
        1.0,
        slider=LogRange(1e-4, 1e10),
        word="price of a mistake",
        infinite="Hard margin",
        help="The price of a point inside the margin. Higher C fits the training points more closely.",
    )
    intercept: bool = intercept_switch()

    def loss(self, f: Array, y: Array) -> Array:
        return np.maximum(0.0, 1 - y * f)

    def objective(self, f: Array, y: Array, norm_squared: float, weights: Array | float = 1.0) -> float:
        if math.isinf(self.C):
            return norm_squared / 2 if ((weights != 0) * self.loss(f, y)).max(initial=0.0) <= 1e-6 else math.inf
        return norm_squared / 2 + self.C * float((weights * self.loss(f, y)).sum())

    def program(self, gram: Gram, y: Array, rows: Array | slice = slice(None)) -> QuadraticProgram:
        """The dual, with β as its variables: each lies between 0 and C·y, and they add up to 0.

        `rows` are the points that `y` belongs to.
        """
        hard, weights = math.isinf(self.C), gram.sample_weight[rows]
        limits = y * (largest_alpha(gram) * (weights > 0) if hard else self.C * weights)
        return QuadraticProgram(
            points=len(y),
            targets=y,
            lower=np.minimum(limits, 0.0),
            upper=np.maximum(limits, 0.0),
            totals=(0.0,) if self.intercept else (),
            groups=np.zeros(len(y), np.intp),
            ceiling=np.abs(limits).max() / 2 if hard else math.inf,  # a hard margin's optimum is ½Σα
        )

    def solve(self, gram: Gram, y: Array, warm_start: WarmStart | None) -> Solving:
        return solve(gram, self.program(gram, y), warm_start)

    def solve_pairs(self, gram: Gram, rows: Array, y: Array, ends: Array, beta: Array) -> SolvingMany | None:
        if type(self) is not SVC or math.isinf(self.C):  # a subclass may solve or interpret in its own way
            return None
        return self._solving_pairs(gram, rows, y, ends, beta)

    def _solving_pairs(self, gram: Gram, rows: Array, y: Array, ends: Array, beta: Array) -> SolvingMany:
        """A pair whose f is all but level is left to `solve`. Only one that misses the margins needs interpreting."""
        program = self.program(gram, y, rows)
        found = yield from solve_many(
            gram, rows, ends, program, np.minimum(np.maximum(beta, program.lower), program.upper)
        )
        high, low = np.maximum.reduceat(found.values, ends[:-1]), np.minimum.reduceat(found.values, ends[:-1])
        found.proved[~(high - low > 1e-3)] = False
        interpreted = {}
        for i in (found.proved & (np.maximum(high, -low) < 1 - 1e-6)).nonzero()[0].tolist():
            at = slice(ends[i], ends[i + 1])
            interpreted[i] = self.interpret(found.one(i), gram.take(rows[at]), y[at])
        return found, interpreted

    def interpret(self, solution: Solution, gram: Gram, y: Array) -> Solution:
        if math.isinf(self.C) and solution.objective > largest_alpha(gram) / 2:
            raise NoModel(
                "No hard margin exists: this kernel cannot separate the classes, or only by a rounding error."
                " Use a finite C, or a more flexible kernel."
            )
        solution = super().interpret(solution, gram, y)
        if solution.flat:
            return solution
        if solution.status == "optimal" and np.abs(solution.values).max() < 1 - 1e-6 - 4 * solution.noise:
            if (
                solution.norm_squared > 1e-3 * solution.objective
                or self.C * gram.sample_weight.sum() * gram.max_norm**2 < 10
            ):
                return solution.changed(
                    message="Every point is inside the band: raise C, or use a more flexible kernel."
                )
            return solution.changed(
                message="Every point is inside the band: this kernel barely tells the classes apart."
            )
        return solution


def largest_alpha(gram: Gram) -> float:
    """A hard margin is a soft one whose C is never reached. Past this α, float64 could not show the margin anyway."""
    if gram.features is None:
        return 1e12 / (gram.max_norm**2 or 1.0)
    spreads = np.ptp(gram.features, axis=0) ** 2
    if not spreads.any():
        return 1.0
    return float(min(1e18 / spreads[spreads > 0].min(), 1e70 / spreads.max(), 1e250))
