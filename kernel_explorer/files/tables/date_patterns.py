"""Dates in a form that their file states, as days since 1970-01-01. Text in another form raises ValueError."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAY = timedelta(days=1)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_PART = re.compile(r"'((?:[^']|'')++)'|''|([A-Za-z])\2*+|.", re.DOTALL)
_NUMBERS = "yMdDHkKhmsS"
_ZONE = r"(?:Z|UTC|GMT|(?=[-+]))(?:[-+]\d\d(?::?\d\d)?)?"
_WORDS = {"M": r"[a-z]++", "E": r"[a-z]++", "a": "[ap]m", "z": _ZONE, "Z": _ZONE, "X": _ZONE}


def iso_days(text: str) -> float:
    """ISO 8601, or a year, a month or a time of day alone."""
    if re.fullmatch(r"\d{4}(-\d\d)?", text):
        text = (text + "-01-01")[:10]
    elif re.match(r"\d\d:", text):
        text = "1970-01-01T" + text
    moment = datetime.fromisoformat(text)
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) / _DAY


def java_days(pattern: str) -> Callable[[str], float]:
    """A reader for a pattern of Java's SimpleDateFormat. `strptime` would take month names from the user's locale."""
    parts = list(_PART.finditer(pattern))
    fields, pieces = [], []
    for part, following in zip(parts, [*parts[1:], None], strict=True):
        if not (letter := part[2]):
            pieces.append(re.escape((part[1] or part[0]).replace("''", "'")))
            continue
        fields.append(part[0])
        if _is_number(part[0]):
            adjoining = following and following[2] and _is_number(following[0])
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
    half_day = numbers.get("h", numbers.get("K", 0)) % 12 + 12 * (found.get("a", "").lower() == "pm")
    hour = numbers.get("H", numbers.get("k", half_day) % 24)
    zone = re.sub("[A-Za-z]", "", found.get("z") or found.get("Z") or found.get("X") or "")
    moment = datetime(year, month, numbers.get("d", 1), hour, numbers.get("m", 0), numbers.get("s", 0))
    moment += timedelta(days=numbers.get("D", 1) - 1, milliseconds=numbers.get("S", 0))
    return iso_days(moment.isoformat() + zone)
