"""A separate test file, matched to the data set that a model learns from."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.errors import InputError
from kernel_explorer.files.tables.choice import NO_TARGET, Choice, choose, columns_named
from kernel_explorer.files.tables.conventions import read_after
from kernel_explorer.files.tables.conversion import known_targets, names_of, select, spelt_as
from kernel_explorer.files.tables.labels import as_typed, column_labels, label_key
from kernel_explorer.files.tables.matrix import with_test_matrix
from kernel_explorer.files.tables.pixels import shape_text, with_pixels, without_pixels
from kernel_explorer.files.tables.row_names import names_column
from kernel_explorer.files.tables.table import Column, Kind, Table
from kernel_explorer.files.tables.target import UnclearTarget, default_target
from kernel_explorer.files.tables.wording import listed, quoted
from kernel_explorer.formatting import counted

_BY_POSITION = re.compile(r"column ([1-9][0-9]{0,5})")
_BY_INDEX = re.compile(r"feature [0-9]+")


def with_test_table(data: Dataset, table: Table, dropped: frozenset[str] = frozenset(), fill: bool = False) -> Dataset:
    """`data` with the table's rows added as test points, but for those of the `dropped` classes."""
    if data.kind == "matrix":
        return with_test_matrix(data, table)
    if data.kind == "graph":
        raise InputError("A test file cannot be added to graphs. Use a test split instead.")
    matched = _as_matched(data, table)
    table, features, target = _lined_up(matched, table)
    if target is not None and data.classes:
        table = table.with_column(target, _with_known_labels(table.columns[target], {*data.classes, *dropped}))
    keys = set(map(label_key, dropped)) - set(map(label_key, data.classes))
    labels = set() if target is None else set(column_labels(table.columns[target]))
    unwanted = frozenset(label for label in labels if label and (label in dropped or label_key(label) in keys))
    named = _names_column(data, table, features, target)
    choice = Choice(features, target, data.task, unwanted, as_text=data.kind == "text", fill=fill, names=named)
    selection = select(_read_alike(table, matched, choice), choice, matched.levels)
    items = selection.items
    if greys := _other_greys(data, table):
        items = greys[0] + (greys[1] - greys[0]) * items
    grown = data.with_points(items, known_targets(data, table, selection), test=True)
    return replace(
        grown,
        skipped_rows=data.skipped_rows + selection.skipped,
        names=_ending_in(grown.names, names_of(table, choice, selection.rows), len(grown), ""),
        gaps=_ending_in(grown.gaps, selection.gaps, len(grown), False),
    )


def _ending_in(values: Array | None, last: Array | None, count: int, blank: object) -> Array | None:
    """`count` rows of values, or of blanks if there are none, with the last ones replaced."""
    if last is None:
        return values
    first = np.full((count, *last.shape[1:]), blank, last.dtype) if values is None else values
    return np.concatenate([first[: count - len(last)], last])


def _names_column(data: Dataset, table: Table, features: tuple[int, ...], target: int | None) -> int | None:
    return names_column(table, (*features, target), expected=data.names is not None)


def _other_greys(data: Dataset, table: Table) -> tuple[float, float] | None:
    """For image files: the training data's black and white, where those are not 0 and 1."""
    if not (table.from_images and data.dimension and len(data)):
        return None
    least, most = float(data.items.min()), float(data.items.max())
    return None if 0 <= least <= most <= 1 else (min(least, 0), most)


def held_out_notes(data: Dataset, table: Table) -> list[str]:
    """What `with_test_table` passes over, and what it has to assume."""
    if data.kind not in ("vector", "text"):
        return [f"Test file: {note}" for note in table.notes]
    data = _as_matched(data, table)
    table, features, target = _lined_up(data, table)
    notes = list(table.notes)
    if greys := _other_greys(data, table):
        notes.append(f"Black to white is read as {greys[0]:g} to {greys[1]:g}, as in the training data.")
    elif data.pixel_shape and table.pixels and len(data):
        own = data.items.max()
        theirs = max(np.nanmax(np.asarray(table.columns[i].values), initial=0) for i in table.pixels.columns)
        if max(own, theirs) > 10 * min(own, theirs):
            notes.append(f"Its pixels reach {theirs:g} and the training data's {own:g}, so their scales may differ.")
    for i, name in zip(features, data.columns, strict=True):
        if known := [level.value for level in data.levels if level.column == name]:
            labels = spelt_as(column_labels(_with_known_labels(table.columns[i], set(known))), known)
            if new := sorted(label or "a gap" for label in set(labels) - set(known)):
                notes.append(f"The training data has no {listed(new)} under {quoted(name)}, so every level is 0 there.")
    taken = {*features, target, _names_column(data, table, features, target)}
    if unused := [name for i, name in enumerate(table.names) if i not in taken]:
        notes.append(f"Ignored, since the training data does not use them: {listed(unused)}.")
    used, wanted = [table.names[i] for i in (*features, target) if i is not None], _used_columns(data)
    if not (table.has_header or table.sparse or table.pixels or _laid_out_alike(data, table)) and used != wanted:
        notes.append(f"{listed(used)} are taken for {listed(wanted)}.")
    return [f"Test file: {note}" for note in notes]


def filling_notes(data: Dataset, grown: Dataset) -> list[str]:
    """On the gaps of the test points that `grown` has beyond those of `data`."""
    rows = 0 if grown.gaps is None else int(grown.gaps[len(data) :].any(axis=1).sum())
    note = f"Test file: Filled the gaps in {counted(rows, 'row')} with the medians of the training rows."
    return [note] if rows else []


def _lined_up(data: Dataset, table: Table) -> tuple[Table, tuple[int, ...], int | None]:
    """The table with its numbers and dates read as the training file's were, and its features and target."""
    table = _with_pixels_of(data, table)
    if data.pixel_shape and table.pixels and not set(_used_columns(data)) <= table.places.keys():
        by_name = table.has_header and set(data.features) <= table.places.keys()
        features = tuple([table.places[name] for name in data.features] if by_name else table.pixels.columns)
        target = _label_of_pictures(data, table)
    else:
        table = _with_zeros(table, data)
        features, target = _matched(data, table)
    samples, changed = {sample.column: sample for sample in data.samples}, list[str]()
    for i, name in zip((*features, target), _used_columns(data), strict=False):
        if i is not None and name in samples and (column := read_after(samples[name], table.columns[i])):
            table, changed = table.with_column(i, column), [*changed, column.name]
    notes = [note for note in table.notes if not any(quoted(name) in note for name in changed)]
    notes += [f"Read as in the training file: {listed(changed)}."] if changed else []
    return replace(table, notes=tuple(notes)), features, target


def _with_pixels_of(data: Dataset, table: Table) -> Table:
    """The table with pictures like those of the training data, if it has any. Pictures of another size are refused."""
    shape, own = data.pixel_shape, table.pixels
    if own and own.known != "alike":
        first, last = (table.names[i] in data.file_columns for i in (own.columns[0], own.columns[-1]))
        if own.shape != shape if shape and own.known == "stated" else first and not last:
            wanted = f"are {shape_text(shape)}" if shape else "have another size"
            raise InputError(f"The test pictures are {shape_text(own.shape)}, but the training pictures {wanted}.")
    if shape:
        with suppress(InputError):  # its columns may still be matched by name
            return with_pixels(table, shape)
    return without_pixels(table)


def _label_of_pictures(data: Dataset, table: Table) -> int | None:
    if not data.labelled:
        return None
    beside = [i for i in range(len(table.columns)) if i not in table.pixel_columns]
    if table.has_header and (named := set(columns_named(table, data.target)) & set(beside)):
        return min(named)
    try:
        return beside[0] if len(beside) == 1 else default_target(table).column
    except InputError:
        raise InputError(f"The test file needs its labels in a column named {quoted(data.target)}.") from None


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


def _as_matched(data: Dataset, table: Table) -> Dataset:
    """Exported points have a column for each level of a category, and not the category's own."""
    return replace(data, levels=()) if data.levels and set(data.features) <= set(table.names) else data


def _used_columns(data: Dataset) -> list[str]:
    return [*data.columns, *filter(None, [data.target])]


def _matched(data: Dataset, table: Table) -> tuple[tuple[int, ...], int | None]:
    names = _used_columns(data)
    found = [_find(table, name) for name in names]
    columns = [i for i in found if i is not None]
    if len(columns) < len(names):
        absent = listed([name for name, i in zip(names, found, strict=True) if i is None])
        if table.has_header and not all(map(_BY_INDEX.fullmatch, data.features)):
            raise InputError(f"The test file has no column {absent}. Its columns are {listed(table.names)}.")
        places = {name: i for i, name in enumerate(data.file_columns)}
        columns = [places[name] for name in names] if _laid_out_alike(data, table) else _by_roles(data, table)
    return (tuple(columns[:-1]), columns[-1]) if data.labelled else (tuple(columns), None)


def _by_roles(data: Dataset, table: Table) -> list[int]:
    target = None if data.labelled else NO_TARGET
    if data.labelled and table.target is None and not table.columns[-1].numeric and not table.columns[-1].dated:
        target = table.names[-1]  # a few test rows may all be of one class, or each of another
    try:
        choice = choose(table, target=target)
    except UnclearTarget as unclear:
        raise InputError(f"The test file needs a header. {unclear.question}") from None
    others = tuple(i for i in range(len(table.columns)) if i != choice.target)
    features = others if len(others) == len(data.columns) else choice.features
    if len(features) != len(data.columns):
        raise InputError(
            f"The test file has {counted(len(features), 'feature')} and the training data has "
            f"{len(data.columns)}, with no column names in common to match them by."
        )
    return [*features, *([] if choice.target is None else [choice.target])]


def _laid_out_alike(data: Dataset, table: Table) -> bool:
    """Whether the table is the training file over again, but for the header."""
    known = set(_used_columns(data)) <= set(data.file_columns)
    return known and not (table.has_header or table.sparse) and len(table.columns) == len(data.file_columns)


def _read_alike(table: Table, data: Dataset, choice: Choice) -> Table:
    """The table with each feature under the training data's name and kind, whatever its own few rows suggest."""
    columns, categories = list(table.columns), {level.column for level in data.levels}
    for i, name in zip(choice.features, data.columns, strict=True):
        column = columns[i]
        kind: Kind = "text" if data.kind == "text" else "category" if name in categories else "number"
        if kind == "number" and not column.present:  # its gaps may yet be filled
            column = replace(column, values=np.full(table.n_rows, np.nan), texts=())
        if kind == "number" and column.present and (not column.numeric or column.dated != (name in data.dates)):
            held = "dates" if column.dated else "numbers" if column.numeric else "text"
            wanted = "dates" if name in data.dates else "numbers"
            raise InputError(f"The test file's column {quoted(column.name)} holds {held}, not {wanted}.")
        column = _with_known_labels(column, {level.value for level in data.levels if level.column == name})
        columns[i] = replace(column, name=name if kind == "category" else column.name, kind=kind)
    return replace(table, columns=tuple(columns))


def _with_known_labels(column: Column, known: set[str | None]) -> Column:
    """A few rows may not show that NA or aa is a label of its own, but the training data has."""
    if not known or column.exact:
        return column
    typed, read = as_typed(column), column_labels(column)
    texts = [cell if cell and cell in known else label for cell, label in zip(typed.texts, read, strict=True)]
    return column if texts == read else replace(typed, texts=texts)


def _find(table: Table, name: str) -> int | None:
    if len(found := columns_named(table, name)) == 1:
        return found[0]
    position = None if table.sparse else _BY_POSITION.fullmatch(name)
    return int(position[1]) - 1 if position and int(position[1]) <= len(table.columns) else None
