"""What an earlier fit says about a new problem."""

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.models.problem import Output, Problem
from kernel_explorer.models.result import Fit
from kernel_explorer.solvers import WarmStart


def same_items(a: Array, b: Array) -> bool:
    return a is b or (a.dtype == b.dtype and np.array_equal(a, b))


def guesses(problem: Problem, outputs: list[Output], start: Fit | None) -> list[WarmStart | None]:
    """A guess per output, or None where the earlier fit has too little in common with the problem."""
    nothing: list[WarmStart | None] = [None] * len(outputs)
    if (
        start is None
        or not (start.has_model and start.valid_kernel and problem.valid)
        or (type(start.model), type(start.kernel), start.task)
        != (type(problem.model), type(problem.kernel), problem.task)
        or (start.items.shape[1:], start.items.dtype) != (problem.items.shape[1:], problem.items.dtype)
    ):
        return nothing
    coef, values, bound = start.coef, start.values, start.bound
    if not same_items(start.items, problem.items):
        old = np.minimum(np.searchsorted(start.ids, problem.ids), len(start.ids) - 1)
        known = (start.ids[old] == problem.ids)[:, None]
        unmoved = known & (start.items[old] == problem.items).reshape(len(old), -1).all(axis=1, keepdims=True)
        if 2 * np.count_nonzero(unmoved) < len(old):
            return nothing
        coef, values, bound = coef[old] * known, np.where(unmoved, values[old], np.nan), bound[old] & known
    columns = {labels: column for column, labels in enumerate(_labels(start))}
    growth = getattr(problem.model, "C", 1.0) / getattr(start.model, "C", 1.0)
    found = list(nothing)
    for i, (labels, output) in enumerate(zip(_labels(problem), outputs, strict=True)):
        if labels in columns:
            at = output.rows, columns[labels]
            held = bound[at].any()  # then the free β balance those at the bound, and grow with C as they do
            if not held or 0 < growth < np.inf:
                found[i] = WarmStart(coef[at] * growth if held else coef[at], values[at], bound[at])
    return found


def _labels(fit: Fit | Problem) -> list[tuple[object, ...]]:
    classes = [] if fit.classes is None else fit.classes.tolist()
    return [(classes[i], classes[j]) for i, j in fit.pairs] or [()]
