"""Separated text in the forms that people and spreadsheets save it."""

import pytest

from kernel_explorer.errors import InputError
from kernel_explorer.files.tables import accounts, choice_notes, choose, grouped, parse_table, read_table, to_dataset

PLAIN = "w,h,kind\n1.5,2,cat\n-3,4.25,dog\n5,0.5,cat\n7,8,dog\n"
BODY = PLAIN.partition("\n")[2]
POINTS = [[1.5, 2], [-3, 4.25], [5, 0.5], [7, 8]]
LABELS = ["cat", "dog", "cat", "dog"]


def load(text):
    table = parse_table(text)
    return to_dataset(table, choose(table))


FORMS = {
    "plain": PLAIN,
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.strip(),
    "tabs": PLAIN.replace(",", "\t"),
    "runs of spaces": "  " + PLAIN.replace(",", "   ").replace("\n", " \n "),
    "tabs and spaces": PLAIN.replace(",c", "\tc").replace(",", " "),
    "spaces after commas": PLAIN.replace(",", ", "),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "decimal commas and spaces": PLAIN.replace(",", " ").replace(".", ","),
    "quoted decimal commas": 'w,h,kind\n"1,5",2,cat\n-3,"4,25",dog\n5,"0,5",cat\n7,8,dog\n',
    "separator hint": "sep=;\n" + PLAIN.replace(",", ";"),
    "title": "Pets, measured in 2020\n\n" + PLAIN,
    "padded title": "Pets,,\n,,\n" + PLAIN,
    "title as wide as the table": "Some small pets\n" + PLAIN.replace(",", " "),
    "details above": "Source,vet\nAnimals,4\n" + PLAIN,
    "units": "w,h,kind\ncm,(kg),\n" + BODY,
    "money and rates as units": "w,h,kind\n$,km/h,\n" + BODY,
    "comments": "# pets\n" + PLAIN + "# the end\n",
    "header in a comment": "# " + PLAIN.replace(",", " "),
    "empty rows": PLAIN.replace("dog\n", "dog\n\n,,\n  \n"),
    "closing separators": PLAIN.replace("\n", ",\n"),
    "closing separators in the rows only": "w,h,kind\n" + BODY.replace("\n", ",\n"),
    "unnamed row numbers": '"",w,h,kind\n"1",1.5,2,cat\n"2",-3,4.25,dog\n"5",5,0.5,cat\n"6",7,8,dog\n',
    "row numbers with no name at all": "w h kind\n1 1.5 2 cat\n2 -3 4.25 dog\n3 5 0.5 cat\n4 7 8 dog\n",
    "identifiers": "pet_id,w,h,kind\nq,1.5,2,cat\nr,-3,4.25,dog\ns,5,0.5,cat\nt,7,8,dog\n",
    "label spellings": PLAIN.replace("0.5,cat", "0.5, CAT "),
    "unclosed quote": PLAIN.replace("4.25", '"4.25'),
    "two unclosed quotes": PLAIN.replace("4.25", '"4.25').replace("8,", '8,"'),
    "quotes that close each other rows apart": PLAIN.replace("2,cat", '2,"cat').replace("5,cat", '5,cat"'),
    "money": "w,h,kind\n$1.50,2 €,cat\n($3.00),4.25 €,dog\n$5.00,0.5 €,cat\n$7.00,8 €,dog\n",
    "typographic minus": PLAIN.replace("-", "−"),
    "Markdown": "|w|h|kind|\n|---|---|---|\n" + "".join(f"|{row}|\n" for row in BODY.replace(",", "|").split()),
}


@pytest.mark.parametrize("text", FORMS.values(), ids=FORMS)
def test_ordinary_forms_give_the_same_points(text):
    data = load(text)
    assert (data.features, data.target, data.skipped_rows) == (("w", "h"), "kind", 0)
    assert data.items.tolist() == POINTS
    assert data.labels.tolist() == LABELS


@pytest.mark.parametrize("text", [BODY, "Pets\n" + BODY, BODY.replace(",", ";").replace(".", ",")])
def test_no_header(text):
    data = load(text)
    assert (data.features, data.items.tolist()) == (("column 1", "column 2"), POINTS)


@pytest.mark.parametrize("header", ["0,1,label", "0,1,2", "2019,2020,class"])
def test_numbers_as_column_names(header):
    assert load(f"{header}\n" + "0.5,1.5,1\n2.5,3.5,0\n" * 2).items.tolist() == [[0.5, 1.5], [2.5, 3.5]] * 2


@pytest.mark.parametrize(
    ("encoding", "label"),
    [
        ("utf-8", "Müller"),
        ("utf-8", "73 ℃ ✅"),
        ("utf-8", "Bië Gütî-Guçtüvü"),
        ("utf-8", "кошка"),
        ("cp1252", "año 5 €"),
        ("utf-8-sig", "Müller"),
        ("utf-16", "Müller"),
        ("cp1252", "Müller"),
        ("cp1252", "café"),
    ],
)
def test_encodings(tmp_path, encoding, label):
    (path := tmp_path / "pets.csv").write_bytes(PLAIN.replace("dog", label).encode(encoding))
    table = read_table(path)
    assert table.names == ("w", "h", "kind")
    assert table.preview(2) == [["1.5", "2", "cat"], ["-3", "4.25", label]]


@pytest.mark.parametrize("gap", ["", "NA", "?", "nan", "n/a", "#DIV/0!"])
@pytest.mark.parametrize("header", ["w,h,kind\n", ""])
def test_rows_with_missing_values_are_counted(gap, header):
    data = load(f"{header}{gap},{gap},cat\n{BODY}1,2,\n")
    assert (data.items.tolist(), data.skipped_rows) == (POINTS, 2)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "1,234", "2"], [1234.5, 1234, 2]),
        (["1.234,5", "1.234", "2,5"], [1234.5, 1234, 2.5]),
        (["1\u00a0234,5", "1,234", "2"], [1234.5, 1.234, 2]),
        (["1.234", "2.345", "1e3"], [1.234, 2.345, 1000]),
    ],
)
def test_thousands_where_the_column_proves_them(cells, values):
    assert load("x;label\n" + "".join(f"{cell};a\n" for cell in cells)).items[:, 0].tolist() == values


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN.replace("4.25", "4.2S"), "Line 3.*“4.2S” is not a number"),
        (PLAIN.replace("4.25", "4_25"), "Line 3.*not a number"),
        (PLAIN.replace("4.25", "inf"), "Line 3.*not a number"),
        (PLAIN.replace("4.25", "1e200"), "Line 3.*limit"),
        (PLAIN.replace("4.25", '"1,234"'), "Line 3.*ambiguous"),
        ("x;y;c\n1,5;1.234;a\n2,5;3;b\n", "Line 2.*ambiguous"),
        ("x;c\n1.5;a\n2.5;a\n3,5;b\n", "Line 4.*decimal mark"),
        ("x,z,c\n$1,1,a\n€2,2,b\n$3,2,b\n", "Line 3.*another unit"),
        ("I0.5,0.7,1\n0.1,0.2,0\n0.3,0.4,1\n", "Line 1.*“I0.5”"),
        ("I5,cat\n1,dog\n2,cat\n3,dog\n", "Line 1.*“I5”"),
        ("x,z,c\n1,2,0\n3,4,l\n5,6,1\n7,8,0\n", "Line 3.*“l”"),
        (PLAIN + "1,2\n", "Line 6 has 2 values"),
        ("1,2\n" + BODY, "Line 1 has 2 values"),
        (PLAIN + "1,2,cat,9\n", "Line 6 has 4 values"),
        ("w,h\n" + BODY, "Line 1 has 2 column names"),
        ("w,h,kind\n1,5,2,5,cat\n3,5,4,5,dog\n5,5,6,5,cat\n", "Line 1 has 3 column names"),
        (PLAIN + PLAIN, "Line 6"),
        ('x,label\n1,"two\nlines"\n2,a\nz,a\n3,a\n', "Line 5"),
        ("w,h,kind\n", "no rows"),
        ("a\nb\nc\n", "one column"),
        (" \n\n", "no data"),
    ],
)
def test_refusals_name_the_line_and_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_notes_tell_what_was_decided():
    table = parse_table("Pets\nid,x,x,kind\n1,1,2,cat\n2,3,4,Cat\n3,5,6,cat\n4,7,1,dog\n")
    choice = choose(table)
    told = accounts(table, choice)
    notes = " ".join([*table.notes, *choice_notes(table, choice, told), *grouped(told, "unused")])
    for part in ("Line 1", "“Pets”", "“id”", "“x (2)”", "“Cat” as “cat”"):
        assert part in notes


@pytest.mark.parametrize("separator", [",", "\t", ";"])
def test_labels_may_hold_spaces_and_quoted_commas(separator):
    text = 'x|label\n1|class 1\n2|"big, red"\n3|class 1\n4|None\n'.replace("|", separator)
    assert load(text).labels.tolist() == ["class 1", "big, red", "class 1", "None"]
