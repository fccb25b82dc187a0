"""The first step in choosing columns: what kind of thing each one holds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from kernel_explorer import cancellation
from kernel_explorer.arrays import Array
from kernel_explorer.files.tables import names
from kernel_explorer.files.tables.marking import WEIGHTS
from kernel_explorer.files.tables.table import HOLDS_WEIGHTS, Column, Kind, Table
from kernel_explorer.files.tables.wording import listed

_RESULT = re.compile(r"(alpha|f|role)(: .*)?", re.DOTALL)
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")  # scripts without spaces
_ROWS_TO_COUNT = 10  # in fewer rows, 1, 2, 3… with no name may well be a feature
_ROWS_TO_JUDGE = 20  # and in fewer than these, so may any other run of different whole numbers


def finished(table: Table) -> Table:
    """The table with a unique name and a kind for each column."""
    unique = list(_unique(table.names))
    renamed = [new for new, old in zip(unique, table.names, strict=True) if new != old]
    notes = [f"Columns that repeat a name were renamed: {listed(renamed)}."] * bool(renamed)
    results, columns = _first_result(table), []
    for i, (column, name) in enumerate(zip(table.columns, unique, strict=True)):
        cancellation.checkpoint()
        kind, why = _kind(column, i == table.target)
        columns.append(replace(column, name=name, kind=kind, why=why, aside=_aside(column, i >= results)))
    table = replace(table, columns=tuple(columns), notes=(*table.notes, *notes))
    usable = sum(column.kind not in ("identifier", "constant") and not column.aside for column in columns)
    for i, column in enumerate(columns):
        if usable > 2 and i != table.target and _numbers_the_rows(table, column, i):  # else it is the x of a curve
            columns[i], usable = replace(column, kind="identifier", why="it numbers the rows"), usable - 1
    return replace(table, columns=tuple(columns))


def possible_kinds(column: Column) -> list[Kind]:
    """What the user may have the column read as."""
    read: list[Kind] = ["date"] if column.dated else ["number"] if column.numeric else []
    return (
        ["constant"]
        if column.missing.all()
        else list(dict.fromkeys([*read, "category", "text", "identifier", column.kind]))
    )


def with_kind(table: Table, index: int, kind: Kind) -> Table:
    column = replace(table.columns[index], kind=kind, why="you chose this", aside="", declared="")
    return table.with_column(index, column)


def _unique(given: Sequence[str]) -> Iterator[str]:
    taken, copies = set(given), dict.fromkeys(given, 0)
    for name in given:
        copies[name] += 1
        if copies[name] == 1:
            yield name
            continue
        while (renamed := f"{name} ({copies[name]})") in taken:
            copies[name] += 1
        yield renamed


def _first_result(table: Table) -> int:
    """Where the α, f and role of our own export start. Without the role, such names are someone's data."""
    start = len(table.names)
    while start > 1 and _RESULT.fullmatch(table.names[start - 1]):
        start -= 1
    ours = table.names[-1] == "role" and not table.columns[-1].numeric and len(table.names) - start >= 3
    return start if ours else len(table.names)


def _aside(column: Column, result: bool) -> str:
    if column.is_split:
        return "rows that say “test” are held out"
    if column.declared == "input":
        return ""
    if column.numeric and column.name.casefold() == WEIGHTS:
        return HOLDS_WEIGHTS
    if names.says_split(column.name) and column.has_few_values:
        return "its name says that it marks a split"
    if result:
        return "it is a result of an earlier fit"
    return "the file says that it is not an input" * (column.declared == "ignored")


def _kind(column: Column, target: bool) -> tuple[Kind, str]:
    declared = column.declared
    if column.missing.all():
        return "constant", "it has no values"
    if declared == "identifier":
        return "identifier", "it numbers the rows"
    if column.dated:
        return "date", "it holds dates"
    if declared == "input":
        return "number", "it holds numbers"
    if column.is_constant:
        return "constant", "it has only one value"
    if names.says_identifier(column.name) and (column.is_whole or not column.numeric or column.faults):
        if column.has_few_values and column.distinct <= column.present / 2:
            return "category", "it holds a few codes"
        if not target:
            return "identifier", "its name says that it is an identifier"
    if column.numeric:
        return _kind_of_numbers(column)
    if declared == "category":
        return "category", "it holds categories"
    kind, why = _kind_of_texts(column)
    recurs = target and kind == "category" and column.distinct <= column.present / 2
    return ("text", "it holds free text") if declared == "text" and not recurs else (kind, why)


def _kind_of_numbers(column: Column) -> tuple[Kind, str]:
    if column.is_messy:
        if column.has_few_values and column.distinct <= column.present / 2:
            return "category", "it holds categories"  # such as 1, 2 and 3+
        labels = column.labels()
        odd = [labels[row] or "" for row in column.faults]
        codes = sum(bool(re.match(r"[^\W\d].*\d", label)) for label in odd) > len(odd) / 2
        if codes and len(set(odd)) > len(odd) / 2:
            return "identifier", "it holds codes, not amounts"
    return "number", "it holds numbers"


def _kind_of_texts(column: Column) -> tuple[Kind, str]:
    sample = [text for text in column.texts[:: 1 + len(column.texts) // 200] if text] or [""]
    length = median(len(text.split()) + len(_UNSPACED.findall(text)) / 2 for text in sample)  # in words
    long = length >= 3 or median(map(len, sample)) >= 25
    distinct, present = column.distinct, column.present
    recurs = distinct <= 0.6 * present or (distinct < 5 and not long)
    if recurs and column.has_few_values:
        return "category", "it holds categories"
    if names.says_proper_name(column.name) and not recurs:
        return "identifier", "it holds names that do not recur"
    if names.says_prose(column.name) or (long and (length >= 5 or distinct > present / 4)):
        return "text", "it holds free text"
    return ("category", "it holds categories") if recurs else ("identifier", "it holds names that do not recur")


def _numbers_the_rows(table: Table, column: Column, index: int) -> bool:
    """The less its name says, the more its values must."""
    if column.kind != "number" or column.declared == "input" or column.values is None or not column.is_whole:
        return False
    unnamed = index == 0 and column.name == "column 1"
    if unnamed and table.has_header:  # as R and pandas write their row names
        return True
    suspect = names.may_say_identifier(column.name)
    if names.says_measure(column.name) or (not suspect and names.may_say_outcome(column.name)):
        return False
    values = column.values[np.isfinite(column.values)]
    count, span = len(values), float(np.ptp(values)) if len(values) else 0.0
    if count < 2 or span < 0.9 * count - 1 or not (suspect or index == 0 or span == count - 1):
        return False
    if column.distinct < 0.9 * count:
        return False
    steps = np.diff(values)
    if (steps == 1).all() and (suspect or (unnamed and count >= _ROWS_TO_COUNT)):
        return True
    if count < (_ROWS_TO_COUNT if suspect else _ROWS_TO_JUDGE):
        return False
    if suspect or unnamed:
        in_order_with_gaps = bool((steps >= 0).all()) and span <= 3 * count
        least = 1e3 if names.may_say_code(column.name) else 1e5
        return span < count or in_order_with_gaps or _are_codes(values, least)
    if span < count:
        return not (1 < values.min() < 100 or _is_swept(table, column))
    return index == 0 and _are_codes(values, 1e5) and span < values.min() / 10  # amounts of this size vary more


def _are_codes(values: Array, least: float) -> bool:
    """Large amounts are mostly rounded."""
    return bool(values.min() > 0 and np.median(values) >= least and (values % 10 == 0).mean() < 0.4)


def _is_swept(table: Table, counter: Column) -> bool:
    """Whether a measurement in the last column follows it, and not merely because the file is sorted by another."""
    *others, last = (each for each in table.columns if each.numeric)
    if last is counter or last is not table.columns[-1] or last.has_few_values or not table.has_header:
        return False
    links = [abs(_correlation(counter, each)) for each in others if each is not counter]
    return abs(_correlation(counter, last)) > 2.5 / table.n_rows**0.5 and max(links, default=0) < 0.9


def _correlation(a: Column, b: Column) -> float:
    """Of two numeric columns. 0 where it is not defined."""
    assert a.values is not None and b.values is not None
    both = ~np.isnan(a.values + b.values)
    x, y = a.values[both], b.values[both]
    return float(np.corrcoef(x / np.ptp(x), y / np.ptp(y))[0, 1]) if both.any() and np.ptp(x) and np.ptp(y) else 0.0
