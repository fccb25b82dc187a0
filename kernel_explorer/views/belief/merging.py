"""A quick likeness of a Gaussian process's spread, for the pictures of a drag.

The spread does not depend on the targets, and points that nearly coincide tell as much as one with all their weight.
"""

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.models import Fit
from kernel_explorer.models.fitting.result import posterior_of
from kernel_explorer.solvers.posterior import Posterior

_MOST_POINTS = 400


def merged_posterior(fit: Fit) -> Posterior:
    """With the points in each cell of a grid merged into one. Only its variance and covariance mean anything."""
    weights = np.ones(len(fit.items)) if fit.loss_weights is None else fit.loss_weights
    items, weights = fit.items[weights > 0], weights[weights > 0]
    cells = _cells(items)
    totals = np.bincount(cells, weights)
    centres = np.column_stack([np.bincount(cells, weights * along) / totals for along in items.T])
    return posterior_of(centres, np.zeros(len(centres)), fit.kernel, fit.model, totals)


def _cells(items: Array) -> Array:
    """For one or two features: each point's cell, of those occupied in the finest grid that has few enough."""
    offsets = items.T - items.min(axis=0)[:, None]
    shares = offsets / (offsets.max() or 1.0)
    side = int(2.5 * _MOST_POINTS ** (1 / len(shares)))
    while True:
        cells = (side + 1) ** np.arange(len(shares)) @ (shares * side).astype(int)
        occupied = np.bincount(cells) > 0
        if np.count_nonzero(occupied) <= _MOST_POINTS:
            return (np.cumsum(occupied) - 1)[cells]
        side = int(0.9 * side)
