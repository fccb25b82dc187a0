"""Weighted sums of radial kernels on a grid, for several outputs at once: arrays of shape (outputs, ys, xs).

`coef` has a column for each output. With several classes, most of its entries are 0.
"""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.kernels.fast.accelerator import PRODUCT_COST

Matrix = Callable[[Array, Array], Array]  # a kernel's values for two arrays of points


def count_terms(coef: Array) -> int:
    return int(np.count_nonzero(coef != 0))  # booleans are counted much sooner than floats


def factors_cost(columns: int, rows: int, terms: int, outputs: int) -> float:
    """Of `by_factors`, for so many coefficients that are not 0."""
    return terms * (columns * rows * PRODUCT_COST + columns + rows) + 25_000 * outputs


def by_factors(
    kernels: Sequence[Matrix], xs: Array, ys: Array, centres: Array, coef: Array, few_calls: bool = False
) -> Array:
    """For the product of these kernels. Each is a factor for x times a factor for y, so a sum is a matrix product.

    `few_calls` is for a kernel that must prepare the nodes at every call. It then gets the centres in larger batches.
    """
    out = np.empty((coef.shape[1], len(ys), len(xs)))
    small = len(out) == 1 and out.size < 1e5  # then the factors are kept small enough for the cache
    step = 1 + 130_000 // (len(xs) + len(ys) + 1) if small and not few_calls else 1_200
    for i in range(0, max(1, len(centres)), step):
        along_x, along_y = (
            reduce(operator.imul, (kernel(at, nodes) for kernel in kernels))
            for at, nodes in ((centres[i : i + step, :1], xs[:, None]), (centres[i : i + step, 1:], ys[:, None]))
        )
        for layer, (up, across) in zip(out, _factors(along_y, along_x, coef[i : i + step]), strict=True):
            if out.size > 1e6 or i:
                checkpoint()
            if i:
                layer += up.T @ across
            else:
                np.matmul(up.T, across, out=layer)
    return out


def _factors(along_y: Array, along_x: Array, coef: Array) -> Iterator[tuple[Array, Array]]:
    """For each output, the rows of the centres that it uses, with the first weighted."""
    if coef.shape[1] == 1:
        along_y *= coef
        yield along_y, along_x
        return
    outputs, rows = np.ascontiguousarray((coef != 0).T).nonzero()
    weights, starts = coef[rows, outputs, None], np.searchsorted(outputs, np.arange(coef.shape[1] + 1))
    for start, stop in pairwise(starts.tolist()):
        weighted = along_y.take(rows[start:stop], axis=0)
        weighted *= weights[start:stop]
        yield weighted, along_x.take(rows[start:stop], axis=0)


def ascending(*axes: Array) -> bool:
    return all(len(axis) and (axis[1:] >= axis[:-1]).all() for axis in axes)


def by_sweeps(gamma: float, xs: Array, ys: Array, centres: Array, coef: Array) -> Array:
    """For the Laplacian kernel and ascending axes.

    All the terms whose centres lie behind a node fade by the same factor on the way to the next node. So their sum is
    carried from node to node, in each of the four directions, and a centre is handled only where it is passed.
    """
    out = np.zeros((coef.shape[1], len(ys), len(xs)))
    order = np.argsort(centres[:, 1], kind="stable")
    (across, up), coef = for_loops(centres[order].T), for_loops(coef[order].T)
    x, y, columns = _axis(gamma, xs), _axis(gamma, ys), np.searchsorted(xs, across)
    step = 1 + 2_000_000 // out[0].size
    for i in range(0, len(out), step):
        checkpoint()
        _sweep(gamma, x, y, across, up, columns, coef[i : i + step], out[i : i + step])
    return out


@jit.record
class SweptAxis(NamedTuple):
    nodes: jit.Floats
    factors: jit.Floats  # by which a term fades from the node before to each node; 0 at both ends
    errors: jit.Floats  # of rounding those factors, which would pile up


def _axis(gamma: float, nodes: Array) -> SweptAxis:
    factors, errors = np.zeros((2, len(nodes) + 1))
    with np.errstate(all="ignore"):
        exponent = -gamma * np.diff(nodes)
        factors[1:-1] = factor = np.exp(exponent)
    errors[1:-1] = np.where(factor > 0.5, np.expm1(exponent) - (factor - 1), 0.0)
    return SweptAxis(for_loops(nodes), factors, errors)


@jit.loop("f8, SweptAxis, SweptAxis, f8[::1], f8[::1], i8[::1], f8[:, ::1], f8[:, :, ::1]")
def _sweep(
    gamma: float, x: SweptAxis, y: SweptAxis, across: Array, up: Array, columns: Array, coef: Array, out: Array
) -> None:
    xs, ys, width = x.nodes, y.nodes, len(x.nodes)
    carried = np.empty(2 * width)  # what each node of a row sends to the right, and then to the left
    for sweep in range(2 * len(out)):
        output, downward, passed = sweep // 2, sweep % 2, 0
        carried[:] = 0.0
        for turn in range(len(ys)):
            row = len(ys) - 1 - turn if downward else turn
            factor, error = y.factors[row + downward], y.errors[row + downward]
            for j in range(len(carried)):
                carried[j] = _faded(carried[j], factor, error, 0.0)
            while passed < len(up):
                i = len(up) - 1 - passed if downward else passed
                if (up[i] <= ys[row]) == downward:
                    break
                passed += 1
                weight, j, rise = coef[output, i], columns[i], abs(up[i] - ys[row])
                if weight != 0 and j < width:
                    carried[j] += weight * math.exp(-gamma * (rise + (xs[j] - across[i])))
                if weight != 0 and j > 0:
                    carried[width + j - 1] += weight * math.exp(-gamma * (rise + (across[i] - xs[j - 1])))
            _sweep_row(carried[:width], carried[width:], x.factors, x.errors, out[output, row])


@jit.helper
def _faded(value: float, factor: float, error: float, added: float) -> float:
    return value * factor + (value * error + added)


@jit.helper
def _sweep_row(rightward: Array, leftward: Array, factors: Array, errors: Array, out: Array) -> None:
    from_left = from_right = 0.0
    for j in range(len(out)):
        k = np.uint64(len(out) - 1 - j)
        from_left = _faded(from_left, factors[j], errors[j], rightward[j])
        from_right = _faded(from_right, factors[len(out) - j], errors[len(out) - j], leftward[k])
        out[j] += from_left
        out[k] += from_right


def for_loops(values: Array) -> Array:
    """As the compiled loops take them."""
    return np.require(values, float, ["C", "W"])
