"""A date is a number of days since 1970-01-01. This turns it into ISO text and back."""

import re
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from math import isfinite, ulp

from kernel_explorer.errors import InputError

EPOCH = datetime(1970, 1, 1)
SECOND = 1 / 86_400  # days
_DAY = 86_400_000_000  # microseconds
_UNITS = (_DAY, 60_000_000, *(10**power for power in range(6, -1, -1)))


def days_of(moment: datetime) -> float:
    """A moment with a time zone counts in UTC."""
    return (moment - (EPOCH.replace(tzinfo=UTC) if moment.tzinfo else EPOCH)) / timedelta(days=1)


def date_text(days: float, within: float = 0.0) -> str:
    """The shortest of 2023-01-07, 2023-01-07 09:30 and 2023-01-07 09:30:05.25 that is right to the microsecond.

    It may be out by `within` days, where that is more. Beyond the years 1 to 9999 it is the number itself.
    """
    days = float(days)
    if not isfinite(days):
        return repr(days)
    exact, slack = Fraction(days) * _DAY, max(0.5, max(within, ulp(days)) * _DAY)
    nearest = (round(exact / unit) * unit for unit in _UNITS)
    microseconds = next(each for each in nearest if abs(each - exact) <= slack)
    try:
        moment = EPOCH + timedelta(microseconds=microseconds)
    except OverflowError:
        return repr(days)
    if moment.microsecond:
        return moment.isoformat(" ").rstrip("0")
    return moment.isoformat(" ").removesuffix(":00").removesuffix(" 00:00")


def parse_date(text: str) -> float:
    """A typed date, with the year first. A year or a month alone means its first day."""
    typed = text.strip()
    if found := re.fullmatch(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?)(?:[ T]+(\d\d?)(:.+))?)?)?", typed):
        year, month, day, hour, rest = found.groups("")
        typed = f"{year}-{month or 1:0>2}-{day or 1:0>2} {hour:0>2}{rest}"
    try:
        return days_of(datetime.fromisoformat(typed))
    except ValueError:
        raise InputError(f"{text[:40]!r} is not a date. Type it as 2023-01-31, or 2023-01-31 09:30.") from None
