from datetime import datetime, timedelta

import numpy as np
import pytest

from kernel_explorer.datasets.dates import date_text, parse_date
from kernel_explorer.errors import InputError


def days(text):
    return (np.datetime64(text, "us") - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")


@pytest.mark.parametrize(
    "text",
    [
        "1970-01-01",
        "0001-01-01",
        "9999-12-31",
        "1949-02-28 00:01",
        "2024-02-29 10:00",
        "2023-01-07 00:00:10",
        "1605-11-05 09:30:05.25",
        "2023-01-07 23:59:59.999999",
        "1969-12-31 23:59:59.00001",
    ],
)
def test_a_date_has_its_shortest_text(text):
    assert date_text(days(text)) == text
    assert parse_date(text) == pytest.approx(days(text), rel=3e-16)


def test_any_microsecond_of_our_time_comes_back():
    for count in np.random.default_rng(0).integers(-(2 * 10**15), 2 * 10**15, 500).tolist():
        moment = datetime(1970, 1, 1) + timedelta(microseconds=count)
        assert datetime.fromisoformat(date_text(count / 86_400_000_000)) == moment


def test_a_rough_date_leaves_out_what_cannot_be_told():
    moment = days("2023-01-07 09:30:05")
    assert [date_text(moment, within) for within in (1, 0.01)] == ["2023-01-07", "2023-01-07 09:30"]


@pytest.mark.parametrize("value", [-719163.0, 2932897.0, 1e100, -1e100, float("inf")])
def test_beyond_the_calendar_it_is_the_number(value):
    assert float(date_text(value)) == value


def test_typed_dates():
    for typed, meant in {
        " 2023/1/7 9:30 ": "2023-01-07 09:30",
        "2023-03": "2023-03-01",
        "2023": "2023-01-01",
        "2023-01-07T09:30+02:00": "2023-01-07 07:30",
    }.items():
        assert date_text(parse_date(typed)) == meant
    for typed in ("", "19500", "2023-02-30", "1/7/2023", "soon"):
        with pytest.raises(InputError, match="not a date"):
            parse_date(typed)
