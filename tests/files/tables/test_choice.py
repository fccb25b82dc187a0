"""Choosing columns, test files and Gram matrices."""

from dataclasses import replace

import pytest

from kernel_explorer.errors import InputError
from kernel_explorer.files.tables import (
    Choice,
    choose,
    class_counts,
    held_out_notes,
    matrix_dataset,
    parse_table,
    to_dataset,
    with_test_table,
)


def load(text, **options):
    table = parse_table(text)
    return to_dataset(table, choose(table, **options))


@pytest.mark.parametrize(
    ("text", "features", "target"),
    [
        ("y,Class,label\n1,2,0\n3,4,1\n", (0, 1), 2),
        ("y,Class,z\n1,2,0\n3,4,1\n", (0, 2), 1),
        ("a,b,place,sort\n1,2,p,q\n3,4,q,p\n", (0, 1), 3),
        ("a,b,c\n1,2,0\n2,4,1\n", (0, 1), 2),
        ("a,b,label,remark\n1,2,0,\n2,4,1,odd\n2,4,1,\n", (0, 1), 2),
        ("name,a,b,result\n" + "".join(f"p{i},{i * i},{i % 3},{'ab'[i % 2]}\n" for i in range(20)), (1, 2), 3),
        ("a,b,f\n1,2,0\n2,4,1\n", (0, 1), 2),
    ],
)
def test_default_columns(text, features, target):
    assert choose(parse_table(text)) == Choice(features, target, "classification")


def test_columns_by_name_or_number():
    table = parse_table("Mass,ab,AB,y\n1,2,3,0\n4,5,6,1\n")
    assert choose(table, ["mass", "AB", "4"], "2") == Choice((0, 2, 3), 1, "classification")
    assert choose(table, ["Mass", "y"]).target == 2
    for name, message in [("Ab", "could be any"), ("5", "no column"), ("0", "no column"), ("y", "both")]:
        with pytest.raises(InputError, match=message):
            to_dataset(table, choose(table, [name], "y"))


@pytest.mark.parametrize(
    ("name", "values", "prefer", "task"),
    [
        ("y", (1, 2, 3), False, "classification"),
        ("y", (1, 2, 3), True, "regression"),
        ("y", (1, 2, 1), True, "classification"),
        ("label", (1, 2, 3), True, "classification"),
        ("y", (1, 2.5, 3), False, "regression"),
    ],
)
def test_default_task(name, values, prefer, task):
    table = parse_table(f"x,{name}\n" + "".join(f"0,{value}\n" for value in values))
    assert choose(table, prefer_regression=prefer).task == task


def test_numeric_labels_have_one_spelling():
    data = load("x,label\n0,+1\n0,1.0\n0,1\n0,-1\n0,10\n0,2\n")
    assert (data.classes, data.targets.tolist()) == (("-1", "1", "2", "10"), [1, 1, 1, 0, 3, 2])


def test_only_chosen_columns_skip_or_refuse_a_row():
    data = load("a,b,c,label\n1,NA,1,p\n2,3,oops,q\n3,4,2,p\n", features=["a"])
    assert (len(data), data.skipped_rows) == (3, 0)


def test_free_text_cannot_be_a_coordinate_nor_a_name_a_value():
    for options in ({"features": ["x", "place"]}, {"task": "regression"}):
        with pytest.raises(InputError, match=r"holds text.*line 2"):
            load("x,place,label\n1,just over here,a\n2,far over there,b\n", **options)


def test_dropping_classes_down_to_the_limit():
    table = parse_table("x,label\n" + "".join(f"{i},c{i % 13:02}\n" for i in range(26)))
    choice = choose(table)
    assert class_counts(table, choice.target) == {f"c{i:02}": 2 for i in range(13)}
    with pytest.raises(InputError, match="13 classes"):
        to_dataset(table, choice)
    data = to_dataset(table, replace(choice, dropped=frozenset({"c00"})))
    assert (len(data), len(data.classes), data.skipped_rows) == (24, 12, 0)


@pytest.mark.parametrize("header", ["message,sort\n", "text,label\n", ""])
@pytest.mark.parametrize("labels", [["no", "yes", "no"], ["0", "1", "0"]])
def test_free_text_beside_a_label(header, labels):
    texts = ["see you at 5", "win, win, win", "on my way"]
    data = load(header + "".join(f'"{text}",{label}\n' for text, label in zip(texts, labels, strict=True)))
    assert (data.kind, data.items.tolist(), data.labels.tolist()) == ("text", texts, labels)


TRAIN = "a,b,label\n1,2,cat\n3,4,dog\n"


@pytest.mark.parametrize(
    ("train", "test"),
    [
        (TRAIN, "Label,B,more,A\nDOG,6,0,5\n"),
        (TRAIN, "5,6,dog\n"),
        ("1,2,cat\n3,4,dog\n", "p,q,r\n5,6,dog\n"),
        ("0 1:1 2:2\n1 1:3 2:4\n", "+1 1:5 2:6\n"),
    ],
)
def test_test_rows_are_appended(train, test):
    data = with_test_table(load(train), parse_table(test))
    assert data.items.tolist() == [[1, 2], [3, 4], [5, 6]]
    assert (data.targets.tolist(), data.test.tolist(), data.ids.tolist()) == ([0, 1, 1], [0, 0, 1], [0, 1, 2])


def test_a_libsvm_test_file_may_be_narrower():
    data = with_test_table(load("0 1:1 3:2\n1 2:4\n"), parse_table("1 1:5\n"))
    assert data.items[-1].tolist() == [5, 0, 0]


def test_dropped_classes_are_left_out_of_a_test_file():
    data = with_test_table(load(TRAIN), parse_table("5,6,dog\n7,8,owl\n"), frozenset({"owl"}))
    assert data.labels.tolist() == ["cat", "dog", "dog"]


@pytest.mark.parametrize(
    ("test", "message"),
    [("a,c,label\n1,2,cat\n", "no column “b”"), ("1,2,3,cat\n", "3 features"), (TRAIN + "5,6,owl\n", "Line 4.*“owl”")],
)
def test_test_files_that_do_not_match(test, message):
    with pytest.raises(InputError, match=message):
        with_test_table(load(TRAIN), parse_table(test))


@pytest.mark.parametrize(
    "text",
    [
        "2,1,0,1\n1,3,0,-1\n0,0,0,1\n",
        ",p,q,r,label\np,2,1,0,1\nq,1,3,0,-1\nr,0,0,0,1\n",
        "1 0:1 1:2 2:1\n-1 0:2 1:1 2:3\n1 0:3\n",
        "1 0:3 1:1 3:2\n-1 0:1 1:3 3:1\n1 0:2\n",
    ],
)
def test_gram_matrix(text):
    data = matrix_dataset(parse_table(text))
    assert (data.kind, data.labels.tolist()) == ("matrix", ["1", "-1", "1"])
    assert data.items.tolist() == [[0, 2, 1, 0], [1, 1, 3, 0], [2, 0, 0, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2,a\n2,1,b\n3,3,a\n", "square"),
        ("1,2,a\n3,1,b\n", "symmetric.*line 1"),
        ("1,2,a\n?,1,b\n", "Line 2.*missing"),
    ],
)
def test_matrices_that_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        matrix_dataset(parse_table(text))


@pytest.mark.parametrize(("features", "point"), [(None, [8, 9]), (["b", "a"], [9, 8]), (["b"], [9])])
def test_a_test_file_without_a_header_has_its_columns_where_the_training_file_has(features, point):
    data = load("y,a,b\n0.5,1,2\n1.5,3,4\n2.5,5,6\n", features=features)
    both = with_test_table(data, parse_table("7.5,8,9\n6.5,1,1\n"))
    assert (both.items[3].tolist(), both.targets[3]) == (point, 7.5)


def test_where_the_training_file_is_unknown_a_note_says_how_columns_were_matched():
    data = replace(load("y,a,b\n0.5,1,2\n1.5,3,4\n2.5,5,6\n"), file_columns=())
    note = held_out_notes(data, parse_table("7.5,8,9\n6.5,1,1\n"))[-1]
    assert note.endswith("“column 1”, “column 2”, “column 3” are taken for “a”, “b”, “y”.")
