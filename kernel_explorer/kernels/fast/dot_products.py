"""The routes of kernels of the dot product: linear, polynomial and sigmoid."""

from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.errors import MAX_EXPLICIT
from kernel_explorer.formula_rows import HIGHEST_DEGREE, RowFormula
from kernel_explorer.kernels.fast.accelerator import PRODUCT_COST, Accelerator, terms_cost
from kernel_explorer.kernels.fast.choice import Route
from kernel_explorer.kernels.fast.stepwise import Stepwise, run
from kernel_explorer.kernels.monomials import monomial_count
from kernel_explorer.kernels.series import Series
from kernel_explorer.kernels.steps import Operation, Steps

_MONOMIALS_COST = 1.5  # of one node of a polynomial's grid
_QUOTIENT_COST = 0.42  # of one term at one node of a sigmoid's grid
_LARGEST = 300.0  # u or v whose exponential leaves room for a weight
_CENTRES = 256  # at a time


class FastSeries(Accelerator):
    """For a kernel that may be a polynomial in x·z. A sum of those is a polynomial in the coordinates."""

    series: Series | None

    @property
    def factors_on_grid(self) -> bool:
        return self.series is not None and monomial_count(2, self.series.degrees) <= MAX_EXPLICIT

    def grid_routes(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Iterator[Route]:
        if self.series is not None and self.factors_on_grid:
            cost = _MONOMIALS_COST * coef.shape[1] * len(xs) * len(ys)
            yield Route("monomials", cost, partial(_by_monomials, self.series, xs, ys, centres, coef))

    def node_cost(self, centres: Array, coef: Array) -> float:
        return _MONOMIALS_COST * coef.shape[1] if self.factors_on_grid else terms_cost(self.value_cost, coef)


def _by_monomials(series: Series, xs: Array, ys: Array, centres: Array, coef: Array) -> Array:
    terms = series.terms(2)
    with np.errstate(all="ignore"):
        return terms.grid(xs, ys, coef.T @ terms(centres))


class FastLinear(FastSeries):
    value_cost = 0.4

    def __init__(self, series: Series) -> None:
        self.series = series

    def sum_routes(self, a: Array, b: Array, coef: Array) -> Iterator[Route]:
        def by_weights() -> Array:
            with np.errstate(all="ignore"):
                return a @ (b.T @ np.asarray(coef, float))

        outputs = coef.size / max(1, len(b))
        yield Route("weights", PRODUCT_COST * outputs * (a.size + b.size), by_weights)

    def formula_cost(self, a: Array, b: Array) -> float:
        return 0.3 * (a.size + b.size) + len(b) * (0.3 * len(a) + PRODUCT_COST * a.size)


class FastPolynomial(FastSeries, Stepwise):
    def __init__(self, gamma: float, coef0: float, degree: int, series: Series | None) -> None:
        self.steps, self.series = _power_of_dot(gamma, coef0, degree), series
        self._formula = RowFormula(float(gamma), float(coef0), int(degree))

    @property
    def row_formula(self) -> RowFormula | None:
        return self._formula if self._formula.degree <= HIGHEST_DEGREE else None


class FastSigmoid(Stepwise):
    def __init__(self, gamma: float, coef0: float) -> None:
        self.gamma, self.coef0, self.steps = gamma, coef0, _function_of_dot("tanh", gamma, coef0)

    def grid_routes(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Iterator[Route]:
        x, y, u, v, weight = (float(np.abs(each).max(initial=0)) for each in (xs, ys, *centres.T, coef))
        largest = self.gamma * max(x * u, y * v) + abs(self.coef0)
        if largest < _LARGEST and weight < 1e30:
            cost = 40_000 + _QUOTIENT_COST * np.count_nonzero(coef) * len(xs) * len(ys)
            run = partial(self._by_quotients, xs, ys, centres, coef, small=largest < 1)
            yield Route("quotients", cost, run, compiled=True)

    def node_cost(self, centres: Array, coef: Array) -> float:
        size, by_terms = float(np.abs(centres).max(initial=0)), terms_cost(self.value_cost, coef)
        if 1.25 * self.gamma * size * size < _LARGEST:
            return min(_QUOTIENT_COST * np.count_nonzero(coef), by_terms)
        return by_terms

    def _by_quotients(self, xs: Array, ys: Array, centres: Array, coef: Array, small: bool) -> Array:
        """The kernel is tanh(u + v), where u depends only on a node's column and v only on its row.

        That is (p − q) / (p + q) with p = e²ᵘ and q = e⁻²ᵛ. Where u and v are small, (s + t) / (1 + st) with
        s = tanh u and t = tanh v keeps more digits.
        """
        gamma, coef0 = self.gamma, self.coef0
        if small:
            of_x, of_y = _function_of_dot("tanh", gamma, coef0), _function_of_dot("tanh", gamma, 0.0)
        else:
            of_x, of_y = _function_of_dot("exp", 2 * gamma, 2 * coef0), _function_of_dot("exp", -2 * gamma, 0.0)
        out = np.zeros((coef.shape[1], len(ys), len(xs)))
        height = 1 + 50_000 // (1 + len(xs) * len(out))  # rows between two checkpoints
        for i in range(0, len(centres), 4 * _CENTRES):
            some, weights = centres[i : i + 4 * _CENTRES], np.array(coef[i : i + 4 * _CENTRES].T, float, order="C")
            across, up = run(of_x, xs[:, None], some[:, :1]), run(of_y, ys[:, None], some[:, 1:])
            for row in range(0, len(ys), height):
                checkpoint()
                _add_terms(across, up[row : row + height], weights, small, row, out)
        return out


@lru_cache(maxsize=16)
def _power_of_dot(gamma: float, coef0: float, degree: int) -> Steps:
    return Operation("dot", gamma), Operation("number", coef0), Operation("+"), Operation("power", degree)


@lru_cache(maxsize=16)
def _function_of_dot(function: str, gamma: float, coef0: float) -> Steps:
    if coef0:
        return Operation("dot", gamma), Operation("number", coef0), Operation("+"), Operation(function)
    return Operation("dot", gamma), Operation(function)


@jit.reduction
def _sum(across: Array, up: Array, coef: Array, small: bool) -> float:
    total = 0.0
    for i in range(len(coef)):
        p, q = across[i], up[i]
        total += coef[i] * ((p + q if small else p - q) / (1 + p * q if small else p + q))
    return total


@jit.helper
def _add_output(across: Array, up: Array, coef: Array, small: bool, chosen: Array, spare: Array, out: Array) -> None:
    """Gathers the terms that this output uses, a batch at a time, and sums them at every node."""
    count = 0
    for i in range(len(coef)):
        chosen[count] = i
        count += coef[i] != 0
        if count == _CENTRES or (count and i == len(coef) - 1):
            for row in range(len(spare)):
                source = coef if row == 0 else up[row - 1] if row <= len(up) else across[row - 1 - len(up)]
                for j in range(count):
                    spare[row, j] = source[chosen[j]]
            for row in range(len(up)):
                for j in range(len(across)):
                    out[row, j] += _sum(spare[1 + len(up) + j], spare[1 + row], spare[0, :count], small)
            count = 0


@jit.loop("f8[:, ::1], f8[:, ::1], f8[:, ::1], b1, i8, f8[:, :, ::1]")
def _add_terms(across: Array, up: Array, coef: Array, small: bool, bottom: int, out: Array) -> None:
    chosen, spare = np.empty(_CENTRES, np.int64), np.empty((1 + len(up) + len(across), _CENTRES))
    for output in range(len(out)):
        _add_output(across, up, coef[output], small, chosen, spare, out[output, bottom:])
