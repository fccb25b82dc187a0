"""A table that holds a precomputed Gram matrix and a column of labels."""

from dataclasses import replace

import numpy as np

from kernel_explorer.basics import Array, InputError, counted
from kernel_explorer.datasets.dataset import MATRIX_ROUNDING, Dataset, matrix_items
from kernel_explorer.files.tables.choice import choose
from kernel_explorer.files.tables.conversion import encoded, held_out_rows, select
from kernel_explorer.files.tables.table import Column, Table, Task
from kernel_explorer.files.tables.wording import quoted


def matrix_dataset(table: Table, target: str | None = None, task: Task | None = None) -> Dataset:
    n = table.n_rows
    serial = table.sparse and bool(table.having("row names"))
    if serial:
        table = _in_serial_order(table)
    choice = choose(table, target=target, task=task)
    columns = [i for i in choice.features if table.columns[i].numeric]
    if len(columns) == n - 1 and not (serial or table.has_header):
        columns = sorted({*columns, *table.having("row names")} - {choice.target})  # 1, 2, 3… can be kernel values
    if len(columns) != n:
        raise InputError(
            f"A Gram matrix must be square, but this one has {counted(n, 'row')} and "
            f"{counted(len(columns), 'numeric column')} beside the target {quoted(table.names[choice.target])}."
        )
    for i in (*columns, choice.target):
        if (missing := table.columns[i].missing).any():
            where = f"Line {table.lines[int(missing.argmax())]}, column {quoted(table.names[i])}"
            raise InputError(f"{where}: a value is missing, and a Gram matrix needs them all.")
    choice = replace(choice, features=tuple(columns))
    selection = select(table, choice)
    gram = selection.items
    _check_symmetry(table, gram)
    targets, classes = encoded(table, choice, selection)
    return Dataset(
        matrix_items(gram),
        targets,
        classes,
        target=table.names[choice.target],
        kind="matrix",
        test=held_out_rows(table, choice),
        name=table.name,
    )


def _in_serial_order(table: Table) -> Table:
    """LIBSVM's index j is the point whose serial number is j, wherever its row stands."""
    serial, *values, label = table.columns
    assert serial.values is not None
    values += [Column(f"feature {j + 1}", np.zeros(table.n_rows)) for j in range(len(values), table.n_rows)]
    return replace(table, columns=(serial, *(values[int(j) - 1] for j in serial.values), label))


def _check_symmetry(table: Table, gram: Array) -> None:
    difference = np.abs(gram - gram.T)
    if difference.max() > MATRIX_ROUNDING * np.abs(gram).max():
        i, j = divmod(int(difference.argmax()), len(gram))
        raise InputError(
            f"A Gram matrix must be symmetric, but entry {j + 1} of line {table.lines[i]} is {gram[i, j]:.9g} "
            f"and entry {i + 1} of line {table.lines[j]} is {gram[j, i]:.9g}."
        )
