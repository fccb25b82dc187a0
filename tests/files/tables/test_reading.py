"""LIBSVM, ARFF, xlsx and encodings; limits and cancelling; and a fuzz of every reader."""

import io
import random
import re
import zipfile
from contextlib import suppress
from datetime import date, datetime, timedelta

import numpy as np
import openpyxl
import pytest
from scipy.sparse import csc_array

from kernel_explorer import cancellation
from kernel_explorer.errors import MAX_BYTES, MAX_POINTS, InputError
from kernel_explorer.files.tables import choose, matrix_dataset, parse_table, read_table, to_dataset, with_test_table
from kernel_explorer.files.tables.matrix import with_test_matrix
from tests.files.tables.made_files import KEEL, ORANGE, mat, npy, npz, reader

CSV = 'Pets\nid,w,h,label\n1,1.5,2,cat\n2,NA,4,"big, dog"\n3,5,6e1,cat\n'
LIBSVM = "# three points\n+1 1:0.5 3:-2e1 \n-1\n-1 2:4 # the last\n"
ARFF = """% pets
@RELATION pets
@attribute 'body mass' REAL
@ATTRIBUTE h\tinteger % whole
@attribute class {cat, 'big, dog'}
@data
1.5, 2, cat
?,3,cat
% a comment
4,5,'big, dog' % another
{1 7}
"""


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(out := io.BytesIO())
    return out.getvalue()


def pets_workbook():
    rows = [["w", "h", "kind"], [1.234, 2, "cat"], [None, 3, "cat"], [0.1, "4", "dog"], [5, 6]]
    return workbook(About=[["Read me"]], Pets=[["Our pets"], [], *([None, *row] for row in rows)])


def load(table):
    return to_dataset(table, choose(table))


@pytest.fixture
def read(tmp_path):
    return reader(tmp_path)


def test_libsvm(read):
    data = load(read(LIBSVM))
    assert data.items.tolist() == [[0.5, 0, -20], [0, 0, 0], [0, 4, 0]]
    assert (data.classes, data.targets.tolist()) == (("-1", "1"), [1, 0, 0])


def test_libsvm_counted_from_zero(read):
    assert load(read("1 0:0.5 1:2\n0 1:3\n")).items.tolist() == [[0.5, 2], [0, 3]]


def test_arff(read):
    data = load(read(ARFF))
    assert (data.features, data.skipped_rows) == (("body mass", "h"), 1)
    assert data.items.tolist() == [[1.5, 2], [4, 5], [0, 7]]
    assert data.labels.tolist() == ["cat", "big, dog", "cat"]


def test_workbook(read):
    table = read(pets_workbook())
    data = load(table)
    assert (data.features, data.items.tolist(), data.skipped_rows) == (("w", "h"), [[1.234, 2], [0.1, 4]], 2)
    assert "“About”" in table.notes[0] and "Our pets" in table.notes[1]


def test_libsvm_passes_over_queries(read):
    table = read("2 qid:1 1:0.5 2:1 # a\n0 qid:1\n1 qid:7 2:3\n")
    assert [column.values.tolist() for column in table.columns] == [[0.5, 0, 0], [1, 0, 3], [2, 0, 1]]
    assert (table.target, [column.declared for column in table.columns]) == (2, ["input", "input", ""])
    assert "qid" in table.notes[0]


def rewritten(content, *changes):
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        for name in old.namelist():
            text = old.read(name).decode()
            for pattern, replacement in changes:
                text = re.sub(pattern, replacement, text)
            new.writestr(name, text)
    return out.getvalue()


FORMULAS = workbook(Data=[["x", "twice"], [1, "=2*A2"], [2, "=2*A3"]])
NO_RESULT = "<v ?/>|<v></v>"


def test_formulas_give_their_saved_results(read):
    assert read(rewritten(FORMULAS, (NO_RESULT, "<v>4</v>"))).columns[1].values.tolist() == [4, 4]
    calculated = rewritten(FORMULAS, (NO_RESULT, "<v>0</v>"), ('fullCalcOnLoad="1"', ""))
    assert read(calculated).columns[1].values.tolist() == [0, 0]
    assert read(rewritten(FORMULAS, ("><f>", ' t="str"><f>'))).columns[1].missing.all()


def test_formatted_cells(read):
    book = openpyxl.Workbook()
    book.active.append(["day", "moment", "share", "took"])
    for i in (1, 2):
        book.active.append([date(2024, 3, i), datetime(2024, 3, i, 6, 30), i / 8, timedelta(hours=18 * i)])
        book.active.cell(i + 1, 3).number_format = "0%"
    book.save(out := io.BytesIO())
    table = read(out.getvalue())
    assert table.preview(1)[0][:2] == ["2024-03-01", "2024-03-01 06:30:00"]
    assert [column.values.tolist() for column in table.columns[2:]] == [[0.125, 0.25], [0.75, 1.5]]


def merged(rows, *ranges):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in ranges:
        book.active.merge_cells(cells)
    book.save(out := io.BytesIO())
    return out.getvalue()


def test_merged_labels_count_for_every_row_that_they_cover(read):
    labels = ["cat"] * 20 + ["dog"] * 20
    rows = [["w", "h", "kind"], *([i / 2, i % 7 + 0.5, label] for i, label in enumerate(labels))]
    data = load(read(merged(rows, "C2:C21", "C22:C60")))
    assert (data.labels.tolist(), data.skipped_rows) == (labels, 0)


def test_merged_headings_name_their_columns_and_a_merged_title_does_not(read):
    rows = [["Flowers"], ["Sepal", None, "Petal", None, "Kind"], ["long", "wide", "long", "wide"]]
    rows += [[i, 2, 3, 4, "ab"[i % 2]] for i in range(6)]
    table = read(merged(rows, "A1:E1", "A2:B2", "C2:D2", "E2:E3"))
    assert (table.names, table.n_rows) == (("Sepal long", "Sepal wide", "Petal long", "Petal wide", "Kind"), 6)


def test_a_merged_heading_may_stand_over_numbers(read):
    rows = [["Score", None, "class"], [2019, 2020], *([i / 2, i / 3, "ab"[i % 2]] for i in range(8))]
    table = read(merged(rows, "A1:B1", "C1:C2"))
    assert (table.names, table.n_rows) == (("Score 2019", "Score 2020", "class"), 8)


def test_a_text_merged_across_the_table_is_passed_over(read):
    points = [[i / 2, i / 3, "ab"[i % 2]] for i in range(4)]
    rows = [["u", "v", "class"], ["Group one"], *points, ["Group two"], *points, ["Source: us"]]
    table = read(merged(rows, "A2:C2", "A7:C7", "A12:C12"))
    assert (table.names, table.n_rows, len(table.notes)) == (("u", "v", "class"), 8, 3)


def test_cells_merged_only_to_widen_a_column_are_one_column(read):
    rows = [["x", None, "y"], [1, None, 4], [2, None, 5]]
    assert read(merged(rows, "A1:B1", "A2:B2", "A3:B3")).preview(2) == [["1", "4"], ["2", "5"]]


@pytest.mark.parametrize(
    ("cells", "rows", "message"),
    [(3_000_000, 1, "more rows or columns"), (10_000, 300, "millions of empty cells")],
)
def test_a_flood_of_empty_cells_is_refused_before_any_is_read(read, monkeypatch, cells, rows, message):
    content = rewritten(
        workbook(Data=[[1, 2]]), ("</sheetData>", f"<row>{'<c/>' * cells}</row>" * rows + "</sheetData>")
    )
    monkeypatch.setattr(openpyxl, "load_workbook", None)
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_workbook_with_oranges_header(read):
    table = read(workbook(Data=[["kind", "size"], ["discrete", "continuous"], ["class"], [1, 2.5], [2, 3]]))
    assert (table.target, list(table.columns[0].texts), table.columns[1].values.tolist()) == (0, ["1", "2"], [2.5, 3])


@pytest.mark.parametrize(
    ("encoding", "word", "called"),
    [
        ("Windows-1251", "кот", "cp1251"),
        ("sjis", "猫", "shift_jis"),
        ("utf-16-le", "é", "utf-16-le"),
        ("cp1252", "é", "cp1252"),
    ],
)
def test_a_named_encoding(read, encoding, word, called):
    table = read(f"x,label\n1,{word}\n2,b\n".encode(encoding), encoding=encoding)
    assert (table.columns[1].texts[0], table.encoding, table.notes) == (word, called, ())


def test_the_encoding_that_was_used(read):
    assert [read(content).encoding for content in ("1,a\n2,b", "1,é\n2,b", pets_workbook())] == ["utf-8", "utf-8", ""]
    table = read("x,label\n1,é\n2,b\n".encode("cp1252"))
    assert table.encoding == "cp1252" and "--encoding" in table.notes[0]


@pytest.mark.parametrize(
    "encoding", ["klingon", "zlib", "rot13", "unicode_escape", "idna", "undefined", "a\0", "\udc80"]
)
def test_what_is_no_code_page_is_refused(read, encoding):
    with pytest.raises(InputError, match="not a known encoding"):
        read(CSV, encoding=encoding)


def test_a_named_encoding_has_no_fallback(read):
    with pytest.raises(InputError, match="not utf-8 text: byte 3 "):
        read("1,é\n2,b\n".encode("cp1252"), encoding="utf8")


REFUSED = {
    "no saved values, as in cell B2.*save it again": FORMULAS,
    "no saved values": rewritten(FORMULAS, (NO_RESULT, "<v>0</v>")),
    "Strict.*save it again": rewritten(
        pets_workbook(), ("schemas.openxmlformats.org/spreadsheetml/2006", "purl.oclc.org/ooxml/spreadsheetml")
    ),
    "Line 5.*limit of 100,000 features": LIBSVM + "1 99999999999999999999:1\n",
    "Line 5.*“2:x”": LIBSVM + "1 1:1 2:x\n",
    "Line 5.*twice": LIBSVM + "1 1:1 1:2\n",
    "Line 5.*label": LIBSVM + "1:1 2:2\n",
    "Line 12.*“owl”": ARFF + "1,2,owl\n",
    "Line 12.*“x” is not a number": ARFF + "1,x,cat\n",
    "Line 12 has 2 values": ARFF + "1,2\n",
    "Line 12.*index “9”": ARFF + "{9 1}\n",
    "no @data": ARFF.partition("@data")[0],
    "Line 3.*“2x”": workbook(Data=[["x", "label"], [1, "a"], ["2x", "b"], [3, "a"]]),
    "damaged": pets_workbook()[:500],
    "save it as xlsx": b"\xd0\xcf\x11\xe0" + bytes(100),
    "not a table": random.Random(0).randbytes(2000),
    "neither text": b"\x81\x8d" * 1000,
    "Line 2 has a NUL": b"x,label\n1\x002,a\n3,b\n",
    "no data": b"",
    "50,000 points": "1,a\n" * (MAX_POINTS + 1),
    "Line 502.*50,000,000 values": "1 99999:1\n" * 600,
    "Line 1.*features.*100,000": "1," * 101_000 + "a\n",
    "Line 1 is longer": "1," * 600_000,
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals(read, message):
    with pytest.raises(InputError, match=message):
        load(read(REFUSED[message]))


def test_paths_that_cannot_be_read(tmp_path):
    with (tmp_path / "large").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    for name, message in [("", "folder"), ("absent", "Cannot read"), ("large", "100 MB")]:
        with pytest.raises(InputError, match=message):
            read_table(tmp_path / name)


def test_a_workbook_is_limited_by_its_unpacked_size(read, monkeypatch):
    monkeypatch.setattr("kernel_explorer.files.tables.limits.MAX_BYTES", 1_000_000)
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(2_000_000))
    with pytest.raises(InputError, match="Unpacked"):
        read(out.getvalue())


X, Y = np.array([[1.5, 2], [0, 4], [5, 0]]), np.array([1, 2, 1])
VARIABLES = {"X": csc_array(X), "set": {"y": np.array(["a", "bc", "a"], object), "size": X[:, 0]}, "about": "pets"}
SAMPLES = {
    "csv": CSV,
    "libsvm": LIBSVM,
    "qid": "1 qid:1 1:2 2:1\n2 qid:2 2:3\n",
    "gram": "1 0:2 1:1 2:3\n-1 0:1 1:2 2:1\n",
    "arff": ARFF,
    "dates": "@attribute on date 'd MMM yy h:mm a Z'\n@attribute a {'?',b}\n@data\n'3 May 99 4:05 PM +0100','?',{2}\n",
    "keel": KEEL,
    "orange": ORANGE,
    "orange in one row": "mS#name\tC#size\tT#on\tcD#kind\nTom\t1\t2020-01-02\ta\nRex\t2\t2021\tb\n",
    "xlsx": pets_workbook(),
    "mat": mat(**VARIABLES),
    "packed mat": mat(packed=True, **VARIABLES),
    "mat 4": mat(version="4", X=csc_array(X), y=Y),
    "npy": npy(X),
    "records": npy(np.array([(1, "a", "2020"), (2, "b", "2021")], [("x", "f4"), ("c", "U2"), ("on", "M8[D]")])),
    "npz": npz(X=X, y=Y),
}


@pytest.mark.parametrize("form", SAMPLES)
def test_progress_and_cancelling(read, form):
    fractions = []
    read(SAMPLES[form], fractions.append)
    assert fractions == sorted(fractions) and fractions[0] >= 0 and fractions[-1] == 1

    def cancel():
        raise cancellation.Cancelled

    with cancellation.interruptible(cancellation.Interrupter(cancel)), pytest.raises(cancellation.Cancelled):
        read(SAMPLES[form])


PIECES = [*"\n\r\t ,;:\"'{}%#?-.e09\0\\é²٣", "NA", "1e999", "9" * 30, " [class]", "0:1", "@data", "1,234", ""]
PIECES += ["qid:", "<null>", "@inputs ", "@outputs ", "'?'", "class", "meta", "cD#", "[", "0:?"]


def mutated(text, rng):
    for _ in range(rng.randint(1, 5)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(PIECES) + text[at + rng.choice([0, 0, 1, 3, 15]) :]
    return text


def mutated_workbook(content, rng):
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        victim = rng.choice([*old.namelist(), *["xl/worksheets/sheet2.xml"] * 10])
        for name in old.namelist():
            text = old.read(name).decode()
            new.writestr(name, mutated(text, rng) if name == victim else text)
    return out.getvalue()


def mutated_bytes(content, rng):
    data = bytearray(content)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data))
        at -= at % rng.choice([1, 4])  # types and sizes start at multiples of four
        data[at] = rng.choice([0, 1, 2, 5, 8, 14, 15, 127, 255, rng.randrange(256), rng.choice(b"0129(),OUVcm-")])
    return bytes(data[: rng.randrange(len(data))] if rng.random() < 0.1 else data)


def mutated_file(form, rng):
    content = SAMPLES[form]
    if form in ("xlsx", "npz") and rng.random() < 0.3:
        return mutated_bytes(content, rng)
    if form == "npz":  # inside the archive, whose checksums would catch the change
        with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
            archive.writestr("X.npy", mutated_bytes(npy(X), rng))
            archive.writestr("y.npy", npy(Y))
        return out.getvalue()
    return mutated_workbook(content, rng) if form == "xlsx" else mutated_bytes(content, rng)


def use(table):
    assert len(set(table.names)) == len(table.names)
    assert len(table.preview(table.n_rows)) == table.n_rows
    with suppress(InputError):
        assert len(with_test_matrix(matrix_dataset(table), table)) == 2 * table.n_rows
    data = load(table)
    assert len(data) + data.skipped_rows == table.n_rows
    assert len(with_test_table(data, table)) == 2 * len(data)


@pytest.mark.parametrize("form", SAMPLES)
def test_fuzz_ends_in_results_or_refusals(read, form):
    rng = random.Random(form)
    sample, results = SAMPLES[form], 0
    for _ in range(80 if form == "xlsx" else 400):
        try:
            use(parse_table(mutated(sample, rng)) if isinstance(sample, str) else read(mutated_file(form, rng)))
            results += 1
        except InputError as error:
            assert len(str(error).splitlines()) == 1
    assert results
