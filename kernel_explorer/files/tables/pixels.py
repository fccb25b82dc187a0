"""Which of a table's columns are the pixels of a picture: as the user says, as the file says, or as is evident."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.datasets.pixels import PixelShape, parse_pixel_shape
from kernel_explorer.errors import MAX_VALUES, InputError, check_size, most_classes
from kernel_explorer.files.tables import names
from kernel_explorer.files.tables.marking import split_pixel_mark
from kernel_explorer.files.tables.table import Column, Pixels, Table

FEWEST_EVIDENT = 64  # pixels of a picture that nobody has announced

_DIGITS = re.compile(r"[0-9]+")
_PLACE = re.compile(r"(?:pixel|pix|px|r)?[ _.]?([0-9]{1,6})[x,_.c]([0-9]{1,6})", re.IGNORECASE)
_SAYS_PIXEL = re.compile(r"(pixel|pix|px)[ _.]?[0-9]", re.IGNORECASE)
_MOST_BESIDE = 3  # numeric columns beside the pixels, such as a row's number and its label
_SAMPLE = 500  # rows
_PADDING = "the file never sets it"


def parse_shape(text: str) -> PixelShape | None:
    """WIDTH x HEIGHT, or None for “none”."""
    return None if text.strip().casefold() == "none" else parse_pixel_shape(text)


def shape_text(shape: PixelShape) -> str:
    return f"{shape.width}×{shape.height}"


def without_pixels(table: Table) -> Table:
    columns = tuple(column for column in table.columns if column.why != _PADDING)
    if len(columns) < len(table.columns):
        table = replace(table, columns=columns, target=len(columns) - 1)
    return replace(table, pixels=None) if table.pixels else table


def with_pixels(table: Table, shape: PixelShape, target: int | None = None) -> Table:
    """The table with pictures of this shape. `target` is a column that the user has ruled out as a pixel."""
    count = shape.height * shape.width
    if table.pixels and table.pixels.shape == shape and target not in table.pixels.columns:
        return table
    target = None if target == table.target else target
    table = _padded(without_pixels(table), count)
    run = _numeric_run(table, target)
    for columns in (_named_alike(table, run), run):
        if 0 <= len(columns) - count <= (_MOST_BESIDE if table.target is None else 0):
            return replace(table, pixels=Pixels(shape, _peeled(table, columns, shape), "given"))
    raise InputError(
        f"A picture {shape.width:,} wide and {shape.height:,} high has {count:,} pixels, but the table has "
        f"{len(run):,} columns of numbers side by side that could be pixels."
    )


def with_evident_pixels(table: Table, target: int | None = None) -> Table:
    """The table with the pictures that the file states, or that its names or its values make evident, if any."""
    if table.pixels and table.pixels.known == "stated":
        return table
    table = without_pixels(table)
    if stated := _marked(table):
        return stated
    run = _numeric_run(table, target)
    columns = _named_alike(table, run)
    if table.exported or not columns or (table.sparse and table.columns[0].declared == "identifier"):
        return table
    titles = [table.names[i] for i in columns]
    shape, says_pixel = named_shape(titles), bool(_SAYS_PIXEL.match(titles[0]))
    if shape and says_pixel:
        return replace(table, pixels=Pixels(shape, columns, "named"))
    candidate = table
    if table.sparse:  # the last pixels may never be set
        side = math.isqrt(len(columns) - 1) + 1
        if FEWEST_EVIDENT <= side**2 <= 2 * len(columns) and table.n_rows * side**2 <= MAX_VALUES:
            candidate = _padded(table, side**2)
            columns = _numeric_run(candidate, None)
    shape = shape or PixelShape(math.isqrt(len(columns)), math.isqrt(len(columns)))
    count = shape.height * shape.width
    if count < FEWEST_EVIDENT or len(columns) - count > (0 if _has_target(table, columns) else _MOST_BESIDE):
        return table
    if len(columns) == count and (says_pixel or titles[0] == "1x1"):
        return replace(table, pixels=Pixels(shape, columns, "named"))
    columns = _peeled(candidate, columns, shape)
    if _look_like_pictures(_sample(candidate, columns).reshape(-1, *shape)):
        return replace(candidate, pixels=Pixels(shape, columns, "alike"))
    return table


def named_shape(titles: Sequence[str]) -> PixelShape | None:
    """The shape whose rows and columns the names count through, as “pixel 1,1” to “pixel 28,28” do."""
    places = []
    for title in titles:
        if not (found := _PLACE.fullmatch(title)):
            return None
        places.append((int(found[1]), int(found[2])))
    first = places[0][0]
    shape = PixelShape(places[-1][0] - first + 1, places[-1][1] - first + 1)
    if first > 1 or min(shape) < 1 or shape.height * shape.width != len(places):
        return None
    in_order = all((row - first, at - first) == divmod(i, shape.width) for i, (row, at) in enumerate(places))
    return shape if in_order else None


def _marked(table: Table) -> Table | None:
    """Exported points may end the first pixel's name with the size of the picture."""
    name, shape = split_pixel_mark(table.names[0])
    if shape is None:
        return None
    columns = range(shape.height * shape.width)
    if len(columns) > len(table.columns) or table.target in columns or not all(table.numeric[: len(columns)]):
        return None
    return replace(table.with_column(0, replace(table.columns[0], name=name)), pixels=Pixels(shape, columns, "stated"))


def _padded(table: Table, count: int) -> Table:
    """A LIBSVM file with the last of `count` features, which it never mentions."""
    *features, label = table.columns
    if not table.sparse or len(features) >= count:
        return table
    check_size(table.n_rows, count)
    first, zeros = (1 if features[0].name == "feature 1" else 0), np.zeros(table.n_rows)
    more = [Column(f"feature {first + i}", zeros, declared="input", why=_PADDING) for i in range(len(features), count)]
    return replace(table, columns=(*features, *more, label), target=count)


def _numeric_run(table: Table, target: int | None) -> range:
    """The longest run of columns that hold numbers and have no other role."""

    def free(i: int) -> bool:
        column = table.columns[i]
        return column.numeric and not (column.dated or column.aside or i in (target, table.target))

    runs = [list(run) for fits, run in groupby(range(len(table.columns)), free) if fits]
    longest = max(runs, key=len, default=None)
    return range(longest[0], longest[-1] + 1) if longest else range(0)


def _named_alike(table: Table, run: range) -> range:
    """The run without the columns at its ends whose names show that they are something else."""
    patterns = [_DIGITS.sub("0", table.names[i]) for i in run]
    usual, count = Counter(patterns or [""]).most_common(1)[0]

    def other(i: int) -> bool:
        name = table.names[i]
        if 2 * count > len(run):
            return patterns[i - run.start] != usual
        return names.says_outcome(name) or names.says_identifier(name)

    kept = run
    while kept and other(kept[0]):
        kept = kept[1:]
    while kept and other(kept[-1]):
        kept = kept[:-1]
    return kept


def _has_target(table: Table, columns: range) -> bool:
    """Whether the label is known to be elsewhere, so that a number to spare cannot be it."""
    if table.target is not None:
        return True
    beside = (*table.names[: columns.start], *table.names[columns.stop :])
    return any(map(names.says_outcome, beside))


def _peeled(table: Table, columns: range, shape: PixelShape) -> range:
    """Columns to spare come off the end that is least like the pixels next to it."""
    while len(columns) > shape.height * shape.width:
        ends = [(columns[0], columns[1]), (columns[-1], columns[-2])]
        first, last = (float(np.abs(np.diff(_sample(table, pair))).mean()) for pair in ends)
        labels = [_could_label(table.columns[end]) and not _could_label(table.columns[inner]) for end, inner in ends]
        decisive = max(first, last) > 3 * min(first, last) or labels[0] == labels[1]
        columns = columns[1:] if (first > last if decisive else labels[0]) else columns[:-1]
    return columns


def _could_label(column: Column) -> bool:
    """Whether it has whole values that recur, none of them nearly everywhere, as a blank corner has."""
    _, counts = np.unique(np.asarray(column.values), return_counts=True)
    recur = len(counts) <= min(most_classes(pictures=True), column.present / 2)
    return column.is_whole and recur and bool(counts.max() < 0.8 * column.present)


def _sample(table: Table, columns: Sequence[int]) -> Array:
    step = 1 + table.n_rows // _SAMPLE
    return np.nan_to_num(np.array([np.asarray(table.columns[i].values)[::step] for i in columns]).T)


def _look_like_pictures(pictures: Array) -> bool:
    """One scale, and values that go with the one beside and the one below, more than with those half a row away.

    The last rules out spectra and other smooth series, and measurements that all rise and fall together.
    """
    spans = np.ptp(pictures, axis=0)
    if len(pictures) < 3 or not spans.any() or np.ptp(pictures) > 5 * np.percentile(spans[spans > 0], 75):
        return False
    centred = (pictures - pictures.mean(axis=0)) / spans.max()
    half = pictures.shape[2] // 2
    below = _unlikeness(centred[:, 1:], centred[:, :-1])
    beside = _unlikeness(centred[:, :, 1:], centred[:, :, :-1])
    apart = _unlikeness(centred[:, :, half:], centred[:, :, : -half or None])
    chance = 2 / math.sqrt(len(pictures) * pictures.shape[2])
    return below < 0.75 * min(apart, 1) and beside < 0.95 * min(apart, 1) - chance


def _unlikeness(a: Array, b: Array) -> float:
    """0 for centred values that are equal, and about 1 for unrelated ones."""
    total = float((a**2 + b**2).sum())
    return float(((a - b) ** 2).sum()) / total if total else 1.0
