"""A rough optimum for a narrow kernel, from which `guessing` can tell the roles of the variables.

With a narrow kernel most variables are free, and each has few neighbours. SMO then needs thousands of steps. A step up
the gradient costs NumPy hardly more than one of those, and moves every variable. The steps gather speed, as in Beck and
Teboulle's FISTA, and lose it whenever they overshoot.
"""

from collections.abc import Generator

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.solvers.program import Subproblem

_NARROW = 45  # neighbourhoods. With fewer, few variables are free, and the gradient is a poor guide.
_BETWEEN_PAUSES = 50  # steps
_TRIALS = 50  # for b


class Ascent:
    """It leaves the block as it is. `x` keeps the block's total only roughly."""

    def __init__(self, block: Subproblem, rates: Array) -> None:
        self.block, self.rates = block, rates
        self.targets = block.residuals + block.matrix @ block.x
        self.total, self.b = float(block.x.sum()), 0.0
        self.x = self.ahead = block.x
        self.run = 0  # steps since the last overshoot

    @staticmethod
    def if_suited(block: Subproblem) -> "Ascent | None":
        if len(block.weights) or block.group_count > 1 or len(block.x) < 2 * _NARROW:
            return None
        rates = 1 / np.abs(block.matrix).sum(axis=1)  # at which no step can lose, by Gershgorin's theorem
        return Ascent(block, rates) if _NARROW < rates @ block.matrix.diagonal() < np.inf else None

    def residuals(self, x: Array) -> Array:
        return np.asarray(self.targets - self.block.matrix @ x)

    def take_steps(self, count: int) -> Generator[None, None, None]:
        for taken in range(1, count + 1):
            new = self._feasible(self.ahead + self.rates * self.residuals(self.ahead))
            change = new - self.x
            self.run = 0 if ((self.ahead - new) / self.rates) @ change > 0 else self.run + 1
            self.x, self.ahead = new, new + self.run / (self.run + 3) * change
            if taken % _BETWEEN_PAUSES == 0:
                jit.spend(_BETWEEN_PAUSES * (45_000 + 0.2 * self.block.matrix.size))
                yield

    def _feasible(self, wanted: Array) -> Array:
        """The nearest x in the box that keeps the total. Newton's method finds its b, or else bisection."""
        lower, upper, rates = self.block.lower, self.block.upper, self.rates
        low, high = -np.inf, np.inf
        for trial in range(_TRIALS):
            moved = wanted - self.b * rates
            x = np.minimum(np.maximum(moved, lower), upper)
            excess = float(x.sum()) - self.total if self.block.group_count else 0.0
            if abs(excess) <= 1e-7 * float(np.abs(x).sum()):
                break
            low, high = (self.b, high) if excess > 0 else (low, self.b)
            slope = float(rates @ (x == moved)) or float(rates.sum()) / 4**trial
            self.b += excess / slope
            if not low < self.b < high:
                self.b = (low + high) / 2
        return x
