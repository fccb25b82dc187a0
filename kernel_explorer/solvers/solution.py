"""What a solver starts from, what it returns, and how it pauses."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Literal, TypeVar

from kernel_explorer.basics import Array

T = TypeVar("T")
Status = Literal["optimal", "stationary", "unconverged", "no-model"]

GAP = 1e-6  # the relative duality gap that `optimal` stands for, unless rounding alone leaves more
SLACK = 1e-9  # how far an optimality condition may be off, as a share of the range of f, on the same terms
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


@dataclass(frozen=True, eq=False)
class Guess:
    """The solution of a similar problem. It only ever affects the time taken."""

    beta: Array
    values: Array  # nan at points that are new, or have moved
    bound: Array


Snapshot = Callable[[], Solution]

# A solver is a generator. Between bounded pieces of work it yields a way to get its answer so far, starting before it
# has done any, and it returns the final one. Whoever drives it may stop at any yield, and carry on later.
Solving = Generator[Snapshot, None, Solution]


def pausing(work: Generator[None, None, T], snapshot: Snapshot) -> Generator[Snapshot, None, T]:
    """Run work that has no answer of its own to show, offering this snapshot whenever it pauses."""
    try:
        while True:
            next(work)
            yield snapshot
    except StopIteration as stop:
        return stop.value
