"""A file's columns, before anyone has said which are features."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.datasets.pixels import PixelShape
from kernel_explorer.errors import MAX_CLASSES
from kernel_explorer.files.tables.numerals import canonical

Kind = Literal["number", "category", "date", "text", "identifier", "constant"]
# What a file says of a column. An input is a number that is surely a feature, even if it is constant or counts up.
Declared = Literal["", "input", "number", "category", "date", "text", "identifier", "names", "weights", "ignored"]

HOLDS_WEIGHTS = "it holds the weights of the points"  # as a column's `aside`
NO_INPUT = "the file says that it is not an input"
_HEAD = 40  # rows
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
    dated: bool = False  # `values` are days since 1970-01-01
    exact: bool = False  # as labels, the texts are taken letter for letter
    name_parts: tuple[str, ...] = ()  # its cells in a header of several rows
    declared: Declared = ""
    kind: Kind = "number"
    why: str = "it holds numbers"  # the reason for its kind
    aside: str = ""  # why it is neither a feature nor the target unless the user asks

    @property
    def numeric(self) -> bool:
        return self.values is not None

    @property
    def missing(self) -> Array:
        if self.values is None:
            return self._missing_texts
        missing = np.isnan(self.values)
        missing[list(self.faults)] = False
        return missing

    @cached_property
    def _missing_texts(self) -> Array:
        return np.array([text is None for text in self.texts], dtype=bool)

    @cached_property
    def present(self) -> int:
        return int((~self.missing).sum())

    @property
    def distinct_values(self) -> Array:
        """The different values of a numeric column, ascending."""
        assert self.values is not None
        return np.unique(self.values[~np.isnan(self.values)])

    @cached_property
    def distinct(self) -> int:
        return len(self.distinct_values) if self.numeric and not self.faults else len(set(self.labels()) - {None})

    @cached_property
    def has_few_values(self) -> bool:
        """No more than there can be classes. The first rows usually settle it."""
        head = set(self.labels(_HEAD)) - {None}
        return len(head) <= MAX_CLASSES and self.distinct <= MAX_CLASSES

    @property
    def is_constant(self) -> bool:
        return len(set(self.labels(4)) - {None}) <= 1 and self.distinct <= 1

    @cached_property
    def is_whole(self) -> bool:
        values = self.values
        return values is not None and not any(
            (np.abs(part - np.round(part)) > 0).any() for part in (values[:_HEAD], values)
        )

    @property
    def is_mostly_empty(self) -> bool:
        return 2 * self.present < len(self.texts if self.values is None else self.values)

    @property
    def is_messy(self) -> bool:
        """Whether too many of its cells are not numbers for them to be slips."""
        return len(self.faults) > 1 and len(self.faults) > self.present / 50

    @property
    def is_split(self) -> bool:
        sides = {str(text).lower() for text in self.texts} if self.name.lower() == "split" else set()
        return bool(sides) and sides <= {"train", "test"}

    def shown(self, rows: int) -> list[str]:
        """The first cells, for a preview."""
        if self.typed is not None:
            return [cell.strip() for cell in self.typed.split(JOINER, rows)[:rows]]
        return [label or "" for label in self.labels(rows)]

    def labels(self, rows: int | None = None) -> list[str | None]:
        """The cells as text, with one spelling for each number."""
        if self.values is None:
            return list(self.texts[:rows])
        labels = [None if math.isnan(value) else canonical(value) for value in self.values[:rows].tolist()]
        if self.faults and self.typed is not None:
            cells = self.typed.split(JOINER)
            for row in self.faults:
                if row < len(labels):
                    labels[row] = cells[row].strip()
        return labels


class Pixels(NamedTuple):
    """The columns that make up each row's picture."""

    shape: PixelShape
    columns: range
    known: Literal["stated", "given", "named", "alike"]  # by the file, by the user, from the names, or from the values


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    lines: Sequence[int]  # where each row starts in the file
    notes: tuple[str, ...] = ()
    has_header: bool = True
    sparse: bool = False  # LIBSVM: columns that it never mentions are zero
    target: int | None = None  # where the file says which column that is
    decimal_commas: bool = False  # some cell proves that they are used
    encoding: str = ""  # in which the file's text was read; empty if it was not decoded
    exported: bool = False  # its target is marked, so nothing about it is guessed
    pixels: Pixels | None = None
    from_images: bool = False  # its pixels are greys from 0 to 1, and could be read again at another size

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached_property
    def places(self) -> dict[str, int]:
        return {name: i for i, name in reversed(list(enumerate(self.names)))}

    @property
    def pixel_columns(self) -> range:
        return self.pixels.columns if self.pixels else range(0)

    @cached_property
    def numeric(self) -> tuple[bool, ...]:
        return tuple(column.numeric for column in self.columns)

    @property
    def n_rows(self) -> int:
        return len(self.lines)

    def preview(self, rows: int) -> list[list[str]]:
        return [list(row) for row in zip(*(column.shown(rows) for column in self.columns), strict=True)]

    def with_column(self, index: int, column: Column) -> "Table":
        return replace(self, columns=(*self.columns[:index], column, *self.columns[index + 1 :]))
