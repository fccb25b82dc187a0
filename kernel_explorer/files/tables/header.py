"""Which of a table's first rows are titles, which is the header, and where the data starts."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal, NamedTuple

from kernel_explorer.errors import InputError
from kernel_explorer.files.tables.dates import looks_like_date
from kernel_explorer.files.tables.marking import marked_target
from kernel_explorer.files.tables.names import gives_a_role
from kernel_explorer.files.tables.numerals import is_missing, looks_numeric
from kernel_explorer.formatting import counted

HEAD_ROWS = 100
MOST_HEAD_ROWS = 1_000
_FEWEST_HEAD_ROWS = 16  # of a table so wide that they have the cells below
_HEAD_CELLS = 30_000

Kind = Literal["number", "date", ""]

_TARGET_WORDS = ("label", "class", "target")
_TEXT_WORDS = {"text", "message", "sentence", "review", "tweet", "comment", "title", "name", "word", "sequence", "id"}
_PLAIN = re.compile(r"-?[0-9]{1,3}(\.[0-9]{3,30})?")  # the usual cell of a wide table, and no date
_TYPO = re.compile(r"\D?[-+]?\d*[.,]\d+\D?")
_COMMENT_MARK = re.compile(r"[#%/]+[-=*]*")
_PROSE = re.compile(r"\w:( |$)|://|^# [A-Z][a-z]+( [a-z]{3,})+\.?$")  # “# Source: …”, or “# Two class problem”
_BRACKETED = re.compile(r"[(\[].*[)\]]")
_UNIT = re.compile(
    r"[(\[].*[)\]]|:?-*:?|[µnmck]?[mgsl][²³23]?|%|°[CF]?|k?Hz|m?[VA]|[hk]?Pa|k?Wh?|min|h|years?|days?|units?|mph"
    r"|pp[mb]v?|yrs?|sec|deg ?[CF]?|K"
    r"|[a-zµ]{1,4}/[a-zA-Z]{1,3}[²³23]?|[kM]?[$€£¥₹]|USD|EUR|GBP|(?i:[ymd]{1,4}(?:[-./][ymd]{1,4})+)"
)


class Row(NamedTuple):
    line: int
    cells: list[str]
    merged_up: bool = False  # a cell of a sheet reaches down into it from the row above
    banner: bool = False  # it is one text, merged across several columns of a sheet


@dataclass(frozen=True)
class Layout:
    width: int
    shortest: int  # rows may leave out the empty columns at the end
    header: Sequence[Row]  # the rows that name the columns
    start: int  # the first row of data; rows before it, but for the header, are passed over
    commented: bool = False  # the header is a comment


def is_comment(cells: Sequence[str]) -> bool:
    return cells[0].lstrip().startswith(("#", "%", "//", "```")) and not is_missing(cells[0].strip())


def first_rows(rows: Iterable[Row]) -> list[Row]:
    """Enough to judge the table by. Comments do not count, as there may be hundreds above it."""
    head, judged, cells = [], 0, 0
    for row in islice(rows, MOST_HEAD_ROWS):
        head.append(row)
        if not is_comment(row.cells):
            judged, cells = judged + 1, cells + len(row.cells)
        if judged == HEAD_ROWS or (judged >= _FEWEST_HEAD_ROWS and cells >= _HEAD_CELLS):
            break
    return head


def column_names(header: Sequence[Row]) -> list[str]:
    """Each column's cells from top to bottom. A heading also stands over the repeated names to its right.

    A name such as “split” or “date” stays alone, since more words would take its meaning away.
    """
    top, *rest = (row.cells for row in header)
    below = [[cell for cell in column if cell and not _BRACKETED.fullmatch(cell)] for column in zip(*rest, strict=True)]
    counts, names, heading = Counter(map(tuple, below)), [], ""
    for cell, parts in zip(top, below, strict=False):
        heading = heading if not cell and parts and counts[tuple(parts)] > 1 else cell
        alone = gives_a_role(cell) and top.count(cell) == 1 and counts[tuple(parts)] == 1
        names.append(cell if alone else " ".join(dict.fromkeys([heading, *parts])).strip())
    return names if rest else top


def kind_of(cell: str) -> Kind:
    """What the cell is meant as, if it is not text."""
    if _PLAIN.fullmatch(cell):
        return "number"
    if looks_like_date(cell):
        return "date"
    return "number" if looks_numeric(cell) else ""


def filled_length(cells: Sequence[str]) -> int:
    return next((i + 1 for i in reversed(range(len(cells))) if cells[i].strip()), 0)


def padded(cells: list[str], width: int) -> list[str]:
    return (cells + [""] * width)[:width]


def find_layout(source: Iterable[Row], separator: str) -> tuple[list[Row], Layout]:
    """The table's layout, and the rows read to find it. A sheet has no separator, and its rows may be ragged."""
    if not (rows := first_rows(source)):
        raise InputError("There is no data: every line is empty.")
    if declared := marked_target(rows[0].cells):
        return rows, Layout(len(rows[0].cells), declared[0] + 1 if separator else 0, rows[:1], 1)
    return rows, _Head(rows, separator).layout()


class _Head:
    """The first rows, and what most of them look like."""

    def __init__(self, rows: Sequence[Row], separator: str) -> None:
        ragged, self.spaced = not separator, separator == " "
        self.rows = [row._replace(cells=[cell.strip() for cell in row.cells]) for row in rows]
        plain = [row.cells for row in self.rows if not is_comment(row.cells)] or [row.cells for row in self.rows]
        lengths = Counter(len(cells) for cells in reversed(plain) if len(cells) > 1) or Counter([1])
        self.width = max(lengths) if ragged else max(lengths, key=lambda length: lengths[length])
        self.body = [padded(cells, self.width) for cells in plain if ragged or len(cells) == self.width]
        self.shortest = 0 if ragged else max(map(filled_length, self.body))
        columns = list(zip(*self.body, strict=True))
        self.used = sum(map(any, columns))
        self.counted = next(filter(str.isdigit, columns[0]), "") in ("0", "1")  # the first column may number the rows
        self.kinds = [self._usual_kind(column) for column in columns]

    def layout(self) -> Layout:
        end = next((i for i, row in enumerate(self.rows) if self._is_plainly_data(row.cells)), len(self.rows) - 1)
        remarks = [i for i in range(end + 1) if self._is_remark(i)]
        headers = {i: names for i in range(end + 1) if i not in remarks and (names := self._as_names(i))}
        if all(map(self._is_units, headers.values())):
            # A comment is a header only if it is the last to say anything but units.
            wordy = [i for i in remarks if not self._is_units(self._uncommented(i))]
            last = [i for i in wordy[-1:] if not _PROSE.search((" " if self.spaced else ",").join(self.rows[i].cells))]
            headers |= {i: names for i in last if (names := self._as_names(i))}
        if not headers:
            if start := next((i for i in range(end) if not self._is_title(self.rows[i].cells)), end):
                self._refuse_near_header(self.rows[start - 1], self.rows[start])
            return Layout(self.width, self.shortest, (), start)
        at = max(headers, key=lambda i: (not self._is_units(headers[i]), len(set(headers[i]) - {""}), i))
        header, start = [Row(self.rows[at].line, headers[at])], at + 1
        while start < len(self.rows) and self._continues_header(start):
            line, cells = self.rows[start].line, self.rows[start].cells
            if not (is_comment(cells) or self._is_units(cells) or (self.spaced and len(cells) != self.width)):
                header.append(Row(line, padded(cells, self.width)))
            start += 1
        while at and (self.rows[at].merged_up or self._heads(self.rows[at - 1], header)):
            at -= 1
            header.insert(0, Row(self.rows[at].line, padded(self.rows[at].cells, self.width)))
        return Layout(self.width, self.shortest, header, start, commented=at in remarks)

    def _continues_header(self, index: int) -> bool:
        """Whether a row below the names has units, or words above columns of numbers, and nothing that is data."""
        cells = self.rows[index].cells
        if self.rows[index].merged_up:
            return True
        if filled_length(cells) > self.width or self._values(cells):
            return False
        if filled_length(cells) == 1 and not self._is_units(cells):  # the title of a section
            return False
        above = padded(self.rows[index - 1].cells, self.width)  # a cell that is merged with the one above repeats it
        new = [cell if cell != other else "" for cell, other in zip(cells, above, strict=False)]
        return self._is_units(cells) or (bool(self._words(cells)) and not set(new) & set(self._recurring(cells)))

    def _heads(self, row: Row, header: Sequence[Row]) -> bool:
        """Whether the row right above the header belongs to it: it tells the names apart, or names each column too."""
        cells, names = row.cells, column_names(header)
        adjacent = row.line + "".join(cells).count("\n") + 1 == header[0].line
        if not adjacent or is_comment(cells) or not self._fits(cells) or len(set(cells) - {""}) < 2:
            return False
        distinct = len(set(names) - {""})
        if not names[0] and self.counted:  # a column of row numbers needs no name
            distinct += 1
        if distinct < self.used:
            return True
        title = self.spaced or any(len(cell.split()) > 2 or ":" in cell or kind_of(cell) for cell in cells)
        return len(set(cells) - {""}) >= self.used and not title

    @staticmethod
    def _usual_kind(column: Sequence[str]) -> Kind:
        present = [cell for cell in column if not is_missing(cell)]
        lower = present[len(present) // 2 :]  # below any titles
        kinds = Counter(map(kind_of, lower))
        kind: Kind = "date" if kinds["date"] > kinds["number"] else "number"
        return kind if lower and 2 * kinds[kind] >= len(lower) else ""

    def _fits(self, cells: list[str]) -> bool:
        return len(cells) >= self.shortest and filled_length(cells) <= self.width

    def _values(self, cells: list[str]) -> int:
        """How many of the row's cells are the numbers or dates that their columns hold."""
        return sum(bool(kind) and kind_of(cell) == kind for cell, kind in zip(cells, self.kinds, strict=False))

    def _others(self, cells: list[str]) -> list[list[str]]:
        own = padded(cells, self.width)
        return [other for other in self.body if other != own]

    def _words(self, cells: list[str]) -> list[str]:
        """The row's words above columns of numbers or dates. “more” in a column of 2, 4 and more is a value."""
        others = self._others(cells)
        typed = [(i, cell) for i, cell in enumerate(cells[: self.width]) if self.kinds[i] and not is_missing(cell)]
        return [cell for i, cell in typed if not _TYPO.fullmatch(cell) and sum(row[i] == cell for row in others) < 2]

    def _recurring(self, cells: list[str]) -> list[str]:
        """The row's text that other rows have in the same column, as labels do."""
        others = self._others(cells)
        texts = [(i, cell) for i, cell in enumerate(cells[: self.width]) if cell and not self.kinds[i]]
        return [cell for i, cell in texts if any(other[i].lower() == cell.lower() for other in others)]

    def _is_plainly_data(self, cells: list[str]) -> bool:
        """Whether the search for a header ends with this row."""
        if not self._fits(cells) or is_comment(cells):
            return False
        if not any(self.kinds):
            return sum(map(bool, cells)) >= min(2, self.used)
        return self._values(cells) >= min(2, sum(map(bool, self.kinds)))

    def _is_remark(self, index: int) -> bool:
        """Names such as #, #days and %fat only look like the start of a comment."""
        cells = self.rows[index].cells
        return is_comment(cells) and (self.spaced or " " in cells[0] or self._uncommented(index) != cells)

    def _uncommented(self, index: int) -> list[str]:
        """The row without the mark that opens a comment. A lone # may also be the name of the first column."""
        first, *rest = cells = self.rows[index].cells
        if not _COMMENT_MARK.fullmatch(first):
            return [first.removeprefix("#" if self.spaced else "# "), *rest]
        in_comments = self.spaced or (index > 0 and is_comment(self.rows[index - 1].cells))
        is_name = 1 < len(cells) <= self.width and (not in_comments or self.counted)
        return cells if is_name else rest

    def _as_names(self, index: int) -> list[str] | None:
        """The row as column names, if it can be a header."""
        cells = self._uncommented(index)
        if len(cells) == self.width - 1 and not is_comment(self.rows[index].cells) and self._starts_with_row_names():
            cells = ["", *cells]  # R leaves out the name of its row numbers or names
        if not self._fits(cells) or sum(map(bool, cells)) < min(2, self.used):
            return None
        return padded(cells, self.width) if self._is_header(cells) else None

    def _is_header(self, cells: list[str]) -> bool:
        recurring = self._recurring(cells)
        if self._counts_columns(cells) or any(cell.lower() in _TARGET_WORDS for cell in set(cells) - set(recurring)):
            return True
        if not any(self.kinds):
            return self._names_text(padded(cells, self.width))
        if self._values(cells):
            return False
        if len(words := self._words(cells)) != 1:
            return bool(words)
        # One word beside a label may be a typo. A name may be a label too, though, as “smoker” is.
        return recurring in ([], ["y"]) or (cells == self.rows[0].cells and len(words[0]) > 2 and words[0].isalpha())

    def _names_text(self, cells: list[str]) -> bool:
        """In a table of text alone each column has a vote: is this cell one of its values, or unlike them?"""
        filled = [cell for cell in cells if cell]
        names, values = 0, len(filled) - len(set(filled))  # names differ from each other
        for cell, below in zip(cells, zip(*self._others(cells), strict=True), strict=False):
            if not (cell and (column := [text for text in below if text])):
                continue
            if cell in column or cell == "?":
                values += 1
            elif cell.lower() in _TEXT_WORDS:
                names += 2
            elif len(set(column)) <= len(column) / 2:
                if cell.lower() not in map(str.lower, column):
                    names += 1
            elif len(cell.split()) >= 3:  # a sentence
                values += 1
        return names > values or not values

    def _counts_columns(self, cells: list[str]) -> bool:
        """0, 1, 2… that would be an odd row of data: the header of a data frame that has no names."""
        skip = 0 if cells[0] else 1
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

    def _starts_with_row_names(self) -> bool:
        firsts = [cells[0] for cells in self.body]
        numbers = all(map(str.isdigit, firsts)) and (len(firsts) > 9 or "1" in firsts)
        words = len(firsts) > 9 and self.width > 2 and not any(map(kind_of, firsts))
        return len(set(firsts)) == len(firsts) and (numbers or words)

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
