"""The first step in choosing columns: what kind of thing each one holds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from kernel_explorer import cancellation
from kernel_explorer.errors import MAX_CLASSES
from kernel_explorer.files.tables import names
from kernel_explorer.files.tables.marking import WEIGHTS
from kernel_explorer.files.tables.table import HOLDS_WEIGHTS, NO_INPUT, Column, Kind, Table
from kernel_explorer.files.tables.wording import listed

_RESULT = re.compile(r"(alpha|f|role)(: .*)?", re.DOTALL)
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")  # scripts without spaces
_ROWS_TO_COUNT = 10  # in fewer rows, 1, 2, 3… with no name may well be a feature
_ROWS_TO_JUDGE = 20  # and in fewer than these, so may any other run of different whole numbers
_FIRST_YEAR, _LAST_YEAR = 1700, 2100


def finished(table: Table) -> Table:
    """The table with a unique name and a kind for each column."""
    unique = list(_unique(table.names))
    renamed = [new for new, old in zip(unique, table.names, strict=True) if new != old]
    notes = [f"Columns that repeat a name were renamed: {listed(renamed)}."] if renamed else []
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
    if column.missing.all():
        return ["constant"]
    read: list[Kind] = ["date"] if column.dated else ["number"] if column.numeric else []
    return list(dict.fromkeys([*read, "category", "text", "identifier", column.kind]))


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
    if column.declared == "weights" or (column.numeric and column.name.casefold() == WEIGHTS):
        return HOLDS_WEIGHTS
    if (names.says_split(column.name) or {"train", "test"} <= set(column.texts)) and column.has_few_values:
        return "it marks a split"
    if column.declared == "names":
        return "it names the points"
    if result:
        return "it is a result of an earlier fit"
    return NO_INPUT if column.declared == "ignored" else ""


def _kind(column: Column, target: bool) -> tuple[Kind, str]:
    declared = column.declared
    if column.missing.all():
        return "constant", "it has no values"
    if declared == "identifier":
        return "identifier", "it numbers the rows"
    if declared == "names":
        return "identifier", "it names the points"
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
        mixed = column.is_messy and column.has_few_values and column.distinct <= column.present / 2  # 1, 2 and 3+
        return ("category", "it holds categories") if mixed else ("number", "it holds numbers")
    if declared == "category":
        return "category", "it holds categories"
    kind, why = _kind_of_texts(column)
    recurs = target and kind == "category" and column.distinct <= column.present / 2
    return ("text", "it holds free text") if declared == "text" and not recurs else (kind, why)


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
    """Whether a column only numbers the rows. The less its name suggests that, the more its values must."""
    if column.kind != "number" or column.declared == "input" or column.values is None or not column.is_whole:
        return False
    unnamed = index == 0 and column.name == "column 1"
    if unnamed and table.has_header:  # as R and pandas write their row names
        return True
    suspect = names.may_say_identifier(column.name)
    if names.says_measure(column.name) or (not suspect and names.may_say_outcome(column.name)):
        return False
    values = column.values[np.isfinite(column.values)]
    count, steps = len(values), np.diff(values)
    _, counts = np.unique(values, return_counts=True)
    if count < 2 or (not suspect and _FIRST_YEAR <= values.min() <= values.max() <= _LAST_YEAR):
        return False
    different, dense = len(counts) >= max(_ROWS_TO_COUNT, 0.9 * count), np.ptp(values) <= 3 * len(counts)
    if suspect:  # the count may start again in each group
        evenly_repeated = len(counts) > MAX_CLASSES and counts.min() == counts.max()
        long = names.may_say_code(column.name) and np.median(values) >= 1e3
        return bool((steps == 1).mean() > 0.5 or (different and (dense or long)) or (evenly_repeated and dense))
    if not different or (count < _ROWS_TO_JUDGE and not (unnamed and (steps == 1).all())):
        return False
    codes = np.median(values) >= 1e5 and (values % 10 == 0).mean() < 0.4  # large amounts are mostly rounded
    if unnamed:
        return bool(codes or np.ptp(values) < count or (dense and (steps >= 0).all()))
    run = np.ptp(values) < count and not 1 < values.min() < 100 and (index == 0 or (steps == 1).all())
    return bool(run or (index == 0 and codes and np.ptp(values) < values.min() / 10))
