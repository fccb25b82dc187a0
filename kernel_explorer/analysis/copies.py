"""Which rows are copies of one another, so that a model is never tested on a row that it has learned by heart.

Equal rows are copies, whatever their labels, unless repeats are natural: the features are discrete, and a row made by
drawing each feature separately would more often than not be in the table already. New data would then repeat the
table too, so a test on repeats is fair.
"""

import unicodedata
from collections.abc import Hashable, Iterable

import numpy as np

from kernel_explorer.arrays import Array

_MOST_LEVELS = 20  # of a discrete feature
_MATRIX_NOISE = 1e-10  # of the range of a given matrix: how far computing it can part the rows of two copies


def copy_groups(items: Array, kind: str) -> Array:
    """A number from 0 up for each item, which only its copies share. A gap is NaN, and equals only a gap."""
    alone = np.arange(len(items))
    if kind == "vector":
        if not items.size or len(np.unique(items[:, 0])) == len(items):
            return alone
        groups = _numbered(row.tobytes() for row in items + 0.0)  # adding 0 makes -0 into 0
    elif kind == "text":
        groups = _numbered(unicodedata.normalize("NFC", text) for text in items)
    else:
        groups = _numbered(_first_alike(items) if kind == "matrix" else items)
    _, firsts, sizes = np.unique(groups, return_index=True, return_counts=True)
    if len(sizes) == len(items):
        return alone
    natural = _repeat_by_chance(items[firsts], sizes) if kind == "vector" else _few(len(sizes), len(items))
    return alone if natural else groups


def shuffled_groups(groups: Array, strata: Array, seed: int) -> tuple[Array, Array]:
    """The groups in a seeded order, and the stratum of each in that order: the rarest among its members'."""
    firsts = np.unique(groups, return_index=True)[1]
    places = np.argsort(np.random.default_rng(seed).permutation(len(groups)))
    order = np.argsort(places[firsts])  # by one member each, so that a large group is no likelier to come early
    _, codes, sizes = np.unique(strata, return_inverse=True, return_counts=True)
    rarest_first = np.lexsort([codes, sizes[codes]])
    return order, codes[rarest_first[np.unique(groups[rarest_first], return_index=True)[1]]][order]


def _numbered(keys: Iterable[Hashable]) -> Array:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)


def _first_alike(items: Array) -> list[int]:
    """For each row of a given matrix, the first that has the same similarities."""
    rows, columns = items[:, 1:], items[:, 0].astype(int)
    noise = _MATRIX_NOISE * np.ptp(rows) if rows.size else 0.0
    firsts: list[int] = []
    for i, row in enumerate(rows):
        likely = np.flatnonzero(np.abs(row[columns[:i]] - row[columns[i]]) <= noise)
        firsts.append(next((firsts[j] for j in likely if np.abs(rows[j] - row).max() <= noise), i))
    return firsts


def _few(levels: int, rows: int) -> bool:
    """Whether values recur so often that they are categories."""
    return levels <= _MOST_LEVELS and levels**2 <= rows


def _discrete(values: Array, rows: int) -> bool:
    """Categories, or a short scale of even steps, at least half of which are taken. `values` ascend."""
    if len(values) <= 1 or _few(len(values), rows):
        return True
    return len(values) <= _MOST_LEVELS and bool(np.ptp(values) < 2 * len(values) * np.diff(values).min())


def _repeat_by_chance(distinct: Array, sizes: Array) -> bool:
    """Given the distinct rows and how often each occurs. The chance only falls as columns are taken in."""
    pasted = len(sizes) >= 10 and np.gcd.reduce(sizes) > 1  # chance does not repeat every row equally often
    features: list[Array] = []
    so_far = np.zeros(len(sizes), int)
    for column in distinct.T:
        values, codes = np.unique(column, return_inverse=True)
        if not _discrete(values[~np.isnan(values)], sizes.sum()):
            return False
        _take_in(features, codes)
        so_far = _joined(so_far, codes)
        seen = np.unique(so_far, return_index=True)[1]
        chances = np.prod([(np.bincount(each, sizes) / sizes.sum())[each[seen]] for each in features], axis=0)
        if chances.sum() < (0.95 if pasted else 0.5):
            return False
    return True


def _take_in(features: list[Array], codes: Array) -> None:
    """A column that only recodes or subdivides a feature, as one-hot columns do, is part of that feature."""
    if codes.max() < max(2, len(codes) // 2):  # with a value for nearly every row, it would seem to recode anything
        for i in reversed(range(len(features))):
            joint = _joined(features[i], codes)
            if joint.max() <= features[i].max() + codes.max() and joint.max() < _MOST_LEVELS:
                features[i] = joint
                return
    features.append(codes)


def _joined(first: Array, second: Array) -> Array:
    return np.unique(first * (second.max() + 1) + second, return_inverse=True)[1]
