"""Built-in data sets whose items have no coordinates: sentences, strings, graphs and a given matrix."""

import csv
from collections.abc import Sequence

import numpy as np
from numpy.random import RandomState

from kernel_explorer.datasets.dataset import Dataset, Kind, encode_labels, matrix_items
from kernel_explorer.kernels import Graph
from kernel_explorer.locations import resource

MOTIF = "GATTACA"
_LETTERS = "ACGT"
_STRING_LENGTH = 18


def sentences() -> Dataset:
    """Sixty model-written, model-labelled sentences on two topics."""
    texts, topics = zip(*shipped_rows("sentences.csv")[1:], strict=True)
    return _labelled(texts, topics, "text", target="topic")


def motifs(n: int, noise: float, seed: int) -> Dataset:
    """Random strings. Every other one holds the motif, and each of its joints a stray letter with chance `noise`."""
    random = RandomState(seed)

    def letters(count: int) -> str:
        return "".join(_LETTERS[i] for i in random.randint(len(_LETTERS), size=count))

    def planted() -> str:
        motif = MOTIF[0] + "".join(letters(int(random.rand() < noise)) + letter for letter in MOTIF[1:])
        before = random.randint(_STRING_LENGTH - len(motif) + 1)
        return letters(before) + motif + letters(_STRING_LENGTH - len(motif) - before)

    strings = [planted() if i % 2 else letters(_STRING_LENGTH) for i in range(n)]
    return _labelled(strings, ["with motif" if i % 2 else "random" for i in range(n)], "text")


def graphs(n: int, noise: float, seed: int) -> Dataset:
    """Trees, and rings with a tail or two, of 7 to 12 nodes. Each node gains a stray edge with chance `noise`."""
    random = RandomState(seed)

    def graph(ring: bool) -> Graph:
        size = random.randint(7, 13)
        looped = size - random.randint(3) if ring else 1
        edges = [(i, (i + 1) % looped) for i in range(looped if ring else 0)]
        edges += [(i, random.randint(i)) for i in range(looped, size)]
        edges += [(i, (i + random.randint(1, size)) % size) for i in range(size) if random.rand() < noise]
        return Graph(tuple(int(chance < 0.2) for chance in random.rand(size)), tuple(edges))

    return _labelled([graph(i % 2 == 0) for i in range(n)], ["tree" if i % 2 else "ring" for i in range(n)], "graph")


def animals() -> Dataset:
    """The Jaccard similarity of model-labelled traits: those that both animals have, over those that either has."""
    names, groups, listed = zip(*shipped_rows("animals.csv")[1:], strict=True)
    traits = [set(each.split()) for each in listed]
    gram = np.array([[len(own & other) / len(own | other) for other in traits] for own in traits])
    targets, classes = encode_labels(groups)
    return Dataset(matrix_items(gram), targets, classes, features=names, kind="matrix")


def shipped_rows(name: str) -> list[list[str]]:
    """A table that ships with the program, header first. resources/datasets/CREDITS.md says whose it is."""
    with resource("datasets", name).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def _labelled(items: Sequence[object], labels: Sequence[str], kind: Kind, target: str = "class") -> Dataset:
    targets, classes = encode_labels(labels)
    return Dataset(np.array(items, dtype=object), targets, classes, features=(kind,), target=target, kind=kind)
