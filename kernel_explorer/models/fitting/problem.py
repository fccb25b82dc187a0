"""One request for a fit: how it splits into outputs for the solvers, and how their solutions make a Fit."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.formatting import counted
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.models.fitting.model import Model, NoModel, Task
from kernel_explorer.models.fitting.multiclass import Pairs
from kernel_explorer.models.fitting.result import Fit
from kernel_explorer.solvers import Gram, Proof, Solution, Status

OVERFLOW = "The numbers overflow float64: standardise the features, or lower the degree, γ or C."
_INDEFINITE = "The kernel is indefinite on this data, so it has no feature space and this fit may not be the best one."
_UNCHECKED = "There are too many points to check that this kernel is valid, so no optimum is claimed."
_NO_BOUNDARY = (
    "There is no boundary{}: the pulls of the two classes cancel, so w = 0 and f is the same everywhere."
    " No boundary that this kernel can draw would lower the loss: try another kernel."
)
_NO_SLOPE = (
    "f is flat: the pulls of the points cancel, so w = 0. No slope that this kernel can draw would lower the loss."
)


@dataclass(frozen=True, eq=False)
class Output:
    """One function to find: all of a regression, or one pair of classes."""

    rows: Array | slice
    gram: Gram
    y: Array


@dataclass(frozen=True, eq=False)
class Problem:
    items: Array
    targets: Array
    ids: Array
    kernel: Kernel
    model: Model
    classes: Array | None
    valid: bool | None = True  # whether K is positive semi-definite; None if that is not known

    @property
    def task(self) -> Task:
        if "novelty" in self.model.tasks:
            return "novelty"
        return "regression" if self.classes is None else "classification"

    @cached_property
    def pairs(self) -> Pairs:
        count = len(self.classes) if self.classes is not None and self.task == "classification" else 0
        return tuple(combinations(range(count), 2))

    def check(self) -> None:
        """Raises NoModel where the data and the model do not suit each other."""
        if not len(self.items):
            raise NoModel("There are no points yet: add some.")
        if self.task not in self.model.tasks:
            if self.classes is None:
                raise NoModel(f"{self.model.title} needs classes, and this target is continuous: choose SVR or ridge.")
            raise NoModel(f"{self.model.title} needs a continuous target, and these are classes: choose a classifier.")
        if self.task == "classification" and not self.pairs:
            raise NoModel("Add a point of a second class.")

    def outputs(self, gram: Gram) -> list[Output]:
        if self.classes is None or self.task == "novelty":
            y = np.ones(len(gram)) if self.task == "novelty" else np.array(self.targets, dtype=float)
            return [self._output(gram, None, y)]
        members = [self.targets == label for label in self.classes]
        if not all(member.any() for member in members):
            raise NoModel("Add a point of every class.")
        return [
            self._output(gram, members[i] | members[j] if len(members) > 2 else None, np.where(members[j], 1.0, -1.0))
            for i, j in self.pairs
        ]

    def _output(self, gram: Gram, wanted: Array | None, y: Array) -> Output:
        # An indefinite kernel has many stationary points. Sorted rows reach the same one, whatever order they came in.
        sort = not self.valid and self.kernel.domain == "vector" and not self.model.sequential
        if wanted is None and not sort:
            return Output(slice(None), gram, y)
        rows = np.arange(len(y)) if wanted is None else np.flatnonzero(wanted)
        if sort:
            rows = rows[np.lexsort([y[rows], *self.items[rows].T])]
        return Output(rows, gram.take(rows), y[rows])

    def without_model(self, message: str) -> Fit:
        n = len(self.items)
        return Fit(
            *(self.items, self.targets, self.ids, self.kernel, self.model, self.classes, self.task),
            status="no-model",
            message=message,
            notable=True,
            coef=np.zeros((n, 1)),
            intercepts=np.zeros(1),
            values=np.zeros((n, 1)),
            norms=np.full(1, np.nan),
            bound=np.zeros((n, 1), bool),
            flat=np.zeros(1, bool),
            valid_kernel=bool(self.valid),
        )

    def assemble(self, outputs: list[Output], solutions: list[Solution]) -> Fit:
        shape = len(self.items), len(outputs)
        coef, values, bound = np.zeros(shape), np.zeros(shape), np.zeros(shape, bool)
        for column, (output, solution) in enumerate(zip(outputs, solutions, strict=True)):
            coef[output.rows, column], values[output.rows, column] = solution.beta, solution.values
            if solution.bound is not None:
                bound[output.rows, column] = solution.bound
        weights = [solution.weights for solution in solutions if solution.weights is not None]
        gaps = [solution.gap for solution in solutions if solution.gap is not None and solution.gap < np.inf]
        objective = sum(solution.objective for solution in solutions)
        status: Status = "optimal" if self.valid else "stationary"
        if any(solution.status != "optimal" for solution in solutions):
            status = "unconverged"
        proof: Proof = next((each.proof for each in solutions if each.proof != "gap"), "gap")  # the weakest
        message = self._remark(solutions)
        fit = Fit(
            *(self.items, self.targets, self.ids, self.kernel, self.model, self.classes, self.task),
            status=status,
            message=message or self._summary(status, coef),
            notable=bool(message),
            coef=coef,
            intercepts=np.array([solution.intercept for solution in solutions]),
            values=values,
            norms=np.array([max(each.norm_squared, 0.0) ** 0.5 if self.valid else np.nan for each in solutions]),
            bound=bound,
            flat=np.array([solution.flat for solution in solutions]),
            pairs=self.pairs,
            valid_kernel=bool(self.valid),
            gap=max(gaps) if self.valid and len(gaps) == len(solutions) else None,
            proof=proof if status == "optimal" else None,
            objective=objective if np.isfinite(objective) else None,
            solved_weights=np.array(weights).T if len(weights) == len(solutions) else None,
        )
        if not np.isfinite(values).all():
            raise OverflowError
        return replace(fit, values=fit.outputs(self.items)) if len(outputs) > 1 else fit

    def _remark(self, solutions: list[Solution]) -> str:
        for solution in solutions:
            if solution.status != "optimal" and solution.message:
                return solution.message
        if not self.valid:
            return _UNCHECKED if self.valid is None else _INDEFINITE
        if flat := [solution for solution in solutions if solution.flat and solution.beta.any()]:
            which = f" for {len(flat):,} of the {len(solutions):,} pairs of classes" * (len(solutions) > 1)
            return _NO_SLOPE if self.task == "regression" else _NO_BOUNDARY.format(which)
        return solutions[0].message if all(solution.message for solution in solutions) else ""

    def _summary(self, status: Status, coef: Array) -> str:
        if status == "unconverged":
            return "Still solving: this is not the final fit."
        if self.model.counts_mistakes:
            return f"Separated the classes after {counted(int(np.abs(coef).sum()), 'mistake')}."
        if self.model.sparse:
            return f"Found the optimum, with {counted(int(np.count_nonzero(coef.any(axis=1))), 'support vector')}."
        return "Found the optimum."
