"""From a column's cells to its numbers, its dates or its text."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import filterfalse
from typing import Literal

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.errors import MAX_MAGNITUDE
from kernel_explorer.files.tables.dates import compact_days, looks_like_date, read_dates
from kernel_explorer.files.tables.labels import na_is_a_code
from kernel_explorer.files.tables.marking import unguard
from kernel_explorer.files.tables.names import says_date
from kernel_explorer.files.tables.numerals import MISSING_TEXT, canonical, is_missing, looks_numeric, read_numbers
from kernel_explorer.files.tables.table import JOINER, Column
from kernel_explorer.files.tables.wording import fault

_SAMPLE = 100
_POINT_IS_DECIMAL = "“.” is read as a decimal mark, so 1.234 is not 1234"
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(\.\d{3})*|0?")
_NINES = re.compile(r"-9(9+(\.9+)?|\.9+)")
_FIRST_SERIAL, _LAST_SERIAL = 18_000, 55_000  # a spreadsheet's days, from about 1950 to 2050
_SERIAL_OF_1970 = 25_569


def text_column(name: str, typed: str, exact: bool = False) -> Column:
    cells = typed.split(JOINER)
    gaps = MISSING_TEXT - {"NA"} if "NA" in typed and na_is_a_code(cells) else MISSING_TEXT
    texts = [None if cell.strip() in gaps else unguard(cell, exact) for cell in cells]
    return Column(name, texts=texts, typed=typed, exact=exact)


def decided_column(
    name: str, typed: str, lines: Sequence[int], commas_elsewhere: bool, exact: bool, doubtful: bool = False
) -> tuple[Column, list[str]]:
    """Dates or numbers if at least half of its values are meant as such, so that a typo cannot turn it into text.

    With it comes what was decided on the way. A `doubtful` file speaks for both decimal marks.
    """
    points = _grouped_by_points(typed) if doubtful and not commas_elsewhere else ""
    if points == "surely":
        commas_elsewhere, doubtful = True, False
    if not (commas_elsewhere and "." in typed) and (plain := _plain_numbers(typed)) is not None:
        if says_date(name) and (days := _coded_days(plain)) is not None:
            return Column(name, days, typed=typed, dated=True), ["Numbers under the name of a date are read as dates"]
        return Column(name, plain, typed=typed), [_POINT_IS_DECIMAL] if points else []
    cells = typed.split(JOINER)
    sample = _sample(cells)
    dates = read_dates(cells) if 5 * sum(map(looks_like_date, sample)) > len(sample) else None
    if reading := dates or (any(map(looks_numeric, sample)) and read_numbers(cells, commas_elsewhere, doubtful)):
        rows = tuple(sorted(reading.faults))
        complaint = fault(lines[rows[0]], name, cells[rows[0]].strip(), reading.faults[rows[0]]) if rows else ""
        column = Column(name, reading.values, typed=typed, faults=rows, complaint=complaint, dated=bool(dates))
        return column, reading.decisions
    del cells
    column = text_column(name, typed, exact)
    return column, ["“NA” is read as a code, not as a gap"] if "NA" in column.texts and not exact else []


def without_gap_code(column: Column) -> tuple[Column, list[str]]:
    """Instruments write −99.99 or −9999 for a gap. It is one if no other value comes within a tenth of it."""
    if column.values is None or column.dated:
        return column, []
    least = float(np.fmin.reduce(column.values))
    if not (least < -9 and _NINES.fullmatch(code := canonical(least))):
        return column, []
    others = column.values[column.values > least]
    if not len(others) or others.min() <= least / 10:
        return column, []
    return replace(column, values=np.where(column.values == least, np.nan, column.values)), [f"{code} is read as a gap"]


def _coded_days(values: Array) -> Array | None:
    """Days since 1970, from a spreadsheet's count of days or from numbers like 20240331. Else None."""
    least, most = np.nanmin(values), np.nanmax(values)
    if _FIRST_SERIAL <= least <= most <= _LAST_SERIAL:
        return values - _SERIAL_OF_1970
    if not 1e7 <= least <= most < 3e7 or (values % 1 > 0).any():
        return None
    days = compact_days(values)
    return days if np.array_equal(np.isnan(days), np.isnan(values)) else None


def _grouped_by_points(typed: str) -> Literal["", "perhaps", "surely"]:
    """Whether 1.200 is twelve hundred. Three decimals would not be mostly 00, nor left off in some rows."""
    cells = [cell.strip() for cell in typed.split(JOINER, 1000)[:1000]]
    dotted = [cell for cell in cells if "." in cell]
    if not dotted or not all(map(_GROUPED.fullmatch, cells)):
        return ""
    bare = any(len(cell) == 3 and cell.isdigit() for cell in cells)
    return "surely" if bare or 2 * sum(cell.endswith("00") for cell in dotted) > len(dotted) else "perhaps"


def _sample(cells: Sequence[str]) -> list[str]:
    """Values from all over the column. They spare a column of text the search for numbers and dates in every cell."""
    present = list(filterfalse(is_missing, map(str.strip, cells)))
    return random.Random(0).sample(present, min(len(present), _SAMPLE))


def _plain_numbers(typed: str) -> Array | None:
    """The quick way, for a column that Python's own `float` reads."""
    if "_" in typed:
        return None
    cells = typed.split(JOINER)
    try:
        values = np.fromiter(map(float, cells), float, len(cells))
    except ValueError:
        try:
            values = np.array([np.nan if cell in MISSING_TEXT else float(cell) for cell in cells])
        except ValueError:
            return None
    return None if (np.abs(values) > MAX_MAGNITUDE).any() or np.isnan(values).all() else values
