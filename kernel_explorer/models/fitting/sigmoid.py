"""From log-odds to probabilities."""

import numpy as np

from kernel_explorer.arrays import Array


def sigmoid(log_odds: Array) -> Array:
    with np.errstate(over="ignore", under="ignore"):  # infinite odds against rightly give 0
        return 1 / (1 + np.exp(-log_odds))
