"""Columns that are neither features nor targets unless the user asks: row numbers, a split, exported results."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from kernel_explorer import pace
from kernel_explorer.basics import MAX_CLASSES
from kernel_explorer.files.tables.labels import usual_spellings
from kernel_explorer.files.tables.table import Column, Role, Table
from kernel_explorer.files.tables.wording import listed, quoted

_IDENTIFIER = re.compile(r"(?i:(.*[ _.-])?id|index|idx|row[ _.]?(names?|number|no)?|#|unnamed: 0|\.\.\.1)|.*[a-z]I[dD]")
_COUNTER = re.compile(r"(?i:(no|nr|num|obs)\.?|n°|№|number|observation|sample|case|serial)")
_RESULT = re.compile(r"(alpha|f|role)(: .*)?", re.DOTALL)
_SURELY_COUNTING = 10  # with no header to go by, fewer consecutive numbers than this may be a feature

_NOTES: dict[Role, str] = {
    "row names": "Not used, as it only numbers or names the rows: {}.",
    "split": "Rows that say “test” under {} are held out as test points.",
    "result": "Not used, as they are the results of an earlier fit: {}.",
    "empty": "Not used, for lack of any values: {}.",
}


def finished(table: Table) -> Table:
    """The table with roles, unique names, and notes on both."""
    results = _first_result(table)
    columns = [
        replace(column, name=name, role=_role(table, i, results))
        for i, (column, name) in enumerate(zip(table.columns, _unique(table.names), strict=True))
    ]
    done = replace(table, columns=tuple(columns))
    return replace(done, notes=(*table.notes, *_notes(done, table.names)))


def _unique(names: Sequence[str]) -> Iterator[str]:
    taken, copies = set(names), dict.fromkeys(names, 0)
    for name in names:
        copies[name] += 1
        if copies[name] == 1:
            yield name
            continue
        while (renamed := f"{name} ({copies[name]})") in taken:
            copies[name] += 1
        yield renamed


def _first_result(table: Table) -> int:
    """Where the closing run of alpha, f and role starts. One such name alone is an ordinary column."""
    if table.declared:
        return table.declared[0] + 1
    names = table.names
    start = len(names)
    while start > 2 and _RESULT.fullmatch(names[start - 1]):
        start -= 1
    return start if len(set(names[start:])) > 1 else len(names)


def _role(table: Table, i: int, results: int) -> Role:
    pace.checkpoint()
    column = table.columns[i]
    if table.declared and i < results:
        return "data"
    if column.name.lower() == "split" and {str(text).lower() for text in column.texts} in (
        {"train", "test"},
        {"train"},
        {"test"},
    ):
        return "split"
    if i >= results:
        return "result"
    if column.missing.all():
        return "empty"
    return "row names" if len(table.columns) > 2 and _names_rows(table, column, i == 0) else "data"


def _names_rows(table: Table, column: Column, first: bool) -> bool:
    unnamed = first and column.name == "column 1"
    identifier = bool(_IDENTIFIER.fullmatch(column.name)) or (unnamed and table.has_header)
    if column.values is None:
        return identifier and len(set(column.texts)) == table.n_rows
    if not (identifier or unnamed or _COUNTER.fullmatch(column.name)):
        return False
    values = column.values
    if (values != np.round(values)).any():
        return False
    if identifier:
        return unnamed or len(np.unique(values)) == table.n_rows
    counts = values[0] in (0, 1) and bool((np.diff(values) == 1).all())
    return counts and (table.n_rows >= _SURELY_COUNTING or not unnamed)


def _notes(table: Table, original: Sequence[str]) -> Iterator[str]:
    names = table.names
    if renamed := [new for new, old in zip(names, original, strict=True) if new != old]:
        yield f"Columns that repeat a name were renamed: {listed(renamed)}."
    for role, note in _NOTES.items():
        if columns := table.having(role):
            yield note.format(listed([names[i] for i in columns]))
    texts = [table.columns[i] for i in table.having("data") if not table.columns[i].numeric]
    if len(texts) > 1 and any(table.numeric):
        yield f"These columns hold text, so they cannot be coordinates: {listed([column.name for column in texts])}."
    for column in () if table.declared else texts:
        pace.checkpoint()
        if len(set(column.texts)) <= 10 * MAX_CLASSES:
            merged = [
                f"{quoted(odd)} as {quoted(to)}" for odd, to in usual_spellings(column.texts).items() if odd != to
            ]
            if merged:
                yield f"As labels, column {quoted(column.name)} counts {', '.join(merged)}."
