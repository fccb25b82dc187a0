import csv
import io

import numpy as np
import pytest

from kernel_explorer.datasets.dataset import Dataset, encode_labels
from kernel_explorer.files.points_csv import points_csv
from kernel_explorer.files.tables import choose, read_table, to_dataset

POINTS = np.array([[0.1 + 0.2, -1e-300], [1 / 3, 1e100], [-2.0, 1.234], [5e-324, 7.0]])
RESULTS = {
    "alpha": np.array([0, 0.5, 1, np.nan]),
    "f": -POINTS[:, 0],
    "role": np.array(["", "margin", "bound", "test"]),
}


def labelled(*labels, items=POINTS, **options):
    return Dataset(items, *encode_labels((labels * 4)[:4]), **options)


def texts(*items):
    return labelled("a", "b", items=np.array(items, dtype=object), kind="text", features=("message",))


CASES = {
    "plain": labelled("a", "b"),
    "signs": labelled("-1", "1"),
    "formulas": labelled("=1+1", "@a", "+1", "-a", features=("=x", "-y"), target="@t"),
    "missing words": labelled("NA", "?", "", "nan"),
    "near spellings": labelled("a", "A", " a", "a."),
    "near numbers": labelled("1", "1.0", "01", "'1"),
    "fractional classes": labelled("0.5", "1.5", "2.5"),
    "separators": labelled('a,"b"', "c;d", "e\nf", "\t=g"),
    "features named like a target": labelled("0", "1", features=("x", "y"), target="sort"),
    "features named like results": labelled("0", "1", features=("alpha", "f")),
    "features named by numbers": labelled("0", "1", features=("1", "2"), target="3"),
    "a feature like row numbers": labelled("a", "b", items=np.arange(8.0).reshape(4, 2), features=("id", "x")),
    "split": labelled("a", "b", test=np.array([0, 1, 0, 1])),
    "regression": Dataset(POINTS, POINTS[:, 0], target="height"),
    "regression on whole numbers": Dataset(POINTS[:, :1], np.array([1, 2, 1, 2]), target="y"),
    "texts": texts("=cmd()", " two\r\nlines ", "NA", "#tag"),
    "texts like numbers": texts("0101", "11", "-1", "0"),
}


@pytest.mark.parametrize(
    "extra", [{}, RESULTS, {"f": POINTS[:, 0]}, {"alpha: a vs b": POINTS[:, 0], "f: a vs b": POINTS[:, 1]}]
)
@pytest.mark.parametrize("data", CASES.values(), ids=CASES)
def test_reads_back_exactly_and_holds_no_formula(tmp_path, data, extra):
    text = points_csv(data, extra)
    (path := tmp_path / "points.csv").write_text(text, encoding="utf-8-sig", newline="")
    table = read_table(path)
    read = to_dataset(table, choose(table))
    assert (read.kind, read.features, read.target, read.classes) == (
        data.kind,
        data.features,
        data.target,
        data.classes,
    )
    for name in ("items", "targets", "test"):
        assert getattr(read, name).tolist() == getattr(data, name).tolist()
    for row in csv.reader(io.StringIO(text, newline="")):
        for cell in row:
            if cell.lstrip().startswith(tuple("=+-@")):
                assert float(cell) <= 0


def test_an_ordinary_export_is_plain_csv():
    data = labelled("-1", "1", items=np.array([[0.5], [1], [2], [3]]), test=np.array([0, 0, 0, 1]))
    lines = points_csv(data, RESULTS).splitlines()
    assert lines[0] == "x,class,split,alpha,f,role"
    assert lines[2] == "1.0,1,train,0.5,-0.3333333333333333,margin"
    assert lines[4] == "3.0,1,test,,-5e-324,test"


def test_a_matrix_is_exported_by_row_number():
    data = labelled("a", "b", items=np.column_stack([np.arange(4), np.eye(4)]), kind="matrix")
    assert points_csv(data.take(np.array([1, 2])), {}).split() == ["row,class", "2,b", "3,a"]
