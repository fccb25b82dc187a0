"""An accelerator: `multiclass.outcome` as one compiled loop. `multiclass.leaders` states the rule that it follows."""

from functools import cache

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array

Pairs = tuple[tuple[int, int], ...]

_WIDTH = 160  # points that are counted at a time, so that their outputs stay in the cache


def tally(values: Array, pairs: Pairs, slack: Array, tied: float, details: bool) -> tuple[Array, Array, Array]:
    """At each point: the winner and, if `details` are wanted, its narrowest victory and the largest |f|."""
    if values.shape[-1] != len(pairs) or len(slack) != len(pairs):
        raise ValueError(f"A vote needs {len(pairs)} outputs, not {values.shape[-1]}.")
    rows, shape = values.reshape(-1, len(pairs)), values.shape[:-1]
    winners = np.empty(shape, np.intp)
    leads, sizes = (np.zeros(shape if details else 0) for _ in range(2))
    if rows.T.flags.c_contiguous:  # the values are read as they lie in memory, to save a copy
        stored, per_output, per_point = rows.T, len(rows), 1
    else:
        stored, per_output, per_point = rows, 1, len(pairs)
    flat = np.require(stored, float, ["C", "W"]).ravel()
    results = winners.ravel(), leads.ravel(), sizes.ravel()
    _tally(flat, per_output, per_point, *_tables(pairs), np.array(slack, float), tied, *results)
    return winners, leads, sizes


@cache
def _tables(pairs: Pairs) -> tuple[Array, Array]:
    """The classes of each output, and the output of each two classes."""
    classes = np.array(pairs, np.intp)
    contests = np.zeros((pairs[-1][1] + 1,) * 2, np.intp)
    contests[classes[:, 0], classes[:, 1]] = np.arange(len(pairs))
    return classes, contests + contests.T


@jit.helper
def _add_votes(f: Array, slack: float, negative: Array, positive: Array, total: Array) -> None:
    """One output's votes for its two classes. `total` adds up |f|."""
    for j in range(len(f)):
        vote = (1.0 if f[j] > slack else 0.0) - (1.0 if f[j] < -slack else 0.0)
        negative[j] -= vote
        positive[j] += vote
        total[j] += abs(f[j])


@jit.helper
def _winner(f: Array, j: int, pairs: Array, votes: Array, allowance: float, confidence: Array) -> int:
    """At point j. `confidence` is room for a number for each class."""
    most, count, winner = -np.inf, 0, 0
    for each in range(len(confidence)):
        if votes[each, j] >= most:
            count = count + 1 if votes[each, j] == most else 1
            most, winner = votes[each, j], each
    if count == 1:
        return winner
    confidence[:] = 0.0
    for output in range(len(pairs)):
        confidence[pairs[output, 0]] -= f[output, j]
        confidence[pairs[output, 1]] += f[output, j]
    best = -np.inf
    for each in range(len(confidence)):
        if votes[each, j] == most:
            best = max(best, confidence[each])
    for each in range(len(confidence)):
        if votes[each, j] == most and confidence[each] >= best - allowance:
            return each
    return 0


@jit.helper
def _enlarge(f: Array, sizes: Array) -> None:
    """To |f| where that is larger, or is not a number."""
    for j in range(len(f)):
        sizes[j] = abs(f[j]) if (abs(f[j]) > sizes[j]) | (f[j] != f[j]) else sizes[j]


@jit.helper
def _lead(f: Array, j: int, winner: int, outputs: Array) -> float:
    """The narrowest victory at point j. `outputs` says which one sets the winner against each class."""
    least = np.inf
    for other in range(len(outputs)):
        if other != winner:
            least = min(least, f[outputs[other], j] * (1.0 if other < winner else -1.0))
    return least


@jit.helper
def _load(flat: Array, stride: int, out: Array) -> None:
    if stride == 1:  # then the copy takes vector instructions
        for j in range(len(out)):
            out[j] = flat[j]
    else:
        for j in range(len(out)):
            out[j] = flat[np.uint64(j * stride)]


@jit.loop("f8[::1], i8, i8, i8[:, ::1], i8[:, ::1], f8[::1], f8, i8[::1], f8[::1], f8[::1]")
def _tally(
    flat: Array,
    per_output: int,
    per_point: int,
    pairs: Array,
    contests: Array,
    slack: Array,
    tied: float,
    winners: Array,
    leads: Array,
    sizes: Array,
) -> None:
    """Output k at point j is flat[k·per_output + j·per_point]."""
    classes, all_slack = pairs[-1, 1] + 1, 0.0
    f, votes, confidence = np.empty((len(pairs), _WIDTH)), np.empty((classes + 1, _WIDTH)), np.empty(classes)
    total = votes[classes]  # of |f|
    for output in range(len(pairs)):
        all_slack += slack[output]
    for start in range(0, len(winners), _WIDTH):
        count = min(_WIDTH, len(winners) - start)
        votes[:] = 0.0
        for output in range(len(pairs)):
            row = f[output, :count]
            _load(flat[output * per_output + start * per_point :], per_point, row)
            _add_votes(row, slack[output], votes[pairs[output, 0]], votes[pairs[output, 1]], total)
            if len(sizes):
                _enlarge(row, sizes[start:])
        for j in range(count):
            allowance = all_slack + tied * total[j]
            winner = 0 if np.isnan(total[j]) else _winner(f, j, pairs, votes, allowance, confidence)
            winners[start + j] = winner
            if len(leads):
                leads[start + j] = _lead(f, j, winner, contests[winner])
