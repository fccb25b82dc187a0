"""Files of pictures and of passengers, as people save them."""

import argparse

import numpy as np
from PIL import Image
from sklearn import datasets

from kernel_explorer.cli.options import add_scene_options, scene_from
from kernel_explorer.cli.progress import ProgressLine
from kernel_explorer.files import tables

X, Y = (each[:120] for each in datasets.load_digits(return_X_y=True))


def csv(rows, header=None):
    rows = rows.tolist() if isinstance(rows, np.ndarray) else rows
    return "\n".join(",".join(map(str, row)) for row in ([header] if header else []) + rows)


def read(text):
    table = tables.parse_table(text)
    return tables.to_dataset(table, tables.choose(table))


def opened(*words):
    """The scene of a command line, and its notes."""
    add_scene_options(parser := argparse.ArgumentParser())
    args = parser.parse_args(list(map(str, words)))
    args.notes = []
    with ProgressLine() as progress:
        return scene_from(args, progress), " ".join(args.notes)


DIGITS = datasets.load_digits()

GREYS = np.arange(24, dtype=np.uint8).reshape(4, 6) * 10


def put(folder, path, image=GREYS, **options):
    (file := folder / path).parent.mkdir(parents=True, exist_ok=True)
    if isinstance(image, bytes):
        file.write_bytes(image)
    else:
        (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(file, **options)


def put_digits(folder, rows):
    for i in rows:
        put(folder, f"{DIGITS.target[i]}/{i}.png", (15 * DIGITS.images[i]).astype(np.uint8))
    return sorted(rows, key=lambda i: (DIGITS.target[i], i))


HEADER = ["PassengerId", "Survived", "Ticket", "Name", "Age", "Fare"]


AGES = ["" if i % 4 == 0 else 20 + i * i for i in range(24)]


PASSENGERS = [[i + 1, i % 2, f"A/{7 * i}", f'"Lee{i}, Mr. Jo"', age, 1.5 * (i % 7)] for i, age in enumerate(AGES)]
