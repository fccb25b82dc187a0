"""A row of a common kernel's values, for compiled loops: the kernels' own, and the solver's where it needs few rows."""

import math
from typing import Annotated, NamedTuple

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.exponential import fading
from kernel_explorer.vectors import add


@jit.record
class RowFormula(NamedTuple):
    """(γ x·z + coef0)^degree if there is a degree. Otherwise a kernel of the distance, as in `radial_row`."""

    gamma: Annotated[float, "f8"]
    coef0: Annotated[float, "f8"] = 0.0
    degree: jit.Count = 0
    power: jit.Count = 2
    order: jit.Count = 0


HIGHEST_DEGREE = 4
DOT_PRODUCT = RowFormula(1.0, degree=1)


@jit.helper
def formula_row(formula: RowFormula, point: Array, columns: Array, out: Array) -> None:
    """k(point, ·) at the points that are the columns."""
    if not formula.degree:
        radial_row(point, columns, 0, formula.gamma, formula.power, formula.order, out)
        return
    out[:] = 0.0
    for axis in range(len(point)):
        add(out, point[axis], columns[axis])
    gamma, coef0, degree = formula.gamma, formula.coef0, formula.degree
    for j in range(len(out)):
        base = gamma * out[j] + coef0
        out[j] = base * (base if degree > 1 else 1.0) * (base if degree > 2 else 1.0) * (base if degree > 3 else 1.0)


@jit.helper
def radial_row(point: Array, columns: Array, first: int, gamma: float, power: int, order: int, out: Array) -> None:
    """From column `first` on: exp(−γ Σ |xᵢ − zᵢ|^power) if `order` is 0, or else the Matérn kernel of order 2ν."""
    distances_from(point, columns, first, power, out)
    if order:
        matern(out, gamma, order)
        return
    for j in range(len(out)):
        out[j] = fading(-gamma * out[j])


@jit.helper
def distances_from(point: Array, columns: Array, first: int, power: int, out: Array) -> None:
    if len(point) == 2:  # the plane, in one pass
        x, y, xs, ys = point[0], point[1], columns[0, first:], columns[1, first:]
        for j in range(len(out)):
            across, up = xs[j] - x, ys[j] - y
            out[j] = across * across + up * up if power == 2 else abs(across) + abs(up)
        return
    out[:] = 0.0
    fours = len(point) // 4 * 4 if power == 2 else 0
    for axis in range(0, fours, 4):
        a, b, c, d = point[axis], point[axis + 1], point[axis + 2], point[axis + 3]
        us, vs = columns[axis, first:], columns[axis + 1, first:]
        xs, ys = columns[axis + 2, first:], columns[axis + 3, first:]
        for j in range(len(out)):
            out[j] += ((us[j] - a) ** 2 + (vs[j] - b) ** 2) + ((xs[j] - c) ** 2 + (ys[j] - d) ** 2)
    for axis in range(fours, len(point)):
        here, there = point[axis], columns[axis, first:]
        for j in range(len(out)):
            out[j] += (there[j] - here) ** 2 if power == 2 else abs(there[j] - here)


@jit.helper
def matern(row: Array, gamma: float, order: int) -> None:
    """From squared distances, in place. At s = 800 the kernel has long been 0, and stopping there keeps it finite."""
    rate, square = math.sqrt(2 * order * gamma), 1 / 3 if order == 5 else 0.0
    for j in range(len(row)):
        s = min(rate * math.sqrt(row[j]), 800.0)
        row[j] = (1.0 + s * (1.0 + s * square)) * fading(-s)
