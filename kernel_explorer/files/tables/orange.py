"""Orange's tables: three header rows of names, types and flags, or one row of names such as cD#kind."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

from kernel_explorer import cancellation
from kernel_explorer.errors import InputError
from kernel_explorer.files.tables.declared import (
    date_column,
    exact_column,
    iso_days,
    number_column,
    undeclared_column,
    with_roles,
)
from kernel_explorer.files.tables.grid import gather
from kernel_explorer.files.tables.header import Row, filled_length
from kernel_explorer.files.tables.limits import check_shape
from kernel_explorer.files.tables.lines import Progress, lines_of, part_of
from kernel_explorer.files.tables.table import JOINER, Column, Table
from kernel_explorer.formatting import counted

HEADER_ROWS = 10  # enough to see the header and some data

_TYPES = {
    **dict.fromkeys(("c", "continuous", "n", "numeric"), "number"),
    **dict.fromkeys(("d", "discrete", "categorical"), "category"),
    **dict.fromkeys(("s", "string", "text"), "text"),
    **dict.fromkeys(("t", "time"), "date"),
    "": "",
}
_FLAGS = ("class", "meta", "ignore", "weight", "c", "m", "i", "w")
_MARKED = re.compile(r"([cmiw][CDST]?|[CDST][cmiw]?)#(\S.*)", re.DOTALL)
_MISSING = frozenset({"", "?", "~", ".", "NA", "nan"})
_SECONDS_A_DAY = 86_400


@dataclass(frozen=True)
class _Variable:
    name: str
    kind: str
    flags: frozenset[str] = frozenset()  # their first letters
    values: frozenset[str] = frozenset()  # of a category, where they are listed


def orange_separator(text: str) -> str | None:
    """What separates the cells, if the text starts with one of Orange's headers."""
    for separator in "\t,;":
        with suppress(csv.Error):
            if is_orange(
                list(islice(_rows(lines_of(text[:200_000]), separator, quotes=True, strict=False), HEADER_ROWS))
            ):
                return separator
    return None


def is_orange(head: Sequence[Row]) -> bool:
    return bool(head) and bool(_three_rows(head) or _one_row(head[0]))


def orange_text_table(text: str, separator: str, name: str, progress: Progress) -> Table:
    try:
        return orange_table(name, _rows(lines_of(text, part_of(progress, 0, 0.4)), separator, quotes=True), progress)
    except csv.Error:  # quotes that enclose no cell are part of the text
        try:
            return orange_table(name, _rows(lines_of(text), separator, quotes=False), progress)
        except csv.Error as error:
            raise InputError("A cell of the Orange table is too long.") from error


def orange_table(name: str, rows: Iterator[Row], progress: Progress) -> Table:
    head = list(islice(rows, HEADER_ROWS))
    typed_below = _three_rows(head)
    variables = typed_below or _one_row(head[0])
    if not variables:
        raise InputError("Line 1: a quote is out of place in the header.")
    check_shape(0, len(variables), head[0].line)
    lines, typed = gather(_fitted(chain(head[3 if typed_below else 1 :], rows), len(variables)), len(variables))
    if not lines:
        raise InputError("There are no rows of data below the header.")
    columns = []
    for i, (variable, cells) in enumerate(zip(variables, typed, strict=True)):
        cancellation.checkpoint()
        progress(0.9 + 0.1 * i / len(variables))
        columns.append(_column(variable, variable.name or f"column {i + 1}", cells, lines))
    outputs = [i for i, variable in enumerate(variables) if variable.flags == {"c"}]
    ignored = {i for i, variable in enumerate(variables) if variable.flags - {"c"}}
    if len(outputs) + len(ignored) == len(variables):  # a corpus: Orange keeps its texts among the metas
        ignored -= {i for i in ignored if variables[i].kind == "text" and variables[i].flags == {"m"}}
    return with_roles(Table(name, tuple(columns), lines), outputs, ignored)


def _rows(lines: Iterable[str], separator: str, quotes: bool, strict: bool = True) -> Iterator[Row]:
    reader = csv.reader(
        lines, delimiter=separator, strict=strict, quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    )
    line = 0
    for cells in reader:
        yield Row(line + 1, cells)
        line = reader.line_num


def _fitted(rows: Iterable[Row], width: int) -> Iterator[Row]:
    """Rows may leave out the empty cells at their end."""
    for line, cells in rows:
        if (length := filled_length(cells)) > width:
            raise InputError(f"Line {line} has {counted(length, 'value')}, but the header names {width} columns.")
        if length:
            yield Row(line, _padded(cells, width))


def _padded(cells: Sequence[str], width: int) -> list[str]:
    return [cell.strip() for cell in cells[:width]] + [""] * (width - len(cells))


def _words(cell: str) -> list[str]:
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) ", cell) if word]


def _three_rows(head: Sequence[Row]) -> list[_Variable]:
    width = max(filled_length(row.cells) for row in head[:3])
    if len(head) < 3 or filled_length(head[0].cells) < 2:
        return []
    names, types, flags, *data = (_padded(row.cells, width) for row in head)
    variables, telling = [], False
    for i, (name, kind, flagged) in enumerate(zip(names, types, flags, strict=True)):
        values, words = _words(kind), [word for word in _words(flagged) if "=" not in word[1:]]
        if (kind not in _TYPES and len(values) < 2) or not set(words) <= set(_FLAGS):
            return []
        # Single letters and phrases alone could be two rows of data.
        above_numbers = kind in ("c", "n") and any(re.fullmatch(r"[-+]?\.?\d[-+.\deE]*", row[i]) for row in data)
        telling |= above_numbers or kind in ("continuous", "discrete") or "class" in words
        listed = frozenset(() if kind in _TYPES else values)
        variables.append(_Variable(name, _TYPES.get(kind, "category"), frozenset(word[0] for word in words), listed))
    return variables if telling or (set(types) == {"d"} and not any(flags)) else []


def _one_row(row: Row) -> list[_Variable]:
    variables = []
    for cell in _padded(row.cells, filled_length(row.cells)):
        marks, name = match.groups() if (match := _MARKED.fullmatch(cell)) else ("", cell)
        kind = _TYPES["".join(filter(str.isupper, marks)).lower()]
        variables.append(_Variable(name, kind, frozenset(filter(str.islower, marks))))
    telling = any(each.flags for each in variables) or sum(bool(each.kind) for each in variables) > 1
    return variables if telling and len(variables) > 1 else []


def _days(cell: str) -> float:
    """A time is in ISO 8601, or is a number of seconds."""
    try:
        return iso_days(cell)
    except ValueError:
        if not re.fullmatch(r"-?\d{1,11}(\.\d*)?", cell):
            raise
        return float(cell) / _SECONDS_A_DAY


def _column(variable: _Variable, name: str, typed: str, lines: Sequence[int]) -> Column:
    if variable.kind == "number":
        return number_column(name, typed, lines, _MISSING)
    if variable.kind == "date":
        return date_column(name, typed, lines, _MISSING, _days)
    if variable.kind == "category":
        return exact_column(name, typed, _MISSING - variable.values, "category")
    if variable.kind == "text":
        return exact_column(name, typed, ("", "?"), "text")
    return undeclared_column(name, JOINER.join("" if cell == "~" else cell for cell in typed.split(JOINER)), lines)
