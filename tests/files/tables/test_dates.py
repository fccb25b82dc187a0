"""Dates, checked against the standard library's own."""

import random
import re
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest

from kernel_explorer.files.tables import parse_table


def column_of(cells):
    table = parse_table("when\tv\n" + "".join(f"{cell}\t1\n" for cell in cells))
    assert table.names == ("when", "v")
    return table.columns[0]


def days(moment):
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / 86_400


FORMATS = """%Y-%m-%d|%Y/%m/%d|%Y.%m.%d|%Y-%m-%d %H:%M:%S|%Y-%m-%dT%H:%M:%S.%f%z|%Y-%m-%dT%H:%MZ|%Y%m%dT%H%M%S
%d/%m/%Y|%m/%d/%Y|%d-%m-%y|%m/%d/%y %I:%M %p|%d.%m.%Y|%d.%m.%y %H:%M|%d. %m. %Y|%y/%m/%d|%d %B %Y|%b %d, %Y|%d-%b-%y
%B %Y|%Y-%b|%A, %B %d, %Y|%d%b%Y|%a %b %d %H:%M:%S %Y|%a, %d %b %Y %H:%M:%S %z|%Y年%m月%d日|%YM%m
%Y-%m|%m/%Y|%b-%y"""


@pytest.mark.parametrize("form", FORMATS.replace("\n", "|").split("|"))
def test_written_dates_read_back(form):
    rng = random.Random(form)
    start = datetime(1975, 1, 1, tzinfo=timezone(timedelta(minutes=rng.choice([-210, 60, 330]))))
    times = [start + timedelta(days=rng.uniform(0, 19_000)) for _ in range(60)]
    cells = [re.sub("%.", lambda code, time=time: time.strftime(code[0]), form) for time in times]  # in any locale
    column = column_of(cells)
    assert column.dated and not column.faults
    np.testing.assert_allclose(column.values, [days(datetime.strptime(c, form)) for c in cells], rtol=0, atol=1e-10)


@pytest.mark.parametrize(
    ("cell", "iso"),
    [
        ("2023Q2", "2023-04-01"),
        ("Q4 2023", "2023-10-01"),
        ("3Q23", "2023-07-01"),
        ("2021-W01", "2021-W01-1"),
        ("3. März 2021", "2021-03-03"),
        ("5 de enero de 2021", "2021-01-05"),
        ("Sept. 21st, 2021", "2021-09-21"),
        ("1.2.2021", "2021-02-01"),
        ("2021-02-01 12:00:00+05:30", "2021-02-01T06:30"),
        ("2021-02-01 7 pm EST", "2021-02-02"),
    ],
)
def test_other_spellings(cell, iso):
    assert column_of([cell, "NA", cell]).values[2] == days(datetime.fromisoformat(iso))


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y"])
@pytest.mark.parametrize(
    "moments",
    [
        [datetime(2020 + i // 12, i % 12 + 1, 1) for i in range(30) if i != 7],
        [datetime(2020, month, day) for month, day in [(1, 5), (1, 9), (2, 3), (4, 1), (4, 11), (9, 2)]],
    ],
    ids=["monthly", "sorted"],
)
def test_regular_order_tells_day_from_month(form, moments):
    assert column_of([moment.strftime(form) for moment in moments]).values.tolist() == list(map(days, moments))


@pytest.mark.parametrize(
    ("cells", "faults", "complaint"),
    [
        (["01/01/2020", "01/02/2020", "01/03/2020"], (1, 2), "Line 3.*either the day or the month"),
        (["13/01/2020", "14/01/2020", "01/15/2020"], (2,), "Line 4.*not in the order day, month, year"),
        (["2021-02-28", "2021-02-29", "", "2021-03-01", "soon"], (1, 4), "Line 3.*“2021-02-29” is not a date"),
    ],
)
def test_faults(cells, faults, complaint):
    column = column_of(cells)
    assert (column.dated, column.faults) == (True, faults)
    assert re.search(complaint, column.complaint)
    assert np.isnan(column.values[list(faults)]).all()


@pytest.mark.parametrize(
    "cells",
    [
        "2020 2021",
        "20200101 20200102",
        "2020.01 2020.02",
        "2010-11 2011-12 2012-13",
        "Jan-01 Jan-02",
        "May June",
        "4711-03",
    ],
)
def test_what_only_resembles_dates(cells):
    assert not column_of(cells.split()).dated


@pytest.mark.parametrize("row", ["2020-01-0{} 10:30,{}", "Jan {}, 2020;{}", "Jan {}, 2020\t{}", "0{}.01.2020 {}"])
def test_dates_are_data_when_the_separator_and_the_header_are_found(row):
    table = parse_table("\n".join(row.format(i, i) for i in range(1, 5)))
    when, value = table.columns
    assert (np.floor(when.values).tolist(), value.values.tolist()) == ([18262, 18263, 18264, 18265], [1, 2, 3, 4])


def test_eight_digits_under_the_name_of_a_date_are_dates_if_all_of_them_can_be():
    dates = parse_table("date,y\n19710101,1\n19700103,2\n?,3").columns[0]
    assert (dates.dated, dates.values[:2].tolist(), dates.missing.tolist()) == (True, [365, 2], [False, False, True])
    assert not parse_table("date,y\n19710101,1\n19700230,2").columns[0].dated
