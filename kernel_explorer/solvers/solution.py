"""What a solver starts from, what it returns, and how it pauses."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint

T = TypeVar("T")
Status = Literal["optimal", "stationary", "unconverged", "no-model"]
Proof = Literal["gap", "conditions", "separation"]  # what shows a fit to be optimal

GAP = 1e-6  # the relative duality gap that `optimal` stands for
SLACK = 1e-9  # how far an optimality condition may be off, as a share of the range of f, unless by rounding alone
BLUR = 1e-2  # the share of the range of f past which rounding error would show in the picture

BLURRED = "Rounding error blurs this fit: regularise more, or standardise the features."
EXHAUSTED = "The solver stopped short of the optimum: regularise more, or use fewer points."


@dataclass(frozen=True, eq=False)
class Solution:
    """One function f = Σ βᵢ k(xᵢ, ·) + b, and what is known about it."""

    beta: Array
    intercept: float
    values: Array  # f at the training points
    norm_squared: float  # ‖w‖² = βᵀKβ
    status: Status = "unconverged"
    objective: float = float("nan")  # of the dual
    gap: float | None = None  # relative
    weights: Array | None = None  # w, where it is known more exactly than β can express it
    bound: Array | None = None  # which β sit at the far end of their box
    multipliers: tuple[float, ...] = ()  # of the equality constraints
    noise: float = 0.0  # the rounding error of f
    message: str = ""  # anything that the user should be told
    proof: Proof = "gap"  # of an optimal one
    flat: bool = False  # w = 0, so f is its intercept everywhere
    posterior: Any = None  # of a Gaussian process, where it was found on the way
    route: str = ""  # the name of the one that found it

    def changed(self, **changes: Any) -> "Solution":
        """As `dataclasses.replace`, which would take a tenth of the time of a small fit."""
        new = object.__new__(Solution)
        vars(new).update(vars(self), **changes)
        return new


class Solutions(NamedTuple):
    """Many solutions as arrays. The first three hold them end to end, and the others have an entry for each."""

    beta: Array
    values: Array
    bound: Array
    ends: Array  # solution i has the entries from `ends[i]` to `ends[i + 1]`
    intercepts: Array
    norms_squared: Array
    objectives: Array
    gaps: Array  # inf where there is none
    noises: Array
    proved: Array

    @classmethod
    def of(cls, solutions: Sequence[Solution]) -> "Solutions":
        entries = [(each.beta, each.values, _bound(each)) for each in solutions]
        beta, values, bound = entries[0] if len(entries) == 1 else map(np.concatenate, zip(*entries, strict=True))
        ends = np.array([0, *accumulate(len(each.beta) for each in solutions)])
        intercepts, norms_squared, objectives, gaps, noises, proved = np.array(list(map(_numbers, solutions))).T.copy()
        return cls(beta, values, bound, ends, intercepts, norms_squared, objectives, gaps, noises, proved != 0)

    def with_replaced(self, others: Mapping[int, Solution]) -> "Solutions":
        if not others:
            return self
        new = Solutions(*(each.copy() for each in self))
        for index, other in others.items():
            at = slice(self.ends[index], self.ends[index + 1])
            new.beta[at], new.values[at], new.bound[at] = other.beta, other.values, _bound(other)
            columns = new.intercepts, new.norms_squared, new.objectives, new.gaps, new.noises, new.proved
            for column, number in zip(columns, _numbers(other), strict=True):
                column[index] = number
        return new

    def one(self, index: int) -> Solution:
        at = slice(self.ends[index], self.ends[index + 1])
        return Solution(
            beta=self.beta[at],
            intercept=float(self.intercepts[index]),
            values=self.values[at],
            norm_squared=float(self.norms_squared[index]),
            status="optimal" if self.proved[index] else "unconverged",
            objective=float(self.objectives[index]),
            gap=float(self.gaps[index]),
            bound=self.bound[at],
            noise=float(self.noises[index]),
            route="batch",
        )


def _bound(solution: Solution) -> Array:
    return np.zeros(len(solution.beta), bool) if solution.bound is None else solution.bound


def _numbers(one: Solution) -> tuple[float, ...]:
    gap = np.inf if one.gap is None else one.gap
    return one.intercept, one.norm_squared, one.objective, gap, one.noise, one.status == "optimal"


def within_tolerances(worst: Any, gap: Any, unit: Any) -> Any:
    """For the worst violation of the optimality conditions, and the relative gap; or for arrays of them.

    `unit` is the height of the margin or threshold, or the range of f if that is smaller.
    """
    return (worst <= SLACK * unit) & (gap <= GAP)


def with_status(solution: Solution, blurred: bool) -> Solution:
    """The verdict on a solution that meets its optimality conditions.

    If its gap is still large, they hold to rounding error, and the gap is that error times C or divided by a tiny
    objective. None of it is a distance from the optimum.
    """
    by_gap = solution.gap is not None and solution.gap <= GAP
    if blurred:
        return solution.changed(status="unconverged", message=BLURRED, gap=solution.gap if by_gap else None)
    return (
        solution.changed(status="optimal")
        if by_gap
        else solution.changed(status="optimal", proof="conditions", gap=0.0)
    )


@dataclass(frozen=True, eq=False)
class WarmStart:
    """The solution of a similar problem. It only ever affects the time taken."""

    beta: Array
    values: Array  # nan at points that are new, or have moved
    bound: Array


Snapshot = Callable[[], Solution]

# A solver is a generator. Between bounded pieces of work it yields a way to get its answer so far, starting before it
# has done any, and it returns the final one. Whoever drives it may stop at any yield, and carry on later.
Solving = Generator[Snapshot, None, Solution]


def finished(work: Generator[object, None, T]) -> T:
    """The result of work that pauses, for a caller that does not."""
    try:
        while True:
            next(work)
            checkpoint()
    except StopIteration as stop:
        return stop.value


def given_up_once(condition: Callable[[], bool], solving: Solving) -> Generator[Snapshot, None, Solution | None]:
    """Run a solver, unless the condition holds at one of its pauses. Then the result is None."""
    try:
        while not condition():
            yield next(solving)
    except StopIteration as stop:
        return stop.value
    return None


def pausing(work: Generator[object, None, T], snapshot: Snapshot) -> Generator[Snapshot, None, T]:
    """Run work that has no answer of its own to show, offering this snapshot whenever it pauses."""
    try:
        while True:
            next(work)
            yield snapshot
    except StopIteration as stop:
        return stop.value
