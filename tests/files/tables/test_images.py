"""Folders and zips of image files, and arrays of pictures."""

import io
import json
import shutil
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat
from sklearn import svm

from kernel_explorer.cli.main import main
from kernel_explorer.datasets.pixels import PixelShape
from kernel_explorer.errors import InputError
from kernel_explorer.files import tables
from kernel_explorer.files.tables import folders
from tests.files.tables.made_pictures import DIGITS, GREYS, put, put_digits


def read(path, **options):
    table = tables.read_table(path, **options)
    return tables.to_dataset(table, tables.choose(table)), " ".join(table.notes)


def test_forty_folders_of_faces_keep_every_pixel_in_natural_order(tmp_path):
    faces = np.random.default_rng(0).integers(0, 256, (40, 2, 112, 92), np.uint8)
    for person, pair in enumerate(faces, 1):
        for name, face in zip((2, 10), pair, strict=True):
            put(tmp_path, f"s{person}/{name}.pgm", b"P5\n92 112\n255\n" + face.tobytes())
    for litter in (".DS_Store", "s1/Thumbs.db", "s1/._2.pgm", "__MACOSX/s1/2.pgm"):
        put(tmp_path, litter, b"litter")
    data, notes = read(tmp_path)
    assert (data.pixel_shape, notes, data.names[:3].tolist()) == ((112, 92), "", ["s1/2.pgm", "s1/10.pgm", "s2/2.pgm"])
    assert data.labels.tolist() == [f"s{1 + i // 2}" for i in range(80)]
    assert np.array_equal(data.items, faces.reshape(80, -1) / 255)


@pytest.mark.parametrize("form", ["two folders", "one folder", "zip"])
def test_predictions_agree_with_scikit_learn(tmp_path, capsys, form):
    train, test = put_digits(tmp_path / "all/train", range(100)), put_digits(tmp_path / "all/test", range(100, 140))
    source = {
        "two folders": lambda: [tmp_path / "all/train", "--test", tmp_path / "all/test"],
        "one folder": lambda: [tmp_path / "all"],
        "zip": lambda: [shutil.make_archive(str(tmp_path / "packed"), "zip", tmp_path, "all")],
    }[form]()
    assert main(["fit", *map(str, source), "--gamma", "0.2", "--json"]) == 0
    found, X, y = json.loads(capsys.readouterr().out), DIGITS.data * 15 / 255, DIGITS.target
    theirs = svm.SVC(gamma=0.2, tol=1e-8).fit(X[train], y[train])
    assert found["test_errors"] == (theirs.predict(X[test]) != y[test]).sum()
    assert sorted(found["support"]) == sorted(theirs.support_)


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6  # to be turned clockwise
    return Image.fromarray(np.rot90(GREYS).copy()), {"exif": exif}


def drawing(ink):
    return np.dstack([np.full((4, 6, 3), ink, np.uint8), GREYS])


def palette():
    image = Image.fromarray(GREYS // 10).convert("P")
    image.putpalette([value for i in range(24) for value in (10 * i, 0, 0)])
    return image


CONVERSIONS = {
    "colour": (np.dstack([GREYS, 0 * GREYS, GREYS]), {}, (0.299 + 0.114) * GREYS / 255, "turned to grey"),
    "palette": (palette(), {}, 0.299 * GREYS / 255, "turned to grey"),
    "black ink": (drawing(0), {}, 1 - GREYS / 255, "made white"),
    "white ink": (drawing(255), {}, GREYS / 255, "made black"),
    "16 bits": (GREYS.astype(np.uint16) * 257, {}, GREYS / 255, "16-bit"),
    "rotated": (*turned(), GREYS / 255, "upright"),
}


@pytest.mark.parametrize("case", CONVERSIONS)
def test_conversions_are_stated(tmp_path, case):
    image, options, expected, words = CONVERSIONS[case]
    put(tmp_path, "a/odd.png", image, **options)
    put(tmp_path, "b/plain.png")
    data, notes = read(tmp_path)
    assert words in notes and "a/odd.png" in notes and "sizes" not in notes
    np.testing.assert_allclose(data.items[0], expected.ravel(), atol=0.51 / 255)


def test_mixed_sizes_take_the_commonest_and_photographs_are_shrunk(tmp_path):
    for path in ("mixed/a/1.png", "mixed/b/1.bmp"):
        put(tmp_path, path)
    put(tmp_path, "mixed/b/2.png", np.full((30, 20), 51, np.uint8))
    data, notes = read(tmp_path / "mixed")
    assert data.pixel_shape == (4, 6) and (data.items[2] == 0.2).all() and "1 of them was stretched" in notes
    for label in "ab":
        put(tmp_path, f"large/{label}/1.jpg", np.full((1500, 2000), 128, np.uint8))
    data, notes = read(tmp_path / "large")
    assert data.pixel_shape == (55, 73) and "from 2000×1500 to 73×55" in notes
    assert read(tmp_path / "large", image_shape=PixelShape(3, 5))[0].dimension == 15


def claiming(side):
    """A small PNG whose header states a large size."""
    Image.fromarray(GREYS).save(file := io.BytesIO(), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + file.getvalue()[24:29]
    return file.getvalue()[:12] + header + struct.pack(">I", zlib.crc32(header)) + file.getvalue()[33:]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "damaged"),
        (b"P5\n6 4\n255\nabc", "damaged"),
        (claiming(10_000), "megapixels"),
        (claiming(10**5), "megapixels"),
    ],
    ids=["empty", "cut short", "large", "vast"],
)
def test_a_bad_file_is_named(tmp_path, content, reason):
    put(tmp_path, "a/bad.png", content)
    with pytest.raises(InputError, match=f"a/bad.png.*{reason}"):
        read(tmp_path)
    put(tmp_path, "a/good.png")
    put(tmp_path, "b/good.png")
    data, notes = read(tmp_path)
    assert len(data) == 2 and "Skipped “a/bad.png”" in notes and reason in notes


def test_folders_that_are_no_data_set(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="holds no images"):
        read(tmp_path)
    put(tmp_path, "loose.png")
    with pytest.raises(InputError, match=r"loose\.png.*no class"):
        read(tmp_path)
    with pytest.raises(InputError, match="is one image"):
        read(tmp_path / "loose.png")
    put_digits(tmp_path, range(5))
    put(tmp_path, "1/notes.txt", b"words")
    assert all(name in read(tmp_path)[1] for name in ("loose.png", "1/notes.txt"))
    monkeypatch.setattr(folders, "MAX_POINTS", 4)
    with pytest.raises(InputError, match="5 images, more than the limit of 4"):
        read(tmp_path)


def test_a_class_may_be_called_train(tmp_path):
    for label in ("train", "car"):
        put(tmp_path, f"{label}/1.png")
    assert read(tmp_path)[0].classes == ("car", "train")


def test_test_images_take_the_size_and_the_scale_of_the_training_data(tmp_path):
    np.savez(tmp_path / "train.npz", X=DIGITS.images[:50], y=DIGITS.target[:50])
    put(tmp_path, "test/3/white.png", np.full((20, 20), 255, np.uint8))
    data = read(tmp_path / "train.npz")[0]
    grown = tables.with_test_table(data, tables.read_table(tmp_path / "test", image_shape=data.pixel_shape))
    assert (grown.items[-1] == 16).all() and (grown.labels[-1], grown.names[-1]) == ("3", "3/white.png")
    with pytest.raises(InputError, match="are 20×20, but the training pictures are 8×8"):
        tables.with_test_table(data, tables.read_table(tmp_path / "test"))


PICTURES, LABELS = DIGITS.images[:30, :, 1:7], DIGITS.target[:30]
ARRAYS = {
    "plain": {"X": PICTURES, "y": LABELS},
    "one channel": {"X": PICTURES[..., None], "y": LABELS},
    "channel first": {"X": PICTURES[:, None], "y": LABELS},
    "grey as RGB": {"X": np.stack([PICTURES] * 3, -1), "y": LABELS},
    "MATLAB's order": {"X": np.moveaxis(PICTURES, 0, -1), "y": LABELS},
    "scikit-learn": {"data": PICTURES.reshape(30, -1), "images": PICTURES, "target": LABELS},
    "Keras": {"x_train": PICTURES[:20], "y_train": LABELS[:20], "x_test": PICTURES[20:], "y_test": LABELS[20:]},
}


@pytest.mark.parametrize("suffix", ["npz", "mat"])
@pytest.mark.parametrize("case", ARRAYS)
def test_arrays_of_pictures_keep_their_values(tmp_path, case, suffix):
    path = tmp_path / f"pictures.{suffix}"
    np.savez(path, **ARRAYS[case]) if suffix == "npz" else savemat(path, ARRAYS[case], oned_as="column")
    data, _ = read(path)
    assert data.pixel_shape == (8, 6) and data.labels.tolist() == list(map(str, LABELS))
    assert np.array_equal(data.items, PICTURES.reshape(30, -1)) and data.test.sum() == 10 * (case == "Keras")


def test_an_array_of_colours_and_one_without_labels(tmp_path):
    np.savez(tmp_path / "red.npz", X=np.stack([PICTURES, 0 * PICTURES, 0 * PICTURES], -1), y=LABELS)
    data, notes = read(tmp_path / "red.npz")
    assert "turned to grey" in notes and np.allclose(data.items, 0.299 * PICTURES.reshape(30, -1))
    np.save(tmp_path / "bare.npy", PICTURES)
    with pytest.raises(InputError, match="pictures but no labels"):
        read(tmp_path / "bare.npy")
    table = tables.read_table(tmp_path / "bare.npy")
    assert tables.to_dataset(table, tables.choose(table, needs_target=False)).pixel_shape == (8, 6)
