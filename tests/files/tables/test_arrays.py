"""MATLAB's and NumPy's files."""

import struct
import tracemalloc
import zlib

import numpy as np
import pytest
from scipy.sparse import csc_array

from kernel_explorer.errors import InputError
from tests.files.tables.made_files import mat, npy, npz, reader

X = np.random.default_rng(0).normal(size=(6, 3))
Y = np.array([1, 2, 3, 1, 2, 3])
WORDS = np.array(["cat", "ox", "émeu"])[Y - 1]


@pytest.fixture
def read(tmp_path):
    return reader(tmp_path)


def values(table):
    return np.column_stack([column.values for column in table.columns]).tolist()


@pytest.mark.parametrize("write", [mat, npz, lambda **arrays: mat(packed=True, **arrays)])
@pytest.mark.parametrize(
    "arrays",
    [
        {"X": X, "y": Y[:, None]},
        {"Y": Y[None], "x": X.T},
        {"fea": X, "gnd": Y, "sigma": 2.0},
        {"whatever": X, "labels": Y},
        {"X_test": X[::-1], "y_test": Y[::-1], "X_train": X, "y_train": Y},
        {"petInputs": X.T, "petTargets": np.eye(3)[Y - 1].T},
        {"images": X.reshape(6, 3, 1), "labels": Y.astype("u1")},
    ],
)
def test_x_and_y_in_their_usual_names_and_orientations(read, write, arrays):
    table = read(write(**arrays))
    assert values(table) == np.column_stack([X, Y]).tolist()
    assert (table.target, [column.declared for column in table.columns]) == (3, ["input"] * 3 + [""])


@pytest.mark.parametrize(
    "content",
    [mat(X=csc_array(X), y=Y), mat(version="4", X=X, y=Y), mat(set={"X": X, "y": Y}), npz(X, Y)],
    ids=range(4),
)
def test_sparse_old_structured_and_unnamed(read, content):
    table = read(content)
    assert (values(table), table.target) == (np.column_stack([X, Y]).tolist(), 3)


@pytest.mark.parametrize(
    "content",
    [
        mat(meas=X, species=WORDS.astype(object)),
        mat(X=X, y=WORDS),
        npz(X=X, y=WORDS),
        npz(X=X, y=np.char.encode(WORDS)),
    ],
    ids=range(4),
)
def test_labels_that_are_words(read, content):
    table = read(content)
    assert list(table.columns[table.target].texts) == WORDS.tolist()


def test_other_arrays_are_named_or_set_aside(read):
    table = read(mat(X=X, y=Y, Xval=X, yval=Y, weight=X[:, 0]))
    assert table.notes[0].endswith("and not “Xval”, “yval”.")
    assert (table.target, table.names[4], table.columns[4].declared) == (3, "weight", "ignored")
    assert "“names”" in read(npz(X=X, y=Y, names=np.array(["a", None]))).notes[0]


def test_vectors_are_columns(read):
    table = read(mat(y=Y, X=X[:, 0], Xtest=X[:, 1]))
    assert (table.names, table.target) == (("y", "X"), 0)
    table = read(npz(x=X[:, 0], y=X[:, 1], group=Y))
    assert (table.names, table.target) == (("x", "y", "group"), None)


@pytest.mark.parametrize("content", [mat(D=X), npy(X), npy(np.asfortranarray(X.astype(">f8"))), npz(X)], ids=range(4))
def test_one_matrix_alone(read, content):
    table = read(content)
    assert (table.names, table.has_header, table.target) == (("column 1", "column 2", "column 3"), False, None)
    assert values(table) == X.tolist() and not any(column.declared for column in table.columns)


def test_a_few_long_rows_are_features(read):
    table = read(npy(wide := np.arange(100.0).reshape(2, 50)))
    assert values(table) == wide.T.tolist() and "Each column" in table.notes[0]


def test_records(read):
    fields = [("at", "f4", 2), ("größe", "f8"), ("on", "M8[D]"), ("kind", "S3")]
    table = read(npy(np.array([((1, 2), np.inf, "1970-01-03", "cat"), ((3, 4), 5, "NaT", "ox")], fields)))
    assert table.names == ("at 1", "at 2", "größe", "on", "kind") and table.has_header
    _, second, size, on, kind = table.columns
    assert (second.values.tolist(), size.faults, list(kind.texts)) == ([2, 4], (0,), ["cat", "ox"])
    assert (on.dated, on.values[0], on.missing.tolist()) == (True, 2, [False, True])


def changed(content, old, new):
    assert old in content
    return content.replace(old, new, 1)


def packed_zeros(size):
    body = zlib.compress(bytes(size))
    return mat()[:128] + struct.pack("<II", 15, len(body)) + body


REFUSED = {
    "array.*astype": npy(np.array([[1, "a"], [2, "b"]], object)),
    "“y” cannot be read.*astype": npz(X=X, y=WORDS.astype(object)),
    "“X” cannot be read": npz(X=X.astype(object), y=Y, weight=Y),
    "“c” cannot be read.*writetable": mat(c=np.array([X, X[:2].ravel(), None], object)[:2]),
    "7.3.*'-v7'": b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM" + bytes(400),
    "Octave.*'-v7'": b"# By Octave\n# name: X\n# type: matrix\n 1 2\n 3 4\n\n# name: y\n# type: matrix\n 1\n 0\n",
    "“X” is 6 × 3 and “y” is 5": npz(X=X, y=Y[:5]),
    "Any of “A”, “B”": mat(A=X, B=X),
    "only one column": npy(Y),
    "5 dimensions": npy(np.zeros((2, 3, 4, 2, 2))),
    "complex": mat(X=X * 1j, y=Y),
    "no array": mat(a=1),
    "50,000 points": mat(X=csc_array((10**9, 2))),
    "40,000 points × 30,000 features": mat(X=csc_array((40_000, 30_000))),
    "100 MB": changed(npy(X), b"(6, 3), }        ", b"(6000000000, 3), }"[:-3] + b"} "),
    "NumPy file is damaged": changed(npy(X), b"(6, 3), }     ", b"(600000, 3), }"),
    "MATLAB file is damaged": changed(mat(X=X), struct.pack("<II", 9, X.nbytes), struct.pack("<II", 14, X.nbytes)),
    "file is damaged": changed(mat(y=WORDS.astype(object)), struct.pack("<2i", 1, 6), struct.pack("<2i", 9999, 9999)),
    "is damaged": changed(mat(X=csc_array(X)), struct.pack("<3i", 3, 4, 5), struct.pack("<3i", 3, 4, 10**9)),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals_allocate_nothing_large(read, message, monkeypatch):
    monkeypatch.setattr("kernel_explorer.files.tables.reading.MAX_BYTES", 1_000_000)  # the buffer for the file
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            read(REFUSED[message])
        assert tracemalloc.get_traced_memory()[1] < 3_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("content", [packed_zeros(2_000_000), npz(X=np.zeros((1000, 250)))], ids=["mat", "npz"])
def test_files_are_limited_by_their_unpacked_size(read, monkeypatch, content):
    monkeypatch.setattr("kernel_explorer.files.tables.limits.MAX_BYTES", 1_000_000)
    with pytest.raises(InputError, match="Unpacked"):
        read(content)
