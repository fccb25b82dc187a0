"""Numbers and quotes as spreadsheets show them, and the header above them."""

import csv
import io
import random
from decimal import Decimal

import numpy as np
import pytest

from kernel_explorer.files.tables import parse_table


def column_of(cells, separator="\t", beside="7"):
    table = parse_table(f"v{separator}w\n" + "".join(f'"{cell}"{separator}"{beside}"\n' for cell in cells))
    assert table.names == ("v", "w")
    return table.columns[0]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("12.1%|-3 %|(5%)|0", [0.121, -0.03, -0.05, 0]),
        ("12,1 %|%7|0,5", [0.121, 0.07, 0.5]),
        ("$124,542|-$5|$-6|($7.50)|$ (8)|$ -   |USD 9", [124542, -5, -6, -7.5, -8, 0, 9]),
        ("1.234,50 €|EUR 3|12,- €|- €|4€", [1234.5, 3, 12, 0, 4]),
        ("45.000 €|950 €", [45000, 950]),
        ("$3.459|$3.519", [3.459, 3.519]),
        ("R$ 1.200,00|R$ 3,5", [1200, 3.5]),
        ("₹12,34,567|Rs. 1,00,000|Rs.500", [1234567, 100000, 500]),
        ("CHF 1'234.50|CHF 12’000.–", [1234.5, 12000]),
        ("1 234 kr|12\u202f000 kr.", [1234, 12000]),
        ("45,000|12|0", [45000, 12, 0]),
        ("45,000|950.5", [45000, 950.5]),
        ("1.234.567|1.234", [1234567, 1234]),
        ("(1.60)|2.5-|-|3", [-1.6, -2.5, 0, 3]),
        ("1,200 | -   |300 ", [1200, 0, 300]),
        ("$5|-|$6", [5, np.nan, 6]),
        ("2019|2020|2021", [2019, 2020, 2021]),
    ],
)
def test_numbers(cells, values):
    column = column_of(cells.split("|"))
    assert not (column.faults or column.dated)
    np.testing.assert_array_equal(column.values, values)


@pytest.mark.parametrize("seed", range(40))
def test_formatted_numbers_read_back_exactly(seed):
    rng = random.Random(seed)
    group, mark = rng.choice([",.", ".,", " ,", "'.", "\u00a0,", " ."])
    unit = rng.choice(["{}", "${}", "{} €", "£ {}", "{} zł", "JPY {}", "{}%"])
    negative = rng.choice(["-{}", "({})", "{}-", "−{}"])
    numbers = [Decimal(rng.randint(-(10 ** rng.randint(1, 9)), 10**6)) / 100 for _ in range(20)]
    cells = [unit.format(f"{abs(n):,.2f}".translate(str.maketrans(",.", group + mark))) for n in numbers]
    cells = [negative.format(cell) if n < 0 else cell for cell, n in zip(cells, numbers, strict=True)]
    column = column_of(cells, rng.choice(",;\t"))
    assert column.values.tolist() == [float(n / 100 if "%" in unit else n) for n in numbers]


@pytest.mark.parametrize(
    ("cell", "separator", "beside", "value"),
    [
        ("45,000", ",", "7", 45000),
        ("45,000", ";", "7.5", 45000),
        ("45,000", ";", "7,5 %", 45),
        ("$45,000", ";", "7", 45000),
        ("45.000", ";", "7,5", 45000),
        ("45.000", ",", "7", 45),
        ("45.000", ",", "rooms 1,2", 45),
    ],
)
def test_the_rest_of_the_file_says_what_a_comma_is(cell, separator, beside, value):
    assert column_of([cell] * 3, separator, beside).values.tolist() == [value] * 3


@pytest.mark.parametrize(
    ("cells", "separator", "complaint"),
    [
        (["45,000", "1,250"], ";", "“45,000” is ambiguous: write 45000 or 45.0000"),
        (["12%", "15", "13%"], ",", "“15” is ambiguous: only some"),
        (["$1", "$2", "£3"], ",", "“£3” has another unit"),
        (["1", "2", "(-3)"], ",", "“(-3)” is not a number"),
    ],
)
def test_ambiguous_cells_are_faults(cells, separator, complaint):
    assert complaint in column_of(cells, separator).complaint


@pytest.mark.parametrize("cells", ["R1 R2 R3", "A1 B2 C3", "1-5 6-10 11-20", "$ $$ $$$", "12:30 13:45"])
def test_codes_stay_text(cells):
    assert list(column_of(cells.split()).texts) == cells.split()


def test_notes_say_how_cells_were_read():
    notes = parse_table("a\tb\tc\td\n5%\t1,200\t(3)\t31/1/2020\n6%\t3,400\t-\t1/2/2020\n").notes
    for word, name in [("fractions", "a"), ("thousands", "b"), ("negative", "c"), ("dash", "c"), ("day, month", "d")]:
        assert any(word in note and note.endswith(f"“{name}”.") for note in notes)


@pytest.mark.parametrize(
    ("cells", "read"),
    [
        (["5'11\"", "6'0\"", "5'2\""], None),
        (['"Big" Joe', "Ann", "Bo"], None),
        (['"open', "shut", "5'11\""], ["open", "shut", "5'11\""]),
        (['"open', '"a, b"', "c"], ["open", "a, b", "c"]),
        (['"5\'11""', '"6\'0""', "c"], ["5'11\"", "6'0\"", "c"]),
        (['"say "hi", then go"', "b", '"'], ['say "hi", then go', "b", ""]),
    ],
)
@pytest.mark.parametrize("row", ["{1},{0},2", "{0},{1},2", "2,{1},{0}"])
def test_a_stray_quote_costs_no_row(cells, read, row):
    table = parse_table(row.format("who", "n").replace("2", "m") + "\n" + "\n".join(map(row.format, cells, "345")))
    assert table.columns[table.names.index("who")].shown(9) == (read or cells)
    assert list(table.lines) == [2, 3, 4]


@pytest.mark.parametrize("seed", range(20))
def test_well_quoted_text_is_read_as_the_csv_module_wrote_it(seed):
    rng = random.Random(seed)
    texts = ["a" + "".join(rng.choices(["bc", " d", ",", '"', "\n", "e f"], k=6)) + "z" for _ in range(30)]
    out = io.StringIO()
    csv.writer(out).writerows([("text", "label"), *((text, rng.choice(["ham", "spam"])) for text in texts)])
    assert list(parse_table(out.getvalue()).columns[0].texts) == texts


@pytest.mark.parametrize(
    ("text", "name", "values"),
    [
        ("1\n2.5\n3\n", "column 1", [1, 2.5, 3]),
        ("air temperature\n1\n2.5\n3\n", "air temperature", [1, 2.5, 3]),
        ("t\n1,5\n2,5\n3,5\n", "t", [1.5, 2.5, 3.5]),
        ("price\n$ 45,000\n$ 900\n", "price", [45000, 900]),
        ("$45,100\n$1,200\n", "column 1", [45100, 1200]),
        ("12 %\n13 %\n", "column 1", [0.12, 0.13]),
        ("Readings\n\nt\n°C\n1\n2\n", "t", [1, 2]),
    ],
)
def test_one_column_of_numbers(text, name, values):
    [column] = parse_table(text).columns
    assert (column.name, column.values.tolist()) == (name, values)


def test_a_title_above_numbers_and_labels_does_not_make_them_decimals():
    assert parse_table("Results\n31,0\n45,1\n52,1\n").preview(1) == [["31", "0"]]


CARS = ["low,med,5more,more,big,good", *["high,med,2,4,small,bad", "low,low,4,2,big,good", "low,med,3,4,big,bad"] * 3]
CARS += ["high,low,5more,more,small,bad", "high,med,5more,more,big,good"]
MUSHROOMS = ["p,k,s,n", "e,x,s,y", "e,b,s,w", "p,x,y,w", "e,x,s,n", "e,x,y,y", "e,b,s,w"]
SMOKERS = ["smoker,north,ill", "never,south,well", "never,north,well", "smoker,south,ill", "never,south,ill"]
MESSAGES = ["see you at the gate,ham", "win a big prize now,spam", "on my way home,ham", "call to win cash,spam"]
LABEL_FIRST = [f"{i % 2},{i}.5,-{i}.25" for i in range(10)]


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("buying,upkeep,doors,persons,boot,verdict", CARS),
        ("edible,cap,skin,colour", MUSHROOMS),
        ("smoker,region,health", SMOKERS),
        ("message,spam", MESSAGES),
        ("0,1,2", LABEL_FIRST),
        ("0,1,2", [row.replace("0,", "-1,") for row in LABEL_FIRST]),
        ("0,1,2", ["cat,1,2", "dog,3,4", "cat,5,6", "dog,7,8"]),
        ("rate,cost,gain", ["5%,$3,(2)", "6%,$4,(1)", "7%,$5,3"]),
        ("dose,response", ["(2.00),(1.992)", "(1.60),(2.150)", "0.40,0.3"]),
        ("age,smoker", ["30,smoker", "41,never", "52,smoker"]),
        ("day,sky", ["2020-01-01,sun", "2020-01-02,rain", "2020-01-03,fog"]),
        ("place,1/22/20,1/23/20", ["here,1,2", "there,3,4"]),
        ("x,y,z", ["0,1,2", "1,1.5,2.5", "2,2.5,3.5", "3,3.5,4.5", "4,4.5,5.5"]),
    ],
)
def test_a_header_is_no_row_and_a_row_is_no_header(header, rows):
    named, bare = parse_table("\n".join([header, *rows])), parse_table("\n".join(rows))
    assert (named.names, named.n_rows) == (tuple(header.split(",")), len(rows))
    assert (bare.has_header, bare.n_rows) == (False, len(rows))


def test_a_marked_export_declares_its_columns():
    table = parse_table("id,day,note,sort [class],split,f\n1,2020-01-01,'2,a,train,0.5\n2,2020-01-02,b,A,test,1\n")
    assert [column.declared for column in table.columns] == ["input", "input", "text", "category", "", "ignored"]
    assert (table.target, table.columns[3].exact, table.columns[1].dated) == (3, True, True)
    assert parse_table("x,y [value]\n1,2\n").columns[1].declared == "number"
