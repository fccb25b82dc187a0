"""Kernels on packed sparse rows. A pair of rows costs only as much as the columns that the two share."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.kernels.fast import bags
from kernel_explorer.kernels.fast.accelerator import Accelerator
from kernel_explorer.kernels.fast.bags import BagRows
from kernel_explorer.kernels.fast.choice import Blocks, Route
from kernel_explorer.kernels.packed_rows import in_common_columns
from kernel_explorer.kernels.sparse import SparseRows
from kernel_explorer.kernels.tiles import BLOCK

_STRIPS = 4  # sets of rows whose transposes are kept, since several threads may each work on one
_MOST_LOSS = 16  # units in the last place, that a kernel value may lose to cancellation in a distance

Values = Callable[[BagRows, BagRows], Array]


class _FastRows(Accelerator):
    def values(self, compiled: bool, left: BagRows, right: BagRows) -> Array:
        """k(left, right). The transpose of `right` is kept with it."""
        raise NotImplementedError

    def matrix_routes(self, a: Array, b: Array) -> Iterator[Route]:
        for name, compiled, factor in (("loop", True, 1), ("sparse", False, 5)):
            values = partial(self.values, compiled)
            run, blocks = partial(_matrix, values, a, b), partial(_blocks, values, a, b)
            yield Route(name, factor * self.matrix_cost(a, b), run, compiled, blocks=blocks)

    def sum_routes(self, a: Array, b: Array, coef: Array) -> Iterator[Route]:
        for name, compiled, share in (("loop", True, 0.5), ("sparse", False, 0.9)):
            run = partial(_sums, partial(self.values, compiled), a, b, coef)
            yield Route(name, share * self.matrix_cost(a, b), run, compiled)

    def formula_cost(self, a: Array, b: Array) -> float:
        """The formula makes both sides dense, so it is taken only where it is forced."""
        return np.inf

    def matrix_cost(self, a: Array, b: Array) -> float:
        return 30_000 + 500 * (len(a) + len(b)) + 10 * len(a) * len(b)


class FastDots(_FastRows):
    """For a function of x·z."""

    def __init__(self, of_dots: Callable[[Array], Array]) -> None:
        self.of_dots = of_dots

    def values(self, compiled: bool, left: BagRows, right: BagRows) -> Array:
        return self.of_dots(_dots(compiled, left, right))


class FastSparseLinear(_FastRows):
    """For x·z itself."""

    def values(self, compiled: bool, left: BagRows, right: BagRows) -> Array:
        return _dots(compiled, left, right)

    def sum_routes(self, a: Array, b: Array, coef: Array) -> Iterator[Route]:
        yield from super().sum_routes(a, b, coef)
        outputs = int(np.prod(coef.shape[1:]))
        yield Route("weights", 100 * outputs * (len(a) + len(b)), partial(_sums_by_weights, a, b, coef))


class FastDistances(_FastRows):
    """For exp(-γ Σ|x - z|^power), with a power of 1 or 2."""

    def __init__(self, gamma: float, power: int) -> None:
        self.gamma, self.power = gamma, power

    def values(self, compiled: bool, left: BagRows, right: BagRows) -> Array:
        """A distance is the two rows' sizes less twice what they share, unless too many digits cancel in that."""
        a, b = left.matrix, right.matrix
        if self.power == 1 and not compiled:
            return self._from_differences(a, b, np.ones((a.height, b.height), bool), np.empty((a.height, b.height)))
        out = _dots(compiled, left, right) if self.power == 2 else _overlaps(left, right)
        with np.errstate(all="ignore"):
            above, beside = self.gamma * self._sizes(a)[:, None], self.gamma * self._sizes(b)
            out *= 2 * self.gamma
            out -= above
            out -= beside
            if above.max(initial=0.0) + beside.max(initial=0.0) <= _MOST_LOSS:
                return np.exp(out, out=out)
            sizes = above + beside
            doubtful = ~(out + 1e-12 * sizes <= np.log(_MOST_LOSS / sizes))
            return self._from_differences(a, b, doubtful, np.exp(out, out=out))

    def _sizes(self, rows: SparseRows) -> Array:
        return np.bincount(rows.rows, np.abs(rows.values) ** self.power, rows.height)

    def _from_differences(self, a: SparseRows, b: SparseRows, wanted: Array, out: Array) -> Array:
        """Puts the wanted values in `out`."""
        places = np.full(a.width, -1)  # of each column among those of one row of a
        for row in np.flatnonzero(wanted.any(axis=1)):
            checkpoint()
            own, partners = slice(a.starts[row], a.starts[row + 1]), np.flatnonzero(wanted[row])
            others, count = b.take(partners), own.stop - own.start
            places[a.columns[own]] = np.arange(count)
            owners, at = others.rows, places[others.columns]
            places[a.columns[own]] = -1
            differences = np.tile(np.append(a.values[own], 0.0), (len(partners), 1))
            differences[owners, at] -= others.values  # the last column takes the entries that the row lacks
            distances = (np.abs(differences[:, :-1]) ** self.power).sum(axis=1)
            distances += np.bincount(owners, np.abs(others.values) ** self.power * (at < 0), len(partners))
            out[row, partners] = np.exp(-self.gamma * distances)
        return out


def _rows(matrix: SparseRows) -> BagRows:
    return BagRows(matrix, matrix.sizes > 0)


def _matrix(values: Values, a: Array, b: Array) -> Array:
    return values(*map(_rows, in_common_columns(a, b)))


def _blocks(values: Values, a: Array, b: Array) -> Blocks:
    """Blocks are asked for strip by strip, so it is a strip's rows that are transposed."""
    left, right = in_common_columns(a, b)
    numbers = np.arange(len(a))

    @lru_cache(maxsize=_STRIPS)
    def strip(rows: bytes) -> BagRows:
        return _rows(left.take(np.frombuffer(rows, numbers.dtype)))

    def block(rows: Array | slice, columns: slice) -> Array:
        return values(_rows(_stretch(right, columns)), strip(numbers[rows].tobytes())).T

    return block


def _sums(values: Values, a: Array, b: Array, coef: Array) -> Array:
    left, right = in_common_columns(a, b)
    centres, out, step = _rows(right), np.zeros((len(a), *coef.shape[1:])), 1 + BLOCK // max(len(b), 1)
    for first in range(0, len(a), step):
        checkpoint()
        rows = slice(first, first + step)
        with np.errstate(over="ignore", invalid="ignore"):
            out[rows] = values(_rows(_stretch(left, rows)), centres) @ coef
    return out


def _sums_by_weights(a: Array, b: Array, coef: Array) -> Array:
    left, right = in_common_columns(a, b)
    return bags.sums_by_weights(bags.column_by_loops if jit.ready() else bags.column, left, right, coef)


def _stretch(matrix: SparseRows, rows: slice) -> SparseRows:
    """Neighbouring rows, without a copy of their entries."""
    first, last, step = rows.indices(matrix.height)
    assert step == 1
    starts = matrix.starts[first : last + 1]
    entries = slice(starts[0], starts[-1])
    return SparseRows(starts - starts[0], matrix.columns[entries], matrix.values[entries], matrix.width)


def _dots(compiled: bool, left: BagRows, right: BagRows) -> Array:
    return bags.products_by_loop(left, right) if compiled else bags.products(left, right)


def _overlaps(left: BagRows, right: BagRows) -> Array:
    if right.holders is None:
        right.holders = right.matrix.transposed()
    out = np.zeros((left.matrix.height, right.matrix.height))
    _add_overlaps(left.matrix, right.holders, out)
    return out


@jit.loop("SparseRows, SparseRows, f8[:, ::1]")
def _add_overlaps(rows: SparseRows, holders: SparseRows, out: Array) -> None:
    """Two entries in one column, if they have the same sign, overlap by the smaller of their sizes."""
    for i in range(len(out)):
        row = out[i]
        for entry in range(rows.starts[i], rows.starts[i + 1]):
            column, value = np.int64(rows.columns[entry]), rows.values[entry]
            size, sign = abs(value), np.sign(value)
            for k in range(np.uint64(holders.starts[column]), np.uint64(holders.starts[column + 1])):
                row[holders.columns[k]] += max(min(size, sign * holders.values[k]), 0.0)
