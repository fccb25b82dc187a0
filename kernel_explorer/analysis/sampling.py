"""Samples of the points: one that survives edits, one that stands for them all, and a test set."""

import math

import numpy as np

from kernel_explorer.analysis.copies import shuffled_groups
from kernel_explorer.arrays import Array


def steady_sample(ids: Array, size: int) -> Array:
    """Ascending indices of at most `size` of these points.

    Each id has a fixed place in a shuffled queue, so moving a point changes nothing, and adding one at most one member.
    """
    if len(ids) <= size:
        return np.arange(len(ids))
    places = ids.astype(np.uint64) + np.uint64(1)
    for factor in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9):
        places *= np.uint64(factor)
        places ^= places >> np.uint64(31)
    return np.sort(np.argpartition(places, size)[:size])


def stratified_sample(strata: Array, targets: Array, size: int, least: int, seed: int) -> Array:
    """A mask of about `size` points, with each stratum's share and spread of targets, and at least `least` of it."""
    random, counts = np.random.default_rng(seed), np.bincount(strata)
    order, stops = np.lexsort([random.random(len(strata)), targets, strata]), np.cumsum(counts)
    shares = np.diff(np.rint(stops * size / len(strata)).astype(int), prepend=0)
    taken = np.zeros(len(strata), bool)
    for stop, count, share in zip(stops, counts, np.minimum(np.maximum(shares, least), counts), strict=True):
        if count:
            taken[order[stop - count + (np.arange(share) * count + random.integers(count)) // share]] = True
    return taken


def standing_for_all(taken: Array, strata: Array, weights: Array | None) -> Array:
    """Weights that are 0 outside a sample, and with which each stratum weighs as much as it did whole."""
    weights = np.ones(len(strata)) if weights is None else weights
    return weights * taken * np.bincount(strata, weights)[strata] / np.bincount(strata, weights * taken)[strata]


def held_out(strata: Array, share: float, seed: int, groups: Array) -> Array:
    """A mask of whole groups that comes near this share of each stratum, and never takes all of one."""
    if not share:
        return np.zeros(len(strata), bool)
    order, kinds = shuffled_groups(groups, strata, seed)
    sizes, taken = np.bincount(groups), np.zeros(len(order), bool)
    for kind in np.unique(kinds):
        members = order[kinds == kind]
        wanted = round(share * int(sizes[members].sum()))
        for group, size in zip(members.tolist(), sizes[members].tolist(), strict=True):
            if size <= 2 * wanted:
                taken[group], wanted = True, wanted - size
    for stratum in np.unique(strata):
        if taken[own := groups[strata == stratum]].all():
            taken[order[np.isin(order, own)][-1]] = False
    return taken[groups]


def latest(moments: Array, share: float) -> Array:
    """A mask of the latest points, which comes near this share, parts none of one moment, and never takes all."""
    distinct, counts = np.unique(moments, return_counts=True)
    if not share or len(distinct) < 2:
        return np.zeros(len(moments), bool)
    wanted = math.ceil(round(share * len(moments), 6))
    later = len(moments) - np.cumsum(counts[:-1])
    return moments > distinct[np.abs(later - wanted).argmin()]
