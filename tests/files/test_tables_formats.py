"""LIBSVM, ARFF and xlsx; limits and cancelling; and a fuzz of every reader."""

import io
import random
import zipfile
from contextlib import suppress

import openpyxl
import pytest

from kernel_explorer import pace
from kernel_explorer.basics import MAX_BYTES, MAX_POINTS, InputError
from kernel_explorer.files.tables import choose, matrix_dataset, parse_table, read_table, to_dataset, with_test_table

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
    def read(content, progress=None):
        (path := tmp_path / "data").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, progress)

    return read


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


REFUSED = {
    "Line 5.*limit of 1,000 features": LIBSVM + "1 99999999999999999999:1\n",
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
    "1,001 features": ("1," * 1001 + "a\n") * 2,
    "Line 1.*1,000 features": "1," * 6000 + "a\n",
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


SAMPLES = {"csv": CSV, "libsvm": LIBSVM, "arff": ARFF, "xlsx": pets_workbook()}


@pytest.mark.parametrize("form", SAMPLES)
def test_progress_and_cancelling(read, form):
    fractions = []
    read(SAMPLES[form], fractions.append)
    assert fractions == sorted(fractions) and fractions[0] >= 0 and fractions[-1] == 1

    def cancel():
        raise pace.Cancelled

    with pace.paced(pace.Pace(cancel)), pytest.raises(pace.Cancelled):
        read(SAMPLES[form])


PIECES = [*"\n\r\t ,;:\"'{}%#?-.e09\0\\é²٣", "NA", "1e999", "9" * 30, " [class]", "0:1", "@data", "1,234", ""]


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


def use(table):
    assert len(set(table.names)) == len(table.names)
    assert len(table.preview(table.n_rows)) == table.n_rows
    with suppress(InputError):
        matrix_dataset(table)
    data = load(table)
    assert len(data) + data.skipped_rows == table.n_rows
    assert len(with_test_table(data, table)) == 2 * len(data)


@pytest.mark.parametrize("form", SAMPLES)
def test_fuzz_ends_in_results_or_refusals(read, form):
    rng = random.Random(form)
    for _ in range(80 if form == "xlsx" else 500):
        try:
            use(
                read(mutated_workbook(SAMPLES[form], rng))
                if form == "xlsx"
                else parse_table(mutated(SAMPLES[form], rng))
            )
        except InputError as error:
            assert len(str(error).splitlines()) == 1
