"""Where a sum of kernel functions is too near 0 to have a sign.

Each place is judged by the terms that are added up there. The largest value elsewhere says nothing: at degree 10, one
far point has an f that is 1e15 times that of the others.
"""

from collections.abc import Callable

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.kernels import Kernel
from kernel_explorer.models import Fit

Floor = Callable[[Array], Array]  # from points in the model's units, to the size that a value there must exceed

_ROUNDING = 1e-14  # of the terms of a sum
_FADED = 1e-11  # of the unit of f: what is left of kernel bumps far from the points
_VISIBLE = 1e-4  # of the unit of f: a value this large always has a sign
_CELLS = 32  # along each side of a grid; a floor is smooth, so their corners are enough


def unsigned_nodes(fit: Fit, xs: Array, ys: Array, size: Array) -> Array | None:
    """The nodes of a grid, in the model's units, where |f| overflows or is only rounding. None if there are none."""
    return blank_nodes(xs, ys, size, lambda points: _floor(fit, points), _VISIBLE * _unit(fit))


def unsigned_points(fit: Fit, points: Array, size: Array) -> Array:
    """The points along a line where |f| overflows or is only rounding."""
    small = size <= _VISIBLE * _unit(fit)
    if small.any():
        small[small] = size[small] <= _floor(fit, points[small])
    return _areas(small[None])[0] | ~np.isfinite(size)


def blank_nodes(xs: Array, ys: Array, size: Array, floor: Floor, ceiling: float) -> Array | None:
    """Where `size` overflows, or stays under both the floor and the ceiling over an area."""
    small = size <= ceiling
    if np.count_nonzero(small) > 2 * max(size.shape):  # more than lie along a line
        small &= size <= _on_grid(floor, xs, ys)
    blank = _areas(small) if np.count_nonzero(small) > 2 * max(size.shape) else None
    if np.isfinite(size.max()):
        return blank
    return ~np.isfinite(size) if blank is None else blank | ~np.isfinite(size)


def sum_rounding(kernel: Kernel, centres: Array, coef: Array, points: Array) -> Array:
    """The error of Σ coefᵢ k(centreᵢ, ·) at these points, whose terms are at most |coefᵢ|‖φ(centreᵢ)‖‖φ(x)‖."""
    with np.errstate(all="ignore"):
        terms = np.abs(coef) @ np.sqrt(np.abs(kernel.diagonal(centres)))
        return _ROUNDING * terms * np.sqrt(np.abs(kernel.diagonal(points)))


def _unit(fit: Fit) -> float:
    """The size of f near the boundary: that of the labels or of the one-class threshold, unless f never gets there."""
    fitted_values = fit.compact_values if len(fit.pairs) > 1 else fit.values
    return min(float(np.abs(fitted_values).max()), abs(fit.intercepts[0]) if fit.task == "novelty" else 1.0)


def _has_idle_intercept(fit: Fit) -> bool:
    """Whether b was fitted and is 0 to within its error. That error is then all that is left where f fades."""
    return len(fit.pairs) == 1 and bool(abs(fit.intercepts[0]) < fit.vote_slack[0])


def _floor(fit: Fit, points: Array) -> Array:
    if fit.weights is None:
        sizes = np.abs(fit.coef[fit.support]).sum(axis=1)
        faded = float(fit.vote_slack.max()) if _has_idle_intercept(fit) else _FADED * _unit(fit)
        return np.maximum(faded, sum_rounding(fit.kernel, fit.items[fit.support], sizes, points))
    with np.errstate(all="ignore"):
        terms = np.abs(fit.kernel.features(points)) @ np.abs(fit.weights).max(axis=1)
    intercept_term = _unit(fit) if fit.model.values().get("intercept", True) else 0.0
    return _ROUNDING * (terms + intercept_term)


def _on_grid(floor: Floor, xs: Array, ys: Array) -> Array:
    """At each node, the highest floor among the corners of its cell."""
    across, up = (np.linspace(nodes[0], nodes[-1], _CELLS + 1) for nodes in (xs, ys))
    corners = floor(np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)).reshape(len(up), len(across))
    cells = np.fmax.reduce([corners[:-1, :-1], corners[:-1, 1:], corners[1:, :-1], corners[1:, 1:]])
    columns, rows = (np.arange(len(nodes)) * _CELLS // len(nodes) for nodes in (xs, ys))
    return cells[:, columns][rows]


def _areas(small: Array) -> Array:
    """Leaves out the small nodes that only lie along a line, as they do wherever a true boundary passes."""
    inner = np.logical_and.reduce(_with_neighbours(small))
    return np.logical_or.reduce(_with_neighbours(inner))


def _with_neighbours(flags: Array) -> list[Array]:
    padded = np.pad(flags, 1, mode="edge")
    return [flags, padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]]
