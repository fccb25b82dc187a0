"""What every model offers. Each one finds a function f = Σ βᵢ k(xᵢ, ·) + b, and they differ only in the loss."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from kernel_explorer.basics import Array
from kernel_explorer.parameters import LogRange, Parameterised, parameter
from kernel_explorer.solvers import Gram, Guess, Solution, Solving

Task = Literal["classification", "regression", "novelty"]


class NoModel(Exception):
    """The data allow no such model. The message says why, and what to do."""


@dataclass(frozen=True)
class Model(Parameterised):
    title: ClassVar[str]  # as the drop-down shows it
    help: ClassVar[str]
    tasks: ClassVar[tuple[Task, ...]] = ("classification",)
    has_margins: ClassVar[bool] = False  # f = ±1 are margins
    sparse: ClassVar[bool] = False  # has support vectors worth ringing
    probabilistic: ClassVar[bool] = False  # f is the log-odds
    sequential: ClassVar[bool] = False  # learns point by point, so the order of the points matters

    def loss(self, f: Array, y: Array) -> Array:
        """What each point costs. y is ±1, or the target."""
        raise NotImplementedError

    def objective(self, f: Array, y: Array, norm_squared: float) -> float:
        """What the model minimises, given f at the training points and ‖w‖²."""
        raise NotImplementedError

    def solve(self, gram: Gram, y: Array, guess: Guess | None) -> Solving:
        raise NotImplementedError

    def interpret(self, solution: Solution, gram: Gram, y: Array) -> Solution:
        """The solver's answer, finished or not, in this model's terms. May raise NoModel."""
        return solution


def intercept_switch() -> bool:
    return parameter(True, symbol="Intercept", help="Learn an offset b. Without it, b is fixed at 0.")


def penalty_slider() -> float:
    return parameter(1.0, symbol="λ", slider=LogRange(1e-6, 1e4), help="Higher λ gives a smoother, flatter fit.")
