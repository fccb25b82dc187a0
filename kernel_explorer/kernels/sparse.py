"""A matrix that is mostly zeros, such as that of the words in each text, in NumPy alone."""

from typing import Annotated, NamedTuple, Self

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array


@jit.record
class SparseRows(NamedTuple):
    """Row i has the entries from `starts[i]` up to `starts[i + 1]`. Each has a column and a value."""

    starts: jit.Integers
    columns: Annotated[Array, "u4[::1]"]
    values: jit.Floats
    width: jit.Count

    @classmethod
    def of(cls, rows: Array, columns: Array, values: Array, height: int, width: int) -> Self:
        """From entries whose rows ascend."""
        return cls(
            _starts(np.bincount(rows.astype(np.intp), minlength=height)), columns.astype(np.uint32), values, width
        )

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    @property
    def sizes(self) -> Array:
        """The number of entries in each row."""
        return self.starts[1:] - self.starts[:-1]

    @property
    def rows(self) -> Array:
        """The row of each entry."""
        return np.repeat(np.arange(self.height), self.sizes)

    def take(self, rows: Array) -> "SparseRows":
        firsts = self.starts[rows]
        sizes = self.starts[rows + 1] - firsts
        starts = _starts(sizes)
        entries = np.repeat(firsts - starts[:-1], sizes) + np.arange(starts[-1])
        return SparseRows(starts, self.columns[entries], self.values[entries], self.width)

    def above(self, other: "SparseRows") -> "SparseRows":
        """These rows, and then the other's."""
        starts = np.append(self.starts, self.starts[-1] + other.starts[1:])
        return SparseRows(
            starts, np.append(self.columns, other.columns), np.append(self.values, other.values), self.width
        )

    def transposed(self) -> "SparseRows":
        order = np.argsort(self.columns, kind="stable")
        return SparseRows.of(self.columns[order], self.rows[order], self.values[order], self.width, self.height)

    def times(self, vector: Array) -> Array:
        """The dot product of each row with the vector."""
        out, filled = np.zeros(self.height), self.sizes > 0
        out[filled] = np.add.reduceat(self.values * vector.take(self.columns), self.starts[:-1][filled])
        return out

    def weighted_sum(self, coef: Array) -> Array:
        """Σ coefᵢ rowᵢ."""
        return self.column_sums(np.repeat(coef, self.sizes) * self.values)

    def column_sums(self, values: Array | None = None) -> Array:
        """Of a value for each entry. Without values, the entries are counted."""
        return np.bincount(self.columns.astype(np.intp), values, self.width).astype(float)

    def dense(self, columns: Array) -> Array:
        """These distinct columns, as an ordinary matrix."""
        places = np.full(self.width, -1)
        places[columns] = np.arange(len(columns))
        out, wanted = np.zeros((self.height, len(columns))), places[self.columns] >= 0
        out[self.rows[wanted], places[self.columns[wanted]]] = self.values[wanted]
        return out


def _starts(sizes: Array) -> Array:
    starts = np.zeros(len(sizes) + 1, np.intp)
    np.cumsum(sizes, out=starts[1:])
    return starts
