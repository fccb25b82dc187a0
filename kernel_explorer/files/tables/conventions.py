"""A test file's few rows may not show which mark is the decimal one, or whether the day comes first.

So a data set keeps some cells of each column that could be misread, and a test column is read as their continuation.
"""

from dataclasses import replace

import numpy as np

from kernel_explorer.datasets.dataset import Sample
from kernel_explorer.files.tables.columns import decided_column
from kernel_explorer.files.tables.table import JOINER, Column, Table

_CELLS = 60  # so many different days nearly always settle the order of day and month


def sample_of(table: Table, column: Column) -> Sample | None:
    """Some cells of a column, to read a test file alike. None unless it has dates, or commas may matter."""
    if column.typed is None or column.values is None:
        return None
    if not (column.dated or table.decimal_commas or "," in column.typed):
        return None
    present = np.flatnonzero(~np.isnan(column.values))
    values = column.values[present]
    _, firsts = np.unique(np.floor(values) if column.dated else values, return_index=True)
    rows = present[np.sort(firsts)[:_CELLS]].tolist()
    cells = column.typed.split(JOINER, max(rows, default=0) + 1)
    return Sample(
        column.name, tuple(cells[row] for row in rows), tuple(column.values[rows].tolist()), table.decimal_commas
    )


def read_after(sample: Sample, column: Column) -> Column | None:
    """The column read as the continuation of the sample, if that works and makes a difference."""
    if column.typed is None:
        return None
    count, typed = len(sample.cells), JOINER.join([*sample.cells, column.typed])
    both, _ = decided_column(column.name, typed, range(typed.count(JOINER) + 1), sample.decimal_commas, exact=False)
    if both.values is None or both.faults or tuple(both.values[:count].tolist()) != sample.values:
        return None
    values = both.values[count:]
    if len(values) != column.typed.count(JOINER) + 1:  # the sample may have come from a scene file
        return None
    if column.values is not None and np.array_equal(values, column.values, equal_nan=True):
        return None
    return replace(column, values=values, texts=(), faults=(), complaint="", dated=both.dated)
