"""From a table and a choice of its columns to a data set."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from kernel_explorer import pace
from kernel_explorer.basics import MAX_CLASSES, MAX_FEATURES, Array, InputError, check_count
from kernel_explorer.datasets.dataset import Dataset, encode_labels, label_order
from kernel_explorer.files.tables.choice import Choice
from kernel_explorer.files.tables.labels import class_labels, label_key
from kernel_explorer.files.tables.table import Column, Table
from kernel_explorer.files.tables.wording import listed, quoted


@dataclass(frozen=True)
class Selection:
    """The rows that a choice keeps."""

    rows: Array
    items: Array
    answers: Array  # labels as text, or target values
    kind: Literal["vector", "text"]
    skipped: int


def class_counts(table: Table, target: int) -> dict[str, int]:
    """How many rows have each label, in the order of the classes."""
    counts = Counter(label for label in class_labels(table, target) if label is not None)
    labels = list(counts)
    return {labels[i]: counts[labels[i]] for i in label_order(labels)}


def classes_named(table: Table, target: int, names: Sequence[str]) -> frozenset[str]:
    """The labels that these typed names stand for, in whatever spelling."""
    labels = list(class_counts(table, target))
    by_key = {label_key(label): label for label in labels}
    for name in names:
        if label_key(name) not in by_key:
            raise InputError(f"There is no class {quoted(name)}. The classes are {listed(labels, MAX_CLASSES)}.")
    return frozenset(name if name in labels else by_key[label_key(name)] for name in names)


def to_dataset(table: Table, choice: Choice) -> Dataset:
    check_count(len(choice.features), MAX_FEATURES, "features")
    selection = select(table, choice)
    targets, classes = encoded(table, choice, selection)
    names = table.names
    return Dataset(
        selection.items,
        targets,
        classes,
        features=tuple(names[i] for i in choice.features),
        target=names[choice.target],
        kind=selection.kind,
        test=held_out_rows(table, choice)[selection.rows],
        name=table.name,
        skipped_rows=selection.skipped,
        file_columns=names,
    )


def select(table: Table, choice: Choice) -> Selection:
    _check(table, choice)
    features = [table.columns[i] for i in choice.features]
    target = table.columns[choice.target]
    text = len(features) == 1 and not features[0].numeric
    coordinates = [] if text else [_numbers(table, column) for column in features]
    answers = _numbers(table, target) if choice.task == "regression" else _labels(table, choice.target)

    wanted = np.array([answer not in choice.dropped for answer in answers.tolist()])
    if not wanted.any():
        raise InputError("Every class is dropped: keep at least one.")
    incomplete = np.zeros(table.n_rows, bool)
    for column in (*features, target):
        pace.checkpoint()
        incomplete |= column.missing
    rows = np.flatnonzero(wanted & ~incomplete)
    if not len(rows):
        row = int(wanted.argmax())
        gap = next(column for column in (*features, target) if column.missing[row])
        raise InputError(f"No row is complete: line {table.lines[row]}, for one, has no value for {quoted(gap.name)}.")
    items = np.array(features[0].texts, dtype=object)[rows] if text else _stacked(coordinates, rows)
    return Selection(rows, items, answers[rows], "text" if text else "vector", int((wanted & incomplete).sum()))


def encoded(table: Table, choice: Choice, selection: Selection) -> tuple[Array, tuple[str, ...]]:
    """A data set's targets and classes."""
    if choice.task == "regression":
        return selection.answers, ()
    targets, classes = encode_labels(selection.answers.tolist())
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"Column {quoted(table.names[choice.target])} has {len(classes):,} classes, more than the limit of "
            f"{MAX_CLASSES}: choose another target, drop some classes, or read it as values to regress on."
        )
    return targets, classes


def held_out_rows(table: Table, choice: Choice) -> Array:
    for i in table.having("split"):
        if i != choice.target:
            return np.array([str(text).lower() == "test" for text in table.columns[i].texts])
    return np.zeros(table.n_rows, bool)


def _check(table: Table, choice: Choice) -> None:
    if not choice.features:
        raise InputError("Choose at least one feature.")
    for i, times in Counter((*choice.features, choice.target)).items():
        column = table.columns[i]
        if times > 1:
            how = "both as a feature and as the target" if i == choice.target else "twice"
            raise InputError(f"Column {quoted(column.name)} is chosen {how}.")
        if column.missing.all():
            raise InputError(f"Column {quoted(column.name)} has no values.")


def _numbers(table: Table, column: Column) -> Array:
    if column.values is None:
        row = int(column.missing.argmin())
        example = quoted(column.texts[row] or "")
        raise InputError(
            f"Column {quoted(column.name)} holds text, not numbers: line {table.lines[row]} has {example}."
        )
    if column.faults:
        raise InputError(column.complaint)
    return column.values


def _labels(table: Table, target: int) -> Array:
    """A word among numeric labels is a class if it recurs, as in 1, 2, 3+, and a typo if it does not."""
    column, labels = table.columns[target], class_labels(table, target)
    counts = Counter(labels)
    for row in column.faults:
        if counts[labels[row]] == 1:
            if row == column.faults[0]:
                raise InputError(column.complaint)
            where = f"Line {table.lines[row]}, column {quoted(column.name)}"
            raise InputError(f"{where}: {quoted(labels[row] or '')} is not a plain number, unlike most of the labels.")
    return np.array(labels, dtype=object)


def _stacked(coordinates: Sequence[Array], rows: Array) -> Array:
    items = np.empty((len(rows), len(coordinates)))
    for i, values in enumerate(coordinates):
        pace.checkpoint()
        items[:, i] = values[rows]
    items.flags.writeable = False  # spares the Dataset a copy
    return items
