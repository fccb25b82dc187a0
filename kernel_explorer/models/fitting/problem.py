"""One request for a fit: how it splits into outputs for the solvers, and how their solutions make a Fit."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations

import numpy as np

from kernel_explorer.arrays import Array, any_in_row
from kernel_explorer.formatting import counted
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.tabled import TabledPoints
from kernel_explorer.models.fitting.model import Model, NoModel, Task
from kernel_explorer.models.fitting.multiclass import Pairs
from kernel_explorer.models.fitting.result import Fit
from kernel_explorer.models.fitting.rivals import classes_of_pairs
from kernel_explorer.solvers import Gram, Proof, Solution, Status
from kernel_explorer.solvers.solution import Solutions

OVERFLOW = "The numbers overflow float64: standardise the features, or lower the degree, γ or C."
_INDEFINITE = "The kernel is indefinite on this data, so it has no feature space and a fit may not be the best one."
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
    class_of: Array | None = None  # of each point in `order`, where there are several outputs

    def __len__(self) -> int:
        return len(self.ends) - 1

    def __getitem__(self, index: int) -> Output:
        at = slice(self.ends[index], self.ends[index + 1])
        rows = self.rows[at]
        return Output(self.order[rows], self.gram if len(self) == 1 else self.gram.take(rows), self.y[at])

    @property
    def sizes(self) -> Array:
        return self.ends[1:] - self.ends[:-1]

    @property
    def largest(self) -> int:
        return len(self.rows) if len(self) == 1 else int(self.sizes.max())

    @cached_property
    def points(self) -> Array:
        """The point of each entry."""
        return self.order if self.rows is self.order else self.order[self.rows]

    @cached_property
    def owners(self) -> Array:
        """The output of each entry."""
        return np.arange(len(self)).repeat(self.sizes)

    def table(self, entries: Array) -> Array:
        """The entries in the compact form that `rivals` describes."""
        if self.rows is self.order:
            return entries[:, None].copy()
        table = np.empty(len(entries), entries.dtype)
        table[self._places] = entries
        return table.reshape(len(self.order), -1)

    @cached_property
    def _places(self) -> Array:
        if self.class_of is None:
            return self.points
        rivals = len(self.rows) // len(self.order)
        negative, positive = classes_of_pairs(rivals + 1).T
        own = self.class_of[self.rows]
        rival = (negative + positive).repeat(self.sizes) - own
        return self.points * rivals + rival - (rival > own)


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
    tabled: TabledPoints | None = None  # the items, where their distances and dot products are kept

    @property
    def task(self) -> Task:
        if "novelty" in self.model.tasks:
            return "novelty"
        return "regression" if self.classes is None else "classification"

    @cached_property
    def pairs(self) -> Pairs:
        count = len(self.classes) if self.classes is not None and self.task == "classification" else 0
        return _pairs_of(count)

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
        if self.classes is None or self.task == "novelty":
            y = np.ones(len(gram)) if self.task == "novelty" else np.array(self.targets, dtype=float)
            return self._lone_output(gram, y)
        members = self.classes[:, None] == self.targets
        if not members.any(axis=1).all():
            raise NoModel("Add a point of every class.")
        if len(members) == 2:
            return self._lone_output(gram, np.subtract(members[1], members[0], dtype=float))
        class_of = members.argmax(axis=0)
        order = self._fixed_order(class_of)
        if order is None:  # sorted by class, each pair's part of a row of K is two runs
            order = np.arange(len(gram)) if self.model.sequential else np.argsort(class_of, kind="stable")
        return Outputs(gram.take(order), order, *_pairs_end_to_end(class_of[order], len(members)), class_of[order])

    def _lone_output(self, gram: Gram, y: Array) -> Outputs:
        rows, ends = np.arange(len(gram)), np.array([0, len(gram)])
        order = self._fixed_order(y)
        if order is None:
            return Outputs(gram, rows, rows, y, ends)
        return Outputs(gram.take(order), order, rows, y[order], ends)

    def _fixed_order(self, labels: Array) -> Array | None:
        """An indefinite kernel has many stationary points. Sorted rows reach the same one, however they came."""
        if self.valid or self.kernel.domain != "vector" or self.model.sequential:
            return None
        return np.lexsort([labels, *self.items.T])

    def without_model(self, message: str) -> Fit:
        n = len(self.items)
        return Fit(
            *(self.items, self.targets, self.ids, self.kernel, self.model, self.classes, self.task),
            status="no-model",
            message=message,
            notable=True,
            compact_coef=np.zeros((n, 1)),
            compact_values=np.zeros((n, 1)),
            compact_bound=np.zeros((n, 1), bool),
            intercepts=np.zeros(1),
            norms=np.full(1, np.nan),
            flat=np.zeros(1, bool),
            valid_kernel=bool(self.valid),
            loss_weights=self.loss_weights,
        )

    def assemble(
        self,
        outputs: Outputs,
        solved: Mapping[int, Solution],
        rounds: Array | None = None,
        paused: object = None,
        batch: Solutions | None = None,
    ) -> Fit:
        """From the outputs that were `solved` one by one, and the `batch` that proved all the others.

        `paused` is the work that is left, if the solvers were interrupted.
        """
        solutions = [solved[index] for index in sorted(solved)]
        whole = Solutions.of(solutions) if batch is None else batch.with_replaced(solved)
        if not np.isfinite(whole.values).all():
            raise OverflowError
        status: Status = "optimal" if self.valid else "stationary"
        if any(solution.status != "optimal" for solution in solutions):
            status = "unconverged"
        proof: Proof = next((each.proof for each in solutions if each.proof != "gap"), "gap")  # the weakest
        gap, objective = float(whole.gaps.max()), float(whole.objectives.sum())
        flat = np.zeros(len(outputs), bool)
        flat[[index for index, solution in solved.items() if solution.flat]] = True
        routes = [solution.route for solution in solutions if solution.route]
        coef, message = outputs.table(whole.beta), self._remark(solutions, len(outputs))
        return Fit(
            *(self.items, self.targets, self.ids, self.kernel, self.model, self.classes, self.task),
            status=status,
            message=message or self._summary(status, coef),
            notable=bool(message),
            compact_coef=coef,
            compact_values=outputs.table(whole.values),
            compact_bound=outputs.table(whole.bound),
            intercepts=whole.intercepts,
            norms=np.sqrt(np.maximum(whole.norms_squared, 0.0)) if self.valid else np.full(len(outputs), np.nan),
            flat=flat,
            pairs=self.pairs,
            valid_kernel=bool(self.valid),
            gap=gap if self.valid and gap < np.inf else None,
            proof=proof if status == "optimal" else None,
            objective=objective if math.isfinite(objective) else None,
            solved_weights=_weights(outputs, solved, whole.beta),
            loss_weights=self.loss_weights,
            tabled=self.tabled,
            solver_routes=tuple(dict.fromkeys(routes if len(solved) == len(outputs) else ["batch", *routes])),
            rounds=np.zeros(1, np.intp) if rounds is None else rounds,
            interrupted=paused is not None,
            unfinished=[] if paused is None else [paused],
            posteriors=[solution.posterior for solution in solutions if solution.posterior],
        )

    def _remark(self, solutions: list[Solution], outputs: int) -> str:
        """The outputs that are not among the solutions have nothing to remark."""
        for solution in solutions:
            if solution.status != "optimal" and solution.message:
                return solution.message
        if not self.valid:
            return _UNCHECKED if self.valid is None else _INDEFINITE
        if flat := [solution for solution in solutions if solution.flat and solution.beta.any()]:
            which = f" for {len(flat):,} of the {outputs:,} pairs of classes" if outputs > 1 else ""
            if self.model.compares_means:
                return f"There is no boundary{which}: to this kernel, the two classes have the same mean. Try another."
            return _NO_SLOPE if self.task == "regression" else _NO_BOUNDARY.format(which)
        return solutions[0].message if sum(bool(solution.message) for solution in solutions) == outputs else ""

    def _summary(self, status: Status, coef: Array) -> str:
        if status == "unconverged":
            return "Still solving: this is not the final fit."
        if self.model.counts_mistakes:
            return f"Separated the classes after {counted(int(np.abs(coef).sum()), 'mistake')}."
        if self.model.compares_means:
            return "Found the means of the classes."
        if self.model.sparse:
            count = int(np.count_nonzero(any_in_row(coef != 0)))
            return f"Found the optimum, with {counted(count, 'support vector')}."
        return "Found the optimum."


@lru_cache(maxsize=8)
def _pairs_of(classes: int) -> Pairs:
    return tuple(combinations(range(classes), 2))


def _pairs_end_to_end(class_of: Array, classes: int) -> tuple[Array, Array, Array]:
    """The rows of each pair of classes in ascending order, their y, and where each pair ends."""
    runs, counts = classes_of_pairs(classes).ravel(), np.bincount(class_of, minlength=classes)
    lengths = counts[runs]
    edges = np.concatenate([[0], lengths.cumsum()])
    rows = np.arange(edges[-1]) + (counts.cumsum()[runs] - edges[1:]).repeat(
        lengths
    )  # among the points sorted by class
    y, ends = (np.arange(len(runs)) % 2 * 2.0 - 1).repeat(lengths), edges[::2].copy()
    if not np.count_nonzero(class_of[1:] < class_of[:-1]):
        return rows, y, ends
    rows = np.argsort(class_of, kind="stable")[rows]
    ascending = np.lexsort([rows, np.repeat(np.arange(len(ends) - 1), np.diff(ends))])
    return rows[ascending], y[ascending], ends


def _weights(outputs: Outputs, solved: Mapping[int, Solution], beta: Array) -> Array | None:
    """Where any solver kept w, or a batch worked on explicit features. The outputs that lack it get it from β."""
    features = outputs.gram.features
    kept = {index: solution.weights for index, solution in solved.items() if solution.weights is not None}
    if features is None or not (kept or len(outputs) > max(len(solved), 1)):
        return None
    weights = np.zeros((len(outputs), features.shape[1]))
    if len(kept) < len(outputs):
        used = np.flatnonzero(beta)
        np.add.at(weights, outputs.owners[used], beta[used, None] * features[outputs.rows[used]])
    for index, own in kept.items():
        weights[index] = own
    return weights.T
