"""Numbers as people write them: with a decimal point or comma, and with or without grouped thousands."""

import math
import re
from collections.abc import Sequence

from kernel_explorer.basics import MAX_MAGNITUDE

MISSING_TEXT = frozenset({"", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "#N/A", "<NA>"})
_MISSING_NUMBER = frozenset(text.lower() for text in MISSING_TEXT) | {
    *("none", "n.a.", "-nan", "-", "--", "–", "—", "."),
    *("#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"),
}

_TYPOGRAPHY = str.maketrans("−–－＋．，\u00a0\u202f\u2009’", "---+.,   '")


def _numeral(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"\d++|[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})++"
    return re.compile(rf"[-+]?(?:(?:{whole})(?:[{mark}]\d*+)?|[{mark}]\d++)(?:[eE][-+]?\d++)?")


_WITH = {".": _numeral(".", ","), ",": _numeral(",", ".")}
_OTHER = {".": ",", ",": "."}
_DECORATED = re.compile(
    r"[$€£(<>~]? ?[-+]?[.,]?\d[\d.,]*+ ?[%$€£)-]?|[-+]?\d++[.,]\d++ ?[^\d\s]{1,4}|[-+]?inf(?:inity)?|-?∞", re.IGNORECASE
)


def canonical(value: float) -> str:
    """The one spelling of a number that serves as a label: +1, 1 and 1.0 are all '1'."""
    return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(value)


def is_missing(cell: str) -> bool:
    """Whether a cell of a numeric column says that there is no value."""
    return cell.lower() in _MISSING_NUMBER


def marks_of(cell: str) -> str:
    """The decimal marks under which the cell is a number: '.', ',', both or neither."""
    cell = cell.translate(_TYPOGRAPHY)
    return "".join(mark for mark, pattern in _WITH.items() if pattern.fullmatch(cell))


def looks_numeric(cell: str) -> bool:
    """Whether the cell is meant as a number, even one that cannot be read, such as $5, 1.5 kg or inf."""
    return bool(_DECORATED.fullmatch(cell) or marks_of(cell))


def read_numbers(cells: Sequence[str], commas_elsewhere: bool) -> tuple[list[float], dict[int, str]]:
    """A column's values, and for each row that has neither a number nor a missing value, what is wrong with it."""
    cells = [cell.translate(_TYPOGRAPHY) for cell in cells]
    marks = {cell: marks_of(cell) for cell in set(cells)}
    points, commas = (sum(marks[cell] == mark for cell in cells) for mark in ".,")
    mark = "," if commas > points or (commas_elsewhere and not points) else "."
    group = _OTHER[mark]
    grouped = any(group in cell and fits == mark for cell, fits in marks.items())
    ungroup = str.maketrans(mark, ".", group + " '")

    values, faults = [math.nan] * len(cells), {}
    for row, cell in enumerate(cells):
        if is_missing(cell):
            continue
        if not marks[cell]:
            faults[row] = "is not a number"
        elif mark not in marks[cell]:
            faults[row] = f"has “{group}” as its decimal mark, but the rest of the column has “{mark}”"
        elif group in cell and not grouped:
            faults[row] = f"is ambiguous: write {cell.replace(group, '')} or {cell.replace(group, mark)}0"
        elif abs(value := float(cell.translate(ungroup))) > MAX_MAGNITUDE:
            faults[row] = f"is larger than the limit of {MAX_MAGNITUDE:g}"
        else:
            values[row] = value
    return values, faults
