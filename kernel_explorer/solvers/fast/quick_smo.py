"""The steps of block_smo.py in single precision, which makes them several times quicker.

They can shrink a block's violations about 30,000-fold. The variables themselves stay in double precision and exactly
feasible, and the caller computes the residuals again, so rounding here costs time and never accuracy.
"""

from typing import Any, NamedTuple

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.solvers.fast.rows import HeldRows, copy_row, find_runs

MOST_GAIN = 3e-5
LARGEST = 2_047  # variables in a block
_NONE = np.int32(-(2**31))
_FAR = np.float32(1e30)


@jit.record
class QuickBlock(NamedTuple):
    """For each variable of a block."""

    points: jit.Integers
    groups: jit.Integers
    x: jit.Floats
    residuals: jit.Floats
    lower: jit.Floats
    upper: jit.Floats
    signs: jit.Floats
    diagonal: jit.Floats  # of K


@jit.helper
def _key(value: Any, place: int) -> Any:
    """`vectors.ranked`, in single precision."""
    bits = np.float32(value).view(np.int32)
    return np.int32(np.int32(bits ^ np.int32(np.int32(bits >> 31) & 0x7FFFFFFF)) & np.int32(~LARGEST) | np.int32(place))


@jit.helper
def _barred(at_bound: bool) -> Any:
    return _FAR if at_bound else np.float32(0)


@jit.helper
def _move(r: Array, rise: Any, row_i: Array, fall: Any, row_j: Array, level: Any, barred: Array) -> Any:
    """Bring the residuals up to date, measured from a new level, and find the highest that is not barred."""
    best = _NONE
    for v in range(len(r)):
        r[v] -= (rise * row_i[v] - fall * row_j[v]) + level
        best = max(best, _key(r[v] - barred[v], v))
    return best & LARGEST


@jit.helper
def _partner(r: Array, i: int, row: Array, diagonal: Array, barred: Array, tolerance: Any) -> Any:
    """The variable that gains most by falling as i rises, or -1."""
    best, top, own = np.int32(0), r[i], diagonal[i]
    for v in range(len(r)):
        slope = top - r[v] - barred[v]
        gain = slope * slope / max(own + diagonal[v] - np.float32(2) * row[v], np.float32(1e-7))
        key = np.int32(np.float32(gain).view(np.int32) | np.int32(LARGEST)) ^ np.int32(LARGEST - v)
        best = max(best, np.int32(key) if slope > tolerance else np.int32(0))
    return best & LARGEST if best else -1


@jit.helper
def _worst(r: Array, no_rise: Array, no_fall: Array, tolerance: Any) -> Any:
    """Without an equality constraint one variable moves at a time: this one, or -1."""
    best = _NONE
    for v in range(len(r)):
        best = max(best, _key(max(r[v] - no_rise[v], -r[v] - no_fall[v]), v))
    i = best & LARGEST
    return i if max(r[i] - no_rise[i], -r[i] - no_fall[i]) > tolerance else -1


@jit.loop("HeldRows, QuickBlock, i8, f8, f8, i8")
def quick_steps(held: HeldRows, block: QuickBlock, group_count: int, worst: float, goal: float, steps: int) -> int:
    """Improve x until no violation is above the goal. Returns the number of steps, which is `steps` if they ran out."""
    points, groups, x, residuals, lower, upper, signs, exact_diagonal = block
    m, largest, signed, single = len(x), 1e-300, False, np.float32
    for v in range(m):
        largest, signed = max(largest, abs(exact_diagonal[v])), signed | (signs[v] < 0)
    K, copied = np.empty((m, m), single), np.zeros(m, np.bool_)
    r, diagonal = np.empty(m, single), np.empty(m, single)
    no_rise, no_fall = np.empty((2, m), single), np.empty((2, m), single)  # for each group, by `_barred`
    columns, runs, spread = np.empty(m, np.int64), np.empty(m + 1, np.int64), np.zeros(len(held.start))
    for v in range(m):
        r[v], diagonal[v], columns[v] = (
            min(max(residuals[v] / worst, -1e15), 1e15),
            exact_diagonal[v] / largest,
            held.columns[points[v]],
        )
        no_rise[0, v] = no_rise[1, v] = no_fall[0, v] = no_fall[1, v] = _FAR
        no_rise[groups[v], v], no_fall[groups[v], v] = _barred(x[v] >= upper[v]), _barred(x[v] <= lower[v])
    runs, unit, tolerance = runs[: find_runs(columns, runs)], worst / largest, single(goal / worst)
    group, idle, zero = 0, 0, single(0)
    i = _move(r, zero, r, zero, r, zero, no_rise[0])
    for step in range(steps):
        j = i = i if group_count else _worst(r, no_rise[0], no_fall[0], tolerance)
        for second in range(2):
            v = j if second else i
            if v >= 0 and not copied[v]:
                copy_row(held, points[v], columns, runs, spread, 1 / largest, K[v])
                copied[v] = True
                for other in range(m if signed else 0):
                    K[v, other] *= signs[v] * signs[other]
            if group_count and not second:
                j = -1 if no_rise[group, i] else _partner(r, i, K[i], diagonal, no_fall[group], tolerance)
        idle, group = idle + 1 if j < 0 else 0, (group + 1) % max(group_count, 1)
        if idle >= max(group_count, 1):
            return step
        if j < 0:
            i = _move(r, zero, r, zero, r, zero, no_rise[group])
            continue
        if i == j:
            moved = min(max(x[i] + unit * r[i] / max(diagonal[i], 1e-7), lower[i]), upper[i])
            rise, fall, x[i] = moved - x[i], 0.0, moved
        else:
            wanted = unit * (r[i] - r[j]) / max(diagonal[i] + diagonal[j] - 2.0 * K[i, j], 1e-7)
            rise = fall = min(wanted, upper[i] - x[i], x[j] - lower[j])
            x[i] = upper[i] if rise == upper[i] - x[i] else x[i] + rise
            x[j] = lower[j] if fall == x[j] - lower[j] else x[j] - fall
        for v in (i, j):
            no_rise[groups[v], v], no_fall[groups[v], v] = _barred(x[v] >= upper[v]), _barred(x[v] <= lower[v])
        level = single((r[i] + r[j]) / 2 if group_count == 1 else 0)
        i = _move(r, single(rise / unit), K[i], single(fall / unit), K[j], level, no_rise[group])
    return steps
