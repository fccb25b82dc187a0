"""K for points on a line or in the plane, as a band matrix.

Once the points are sorted along their longer side, a narrow kernel is 0 to double precision away from the diagonal.
How far it reaches is measured on a sample of its rows, so this serves any kernel. A wrong measurement costs only time,
because no proof reads the band.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import EPS, Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.solvers.gram import Gram
from kernel_explorer.vectors import add

_HELD = 40_000_000  # kernel values
_SAMPLES = 8
_ALIKE = 0.5  # the cosine, in feature space, above which two points are neighbours


@jit.record
class BandRows(NamedTuple):
    """What compiled loops need of a `BandMatrix`."""

    rows: jit.Matrix
    slots: jit.Integers
    starts: jit.Integers
    ends: jit.Integers


class BandMatrix:
    """The sorted points, and those rows of their K that have been asked for lately."""

    def __init__(self, gram: Gram) -> None:
        n, self.kernel = len(gram), gram.kernel
        axes = np.array(gram.items.T, dtype=float, order="C")
        longer = int(axes.var(axis=1).argmax())
        self.order = np.argsort(axes[longer])
        self.items, norms = gram.items[self.order], gram.norms[self.order]
        self.along = axes[longer, self.order]
        self.across = axes[1 - longer, self.order] if len(axes) == 2 else np.zeros(n)
        sample = (2 * np.arange(_SAMPLES) + 1) * n // (2 * _SAMPLES)
        cosines = np.abs(self.kernel(self.items[sample], self.items)) / np.outer(norms[sample], norms)
        squares = (self.along - self.along[sample, None]) ** 2 + (self.across - self.across[sample, None]) ** 2
        reach = squares[squares > squares[cosines > EPS / 4].max(initial=0.0)].min(initial=np.inf) ** 0.5
        self.radius_squared = float(squares[cosines > _ALIKE].max(initial=0.0))  # of a neighbourhood
        self.neighbours = np.count_nonzero(cosines > _ALIKE) / _SAMPLES  # of an average point
        self.starts = np.searchsorted(self.along, self.along - reach, "left")  # of each row's part that is not 0
        self.ends = np.searchsorted(self.along, self.along + reach, "right")
        self.width = int((self.ends - self.starts).max())
        self.capacity = min(n, _HELD // self.width)
        self.rows = np.empty((self.capacity, self.width))
        self.slots = np.full(n, -1)  # where each point's row is kept
        self.unused = np.arange(self.capacity)

    def hold(self, points: Array) -> None:
        """Have the rows of these ascending points at hand, forgetting all others if that is the only way."""
        missing = points[self.slots[points] < 0]
        if len(missing) > len(self.unused):
            kept = self.slots[points]
            self.slots[:] = -1
            self.slots[points] = kept
            self.unused = np.setdiff1d(np.arange(self.capacity), kept)
        self.slots[missing], self.unused = self.unused[: len(missing)], self.unused[len(missing) :]
        for piece, columns, values in self._tiles(missing):
            _keep(np.require(values, float, ["C", "W"]), piece, columns.start, self.arrays())

    def product(self, beta: Array) -> Array:
        out = np.zeros(len(beta))
        for piece, columns, values in self._tiles(np.flatnonzero(beta)):
            out[columns] += beta[piece] @ values
        return out

    def arrays(self) -> BandRows:
        return BandRows(self.rows, self.slots, self.starts, self.ends)

    def _tiles(self, points: Array) -> Iterator[tuple[Array, slice, Array]]:
        step = max(40_000 // self.width, 8)
        for i in range(0, len(points), step):
            checkpoint()
            piece = points[i : i + step]
            columns = slice(self.starts[piece[0]], self.ends[piece[-1]])
            yield piece, columns, self.kernel(self.items[piece], self.items[columns])


@jit.helper
def add_row(band: BandRows, point: int, factor: float, out: Array) -> None:
    rows, slots, starts, ends = band
    add(out[starts[point] : ends[point]], factor, rows[slots[point]])


@jit.loop("f8[:, ::1], i8[::1], i8, BandRows")
def _keep(values: Array, points: Array, first: int, band: BandRows) -> None:
    rows, slots, starts, ends = band
    for i in range(len(points)):
        point = points[i]
        row, part = rows[slots[point]], values[i, starts[point] - first : ends[point] - first]
        for j in range(len(part)):
            row[j] = part[j]
