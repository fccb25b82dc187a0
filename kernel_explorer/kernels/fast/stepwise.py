"""Kernel values from a formula's steps, by one compiled loop that takes each step for some hundred pairs at a time.

The values stay in the processor's cache from the first step to the last. With many coordinates, the dot products and
distances come from matrix products, a tile at a time.
"""

import math
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from kernel_explorer import jit, optional_scipy
from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.exponential import exp, tanh
from kernel_explorer.kernels.fast.accelerator import Accelerator
from kernel_explorer.kernels.fast.choice import Route
from kernel_explorer.kernels.fast.distances import distances, scipy_distances
from kernel_explorer.kernels.language.formula import ParsedFormula
from kernel_explorer.kernels.steps import ARITHMETIC, Operation, Steps, evaluate
from kernel_explorer.kernels.tiles import tile_shape
from kernel_explorer.vectors import dot

# What the loop can do: first what adds to the stack, then what joins its top two entries, then what changes the top.
_NAMES = ["number", "x", "z", "table", "dot", "sqeuclidean", "cityblock", "+", "-", "*", "/", "^", "min", "max"]
_NAMES += ["power", "exp", "tanh", "sqrt", "abs", "sign", "log", "sin", "cos", "tan", "asin", "acos", "atan"]
_NUMBER, _X, _Z, _TABLE, _DOT, _SQUARES, _CITYBLOCK, _ADD, _SUBTRACT, _MULTIPLY, _DIVIDE, _RAISE, _MIN, _MAX = range(14)
_POWER, _EXP, _TANH, _SQRT, _ABS, _SIGN, _LOG, _SIN, _COS, _TAN, _ASIN, _ACOS, _ATAN = range(14, 27)

_MOST_AXES = {"dot": 4, "sqeuclidean": 12, "cityblock": 64}  # that the loop itself sums; more need a table
_COSTS = {"/": 0.4, "sqrt": 0.6, "exp": 1.3, "tanh": 1.5, "dot": 0.25, "sqeuclidean": 0.3, "cityblock": 0.3}
_COSTS |= dict.fromkeys(("^", *_NAMES[_LOG:]), 10.0)
_WIDTH = 480  # pairs at a time


@jit.record
class StackCode(NamedTuple):
    """What the loop follows, with an entry for each step."""

    actions: jit.Integers  # places in _NAMES
    starts: jit.Integers  # the first operand, or the table
    stops: jit.Integers  # the end of the operands
    numbers: jit.Floats
    depth: jit.Count  # of the stack


class Stepwise(Accelerator):
    """For a kernel that can give its formula as steps."""

    steps: Steps

    def matrix_routes(self, a: Array, b: Array) -> Iterator[Route]:
        yield Route("loop", self._loop_cost(a, b), partial(run, self.steps, a, b), compiled=True)

    def sum_routes(self, a: Array, b: Array, coef: Array) -> Iterator[Route]:
        def by_loop() -> Array:
            return run(self.steps, a, b, coef.astype(float).ravel()).reshape(len(a), *coef.shape[1:])

        if coef.size == len(b) > 0:
            yield Route("loop", self._loop_cost(a, b), by_loop, compiled=True)

    def formula_cost(self, a: Array, b: Array) -> float:
        return 8_000 + len(a) * len(b) * (self.value_cost + 12)

    def matrix_cost(self, a: Array, b: Array) -> float:
        return min(self._loop_cost(a, b), self.formula_cost(a, b))

    def _loop_cost(self, a: Array, b: Array) -> float:
        return 20_000 + len(a) * len(b) * self.value_cost

    @property
    def value_cost(self) -> float:
        return cost(self.steps)


class FastTyped(Stepwise):
    """For a formula that the user typed. In NumPy, each distance in it takes a pass for each coordinate."""

    def __init__(self, formula: ParsedFormula) -> None:
        self.formula, self.steps = formula, formula.steps
        self.distances = sum(step.name in ("sqeuclidean", "cityblock") for step in self.steps)

    def matrix_routes(self, a: Array, b: Array) -> Iterator[Route]:
        self.formula.require(a.shape[1])
        yield from super().matrix_routes(a, b)
        if self.distances and a.shape[1] > 2:  # in the plane, importing SciPy would only delay the first picture
            cost = 20_000 + super().formula_cost(a, b) + 0.4 * self.distances * a.size * len(b)
            yield Route("scipy", cost, partial(self.formula, a, b, scipy_distances), prepare=optional_scipy.available)

    def sum_routes(self, a: Array, b: Array, coef: Array) -> Iterator[Route]:
        self.formula.require(a.shape[1])
        return super().sum_routes(a, b, coef)

    def formula_cost(self, a: Array, b: Array) -> float:
        return super().formula_cost(a, b) + self.distances * a.shape[1] * (3_000 + 2 * len(a) * len(b))


def run(steps: Steps, a: Array, b: Array, coef: Array | None = None) -> Array:
    """The matrix of the steps' results, or its product with `coef` as one column."""
    dimension = a.shape[1]
    if dimension != b.shape[1]:
        raise ValueError(f"Points of {dimension} and of {b.shape[1]} coordinates cannot be compared.")
    a, b = np.asarray(a, float), np.asarray(b, float)
    code, operands, tabled = _translated(steps, dimension)
    out = np.empty((len(a), len(b))) if coef is None else np.zeros((len(a), 1))
    if tabled or dimension > _MOST_AXES["sqeuclidean"]:
        height, width = tile_shape(len(a), len(b), 250_000 // (1 + len(tabled) // 4))
        height, width = (min(side, 1 + 4_000_000 // dimension) for side in (height, width))
    else:
        height, width = 1 + int(8e6 / (cost(steps) * dimension * len(b) + 1)), max(1, len(b))
    memory = np.empty(len(tabled) * height * width)
    with np.errstate(all="ignore"):
        for j, i in product(range(0, len(b), width), range(0, len(a), height)):
            if i or j or coef is not None:
                checkpoint()
            u, v = a[i : i + height], b[j : j + width]
            tables = memory[: len(tabled) * len(u) * len(v)].reshape(len(tabled), len(u), len(v))
            for step, table in zip(tabled, tables, strict=True):
                _tabulate(step, u, v, table)
            if not i:
                columns = _stacked([_of_z(step, v) for step in operands], len(v))
            rows = _stacked([_of_x(step, u) for step in operands], len(u))
            weights = np.empty(0) if coef is None else coef[j : j + width]
            _run(code, rows, columns, tables, weights, out[i : i + height], j)
    return out


@lru_cache(maxsize=64)
def cost(steps: Steps) -> float:
    """Roughly the nanoseconds for one pair of points in the plane."""
    return 0.2 + sum(_COSTS.get(step.name, 0.1) for step in steps)


@lru_cache(maxsize=64)
def _translated(steps: Steps, dimension: int) -> tuple[StackCode, Steps, Steps]:
    """The loop's code, the steps that need operands, and the steps that need a table."""
    lines, places, tabled = [], dict[Operation, tuple[int, int]](), dict[Operation, int]()
    used = depth = deepest = 0
    for step in steps:
        depth += 1 - _arguments(step)
        deepest = max(deepest, depth)
        if step.name in ARITHMETIC or step.name in ("number", "power"):
            lines.append((_NAMES.index(step.name), 0, 0))
            continue
        name = _side(step) or step.name
        if dimension > _MOST_AXES.get(name, dimension):
            lines.append((_TABLE, tabled.setdefault(step, len(tabled)), 0))
            continue
        if step not in places:
            count = 1 if _side(step) else dimension
            places[step] = used, used + count
            used += count
        lines.append((_NAMES.index(name), *places[step]))
    actions, starts, stops = np.array(lines, np.int64).T.copy()
    numbers = np.array([step.p for step in steps], float)
    return StackCode(actions, starts, stops, numbers, deepest), tuple(places), tuple(tabled)


def _arguments(step: Operation) -> int:
    """How many entries it takes off the stack."""
    if step.name in ARITHMETIC:
        return ARITHMETIC[step.name].nin
    return 1 if step.name == "power" else 0


def _side(step: Operation) -> str:
    """x or z, if the value depends on that point alone."""
    if step.name in ("x", "z"):
        return step.name
    return "" if step.name == "dot" or (step.p and step.q) else "x" if step.p else "z"


def _of_x(step: Operation, a: Array) -> Array:
    if side := _side(step):
        return evaluate((step,), a, np.zeros_like(a[:1])).T if side == "x" else np.zeros((1, len(a)))
    return step.p * a.T


def _of_z(step: Operation, b: Array) -> Array:
    if side := _side(step):
        alone = evaluate((step,), np.zeros_like(b[:1]), b) if side == "z" else 0.0
        return np.broadcast_to(alone, (1, len(b)))
    return b.T if step.name == "dot" else -step.q * b.T


def _stacked(operands: list[Array], count: int) -> Array:
    out = np.empty((sum(map(len, operands)), count))
    return np.concatenate(operands, out=out) if operands else out


def _tabulate(step: Operation, a: Array, b: Array, out: Array) -> None:
    name, p, q = step
    if name != "dot":
        distances(a if p == 1 else p * a, b if q == -1 else -q * b, 1 if name == "cityblock" else 2, out)
    elif len(a) <= len(b):
        np.matmul(p * a, b.T, out=out)
    else:
        np.matmul(a, p * b.T, out=out)


@jit.helper
def _add_axis(what: int, x: float, zs: Array, first: bool, top: Array) -> None:
    if what == _DOT:
        for j in range(len(top)):
            top[j] = x * zs[j] + (0.0 if first else top[j])
    else:
        for j in range(len(top)):
            gap = abs(x - zs[j])
            top[j] = gap * (gap if what == _SQUARES else 1.0) + (0.0 if first else top[j])


@jit.helper
def _join(what: int, left: Array, right: Array) -> None:
    if what <= _SUBTRACT:
        sign = 1.0 if what == _ADD else -1.0
        for j in range(len(left)):
            left[j] += sign * right[j]
    elif what == _MULTIPLY:
        for j in range(len(left)):
            left[j] *= right[j]
    elif what == _DIVIDE:
        for j in range(len(left)):
            left[j] /= right[j]
    elif what == _RAISE:
        for j in range(len(left)):
            left[j] = left[j] ** right[j]
    else:
        for j in range(len(left)):
            u, v = left[j], right[j]
            left[j] = u if (u != u) | (u < v if what == _MIN else u > v) else v


@jit.helper
def _change(what: int, top: Array) -> None:
    if what == _EXP:
        for j in range(len(top)):
            top[j] = exp(top[j])
    elif what == _TANH:
        for j in range(len(top)):
            top[j] = tanh(top[j])
    elif what == _SQRT:
        for j in range(len(top)):
            top[j] = math.sqrt(top[j])
    elif what == _ABS:
        for j in range(len(top)):
            top[j] = abs(top[j])
    else:
        for j in range(len(top)):
            top[j] = _rare(what, top[j])


@jit.helper
def _rare(what: int, t: float) -> float:
    if what == _SIGN:
        return 1.0 if t > 0 else -1.0 if t < 0 else abs(t)
    if what <= _COS:
        return math.log(t) if what == _LOG else math.sin(t) if what == _SIN else math.cos(t)
    if what <= _ASIN:
        return math.tan(t) if what == _TAN else math.asin(t)
    return math.acos(t) if what == _ACOS else math.atan(t)


@jit.helper
def _raise(exponent: int, top: Array, base: Array) -> None:
    _copy(top, base)
    bit = 1
    while 2 * bit <= exponent:
        bit *= 2
    while bit > 1:
        bit //= 2
        odd = exponent & bit != 0
        for j in range(len(top)):
            top[j] = top[j] * top[j] * (base[j] if odd else 1.0)


@jit.helper
def _copy(source: Array, out: Array) -> None:
    for j in range(len(out)):
        out[j] = source[j]


@jit.loop("StackCode, f8[:, ::1], f8[:, ::1], f8[:, :, ::1], f8[::1], f8[:, ::1], i8")
def _run(code: StackCode, xs: Array, columns: Array, tables: Array, coef: Array, out: Array, left: int) -> None:
    """Writes the results to `out` from column `left` on or, given `coef`, adds their weighted sums to its column 0."""
    actions, starts, stops, numbers, depth = code
    stack = np.empty((depth + 1, _WIDTH))
    for first in range(0, columns.shape[1], _WIDTH):
        count = min(_WIDTH, columns.shape[1] - first)
        for i in range(len(out)):
            size = 0
            for line in range(len(actions)):
                what, start, stop = actions[line], starts[line], stops[line]
                size += 1 if what < _ADD else -1 if what < _POWER else 0
                top, above = stack[size - 1, :count], stack[size, :count]
                if what <= _X:
                    top[:] = numbers[line] if what == _NUMBER else xs[start, i]
                elif what <= _TABLE:
                    _copy(columns[start, first:] if what == _Z else tables[start, i, first:], top)
                elif what < _ADD:
                    for axis in range(start, stop):
                        _add_axis(what, xs[axis, i], columns[axis, first:], axis == start, top)
                elif what < _POWER:
                    _join(what, top, above)
                elif what == _POWER:
                    _raise(int(numbers[line]), top, above)
                else:
                    _change(what, top)
            if len(coef):
                out[i, 0] += dot(stack[0, :count], coef[first:])
            else:
                _copy(stack[0], out[i, left + first : left + first + count])
