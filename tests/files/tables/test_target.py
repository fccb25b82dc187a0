"""Kinds, targets and features, on made-up tables of the shapes that teaching data comes in."""

import json

import numpy as np
import pytest
from sklearn.preprocessing import OneHotEncoder

from kernel_explorer.cli.main import main
from kernel_explorer.errors import InputError
from kernel_explorer.files.points_csv import points_csv
from kernel_explorer.files.scene_file import open_scene, save_scene
from kernel_explorer.files.tables import (
    UnclearTarget,
    accounts,
    choose,
    parse_table,
    to_dataset,
    with_test_table,
)
from kernel_explorer.scene.scene import Scene
from tests.files.tables.made_tables import ROWS, text_of

# The recipe, then the places of the target and of the features, from 1.
CLEAR = [
    ("Geschlecht:word Alter:whole Lohn:amount Kauf:bit", 4, [2, 3]),
    ("a:real Outcome:bit b:real c:real", 2, [1, 3, 4]),
    ("类别:word 长:real 宽:real", 1, [2, 3]),
    ("X:real Y:real farbe:word", 3, [1, 2]),
    ("set:word x:real y:real", 1, [2, 3]),
    ("x:real y:real z:real", 3, [1, 2]),
    ("y:real x1:real x2:real", 1, [2, 3]),
    ("rooms:rating area:real SalePrice:amount", 3, [1, 2]),
    ("a:real town:word b:real", 3, [1]),
    ("three real whole real whole", 1, [2, 3, 4, 5]),
    ("sign bit real real", 1, [2, 3, 4]),
    ("long answer real real", 2, [3, 4]),
    ("up real real bit", 4, [2, 3]),
    ("gappy real real bit", 4, [2, 3]),
    ("up real", 2, [1]),
    ("a:real b:real sort:word Kundennummer:gappy", 3, [1, 2]),
    ("Stt:up a:real b:real sort:word", 4, [2, 3]),
    ("a:real userid:long b:real sort:word", 4, [1, 3]),
    ("Roll_No:shuffled a:real acid:whole sort:word", 4, [2, 3]),
    ("Subject:thrice a:real b:real", 3, [2]),
    ("year:year a:real b:real", 3, [1, 2]),
    ("num_rooms:count heat_index:whole b:real", 3, [1, 2]),
    ("a:real b:real cluster_id:three", 3, [1, 2]),
    ("a:real b:real target:three species:blocks", 4, [1, 2]),
    ("label:name a:real b:real sort:word", 4, [2, 3]),
    ("a:real b:real who:name when:date", 2, [1]),
    ("a:real price:amount batch:same", 2, [1]),
    ("x1:real x2:same label:bit", 3, [1, 2]),
    ("a:real b:real label:same", 3, [1, 2]),
    ("sold:whole when:date", 1, [2]),
    ("a:real extra:rare b:messy label:bit", 4, [1]),
    ("a:word b:answer c:word d:answer", 4, [1, 2, 3]),
    ("id:up topic:word body:prose label:bit", 4, [3]),
    ("answer prose", 1, [2]),
    ("variety:blocks a:real b:real", 1, [2, 3]),
    ("Student:up hours:real marks:rising", 3, [2]),
    ("form:blocks Nr:again a:real b:real kind:answer", 5, [3, 4]),
    ("a:real index:mixed b:real sort:word", 4, [1, 3]),
    ("year real real", 3, [1, 2]),
    ("three three three bit", 4, [1, 2, 3]),
    ("same rating whole whole digit", 5, [1, 2, 3, 4]),
    ("a:real town:word b:real c:whole cost:real", 5, [1, 2, 3, 4]),
    ("a:real b:real c:real who:name set:side site_id:word remark:seldom cost:real", 8, [1, 2, 3]),
    ("a:real b:real c:real colour:blocks label:three", 5, [1, 2, 3]),
    ("Stt:up a:rising b:rising c:real", 4, [2, 3]),
    ("PatientNo:fourdigit amount_paid:fourdigit num_visitors:long b:bit", 4, [2, 3]),
    ("a:real b:real c:real train:bit", 3, [1, 2]),
    ("date:ymd a:real", 2, [1]),
]
UNCLEAR = [
    ("Class:rating Age:whole Survived:bit Fare:real", [1, 3]),
    ("Gender:answer Height:real Weight:real", [1, 3]),
    ("price:amount area:real furnished:word", [1, 3]),
    ("a:real price:amount b:real", [2, 3]),
    ("x:real y:real error:real", [1, 2, 3]),
    ("word real real count", [1, 4]),
    ("word whole amount bit", [1, 4]),
    ("side:word q1:answer q2:answer q3:answer", [1, 4]),
    ("fuel:word engine:real co2:real", [1, 3]),
    ("treated:bit before:real after:real", [1, 3]),
    ("word real real whole", [1, 4]),
    ("len:real supp:answer mg:dose", [1, 2, 3]),
    ("failures:three temp:whole pressure:setting", [1, 2, 3]),
    ("model:word price:amount km:real gearbox:word", [1, 2, 4]),
    ("response:real a:real cured:answer", [1, 3]),
    ("Species:word a:real Weight:real", [1, 3]),
    ("a:real b:real c:real rides:whole sofar:running", [1, 2, 3, 4, 5]),
    ("breed:word a:real b:real sex:answer", [1, 2, 3, 4]),
    ("Sorte:blocks a:shifted b:real", [1, 3]),
    ("a:real b:real batch:same who:name", [1, 2]),
    ("a:real b:real remark:seldom", [1, 2]),
    ("real real real name", [1, 2, 3]),
    ("digit same pixel whole pixel same", [1, 5]),
    ("digit rating whole whole pixel", [1, 5]),
    ("digit bit bit bit", [1, 4]),
    ("V1:digit V2:rating V3:whole V4:rating", [1, 4]),
    ("mass:real p1:whole p2:whole p3:whole", [1, 2, 3, 4]),
    ("year:year mean:real unc:real", [1, 2, 3]),
]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("recipe", "target", "features"), CLEAR)
def test_roles(recipe, target, features, seed):
    table = parse_table(text_of(recipe, seed))
    choice = choose(table)
    assert (choice.target + 1, [i + 1 for i in choice.features]) == (target, features)
    assert len(to_dataset(table, choice)) == ROWS and all(each.reason for each in accounts(table, choice))


@pytest.mark.parametrize(("recipe", "candidates"), UNCLEAR)
def test_it_asks_where_two_are_plausible(recipe, candidates):
    with pytest.raises(UnclearTarget, match="--target") as caught:
        choose(parse_table(text_of(recipe)))
    assert [i + 1 for i in caught.value.candidates] == candidates


def load(text, **options):
    table = parse_table(text)
    return to_dataset(table, choose(table, **options))


def test_a_slip_costs_its_row_unless_the_column_was_asked_for_or_makes_the_picture():
    text = text_of("a:real b:slip c:real label:bit")
    assert load(text).skipped_rows == 1
    for other, options in ((text, {"features": ["a", "b", "c"]}), (text_of("a:real b:slip label:bit"), {})):
        with pytest.raises(InputError, match=r"Line 10.*“4o”"):
            load(other, **options)


def test_categories_are_one_hot_with_a_level_for_gaps_and_a_test_file_follows_them():
    train, test = [["red", "S"], ["", "M"], ["blue", "S"], ["red", "L"]] * 2, [["blue", "M"], ["", "S"], ["pink", "L"]]

    def text(rows):
        return "size,colour,a,label\n" + "".join(f"{b},{a},{i},{i % 2}\n" for i, (a, b) in enumerate(rows))

    data = with_test_table(load(text(train), features=["colour", "size"]), parse_table(text(test)))
    oracle = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    gaps_last = [[a or "~", b] for a, b in train + test]
    assert data.items.tolist() == oracle.fit(gaps_last[:8]).transform(gaps_last).tolist()
    assert data.columns == ("colour", "size") and data.features[2] == "colour is missing"


def test_a_test_file_of_a_few_rows_keeps_the_training_files_labels():
    for labels in (["AA", "Aa", "aa"], ["EU", "NA", "AS"]):
        train = load("x,label\n" + "".join(f"{i},{labels[i % 3]}\n" for i in range(12)))
        assert with_test_table(train, parse_table(f"x,label\n1,{labels[1]}\n")).labels[-1] == labels[1]


def test_dates_are_exported_as_dates():
    data = load(text_of("when:date a:real sold:whole"), features=["when", "a"])
    again = load(text := points_csv(data, {}))
    assert text.splitlines()[1].startswith("2021-03-01,")
    assert (again.dates, again.items.tolist()) == (("when",), data.items.tolist())


@pytest.fixture
def run(tmp_path, capsys):
    def run(content, *options):
        (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return main(["fit", str(tmp_path / "t.csv"), *options]), *capsys.readouterr()

    return run


def test_the_command_line_asks_with_status_2(run):
    status, out, error = run(text_of(UNCLEAR[1][0]))
    assert (status, out) == (2, "") and "“Gender” or “Weight”" in error and "--target" in error


def test_the_question_says_why_it_is_asked(run):
    error = run(text_of("digit same pixel whole pixel same"))[2]
    assert "“column 6” would have to be passed over, as it has only one value" in error and "“column 1”" in error


def test_a_counter_beside_the_one_feature_of_a_regression_is_asked_about(run):
    text = text_of("Spannung:up a:real Strom:rising")
    status, _, error = run(text)
    assert status == 2 and "“Spannung” may number the rows" in error and "--features" in error
    assert load(text, features=["Spannung", "a"]).items[:, 0].tolist() == list(range(1, ROWS + 1))


def test_the_report_accounts_for_every_column(run):
    text = text_of("id:up a:real b:slip c:real town:word label:bit")
    _, out, notes = run(text, "--json")
    found = [(each["kind"], each["role"], each["missing"]) for each in json.loads(out)["columns"]]
    assert found[::2] == [("identifier", "unused", 0), ("number", "feature", 1), ("category", "feature", 0)]
    assert "1 in “b”" in notes and "Line 10" in notes and "“id”" in notes
    _, out, _ = run(text)
    assert all(f"“{name}”" in out for name in ("id", "a", "b", "c", "town", "label"))


@pytest.mark.parametrize(
    ("recipe", "options", "target", "count"),
    [
        ("x:real y:real", ["--model", "one-class"], None, 2),
        ("x:real", ["--model", "one-class"], None, 1),
        ("x:real y:real sort:word", ["--model", "one-class"], "sort", 2),
        ("x:real y:real flag:bit", ["--target", "none"], None, 3),
    ],
)
def test_the_one_class_svm_needs_no_target(run, tmp_path, recipe, options, target, count):
    status, out, _ = run(text_of(recipe), "--json", "--test", str(tmp_path / "t.csv"), *options)
    found = json.loads(out)
    assert (status, found["model"], found["target"], len(found["features"])) == (0, "one-class", target, count)
    assert run(text_of(recipe), "--target", "none", "--model", "svc")[0] == 2


def test_exact_labels_and_a_code_page(run):
    text = "x,label\n" + "".join(f"{i},{['кот', 'пёс', 'кот', 'Кот', 'пёс'][i % 5]}\n" for i in range(20))
    for options, classes in (([], ["кот", "пёс"]), (["--exact-labels"], ["Кот", "кот", "пёс"])):
        assert (
            json.loads(run(text.encode("cp1251"), "--json", "--encoding", "cp1251", *options)[1])["classes"] == classes
        )


def test_a_text_kernel_takes_the_text_beside_numbers(run):
    out = run(text_of("stars:real body:prose label:bit"), "--json", "--kernel", "words")[1]
    assert json.loads(out)["features"] == ["body"]


@pytest.mark.parametrize("closing", [["Total,{},{}"], [",{},{}"], ["Summe:,{},{}", "Mittelwert,1,2"]])
def test_closing_totals_are_passed_over(closing):
    text = text_of("town:word a:whole sales:amount")
    data = load(text)
    rows = "\n".join(closing).format(data.items.sum(), data.targets.sum())
    table = parse_table(f"{text}\n{rows}")
    assert table.n_rows == ROWS and any("Line 62" in note for note in table.notes)


def test_a_last_row_whose_category_is_called_average_is_data():
    assert len(load("grade,a,label\n" + "good,1,p\naverage,2,q\n" * 4)) == 8


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("122.000 48.500 7.000", [122000, 48500, 7000]),
        ("950 1.250 2.375", [950, 1250, 2375]),
        ("953 1.251 2.375", [953, 1251, 2375]),
        ("1.234 2.345", [1.234, 2.345]),
    ],
)
def test_points_that_group_thousands_among_semicolons(cells, values):
    table = parse_table("x;label\n" + "".join(f"{cell};a\n" for cell in cells.split()))
    assert table.columns[0].values.tolist() == values and "“.” is read as" in " ".join(table.notes)


def test_a_spreadsheets_count_of_days_is_a_date():
    data = load("date,temp\n44927,2.5\n44928,3.5\n44930,1.5\n")
    assert data.dates == ("date",) and np.datetime64(int(data.items[0, 0]), "D") == np.datetime64("2023-01-01")


def test_an_empty_column_of_labels_is_not_replaced_by_a_feature():
    with pytest.raises(InputError, match="“Survived” has no values"):
        load("a,b,Survived\n1,2.5,\n3,4.5,\n5,1.5,\n")


def test_times_of_day_are_never_compared_as_words():
    with pytest.raises(InputError, match=r"no column of features.*“time”"):
        load(text_of("time:clock temp:real"))


@pytest.mark.parametrize(
    ("train", "test", "value"),
    [
        ("x;b;label\n1.250,5;1;p\n2.300,5;2;q\n", "x;b;label\n29.251;1;p\n", 29251),
        ("x,label\n01/28/2022,p\n02/27/2022,q\n", "x,label\n04/01/2022,p\n04/02/2022,q\n", 19083),
    ],
)
def test_a_test_file_is_read_by_the_training_files_conventions(train, test, value, tmp_path):
    save_scene(Scene(data := load(train)), tmp_path / "a.kex")
    for each in (data, open_scene(tmp_path / "a.kex").data):
        assert with_test_table(each, parse_table(test)).items[2, 0] == value


def test_hourly_rows_settle_the_order_of_a_test_files_dates():
    rows = (f"01/{1 + i // 24:02}/2022 {i % 24:02}:00,{i % 7}.5" for i in range(24 * 20))
    data = with_test_table(load("\n".join(["when,sales", *rows])), parse_table("when,sales\n02/01/2022 00:00,1\n"))
    assert np.datetime64(int(data.items[-1, 0]), "D") == np.datetime64("2022-02-01")


def test_exported_points_serve_as_a_test_file_and_unlabelled_ones_gain_no_label():
    data = load(text_of("a:word b:answer label:bit"))
    assert with_test_table(data, parse_table(points_csv(data, {}))).items[ROWS:].tolist() == data.items.tolist()
    assert points_csv(load(text_of("a:real b:real"), target="none"), {}).splitlines()[0] == "a,b"


@pytest.mark.parametrize(
    ("recipe", "task"),
    [("a:real G3:mark", "regression"), ("a:real n:digit", "classification"), ("a:real label:mark", "classification")],
)
def test_a_scale_of_marks_is_regressed_on(recipe, task):
    assert choose(parse_table(text_of(recipe))).task == task
