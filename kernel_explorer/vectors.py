"""Vector arithmetic for the compiled loops. The first vector sets the length."""

from typing import Any

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array

UNRANKED = -(2**63)  # below every `ranked` value


@jit.reduction
def dot(a: Array, b: Array) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@jit.reduction
def sum_of(a: Array) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i]
    return total


@jit.helper
def add(out: Array, factor: float, a: Array) -> None:
    for i in range(len(out)):
        out[i] += factor * a[i]


@jit.helper
def exact_step(total: float, lost: float, term: float) -> tuple[float, float]:
    """A step of Kahan's sum: the new total, and what rounding has taken off it. It matters where huge terms cancel."""
    term -= lost
    after = total + term
    return after, (after - total) - term


@jit.helper
def add_exactly(total: Array, lost: Array, at: Any, term: float) -> None:
    total[at], lost[at] = exact_step(total[at], lost[at], term)


@jit.helper
def ordered(value: float) -> Any:
    """An integer that sorts as the value does. Only the maximum of integers compiles to vector instructions."""
    bits = np.float64(value).view(np.int64)
    return bits ^ ((bits >> 63) & (2**63 - 1))


@jit.helper
def value_of(key: Any) -> float:
    """The inverse of `ordered`."""
    return np.int64(key ^ ((key >> 63) & (2**63 - 1))).view(np.float64)


@jit.helper
def ranked(value: float, place: int, places: int) -> Any:
    """`ordered`, with the place in its last bits, so that one maximum finds both. `places` is their mask."""
    return (ordered(value) & ~places) | place
