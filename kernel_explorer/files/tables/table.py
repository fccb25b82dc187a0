"""A file's columns, before anyone has said which are features."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from kernel_explorer.basics import Array
from kernel_explorer.files.tables.numerals import canonical

Task = Literal["classification", "regression"]
Role = Literal["data", "row names", "split", "result", "empty"]
# What a file says of a column. An input is a number that is surely a feature, even if it is constant or counts up.
Declared = Literal["", "input", "number", "category", "date", "text", "identifier", "ignored"]

TARGET_NAMES = ("label", "class", "target", "y")
JOINER = "\0"  # a column's cells are kept as one string: millions of small ones would take ten times the memory


@dataclass(frozen=True, eq=False)
class Column:
    """Numeric columns have `values` (NaN where there is no number); text columns have `texts` (None if missing)."""

    name: str
    values: Array | None = None
    texts: Sequence[str | None] = ()
    typed: str | None = None  # the cells as they stand in the file, joined
    faults: tuple[int, ...] = ()  # the rows of a numeric column that hold something other than a number
    complaint: str = ""  # about the first fault; raised only when the column is used
    role: Role = "data"
    dated: bool = False  # `values` are days since 1970-01-01
    exact: bool = False  # as labels, the texts are taken letter for letter
    declared: Declared = ""

    @property
    def numeric(self) -> bool:
        return self.values is not None

    @property
    def missing(self) -> Array:
        if self.values is None:
            return np.array([text is None for text in self.texts], dtype=bool)
        missing = np.isnan(self.values)
        missing[list(self.faults)] = False
        return missing

    def shown(self, rows: int) -> list[str]:
        """The first cells, for a preview."""
        if self.typed is not None:
            return [cell.strip() for cell in self.typed.split(JOINER, rows)[:rows]]
        return [label or "" for label in self.labels(rows)]

    def labels(self, rows: int | None = None) -> list[str | None]:
        """The cells as text, with one spelling for each number."""
        if self.values is None:
            return list(self.texts[:rows])
        labels = [None if math.isnan(value) else canonical(value) for value in self.values.tolist()[:rows]]
        if self.faults and self.typed is not None:
            cells = self.typed.split(JOINER)
            for row in self.faults:
                if row < len(labels):
                    labels[row] = cells[row].strip()
        return labels


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    lines: Sequence[int]  # where each row starts in the file
    notes: tuple[str, ...] = ()
    has_header: bool = True
    sparse: bool = False  # LIBSVM: columns that it never mentions are zero
    declared: tuple[int, Task] | None = None  # the target, where the header marks it
    target: int | None = None  # where the file says which column that is
    encoding: str = ""  # in which the file's text was read; empty if it was not decoded

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def numeric(self) -> tuple[bool, ...]:
        return tuple(column.numeric for column in self.columns)

    @property
    def n_rows(self) -> int:
        return len(self.lines)

    def preview(self, rows: int) -> list[list[str]]:
        return [list(row) for row in zip(*(column.shown(rows) for column in self.columns), strict=True)]

    def having(self, role: Role) -> list[int]:
        return [i for i, column in enumerate(self.columns) if column.role == role]
