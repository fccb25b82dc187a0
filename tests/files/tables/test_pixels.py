"""Tables whose columns are pixels, and wide tables whose columns are not."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from sklearn import datasets

from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.datasets.pixels import PixelShape
from kernel_explorer.errors import InputError
from kernel_explorer.files import tables
from kernel_explorer.files.points_csv import points_csv
from tests.files.tables.made_pictures import X, Y, csv, opened, read

RANDOM = np.random.default_rng(0)


HEADERS = {
    "none": None,
    "pixel0": [f"pixel{i}" for i in range(64)],
    "1x1": [f"{1 + i // 8}x{1 + i % 8}" for i in range(64)],
    "p1": [f"p{i + 1}" for i in range(64)],
    "words": [a + b for a in "abcdefgh" for b in "klmnpqrs"],
}


@pytest.mark.parametrize("first", [True, False])
@pytest.mark.parametrize("names", [*HEADERS, "V1"])
def test_evident_under_any_names(names, first):
    own = HEADERS.get(names)
    header = (
        [f"V{i}" for i in range(1, 66)] if names == "V1" else own and (["digit", *own] if first else [*own, "digit"])
    )
    data = read(csv(np.c_[Y, X] if first else np.c_[X, Y], header))
    assert data.pixel_shape == (8, 8) and np.array_equal(data.items, X) and data.labels.tolist() == list(map(str, Y))


def test_beside_row_numbers_in_black_and_white_and_with_forty_people():
    assert np.array_equal(read(csv(np.c_[np.arange(120), Y, X > 8])).items, X > 8)
    faces, people = gaussian_filter(RANDOM.normal(size=(120, 16, 16)), (0, 2, 2)).reshape(120, -1), np.arange(120) // 3
    data = read(csv(np.c_[people, faces], ["person", *(f"V{i}" for i in range(256))]))
    assert (data.pixel_shape, len(data.classes), data.target) == ((16, 16), 40, "person")


NOT_PICTURES = {
    "unrelated": RANDOM.normal(size=(120, 64)),
    "genes that rise together": RANDOM.normal(size=(120, 100)) + 2 * RANDOM.normal(size=(120, 1)),
    "spectra": gaussian_filter(RANDOM.normal(size=(120, 100)), (0, 15)),
    "random walks": RANDOM.normal(size=(120, 144)).cumsum(axis=1),
    "ten measurements, ten times": np.tile(RANDOM.normal(size=(120, 10)), 10) + 0.2 * RANDOM.normal(size=(120, 100)),
    "shuffled pixels": X[:, RANDOM.permutation(64)],
}


@pytest.mark.parametrize("case", NOT_PICTURES)
def test_other_tables_of_a_square_count_are_no_pictures(case):
    assert tables.parse_table(csv(np.c_[NOT_PICTURES[case], Y % 2])).pixels is None


def test_the_option_gives_a_shape_or_turns_it_off(tmp_path):
    (path := tmp_path / "digits.csv").write_text(csv(np.c_[X, Y]))
    scene, notes = opened(path)
    assert "picture of 8×8 pixels" in notes and "--pixels none" in notes and not scene.scaled
    scene, notes = opened(path, "--pixels", "none")
    assert scene.data.pixel_shape is None and "picture" not in notes
    for size in ("16x4", "16X4", "16 × 4"):
        assert opened(path, "--pixels", size)[0].data.pixel_shape == PixelShape(height=4, width=16)
    assert opened(path, "--pixels", "2x1", "--features", "20,21")[0].data.pixel_shape == (1, 2)
    assert opened("iris", "--pixels", "2x2")[0].data.pixel_shape == (2, 2)
    for size, words in (("9x9", "81 pixels"), ("28", "such as 28x28"), ("0x5", "such as 28x28")):
        with pytest.raises(InputError, match=words):
            opened(path, "--pixels", size)


def test_libsvm_need_not_set_the_last_pixels(tmp_path):
    cut = np.c_[X[:, :61], np.zeros((120, 3))]
    datasets.dump_svmlight_file(cut, Y, str(path := tmp_path / "digits.svm"), zero_based=False)
    for options in ((), ("--pixels", "8x8"), ("--test", path)):
        data = opened(path, *options)[0].data
        assert data.pixel_shape == (8, 8) and np.array_equal(data.items[-120:], cut)
    assert opened(path, "--pixels", "none")[0].data.dimension == 61


def test_a_test_file_of_pictures_may_have_other_names(tmp_path):
    (path := tmp_path / "test.csv").write_text(csv(np.c_[Y, X][:3], ["label", *HEADERS["pixel0"]]))
    data = opened("digits", "--test", path)[0].data
    assert np.array_equal(data.items[data.test], X[:3]) and data.labels[data.test].tolist() == ["0", "1", "2"]


@pytest.mark.parametrize("names", [None, ["1.png", "12", "NA", "", "=1", "1.png"], list("uvwxyz")])
@pytest.mark.parametrize("features", ["usual", "p1", "not pictures"])
def test_exported_points_read_back(features, names):
    data = Dataset(X[:6], Y[:6] % 2, ("a", "b"), pixel_shape=PixelShape(4, 16), names=names and np.array(names, object))
    if features == "p1":
        data = replace(data, features=tuple(HEADERS["p1"]))
    elif features == "not pictures":
        data = replace(data, features=tuple(HEADERS["pixel0"]), pixel_shape=None)
    back = read(points_csv(data, {"alpha": np.ones(6), "f": np.ones(6), "role": np.full(6, "margin")}))
    assert (back.pixel_shape, back.features) == (data.pixel_shape, data.features) and np.array_equal(back.items, X[:6])
    assert (None if back.names is None else back.names.tolist()) == names


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("first", [True, False])
def test_genes(first, named):
    genes, kinds = RANDOM.normal(size=(24, 2308)).round(4), 1 + np.arange(24) % 4
    rows = (np.c_[kinds, genes] if first else np.c_[genes, kinds]).tolist()
    header = ["", *(f"V{i}" for i in range(2309))] if named else None
    data = read(csv([[f"S{i}", *row] for i, row in enumerate(rows)] if named else rows, header))
    assert np.array_equal(data.items, genes) and data.classes == ("1", "2", "3", "4") and data.pixel_shape is None
    assert not named or data.names[5] == "S5"
