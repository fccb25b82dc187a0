"""A k(x, z) that the user types."""

import html
from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import number
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.fast.accelerator import Accelerator
from kernel_explorer.kernels.fast.stepwise import FastTyped
from kernel_explorer.kernels.language.formula import formula_of_pair
from kernel_explorer.kernels.language.parser import FormulaError, require_text
from kernel_explorer.kernels.language.printing import pretty

_CHECKED_PAIRS = 40_000


@dataclass(frozen=True)
class Custom(Kernel):
    """k(x, z) is the formula in `text`, which must be symmetric. Whether it is a true kernel is judged on the data.

    >>> Custom("1 / (1 + dist(x, z))")(np.array([[0.0, 0.0]]), np.array([[0.0, 3.0]]))
    array([[0.25]])
    """

    title = "Typed formula"

    text: str = "exp(-dist(x, z))"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_text(self.text)
        formula = formula_of_pair(self.text)
        dimension = 1 if formula.scalar else max(3, formula.highest)
        if formula.highest > dimension:
            raise FormulaError("The formula uses whole points as numbers, and also their coordinates: choose one.")
        signed = np.random.RandomState(0).uniform(-1, 1, (8, dimension))
        for probes in signed, np.abs(signed), 10 * signed:  # roots and logarithms need the positive ones
            values = formula(probes, probes)
            if problem := _asymmetry(values, values.T):
                raise FormulaError(problem)

    def evaluate(self, a: Array, b: Array) -> Array:
        return formula_of_pair(self.text)(a, b)

    def accelerator(self) -> Accelerator:
        return FastTyped(formula_of_pair(self.text))

    def formula(self) -> str:
        return html.escape(pretty(self.text))

    def adapted(self, items: Array) -> Kernel:
        """Checks every pair of a small data set; of a large one, every point against a sample."""
        super().adapted(items)
        if len(items):
            count = min(len(items), max(8, _CHECKED_PAIRS // len(items)))
            sample = items[np.linspace(0, len(items) - 1, count).round().astype(int)]
            values = self(items, sample)
            if not np.isfinite(values).all():
                raise InputError(
                    "The formula is not a finite number for some of these points: look for a division by zero, "
                    "an overflow, or a root or logarithm of a negative number."
                )
            if problem := _asymmetry(values, values.T if count == len(items) else self(sample, items).T):
                raise InputError(problem)
        return self


def _asymmetry(values: Array, swapped: Array) -> str:
    """A sentence about the first pair on which k(x, z) and k(z, x) differ by more than rounding, if there is one."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    typical = float(np.median(sizes[:: 1 + len(sizes) // 1000])) if len(sizes) else 0.0
    with np.errstate(all="ignore"):
        tolerance = 1e-9 * (typical + np.minimum(np.abs(values), np.abs(swapped)))
        differs = (np.abs(values - swapped) > tolerance) | (np.isnan(values) != np.isnan(swapped))
    if not differs.any():
        return ""
    one, other = (number(each[differs][0], 10) for each in (values, swapped))
    return f"A kernel must be symmetric, but for one pair of points k(x, z) = {one} and k(z, x) = {other}."
