"""Vector arithmetic for the compiled loops. The first vector sets the length."""

from kernel_explorer import jit
from kernel_explorer.arrays import Array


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
