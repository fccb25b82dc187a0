"""Block pivoting, for points in the plane with hundreds of free variables.

Each step solves for the free variables as if they had no bounds. Those that land outside their bounds then leave the
free set, and violators of the optimality conditions enter it. If all did so at once, neighbours would each correct
the same error, and the steps would go in circles. So each neighbourhood makes only the changes that the active-set
method would make there: its worst violator enters, and the variable that met its bound first leaves. One
factorisation thus does the work of up to hundreds of pivots.

Nothing guarantees that this ends. If the changes stop becoming fewer, variables may only leave, until x is feasible.
"""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.solvers.fast.band import BandMatrix, BandRows, add_row
from kernel_explorer.solvers.fast.band_cholesky import BandCholesky, backward, forward
from kernel_explorer.solvers.program import QuadraticProgram
from kernel_explorer.vectors import add, dot, ranked

_PATIENCE = 16  # steps without progress, when few changes are left
_LEAVING = 0.7  # of a neighbourhood's area. More may leave than enter, or the free set would grow without end.
_STOPPED = 1.5  # of that area: where a variable that meets its bound holds the others back
_PLACES = 2**20 - 1  # more than a program has variables


@jit.record
class BandVariables(NamedTuple):
    """For each variable, in the band's order."""

    points: jit.Integers
    signs: jit.Floats
    targets: jit.Floats
    lower: jit.Floats
    upper: jit.Floats
    groups: jit.Integers


@jit.record
class ExchangeState(NamedTuple):
    x: jit.Floats
    inside: jit.Floats  # a feasible x that trails it
    free: jit.Flags
    f: jit.Floats  # Kβ
    fixed_part: jit.Floats  # the part of Kβ that comes from `fixed`
    fixed: jit.Floats  # x, where it is not free


def exchange(
    band: BandMatrix, p: QuadraticProgram, start: Array, tolerance: float
) -> Generator[None, None, Array | None]:
    """A better feasible x, or None. As a rule it violates no condition by more than the tolerance."""
    order = (band.order[:, None] + np.arange(0, len(start), p.points)).ravel()
    points = np.arange(len(start)) // (len(start) // p.points)
    signs = np.ones(len(start)) if p.signs is None else p.signs[order % p.points].astype(float)
    inside, targets, lower, upper = start[order], p.targets[order], p.lower[order], p.upper[order]
    free = (inside > lower) & (inside < upper)
    if np.count_nonzero(free) > band.capacity:
        return None
    x = inside * ~free
    f = band.product(np.bincount(points, signs * x))
    variables = BandVariables(points, signs, targets, lower, upper, p.groups[order])
    state = ExchangeState(x, inside, free, f, f.copy(), x.copy())
    factor, totals, levels = BandCholesky(band), np.array(p.totals, dtype=float), np.zeros(2)
    changes, fewest, waited = 1, np.inf, 0
    while changes:
        basis = np.flatnonzero(free)
        if len(basis) > band.capacity:
            return None
        band.hold(points[basis])
        yield from factor.factorise(points[basis])
        if not _solve(band.arrays(), factor.L, factor.firsts, variables, state, basis, totals, levels):
            return None
        places = band.along, band.across, band.radius_squared
        changes = _change_roles(band.arrays(), *places, variables, state, levels, tolerance)
        fewest, waited = (changes, 0) if changes < fewest else (fewest, waited + 1)
        if waited > _PATIENCE + fewest / 2:
            tolerance = np.inf
        yield
    _solve(band.arrays(), factor.L, factor.firsts, variables, state, basis, totals, levels)  # for the last digits
    if tolerance == np.inf:
        before = p.beta(start)[band.order]
        if not x @ (targets - signs * f[points] / 2) > p.objective(start, float(before @ band.product(before))):
            return None
    found = np.empty(len(x))
    found[order] = np.clip(x, lower, upper)
    return found


@jit.loop("BandRows, f8[:, ::1], i8[::1], BandVariables, ExchangeState, i8[::1], f8[::1], f8[::1]")
def _solve(
    band: BandRows,
    L: Array,
    firsts: Array,
    variables: BandVariables,
    state: ExchangeState,
    basis: Array,
    totals: Array,
    levels: Array,
) -> bool:
    """Put the basis on the margin, keeping the totals, and set their multipliers. Fails if a group is not in it."""
    points, signs, targets, _, _, groups = variables
    x, _, _, f, fixed_part, fixed = state
    sides = np.zeros((3, len(basis)))
    step = sides[2]
    for i in range(len(basis)):
        v = basis[i]
        step[i], sides[groups[v], i] = signs[v] * targets[v] - f[points[v]], signs[v]
    forward(L, firsts, step)
    for group in range(len(totals)):
        forward(L, firsts, sides[group])
        excess = -totals[group]
        for v in range(len(x)):
            excess += x[v] if groups[v] == group else 0.0
        levels[group] = excess + dot(sides[group], step)
    if len(totals):
        a, b, c = dot(sides[0], sides[0]), dot(sides[0], sides[1]), dot(sides[1], sides[1])
        if len(totals) == 2:
            levels[1] = (levels[1] - b / a * levels[0]) / (c - b / a * b)
        levels[0] = (levels[0] - b * levels[1]) / a
        add(step, -levels[0], sides[0])
        add(step, -levels[1], sides[1])
    backward(L, firsts, step)
    for i in range(len(basis)):
        v = basis[i]
        x[v] += signs[v] * step[i]
        if fixed[v] != 0:
            add_row(band, points[v], -signs[v] * fixed[v], fixed_part)
            fixed[v] = 0.0
    for i in range(len(f)):  # summed afresh, since a step far out of bounds would leave its rounding error behind
        f[i] = fixed_part[i]
    for v in basis:
        add_row(band, points[v], signs[v] * x[v], f)
    return abs(levels[0]) + abs(levels[1]) + dot(step, step) < np.inf


@jit.helper
def _take_largest(sizes: Array, us: Array, vs: Array, radius_squared: float) -> int:
    """The place of the largest size, or -1 if all are 0. Its own size and its neighbours' become 0."""
    best = 0
    for i in range(len(sizes)):
        best = max(best, ranked(sizes[i], i, _PLACES))
    if best <= _PLACES:
        return -1
    place = best & _PLACES
    u, v = us[place], vs[place]
    for i in range(len(sizes)):
        sizes[i] = sizes[i] if (us[i] - u) ** 2 + (vs[i] - v) ** 2 > radius_squared else 0.0
    return place


@jit.loop("BandRows, f8[::1], f8[::1], f8, BandVariables, ExchangeState, f8[::1], f8")
def _change_roles(
    band: BandRows,
    along: Array,
    across: Array,
    radius_squared: float,
    variables: BandVariables,
    state: ExchangeState,
    levels: Array,
    tolerance: float,
) -> int:
    """Returns the number of changes. `inside` follows x as far as the bounds in each neighbourhood let it."""
    points, signs, targets, lower, upper, groups = variables
    x, inside, free, f, fixed_part, fixed = state
    m = len(x)
    basis, shares, us, vs = np.empty(m, np.int64), np.empty(m), np.empty(m), np.empty(m)
    violators, violations, their_us, their_vs = np.empty(m, np.int64), np.empty(m), np.empty(m), np.empty(m)
    k = count = changes = 0
    for v in range(len(x)):
        point = points[v]
        if free[v]:
            beyond = max(lower[v] - x[v], x[v] - upper[v])
            shares[k] = beyond / abs(x[v] - inside[v]) if beyond > 0 else 0.0  # of the step, that lies out of bounds
            basis[k], us[k], vs[k] = v, along[point], across[point]
            k += 1
        else:
            residual = targets[v] - signs[v] * f[point] - levels[groups[v]]
            violations[count] = residual if x[v] < upper[v] else -residual
            violators[count], their_us[count], their_vs[count] = v, along[point], across[point]
            count += violations[count] > tolerance
    back = np.zeros(k)
    for _ in range(k):
        place = _take_largest(shares[:k], us, vs, _LEAVING * radius_squared)
        if place < 0:
            break
        v, here, there = basis[place], us[place], vs[place]
        end = min(max(x[v], lower[v]), upper[v])
        share = (x[v] - end) / (x[v] - inside[v])
        for i in range(k):
            near = (us[i] - here) ** 2 + (vs[i] - there) ** 2 <= _STOPPED * radius_squared
            back[i] = max(back[i], share if near else 0.0)
        add_row(band, points[v], signs[v] * (end - x[v]), f)
        if end != 0:
            add_row(band, points[v], signs[v] * end, fixed_part)
        x[v], inside[v], fixed[v], free[v] = end, end, end, False
        changes += 1
    for i in range(k):
        v = basis[i]
        inside[v] = min(max(x[v] + back[i] * (inside[v] - x[v]), lower[v]), upper[v])
    for _ in range(count):
        place = _take_largest(violations[:count], their_us, their_vs, radius_squared)
        if place < 0:
            break
        free[violators[place]] = True
        changes += 1
    return changes
