"""A separate test file, matched to the data set that a model learns from."""

import re
from dataclasses import replace

import numpy as np

from kernel_explorer.basics import Array, InputError, counted
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.files.tables.choice import Choice, choose, columns_named
from kernel_explorer.files.tables.conversion import Selection, select
from kernel_explorer.files.tables.labels import class_labels, label_key
from kernel_explorer.files.tables.table import Column, Table, Task
from kernel_explorer.files.tables.wording import listed, quoted

_BY_POSITION = re.compile(r"column ([1-9][0-9]{0,3})")
_BY_INDEX = re.compile(r"feature [0-9]+")


def with_test_table(data: Dataset, table: Table, dropped: frozenset[str] = frozenset()) -> Dataset:
    """`data` with the table's rows added as test points, but for those of the `dropped` classes."""
    if data.kind not in ("vector", "text"):
        raise InputError("A test file can only be added to points or texts. Use a test split instead.")
    table = _with_zeros(table, data)
    features, target = _matched(data, table)
    task: Task = "classification" if data.classes else "regression"
    keys = set(map(label_key, dropped)) - set(map(label_key, data.classes))
    unwanted = frozenset(label for label in set(class_labels(table, target)) if label and label_key(label) in keys)
    selection = select(table, Choice(features, target, task, unwanted))
    if selection.kind != data.kind:
        held = "text, not numbers" if selection.kind == "text" else "numbers, not text"
        raise InputError(f"The test file's column {quoted(table.names[features[0]])} holds {held}.")
    added = len(selection.rows)
    return replace(
        data,
        items=np.concatenate([data.items, selection.items]),
        targets=np.concatenate([data.targets, _targets(data, table, selection)]),
        test=np.concatenate([data.test, np.ones(added, bool)]),
        ids=np.concatenate([data.ids, data.ids.max(initial=-1) + 1 + np.arange(added)]),
        skipped_rows=data.skipped_rows + selection.skipped,
    )


def held_out_notes(data: Dataset, table: Table) -> list[str]:
    """What `with_test_table` passes over, and what it has to assume."""
    table = _with_zeros(table, data)
    features, target = _matched(data, table)
    notes = list(table.notes)
    if unused := [name for i, name in enumerate(table.names) if i not in (*features, target)]:
        notes.append(f"Ignored, since the training data does not use them: {listed(unused)}.")
    used, wanted = [table.names[i] for i in (*features, target)], [*data.features, data.target]
    if not (table.has_header or table.sparse or _laid_out_alike(data, table)) and used != wanted:
        notes.append(f"{listed(used)} are taken for {listed(wanted)}.")
    return [f"Test file: {note}" for note in notes]


def _with_zeros(table: Table, data: Dataset) -> Table:
    """The table with the columns that, as a LIBSVM file, it never mentions."""
    if not table.sparse or data.kind != "vector":
        return table
    indexed = all(map(_BY_INDEX.fullmatch, data.features))
    first = 0 if "feature 0" in table.names else 1
    wanted = data.features if indexed else [f"feature {first + i}" for i in range(data.dimension)]
    present = set(table.names)
    zeros = [Column(name, np.zeros(table.n_rows)) for name in wanted if name not in present]
    return replace(table, columns=(*table.columns[:-1], *zeros, table.columns[-1]))


def _matched(data: Dataset, table: Table) -> tuple[tuple[int, ...], int]:
    names = (*data.features, data.target)
    found = [_find(table, name) for name in names]
    columns = [i for i in found if i is not None]
    if len(columns) == len(names):
        return tuple(columns[:-1]), columns[-1]
    absent = listed([name for name, i in zip(names, found, strict=True) if i is None])
    if table.has_header and not all(map(_BY_INDEX.fullmatch, data.features)):
        raise InputError(f"The test file has no column {absent}. Its columns are {listed(table.names)}.")
    if _laid_out_alike(data, table):
        return tuple(map(data.file_columns.index, data.features)), data.file_columns.index(data.target)
    choice = choose(table)
    if len(choice.features) != len(data.features):
        raise InputError(
            f"The test file has {counted(len(choice.features), 'feature')} and the training data has "
            f"{len(data.features)}, with no column names in common to match them by."
        )
    return choice.features, choice.target


def _laid_out_alike(data: Dataset, table: Table) -> bool:
    """Whether the table is the training file over again, but for the header."""
    known = {*data.features, data.target} <= set(data.file_columns)
    return known and not (table.has_header or table.sparse) and len(table.columns) == len(data.file_columns)


def _find(table: Table, name: str) -> int | None:
    if len(found := columns_named(table, name)) == 1:
        return found[0]
    position = None if table.sparse else _BY_POSITION.fullmatch(name)
    return int(position[1]) - 1 if position and int(position[1]) <= len(table.columns) else None


def _targets(data: Dataset, table: Table, selection: Selection) -> Array:
    if not data.classes:
        return selection.answers
    exact = {label: i for i, label in enumerate(data.classes)}
    loose = {label_key(label): i for label, i in exact.items()}
    targets = [exact.get(label, loose.get(label_key(label))) for label in selection.answers]
    if None in targets:
        at = targets.index(None)
        raise InputError(
            f"Line {table.lines[selection.rows[at]]} of the test file has the label {quoted(selection.answers[at])}, "
            f"which is not among the classes {listed(data.classes, len(data.classes))}."
        )
    return np.array(targets)
