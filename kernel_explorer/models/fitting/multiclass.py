"""Several classes, one against one: an output for each pair of classes, and a vote."""

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.models.fitting.fast_vote import Pairs, tally
from kernel_explorer.models.fitting.sigmoid import sigmoid

TIED = 1e-7  # of the size of f: no solver promises more, so a smaller difference must not choose a class


def leaders(values: Array, pairs: Pairs, slack: Array) -> Array:
    """Which classes have the most votes and, among those, the largest summed confidence to within rounding.

    An f within its output's `slack` of 0 is half a vote each.
    """
    sides = np.zeros((pairs[-1][1] + 1, len(pairs)))
    for output, (i, j) in enumerate(pairs):
        sides[i, output], sides[j, output] = -1, 1
    f = np.ascontiguousarray(values.reshape(-1, len(pairs)).T)
    votes = sides @ (np.sign(f) * (np.abs(f) > slack[:, None]))
    ahead = votes == votes.max(axis=0)
    tied = np.flatnonzero(ahead.sum(axis=0) > 1)
    confidence = np.where(ahead[:, tied], sides @ f[:, tied], -np.inf)
    ahead[:, tied] = confidence >= confidence.max(axis=0) - (slack.sum() + TIED * np.abs(f[:, tied]).sum(axis=0))
    return ahead.T.reshape(*values.shape[:-1], len(sides))


def winners(values: Array, pairs: Pairs, slack: Array) -> Array:
    """Of classes that nothing tells apart, the first wins."""
    if len(pairs) == 1:
        return (values[..., 0] > slack[0]).astype(np.int64)
    if jit.ready():
        return _tallied(values, pairs, slack, details=False)[0].reshape(values.shape[:-1])
    return leaders(values, pairs, slack).argmax(axis=-1)


def outcome(values: Array, pairs: Pairs, slack: Array) -> tuple[Array, ...]:
    """Among three or more classes: the winners, the narrowest victory of each, and the largest |f|."""
    if jit.ready():
        return tuple(each.reshape(values.shape[:-1]) for each in _tallied(values, pairs, slack, details=True))
    won = winners(values, pairs, slack)
    lead = np.full(won.shape, np.inf)
    for output, (negative, positive) in enumerate(pairs):
        np.minimum(lead, values[..., output], out=lead, where=won == positive)
        np.minimum(lead, -values[..., output], out=lead, where=won == negative)
    return won, lead, np.abs(values).max(axis=-1)


def _tallied(values: Array, pairs: Pairs, slack: Array, details: bool) -> tuple[Array, ...]:
    return tally(values.reshape(-1, len(pairs)), pairs, slack, TIED, details)


def probabilities(values: Array, pairs: Pairs, slack: Array) -> Array:
    """Class probabilities from pairwise log-odds, whose largest always belongs to the winner of the vote.

    The coupling is that of Price et al. (1995), exact when the odds are consistent. Where they are not, and it
    favours a class that loses the vote, the classes ahead of the winner share their probability with it equally.
    """
    if len(pairs) == 1:
        shares = sigmoid(np.concatenate([-values, values], axis=-1))
    else:
        against = np.zeros((*values.shape[:-1], pairs[-1][1] + 1))  # log(1 + Σ odds against the class)
        for output, (i, j) in enumerate(pairs):
            against[..., i] = np.logaddexp(against[..., i], values[..., output])
            against[..., j] = np.logaddexp(against[..., j], -values[..., output])
        shares = np.exp(against.min(axis=-1, keepdims=True) - against)
        shares /= shares.sum(axis=-1, keepdims=True)
    winner = winners(values, pairs, slack)[..., None]
    ahead = shares >= np.take_along_axis(shares, winner, axis=-1)
    count = ahead.sum(axis=-1, keepdims=True)
    pooled = (shares * ahead).sum(axis=-1, keepdims=True) / count
    shares = np.where(ahead, pooled, shares)
    np.put_along_axis(shares, winner, np.where(count > 1, np.nextafter(pooled, 1.0), pooled), axis=-1)
    return shares
