"""Columns of a file that says what each of them holds."""

import math
from collections.abc import Callable, Container, Sequence
from dataclasses import replace

import numpy as np

from kernel_explorer.errors import MAX_MAGNITUDE
from kernel_explorer.files.tables.columns import any_column
from kernel_explorer.files.tables.kinds import finished
from kernel_explorer.files.tables.table import JOINER, Column, Declared, Table
from kernel_explorer.files.tables.wording import fault, listed


def undeclared_column(name: str, typed: str, lines: Sequence[int]) -> Column:
    return any_column(name, typed, lines, commas_elsewhere=False, exact=False)


def number_column(name: str, typed: str, lines: Sequence[int], missing: Container[str]) -> Column:
    column = undeclared_column(name, typed, lines)
    if column.faults or column.dated or not column.numeric:
        cells = ("" if cell in missing else cell for cell in typed.split(JOINER))
        column = undeclared_column(name, JOINER.join(cells), lines)
    if column.dated or not column.numeric:
        column = _parsed(name, typed, lines, missing, _finite, "is not a number")
    return replace(column, declared="number")


def date_column(
    name: str, typed: str, lines: Sequence[int], missing: Container[str], days: Callable[[str], float]
) -> Column:
    column = _parsed(name, typed, lines, missing, days, "is not a date in the form that the file declares")
    return replace(column, dated=True, declared="date")


def exact_column(name: str, typed: str, missing: Container[str], declared: Declared) -> Column:
    cells = typed.split(JOINER)
    texts = {cell: None if cell in missing else cell for cell in set(cells)}  # equal cells share one string
    return Column(name, texts=[texts[cell] for cell in cells], typed=typed, exact=True, declared=declared)


def with_roles(table: Table, outputs: Sequence[int], ignored: Container[int] = ()) -> Table:
    """The finished table. The first of the outputs is its target, and the others are no features."""
    columns = tuple(
        replace(column, declared="ignored") if i in outputs[1:] or (i in ignored and i not in outputs) else column
        for i, column in enumerate(table.columns)
    )
    notes = table.notes
    if len(outputs) > 1:
        names = listed([columns[i].name for i in outputs])
        notes += (f"The file has several outputs, {names}. The first is the target unless you choose another.",)
    return finished(replace(table, columns=columns, notes=notes, target=outputs[0] if outputs else None))


def _finite(cell: str) -> float:
    value = float(cell)
    if not abs(value) <= MAX_MAGNITUDE:
        raise ValueError(cell)
    return value


def _parsed(
    name: str, typed: str, lines: Sequence[int], missing: Container[str], parse: Callable[[str], float], wrong: str
) -> Column:
    cells = typed.split(JOINER)
    values, faults = np.full(len(cells), math.nan), []
    for row, cell in enumerate(cells):
        try:
            if cell not in missing:
                values[row] = parse(cell)
        except (ValueError, OverflowError):
            faults.append(row)
    complaint = fault(lines[faults[0]], name, cells[faults[0]], wrong) if faults else ""
    return Column(name, values, typed=typed, faults=tuple(faults), complaint=complaint)
