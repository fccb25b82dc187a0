"""Comments above a table, and headers of several rows."""

import pytest

from kernel_explorer.errors import InputError
from kernel_explorer.files.tables import UnclearTarget, choose, find_column, parse_table, to_dataset

BODY = "".join(f"{2000 + i},{300 + i * 1.5},{i % 7 / 10}\n" for i in range(30))
UNNAMED = ("column 1", "column 2", "column 3")
PROSE = "# these are data\n# made, checked, shared\n#\n" * 60


@pytest.mark.parametrize("separator", ", \t")
@pytest.mark.parametrize(
    ("above", "names"),
    [
        ("# Log\n#,level,error", UNNAMED),
        (f"{PROSE}# Please cite the station that made them", UNNAMED),
        ("# one,two,three\n# and then something else entirely", UNNAMED),
        (f"{PROSE}year,level,error", ("year", "level", "error")),
        (f"{PROSE}# year,level,error\n#-----", ("year", "level", "error")),
        ("# year,level,error\n# yr,ppm,ppm", ("year", "level", "error")),
    ],
    ids=range(6),
)
def test_only_the_last_comment_is_a_header_and_only_if_it_names_every_column(above, names, separator):
    table = parse_table(f"{above}\n{BODY}".replace(",", separator))
    assert (table.names, table.n_rows) == (names, 30)


@pytest.mark.parametrize("header", ["#,a,b", "%fat,a,b", "# Log\n#,a,b"])
def test_a_name_may_look_like_a_comment(header):
    assert parse_table(f"{header}\n1,2.5,3\n2,3.5,1\n").names == tuple(header.split("\n")[-1].split(","))


def test_a_monthly_record_under_wrapped_comments_is_asked_about():
    comments = "#       decimal  monthly  st. dev\n#       date  average  of days\n"
    rows = "".join(
        f" {1990 + i // 12} {i % 12 + 1} {1990 + i / 12:.3f} {350 + i / 7:.2f} 0.{i * 7}\n" for i in range(180)
    )
    table = parse_table(comments + rows)
    assert (table.has_header, table.n_rows) == (False, 180)
    with pytest.raises(UnclearTarget, match="“column 4”"):
        choose(table)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Year,Gas,seasonally\n,,adjusted\n,[ppm],[ppm]", ("Year", "Gas", "seasonally adjusted")),
        ("Year,Gas,Gas\n,raw,adjusted", ("Year", "Gas raw", "Gas adjusted")),
        (",Air,Sea\nYear,heat,heat", ("Year", "Air heat", "Sea heat")),
        ("Calendar,Air,Sea\nyear,heat,level", ("Calendar year", "Air heat", "Sea level")),
        ("Year,Gas,Heat\n,dry,[ppm]", ("Year", "Gas dry", "Heat")),
        ("Inputs,,Output\nYear,Gas,Heat", ("Year", "Gas", "Heat")),
        ("Site,North,Shore\n\nYear,Gas,Heat", ("Year", "Gas", "Heat")),
        ("Readings of the station,north shore,by hand\nYear,Gas,Heat", ("Year", "Gas", "Heat")),
    ],
)
def test_a_header_of_several_rows(header, names):
    table = parse_table(f"{header}\n{BODY}")
    assert (table.names, table.n_rows, table.columns[1].faults) == (names, 30, ())


def test_a_column_answers_to_any_row_of_its_name():
    table = parse_table("Sepal,,Petal,,Kind\nlong,wide,long,wide,\n1,2,3,4,a\n5,6,7,8,b\n2,3,4,5,a\n")
    assert table.names == ("Sepal long", "Sepal wide", "Petal long", "Petal wide", "Kind")
    with pytest.raises(InputError, match="could be any"):
        find_column(table, "long")
    assert find_column(parse_table(f"Year,Gas,Heat\n,dry,mean\n{BODY}"), "gas") == 1


def test_a_first_row_of_gaps_is_no_part_of_the_header():
    table = parse_table("a,b,kind\nNA,,owl\n1,2,cat\n3,4,dog\n")
    assert (table.names, table.n_rows) == (("a", "b", "kind"), 3)


@pytest.mark.parametrize(
    ("above", "names"),
    [
        ("# Two class problem", UNNAMED),
        ("# Source: the station", UNNAMED),
        ("#YY WSPD GST\n#yr m/s m/s", ("YY", "WSPD", "GST")),
        ("# label u v\n#", ("label", "u", "v")),
    ],
)
def test_a_sentence_is_no_header_and_a_comment_that_is_one_gets_a_note(above, names):
    table = parse_table(f"{above}\n0 1.5 2\n{BODY.replace(',', ' ')}")
    assert table.names == names and any("is read as" in note for note in table.notes)


def test_names_keep_their_roles_above_a_row_of_descriptions():
    rows = "".join(f"{20240101 + i},{i % 3 + 1},{['train', 'test'][i % 2]},{i / 3}\n" for i in range(12))
    table = parse_table(f"date,sample_weight,split,outcome\nyyyymmdd,how often,which part,in degrees\n{rows}")
    data = to_dataset(table, choose(table))
    assert table.columns[0].dated and table.columns[2].is_split and set(data.weights.tolist()) == {1, 2, 3}


def test_under_several_rows_of_headings_position_does_not_choose_the_target():
    with pytest.raises(UnclearTarget, match="Gas raw"):
        choose(parse_table(f"Year,Gas,Gas\n,raw,adjusted\n{BODY}"))


@pytest.mark.parametrize(
    ("values", "gaps"),
    [("310 -99.99 312", 1), ("-30 -9999 -9999 12", 2), ("0.1 -9.99 0.2", 1), ("-80 -99 3", 0), ("1 -9 3", 0)],
)
def test_a_row_of_nines_far_below_the_other_values_is_a_gap(values, gaps):
    table = parse_table("x,y\n" + "".join(f"{i},{value}\n" for i, value in enumerate(values.split())))
    assert table.columns[1].missing.sum() == gaps
    assert any("is read as a gap" in note for note in table.notes) == bool(gaps)


def test_subtotals_are_passed_over_but_a_level_named_total_is_not():
    def rows(name):
        return "name,u,kind\n" + "".join(
            f"{'Total' if i % 5 == 4 else name(i)},{i},{'ab'[i // 6]}\n" for i in range(12)
        )

    assert parse_table(rows(lambda i: f"s{i}")).n_rows == 10
    assert parse_table(rows(lambda i: ["men", "women"][i % 2])).n_rows == 12
