"""A sum of Laplacian peaks at scattered points of the plane, in time n log n.

For a centre below and to the left of a point, the kernel is exp(γ(x′ + y′))·exp(−γ(x + y)): a factor of the centre
times one of the point. So it is in the other three quadrants. A sweep along x therefore keeps sums of the centres that
it has passed, by their rank in y, in a Fenwick tree. Nothing is left out, and no sum is taken from another.
"""

import math

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.vectors import add_exactly

_MANY_POINTS = 1_000  # for fewer, solvers count on a sum that is taken term by term
_MOST_EXPONENT = 150.0  # along one axis, so that two factors and a coefficient stay far within float64
_MOST_SINGLE = 1e30  # what float32 holds with room to spare


def quadrants_cost(points: int, centres: int) -> float:
    return 40_000 + 160.0 * (points + centres) if points >= _MANY_POINTS else math.inf


def factors_in_range(gamma: float, a: Array, b: Array, coef: Array) -> bool:
    reach, largest = float(np.maximum(np.abs(a).max(initial=0), np.abs(b).max())), float(np.abs(coef).max())
    return gamma * reach < _MOST_EXPONENT and max(gamma, reach) < _MOST_SINGLE and 1e-100 < largest < 1e100


def by_quadrants(gamma: float, a: Array, b: Array, coef: Array) -> Array:
    """For one column of coefficients."""
    upward = np.argsort(b[:, 1])
    places = np.concatenate([b.take(upward, axis=0), a], dtype=float)
    lower = np.searchsorted(places[: len(b), 1], places[len(b) :, 1])
    out, weights = np.zeros(len(a)), coef.ravel().take(upward).astype(float)
    _sweep(gamma, np.ascontiguousarray(places), np.argsort(places[:, 0]), lower, weights, out)
    return out.reshape(len(a), *coef.shape[1:])


@jit.loop("f8, f8[:, ::1], i8[::1], i8[::1], f8[::1], f8[::1]")
def _sweep(gamma: float, places: Array, order: Array, lower: Array, coef: Array, out: Array) -> None:
    """`places` has the centres from the bottom up, and then the points. `lower` counts the centres below each point."""
    count, factors = len(coef), np.empty(places.shape)
    for i in range(len(places)):
        factors[i, 0], factors[i, 1] = _growth(gamma, places[i, 0]), _growth(gamma, places[i, 1])
    for leftward in range(2):
        below, above = np.zeros((2, count + 1)), np.zeros((2, count + 1))
        for turn in range(len(order)):
            i = order[len(order) - 1 - turn] if leftward else order[turn]
            across, up = 1 / factors[i, 0] if leftward else factors[i, 0], factors[i, 1]
            if i < count:
                _insert(below, i + 1, coef[i] * across * up)
                _insert(above, count - i, coef[i] * across / up)
            else:
                rank = lower[i - count]
                out[i - count] += (_sum_up_to(below, rank) / up + _sum_up_to(above, count - rank) * up) / across


@jit.inlined
def _growth(gamma: float, x: float) -> float:
    """exp(γx). Rounding a large γx would cost digits, so its main part is an exact product of two short numbers."""
    short_gamma, short_x = np.float64(np.float32(gamma)), np.float64(np.float32(x))
    rest = short_gamma * (x - short_x) + (gamma - short_gamma) * x
    return math.exp(short_gamma * short_x) * (1 + rest * (1 + rest * (0.5 + rest / 6)))


@jit.inlined
def _insert(tree: Array, rank: int, term: float) -> None:
    """A tree's second row carries Kahan's correction."""
    while rank < tree.shape[1]:
        add_exactly(tree[0], tree[1], rank, term)
        rank += rank & -rank


@jit.inlined
def _sum_up_to(tree: Array, rank: int) -> float:
    total = 0.0
    while rank:
        total += tree[0, rank]
        rank &= rank - 1
    return total
