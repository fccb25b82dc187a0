"""Kinds, targets and features, on made-up tables of the shapes that teaching data comes in."""

import json
import random

import numpy as np
import pytest
from sklearn.preprocessing import OneHotEncoder

from kernel_explorer.basics import InputError
from kernel_explorer.cli.main import main
from kernel_explorer.files.points_csv import points_csv
from kernel_explorer.files.tables import UnclearTarget, accounts, choose, parse_table, to_dataset, with_test_table

ROWS = 60
CELLS = {
    "real": lambda i, rng: f"{rng.gauss(5, 2):.3f}",
    "whole": lambda i, rng: rng.randint(18, 90),
    "amount": lambda i, rng: 500 * rng.randint(40, 2000),
    "count": lambda i, rng: rng.randint(5, 19),
    "rating": lambda i, rng: rng.randint(1, 5),
    "bit": lambda i, rng: rng.randint(0, 1),
    "sign": lambda i, rng: rng.choice([-1, 1]),
    "three": lambda i, rng: 1 + 3 * i // ROWS,
    "blocks": lambda i, rng: ["red", "green", "blue"][3 * i // ROWS],
    "word": lambda i, rng: rng.choice(["north", "south", "west"]),
    "answer": lambda i, rng: rng.choice(["yes", "no"]),
    "up": lambda i, rng: i + 1,
    "year": lambda i, rng: 1950 + i,
    "shuffled": lambda i, rng: 100 + i * 7 % ROWS,
    "gappy": lambda i, rng: 2 * i + rng.randint(0, 1),
    "long": lambda i, rng: rng.randint(842_000, 92_000_000),
    "thrice": lambda i, rng: 300 + i // 3,
    "name": lambda i, rng: f"Kim{i}",
    "prose": lambda i, rng: f"we saw {i} birds fly over",
    "date": lambda i, rng: np.datetime64("2021-03-01") + 3 * i,
    "same": lambda i, rng: 7,
    "rare": lambda i, rng: "" if i % 9 else i,
    "messy": lambda i, rng: rng.randint(1, 900) if i % 5 else "ask us",
    "slip": lambda i, rng: rng.randint(1, 900) if i != 8 else "4o",
}


def text_of(recipe, seed=0):
    """'a:real b:bit' has a header, and 'real bit' has none."""
    rng, columns = random.Random(seed), [each.rpartition(":") for each in recipe.split()]
    header = [",".join(name for name, _, _ in columns)] * (":" in recipe)
    return "\n".join(header + [",".join(str(CELLS[kind](i, rng)) for *_, kind in columns) for i in range(ROWS)])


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
    ("three real real real whole", 1, [2, 3, 4, 5]),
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
    ("a:real b:real batch:same who:name when:date", 2, [1]),
    ("x1:real x2:same label:bit", 3, [1, 2]),
    ("a:real b:real label:same", 3, [1, 2]),
    ("sold:whole when:date", 1, [2]),
    ("a:real extra:rare b:messy label:bit", 4, [1]),
    ("a:word b:answer c:word d:answer", 4, [1, 2, 3]),
    ("id:up topic:word body:prose label:bit", 4, [3]),
    ("answer prose", 1, [2]),
]
UNCLEAR = [
    ("Class:rating Age:whole Survived:bit Fare:real", [1, 3]),
    ("Gender:answer Height:real Weight:real", [1, 3]),
    ("price:amount area:real furnished:word", [1, 3]),
    ("a:real price:amount b:real", [2, 3]),
    ("x:real y:real error:real", [2, 3]),
    ("word real real count", [1, 4]),
    ("word whole amount bit", [1, 4]),
    ("side:word q1:answer q2:answer q3:answer", [1, 4]),
    ("breed:word a:real b:real sex:answer", [1, 4]),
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


def test_the_report_accounts_for_every_column(run):
    text = text_of("id:up a:real b:slip c:real town:word label:bit")
    _, out, notes = run(text, "--json")
    found = [(each["kind"], each["role"], each["missing"]) for each in json.loads(out)["columns"]]
    assert found[::2] == [("identifier", "unused", 0), ("number", "feature", 1), ("category", "unused", 0)]
    assert "1 in “b”" in notes and "Line 10" in notes and "“town”" in notes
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
