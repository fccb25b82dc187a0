"""Weighted sums of radial kernels on a grid, for several outputs at once: arrays of shape (outputs, ys, xs).

`coef` has a column for each output. With several classes, most of its entries are 0.
"""

import math
import operator
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.kernels.base import PRODUCT_COST, Kernel
from kernel_explorer.kernels.fast.functions import exp
from kernel_explorer.kernels.fast.stepwise import run
from kernel_explorer.kernels.steps import Operation

_FADED = 39.0  # e⁻³⁹ is a twentieth of the rounding error of 1
_PATCH = 32  # nodes of the lattice, along each axis, that a centre is spread over


def by_products(kernels: Sequence[Kernel], xs: Array, ys: Array, centres: Array, coef: Array) -> Array:
    """For the product of these kernels. Each is a factor for x times a factor for y, so a sum is a matrix product."""
    out = np.empty((coef.shape[1], len(ys), len(xs)))
    small = len(out) == 1 and out.size < 1e5  # then the factors are kept small enough for the cache
    step = 1 + 130_000 // (len(xs) + len(ys) + 1) if small else 1_200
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
    xs, ys, (across, up), coef = _own(xs), _own(ys), _own(centres[order].T), _own(coef[order].T)
    fadings, columns = (_fading(gamma, xs), _fading(gamma, ys)), np.searchsorted(xs, across)
    step = 1 + 2_000_000 // out[0].size
    for i in range(0, len(out), step):
        checkpoint()
        _sweep(gamma, xs, ys, *fadings, across, up, columns, coef[i : i + step], out[i : i + step])
    return out


def _fading(gamma: float, nodes: Array) -> Array:
    """The factor from each node's predecessor to it, and that factor's rounding error, which would pile up."""
    out = np.zeros((2, len(nodes) + 1))
    with np.errstate(all="ignore"):
        exponent = -gamma * np.diff(nodes)
        out[0, 1:-1] = factor = np.exp(exponent)
    out[1, 1:-1] = np.where(factor > 0.5, np.expm1(exponent) - (factor - 1), 0.0)
    return out


@jit.loop("f8, f8[::1], f8[::1], f8[:, ::1], f8[:, ::1], f8[::1], f8[::1], i8[::1], f8[:, ::1], f8[:, :, ::1]")
def _sweep(
    gamma: float,
    xs: Array,
    ys: Array,
    fade_x: Array,
    fade_y: Array,
    across: Array,
    up: Array,
    columns: Array,
    coef: Array,
    out: Array,
) -> None:
    width = len(xs)
    carried = np.empty(2 * width)  # what each node of a row sends to the right, and then to the left
    for sweep in range(2 * len(out)):
        output, downward, passed = sweep // 2, sweep % 2, 0
        carried[:] = 0.0
        for turn in range(len(ys)):
            row = len(ys) - 1 - turn if downward else turn
            factor, error = fade_y[0, row + downward], fade_y[1, row + downward]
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
            _sweep_row(carried[:width], carried[width:], fade_x, out[output, row])


@jit.helper
def _faded(value: float, factor: float, error: float, added: float) -> float:
    return value * factor + (value * error + added)


@jit.helper
def _sweep_row(rightward: Array, leftward: Array, fade: Array, out: Array) -> None:
    from_left = from_right = 0.0
    for j in range(len(out)):
        k = np.uint64(len(out) - 1 - j)
        from_left = _faded(from_left, fade[0, j], fade[1, j], rightward[j])
        from_right = _faded(from_right, fade[0, len(out) - j], fade[1, len(out) - j], leftward[k])
        out[j] += from_left
        out[k] += from_right


def by_spreading(gamma: float, xs: Array, ys: Array, centres: Array, coef: Array) -> Array | None:
    """For the RBF kernel and ascending axes, if that is quicker than `by_products`. It drops what has faded away.

    A narrow bump is added only to the nodes near it. A wider one is a bump of 3γ, blurred by one of 1.5γ. So the
    narrower bumps are summed on a coarse lattice, and two matrix products blur them all at once.
    """
    outputs, terms, size = coef.shape[1], np.count_nonzero(coef != 0), len(xs) * len(ys)
    reach = math.sqrt(_FADED / gamma)
    wide, high = (len(on) * min(1.0, 2 * reach / max(on[-1] - on[0], reach)) for on in (xs, ys))
    in_place = terms * high * (6 + wide / 5)
    products = terms * (size * PRODUCT_COST + len(xs) + len(ys)) + 25_000 * outputs
    fraction, exponent = math.frexp(0.2418 / math.sqrt(gamma))  # the blur's sum then errs by 1e-16 of its integral
    step = math.ldexp(math.floor(64 * fraction), exponent - 6)  # six bits keep its multiples exact
    x, y = (_lattice(on, at, step) for on, at in zip((xs, ys), centres.T, strict=True))
    blurred = math.inf
    if x and y:
        blurred = terms * _PATCH * 12 + outputs * len(y) * len(xs) * (len(x) + len(ys)) * PRODUCT_COST
    if products <= min(in_place, blurred):
        return None
    if in_place <= blurred:
        return _bumps(gamma, reach, xs, ys, centres, coef)
    checkpoint()
    across, up = step * np.arange(x.start, x.stop), step * np.arange(y.start, y.stop)
    coarse = _bumps(3 * gamma, _PATCH / 2 * step, across, up, centres, coef)
    blur = Operation("number", -1.5 * gamma), Operation("sqeuclidean", 1.0, -1.0), Operation("*"), Operation("exp")
    to_xs, to_ys = run(blur, across[:, None], xs[:, None]), run(blur, ys[:, None], up[:, None])
    to_ys *= 4.5 * gamma * step * step / math.pi
    return to_ys @ (coarse.reshape(-1, len(x)) @ to_xs).reshape(outputs, len(y), len(xs))


def _lattice(nodes: Array, centres: Array, step: float) -> range:
    """The multiples of the step that are near both the centres and the nodes. Empty if they are too many or too far."""
    low = max(float(centres.min()) / step - _PATCH / 2, float(nodes[0]) / step - 22)
    high = min(float(centres.max()) / step + _PATCH / 2, float(nodes[-1]) / step + 22)
    return range(math.floor(low), math.ceil(high) + 1) if -1e13 < low < high < min(1e13, low + 1_000) else range(0)


def _bumps(gamma: float, reach: float, xs: Array, ys: Array, centres: Array, coef: Array) -> Array:
    out = np.zeros((coef.shape[1], len(ys), len(xs)))
    xs, ys, centres, coef = map(_own, (xs, ys, centres, coef))
    for i in range(0, len(centres), 2_000):
        checkpoint()
        _spread(gamma, reach, xs, ys, centres[i : i + 2_000], coef[i : i + 2_000], out)
    return out


def _own(values: Array) -> Array:
    """As the compiled loops take them."""
    return np.require(values, float, ["C", "W"])


@jit.helper
def _count_below(nodes: Array, limit: float) -> int:
    low, count = 0, len(nodes)
    while count > 1:
        half = count // 2
        low += half * (nodes[low + half] < limit)
        count -= half
    return low + (nodes[low] < limit)


@jit.helper
def _bump(gamma: float, reach: float, nodes: Array, centre: float, out: Array) -> tuple[int, int]:
    """Fills `out` with the bump's values at the nodes within reach, and gives the first of those and their number."""
    first = _count_below(nodes, centre - reach)
    near = nodes[first : _count_below(nodes, np.nextafter(centre + reach, np.inf))]
    for j in range(len(near)):
        out[j] = exp(-gamma * (near[j] - centre) * (near[j] - centre))
    return first, len(near)


@jit.helper
def _add_outer(weight: float, up: Array, across: Array, bottom: int, left: int, out: Array) -> None:
    for k in range(len(up)):
        row, factor = out[bottom + k, left:], weight * up[k]
        for j in range(len(across)):
            row[j] += factor * across[j]


@jit.loop("f8, f8, f8[::1], f8[::1], f8[:, ::1], f8[:, ::1], f8[:, :, ::1]")
def _spread(gamma: float, reach: float, xs: Array, ys: Array, centres: Array, coef: Array, out: Array) -> None:
    across, up = np.empty(len(xs)), np.empty(len(ys))
    for i in range(len(centres)):
        left, wide = _bump(gamma, reach, xs, centres[i, 0], across)
        bottom, high = _bump(gamma, reach, ys, centres[i, 1], up)
        for output in range(len(out)):
            if coef[i, output] != 0:
                _add_outer(coef[i, output], up[:high], across[:wide], bottom, left, out[output])
