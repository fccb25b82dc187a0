"""An earlier fit as the start of a new one, whose points, classes and settings may differ."""

from typing import NamedTuple

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.models.fitting.problem import Outputs, Problem
from kernel_explorer.models.fitting.result import Fit
from kernel_explorer.models.fitting.rivals import places_of_pairs


class Earlier(NamedTuple):
    """An earlier fit, laid out as the outputs are. `known` says for which of them it is a start."""

    beta: Array
    values: Array
    bound: Array
    known: Array


def same_items(a: Array, b: Array) -> bool:
    return a is b or (a.dtype == b.dtype and a.shape == b.shape and not np.count_nonzero(a != b))


def earlier_solution(problem: Problem, outputs: Outputs, start: Fit | None) -> Earlier:
    """Nothing is known where the earlier fit has too little in common with the problem."""
    zeros = np.zeros(len(outputs.rows))
    nothing = Earlier(zeros, zeros, zeros != 0, np.zeros(len(outputs), bool))
    if (
        start is None
        or not (start.has_model and start.valid_kernel and problem.valid)
        or (type(start.model), type(start.kernel), start.task)
        != (type(problem.model), type(problem.kernel), problem.task)
        or (start.items.shape[1:], start.items.dtype) != (problem.items.shape[1:], problem.items.dtype)
    ):
        return nothing
    old, known, unmoved = np.arange(len(problem.items)), None, None
    if not same_items(start.items, problem.items):
        old = np.minimum(np.searchsorted(start.ids, problem.ids), len(start.ids) - 1)
        known = start.ids[old] == problem.ids
        unmoved = known & (start.items[old] == problem.items).reshape(len(old), -1).all(axis=1)
        if 2 * np.count_nonzero(unmoved) < len(old):
            return nothing
    rows, owners = outputs.points, outputs.owners
    before = _same_outputs(start, problem)
    at, took_part = _entries(start, old[rows], before[owners])
    coef, values, bound = (
        table.ravel()[at] for table in (start.compact_coef, start.compact_values, start.compact_bound)
    )
    if took_part is not None:
        coef, values, bound = coef * took_part, values * took_part, bound & took_part
    if known is not None and unmoved is not None:
        coef, values, bound = coef * known[rows], np.where(unmoved[rows], values, np.nan), bound & known[rows]
    growth = getattr(problem.model, "C", 1.0) / getattr(start.model, "C", 1.0)
    held = np.logical_or.reduceat(bound, outputs.ends[:-1])  # the free β then balance those, and grow with C too
    usable = (before >= 0) & (~held | (0 < growth < np.inf))
    factors = np.where(usable, np.where(held, growth, 1.0), 0.0)
    return Earlier(coef * factors[owners], values, bound, usable)


def _same_outputs(start: Fit, problem: Problem) -> Array:
    """For each of the problem's outputs, that of the earlier fit for the same classes, or -1."""
    if len(start.pairs) == len(problem.pairs) and same_items(np.asarray(start.classes), np.asarray(problem.classes)):
        return np.arange(len(start.intercepts))
    columns = {labels: column for column, labels in enumerate(_labels(start))}
    return np.array([columns.get(labels, -1) for labels in _labels(problem)])


def _entries(fit: Fit, points: Array, outputs: Array) -> tuple[Array, Array | None]:
    """Where a fit's flattened compact tables hold these points' entries for these outputs, and whether they do."""
    if len(fit.pairs) < 2:
        return points, None
    rivals, own = fit.compact_coef.shape[1], fit.class_of[points]
    negative, positive = (places[outputs] for places in places_of_pairs(rivals + 1))
    column = np.where(negative // rivals == own, negative, positive) - own * rivals
    took_part = (column >= 0) & (column < rivals)
    return points * rivals + column * took_part, took_part


def _labels(fit: Fit | Problem) -> list[tuple[object, ...]]:
    classes = [] if fit.classes is None else fit.classes.tolist()
    return [(classes[i], classes[j]) for i, j in fit.pairs] or [()]
