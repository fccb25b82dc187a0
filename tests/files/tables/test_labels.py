"""Which spellings are one label, and which words are gaps."""

import pytest

from kernel_explorer.files.tables import parse_table
from kernel_explorer.files.tables.labels import as_typed, column_labels, merged_spellings


def column_of(cells):
    return parse_table("x,label\n" + "".join(f"{i},{cell}\n" for i, cell in enumerate(cells))).columns[1]


@pytest.mark.parametrize(
    "cells",
    [
        "AA Aa aa",
        "AA AA AA Aa aa BB Bb bb unknown",
        "AaBb AABB aabb CcDd",
        "M m M m P",
        "Co CO Co CO Ni",
        "cat Cat",
        "EU AS NA",
        "NA EMEA APAC",
        "K Na Ca Na",
        "2020-01-01 2020-02-01",
    ],
)
def test_labels_that_survive(cells):
    column = column_of(cells.split())
    assert (column_labels(column), merged_spellings(column)) == (cells.split(), {})


@pytest.mark.parametrize(
    ("cells", "merged"),
    [
        ("cat cat Cat CAT dog", {"Cat": "cat", "CAT": "cat"}),
        ("Y y N n Y N y n", {"y": "Y", "n": "N"}),
        ("No no NO Yes", {"no": "No", "NO": "No"}),
        ("A A A a B B", {"a": "A"}),
        ("AA AA AA. Aa", {"AA.": "AA"}),
    ],
)
def test_slips_are_merged(cells, merged):
    column = column_of(cells.split())
    assert merged_spellings(column) == merged
    assert column_labels(column) == [merged.get(cell, cell) for cell in cells.split()]


@pytest.mark.parametrize("cells", ["male female", "M F", "A B AB O", "AA Aa aa", "AA AG GG", "OK NO", "YES NO", "1 2"])
def test_na_among_other_things_is_a_gap(cells):
    assert column_labels(column_of([*cells.split(), "NA"])) == [*cells.split(), None]


@pytest.mark.parametrize("cells", [["1", "1.0", "+1", "?", ""], ["cat", "Cat", "dog", "NA", ""]])
def test_letter_for_letter(cells):
    column = as_typed(column_of(cells))
    assert (column_labels(column), merged_spellings(column)) == ([*cells[:-1], None], {})
    assert column.missing.tolist() == [False] * 4 + [True]
