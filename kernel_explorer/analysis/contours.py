"""Level lines of a grid, and the borders between the regions of several classes."""

from collections.abc import Callable

import numpy as np

from kernel_explorer.analysis.marching import trace
from kernel_explorer.arrays import Array

Lines = list[Array]  # polylines, each of shape (vertices, 2)


def level_lines(xs: Array, ys: Array, values: Array, levels: list[float], blank: Array | None = None) -> list[Lines]:
    """The polylines of each level, leaving out `blank` nodes, which must include any that are not finite."""
    return trace(values, levels, blank, lambda vertices: _placed(vertices, xs, ys))


def borders(xs: Array, ys: Array, values: Array, winners: Array, rule: Callable[[Array], Array]) -> Lines:
    """Where the winning class changes. `values` has a last axis of outputs, which `rule` turns into a class.

    Votes jump, so contouring them gives steps a cell wide. Each vertex is therefore moved along its cell's edge, by
    bisection, to where the rule itself changes its mind.
    """
    found: Lines = []
    for winner in np.flatnonzero(np.bincount(winners.ravel()))[:-1]:
        (lines,) = trace((winners == winner).view(np.int8), [0.5])
        if not lines:
            continue
        vertices = np.concatenate(lines)
        a, b = np.floor(vertices).astype(int), np.ceil(vertices).astype(int)
        swap = (winners[a[:, 1], a[:, 0]] != winner)[:, None]
        inside, outside = np.where(swap, b, a), np.where(swap, a, b)
        start = values[inside[:, 1], inside[:, 0]]
        change = values[outside[:, 1], outside[:, 0]] - start
        along = np.full((len(vertices), 1), 0.5)
        for step in 0.5 ** np.arange(2, 7):
            along += np.where(rule(start + along * change) == winner, step, -step)[:, None]
        placed = _placed(inside + along * (outside - inside), xs, ys)
        found += np.split(placed, np.cumsum([len(line) for line in lines])[:-1])
    return found


def _placed(line: Array, xs: Array, ys: Array) -> Array:
    """From units of cells to the grid's own, in place."""
    for along, nodes in zip(line.T, (xs, ys), strict=True):
        along *= (nodes[-1] - nodes[0]) / (len(nodes) - 1)
        along += nodes[0]
    return line
