"""Values that were costly to compute, kept by pair of texts. Folds, refits and predictions all draw on them."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from kernel_explorer import forks
from kernel_explorer.arrays import Array

MOST_TEXTS = 5_000  # in one table, whose pairs then take 100 MB
MOST_PAIRS = 16_000_000  # in all the tables

_tables: dict[Hashable, "KnownPairs"] = {}  # the last used comes last
_lock = forks.lock()


class KnownPairs:
    """The lower triangle of a symmetric matrix, with NaN for what is not known. Texts are numbered as they come."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._values = np.full(1, np.nan)  # the last place stands for every pair that there is no room for

    def numbers(self, texts: Sequence[str]) -> Array:
        """The number of each text, or -1 once the table is full."""
        with _lock:
            numbers = self._numbers
            for text in texts:
                if text not in numbers and len(numbers) < MOST_TEXTS:
                    numbers[text] = len(numbers)
            if (needed := _triangle(len(numbers))) >= len(self._values):
                grown = np.full(1 + min(_triangle(MOST_TEXTS), needed * 3 // 2), np.nan)
                grown[: len(self._values)] = self._values
                self._values = grown
                while len(_tables) > 1 and sum(len(table._values) for table in _tables.values()) > MOST_PAIRS:
                    del _tables[next(iter(_tables))]
            return np.array([numbers.get(text, -1) for text in texts], int)

    def get(self, these: Array, those: Array) -> Array:
        return self._values[_places(these, those)]

    def put(self, these: Array, those: Array, values: Array) -> None:
        places = _places(these, those)
        with _lock:
            self._values[places[places >= 0]] = values[places >= 0]

    def crowds_out(self, texts: Sequence[str]) -> bool:
        """Whether other texts take up room that these need."""
        wanted = set(texts)
        with _lock:
            kept = len(wanted & self._numbers.keys())
            return kept + MOST_TEXTS - len(self._numbers) < min(len(wanted), MOST_TEXTS)


def known_pairs(kernel: Hashable, training: Sequence[str] = ()) -> KnownPairs:
    """This kernel's table. It starts afresh if that makes room for the training texts."""
    table = _tables.get(kernel)
    stale = table if table is not None and training and table.crowds_out(training) else None
    with _lock:
        table = _tables.pop(kernel, None)
        table = _tables[kernel] = KnownPairs() if table is None or table is stale else table
    table.numbers(training)
    return table


def _triangle(count: Any) -> Any:
    return count * (count + 1) // 2


def _places(these: Array, those: Array) -> Array:
    low, high = np.minimum(these, those), np.maximum(these, those)
    return np.where(low < 0, -1, _triangle(high) + low)
