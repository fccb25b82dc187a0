"""Cosines between bags of things, as products of sparse matrices. The training items are encoded only once."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from scipy.sparse import csr_array, vstack

from kernel_explorer import forks, jit, parallel
from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.kernels.base import Kernel

_PIECE = 1_000_000  # kernel values between two checkpoints
_RECENT_ARRAYS = 8
_RECENT_ENTRIES = 4_000_000  # in those arrays, past which only the last two are kept
_SPARSE = "Tuple((i8[::1], u4[::1], f8[::1]))"

Sparse = tuple[Array, Array, Array]  # where each row starts, and the columns and values of its entries


@lru_cache(maxsize=1 << 16)
def key(thing: str) -> int:
    """A 64-bit name for a thing, the same on every run, so that bags need no common dictionary."""
    return int.from_bytes(blake2b(thing.encode(errors="surrogatepass"), digest_size=8).digest(), signed=True)


class FastBags(Kernel):
    """Sparse routes for a kernel whose formula is the cosine between weighted counts of things."""

    corpus: tuple[Any, ...]

    def keys(self, items: Sequence[Any]) -> tuple[Array, Array]:
        """For each occurrence of a thing in these items, the item's position and the thing's 64-bit name."""
        raise NotImplementedError

    def weight(self, holders: Any) -> Any:
        """The weight of a thing that this many items of the corpus hold."""
        return np.ones(np.shape(holders))

    def __call__(self, a: Array, b: Array) -> Array:
        left, right = self._encoded(a, b)
        if not jit.ready():
            return (left.matrix @ right.matrix.T).toarray()
        out, step = np.empty((len(a), len(b))), 1 + _PIECE // (1 + len(b))
        rows, holders = left.by_item, right.by_thing

        def fill(first: int) -> None:
            checkpoint()
            _fill(rows, first, holders, out[first : first + step])

        parallel.each(fill, range(0, len(a), step), 2 * out.size)
        return out

    def diagonal(self, a: Array) -> Array:
        return self._index.rows(a).filled.astype(float)

    def matvec(self, a: Array, b: Array, coef: Array) -> Array:
        """By way of w = Σ coefⱼ φ(bⱼ), which has an entry for each thing."""
        left, right = self._encoded(a, b)
        out = np.empty((len(a), *coef.shape[1:]))
        for output in np.ndindex(coef.shape[1:]):
            checkpoint()
            out[:, *output] = left.matrix @ right.weighted_sum(coef[:, *output])
        return out

    def sparse_features(self, a: Array) -> tuple[Array, csr_array]:
        """The keys of the corpus's things, in order, and φ(aᵢ) as rows with a column for each."""
        return self._index.keys, self._index.rows(a).matrix

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_index"}

    @cached_property
    def _index(self) -> "_Index":
        """Shared with any equal kernel that is still in use, such as that of the fit before."""
        name = type(self), *self.values().values(), self.corpus
        if (index := _indexes.get(name)) is None:
            index = _indexes[name] = _Index(self, self.corpus)
        return index

    def _encoded(self, a: Array, b: Array) -> tuple["_Rows", "_Rows"]:
        left, right = self._index.rows(a), self._index.rows(b)
        if left.complete or right.complete:
            return left, right
        both = _Index(type(self)(**self.values()), (*a, *b))  # they may share things that the corpus lacks
        return both.rows(a), both.rows(b)


class _Rows:
    """Bags scaled to length 1, with a column for each thing of a corpus."""

    def __init__(self, matrix: csr_array, filled: Array, complete: bool = True) -> None:
        self.matrix = matrix
        self.filled = filled  # which bags are not empty
        self.complete = complete  # whether every thing with a weight has a column

    @cached_property
    def by_item(self) -> Sparse:
        return _sparse(self.matrix)

    @cached_property
    def by_thing(self) -> Sparse:
        return _sparse(self.matrix.tocsc())

    def weighted_sum(self, coef: Array) -> Array:
        if not jit.ready():
            return coef @ self.matrix
        total, lost = np.zeros((2, self.matrix.shape[1]))
        _add_rows(self.by_item, coef.astype(float), total, lost)
        return total


class _Index:
    """The encoded corpus, and the arrays of items that were last asked for."""

    def __init__(self, kernel: FastBags, corpus: Sequence[Any]) -> None:
        self._keys_of = type(kernel)(**kernel.values()).keys  # not the kernel's own, which would make a cycle
        self.keys, counts = self._counts(corpus)
        self._weights = kernel.weight(np.bincount(counts.indices, minlength=len(self.keys)))
        self._unknown_weight = float(kernel.weight(0))
        self._corpus = _unit_rows(counts, self._weights)
        self._places = {item: place for place, item in enumerate(corpus)}
        self._recent: dict[bytes, tuple[Array, _Rows]] = {}
        self._lock = forks.lock()

    def rows(self, items: Array) -> _Rows:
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
                len(recent) > 2 and sum(each.matrix.nnz for _, each in recent.values()) > _RECENT_ENTRIES
            ):
                del recent[next(iter(recent))]
        return rows

    def _gathered(self, items: Array) -> _Rows:
        places = np.array([self._places.get(item, -1) for item in items.tolist()], int)
        new = places < 0
        known = self._corpus[places[~new]]
        filled = np.diff(known.indptr) > 0
        if not new.any():
            return _Rows(known, filled)
        others = self._outsiders(items[new].tolist())
        order = np.where(new, len(filled) + np.cumsum(new), np.cumsum(~new)) - 1
        matrix = vstack([known, others.matrix], "csr")[order]
        return _Rows(matrix, np.append(filled, others.filled)[order], others.complete)

    def _outsiders(self, items: Sequence[Any]) -> _Rows:
        keys, counts = self._counts(items)
        columns = np.searchsorted(self.keys, keys)
        known = columns < len(self.keys)
        known[known] = self.keys[columns[known]] == keys[known]
        weights = np.full(len(keys), self._unknown_weight)
        weights[known] = self._weights[columns[known]]
        whole = _unit_rows(counts, weights)
        part = whole[:, np.flatnonzero(known)]
        matrix = csr_array((part.data, columns[known][part.indices], part.indptr), (len(items), len(self.keys)))
        return _Rows(matrix, whole.sum(axis=1) > 0, not weights[~known].any())

    def _counts(self, items: Sequence[Any]) -> tuple[Array, csr_array]:
        """The distinct keys in order, and how often each item holds each."""
        owners, keys = self._keys_of(items)
        distinct, columns = np.unique(keys, return_inverse=True)
        places = owners.astype(np.int32), columns.astype(np.int32)
        return distinct, csr_array((np.ones(len(keys)), places), (len(items), len(distinct)))


_indexes: WeakValueDictionary[tuple[Any, ...], _Index] = WeakValueDictionary()


def _unit_rows(counts: csr_array, weights: Array) -> csr_array:
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    values = counts.data * weights[counts.indices]
    lengths = np.sqrt(np.bincount(rows, values * values))
    return csr_array((values / np.where(lengths > 0, lengths, 1)[rows], counts.indices, counts.indptr), counts.shape)


def _sparse(matrix: Any) -> Sparse:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data


@jit.loop(f"{_SPARSE}, i8, {_SPARSE}, f8[:, ::1]")
def _fill(rows: Sparse, first: int, holders: Sparse, out: Array) -> None:
    """Each thing of a row adds to its cosines with the items that hold that thing."""
    starts, things, amounts = rows
    bounds, items, values = holders
    for i in range(len(out)):
        row = out[i]
        for j in range(len(row)):
            row[j] = 0.0
        for entry in range(starts[first + i], starts[first + i + 1]):
            thing, amount = np.int64(things[entry]), amounts[entry]
            for k in range(np.uint64(bounds[thing]), np.uint64(bounds[thing + 1])):
                row[items[k]] += amount * values[k]


@jit.loop(f"{_SPARSE}, f8[::1], f8[::1], f8[::1]")
def _add_rows(rows: Sparse, coef: Array, total: Array, lost: Array) -> None:
    """Adds Σ coefᵢ rowᵢ to `total`. The terms of a common thing cancel, so `lost` carries Kahan's correction."""
    starts, things, amounts = rows
    for i in range(len(coef)):
        if coef[i] != 0:
            for entry in range(starts[i], starts[i + 1]):
                thing = things[entry]
                term = coef[i] * amounts[entry] - lost[thing]
                after = total[thing] + term
                lost[thing] = (after - total[thing]) - term
                total[thing] = after
