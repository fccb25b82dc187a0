"""With an intercept, regression ignores the targets' common level. Taking it out first saves their digits."""

from dataclasses import replace

from kernel_explorer.arrays import Array
from kernel_explorer.solvers import Solution, WarmStart


def level(y: Array, intercept: bool) -> float:
    return float(y.min() + y.max()) / 2 if intercept else 0.0


def lowered(guess: WarmStart | None, amount: float) -> WarmStart | None:
    return guess and replace(guess, values=guess.values - amount)


def raised(solution: Solution, amount: float) -> Solution:
    return replace(solution, intercept=solution.intercept + amount, values=solution.values + amount)
