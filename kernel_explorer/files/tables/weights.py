"""The column that holds the weights of the points."""

from dataclasses import replace

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.errors import InputError
from kernel_explorer.files.tables.choice import Choice
from kernel_explorer.files.tables.table import HOLDS_WEIGHTS, NO_INPUT, Table
from kernel_explorer.files.tables.wording import quoted


def with_weights(table: Table, index: int | None) -> Table:
    """The table with this column, or none, as the weights."""
    columns = list(table.columns)
    for i, column in enumerate(columns):
        if i == index:
            columns[i] = replace(column, aside=HOLDS_WEIGHTS)
        elif column.aside == HOLDS_WEIGHTS:
            columns[i] = replace(column, aside=NO_INPUT if column.declared == "weights" else "")
    return replace(table, columns=tuple(columns))


def weights_column(table: Table, choice: Choice) -> int | None:
    """None also where that column has been chosen as a feature or as the target."""
    marked = (i for i, column in enumerate(table.columns) if column.aside == HOLDS_WEIGHTS)
    return next((i for i in marked if i not in (*choice.features, choice.target)), None)


def weights_of(table: Table, choice: Choice, rows: Array) -> Array | None:
    if (index := weights_column(table, choice)) is None:
        return None
    column = table.columns[index]
    if column.values is None or column.dated:
        raise InputError(f"Column {quoted(column.name)} does not hold numbers, so it cannot give the weights.")
    weights = column.values[rows]
    if len(bad := np.flatnonzero(~(weights >= 0))):
        row = int(rows[bad[0]])
        cell = quoted(text) if (text := column.shown(row + 1)[row]) else "nothing"
        raise InputError(
            f"Line {table.lines[row]} has {cell} under {quoted(column.name)}, and a weight must be a number from 0 up."
        )
    return weights
