"""A table that holds a precomputed Gram matrix and a column of labels, and one of test points' similarities."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import MATRIX_ROUNDING, Dataset, Task, matrix_items
from kernel_explorer.errors import InputError, check_count
from kernel_explorer.files.tables.choice import Choice, find_column
from kernel_explorer.files.tables.conversion import Selection, encoded, held_out_rows, known_targets, select
from kernel_explorer.files.tables.limits import MAX_MATRIX
from kernel_explorer.files.tables.pixels import without_pixels
from kernel_explorer.files.tables.table import Column, Table
from kernel_explorer.files.tables.target import UnclearTarget, default_target, default_task, holds_classes
from kernel_explorer.files.tables.weights import weights_of
from kernel_explorer.files.tables.wording import listed, quoted
from kernel_explorer.formatting import counted
from kernel_explorer.kernels.precomputed import NO_COLUMN


def matrix_dataset(table: Table, target: str | None = None, task: Task | None = None) -> Dataset:
    """A Gram matrix as a data set, whose `file_columns` name the matrix's columns in the order of the points."""
    table, n = without_pixels(table), table.n_rows
    check_count(n, MAX_MATRIX, "rows of a Gram matrix")
    if table.sparse and (serial := table.columns[0]).declared == "identifier":
        assert serial.values is not None
        table = _with_indices(table, serial.values.astype(int).tolist())  # index j is the point whose serial is j
    at, task = _target(table, target, task)
    columns = _numeric_columns(table, at)
    if len(columns) == n + 1 and (spare := [i for i in (columns[0], columns[-1]) if _numbers_rows(table.columns[i])]):
        rests = ([i for i in columns if i != left_out] for left_out in spare)
        columns = min(rests, key=lambda rest: np.nansum(_asymmetry(np.array([table.columns[i].values for i in rest]))))
    if len(columns) != n:
        raise InputError(
            f"A Gram matrix must be square, but this one has {counted(n, 'row')} and "
            f"{counted(len(columns), 'numeric column')} beside the target {quoted(table.names[at])}."
        )
    choice, selection = _similarities(table, columns, at, task)
    gram = selection.items
    _check_symmetry(table, gram)
    targets, classes = encoded(table, choice, selection)
    names = table.names
    return Dataset(
        matrix_items(gram),
        targets,
        classes,
        target=names[at],
        kind="matrix",
        test=held_out_rows(table, choice),
        name=table.name,
        file_columns=tuple(names[i] for i in columns),
        weights=weights_of(table, choice, selection.rows),
    )


def with_test_matrix(data: Dataset, table: Table) -> Dataset:
    """`data` with test points added. Each row has a label and a similarity to every point of the matrix."""
    table, count = without_pixels(table), data.items.shape[1] - 1
    if len(data.file_columns) != count:
        raise InputError("To add a test file to a matrix, first open the matrix from its own data file.")
    order = _indices(data.file_columns)
    if table.sparse:
        table = _with_indices(table, range(1, count + 1))
    names = table.names
    ends = names if table.has_header else (names[0], names[-1])  # without a header, a name is only a position
    at, _ = _target(table, data.target if data.target in ends else None, None)
    if table.has_header and set(data.file_columns) & set(names):
        if absent := [name for name in data.file_columns if name not in names]:
            raise InputError(f"The test file has no column {listed(absent)}.")
        columns = list(map(names.index, data.file_columns))
    else:
        columns = _numeric_columns(table, at)
        if len(columns) == count + 1 and _counts_rows(table.columns[columns[0]]):
            del columns[0]
        if len(columns) != count:
            raise InputError(
                f"The test file needs a similarity to each of the {count:,} points of the matrix, but it has "
                f"{counted(len(columns), 'numeric column')} beside the target {quoted(names[at])}."
            )
        columns = [columns[j - 1] for j in order]
    _, selection = _similarities(table, columns, at, data.task)
    items = np.column_stack([np.full(table.n_rows, NO_COLUMN), selection.items])
    return data.with_points(items, known_targets(data, table, selection), test=True)


def _target(table: Table, target: str | None, task: Task | None) -> tuple[int, Task]:
    """Kernel values can look like labels, so of the plausible columns the last that holds classes is taken."""
    try:
        at = default_target(table).column if target is None else find_column(table, target)
    except UnclearTarget as unclear:
        at = max(unclear.candidates, key=lambda i: (holds_classes(table.columns[i]), i))
    return at, task or default_task(table, at)


def _numeric_columns(table: Table, target: int) -> list[int]:
    """Constant ones too, and those that count up: 0, 0, 0 and 1, 2, 3 can be kernel values."""
    numeric = [i for i, column in enumerate(table.columns) if i != target and column.numeric and not column.dated]
    return [i for i in numeric if table.columns[i].declared not in ("identifier", "weights", "ignored")]


def _numbers_rows(column: Column) -> bool:
    values = np.asarray(column.values)
    return bool((values == np.round(values)).all()) and len(np.unique(values)) == len(values)


def _counts_rows(column: Column) -> bool:
    return _numbers_rows(column) and bool((np.diff(np.asarray(column.values)) == 1).all())


def _with_indices(table: Table, indices: Sequence[int]) -> Table:
    """A LIBSVM table with these indices, in this order, and its label. Index 0 is the serial number."""
    *given, label = table.columns
    values = {column.name: column for column in given if column.name not in ("serial", "feature 0")}
    names, zeros = [f"feature {j}" for j in indices], np.zeros(table.n_rows)
    columns = [values.pop(name, Column(name, zeros, declared="input")) for name in names]
    if values:
        raise InputError(
            f"The file has a value for {quoted(list(values)[-1])}, but the matrix has {len(names):,} points."
        )
    return replace(table, columns=(*columns, label), target=len(columns))


def _indices(names: Sequence[str]) -> list[int]:
    """For each point of the matrix, the place of its column in the file, from 1."""
    places = {f"feature {j}": j for j in range(1, len(names) + 1)}
    return [places[name] for name in names] if set(names) == set(places) else list(places.values())


def _similarities(table: Table, columns: Sequence[int], target: int, task: Task) -> tuple[Choice, Selection]:
    """These columns as numbers, whatever their names suggested. No value may be missing."""
    for i in (*columns, target):
        column = table.columns[i]
        if column.faults and i != target:
            raise InputError(column.complaint)
        if (missing := column.missing).any():
            where = f"Line {table.lines[int(missing.argmax())]}, column {quoted(column.name)}"
            raise InputError(f"{where}: a value is missing, and a Gram matrix needs them all.")
        if not column.numeric and i != target:
            raise InputError(f"Column {quoted(column.name)} holds text, not similarities.")
    choice, wanted = Choice(tuple(columns), target, task), set(columns)
    retyped = (replace(each, kind="number") if i in wanted else each for i, each in enumerate(table.columns))
    return choice, select(replace(table, columns=tuple(retyped)), choice)


def _asymmetry(gram: Array) -> Array:
    return np.abs(gram - gram.T)


def _check_symmetry(table: Table, gram: Array) -> None:
    difference = _asymmetry(gram)
    if difference.max() > MATRIX_ROUNDING * np.abs(gram).max():
        i, j = divmod(int(difference.argmax()), len(gram))
        raise InputError(
            f"A Gram matrix must be symmetric, but entry {j + 1} of line {table.lines[i]} is {gram[i, j]:.9g} "
            f"and entry {i + 1} of line {table.lines[j]} is {gram[j, i]:.9g}."
        )
