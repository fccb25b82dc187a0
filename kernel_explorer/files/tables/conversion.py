"""From a table and a choice of its columns to a data set."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from kernel_explorer import cancellation
from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset, Level, encode_labels, label_order
from kernel_explorer.datasets.pixels import PixelShape
from kernel_explorer.errors import MAX_CLASSES, InputError, check_size, most_classes
from kernel_explorer.files.tables.choice import Choice
from kernel_explorer.files.tables.conventions import sample_of
from kernel_explorer.files.tables.labels import as_typed, column_labels, label_key
from kernel_explorer.files.tables.limits import MAX_LEVELS
from kernel_explorer.files.tables.row_names import days_in, time_column
from kernel_explorer.files.tables.table import Column, Table
from kernel_explorer.files.tables.weights import weights_of
from kernel_explorer.files.tables.wording import fault, listed, quoted

UNLABELLED = "points"  # the one class of a table without a target
MANY_ROWS = 0.1  # where gaps cost this share of the rows, filling them is worth suggesting


@dataclass(frozen=True)
class Selection:
    """The rows that a choice keeps."""

    rows: Array
    items: Array
    answers: Array  # labels as text, or target values
    kind: Literal["vector", "text"]
    skipped: int
    names: tuple[str, ...]  # of the features, a category having one for each level
    levels: tuple[Level, ...]
    gaps: Array | None = None  # a mask of `items`, which hold 0 there until a Dataset fills them


def class_counts(table: Table, target: int) -> dict[str, int]:
    """How many rows have each label, in the order of the classes."""
    counts = Counter(label for label in column_labels(table.columns[target]) if label is not None)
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


def with_exact_labels(table: Table, choice: Choice) -> Table:
    """The table with its classes, and the categories among its features, taken letter for letter."""
    labelled = labelled_columns(table, choice)
    columns = (as_typed(column) if i in labelled else column for i, column in enumerate(table.columns))
    return replace(table, columns=tuple(columns))


def labelled_columns(table: Table, choice: Choice) -> list[int]:
    target = [choice.target] if choice.target is not None and choice.task == "classification" else []
    return target + [i for i in choice.features if encoding_of(table, choice, i) == "levels"]


def to_dataset(table: Table, choice: Choice) -> Dataset:
    selection = select(table, choice)
    targets, classes = encoded(table, choice, selection)
    columns = [table.columns[i] for i in choice.features if encoding_of(table, choice, i) == "number"]
    read = [*columns, *([] if choice.target is None or classes else [table.columns[choice.target]])]
    return Dataset(
        selection.items,
        targets,
        classes,
        features=selection.names,
        target="" if choice.target is None else table.names[choice.target],
        kind=selection.kind,
        test=held_out_rows(table, choice)[selection.rows],
        name=table.name,
        skipped_rows=selection.skipped,
        file_columns=table.names,
        dates=tuple(column.name for column in columns if column.dated),
        levels=selection.levels,
        samples=tuple(filter(None, (sample_of(table, column) for column in read))),
        weights=weights_of(table, choice, selection.rows),
        pixel_shape=pixel_shape(table, choice),
        names=names_of(table, choice, selection.rows),
        gaps=selection.gaps,
        times=times_of(table, choice, selection.rows),
    )


def pixel_shape(table: Table, choice: Choice) -> PixelShape | None:
    """None unless the features are all the pixels, and nothing else."""
    pixels = table.pixels
    return pixels.shape if pixels and choice.features == tuple(pixels.columns) and not choice.as_text else None


def names_of(table: Table, choice: Choice, rows: Array) -> Array | None:
    if choice.names is None:
        return None
    column = table.columns[choice.names]
    cells = column.shown(table.n_rows) if column.numeric else [text or "" for text in column.texts]
    return np.array(cells, dtype=object)[rows]


def times_of(table: Table, choice: Choice, rows: Array) -> Array | None:
    index = time_column(table, choice.features)
    return None if index is None else days_in(table.columns[index])[rows]


def encoding_of(table: Table, choice: Choice, index: int) -> Literal["number", "levels", "text"]:
    """How a feature reaches the model."""
    column, alone = table.columns[index], len(choice.features) == 1
    if index in table.pixel_columns and not alone:
        return "number"
    if alone and (choice.as_text or column.kind == "text" or (column.kind == "identifier" and not column.numeric)):
        return "text"
    return "number" if column.numeric and column.kind not in ("category", "text") else "levels"


def wanted_rows(table: Table, choice: Choice) -> Array:
    """The rows whose class is not left out."""
    if choice.target is None or not choice.dropped:
        return np.ones(table.n_rows, bool)
    return np.array([label not in choice.dropped for label in column_labels(table.columns[choice.target])])


def gaps(table: Table, choice: Choice, index: int) -> Array:
    """The rows that a column in use costs. To a category, a gap is a level of its own."""
    column = table.columns[index]
    if index == choice.target:
        return column.missing
    encoding = encoding_of(table, choice, index)
    if encoding == "number" and column.values is not None:
        return np.zeros(table.n_rows, bool) if choice.fill else np.isnan(column.values)
    return column.missing if encoding == "text" else np.zeros(table.n_rows, bool)


def fillable_rows(table: Table, choice: Choice) -> int:
    """How many rows are kept if gaps are filled, and lost if they are not."""
    filling, skipping = (_incomplete(table, replace(choice, fill=fill)) for fill in (True, False))
    return int((skipping & ~filling & wanted_rows(table, choice)).sum())


def _used(choice: Choice) -> list[int]:
    return [*choice.features, *([] if choice.target is None else [choice.target])]


def _incomplete(table: Table, choice: Choice) -> Array:
    incomplete = np.zeros(table.n_rows, bool)
    for i in _used(choice):
        cancellation.checkpoint()
        incomplete |= gaps(table, choice, i)
    return incomplete


def select(table: Table, choice: Choice, levels: Sequence[Level] | None = None) -> Selection:
    """`levels` are those of the training data, for a test file. A value that is not among them is all zeros."""
    _check(table, choice)
    answers, wanted = _answers(table, choice), wanted_rows(table, choice)
    if not wanted.any():
        raise InputError("Every class is dropped: keep at least one.")
    incomplete = _incomplete(table, choice)
    rows, skipped = np.flatnonzero(wanted & ~incomplete), int((wanted & incomplete).sum())
    if not len(rows):
        row = int(wanted.argmax())
        gap = next(table.names[i] for i in _used(choice) if gaps(table, choice, i)[row])
        advice = (
            " Gaps can be filled, in the import dialog or with --gaps fill." if fillable_rows(table, choice) else ""
        )
        raise InputError(
            f"No row is complete: line {table.lines[row]}, for one, has no value for {quoted(gap)}.{advice}"
        )
    first = table.columns[choice.features[0]]
    if encoding_of(table, choice, choice.features[0]) == "text":
        texts = np.array(first.shown(table.n_rows) if first.numeric else first.texts, dtype=object)
        return Selection(rows, texts[rows], answers[rows], "text", skipped, (first.name,), ())
    features = list(_features(table, choice, rows, levels))
    check_size(len(rows), len(features))
    items = np.empty((len(rows), len(features)))
    for i, (_, values, level) in enumerate(features):
        cancellation.checkpoint()
        items[:, i] = values[rows] == level.value if level else values[rows]
    unknown = np.isnan(items) if choice.fill else None
    if unknown is not None:
        items[unknown] = 0
    items.flags.writeable = False  # spares the Dataset a copy
    names, found = tuple(name for name, _, _ in features), tuple(level for _, _, level in features if level)
    return Selection(rows, items, answers[rows], "vector", skipped, names, found, unknown)


def spelt_as(labels: Sequence[str | None], known: Sequence[str | None]) -> list[str | None]:
    """Each label in the spelling that `known` has for it, if any."""
    loose = {label_key(label): label for label in known if label is not None}
    spellings = {label: loose.get(label_key(label), label) for label in set(labels) - set(known) if label is not None}
    return [None if label is None else spellings.get(label, label) for label in labels]


def encoded(table: Table, choice: Choice, selection: Selection) -> tuple[Array, tuple[str, ...]]:
    """A data set's targets and classes."""
    if choice.task == "regression":
        return selection.answers, ()
    targets, classes = encode_labels(selection.answers.tolist())
    most = most_classes(pixel_shape(table, choice) is not None)
    if len(classes) > most and choice.target is not None:
        raise InputError(
            f"Column {quoted(table.names[choice.target])} has {len(classes):,} classes, more than the limit of "
            f"{most}: choose another target, drop some classes, or read it as values to regress on."
        )
    return targets, classes


def known_targets(data: Dataset, table: Table, selection: Selection) -> Array:
    """The targets of a test file's rows, as `data` counts them."""
    if not data.classes:
        return selection.answers
    index: dict[str | None, int] = {label: i for i, label in enumerate(data.classes)}
    if not data.labelled:
        return np.zeros(len(selection.rows), int)
    targets = [index.get(label) for label in spelt_as(selection.answers.tolist(), data.classes)]
    if None in targets:
        at = targets.index(None)
        raise InputError(
            f"Line {table.lines[selection.rows[at]]} of the test file has the label {quoted(selection.answers[at])}, "
            f"which is not among the classes {listed(data.classes, len(data.classes))}."
        )
    return np.array(targets)


def held_out_rows(table: Table, choice: Choice) -> Array:
    for i, column in enumerate(table.columns):
        if column.is_split and i != choice.target:
            return np.array([str(text).lower() == "test" for text in column.texts])
    return np.zeros(table.n_rows, bool)


def _check(table: Table, choice: Choice) -> None:
    if not choice.features:
        raise InputError("Choose at least one feature.")
    for i, times in Counter(each for each in (*choice.features, choice.target) if each is not None).items():
        column = table.columns[i]
        if times > 1:
            how = "both as a feature and as the target" if i == choice.target else "twice"
            raise InputError(f"Column {quoted(column.name)} is chosen {how}.")
        if not column.present and (
            i == choice.target or not (column.kind == "category" or (choice.fill and column.numeric))
        ):
            raise InputError(f"Column {quoted(column.name)} has no values.")
        if i == choice.target:
            continue
        encoding = encoding_of(table, choice, i)
        if encoding == "number" and column.faults and i not in choice.lenient:
            raise InputError(column.complaint)
        if encoding == "levels" and column.kind in ("text", "identifier"):
            raise InputError(f"{_holds_text(table, column)} Text can only be the one feature.")


def _features(
    table: Table, choice: Choice, rows: Array, known: Sequence[Level] | None
) -> Iterator[tuple[str, Array, Level | None]]:
    """Each feature's name, its column's numbers or labels, and the level that it marks."""
    taken = set(table.names)
    for i in choice.features:
        column = table.columns[i]
        if column.values is not None and encoding_of(table, choice, i) == "number":
            yield column.name, column.values, None
            continue
        labels = np.array(column_labels(column), dtype=object)
        if known is not None:
            own = [level for level in known if level.column == column.name]
            labels = np.array(spelt_as(labels.tolist(), [level.value for level in own]), dtype=object)
            yield from ((level.feature, labels, level) for level in own)
            continue
        present = set(labels[rows].tolist())
        values = [label for label in present if label is not None]
        if len(present) > MAX_LEVELS:
            raise InputError(f"Column {quoted(column.name)} has {len(present):,} values, too many to encode.")
        for value in [*(values[at] for at in label_order(values)), *present & {None}]:
            name = f"{column.name} is missing" if value is None else f"{column.name} = {value}"
            while name in taken:
                name += "′"
            taken.add(name)
            yield name, labels, Level(name, column.name, value)


def _answers(table: Table, choice: Choice) -> Array:
    if choice.target is None:
        return np.full(table.n_rows, UNLABELLED, dtype=object)
    column = table.columns[choice.target]
    if choice.task == "classification":
        return _labels(table, column)
    if column.values is None:
        raise InputError(f"{_holds_text(table, column)} Names cannot be regressed on.")
    if column.faults:
        raise InputError(column.complaint)
    return column.values


def _holds_text(table: Table, column: Column) -> str:
    row = int(column.missing.argmin())
    example = quoted(column.labels(row + 1)[row] or "")
    return f"Column {quoted(column.name)} holds text, not numbers: line {table.lines[row]} has {example}."


def _labels(table: Table, column: Column) -> Array:
    """A word among numeric labels is a class if it recurs, as in 1, 2, 3+, and a typo if it does not."""
    labels = column_labels(column)
    counts = Counter(labels)
    for row in column.faults:
        if counts[labels[row]] == 1:
            if row == column.faults[0]:
                raise InputError(column.complaint)
            wrong = "is not a plain number, unlike most of the labels"
            raise InputError(fault(table.lines[row], column.name, labels[row] or "", wrong))
    return np.array(labels, dtype=object)
