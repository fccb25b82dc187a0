"""Rows of K, computed when they are first needed and kept within a budget of memory.

They lie in one array, whole rows from its front and sparse ones from its back. A sparse row leaves out the values so
small that all of them together change Kβ by less than its rounding error. A narrow kernel has few others.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import EPS, Array

# The compiled loops take the values, the same memory as column numbers, and each row's start (or -1) and length.
ROWS = "Tuple((f8[::1], i4[::1], i8[::1], i8[::1]))"
BUDGET = 70_000_000  # values, of eight bytes each
BATCH = 256  # rows that one kernel call computes, at most

_NEGLIGIBLE = EPS / 256  # of ‖φ(x)‖‖φ(z)‖, since ‖β‖₁ ≤ 256 ‖β‖₂ for up to 65,536 points
_MANY_AXES = 128  # from here on, looking a value up in the other point's row is cheaper than computing it
_LEAST_SLOTS = 1_100  # for whole rows: more than a working set has

Against = Callable[[Array], Callable[[Array], Array]]  # given b, the function from a to k(a, b)


class KernelRows:
    def __init__(self, against: Against, items: Array, norms: Array, seconds_per_value: float) -> None:
        n = len(items)
        self.against, self.items, self.norms, self.seconds_per_value = against, items, norms, seconds_per_value
        values = np.empty(min(n * n, max(BUDGET - 2 * items.size, _LEAST_SLOTS * n)))
        self.start, self.length = np.full(n, -1), np.zeros(n, np.int64)
        self.arrays = values, values.view(np.int32), self.start, self.length
        self.ends = np.array([0, len(values)])  # of the unused middle
        self.spare: list[int] = []  # the starts of whole rows that were dropped
        self.columns = np.arange(n)  # those that are computed; the rest have rows of their own to look in
        self.compute = against(items)

    def fetch(self, rows: Array, useful: Array | None = None) -> Iterator[None]:
        """Hold these distinct rows, pausing now and then. Rows that are not `useful` are the first to make room."""
        missing, n = rows[self.start[rows] < 0], len(self.items)
        size = max(16, min(BATCH, int(0.04 / (n * self.seconds_per_value))))
        for first in range(0, len(missing), size):
            batch = missing[first : first + size]
            if (self.ends[1] - self.ends[0]) // n + len(self.spare) < len(batch):
                self._drop(rows, useful, len(batch))
            places = np.array(self.spare[-len(batch) :], np.int64)
            used = _keep(self.arrays, batch, self._computed(batch), self.norms, self.ends, places)
            del self.spare[len(self.spare) - used :]
            yield

    def has_room(self, count: int) -> bool:
        return count * len(self.items) <= len(self.arrays[0])

    def product(self, rows: Array, coef: Array) -> Array:
        """Σ coefᵢ K[rowᵢ], for rows that are held."""
        out = np.zeros((2, len(self.items)))
        add_rows(self.arrays, rows, coef, out[0], out[1])
        return out[0]

    def block(self, rows: Array, columns: Array) -> Array:
        out = np.empty((len(rows), len(columns)))
        gather(self.arrays, rows, columns, out)
        return out

    def _computed(self, batch: Array) -> Array:
        n, unheld = len(self.items), self.start < 0
        if self.items.shape[1:] >= (_MANY_AXES,) and self.has_room(n) and unheld.sum() < 0.8 * len(self.columns):
            self.columns = np.flatnonzero(unheld)
            self.compute = self.against(self.items[self.columns])
        values = np.require(self.compute(self.items[batch]), float, "CW")
        if len(self.columns) == n:
            return values
        whole = np.empty((len(batch), n))
        _complete(self.arrays, batch, self.columns, values, whole)
        return whole

    def _drop(self, wanted: Array, useful: Array | None, count: int) -> None:
        rank = np.zeros(len(self.start)) if useful is None else useful.astype(float)
        rank[wanted] = rank[(self.start < 0) | (self.length < len(self.start))] = np.inf
        dropped = np.lexsort([-self.start, rank])[:count]
        dropped = dropped[rank[dropped] < np.inf]
        self.spare += self.start[dropped].tolist()
        self.start[dropped] = -1


@jit.loop(f"{ROWS}, i8[::1], f8[:, ::1], f8[::1], i8[::1], i8[::1]")
def _keep(held: tuple[Any, ...], rows: Array, computed: Array, norms: Array, ends: Array, spare: Array) -> int:
    """Store each row in the form that suits it. Returns how many of the spare places it used, from the last."""
    values, columns, start, length = held
    n, used = len(start), 0
    floor = _LEAST_SLOTS * n if len(values) < n * n else 0
    for i in range(len(rows)):
        row, least, count = computed[i], _NEGLIGIBLE * norms[rows[i]], 0
        for j in range(n):
            count += not abs(row[j]) <= least * norms[j]
        size, reserved = count + count // 2 + 2, n * max(len(rows) - i - 1 - len(spare) + used, 0)
        if 4 * count < n - 8 and ends[1] - size >= max(ends[0] + reserved, floor):
            ends[1] -= size
            at, first, k = ends[1], 2 * (ends[1] + count + 1), 0
            for j in range(n):
                values[at + k], columns[first + k] = row[j], j
                k += not abs(row[j]) <= least * norms[j]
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
        start[rows[i]], length[rows[i]] = at, count
    return used


@jit.loop(f"{ROWS}, i8[::1], f8[::1], f8[::1], f8[::1]")
def add_rows(held: tuple[Any, ...], rows: Array, coef: Array, out: Array, lost: Array) -> None:
    """out += Σ coefᵢ K[rowᵢ]. At large C huge terms cancel, so `lost` carries Kahan's correction."""
    values, columns, start, length = held
    n, waiting = len(out), 0
    starts, weights = np.zeros(8, np.int64), np.zeros(8)  # eight whole rows go in one pass
    for i in range(len(rows) + 1):
        if i < len(rows) and length[rows[i]] < n:
            entries, places = (
                values[start[rows[i]] :][: length[rows[i]]],
                columns[2 * (start[rows[i]] + length[rows[i]] + 1) :],
            )
            for k in range(len(entries)):
                _add_exactly(out, lost, np.uint32(places[k]), coef[i] * entries[k])
        elif i < len(rows):
            starts[waiting], weights[waiting] = start[rows[i]], coef[i]
            waiting += 1
        if waiting == 8 or (waiting and i == len(rows)):
            starts[waiting:], weights[waiting:], waiting = starts[0], 0.0, 0
            a, b, c, d = values[starts[0] :], values[starts[1] :], values[starts[2] :], values[starts[3] :]
            e, f, g, h = values[starts[4] :], values[starts[5] :], values[starts[6] :], values[starts[7] :]
            wa, wb, wc, wd, we, wf, wg, wh = weights
            for j in range(n):
                first = (wa * a[j] + wb * b[j]) + (wc * c[j] + wd * d[j])
                _add_exactly(out, lost, j, first + ((we * e[j] + wf * f[j]) + (wg * g[j] + wh * h[j])))


@jit.helper
def _add_exactly(out: Array, lost: Array, j: Any, term: float) -> None:
    term -= lost[j]
    total = out[j] + term
    out[j], lost[j] = total, (total - out[j]) - term


@jit.loop(f"{ROWS}, i8[::1], i8[::1], f8[:, ::1]")
def gather(held: tuple[Any, ...], rows: Array, wanted: Array, out: Array) -> None:
    """out = K[rows, wanted]."""
    values, columns, start, length = held
    n = len(start)
    spread = np.zeros(n)
    for i in range(len(rows)):
        whole = length[rows[i]] == n
        entries, places = (
            values[start[rows[i]] :][: length[rows[i]]],
            columns[2 * (start[rows[i]] + length[rows[i]] + 1) :],
        )
        for k in range(0 if whole else len(entries)):
            spread[np.uint32(places[k])] = entries[k]
        source, line = values[start[rows[i]] :] if whole else spread, out[i]
        for j in range(len(wanted)):
            line[j] = source[np.uint64(wanted[j])]
        for k in range(0 if whole else len(entries)):
            spread[np.uint32(places[k])] = 0.0


@jit.loop(f"{ROWS}, i8[::1], i8[::1], f8[:, ::1], f8[:, ::1]")
def _complete(held: tuple[Any, ...], rows: Array, columns: Array, computed: Array, out: Array) -> None:
    """Whole rows, from their values in these columns. K is symmetric, so the held rows give the others."""
    known = np.ones(out.shape[1], np.bool_)
    for j in columns:
        known[j] = False
    others, mirrored = known.nonzero()[0], np.empty((64, len(rows)))
    for first in range(0, len(others), 64):
        part = others[first : first + 64]
        gather(held, part, rows, mirrored)
        for i in range(len(rows)):
            for j in range(len(part)):
                out[i, np.uint64(part[j])] = mirrored[j, i]
    for i in range(len(rows)):
        for j in range(len(columns)):
            out[i, np.uint64(columns[j])] = computed[i, j]
