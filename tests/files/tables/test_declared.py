"""Formats that declare their columns' types and roles: ARFF, KEEL and Orange."""

import random
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest

from kernel_explorer.errors import InputError
from kernel_explorer.files.tables import choose, parse_table, to_dataset, with_weights
from tests.files.tables.made_files import KEEL, ORANGE


def declared(table):
    return [column.declared for column in table.columns]


def test_arff_as_weka_reads_it():
    table = parse_table(
        "@relation r % of {things}\n@attribute note string\n@attribute n numeric\n"
        "@attribute c {a,A,'?','}',NA} % not {b}\n@data % rows\n"
        "'?',1,a % 5%, 'tis\n?,'?',A\n'',3,'?'\nNA,4,?\n'50%',5,'}',{2}\n{0 x, 2 NA}, {0.5}\n"
    )
    note, n, c, weights = table.columns
    assert (table.target, declared(table), c.exact) == (2, ["text", "number", "category", "weights"], True)
    assert list(c.texts) == ["a", "A", "?", None, "}", "NA"]
    assert list(note.texts) == ["?", None, "", "NA", "50%", "x"]
    np.testing.assert_array_equal(n.values, [1, np.nan, 3, 4, 5, 0])
    assert table.preview(3)[2] == ["", "3", "?", "1"] and weights.values.tolist() == [1, 1, 1, 1, 2, 0.5]


def test_words_in_a_numeric_attribute_refuse_only_that_column():
    column = parse_table("@attribute a real\n@attribute b real\n@data\nx,1\ny,2\n3,3\n?,4\n").columns[0]
    assert (column.faults, column.values[2]) == ((0, 1), 3) and "Line 4" in column.complaint


@pytest.mark.parametrize(
    ("java", "python"),
    [
        ("", "%Y-%m-%dT%H:%M:%S"),
        ("\"yyyy-MM-dd'T'HH:mm:ss\"", "%Y-%m-%dT%H:%M:%S"),
        ("'dd/MM/yyyy'", "%d/%m/%Y"),
        ("MM/dd/yyyy", "%m/%d/%Y"),
        ("yyyyMMddHHmm", "%Y%m%d%H%M"),
        ("yyyy-MM % monthly", "%Y-%m"),
        ("yyyy.DDD", "%Y.%j"),
        ("'EEE, d MMMM yyyy hh:mm a'", "%a, %d %B %Y %I:%M %p"),
        ("'dd-MMM-yy HH:mm Z'", "%d-%b-%y %H:%M %z"),
    ],
)
def test_arff_dates_agree_with_strptime(java, python):
    rng = random.Random(java)
    start = datetime(1990, 1, 1, tzinfo=timezone(timedelta(hours=-3.5)))
    cells = [(start + timedelta(seconds=rng.randrange(10**9))).strftime(python) for _ in range(40)]
    rows = "".join(f"1,'{cell}'\n" for cell in [*cells, "soon"])
    column = parse_table(f"@attribute n real\n@attribute on date {java}\n@data\n{rows}1,?").columns[1]
    moments = [datetime.strptime(cell, python) for cell in cells]
    assert column.values[:40].tolist() == [at.replace(tzinfo=at.tzinfo or UTC).timestamp() / 86400 for at in moments]
    assert (column.dated, column.declared, column.faults, column.missing[41]) == (True, "date", (40,), True)


def test_keel():
    table = parse_table(KEEL)
    assert (table.target, declared(table)) == (1, ["ignored", "category", "number", "number"])
    assert list(table.columns[1].texts) == ["house cat", "dog", None, "dog"]
    np.testing.assert_array_equal(table.columns[2].values, [1.5, np.nan, 9, 3])
    assert not table.columns[2].faults


@pytest.mark.parametrize(
    ("roles", "target", "expected"),
    [
        ("", 2, ["number", "number", ""]),
        ("@output a", 0, ["number", "number", "number"]),
        ("@inputs a, c", 1, ["number", "number", "number"]),
        ("@inputs a\n@outputs c, b", 2, ["number", "ignored", ""]),
    ],
)
def test_keels_outputs_and_only_real_ones_are_surely_values(roles, target, expected):
    header = "@relation r\n@attribute a real [0,9]\n@attribute b real\n@attribute c integer [0, 1]\n"
    table = parse_table(f"{header}{roles}\n@data\n1,2,0\n3,4,1\n")
    assert (table.target, declared(table)) == (target, expected)


@pytest.mark.parametrize("separator", "\t,")
def test_orange(separator):
    table = parse_table(ORANGE.replace("\t", separator))
    assert declared(table) == ["ignored", "category", "number", "date", "category", "weights", "ignored"]
    _, kind, mass, born, region, *_ = table.columns
    assert (table.target, list(table.lines), list(kind.texts)) == (1, [4, 5, 6], ["1", "2", None])
    assert list(region.texts) == ["NA", "far east", None] and born.dated and not mass.faults
    np.testing.assert_array_equal([mass.values, born.values], [[1.5, np.nan, 3], [2, 1.5, np.nan]])


@pytest.mark.parametrize("flags", ["", "\t"])
def test_orange_without_a_class(flags):
    table = parse_table(f"a\tb\nc\tc\n{flags}\n1\t2\n3\t4\n")
    assert (table.names, table.target, table.n_rows) == (("a", "b"), None, 2)


@pytest.mark.parametrize("title", ["", "Trees\n\n"])
@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize(
    ("types", "flags"),
    [
        ("d|s|d", "||"),
        ("d|s|d", ""),
        ("|s|", "|m|"),
        ("clay sand|string|oak ash", "|meta|"),
        ("clay sand||", "||"),
        ("d|basket|d", "-dc ?||multiclass"),
    ],
)
def test_oranges_header_however_little_it_says(title, separator, types, flags):
    rows = "".join(f"{['clay', 'sand'][i % 2]}|plot{i}|{['oak', 'ash'][i // 4]}\n" for i in range(8))
    table = parse_table(f"{title}soil|site|kind\n{types}\n{flags}\n{rows}".replace("|", separator))
    assert (table.names, table.n_rows) == (("soil", "site", "kind"), 8)


@pytest.mark.parametrize(
    "text",
    [
        "@attribute x real\n@attribute kind {p,q}\n@data\n1,p,{2}\n2,q\n{0 3}, { 0.5 }\n",
        "@attribute class {p,q}\n@attribute x real\n@data\np,1,{2}\nq,2\np,3,{0.5}\n",
        "x\tw\tkind\nc\tc\td\n\tweight\tclass\n1\t2\tp\n2\t1\tq\n3\t0.5\tp\n",
        "x,cD#kind,w#times\n1,p,2\n2,q,1\n3,p,0.5\n",
    ],
)
def test_the_weights_of_rows_are_used_and_never_become_a_feature(text):
    table = parse_table(text)
    data = to_dataset(table, choose(table))
    assert (data.features, data.labels.tolist(), data.weights.tolist()) == (("x",), ["p", "q", "p"], [2, 1, 0.5])
    plain = with_weights(table, None)
    data = to_dataset(plain, choose(plain))
    assert (data.features, data.weights) == (("x",), None)


@pytest.mark.parametrize(
    ("attributes", "target"),
    [
        ("Class a b", "Class"),
        ("a label b", "label"),
        ("diagnosis a b", "diagnosis"),
        ("a b c", "c"),
        ("binaryClass a b", "binaryClass"),
        ("label a class", "class"),
    ],
)
def test_arffs_last_attribute_yields_to_a_name(attributes, target):
    header = "".join(f"@attribute {name} {'real' if len(name) == 1 else '{1,2}'}\n" for name in attributes.split())
    rows = "1,2.5,1.5\n2,1.1,1.2\n1,1.3,2.4\n2,2.2,2.7" if "binary" in target else "1,2,1\n2,1,1\n1,1,2\n2,2,2"
    table = parse_table(f"{header}@data\n{rows}\n")
    assert table.names[choose(table).target] == target


def test_orange_in_one_row():
    table = parse_table("cD#kind,m#tag,C#size,age,i#x\n1,7,2.5,3,0\n2,8,3.5,4,0\n")
    assert (table.names, table.target) == (("kind", "tag", "size", "age", "x"), 0)
    assert declared(table) == ["category", "ignored", "number", "", "ignored"]


def test_the_texts_of_an_orange_corpus_are_used_despite_stray_quotes():
    table = parse_table('kind\ttext\nd\tstring\nclass\tmeta\na\t"Hi," she said\nb\t"open\na\tend\n')
    assert declared(table) == ["category", "text"]
    assert list(table.columns[1].texts) == ['"Hi," she said', "open", "end"]


@pytest.mark.parametrize(
    "text",
    ["cap,stem\nc,s\nc,m\nd,w\n", "text,kind\ngood day,very nice\n,\nbad day,not nice\n", "C#,C#years\n1,2\n3,4\n"],
)
def test_plain_tables_are_not_taken_for_oranges(text):
    table = parse_table(text)
    assert (table.lines[0], table.target, declared(table)) == (2, None, ["", ""])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (KEEL.replace("@outputs Kind", "@outputs Sort"), "Line 7.*“Sort”"),
        (ORANGE + "\t" * 7 + "x\n", "Line 7 has 8 values"),
        (ORANGE.partition("Tom")[0], "no rows"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        parse_table(text)
