"""Rows of K, computed when they are first needed and kept within a budget of memory.

They lie in one array, whole rows from its front and sparse ones from its back. A sparse row leaves out the values so
small that all of them together change Kβ by less than its rounding error. A narrow kernel has few others. If K does not
fit even so, a row may leave out more. It is then `rough`: good for taking steps, and never used in a proof.
"""

from collections import deque
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Annotated, NamedTuple

import numpy as np

from kernel_explorer import jit, parallel
from kernel_explorer.arrays import EPS, Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.solvers.gram import BUDGET, Gram
from kernel_explorer.solvers.tiles import BETWEEN_PAUSES, TILE, Blocks, fill_symmetric
from kernel_explorer.vectors import add_exactly

BATCH = 256  # rows that one kernel call computes, at most

_NEGLIGIBLE = EPS / 256  # of ‖φ(x)‖‖φ(z)‖, since ‖β‖₁ ≤ 256 ‖β‖₂ for up to 65,536 points
_CUTS = (_NEGLIGIBLE, 1e-12, 1e-9, 1e-6)  # a row takes the first that lets it fit
_MOST_RECYCLED = 6_000_000
_LEAST_SLOTS = 1_100  # that sparse rows leave for whole ones

_recycled = deque[Array](maxlen=2)  # fresh memory costs more to touch than a kernel value costs to compute


@jit.record
class HeldRows(NamedTuple):
    """The rows, as compiled loops take them. With fewer points than columns it is a part of K, whose rows are whole."""

    values: jit.Floats
    places: Annotated[Array, "i4[::1]"]  # the same memory, where it holds the column numbers of sparse rows
    start: jit.Integers  # of each row, or -1 if it is not held
    length: jit.Integers
    columns: jit.Integers  # of each point
    diagonal: jit.Floats


@contextmanager
def keeping_rows(gram: Gram, sparse: bool = True) -> Iterator["KernelRows"]:
    """Meanwhile the Gram matrix takes its products and blocks from these rows."""
    blocks = gram.blocks()
    gram.rows = rows = KernelRows(blocks, gram.data_size, gram.diagonal, gram.value_cost, sparse and gram.valid)
    try:
        yield rows
    finally:
        rows.release()
        gram.rows = None


def _memory(size: int) -> Array:
    with suppress(IndexError):
        if len(memory := _recycled.pop()) >= size:
            return memory
    return np.empty(size)


class KernelRows:
    def __init__(self, blocks: Blocks, taken: int, diagonal: Array, value_cost: float, sparse: bool) -> None:
        """`taken` is the size of the data itself, which counts against the budget."""
        n = self.n = len(diagonal)
        self.blocks, self.value_cost = blocks, value_cost
        self.norms = np.sqrt(np.abs(diagonal)) if sparse else np.full(n, np.nan)
        size = min(n * n, max(BUDGET - taken, _LEAST_SLOTS * n))
        self.memory, self.fits = _memory(size), size == n * n  # K fits whole
        values, self.start, self.length = self.memory[:size], np.full(n, -1), np.zeros(n, np.int64)
        self.arrays = HeldRows(
            values, values.view(np.int32), self.start, self.length, np.arange(n), np.array(diagonal, float)
        )
        self.ends = np.array([0, size])  # of the unused middle
        self.rough = np.zeros(n, bool)
        self.spare: list[int] = []  # the starts of whole rows that were dropped

    def release(self) -> None:
        if len(self.memory) <= _MOST_RECYCLED:
            _recycled.append(self.memory)

    def fetch(self, rows: Array, useful: Array | None = None) -> Generator[None, None, None]:
        """Hold these distinct rows, pausing now and then. The least `useful` others make room for them."""
        missing, n = rows[self.start[rows] < 0], self.n
        mostly_sparse = self.ends[0] < len(self.arrays.values) - self.ends[1]
        if len(missing) > 0.55 * n and self.fits and not mostly_sparse:
            self.start[:] = -1
            yield from fill_symmetric(self.blocks, self.value_cost, self.arrays.values.reshape(n, n))
            self.start[:], self.length[:], self.ends[:] = n * np.arange(n), n, n * n
            return
        size = max(32, min(BATCH, int(BETWEEN_PAUSES / (n * self.value_cost))))
        floor = 0 if self.fits else max(_LEAST_SLOTS, len(rows)) * n
        assert len(rows) <= self.room, "the compiled loops check no bounds"
        computed = np.empty((min(size, len(missing)), n))
        for first in range(0, len(missing), size):
            batch = missing[first : first + size]
            if (self.ends[1] - self.ends[0]) // n + len(self.spare) < len(batch):
                self._drop(rows, useful, len(batch))
            width = max(TILE, TILE**2 // len(batch))
            fill = partial(self._fill, computed[: len(batch)], batch, width)
            parallel.each(fill, range(0, n, width), len(batch) * n * self.value_cost)
            places = np.array(self.spare[-len(batch) :], np.int64)
            used = _keep(self.arrays, batch, computed, self.norms, self.ends, places, self.rough, floor)
            del self.spare[len(self.spare) - used :]
            yield

    def _fill(self, out: Array, rows: Array, width: int, left: int) -> None:
        out[:, left : left + width] = self.blocks(rows, slice(left, left + width))

    @property
    def room(self) -> int:
        """The most rows that one `fetch` may ask for."""
        return self.n if self.fits else int(self.ends[1]) // self.n

    def product(self, beta: Array) -> Array:
        """Kβ, term by term, from the rows that are held and exact, and from the kernel for the rest."""
        (out, lost), support = np.zeros((2, self.n)), beta.nonzero()[0]
        exact = (self.start[support] >= 0) & ~self.rough[support]
        held, rest = support[exact], support[~exact]
        if 2 * len(rest) > self.n:
            work = partial(self._mirrored_sums, beta)
            return sum(parallel.each(work, range(0, self.n, TILE), self.n**2 * self.value_cost / 2), out)
        add_rows(self.arrays, held, beta[held], out, lost)
        batches = [rest[first : first + TILE] for first in range(0, len(rest), TILE)]
        cost = len(rest) * self.n * self.value_cost
        return sum(parallel.each(partial(self._sums, beta), batches, cost), out)

    def _sums(self, beta: Array, rows: Array) -> Array:
        checkpoint()
        lefts = range(0, self.n, TILE)
        return np.concatenate([beta[rows] @ self.blocks(rows, slice(left, left + TILE)) for left in lefts])

    def _mirrored_sums(self, beta: Array, top: int) -> Array:
        """The part of Kβ that comes from one strip of the tiles on and above the diagonal, and its mirror image."""
        checkpoint()
        out, rows = np.zeros(self.n), slice(top, top + TILE)
        for columns in (slice(left, left + TILE) for left in range(top, self.n, TILE)):
            tile = self.blocks(rows, columns)
            out[rows] += tile @ beta[columns]
            if columns != rows:
                out[columns] += beta[rows] @ tile
        return out

    def block(self, rows: Array, columns: Array) -> Array:
        out = np.empty((len(rows), len(columns)))
        gather(self.arrays, rows, columns, out)
        return out

    def _drop(self, wanted: Array, useful: Array | None, count: int) -> None:
        rank = np.zeros(len(self.start)) if useful is None else useful.astype(float)
        rank[wanted] = rank[(self.start < 0) | (self.length < len(self.start))] = np.inf
        dropped = np.lexsort([-self.start, rank])[:count]
        dropped = dropped[rank[dropped] < np.inf]
        self.spare += self.start[dropped].tolist()
        self.start[dropped] = -1


@jit.loop("HeldRows, i8[::1], f8[:, ::1], f8[::1], i8[::1], i8[::1], b1[::1], i8")
def _keep(
    held: HeldRows,
    rows: Array,
    computed: Array,
    norms: Array,
    ends: Array,
    spare: Array,
    rough: Array,
    floor: int,
) -> int:
    """Store each row in the form that suits it. Returns how many of the spare places it used, from the last.

    Sparse rows stay above `floor`, which is 0 if K fits whole.
    """
    values, columns, start, length = held.values, held.places, held.start, held.length
    n, used, counts = len(start), 0, np.empty((len(start) + 63) // 64, np.int64)
    most = min(n // 4, (len(values) - floor) // n) if floor else (n - 8) // 24  # values in a sparse row
    for i in range(len(rows)):
        row = computed[i]
        for cut in _CUTS:
            least, count = cut * norms[rows[i]], 0
            for j in range(0, n, 64):  # a glance tells most whole rows
                count += 64 * (not abs(row[j]) <= least * norms[j])
            if not floor or 3 * count < 2 * most:
                break
        if count < 2 * most + 256 and count < n:
            count = 0
            for chunk in range(len(counts)):
                counts[chunk] = _count_above(row[64 * chunk : 64 * chunk + 64], norms[64 * chunk :], least)
                count += counts[chunk]
        size, reserved = count + count // 2 + 2, n * max(len(rows) - i - 1 - len(spare) + used, 0)
        if count < most and ends[1] - size >= max(ends[0] + reserved, floor):
            ends[1] -= size
            at, first, k = ends[1], 2 * (ends[1] + count + 1), 0
            for chunk in range(len(counts)):
                for j in range(np.uint64(64 * chunk), np.uint64(min(64 * chunk + 64, n) if counts[chunk] else 0)):
                    values[np.uint64(at + k)], columns[np.uint64(first + k)] = row[j], j
                    k += 0 if abs(row[j]) <= least * norms[j] else 1
        else:
            if used < len(spare):
                used += 1
                at = spare[len(spare) - used]
            else:
                at = ends[0]
                ends[0] += n
            count, place = n, values[at : at + n]
            for j in range(n):
                place[j] = row[j]
        start[rows[i]], length[rows[i]], rough[rows[i]] = at, count, count < n and cut > _NEGLIGIBLE
    return used


@jit.helper
def _count_above(values: Array, norms: Array, least: float) -> int:
    count = 0
    for j in range(len(values)):
        count += 0 if abs(values[j]) <= least * norms[j] else 1
    return count


@jit.helper
def find_runs(columns: Array, edges: Array) -> int:
    """Put in `edges` where each run of neighbouring columns begins, and where the last ends. Returns their number."""
    count = 0
    for j in range(len(columns)):
        edges[count] = j
        count += j == 0 or columns[j] != columns[j - 1] + 1
    edges[count] = len(columns)
    return count + 1


@jit.loop("HeldRows, i8[::1], f8[::1], f8[::1], f8[::1]")
def add_rows(held: HeldRows, rows: Array, coef: Array, out: Array, lost: Array) -> None:
    """out += Σ coefᵢ K[rowᵢ]. At large C huge terms cancel, so `lost` carries Kahan's correction."""
    values, places, start, length, columns = held.values, held.places, held.start, held.length, held.columns
    n, waiting, runs = len(out), 0, np.empty(len(out) + 1, np.int64)
    starts, weights, run_count = np.zeros(8, np.int64), np.zeros(8), find_runs(columns, runs) - 1
    for i in range(len(rows) + 1):
        if i < len(rows) and length[rows[i]] < n:
            first, end, weight = start[rows[i]], start[rows[i]] + length[rows[i]], coef[i]
            for k in range(end - first):
                add_exactly(
                    out, lost, np.uint32(places[np.uint64(2 * end + 2 + k)]), weight * values[np.uint64(first + k)]
                )
        elif i < len(rows):  # eight whole rows go in one pass
            starts[waiting], weights[waiting], waiting = start[rows[i]], coef[i], waiting + 1
        if waiting == 8 or (waiting and i == len(rows)):
            for k in range(waiting, 8):
                starts[k], weights[k] = starts[0], 0.0
            for run in range(run_count):
                first, end = runs[run], runs[run + 1]
                _add_eight(values[columns[first] :], starts, weights, out[first:end], lost[first:end])
            waiting = 0


@jit.helper
def _add_eight(values: Array, starts: Array, weights: Array, out: Array, lost: Array) -> None:
    a, b, c, d = values[starts[0] :], values[starts[1] :], values[starts[2] :], values[starts[3] :]
    e, f, g, h = values[starts[4] :], values[starts[5] :], values[starts[6] :], values[starts[7] :]
    wa, wb, wc, wd = weights[0], weights[1], weights[2], weights[3]
    we, wf, wg, wh = weights[4], weights[5], weights[6], weights[7]
    for j in range(len(out)):
        first = (wa * a[j] + wb * b[j]) + (wc * c[j] + wd * d[j])
        add_exactly(out, lost, j, first + ((we * e[j] + wf * f[j]) + (wg * g[j] + wh * h[j])))


@jit.helper
def copy_row(held: HeldRows, row: int, columns: Array, runs: Array, zeros: Array, scale: float, out: Array) -> None:
    """out = scale · K[row, columns]. A sparse row is spread out over `zeros`, which are then put back."""
    values, places, start, length = held.values, held.places, held.start, held.length
    first, count = start[row], length[row] if length[row] < len(start) else 0
    own = places[2 * (first + count + 1) :]
    for k in range(count):
        zeros[np.uint32(own[k])] = values[np.uint64(first + k)]
    source = values[first:] if length[row] == len(start) else zeros[:]
    if 16 * len(runs) > len(columns):
        for j in range(len(columns)):
            out[j] = scale * source[np.uint64(columns[j])]
    else:
        for run in range(len(runs) - 1):
            part, piece = out[runs[run] : runs[run + 1]], source[columns[runs[run]] :]
            for j in range(len(part)):
                part[j] = scale * piece[j]
    for k in range(count):
        zeros[np.uint32(own[k])] = 0.0


@jit.loop("HeldRows, i8[::1], i8[::1], f8[:, ::1]")
def gather(held: HeldRows, rows: Array, wanted: Array, out: Array) -> None:
    """out = K[rows, wanted]."""
    columns, runs, zeros = (
        np.empty(len(wanted), np.int64),
        np.empty(len(wanted) + 1, np.int64),
        np.zeros(len(held.start)),
    )
    for j in range(len(wanted)):
        columns[j] = held.columns[wanted[j]]
    runs = runs[: find_runs(columns, runs)]
    for i in range(len(rows)):
        copy_row(held, rows[i], columns, runs, zeros, 1.0, out[i])
