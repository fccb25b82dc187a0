"""Which of a table's first rows are titles, which is the header, and where the data starts."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal, NamedTuple

from kernel_explorer.errors import InputError
from kernel_explorer.files.tables.dates import looks_like_date
from kernel_explorer.files.tables.marking import marked_target
from kernel_explorer.files.tables.numerals import is_missing, looks_numeric
from kernel_explorer.formatting import counted

HEAD_ROWS = 100

Kind = Literal["number", "date", ""]

_TARGET_WORDS = ("label", "class", "target")
_TEXT_WORDS = {"text", "message", "sentence", "review", "tweet", "comment", "title", "name", "word", "sequence", "id"}
_TYPO = re.compile(r"\D?[-+]?\d*[.,]\d+\D?")
_UNIT = re.compile(
    r"[(\[].*[)\]]|:?-*:?|[µnmck]?[mgsl][²³23]?|%|°[CF]?|k?Hz|m?[VA]|[hk]?Pa|k?Wh?|min|h|years?|days?|units?|mph|ppm"
    r"|[a-zµ]{1,4}/[a-zA-Z]{1,3}[²³23]?|[kM]?[$€£¥₹]|USD|EUR|GBP|(?i:[ymd]{1,4}(?:[-./][ymd]{1,4})+)"
)


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    width: int
    shortest: int  # rows may leave out the empty columns at the end
    header: Row | None
    start: int  # the first row of data; rows before it, but for the header, are passed over


def is_comment(cells: Sequence[str]) -> bool:
    return cells[0].lstrip().startswith(("#", "%", "//", "```")) and not is_missing(cells[0].strip())


def kind_of(cell: str) -> Kind:
    """What the cell is meant as, if it is not text."""
    return "date" if looks_like_date(cell) else "number" if looks_numeric(cell) else ""


def filled_length(cells: Sequence[str]) -> int:
    return next((i + 1 for i in reversed(range(len(cells))) if cells[i].strip()), 0)


def find_layout(rows: Sequence[Row], ragged: bool) -> Layout:
    """`ragged` rows, as in a workbook, stop at their last value."""
    if declared := marked_target(rows[0].cells):
        return Layout(len(rows[0].cells), 0 if ragged else declared[0] + 1, rows[0], 1)
    return _Head(rows, ragged).layout()


class _Head:
    """The first rows, and what most of them look like."""

    def __init__(self, rows: Sequence[Row], ragged: bool) -> None:
        self.rows = [Row(row.line, [cell.strip() for cell in row.cells]) for row in rows]
        plain = [row.cells for row in self.rows if not is_comment(row.cells)] or [row.cells for row in self.rows]
        lengths = Counter(len(cells) for cells in reversed(plain) if len(cells) > 1)
        lengths = lengths or Counter([1])
        self.width = max(lengths) if ragged else lengths.most_common(1)[0][0]
        self.body = [self._padded(cells) for cells in plain if ragged or len(cells) == self.width]
        self.shortest = 0 if ragged else max(map(filled_length, self.body))
        columns = list(zip(*self.body, strict=True))
        self.used = sum(map(any, columns))
        self.kinds = [self._usual_kind(column) for column in columns]

    def layout(self) -> Layout:
        end = next((i for i, row in enumerate(self.rows) if self._is_plainly_data(row.cells)), len(self.rows) - 1)
        headers = {i: names for i in range(end + 1) if (names := self._as_names(self.rows[i].cells))}
        if not headers:
            start = next((i for i in range(end) if not self._is_title(self.rows[i].cells)), end)
            if start:
                self._refuse_near_header(self.rows[start - 1], self.rows[start])
            return Layout(self.width, self.shortest, None, start)
        at = max(headers, key=lambda i: (not self._is_units(headers[i]), sum(map(bool, headers[i])), i))
        start = at + 1
        if start < len(self.rows) and self._is_units(self.rows[start].cells):
            start += 1
        return Layout(self.width, self.shortest, Row(self.rows[at].line, headers[at]), start)

    @staticmethod
    def _usual_kind(column: Sequence[str]) -> Kind:
        present = [cell for cell in column if not is_missing(cell)]
        lower = present[len(present) // 2 :]  # below any titles
        kinds = Counter(map(kind_of, lower))
        kind: Kind = "date" if kinds["date"] > kinds["number"] else "number"
        return kind if lower and 2 * kinds[kind] >= len(lower) else ""

    def _padded(self, cells: list[str]) -> list[str]:
        return (cells + [""] * self.width)[: self.width]

    def _fits(self, cells: list[str]) -> bool:
        return len(cells) >= self.shortest and filled_length(cells) <= self.width

    def _values(self, cells: list[str]) -> int:
        """How many of the row's cells are the numbers or dates that their columns hold."""
        return sum(bool(kind) and kind_of(cell) == kind for cell, kind in zip(cells, self.kinds, strict=False))

    def _others(self, cells: list[str]) -> list[list[str]]:
        padded = self._padded(cells)
        return [other for other in self.body if other != padded]

    def _recurring(self, cells: list[str]) -> list[str]:
        """The row's text that other rows have in the same column, as labels do."""
        others = self._others(cells)
        return [
            cell
            for i, cell in enumerate(cells[: self.width])
            if cell and not self.kinds[i] and any(other[i].lower() == cell.lower() for other in others)
        ]

    def _is_plainly_data(self, cells: list[str]) -> bool:
        """Whether the search for a header ends with this row."""
        if not self._fits(cells) or is_comment(cells):
            return False
        if not any(self.kinds):
            return sum(map(bool, cells)) >= min(2, self.used)
        return self._values(cells) >= min(2, sum(map(bool, self.kinds)))

    def _as_names(self, cells: list[str]) -> list[str] | None:
        """The row as column names, if it can be a header."""
        if cells[0] == "#" and len(cells) == self.width + 1:
            cells = cells[1:]
        elif cells[0].startswith("# "):
            cells = [cells[0][2:], *cells[1:]]
        elif len(cells) == self.width - 1 and self._starts_with_row_numbers():
            cells = ["", *cells]  # R leaves out the name of its row numbers
        if not self._fits(cells) or sum(map(bool, cells)) < min(2, self.used):
            return None
        return self._padded(cells) if self._is_header(cells) else None

    def _is_header(self, cells: list[str]) -> bool:
        recurring = self._recurring(cells)
        if self._counts_columns(cells) or any(
            cell.lower() in _TARGET_WORDS and cell not in recurring for cell in cells
        ):
            return True
        if not any(self.kinds):
            return self._names_text(self._padded(cells))
        if self._values(cells):
            return False
        others = self._others(cells)
        words = [
            cell
            for i, (cell, kind) in enumerate(zip(cells, self.kinds, strict=False))
            if kind and not (is_missing(cell) or _TYPO.fullmatch(cell))
            if sum(other[i] == cell for other in others) < 2  # “more” in a column of 2, 4 and more is a value
        ]
        if len(words) != 1:
            return bool(words)
        # One word beside a label may be a typo. A name may be a label too, though, as “smoker” is.
        return recurring in ([], ["y"]) or (cells == self.rows[0].cells and len(words[0]) > 2 and words[0].isalpha())

    def _names_text(self, cells: list[str]) -> bool:
        """In a table of text alone each column has a vote: is this cell one of its values, or unlike them?"""
        others = self._others(cells)
        names = values = 0
        for i, cell in enumerate(cells):
            column = [other[i] for other in others if other[i]]
            if not cell or not column:
                continue
            words = median(len(text.split()) for text in column)
            if cell in column or cell == "?":
                values += 1
            elif cell.lower() in _TEXT_WORDS:
                names += 2
            elif len(set(column)) <= len(column) / 2:
                names += cell.lower() not in map(str.lower, column)
            elif words >= 3 and len(cell.split()) >= max(3, words / 2):
                values += 1
        filled = [cell for cell in cells if cell]
        values += len(filled) - len(set(filled))  # names differ from each other
        return names > values or not values

    def _counts_columns(self, cells: list[str]) -> bool:
        """0, 1, 2… that would be an odd row of data: the header of a data frame that has no names."""
        skip = int(not cells[0])
        if len(cells) < 2 or cells[skip:] != [str(i) for i in range(len(cells) - skip)]:
            return False
        others = self._others(cells)
        if skip or len(others) < 3:
            return bool(skip) and len(cells) > 2
        columns = list(zip(*others, strict=True))
        unlike = [not any(cell.lstrip("+-").isdigit() for cell in column) for column in columns]
        if len(cells) == 2:
            return any(unlike[i] and self.kinds[i] != "number" for i in range(len(columns)))
        labels = [len(set(column)) <= len(column) / 4 for column in columns]
        new_label = any(few and cell not in column for few, cell, column in zip(labels, cells, columns, strict=False))
        fractions = sum(2 * sum("." in cell or "," in cell for cell in column) > len(column) for column in columns)
        return unlike[0] or new_label or len(cells) > 4 or (labels[0] and fractions > 1) or not all(self.kinds)

    def _starts_with_row_numbers(self) -> bool:
        firsts = [cells[0] for cells in self.body]
        return all(map(str.isdigit, firsts)) and len(set(firsts)) == len(firsts) and (len(firsts) > 9 or "1" in firsts)

    def _is_units(self, cells: list[str]) -> bool:
        return all(map(_UNIT.fullmatch, cells)) and not (self._recurring(cells) or self._values(cells))

    def _is_title(self, cells: list[str]) -> bool:
        if is_comment(cells) and not (self._fits(cells) and self._recurring(cells)):
            return True
        full = self._fits(cells) and sum(map(bool, cells)) >= min(2, self.used)
        numbers = any(kind_of(cell) or _TYPO.fullmatch(cell) for cell in cells)
        return not (full or numbers or self._recurring(cells) or all(map(is_missing, cells)))

    def _refuse_near_header(self, row: Row, below: Row) -> None:
        """Names right above rows of another width suggest that the rows are split wrongly."""
        names = sum(map(bool, row.cells))
        if names > 1 and below.line == row.line + 1 and not is_comment(row.cells):
            raise InputError(
                f"Line {row.line} has {counted(names, 'column name')}, but line {below.line} has {self.width} values."
            )
