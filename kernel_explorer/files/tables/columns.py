"""From a column's cells to its numbers or its text."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from kernel_explorer.basics import MAX_MAGNITUDE, Array
from kernel_explorer.files.tables.marking import unguard
from kernel_explorer.files.tables.numerals import MISSING_TEXT, is_missing, looks_numeric, read_numbers
from kernel_explorer.files.tables.table import JOINER, Column
from kernel_explorer.files.tables.wording import quoted

_DECIMAL_COMMA = re.compile(r"\0 *+[-+−]?(?:0,\d++|\d[\d.]*+,(?:\d\d?|\d{4,}+)) *+\0")


def shows_decimal_commas(typed: str) -> bool:
    """Whether some cell can only be a number with a decimal comma."""
    return "," in typed and bool(_DECIMAL_COMMA.search(JOINER + typed + JOINER))


def text_column(name: str, typed: str, exact: bool = False) -> Column:
    texts = [None if cell.strip() in MISSING_TEXT else unguard(cell, exact) for cell in typed.split(JOINER)]
    return Column(name, texts=texts, typed=typed)


def any_column(name: str, typed: str, lines: Sequence[int], commas_elsewhere: bool, exact: bool) -> Column:
    """Numeric if at least half of its values are meant as numbers, so that a typo cannot turn it into text."""
    if not commas_elsewhere and (plain := _plain_numbers(typed)) is not None:
        return Column(name, plain, typed=typed)
    cells = [cell.strip() for cell in typed.split(JOINER)]
    counts = Counter(cell for cell in cells if not is_missing(cell))
    numbers = sum(count for cell, count in counts.items() if looks_numeric(cell))
    if not numbers or 2 * numbers < counts.total():
        return text_column(name, typed, exact)
    values, faults = read_numbers(cells, commas_elsewhere)
    complaint = ""
    if faults:
        row = min(faults)
        complaint = f"Line {lines[row]}, column {quoted(name)}: {quoted(cells[row])} {faults[row]}."
    return Column(name, np.array(values), typed=typed, faults=tuple(faults), complaint=complaint)


def _plain_numbers(typed: str) -> Array | None:
    """The quick way, for a column that Python's own `float` reads."""
    if "_" in typed:
        return None
    try:
        values = np.array([np.nan if cell in MISSING_TEXT else float(cell) for cell in typed.split(JOINER)])
    except ValueError:
        return None
    return None if (np.abs(values) > MAX_MAGNITUDE).any() or np.isnan(values).all() else values
