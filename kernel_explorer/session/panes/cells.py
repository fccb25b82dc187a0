"""The contents of a table, and how its cells are written."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dates import SECOND, date_text
from kernel_explorer.formatting import number

_LONGEST = 7  # characters of a float


@dataclass(frozen=True, eq=False)
class Cells:
    """Named columns of numbers or text. `rows` gives the order in which their entries are shown."""

    names: list[str] = field(default_factory=list)
    columns: list[Array] = field(default_factory=list)
    rows: Array = field(default_factory=lambda: np.zeros(0, int))
    dated: frozenset[int] = frozenset()  # the columns that hold dates
    editable: frozenset[int] = frozenset()

    def text(self, row: int, column: int, exact: bool = False) -> str:
        """`exact` gives every digit, for editing."""
        value = self.columns[column][self.rows[row]]
        if column in self.dated:
            return date_text(value, 0 if exact else SECOND / 2)
        if not isinstance(value, np.floating):
            return str(value)
        if np.isnan(value):
            return ""
        return repr(float(value)) if exact else _shortened(float(value))

    def alignment(self, row: int, column: int) -> Literal["left", "centre", "right"]:
        """A short word is centred, since it must stand clear of the number before it."""
        value = self.columns[column][self.rows[row]]
        if isinstance(value, np.str_) or column in self.dated:
            return "centre"
        return "right" if isinstance(value, np.number) else "left"

    def widest(self, column: int) -> str:
        """A text that the column must have room for. Floats get room for any, since they change with the fit."""
        values = self.columns[column]
        if column in self.dated:
            return max((date_text(days, SECOND / 2) for days in values[:100]), key=len, default="") + "0"
        if values.dtype == float:
            return "−0.".ljust(_LONGEST - 3, "0") + "e−0"
        if values.dtype == int:
            return str(len(values))
        return max((str(each)[:60] for each in values[:500]), key=len, default="")


def _shortened(value: float) -> str:
    """Four digits, or as many as its column has room for."""
    return next(text for digits in (4, 3, 2, 1) if len(text := number(value, digits)) <= _LONGEST or digits == 1)
