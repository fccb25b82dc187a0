"""Several classes, one against one: an output for each pair of classes, and a vote."""

from itertools import combinations

import numpy as np

from kernel_explorer.basics import Array
from kernel_explorer.models.logistic import sigmoid

Pairs = tuple[tuple[int, int], ...]


def class_pairs(count: int) -> Pairs:
    return tuple(combinations(range(count), 2))


def standings(values: Array, pairs: Pairs) -> Array:
    """Each class's votes, plus a fraction that grows with its summed confidence and so only ever breaks ties."""
    sides = np.zeros((len(pairs), pairs[-1][1] + 1))
    for output, (i, j) in enumerate(pairs):
        sides[output, i], sides[output, j] = -1, 1
    votes = np.sign(values) @ sides / 2  # f = 0 is half a vote each, so that the order of the classes never matters
    confidence = values @ sides
    return votes + confidence / (5 * np.abs(confidence).max(axis=-1, keepdims=True) + 1e-300)


def winners(values: Array, pairs: Pairs) -> Array:
    if len(pairs) == 1:
        return (values[..., 0] > 0).astype(np.int64)
    return standings(values, pairs).argmax(axis=-1)


def probabilities(values: Array, pairs: Pairs) -> Array:
    """Class probabilities from pairwise log-odds, whose largest always belongs to the winner of the vote.

    The coupling is that of Price et al. (1995), exact when the odds are consistent. Where they are not, and it
    favours a class that loses the vote, the classes ahead of the winner share their probability with it equally.
    """
    if len(pairs) == 1:
        shares = np.concatenate([sigmoid(-values), sigmoid(values)], axis=-1)
    else:
        against = np.zeros((*values.shape[:-1], pairs[-1][1] + 1))  # log(1 + Σ odds against the class)
        for output, (i, j) in enumerate(pairs):
            against[..., i] = np.logaddexp(against[..., i], values[..., output])
            against[..., j] = np.logaddexp(against[..., j], -values[..., output])
        shares = np.exp(against.min(axis=-1, keepdims=True) - against)
        shares /= shares.sum(axis=-1, keepdims=True)
    winner = winners(values, pairs)[..., None]
    ahead = shares >= np.take_along_axis(shares, winner, axis=-1)
    count = ahead.sum(axis=-1, keepdims=True)
    pooled = (shares * ahead).sum(axis=-1, keepdims=True) / count
    shares = np.where(ahead, pooled, shares)
    np.put_along_axis(shares, winner, np.where(count > 1, np.nextafter(pooled, 1.0), pooled), axis=-1)
    return shares
