"""The contents of a table, and how its cells are written."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.datasets.dates import SECOND, date_text
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.items import draw_point
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.formatting import number

REFRESH_SECONDS = 0.12  # during a drag, so that a table takes few of the canvas's frames
_LONGEST = 7  # characters of a float


@dataclass(frozen=True, eq=False)
class Cells:
    """Named columns of numbers or text. `rows` gives the order in which their entries are shown."""

    names: list[str] = field(default_factory=list)
    columns: list[Array] = field(default_factory=list)
    rows: Array = field(default_factory=lambda: np.zeros(0, int))
    dated: frozenset[int] = frozenset()  # the columns that hold dates
    editable: frozenset[int] = frozenset()
    pictured: Dataset | None = None  # the points whose pictures go in the first column

    def draw_picture(self, row: int, ink: Ink, rect: Rect) -> None:
        assert self.pictured
        draw_point(ink, rect, self.pictured, self.rows[row])

    def text(self, row: int, column: int, exact: bool = False) -> str:
        """`exact` gives every digit, for editing."""
        value = self.columns[column][self.rows[row]]
        if column in self.dated:
            return date_text(value, 0 if exact else SECOND / 2)
        if not isinstance(value, np.floating):
            return str(value)
        if np.isnan(value):
            return ""
        if exact:
            return repr(float(value))
        if column not in self._decimals:
            self._decimals[column] = _decimals_of(self.columns[column])
        decimals = self._decimals[column]
        if decimals is None or (value and not round(value, decimals)):  # a tiny α must not read as 0
            return _shortened(float(value))
        return f"{value:z.{decimals}f}".replace("-", "−")

    @cached_property
    def _decimals(self) -> dict[int, int | None]:
        """Of the columns that have been shown so far, which may be a few of thousands."""
        return {}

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


def _decimals_of(column: Array) -> int | None:
    """The same for a whole column, so that its points line up. None where its numbers are very large or small."""
    values = column[np.isfinite(column)]
    largest = float(np.abs(values).max(initial=0))
    if largest and not 0.1 <= largest < 1e5:
        return None
    most = min(3, _LONGEST - 2 - len(str(round(largest))))
    return next((count for count in range(most) if (values.round(count) == values).all()), most)


def _shortened(value: float) -> str:
    """Four digits, or as many as its column has room for."""
    return next(text for digits in (4, 3, 2, 1) if len(text := number(value, digits)) <= _LONGEST or digits == 1)
