"""Columns of a file that says what each of them holds, and dates in the form that such a file states."""

import math
import re
from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from kernel_explorer.datasets.dates import days_of
from kernel_explorer.errors import MAX_MAGNITUDE
from kernel_explorer.files.tables.columns import decided_column
from kernel_explorer.files.tables.kinds import finished
from kernel_explorer.files.tables.table import JOINER, Column, Declared, Table
from kernel_explorer.files.tables.wording import fault, listed

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_PART = re.compile(r"'(?P<quoted>(?:[^']|'')++)'|''|(?P<letter>[A-Za-z])(?P=letter)*+|.", re.DOTALL)
_NUMBERS = "yMdDHkKhmsS"
_ZONE = r"(?:Z|UTC|GMT|(?=[-+]))(?:[-+]\d\d(?::?\d\d)?)?"
_WORDS = {"M": r"[a-z]++", "E": r"[a-z]++", "a": "[ap]m", "z": _ZONE, "Z": _ZONE, "X": _ZONE}


def undeclared_column(name: str, typed: str, lines: Sequence[int]) -> Column:
    column, _ = decided_column(name, typed, lines, commas_elsewhere=False, exact=False)
    return column


def number_column(name: str, typed: str, lines: Sequence[int], missing: Container[str]) -> Column:
    column = undeclared_column(name, typed, lines)
    if column.faults or column.dated or not column.numeric:
        cells = ("" if cell in missing else cell for cell in typed.split(JOINER))
        column = undeclared_column(name, JOINER.join(cells), lines)
    if column.dated or not column.numeric:
        column = _parsed(name, typed, lines, missing, _finite, "is not a number")
    return replace(column, declared="number")


def date_column(
    name: str, typed: str, lines: Sequence[int], missing: Container[str], days: Callable[[str], float]
) -> Column:
    column = _parsed(name, typed, lines, missing, days, "is not a date in the form that the file declares")
    return replace(column, dated=True, declared="date")


def exact_column(name: str, typed: str, missing: Container[str], declared: Declared) -> Column:
    cells = typed.split(JOINER)
    texts = {cell: None if cell in missing else cell for cell in set(cells)}  # equal cells share one string
    return Column(name, texts=[texts[cell] for cell in cells], typed=typed, exact=True, declared=declared)


def with_roles(table: Table, outputs: Sequence[int], ignored: Container[int] = ()) -> Table:
    """The finished table. The first of the outputs is its target, and the others are no features."""
    columns = tuple(
        replace(column, declared="ignored") if i in outputs[1:] or (i in ignored and i not in outputs) else column
        for i, column in enumerate(table.columns)
    )
    notes = table.notes
    if len(outputs) > 1:
        names = listed([columns[i].name for i in outputs])
        notes += (f"The file has several outputs, {names}. The first is the target unless you choose another.",)
    return finished(replace(table, columns=columns, notes=notes, target=outputs[0] if outputs else None))


def _finite(cell: str) -> float:
    value = float(cell)
    if not abs(value) <= MAX_MAGNITUDE:
        raise ValueError(cell)
    return value


def _parsed(
    name: str, typed: str, lines: Sequence[int], missing: Container[str], parse: Callable[[str], float], wrong: str
) -> Column:
    cells = typed.split(JOINER)
    values, faults = np.full(len(cells), math.nan), []
    for row, cell in enumerate(cells):
        try:
            if cell not in missing:
                values[row] = parse(cell)
        except (ValueError, OverflowError):
            faults.append(row)
    complaint = fault(lines[faults[0]], name, cells[faults[0]], wrong) if faults else ""
    return Column(name, values, typed=typed, faults=tuple(faults), complaint=complaint)


def iso_days(text: str) -> float:
    """ISO 8601, or a year, a month or a time of day alone. Text in another form raises ValueError."""
    if re.fullmatch(r"\d{4}(-\d\d)?", text):
        text = (text + "-01-01")[:10]
    elif re.match(r"\d\d:", text):
        text = "1970-01-01T" + text
    return days_of(datetime.fromisoformat(text))


def java_days(pattern: str) -> Callable[[str], float]:
    """A reader for a pattern of Java's SimpleDateFormat. `strptime` would take month names from the user's locale."""
    parts = list(_PART.finditer(pattern))
    fields, pieces = [], []
    for part, following in zip(parts, [*parts[1:], None], strict=True):
        if not (letter := part["letter"]):
            pieces.append(re.escape((part["quoted"] or part[0]).replace("''", "'")))
            continue
        fields.append(part[0])
        if _is_number(part[0]):
            adjoining = following and following["letter"] and _is_number(following[0])
            pieces.append(rf"(\d{{{len(part[0])}}})" if adjoining else r"(\d{1,9}+)")
        else:
            pieces.append(f"({_WORDS.get(letter, '(?!)')})")
    form = re.compile("".join(pieces), re.IGNORECASE)

    def days(text: str) -> float:
        if not (match := form.match(text)):  # like Java, it passes over what follows the date
            raise ValueError(text)
        found = {field[0]: value for field, value in zip(fields, match.groups(), strict=True)}
        return _days(found, short_year="yy" in fields or "y" in fields)

    return days


def _is_number(field: str) -> bool:
    return field[0] in _NUMBERS and not field.startswith("MMM")


def _days(found: dict[str, str], short_year: bool) -> float:
    numbers = {letter: int(value) for letter, value in found.items() if value.isdigit()}
    year = numbers.get("y", 1970)
    if short_year and len(found["y"]) == 2:
        earliest = datetime.now().year - 80  # Java's rule
        year = earliest + (year - earliest) % 100
    month = numbers["M"] if "M" in numbers else _MONTHS.index(found.get("M", "jan")[:3].lower()) + 1
    half_day = numbers.get("h", numbers.get("K", 0)) % 12 + (12 if found.get("a", "").lower() == "pm" else 0)
    hour = numbers.get("H", numbers.get("k", half_day) % 24)
    zone = re.sub("[A-Za-z]", "", found.get("z") or found.get("Z") or found.get("X") or "")
    moment = datetime(year, month, numbers.get("d", 1), hour, numbers.get("m", 0), numbers.get("s", 0))
    moment += timedelta(days=numbers.get("D", 1) - 1, milliseconds=numbers.get("S", 0))
    return iso_days(moment.isoformat() + zone)
