"""Level lines of a grid, and the borders between the regions of several classes."""

from collections.abc import Callable

import numpy as np

from kernel_explorer.analysis.marching import trace
from kernel_explorer.arrays import Array

Lines = list[Array]  # polylines, each of shape (vertices, 2)


def level_lines(xs: Array, ys: Array, values: Array, levels: list[float], blank: Array | None = None) -> list[Lines]:
    """The polylines of each level, leaving out `blank` nodes, which must include any that are not finite."""
    return trace(values, levels, blank, lambda vertices: _placed(vertices, xs, ys)) if levels else []


def borders(xs: Array, ys: Array, values: Array, winners: Array, rule: Callable[[Array], Array]) -> Lines:
    """Where the winning class changes. `values` has a last axis of outputs, which `rule` turns into a class.

    Votes jump, so contouring them gives steps a cell wide. Each vertex is therefore moved along its cell's edge, by
    bisection, to where the rule itself changes its mind.
    """
    classes = np.flatnonzero(np.bincount(winners.ravel()))[:-1]
    height, width = winners.shape
    regions = np.zeros((len(classes), height + 1, width), np.int8)  # one above another, with a blank row between
    regions[:, :-1] = winners == classes[:, None, None]
    between = np.zeros(regions.shape, bool)
    between[:, -1] = True
    lines = trace(regions.reshape(-1, width), [0.5], between.reshape(-1, width))[0] if len(classes) else []
    if not lines:
        return []
    vertices = np.concatenate(lines)
    layer = vertices[:, 1].astype(int) // (height + 1)
    vertices[:, 1] -= layer * (height + 1)
    winner = classes[layer]
    a, b = np.floor(vertices).astype(int), np.ceil(vertices).astype(int)
    swap = (winners[a[:, 1], a[:, 0]] != winner)[:, None]
    inside, outside = np.where(swap, b, a), np.where(swap, a, b)
    # A border goes round both of its classes. The first of the two keeps it, with a vertex to spare at each end.
    numbers = np.repeat(np.arange(len(lines)), [len(line) for line in lines])
    first = winners[outside[:, 1], outside[:, 0]] > winner
    joined = (numbers[:-1] == numbers[1:]) & (first[:-1] | first[1:])  # each vertex to the next
    kept = np.flatnonzero(np.append(joined, False) | np.append(False, joined))
    inside, outside, winner = inside[kept], outside[kept], winner[kept]
    by_output = values.reshape(height * width, -1).T
    here = by_output.take(inside @ (1, width), axis=1)
    move = by_output.take(outside @ (1, width), axis=1)
    move -= here
    along, trial = np.full(len(kept), 0.5), np.empty(here.shape)
    for step in 0.5 ** np.arange(2, 7):
        np.multiply(move, along, out=trial)
        trial += here
        along += np.where(rule(trial.T) == winner, step, -step)
    placed = _placed(inside + along[:, None] * (outside - inside), xs, ys)
    return np.split(placed, np.flatnonzero(~joined[kept[:-1]]) + 1) if len(kept) else []


def _placed(line: Array, xs: Array, ys: Array) -> Array:
    """From units of cells to the grid's own, in place."""
    for along, nodes in zip(line.T, (xs, ys), strict=True):
        along *= (nodes[-1] - nodes[0]) / (len(nodes) - 1)
        along += nodes[0]
    return line
