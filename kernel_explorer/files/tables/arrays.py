"""From the named arrays of a MATLAB or NumPy file to a table."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kernel_explorer import cancellation
from kernel_explorer.arrays import Array
from kernel_explorer.datasets.pixels import PixelShape, pixel_names
from kernel_explorer.errors import MAX_MAGNITUDE, MAX_POINTS, InputError
from kernel_explorer.files.tables.declared import undeclared_column, with_roles
from kernel_explorer.files.tables.greys import array_greys
from kernel_explorer.files.tables.limits import check_shape, refusing_damage
from kernel_explorer.files.tables.table import JOINER, Column, Pixels, Table
from kernel_explorer.files.tables.wording import fault, listed, quoted
from kernel_explorer.optional_scipy import is_sparse

_CHANNELS = (1, 3, 4)  # grey, RGB and RGBA
_PART = re.compile(r"train(ing)?|test(ing)?|val(id(ation)?)?|(?<=[xy_])(trn?|te|tst|ts|cv)$|[\W_]")
_HELD_OUT = re.compile(r"test|valid|(\b|[xy_])val(\b|[xy_])|[xy_](te|tst|ts|cv)$")
_INPUTS = re.compile(r"x|data|fea(t|tures?)?|meas|samples|patterns|images|instancematrix|arr0|.*inputs?")
_OUTPUTS = re.compile(r"y|t|gnd|class(es)?|species|response|labelvector|arr1|.*(label|target|output)s?")


def arrays_table(name: str, variables: Mapping[str, Any], advice: str) -> Table:
    """Each is a dense or sparse array, or None if unreadable. That refuses the file unless X and y are readable."""
    arrays = {key: array for key, array in variables.items() if array is not None}
    unreadable = [key for key in variables if key not in arrays]
    usable = {key: array for key, array in arrays.items() if math.prod(array.shape) > 1}
    own = {key: array for key, array in usable.items() if not _HELD_OUT.search(key.lower())} or usable
    labelled = any(_named(key, _OUTPUTS) for key in usable)
    refusal = InputError(f"{listed(unreadable)} cannot be read: {advice}")
    if not own or any(_named(key, _INPUTS) for key in unreadable):
        raise refusal if unreadable else InputError(f"{quoted(name)} holds no array of data.")
    main = _main(own)
    if main is not None and _holds_pictures(own[main]) and (joined := _with_held_out(own, usable, main)):
        own, arrays = joined, {key: array for key, array in arrays.items() if _twin(key, joined) is None}
    if main is None:
        table, used = _of_vectors(name, own)
    elif own[main].dtype.names:
        table, used = _of_records(name, own[main]), [main]
    else:
        table, used = _of_matrix(name, main, own, labelled)
    if unreadable and table.target is None:
        raise refusal
    if len(table.columns) < 2:
        raise InputError(f"{quoted(used[0])} is only one column, but a table needs features and a target.")
    if unused := [key for key in (*arrays, *unreadable) if key not in used]:
        return replace(table, notes=(f"Read {listed(used)}, and not {listed(unused)}.", *table.notes))
    return table


def _named(key: str, names: re.Pattern[str]) -> bool:
    return bool(names.fullmatch(_PART.sub("", key.rpartition(".")[2].lower())))


def _is_vector(array: Any) -> bool:
    return not array.dtype.names and max(array.shape) == math.prod(array.shape)


def _main(arrays: Mapping[str, Any]) -> str | None:
    """The array that holds the points, or None where each vector is a column."""
    matrices = [key for key, array in arrays.items() if not _is_vector(array)]
    named = [key for key in arrays if _named(key, _INPUTS)]
    likely = [key for key in matrices if key in named]
    lengths = {max(array.shape) for key, array in arrays.items() if _named(key, _OUTPUTS)}
    if not likely and any(max(arrays[key].shape) in lengths for key in named):
        return None
    likely = likely or [key for key in matrices if not _named(key, _OUTPUTS)] or matrices
    if len(likely) > 1:
        likely = [key for key in likely if lengths & set(arrays[key].shape)] or likely
        if len({math.prod(arrays[key].shape) for key in likely}) == 1:  # scikit-learn's `data` is its `images`, flat
            likely = [key for key in likely if _holds_pictures(arrays[key])] or likely
        likely = [key for key in likely if key.lower() == "x"] or likely
    if len(likely) > 1:
        raise InputError(f"Any of {listed(likely)} could hold the points: save them as X, and their labels as y.")
    return likely[0] if likely else None


def _holds_pictures(array: Any) -> bool:
    return len(array.shape) in (3, 4) and array.dtype.kind in "biuf"


def _twin(key: str, arrays: Mapping[str, Any]) -> str | None:
    """For x_test, the x_train among the arrays."""
    twin = re.sub("test", "train", key.lower())
    return next((other for other in arrays if other.lower() == twin != key.lower()), None)


def _with_held_out(own: Mapping[str, Any], arrays: Mapping[str, Any], main: str) -> dict[str, Any] | None:
    """x_train and y_train with x_test and y_test below them, and a column that says which rows are which."""
    twins = {twin: arrays[key] for key in arrays if (twin := _twin(key, own))}
    if main not in twins or not any(_named(key, _OUTPUTS) for key in twins):
        return None
    counts = own[main].shape[0], twins[main].shape[0]
    for key, more in twins.items():
        alike = more.shape[1:] == own[key].shape[1:] and (more.dtype.kind in "biuf") == (own[key].dtype.kind in "biuf")
        if not alike or is_sparse(more) or is_sparse(own[key]) or (len(own[key]), len(more)) != counts:
            return None
    if sum(counts) > MAX_POINTS:
        return None
    with refusing_damage("The training and the test arrays hold different kinds of values."):
        joined = {key: np.concatenate([own[key], more]) for key, more in twins.items()}
    return {**own, **joined, "split": np.repeat(["train", "test"], counts)}


def _pictures(array: Any, rows: int) -> tuple[Array, list[str]] | None:
    """Grey pictures, one after another, and the conversions that were made. The colours may come first or last."""
    if not _holds_pictures(array):
        return None
    stack = array if array.shape[0] == rows else np.moveaxis(array, -1, 0)
    if stack.ndim == 4 and stack.shape[-1] not in _CHANNELS:
        stack = np.moveaxis(stack, 1, -1)
    if min(stack.shape[1:3]) < 2 or (stack.ndim == 4 and stack.shape[-1] not in _CHANNELS):
        return None
    check_shape(rows, stack.shape[1] * stack.shape[2])
    with np.errstate(all="ignore"):
        return (stack, []) if stack.ndim == 3 else array_greys(stack)


def _of_vectors(name: str, arrays: Mapping[str, Any]) -> tuple[Table, list[str]]:
    vectors = {key: max(array.shape) for key, array in arrays.items() if _is_vector(array)}
    counts = Counter(vectors.values())
    telling = {length for key, length in vectors.items() if _named(key, _OUTPUTS)}
    rows = max(counts, key=lambda length: (counts[length] > 1, length in telling, counts[length], length))
    used = [key for key, length in vectors.items() if length == rows]
    check_shape(rows, len(used))
    columns = [_column(key, _by_rows(arrays[key], rows)[:, 0]) for key in used]
    outputs = [i for i, key in enumerate(used) if _named(key, _OUTPUTS) and key.lower() != "t"]  # t may be the time
    if len(used) != 2 or len(outputs) != 1:  # among several vectors, y may be a coordinate
        outputs = []
    elif columns[1 - outputs[0]].numeric and not columns[1 - outputs[0]].dated:
        columns[1 - outputs[0]] = replace(columns[1 - outputs[0]], declared="input")
    return with_roles(Table(name, tuple(columns), range(1, rows + 1)), outputs), used


def _of_records(name: str, records: Array) -> Table:
    records, fields = records.reshape(-1), records.dtype.names or ()
    check_shape(len(records), sum(math.prod(records.dtype[key].shape) for key in fields))
    columns = [column for key in fields for column in _columns(key, records[key].reshape(len(records), -1))]
    return with_roles(Table(name, tuple(columns), range(1, len(records) + 1)), [])


def _of_matrix(name: str, main: str, arrays: Mapping[str, Any], labelled: bool) -> tuple[Table, list[str]]:
    shape = arrays[main].shape
    named = [key for key in arrays if key != main and _named(key, _OUTPUTS)]
    fitting = [key for key in named if _shared_length(shape, arrays[key].shape)]
    if named and not fitting:
        sizes = [f"{quoted(key)} is {' × '.join(map(str, arrays[key].shape))}" for key in (main, named[0])]
        raise InputError(f"{sizes[0]} and {sizes[1]}, so there is not one label for each point.")
    fitting = [key for key in fitting if key.lower() == "y"] or fitting
    vectors = {key: max(array.shape) for key, array in arrays.items() if _is_vector(array) and key not in fitting}
    if fitting:
        rows = _shared_length(shape, arrays[fitting[0]].shape)
    elif _holds_pictures(arrays[main]) and _pictures(arrays[main][:2], min(2, shape[0])):
        rows = shape[0]
    elif len(shape) > 2 and shape[0] not in vectors.values():
        raise InputError(
            f"{quoted(main)} has {len(shape)} dimensions and no labels: save it with a row for each point."
        )
    else:
        lying = shape[0] <= 10 < shape[-1] / shape[0] or (shape[-1] > shape[0] and shape[-1] in vectors.values())
        rows = shape[-1] if lying and shape[0] not in vectors.values() else shape[0]
    fitting = [key for key in fitting if rows in (arrays[key].shape[0], arrays[key].shape[-1])]
    beside = [key for key, length in vectors.items() if length == rows]
    points, conversions = (pictures := _pictures(arrays[main], rows)) or (arrays[main], [])
    check_shape(rows, math.prod(points.shape) // rows)
    check_shape(
        rows, sum(math.prod(each.shape) // rows for each in (points, *(arrays[key] for key in fitting + beside)))
    )

    pixels = None
    if pictures:
        pixels = Pixels(PixelShape(*points.shape[1:]), range(math.prod(points.shape[1:])), "stated")
        columns = list(map(_column, pixel_names(pixels.shape), _by_rows(points, rows).T))
    else:
        columns = list(_columns("feature" if fitting or beside else "column", _by_rows(points, rows)))
    if fitting or beside or labelled or pictures:
        columns = [replace(column, declared="input") if column.numeric else column for column in columns]
    first = len(columns)
    for key in fitting:
        columns += _columns(key, _class_numbers(_by_rows(arrays[key], rows)))
    outputs = range(first, len(columns))
    columns += [_column(key, _by_rows(arrays[key], rows)[:, 0]) for key in beside]
    notes = (f"Each column of {quoted(main)} is read as a point.",) if rows != shape[0] and not pictures else ()
    told = (*notes, *(f"{conversion}." for conversion in conversions))
    table = Table(name, tuple(columns), range(1, rows + 1), told, has_header=False, pixels=pixels)
    return with_roles(table, outputs, range(first, len(columns)) if fitting else ()), [main, *fitting, *beside]


def _shared_length(points: Sequence[int], labels: Sequence[int]) -> int:
    """The number of points, which lie along the first or the last axis of both arrays; 0 if none fits."""
    shared = [length for length in (points[0], points[-1]) if length > 1 and length in (labels[0], labels[-1])]
    return max(shared, default=0)


def _by_rows(array: Any, rows: int) -> Array:
    """A dense matrix with a row for each point."""
    dense: Array = array.toarray() if is_sparse(array) else array
    if dense.shape[0] != rows and dense.size != rows:
        dense = np.moveaxis(dense, -1, 0)
    return dense.reshape(rows, -1)


def _class_numbers(labels: Array) -> Array:
    """Labels given as a column for each class, with one 1 in each row, become that column's number."""
    if labels.shape[1] > 1 and labels.dtype.kind in "biuf":
        ones = labels == 1
        if (ones.sum(axis=1) == 1).all() and np.isin(labels[~ones], (0, -1)).all():
            return 1 + ones.argmax(axis=1, keepdims=True)
    return labels


def _columns(stem: str, matrix: Array) -> Iterator[Column]:
    for i, values in enumerate(matrix.T):
        yield _column(f"{stem} {i + 1}" if matrix.shape[1] > 1 else stem, values)


def _column(name: str, array: Array) -> Column:
    cancellation.checkpoint()
    if array.dtype.kind in "SUO":  # the objects are the strings of a cell array
        return _text_column(name, array)
    if array.dtype.kind == "M" and np.datetime_data(array.dtype)[0] != "generic":
        days = (array.astype("datetime64[ms]") - np.datetime64(0, "ms")) / np.timedelta64(1, "D")
        typed = JOINER.join(np.datetime_as_string(array, unit="auto"))
        return Column(name, days, typed=typed, dated=True, declared="date")
    if array.dtype.kind not in "biuf":
        raise InputError(f"{quoted(name)} holds neither real numbers nor text, but {quoted(array.dtype.name)}.")
    with np.errstate(all="ignore"):
        values = array.astype(float)
    faults = np.flatnonzero(np.abs(values) > MAX_MAGNITUDE).tolist()
    if not faults:
        return Column(name, values)
    cells = list(map(str, values.tolist()))
    complaint = fault(faults[0] + 1, name, cells[faults[0]], f"is larger than the limit of {MAX_MAGNITUDE:g}")
    values[faults] = np.nan
    return Column(name, values, typed=JOINER.join(cells), faults=tuple(faults), complaint=complaint)


def _text_column(name: str, array: Array) -> Column:
    """Read as a text file's cells are, since an array that mixes numbers with words holds them all as text."""
    cells = array.tolist() if array.dtype.kind == "O" else _decoded(array)
    return undeclared_column(name, JOINER.join(cell.replace(JOINER, "") for cell in cells), range(1, len(array) + 1))


def _decoded(array: Array) -> Iterator[str]:
    """NumPy itself would make strings of numbers that are no characters."""
    wide_codec = "utf-32-be" if array.dtype.str.startswith(">") else "utf-32-le"
    codec = "utf-8" if array.dtype.kind == "S" else wide_codec
    raw, size = array.tobytes(), array.itemsize
    return (raw[i * size : (i + 1) * size].decode(codec, "replace") for i in range(len(array)))
