"""Cosines between bags of things, as products of sparse matrices. The training items are encoded only once."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from hashlib import blake2b
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from kernel_explorer import forks, jit, parallel
from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.kernels.fast.accelerator import Accelerator
from kernel_explorer.kernels.fast.choice import Route
from kernel_explorer.kernels.sparse import SparseRows
from kernel_explorer.vectors import add_exactly

_PIECE = 1_000_000  # kernel values between two checkpoints
_RECENT_ARRAYS = 8
_RECENT_ENTRIES = 4_000_000  # in those arrays, past which only the last two are kept
_COMMON = 0.004  # the share of the pairs that hold a thing, above which a dense product is the quicker way to add it
_DENSE_COLUMNS = 256  # at a time


@lru_cache(maxsize=1 << 16)
def key(thing: str) -> int:
    """A 64-bit name for a thing, the same on every run, so that bags need no common dictionary."""
    return int.from_bytes(blake2b(thing.encode(errors="surrogatepass"), digest_size=8).digest(), signed=True)


class FastBags(Accelerator):
    """For a `BagKernel`. Its formula cuts up every item, the corpus's too, and compares each pair in Python."""

    def __init__(self, kernel: Any) -> None:
        self.kernel = kernel

    def matrix_routes(self, a: Array, b: Array) -> Iterator[Route]:
        yield Route("loop", self.matrix_cost(a, b), lambda: products_by_loop(*self._encoded(a, b)), compiled=True)
        yield Route("sparse", 5 * self.matrix_cost(a, b), lambda: products(*self._encoded(a, b)))

    def sum_routes(self, a: Array, b: Array, coef: Array) -> Iterator[Route]:
        cost = 10_000 + 30 * (len(a) + len(b))
        yield Route("loop", cost, partial(self._sums, column_by_loops, a, b, coef), compiled=True)
        yield Route("sparse", 1.5 * cost, partial(self._sums, column, a, b, coef))

    def formula_cost(self, a: Array, b: Array) -> float:
        return 100_000 + 20_000 * (len(self.kernel.corpus) + len(a) + len(b)) + 2_000 * len(a) * len(b)

    def matrix_cost(self, a: Array, b: Array) -> float:
        return 10_000 + 100 * (len(a) + len(b)) + 2 * len(a) * len(b)

    def _sums(self, column: Callable[[SparseRows, SparseRows, Array], Array], a: Array, b: Array, coef: Array) -> Array:
        left, right = self._encoded(a, b)
        return sums_by_weights(column, left.matrix, right.matrix, coef)

    def _encoded(self, a: Array, b: Array) -> tuple["BagRows", "BagRows"]:
        kernel = self.kernel
        left, right = kernel.encoded.rows(a), kernel.encoded.rows(b)
        if left.complete or right.complete:
            return left, right
        both = EncodedCorpus(type(kernel)(**kernel.values()), (*a, *b))  # they may share things that the corpus lacks
        return both.rows(a), both.rows(b)


class BagRows:
    """Bags scaled to length 1, with a column for each thing of a corpus."""

    def __init__(self, matrix: SparseRows, filled: Array, complete: bool = True) -> None:
        self.matrix = matrix
        self.filled = filled  # which bags are not empty
        self.complete = complete  # whether every thing with a weight has a column
        self.holders: SparseRows | None = None  # the transpose, once it has been needed


class EncodedCorpus:
    """The encoded corpus, and the arrays of items that were last asked for."""

    def __init__(self, kernel: Any, corpus: Sequence[Any]) -> None:
        self._keys_of = type(kernel)(**kernel.values()).keys  # not the kernel's own, which would make a cycle
        self.keys, counts = self._counts(corpus)
        self._weights = kernel.weight(counts.column_sums())
        self._unknown_weight = float(kernel.weight(0))
        self._corpus = _unit_rows(counts, self._weights)
        self._places = {item: place for place, item in enumerate(corpus)}
        self._recent: dict[bytes, tuple[Array, BagRows]] = {}
        self._lock = forks.lock()

    def rows(self, items: Array) -> BagRows:
        """The bytes of an array of objects are their addresses, which cannot be reused while a copy is kept."""
        items = np.asarray(items, object)
        addresses = items.tobytes()
        with self._lock:
            if found := self._recent.pop(addresses, None):
                self._recent[addresses] = found
                return found[1]
        rows = self._gathered(items)
        with self._lock:
            recent = self._recent
            recent[addresses] = items.copy(), rows
            while len(recent) > _RECENT_ARRAYS or (
                len(recent) > 2 and sum(len(each.matrix.values) for _, each in recent.values()) > _RECENT_ENTRIES
            ):
                del recent[next(iter(recent))]
        return rows

    def _gathered(self, items: Array) -> BagRows:
        places = np.array([self._places.get(item, -1) for item in items.tolist()], int)
        new = places < 0
        known = self._corpus.take(places[~new])
        filled = known.sizes > 0
        if not new.any():
            return BagRows(known, filled)
        others = self._outsiders(items[new].tolist())
        order = np.where(new, len(filled) + np.cumsum(new), np.cumsum(~new)) - 1
        matrix = known.above(others.matrix).take(order)
        return BagRows(matrix, np.append(filled, others.filled)[order], others.complete)

    def _outsiders(self, items: Sequence[Any]) -> BagRows:
        keys, counts = self._counts(items)
        columns = np.searchsorted(self.keys, keys)
        known = columns < len(self.keys)
        known[known] = self.keys[columns[known]] == keys[known]
        weights = np.full(len(keys), self._unknown_weight)
        weights[known] = self._weights[columns[known]]
        whole = _unit_rows(counts, weights)
        rows, kept = whole.rows, known[whole.columns]
        matrix = SparseRows.of(rows[kept], columns[whole.columns[kept]], whole.values[kept], len(items), len(self.keys))
        return BagRows(matrix, whole.times(np.ones(whole.width)) > 0, not weights[~known].any())

    def _counts(self, items: Sequence[Any]) -> tuple[Array, SparseRows]:
        """The distinct keys in order, and how often each item holds each."""
        owners, keys = self._keys_of(items)
        distinct, columns = np.unique(keys, return_inverse=True)
        places, counts = np.unique(owners.astype(np.int64) * len(distinct) + columns, return_counts=True)
        rows, columns = np.divmod(places, len(distinct))
        return distinct, SparseRows.of(rows, columns, counts.astype(float), len(items), len(distinct))


_in_use: WeakValueDictionary[tuple[Any, ...], EncodedCorpus] = WeakValueDictionary()


def encoded_corpus(kernel: Any) -> EncodedCorpus:
    """It is shared with any equal kernel that is still in use, such as that of the fit before."""
    name = type(kernel), *kernel.values().values(), kernel.corpus
    if (encoded := _in_use.get(name)) is None:
        encoded = _in_use[name] = EncodedCorpus(kernel, kernel.corpus)
    return encoded


def _unit_rows(counts: SparseRows, weights: Array) -> SparseRows:
    rows, values = counts.rows, counts.values * weights[counts.columns]
    lengths = np.sqrt(np.bincount(rows, values * values))
    return counts._replace(values=values / np.where(lengths > 0, lengths, 1)[rows])


def products(left: BagRows, right: BagRows) -> Array:
    """Common things go through a dense product. Each other thing of a row adds to the items that hold it too."""
    if right.holders is None:
        right.holders = right.matrix.transposed()
    a, b, holders = left.matrix, right.matrix, right.holders
    pairs = a.column_sums() * holders.sizes  # that share each thing
    common, out = pairs > _COMMON * a.height * b.height + a.height + b.height, np.zeros((a.height, b.height))
    for first in range(0, common.sum(), _DENSE_COLUMNS):
        checkpoint()
        columns = np.flatnonzero(common)[first : first + _DENSE_COLUMNS]
        out += a.dense(columns) @ b.dense(columns).T
    step = 1 + int(_PIECE * a.height / (1 + pairs[~common].sum()))
    for first in range(0, a.height, step):
        checkpoint()
        piece, some = out[first : first + step], a.take(np.arange(first, min(first + step, a.height)))
        rare = ~common[some.columns]
        shared = holders.take(some.columns[rare].astype(np.intp))
        places = np.repeat(some.rows[rare] * b.height, shared.sizes) + shared.columns
        np.add.at(piece.reshape(-1), places, np.repeat(some.values[rare], shared.sizes) * shared.values)
    return out


def products_by_loop(left: BagRows, right: BagRows) -> Array:
    a, b = left.matrix, right.matrix
    if right.holders is None:
        right.holders = SparseRows(*_transposed(b))
    holders, out, step = right.holders, np.empty((a.height, b.height)), 1 + _PIECE // (1 + b.height)

    def fill(first: int) -> None:
        checkpoint()
        _fill(a, first, holders, out[first : first + step])

    parallel.each(fill, range(0, a.height, step), 2 * out.size)
    return out


def sums_by_weights(one_column: Callable[..., Array], left: SparseRows, right: SparseRows, coef: Array) -> Array:
    """By way of w = Σ coefⱼ φ(bⱼ), which has an entry for each thing."""
    out = np.empty((left.height, *coef.shape[1:]))
    for output in np.ndindex(coef.shape[1:]):
        checkpoint()
        out[:, *output] = one_column(left, right, coef[:, *output])
    return out


def column(left: SparseRows, right: SparseRows, coef: Array) -> Array:
    """The sums for one column of coefficients."""
    return left.times(right.weighted_sum(coef))


def column_by_loops(left: SparseRows, right: SparseRows, coef: Array) -> Array:
    w, lost = np.zeros((2, right.width))
    _add_rows(right, coef.astype(float), w, lost)
    out = np.empty(left.height)
    _dot_products(left, w, out)
    return out


@jit.loop("SparseRows")
def _transposed(rows: SparseRows) -> tuple[Array, Array, Array, int]:
    """The fields of the transpose, by counting the holders of each thing."""
    starts, things, amounts, width = rows
    bounds, items, values = np.zeros(width + 1, np.int64), np.empty_like(things), np.empty_like(amounts)
    for thing in things:
        bounds[thing] += 1
    for thing in range(width):
        bounds[thing + 1] += bounds[thing]
    for item in range(len(starts) - 2, -1, -1):  # each thing's entries are filled from the last to the first
        for entry in range(starts[item], starts[item + 1]):
            bounds[things[entry]] -= 1
            place = bounds[things[entry]]
            items[place], values[place] = item, amounts[entry]
    return bounds, items, values, len(starts) - 1


@jit.loop("SparseRows, i8, SparseRows, f8[:, ::1]")
def _fill(rows: SparseRows, first: int, holders: SparseRows, out: Array) -> None:
    """Each thing of a row adds to its cosines with the items that hold that thing."""
    starts, things, amounts, _ = rows
    bounds, items, values, _ = holders
    for i in range(len(out)):
        row = out[i]
        for j in range(len(row)):
            row[j] = 0.0
        for entry in range(starts[first + i], starts[first + i + 1]):
            thing, amount = np.int64(things[entry]), amounts[entry]
            for k in range(np.uint64(bounds[thing]), np.uint64(bounds[thing + 1])):
                row[items[k]] += amount * values[k]


@jit.loop("SparseRows, f8[::1], f8[::1], f8[::1]")
def _add_rows(rows: SparseRows, coef: Array, total: Array, lost: Array) -> None:
    """Adds Σ coefᵢ rowᵢ to `total`, in which the terms of a common thing cancel."""
    starts, things, amounts, _ = rows
    for i in range(len(coef)):
        if coef[i] != 0:
            for entry in range(starts[i], starts[i + 1]):
                add_exactly(total, lost, things[entry], coef[i] * amounts[entry])


@jit.loop("SparseRows, f8[::1], f8[::1]")
def _dot_products(rows: SparseRows, w: Array, out: Array) -> None:
    """Fills `out` with the dot product of each row and w."""
    starts, things, amounts, _ = rows
    for i in range(len(out)):
        total = 0.0
        for entry in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
            total += amounts[entry] * w[things[entry]]
        out[i] = total
