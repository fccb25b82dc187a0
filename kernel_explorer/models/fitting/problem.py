"""One request for a fit: how it splits into outputs for the solvers, and how their solutions make a Fit."""

from dataclasses import dataclass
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

    rows: Array
    gram: Gram
    y: Array


@dataclass(frozen=True, eq=False)
class Outputs:
    """All the functions to find, end to end: output i has the entries from `ends[i]` to `ends[i + 1]`."""

    gram: Gram  # with the points in `order`
    order: Array
    rows: Array  # of that Gram matrix. For a lone output in the given order, this is `order` itself.
    y: Array
    ends: Array

    def __len__(self) -> int:
        return len(self.ends) - 1

    def __getitem__(self, index: int) -> Output:
        at = slice(self.ends[index], self.ends[index + 1])
        rows = self.rows[at]
        return Output(self.order[rows], self.gram if len(self) == 1 else self.gram.take(rows), self.y[at])

    @property
    def largest(self) -> int:
        return len(self.rows) if len(self) == 1 else int(np.diff(self.ends).max())

    def table(self, parts: list[Array]) -> Array:
        """Each output's entries in a column of their own, with zeros at the other points."""
        if self.rows is self.order:
            return parts[0][:, None].copy()
        table = np.zeros((len(self.order), len(self)), parts[0].dtype)
        table[self.places] = np.concatenate(parts)
        return table

    @cached_property
    def places(self) -> tuple[Array, Array]:
        """Of the entries, in a table with a row for each point and a column for each output."""
        return self.order[self.rows], np.repeat(np.arange(len(self)), np.diff(self.ends))


@dataclass(frozen=True, eq=False)
class Problem:
    items: Array
    targets: Array
    ids: Array
    kernel: Kernel
    model: Model
    classes: Array | None
    loss_weights: Array | None = None  # None where they are all 1
    most_rounds: float = np.inf  # of the solver for each output, after which the fit is left unconverged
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
        if self.loss_weights is not None and not self.model.takes_weights:
            raise NoModel(f"{self.model.title} takes no weights: choose another model, or give every point weight 1.")

    def outputs(self, gram: Gram) -> Outputs:
        order = np.arange(len(gram))
        if self.classes is None or self.task == "novelty":
            table = (np.ones(len(gram)) if self.task == "novelty" else np.array(self.targets, dtype=float))[None]
        else:
            members = (self.classes[:, None] == self.targets).view(np.int8)
            if not members.any(axis=1).all():
                raise NoModel("Add a point of every class.")
            negative, positive = np.array(self.pairs).T if len(members) > 2 else (slice(0, 1), slice(1, 2))
            table = members[positive] - members[negative]
        if len(table) == 1 and self.valid:
            return Outputs(gram, order, order, table[0].astype(float), np.array([0, len(gram)]))
        ranks = table[0] if len(table) == 1 else members.argmax(axis=0)
        # An indefinite kernel has many stationary points. Sorted rows reach the same one, whatever order they came in.
        if not self.valid and self.kernel.domain == "vector" and not self.model.sequential:
            order = np.lexsort([ranks, *self.items.T])
        elif len(table) > 1 and not self.model.sequential:  # each pair's part of a row of K is then two runs
            order = np.argsort(ranks, kind="stable")
        table = table[:, order]
        present = (table != 0) | (len(table) == 1)
        ends = np.append(0, np.cumsum(present.sum(axis=1)))
        return Outputs(gram.take(order), order, np.flatnonzero(present) % len(gram), table[present].astype(float), ends)

    def without_model(self, message: str) -> Fit:
        n = len(self.items)
        return Fit(
            *(self.items, self.targets, self.ids, self.kernel, self.model, self.classes, self.task),
            status="no-model",
            message=message,
            notable=True,
            coef=np.zeros((n, 1)),
            intercepts=np.zeros(1),
            solved_values=np.zeros((n, 1)),
            norms=np.full(1, np.nan),
            bound=np.zeros((n, 1), bool),
            flat=np.zeros(1, bool),
            valid_kernel=bool(self.valid),
            loss_weights=self.loss_weights,
        )

    def assemble(
        self, outputs: Outputs, solutions: list[Solution], rounds: Array | None = None, paused: object = None
    ) -> Fit:
        """`paused` is the work that is left, if the solvers were interrupted."""
        coef, values = outputs.table([s.beta for s in solutions]), outputs.table([s.values for s in solutions])
        bound = outputs.table([np.zeros(len(s.beta), bool) if s.bound is None else s.bound for s in solutions])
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
            solved_values=values,
            norms=np.array([max(each.norm_squared, 0.0) ** 0.5 if self.valid else np.nan for each in solutions]),
            bound=bound,
            flat=np.array([solution.flat for solution in solutions]),
            pairs=self.pairs,
            valid_kernel=bool(self.valid),
            gap=max(gaps) if self.valid and len(gaps) == len(solutions) else None,
            proof=proof if status == "optimal" else None,
            objective=objective if np.isfinite(objective) else None,
            solved_weights=self._weights(outputs, solutions, coef),
            loss_weights=self.loss_weights,
            solver_routes=tuple(dict.fromkeys(solution.route for solution in solutions if solution.route)),
            rounds=np.zeros(1, np.int64) if rounds is None else rounds,
            interrupted=paused is not None,
            unfinished=[] if paused is None else [paused],
            posteriors=[s.posterior for s in solutions if s.posterior],
        )
        if not np.isfinite(values).all():
            raise OverflowError
        return fit

    def _weights(self, outputs: Outputs, solutions: list[Solution], coef: Array) -> Array | None:
        """Where any solver kept w. Those that did not need to get it from β."""
        gram, order = outputs.gram, outputs.order
        if gram.features is None or all(solution.weights is None for solution in solutions):
            return None
        found = [coef[order, i] @ gram.features if s.weights is None else s.weights for i, s in enumerate(solutions)]
        return np.array(found).T

    def _remark(self, solutions: list[Solution]) -> str:
        for solution in solutions:
            if solution.status != "optimal" and solution.message:
                return solution.message
        if not self.valid:
            return _UNCHECKED if self.valid is None else _INDEFINITE
        if flat := [solution for solution in solutions if solution.flat and solution.beta.any()]:
            which = f" for {len(flat):,} of the {len(solutions):,} pairs of classes" if len(solutions) > 1 else ""
            if self.model.compares_means:
                return f"There is no boundary{which}: to this kernel, the two classes have the same mean. Try another."
            return _NO_SLOPE if self.task == "regression" else _NO_BOUNDARY.format(which)
        return solutions[0].message if all(solution.message for solution in solutions) else ""

    def _summary(self, status: Status, coef: Array) -> str:
        if status == "unconverged":
            return "Still solving: this is not the final fit."
        if self.model.counts_mistakes:
            return f"Separated the classes after {counted(int(np.abs(coef).sum()), 'mistake')}."
        if self.model.compares_means:
            return "Found the means of the classes."
        if self.model.sparse:
            return f"Found the optimum, with {counted(int(np.count_nonzero(coef.any(axis=1))), 'support vector')}."
        return "Found the optimum."
