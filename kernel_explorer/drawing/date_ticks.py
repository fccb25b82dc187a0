"""Ticks on the calendar, for an axis whose coordinate is days since 1970-01-01."""

import math
from datetime import datetime, timedelta
from functools import lru_cache

from kernel_explorer.datasets.dates import EPOCH, days_of
from kernel_explorer.formatting import number

_YEAR, _CYCLE = 365.2425, 146_097  # days; the calendar repeats every 400 years
_MONTH, _SECOND, _DAY = _YEAR / 12, 1000, 86_400_000  # the last two in milliseconds
_FIRST, _LAST = days_of(datetime.min), days_of(datetime(9999, 12, 31))
_CLOCK_STEPS = (  # in milliseconds
    *(1, 2, 5, 10, 20, 50, 100, 200, 500),
    *(unit * count for unit in (_SECOND, 60 * _SECOND) for count in (1, 2, 5, 10, 15, 30)),
    *(_DAY // count for count in (24, 12, 8, 4, 2, 1)),
    *(2 * _DAY, 4 * _DAY, 7 * _DAY, 14 * _DAY),
)
_MONDAY = 4 * _DAY


@lru_cache(64)
def date_ticks(low: float, high: float, pixels: float, spacing: float = 80) -> list[tuple[float, str]]:
    """Round moments about `spacing` pixels apart. Beyond the years 1 to 9999 only whole years are marked."""
    least = 0.75 * (high - low) * spacing / max(pixels, 2.5 * spacing)
    if not 0 < least < math.inf:
        return []
    if least > 6 * _MONTH:
        return _years(low, high, least / _YEAR)
    low, high = max(low, _FIRST), min(high, _LAST)
    if low > high:
        return []
    if step := next((step for step in _CLOCK_STEPS if step >= least * _DAY), None):
        return _clock(low, high, step)
    return _months(low, high, next(step for step in (1, 2, 3, 6) if step * _MONTH >= least))


def _clock(low: float, high: float, step: int) -> list[tuple[float, str]]:
    """Weeks begin on Mondays."""
    first, last = math.ceil((low * _DAY - _MONDAY) / step), math.floor((high * _DAY - _MONDAY) / step)
    length = _label_length(step)
    moments = [EPOCH + timedelta(milliseconds=_MONDAY + i * step) for i in range(first, last + 1)]
    return [(days_of(moment), moment.isoformat(" ", "milliseconds")[:length]) for moment in moments]


def _label_length(step: int) -> int:
    """How much of a moment's text tells apart ticks that are `step` milliseconds apart."""
    if step >= _DAY:
        return len("2000-01-31")
    if step >= 60 * _SECOND:
        return len("2000-01-31 23:59")
    if step >= _SECOND:
        return len("2000-01-31 23:59:59")
    return len("2000-01-31 23:59:59.999")


def _months(low: float, high: float, step: int) -> list[tuple[float, str]]:
    first, last = ((EPOCH + timedelta(days=end)).year for end in (low, high))
    moments = [datetime(year, month, 1) for year in range(first, last + 1) for month in range(1, 13, step)]
    return [(days_of(moment), moment.isoformat()[:7]) for moment in moments if low <= days_of(moment) <= high]


def _years(low: float, high: float, least: float) -> list[tuple[float, str]]:
    power = 10 ** max(0, math.floor(math.log10(least)))
    step = next(count * power for count in (1, 2, 5, 10) if count * power >= least)
    first, last = (math.floor((1970 + end / _YEAR) / step) for end in (low, high))
    digits = min(15, max(5, len(str(max(abs(first), abs(last)))) + 1))
    years = range(first * step, (min(last, first + 60) + 2) * step, step)
    return [(_new_year(year), number(float(year), digits)) for year in years if low <= _new_year(year) <= high]


def _new_year(year: int) -> float:
    cycles, rest = divmod(year - 2000, 400)
    return days_of(datetime(2000 + rest, 1, 1)) + cycles * _CYCLE
