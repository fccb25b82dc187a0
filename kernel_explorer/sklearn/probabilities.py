"""`probability=True`: Platt's sigmoid for each pair of classes, and the coupling of the pairs' probabilities.

As in LIBSVM, f is positive for the first class of a pair, whose probability is 1 / (1 + exp(slope·f + offset)).
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from kernel_explorer import models
from kernel_explorer.arrays import Array
from kernel_explorer.models import Fit, Model
from kernel_explorer.models.fitting.rivals import classes_of_pairs

_FOLDS = 5
_LEAST = 1e-7  # probability of a class within a pair
_NEWTON_STEPS = 100
_HALVINGS = 35


class Sigmoids(NamedTuple):
    """One for each pair of classes."""

    slopes: Array
    offsets: Array


def fit_sigmoids(fit: Fit, seed: int) -> Sigmoids:
    """Each is fitted to values of f from cross-validation on its own two classes."""
    assert fit.classes is not None
    members = [np.flatnonzero((fit.targets == label) & (fit.all_loss_weights > 0)) for label in fit.classes]
    found = []
    for first, second in fit.pairs:
        rows = np.append(members[first], members[second])
        is_first = np.arange(len(rows)) < len(members[first])
        found.append(fit_sigmoid(_held_out_values(fit, rows, is_first, seed), is_first))
    slopes, offsets = np.array(found).T.copy()
    return Sigmoids(slopes, offsets)


def fit_sigmoid(f: Array, is_first: Array) -> Array:
    """The likeliest slope and offset, by Newton's method. Platt's targets stop short of 0 and 1."""
    firsts, seconds = is_first.sum(), (~is_first).sum()
    targets = np.where(is_first, (firsts + 1) / (firsts + 2), 1 / (seconds + 2))
    unit = float(np.abs(f).max()) or 1.0
    inputs = np.column_stack([f / unit, np.ones(len(f))])

    def loss(line: Array) -> float:
        odds_against = inputs @ line
        return float((np.logaddexp(0, odds_against) - (1 - targets) * odds_against).sum())

    line = np.array([0.0, np.log((seconds + 1) / (firsts + 1))])
    for _ in range(_NEWTON_STEPS):
        shares = expit(-inputs @ line)
        gradient = (targets - shares) @ inputs
        step = np.linalg.solve((inputs.T * (shares * (1 - shares))) @ inputs + 1e-12 * np.eye(2), -gradient)
        if -gradient @ step < 1e-13 * len(f):
            break
        before = loss(line)
        trials = (line + step / 2**halvings for halvings in range(_HALVINGS))
        line = next((trial for trial in trials if loss(trial) < before), line)
    return line / [unit, 1.0]


def class_probabilities(values: Array, sigmoids: Sigmoids, classes: int) -> Array:
    """From f, (points, pairs), to the probabilities, (points, classes)."""
    of_first = np.clip(expit(-(values * sigmoids.slopes + sigmoids.offsets)), _LEAST, 1 - _LEAST)
    if classes == 2:
        return np.hstack([of_first, 1 - of_first])
    return _coupled(of_first, classes)


def _coupled(of_first: Array, classes: int) -> Array:
    """The p with a sum of 1 that minimises Σ (rⱼᵢpᵢ - rᵢⱼpⱼ)², where rᵢⱼ is the probability of i against j.

    This is the second method of Wu, Lin and Weng (2004).
    """
    first, second = classes_of_pairs(classes).T
    within = np.zeros((len(of_first), classes, classes))
    within[:, first, second], within[:, second, first] = of_first, 1 - of_first
    form = 1 - within * within.transpose(0, 2, 1)  # adding (Σp)² leaves the minimum, and makes the form definite
    form[:, range(classes), range(classes)] += (within**2).sum(axis=1)
    shares = np.maximum(np.linalg.solve(form, np.ones(classes)), np.finfo(float).tiny)
    return shares / shares.sum(axis=1, keepdims=True)


def _held_out_values(fit: Fit, rows: Array, is_first: Array, seed: int) -> Array:
    """f at each of these rows, from a fit to the folds that do not hold it."""
    order, values = _shuffled(len(rows), seed), np.zeros(len(rows))
    for start, stop in pairwise(len(rows) * fold // _FOLDS for fold in range(_FOLDS + 1)):
        if start < stop:
            held_out, kept = order[start:stop], np.sort(np.append(order[:start], order[stop:]))
            values[held_out] = _fold_values(fit, rows[kept], is_first[kept], rows[held_out])
    return values


def _fold_values(fit: Fit, rows: Array, is_first: Array, held_out: Array) -> Array | float:
    """A fold of one class answers with that class. One that has no model favours neither."""
    if is_first.all() or not is_first.any():
        return 1.0 if is_first.all() else -1.0
    weights = fit.all_loss_weights[rows]
    fold = models.fit(
        fit.items[rows],
        is_first.astype(int),
        fit.kernel,
        _feasible(fit.model, float(np.average(is_first, weights=weights))),
        classes=np.arange(2),
        sample_weight=None if fit.loss_weights is None else weights,
        most_rounds=int(fit.rounds.max()) if fit.interrupted and fit.rounds is not None else np.inf,
    )
    return fold.evaluate(fit.items[held_out])[:, 0] if fold.has_model else 0.0


def _feasible(model: Model, share: float) -> Model:
    """A fold, in which one class has this share of the weight, may not allow as large a ν as all the points do."""
    if name := model.share_parameter:
        return replace(model, **{name: max(min(model.values()[name], 2 * share, 2 * (1 - share)), 1e-6)})
    return model


def _shuffled(count: int, seed: int) -> Array:
    """The order that scikit-learn draws from this seed, so that a `random_state` gives the same folds here."""
    order, draws = list(range(count)), _draws(seed)
    for place in range(count):
        left = count - place
        offset, remainder = divmod(next(draws) * left, 2**32)
        while remainder < 2**32 % left:  # Lemire's rule, which makes all offsets equally likely
            offset, remainder = divmod(next(draws) * left, 2**32)
        order[place], order[place + offset] = order[place + offset], order[place]
    return np.array(order)


def _draws(seed: int) -> Iterator[int]:
    """The 32-bit numbers of the Mersenne Twister."""
    random = np.random.RandomState(seed)
    while True:
        yield from random.randint(2**32, size=512, dtype=np.uint32).tolist()
