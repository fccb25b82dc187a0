"""The points, with what a fit says about each, as CSV that is safe in a spreadsheet and reads back."""

import csv
import io
from collections.abc import Iterable, Mapping

import numpy as np

from kernel_explorer import cancellation
from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset, label_values
from kernel_explorer.datasets.dates import date_text
from kernel_explorer.datasets.pixels import pixel_names
from kernel_explorer.errors import InputError
from kernel_explorer.files.tables import choose, parse_table, to_dataset
from kernel_explorer.files.tables.dates import looks_like_date
from kernel_explorer.files.tables.marking import MARKS, NAMES, WEIGHTS, guard, marked_target, pixel_mark
from kernel_explorer.files.tables.numerals import canonical, looks_numeric
from kernel_explorer.kernels.precomputed import NO_COLUMN


def points_csv(data: Dataset, extra: Mapping[str, Array]) -> str:
    """Write the text with newline="", and as utf-8-sig, which tells Excel and `read_table` its encoding.

    The target's name gets a mark only where the plain table would be read back as something else. The
    first pixel's name gets one unless the names themselves give the size of the picture.
    """
    names, columns = list(map(guard, _item_names(data))), _item_columns(data)
    target, labelled = len(names), data.labelled or len(data.classes) != 1
    if labelled:
        names.append(guard(data.target or "class"))
        columns.append(map(_label, data.labels.tolist()) if data.classes else _cells(data.targets))
    if data.test.any():
        names.append("split")
        columns.append("test" if held_out else "train" for held_out in data.test)
    if data.weights is not None:
        names.append(WEIGHTS)
        columns.append(_cells(data.weights))
    if data.names is not None and any(data.names):
        names.append(next((name for name in NAMES if name not in names), NAMES[0]))
        columns.append(_text(name) if name else "" for name in data.names)
    for name, values in extra.items():
        names.append(guard(name) + (" " if marked_target([name]) else ""))  # a class's name must not act as the mark
        columns.append(_cells(np.asarray(values)))

    body = _written(zip(*columns, strict=True))
    mark = pixel_mark(data.pixel_shape) if data.pixel_shape else ""
    if data.pixel_shape and data.features != pixel_names(data.pixel_shape):
        names[0], mark = names[0] + mark, ""
    plain = _written([names]) + body
    if data.kind in ("graph", "matrix") or not (len(data) and labelled) or _reads_back(plain, data):
        return plain
    names[0] += mark
    names[target] += MARKS[data.task]
    return _written([names]) + body


def _item_names(data: Dataset) -> tuple[str, ...]:
    if data.kind == "vector":
        return data.features
    return data.features[:1] or ("row" if data.kind == "matrix" else data.kind,)


def _item_columns(data: Dataset) -> list[Iterable[str]]:
    if data.kind == "vector":
        named = zip(data.features, data.items.T, strict=True)
        return [map(date_text, column.tolist()) if name in data.dates else _cells(column) for name, column in named]
    if data.kind == "matrix":
        return [("" if row == NO_COLUMN else str(int(row) + 1) for row in data.items[:, 0])]
    return [map(_text, map(str, data.items))]


def _cells(values: Array) -> Iterable[str]:
    if values.dtype.kind in "fiu":
        return ("" if value != value else repr(value.item()) for value in values)
    return (guard(str(value)) if value else "" for value in values.astype(str))


def _label(label: str) -> str:
    values = label_values([label])
    return label if values and canonical(values[0]) == label else guard(label)


def _text(text: str) -> str:
    """An item that stays text even if it looks like a number or a date."""
    return "'" + text if looks_numeric(text.strip()) or looks_like_date(text.strip()) else guard(text)


def _written(rows: Iterable[Iterable[str]]) -> str:
    out = io.StringIO()
    writer = csv.writer(out)
    for row in rows:
        cancellation.checkpoint()
        writer.writerow(row)
    return out.getvalue()


def _reads_back(text: str, data: Dataset) -> bool:
    try:
        table = parse_table(text)
        read = to_dataset(table, choose(table))
    except InputError:
        return False
    return (
        (read.kind, read.features, read.target) == (data.kind, _item_names(data), data.target)
        and read.labels.tolist() == data.labels.tolist()
        and np.array_equal(read.items, data.items)
        and np.array_equal(read.test, data.test)
        and np.array_equal(read.all_weights, data.all_weights)
        and read.pixel_shape == data.pixel_shape
        and _names(read) == _names(data)
    )


def _names(data: Dataset) -> list[str]:
    return [""] * len(data) if data.names is None else data.names.tolist()
