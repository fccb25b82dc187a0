"""A formula in x and z as a list of steps. Each takes its arguments off a stack, and puts its result there.

1 / (1 + ‖x − z‖²) is: number 1, number 1, sqeuclidean, +, /.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kernel_explorer.arrays import Array

FUNCTIONS: dict[str, np.ufunc] = {
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "sign": np.sign,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "tanh": np.tanh,
    "min": np.minimum,
    "max": np.maximum,
}
ARITHMETIC = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power, **FUNCTIONS}


class Operation(NamedTuple):
    """One of ARITHMETIC, or `power` for the whole power p, or one of these values:

    number: p.   x, z: coordinate p of that point, counted from 0.   dot: p x·z.
    sqeuclidean, cityblock: that measure of the length of px + qz.
    """

    name: str
    p: float = 0.0
    q: float = 0.0


Steps = tuple[Operation, ...]
Distances = Callable[[Array, Array, str], Array]  # between the rows of two arrays, by the metric of that name


def summed_differences(a: Array, b: Array, metric: str) -> Array:
    """The sqeuclidean or cityblock distance from each row of `a` to each of `b`."""
    size = np.square if metric == "sqeuclidean" else np.abs
    total = np.zeros((len(a), len(b)))
    for x, z in zip(a.T, b.T, strict=True):
        total += size(x[:, None] - z)
    return total


def evaluate(steps: Steps, a: Array, b: Array, distances: Distances = summed_differences) -> Array:
    """The result for each row x of `a` and z of `b`. It has an axis of length 1 for a point that it does not use."""
    stack: list[Array] = []
    for name, p, q in steps:
        if name in ARITHMETIC:
            count = ARITHMETIC[name].nin
            stack[-count:] = [ARITHMETIC[name](*stack[-count:])]
        elif name == "power":
            stack[-1] = integer_power(stack[-1], int(p))
        elif name == "number":
            stack.append(np.array(p))
        elif name in ("x", "z"):
            stack.append(a[:, int(p), None] if name == "x" else b[None, :, int(p)])
        elif name == "dot":
            stack.append((p * a) @ b.T)
        else:  # the length of px + qz is the distance from px to −qz
            stack.append(distances(p * (a if p else a[:1]), -q * (b if q else b[:1]), name))
    return stack[0]


def integer_power(base: Array, exponent: int) -> Array:
    """baseᵉ for e ≥ 1, by repeated squaring: many times faster than `**`, which calls pow() for each element."""
    out = base
    for bit in bin(exponent)[3:]:
        out = out * out
        if bit == "1":
            out *= base
    return out
