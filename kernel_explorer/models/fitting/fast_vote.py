"""The vote of `multiclass.leaders` as a compiled loop, which counts for some hundred points at a time."""

from functools import cache

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array

Pairs = tuple[tuple[int, int], ...]

_WIDTH = 160


def tally(values: Array, pairs: Pairs, slack: Array, tied: float, details: bool) -> tuple[Array, Array, Array]:
    """For each row of `values`: the winner and, if `details` are wanted, its narrowest victory and the largest |f|."""
    if values.shape[1] != len(pairs) or len(slack) != len(pairs):
        raise ValueError(f"A vote needs {len(pairs)} outputs, not {values.shape[1]}.")
    winners, (leads, sizes) = np.empty(len(values), np.int64), np.zeros((2, len(values) * details))
    by_output = values.T if values.T.flags.c_contiguous else values
    strides = (len(values), 1) if by_output is not values else (1, len(pairs))
    flat = np.require(by_output, float, ["C", "W"]).ravel()
    _tally(flat, *strides, *_tables(pairs), np.array(slack, float), tied, winners, leads, sizes)
    return winners, leads, sizes


@cache
def _tables(pairs: Pairs) -> tuple[Array, Array]:
    """The classes of each output, and the output of each two classes."""
    classes = np.array(pairs, np.int64)
    contests = np.zeros((pairs[-1][1] + 1,) * 2, np.int64)
    contests[classes[:, 0], classes[:, 1]] = np.arange(len(pairs))
    return classes, contests + contests.T


@jit.helper
def _add_votes(f: Array, slack: float, first: Array, second: Array, total: Array) -> None:
    for j in range(len(f)):
        vote = (1.0 if f[j] > slack else 0.0) - (1.0 if f[j] < -slack else 0.0)
        first[j] -= vote
        second[j] += vote
        total[j] += abs(f[j])


@jit.helper
def _winner(f: Array, j: int, pairs: Array, votes: Array, allowance: float, confidence: Array) -> int:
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
    for j in range(len(f)):
        sizes[j] = abs(f[j]) if (abs(f[j]) > sizes[j]) | (f[j] != f[j]) else sizes[j]


@jit.helper
def _lead(f: Array, j: int, winner: int, outputs: Array) -> float:
    """`outputs` says which one sets the winner against each class."""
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
            winner = _winner(f, j, pairs, votes, all_slack + tied * total[j], confidence) if total[j] >= 0 else 0
            winners[start + j] = winner
            if len(leads):
                leads[start + j] = _lead(f, j, winner, contests[winner])
