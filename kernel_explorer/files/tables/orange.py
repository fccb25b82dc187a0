"""Orange's tables: three header rows of names, types and flags, or one row of names such as cD#kind."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, dropwhile, islice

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
from kernel_explorer.files.tables.grid import filled_rows, fitted_rows, gather, grid_table, passed_notes
from kernel_explorer.files.tables.header import Row, filled_length, padded
from kernel_explorer.files.tables.limits import check_shape
from kernel_explorer.files.tables.lines import Progress
from kernel_explorer.files.tables.numerals import looks_numeric
from kernel_explorer.files.tables.table import JOINER, Column, Table

_HEAD_ROWS = 20  # enough to see the header and some data

_TYPES = {
    **dict.fromkeys(("c", "continuous", "n", "numeric"), "number"),
    **dict.fromkeys(("d", "discrete", "categorical"), "category"),
    **dict.fromkeys(("s", "string", "text", "basket"), "text"),
    **dict.fromkeys(("t", "time"), "date"),
    "": "",
}
_FLAGS = ("class", "meta", "ignore", "weight", "c", "m", "i", "w")
_MARKED = re.compile(r"([cmiw][CNDST]?|[CNDST][cmiw]?)#(\S.*)", re.DOTALL)
_MISSING = frozenset({"", "?", "~", ".", "NA", "nan"})
_SECONDS_A_DAY = 86_400


@dataclass(frozen=True)
class _Variable:
    name: str
    kind: str
    flags: frozenset[str] = frozenset()  # their first letters
    values: frozenset[str] = frozenset()  # of a category, where they are listed


def orange_or_plain_table(name: str, rows: Iterator[Row], progress: Progress, separator: str = "") -> Table:
    """Orange's header may stand below a title. A sheet has no `separator`."""
    first = list(islice(rows, _HEAD_ROWS))
    head = list(dropwhile(lambda row: sum(map(bool, row.cells)) < 2, first))
    typed_below = _three_rows(head) if len(head) >= 3 and separator != " " else []
    if not (variables := typed_below or (head and _one_row(head[0]))):
        return grid_table(name, chain(first, rows), progress, separator)
    check_shape(0, len(variables), head[0].line)
    passed = list(filled_rows(first[: -len(head)]))
    body = filled_rows(chain(head[3 if typed_below else 1 :], rows))
    lines, typed = gather(fitted_rows(body, len(variables), 0, passed), len(variables))
    if not lines:
        raise InputError("There are no rows of data below the header.")
    columns = []
    for i, (variable, cells) in enumerate(zip(variables, typed, strict=True)):
        cancellation.checkpoint()
        progress(i / len(variables))
        columns.append(_column(variable, variable.name or f"column {i + 1}", cells, lines))
    outputs = [i for i, variable in enumerate(variables) if variable.flags == {"c"}]
    texts = {i for i, variable in enumerate(variables) if variable.kind == "text" and variable.flags <= {"m"}}
    ignored = {i for i, variable in enumerate(variables) if variable.flags - {"c"}} | texts  # strings are always metas
    if len(variables) - len(ignored) <= max(1, len(outputs)):  # a corpus has nothing else to learn from
        ignored -= texts
    for i in [i for i, variable in enumerate(variables) if variable.flags == {"w"}][:1]:
        columns[i] = replace(columns[i], declared="weights")
        ignored.remove(i)
    return with_roles(Table(name, tuple(columns), lines, passed_notes(passed)), outputs, ignored)


def _words(cell: str) -> list[str]:
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) ", cell) if word]


def _three_rows(head: Sequence[Row]) -> list[_Variable]:
    """Single letters and phrases could be two rows of data, so some column must bear its type or its flag out."""
    width = max(filled_length(row.cells) for row in head[:3])
    names, types, flags, *data = (padded([cell.strip() for cell in row.cells], width) for row in head)
    variables, telling = [], set(types) == {"d"} and not any(flags)
    for i, (name, kind, flagged) in enumerate(zip(names, types, flags, strict=True)):
        flagged = flagged.replace("multiclass", "class").partition("-dc ")[0]  # as Orange 2 wrote them
        values, words = _words(kind), [word for word in _words(flagged) if "=" not in word[1:]]
        if (kind not in _TYPES and len(values) < 2) or not set(words) <= set(_FLAGS):
            return []
        listed, below = frozenset(() if kind in _TYPES else values), {row[i] for row in data} - _MISSING
        numbers = any(map(looks_numeric, below))
        if listed:
            telling |= bool(below) and below <= listed
        elif kind in ("c", "n"):
            telling |= numbers
        elif kind:
            telling |= len(kind) > 1 or not (numbers or all(flags))
        telling |= any(len(word) > 1 for word in words)
        variables.append(_Variable(name, _TYPES.get(kind, "category"), frozenset(word[0] for word in words), listed))
    return variables if telling else []


def _one_row(row: Row) -> list[_Variable]:
    variables = []
    for cell in map(str.strip, row.cells[: filled_length(row.cells)]):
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
    typed = JOINER.join(map(str.strip, typed.split(JOINER)))
    if variable.kind == "number":
        return number_column(name, typed, lines, _MISSING)
    if variable.kind == "date":
        return date_column(name, typed, lines, _MISSING, _days)
    if variable.kind == "category":
        return exact_column(name, typed, _MISSING - variable.values, "category")
    if variable.kind == "text":
        return exact_column(name, typed, ("", "?"), "text")
    return undeclared_column(name, JOINER.join("" if cell == "~" else cell for cell in typed.split(JOINER)), lines)
