"""Measured data sets that ship with the program. resources/datasets/CREDITS.md says whose they are."""

import csv

import numpy as np

from kernel_explorer.datasets.dataset import Dataset, encode_labels
from kernel_explorer.locations import resource


def iris() -> Dataset:
    """Four measurements of 150 flowers of three species."""
    return _shipped("iris")


def penguins() -> Dataset:
    """Four measurements of 342 penguins of three species."""
    return _shipped("penguins")


def _shipped(name: str) -> Dataset:
    with resource("datasets", f"{name}.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    targets, classes = encode_labels([row[-1] for row in rows])
    items = np.array([row[:-1] for row in rows], dtype=float)
    return Dataset(items, targets, classes, features=tuple(header[:-1]), target=header[-1], name=name)
