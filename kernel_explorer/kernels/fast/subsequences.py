"""The subsequence kernel in time proportional to length × |s| × |t|, for several pairs of texts at once.

The weights of the subsequences that end before the cell (i, j) are summed in two steps: down each column, then along
each row. Both running sums fade by `decay` at every step. The cells of an anti-diagonal do not depend on each other, so
they go through vector instructions together, with those of `_LANES` pairs interleaved.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Protocol

import numpy as np

from kernel_explorer import jit, parallel
from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.kernels.fast.accelerator import HANDED_ON, Accelerator
from kernel_explorer.kernels.fast.choice import Route, choose_route
from kernel_explorer.kernels.fast.known_pairs import known_pairs
from kernel_explorer.kernels.tiles import BLOCK

MAX_CHARACTERS = 300

_LANES = 8
_LEVEL = _LANES * MAX_CHARACTERS  # between the sums for one length and the next; a constant, so that loops vectorise
_PIECE = 4e7  # steps between two checkpoints


class SubsequenceKernel(Protocol):
    @property
    def length(self) -> int: ...
    @property
    def decay(self) -> float: ...
    def shared(self, s: str, t: str) -> float: ...
    def codes(self, text: str) -> Array: ...
    def __hash__(self) -> int: ...


class FastSubsequence(Accelerator):
    """For the cosine whose dot product is `shared`. A pair that is known is not computed again."""

    def __init__(self, kernel: SubsequenceKernel) -> None:
        self.kernel = kernel

    def matrix_routes(self, a: Array, b: Array) -> Iterator[Route]:
        yield Route("known pairs", HANDED_ON, partial(self._cosines, a, b))

    def _cosines(self, a: Array, b: Array) -> Array:
        pairs = _Pairs(self.kernel, [*a, *b])
        rows, columns = pairs.ranks[: len(a)], pairs.ranks[len(a) :]
        norms = np.sqrt(pairs.shared(pairs.ranks, pairs.ranks))
        norms[norms == 0] = 1
        out, step = np.empty((len(a), len(b))), 1 + BLOCK // (1 + len(b))
        for i in range(0, len(a), step):
            checkpoint()
            out[i : i + step] = pairs.shared(rows[i : i + step, None], columns)
            out[i : i + step] /= np.outer(norms[: len(a)][i : i + step], norms[len(a) :])
        return out


class _Pairs:
    """Some texts, ranked by length. The lower rank always gives the rows, so a pair's rounding never varies."""

    def __init__(self, kernel: SubsequenceKernel, texts: list[str]) -> None:
        self.kernel, self.known = kernel, known_pairs(kernel)
        self.texts = sorted(sorted(set(texts)), key=len)
        rank = {text: i for i, text in enumerate(self.texts)}
        self.ranks = np.array([rank[text] for text in texts], int)
        self.numbers = self.known.numbers(self.texts)

    def shared(self, these: Array, those: Array) -> Array:
        values = self.known.get(self.numbers[these], self.numbers[those])
        if (missing := np.isnan(values)).any():
            low, high = np.minimum(these, those)[missing], np.maximum(these, those)[missing]
            in_tiles = ((low // _LANES) * len(self.texts) + high) * _LANES + low % _LANES  # neighbours are as long
            _, first, copies = np.unique(in_tiles, return_index=True, return_inverse=True)
            values[missing] = self._computed(low[first], high[first])[copies]
        return values

    def _computed(self, low: Array, high: Array) -> Array:
        kernel, texts, out = self.kernel, self.texts, np.empty(len(low))
        used, places = np.unique(np.append(low, high), return_inverse=True)
        each = [kernel.codes(texts[rank]) for rank in used]
        sizes, (these, those) = np.array([len(codes) for codes in each]), places.reshape(2, -1)
        codes, starts = np.concatenate(each).astype(float), np.append(0, np.cumsum(sizes))
        steps = kernel.length * (sizes[these] + 4) * (sizes[those] + 4)
        formula_cost = 30_000 * len(low) + 0.06 * float(steps @ (sizes[these] + sizes[those]))
        loop_cost = 0.2 * float(steps.sum())

        def by_formula(part: slice) -> None:
            out[part] = [kernel.shared(texts[i], texts[j]) for i, j in zip(low[part], high[part], strict=True)]

        def by_loop(part: slice) -> None:
            work = _aligned((2 * kernel.length + 2) * _LEVEL)
            _count(codes, starts, these[part], those[part], kernel.length, kernel.decay, work, out[part])

        def in_pieces(compute: Callable[[slice], None], cost_without_gil: float) -> Array:
            def compute_and_keep(part: slice) -> None:
                checkpoint()
                compute(part)
                self.known.put(self.numbers[low[part]], self.numbers[high[part]], out[part])

            step = _LANES * (1 + int(_PIECE / _LANES / steps.max()))
            parallel.each(compute_and_keep, [slice(i, i + step) for i in range(0, len(low), step)], cost_without_gil)
            return out

        formula = Route("formula", formula_cost, partial(in_pieces, by_formula, 0.0))
        loop = Route("loop", loop_cost, partial(in_pieces, by_loop, loop_cost), compiled=True)
        return choose_route(formula, [loop]).run()


def _aligned(size: int) -> Array:
    """An empty array that starts at a cache line, so that no vector lies across two."""
    room = np.empty(size + 8)
    return room[-room.ctypes.data % 64 // 8 :][:size]


@jit.loop("f8[::1], i8[::1], i8[::1], i8[::1], i8, f8, f8[::1], f8[::1]")
def _count(
    codes: Array, starts: Array, these: Array, those: Array, length: int, decay: float, work: Array, out: Array
) -> None:
    """`along` has ones, the row sums for 1 to length − 1 characters, and the totals. `down` has the column sums."""
    s, t = work[:_LEVEL], work[_LEVEL : 2 * _LEVEL]
    along, down = work[2 * _LEVEL :], work[(length + 3) * _LEVEL :]
    for first in range(0, len(out), _LANES):
        n = _interleave(codes, starts, these[first : first + _LANES], False, s)
        m = _interleave(codes, starts, those[first : first + _LANES], True, t)
        for level in range(2 * length):
            for k in range(max(n, m)):
                along[level * _LEVEL + k] = level == 0
        for shift in range(m - _LANES, -n, -_LANES):
            i, j = max(0, -shift), max(0, shift)
            cells = min(n - i, m - j)
            _advance(s[i : i + cells], t[j : j + cells], along[i:], down[j:], length, decay)
        for lane in range(min(_LANES, len(out) - first)):
            out[first + lane] = 0.0
            for k in range(lane, n, _LANES):
                out[first + lane] += along[length * _LEVEL + k]


@jit.helper
def _interleave(codes: Array, starts: Array, texts: Array, backwards: bool, out: Array) -> int:
    """Writes a text to each lane, padded with NaN, which equals nothing. Returns the number of places used."""
    longest = 0
    for text in texts:
        longest = max(longest, starts[text + 1] - starts[text])
    for k in range(longest * _LANES):
        out[k] = np.nan
    for lane in range(len(texts)):
        start = starts[texts[lane]]
        for i in range(starts[texts[lane] + 1] - start):
            out[(longest - 1 - i if backwards else i) * _LANES + lane] = codes[start + i]
    return longest * _LANES


@jit.helper
def _advance(s: Array, t: Array, along: Array, down: Array, length: int, decay: float) -> None:
    """One anti-diagonal. The longest subsequences come first, since they extend the shorter ones' earlier sums."""
    level = length - 4 if length >= 4 else length - 1
    if length >= 4:
        _extend_thrice_and_finish(s, t, along[level * _LEVEL :], down[level * _LEVEL :], decay)
    else:
        _finish(s, t, along[level * _LEVEL :])
    for lower in range(level - 1, -1, -1):
        _extend(s, t, along[lower * _LEVEL :], down[lower * _LEVEL :], decay)


@jit.helper
def _extend(s: Array, t: Array, along: Array, down: Array, decay: float) -> None:
    for k in range(len(s)):
        shorter, above = along[k], down[k]
        down[k] = decay * above + (shorter if s[k] == t[k] else 0.0)
        along[k + _LEVEL] = decay * along[k + _LEVEL] + above


@jit.helper
def _finish(s: Array, t: Array, along: Array) -> None:
    for k in range(len(s)):
        shorter = along[k]
        along[k + _LEVEL] += shorter if s[k] == t[k] else 0.0


@jit.helper
def _extend_thrice_and_finish(s: Array, t: Array, along: Array, down: Array, decay: float) -> None:
    """The same as four separate passes, with fewer reads of memory."""
    for k in range(len(s)):
        match = s[k] == t[k]
        row0, row1, row2, row3 = along[k], along[k + _LEVEL], along[k + 2 * _LEVEL], along[k + 3 * _LEVEL]
        above1, above2, above3, total = down[k], down[k + _LEVEL], down[k + 2 * _LEVEL], along[k + 4 * _LEVEL]
        down[k] = decay * above1 + (row0 if match else 0.0)
        down[k + _LEVEL] = decay * above2 + (row1 if match else 0.0)
        down[k + 2 * _LEVEL] = decay * above3 + (row2 if match else 0.0)
        along[k + _LEVEL] = decay * row1 + above1
        along[k + 2 * _LEVEL] = decay * row2 + above2
        along[k + 3 * _LEVEL] = decay * row3 + above3
        along[k + 4 * _LEVEL] = total + (row3 if match else 0.0)
