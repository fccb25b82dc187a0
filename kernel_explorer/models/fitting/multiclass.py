"""Several classes, one against one: an output for each pair of classes, and a vote."""

from typing import NamedTuple

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.models.fitting.fast_vote import Pairs, tally

TIED = 1e-7  # of the size of f: no solver promises more, so a smaller difference must not choose a class


class VoteResult(NamedTuple):
    """Of the vote at each point."""

    winners: Array
    leads: Array  # the winner's narrowest victory, which is negative if it lost to some class
    sizes: Array  # the largest |f|


def leaders(values: Array, pairs: Pairs, slack: Array) -> Array:
    """The vote: which classes have the most votes and, among those, the largest summed confidence to within rounding.

    An f within its output's `slack` of 0 is half a vote each.
    """
    sides = np.zeros((pairs[-1][1] + 1, len(pairs)))  # for each class and output: the sign of an f in its favour
    for output, (negative, positive) in enumerate(pairs):
        sides[negative, output], sides[positive, output] = -1, 1
    f = np.ascontiguousarray(values.reshape(-1, len(pairs)).T)
    votes = sides @ np.where(np.abs(f) <= slack[:, None], 0.0, np.sign(f))
    ahead = votes == votes.max(axis=0)
    tied = np.flatnonzero(ahead.sum(axis=0) > 1)
    confidence = np.where(ahead[:, tied], sides @ f[:, tied], -np.inf)
    rounding = slack.sum() + TIED * np.abs(f[:, tied]).sum(axis=0)
    ahead[:, tied] = confidence >= confidence.max(axis=0) - rounding
    return ahead.T.reshape(*values.shape[:-1], len(sides))


def winners(values: Array, pairs: Pairs, slack: Array) -> Array:
    """Of classes that nothing tells apart, the first wins."""
    if len(pairs) == 1:
        return (values[..., 0] > slack[0]).astype(np.intp)
    return outcome(values, pairs, slack, details=False).winners


def first_with_most_votes(values: Array, pairs: Pairs, order: tuple[int, ...]) -> Array:
    """The vote with no regard to confidence: of the classes that tie, the first in this order wins."""
    votes = np.zeros((len(order), *values.shape[:-1]), np.intp)
    for output, (negative, positive) in enumerate(pairs):
        won = values[..., output] > 0
        votes[positive] += won
        votes[negative] += ~won
    return np.take(order, votes[list(order)].argmax(axis=0))


def outcome(values: Array, pairs: Pairs, slack: Array, details: bool = True) -> VoteResult:
    """Among three or more classes. Without `details`, the leads and the sizes are empty."""
    if jit.ready():
        return VoteResult(*tally(values, pairs, slack, TIED, details))
    won = leaders(values, pairs, slack).argmax(axis=-1)
    if not details:
        return VoteResult(won, np.empty(0), np.empty(0))
    leads = np.full(won.shape, np.inf)
    for output, (negative, positive) in enumerate(pairs):
        np.minimum(leads, values[..., output], out=leads, where=won == positive)
        np.minimum(leads, -values[..., output], out=leads, where=won == negative)
    return VoteResult(won, leads, np.abs(values).max(axis=-1))


def probabilities(values: Array, pairs: Pairs, slack: Array) -> Array:
    """Class probabilities from pairwise log-odds, whose largest always belongs to the winner of the vote.

    The coupling is that of Price et al. (1995), exact when the odds are consistent. Where they are not, and it
    favours a class that loses the vote, the classes ahead of the winner share their probability with it equally.
    """
    if len(pairs) == 1:
        with np.errstate(over="ignore", under="ignore"):  # infinite odds against a class rightly give it 0
            shares = 1 / (1 + np.exp(np.concatenate([values, -values], axis=-1)))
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
    pooled = np.where(ahead, shares, 0.0).sum(axis=-1, keepdims=True) / count
    shares = np.where(ahead, pooled, shares)
    np.put_along_axis(shares, winner, np.where(count > 1, np.nextafter(pooled, 1.0), pooled), axis=-1)
    return shares
