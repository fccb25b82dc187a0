"""Dates and times as people and spreadsheets write them, read as days since 1970-01-01."""

import re
from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.files.tables.numerals import Reading, is_missing

_MONTH_NAMES = (
    "january januar jänner janvier enero janeiro gennaio januari",
    "february februar février fevrier febrero fevereiro febbraio februari",
    "march märz maerz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maio maggio mei maj",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august août aout agosto augustus augusti",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dezembro dicembre",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"
}
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "jst": 9}
_ZONES |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}

# The patterns match a cell's shape: the cell in lower case, with 0 for every digit. Each shape is parsed once.
_SHAPE = str.maketrans("123456789\u00a0\u202f–’", "000000000  -'")
_LONGEST = 64
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
_ZONE = rf" ?(?P<zone>{'|'.join(_ZONES)})? ?(?:(?P<east>[-+])(?P<zone_hour>00?):?(?P<zone_minute>00)?)?"
_CLOCK = r"(?P<hour>00?)(?::(?P<minute>00)(?::(?P<second>00)(?:[.,](?P<part>0{1,9}))?)?|(?= ?[ap]))"
_TIME = rf"(?:t|,? +(?:at )?|[_:]){_CLOCK}(?: ?(?P<half>[ap])\.?m\.?)?{_ZONE}"
_YEAR, _ANY_YEAR = "(?P<year>0000)", "(?P<year>0000|00)"
_MONTH, _DAY, _NAME = "(?P<month>00?)", "(?P<day>00?)(?:st|nd|rd|th|er)?", r"(?P<name>[^\W\d_]{3,10})\.?"
_GAP = r"(?:[-/.,]? *| de | of )"
_DAYS = (
    rf"{_YEAR}(?P<gap>[-/]|\. ?){_MONTH}(?P=gap){_DAY}\.?",
    rf"(?P<first>00?)(?P<gap>[-/]|\. ?)(?P<middle>00?)(?P=gap){_ANY_YEAR}\.?",
    rf"{_DAY}{_GAP}{_NAME}{_GAP}{_ANY_YEAR}",
    rf"{_NAME}{_GAP}{_DAY}(?:[-/]|,? +|,){_ANY_YEAR}",
    rf"{_YEAR}{_GAP}{_NAME}{_GAP}{_DAY}",
    rf"{_YEAR}[年년] ?{_MONTH}[月월](?: ?{_DAY}[日일])?",
)
_PERIODS = (
    rf"{_YEAR}(?:[-/]| ?m){_MONTH}",
    rf"{_MONTH}[-/]{_YEAR}",
    rf"{_NAME}{_GAP}{_YEAR}",
    rf"{_NAME}(?:-| ?')(?P<year>00)",
    rf"{_YEAR}{_GAP}{_NAME}",
    rf"{_YEAR}[-/ .:]?q(?P<quarter>0)",
    rf"q(?P<quarter>0)(?:[-/ ]| ?'){_ANY_YEAR}",
    rf"(?P<quarter>0)q[- ]?{_ANY_YEAR}",
    rf"{_YEAR}-?w(?P<week>00)",
)
_PATTERNS = (
    *(f"{_WEEKDAY}{day}(?:{_TIME})?" for day in _DAYS),
    *_PERIODS,
    f"{_YEAR}(?P<month>00)(?P<day>00)t(?P<hour>00)(?P<minute>00)(?P<second>00)?{_ZONE}",
    f"{_WEEKDAY}{_NAME} +{_DAY}{_TIME} {_YEAR}",
)
_MONTH_AND_NUMBER = re.compile(r"([^\W\d]+)\.?-([0-2]\d|3[01])")
_SEASON = re.compile(r"\d\d(\d\d)[-/](\d\d)")
_DAY_FIRST, _MONTH_FIRST, _YEAR_FIRST = range(3)
_ORDERS = ("day, month, year", "month, day, year", "year, month, day")


def looks_like_date(cell: str) -> bool:
    return _form(cell.lower().translate(_SHAPE)) is not None


def compact_days(numbers: Array) -> Array:
    """Whole numbers such as 20240331, as days. NaN where there is no such date."""
    whole = np.nan_to_num(numbers).astype(np.int64)
    return _day(whole // 10_000, whole // 100 % 100, whole % 100)


def _form(shape: str) -> re.Match[str] | None:
    if len(shape) <= _LONGEST and "00" in shape:
        for pattern in _PATTERNS:
            if (form := re.fullmatch(pattern, shape)) and form.groupdict().get("name", "may") in _MONTHS:
                return form
    return None


def read_dates(cells: Sequence[str]) -> Reading | None:
    """None unless at least half of the values are dates, in some order of day and month."""
    shapes: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))
    for row, cell in enumerate(cells):
        shapes[cell.strip().lower().translate(_SHAPE)].append(row)
    days = np.full((len(_ORDERS), len(cells)), np.nan)
    present = np.zeros(len(cells), bool)
    gaps, short_years = set(), False
    for shape, rows in shapes.items():
        if form := _form(shape):
            days[:, rows] = _Fields(form, [cells[row].strip().lower() for row in rows]).days()
            short_years |= len(form["year"]) == 2
            if "first" in form.re.groupindex:
                gaps.add(form["gap"].strip())
        present[rows] = not is_missing(cells[rows[0]].strip())

    order = _order(days, dotted=gaps == {"."}) if gaps else _DAY_FIRST
    dated = ~np.isnan(days).all(axis=0)
    reading = Reading(days[order or _DAY_FIRST].copy())
    causes = {"is not a date": present & ~dated}
    if order is None:
        unsure = dated & (days[_DAY_FIRST] != days[_MONTH_FIRST])
        causes["is ambiguous, as either the day or the month may come first: write dates like 2024-12-31"] = unsure
        reading.values[unsure] = np.nan
    elif gaps:
        odd = dated & np.isnan(days[order])
        causes[f"is not in the order {_ORDERS[order]}, unlike other dates in the column"] = odd
        reading.decisions.append(f"Dates are read as {_ORDERS[order]}")
    if short_years:
        reading.decisions.append("Years of two digits are read as 1930 to 2029")
    reading.faults = dict(sorted((int(row), cause) for cause, rows in causes.items() for row in np.flatnonzero(rows)))
    return reading if 2 * dated.sum() >= max(1, present.sum()) and not _only_like_months(cells) else None


class _Fields:
    """The numbers in cells of one shape."""

    def __init__(self, form: re.Match[str], cells: Sequence[str]) -> None:
        self.form = form
        self.found = {name: text for name, text in form.groupdict().items() if text}
        self.letters = np.frombuffer("".join(cells).encode("utf-32-le"), np.int32).reshape(len(cells), -1)

    def number(self, name: str, default: int = 0) -> Array:
        if name not in self.found:
            return np.full(len(self.letters), default)
        digits = self.letters[:, slice(*self.form.span(name))] - ord("0")
        return digits @ 10 ** np.arange(digits.shape[1])[::-1]

    def days(self) -> Array:
        """A row of days for each order in which the cells can be read, or one for all. NaN where there is no date."""
        written = self.number("year")
        short = len(self.found["year"]) == 2
        year = _full_year(written) if short else written
        if "first" in self.found:
            first, middle = self.number("first"), self.number("middle")
            if short and len(self.found["first"]) == 2:
                year_first = _day(_full_year(first), middle, written)
            else:
                year_first = np.full(len(first), np.nan)
            return np.array([_day(year, middle, first), _day(year, first, middle), year_first]) + self._time()
        if "week" in self.found:
            fourth, week = _day(year, np.array(1), np.array(4)), self.number("week")  # 4 January is in week 1
            return np.where((week >= 1) & (week <= 53), fourth - (fourth + 3) % 7 + 7 * (week - 1), np.nan)
        month = self.number("month", _MONTHS.get(self.found.get("name", ""), 1))
        if "quarter" in self.found:
            month = 3 * self.number("quarter") - 2
        if "month" in self.found and "day" not in self.found:
            month = np.where((year >= 1600) & (year < 2200), month, 0)  # 4711-03 is a code, and 0 is no month
        return _day(year, month, self.number("day", 1)) + self._time()

    def _time(self) -> Array:
        """The part of a day since midnight, in UTC where the cell names a zone."""
        hour, minute, second = map(self.number, ("hour", "minute", "second"))
        valid = (60 * hour + minute <= 24 * 60) & (minute < 60) & (second <= 60)
        if half := self.found.get("half"):
            valid &= hour <= 12
            hour = hour % 12 + (12 if half == "p" else 0)
        east = (60 * self.number("zone_hour") + self.number("zone_minute")) * int(self.found.get("east", "") + "1")
        minutes = 60 * (hour - _ZONES[self.found.get("zone", "utc")]) + minute - east
        seconds = 60 * minutes + second + self.number("part") / 10 ** len(self.found.get("part", ""))
        return np.where(valid, seconds / 86_400, np.nan)


def _full_year(year: Array) -> Array:
    return year + np.where(year < 30, 2000, 1900)  # as in Excel


def _day(year: Array, month: Array, day: Array) -> Array:
    months = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
    start, end = (each.astype("datetime64[D]").astype(float) for each in (months, months + 1))
    return np.where(
        (year > 0) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start), start + day - 1, np.nan
    )


def _order(days: Array, dotted: bool) -> int | None:
    """The order that makes the most cells dates; else the one that spaces them evenly; else the one that sorts them."""
    dates = [each[~np.isnan(each)] for each in days]
    usual = max(dates[:_YEAR_FIRST], key=len)
    if len(dates[_YEAR_FIRST]) > len(usual):
        return _YEAR_FIRST
    if len(dates[_YEAR_FIRST]) == len(usual) > 9 and np.ptp(dates[_YEAR_FIRST]) < 0.2 * np.ptp(usual):
        return _YEAR_FIRST if np.ptp(usual) > 20 * 365 else None  # days of the month, taken for years, span decades
    day_first, month_first = dates[:_YEAR_FIRST]
    if len(day_first) != len(month_first):
        return _DAY_FIRST if len(day_first) > len(month_first) else _MONTH_FIRST
    if dotted or np.array_equal(day_first, month_first):
        return _DAY_FIRST
    if min(len(np.unique(day_first)), len(np.unique(month_first))) < 5:
        return None
    steps = [np.diff(np.unique(each)) for each in (day_first, month_first)]
    uneven = [each.max() / each.min() for each in steps]
    if min(uneven) < 4.5 and max(uneven) > 5 * min(uneven):
        return int(np.argmin(uneven))
    ordered = [bool((steps >= 0).all() or (steps <= 0).all()) for steps in map(np.diff, (day_first, month_first))]
    return ordered.index(True) if sum(ordered) == 1 else None


def _only_like_months(cells: Sequence[str]) -> bool:
    """Seasons such as 2010-11, 2011-12, and days without a year such as Jan-01, Jan-02."""
    cells = [cell.strip() for cell in cells[:500] if not is_missing(cell.strip())]
    seasons = [_SEASON.fullmatch(cell) for cell in cells]
    if len(set(cells)) > 1 and all(each and (int(each[1]) + 1) % 100 == int(each[2]) for each in seasons):
        return True
    pairs = [match.groups() for cell in cells if (match := _MONTH_AND_NUMBER.fullmatch(cell))]
    months, numbers = (sum(a[i] != b[i] for a, b in pairwise(pairs)) for i in (0, 1))
    return len(pairs) == len(cells) and numbers > 1.5 * months
