"""Whether two samples come from one distribution: MMD², and a permutation test of it."""

from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.spectrum import OVERFLOWS, centre_in_place
from kernel_explorer.arrays import EPS, Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.errors import ROUNDED_MATRIX, InputError
from kernel_explorer.kernels import Kernel, Linear, computes
from kernel_explorer.models.kernel_mean import mean_differences
from kernel_explorer.solvers import Gram
from kernel_explorer.solvers.definiteness import is_semidefinite

MAX_TESTED = 3_000  # points. Of more, the test takes a seeded sample
MAX_PERMUTATIONS = 100_000


@dataclass(frozen=True, eq=False)
class TwoSampleTest:
    """What `ke.mmd` returns.

    statistic: the biased estimate of MMD², from all the points.
    p_value: the share of labellings, the true one among them, whose MMD² is at least the true one's.
    null: the MMD² of each shuffled labelling.
    tested, tested_statistic: how many points the test used, and their MMD². Past 3,000 points, that is a sample.

    >>> test = ke.mmd([0, 1, 2], [4, 5, 6], ke.Linear())
    >>> round(test.statistic, 6), test.tested
    (16.0, 6)
    """

    statistic: float
    p_value: float
    null: Array
    tested: int
    tested_statistic: float

    def __repr__(self) -> str:
        return f"<MMD² {self.statistic:.6g}, p = {self.p_value:.3g} on {self.tested:,} points>"


def two_sample_test(
    kernel: Kernel, items: Array, y: Array, weights: Array | None, permutations: int, seed: int, most: int = MAX_TESTED
) -> TwoSampleTest:
    """y is ±1. A point keeps its weight when the labels are shuffled."""
    weights = np.ones(len(y)) if weights is None else weights
    items, y, weights = (each[weights > 0] for each in (items, y, weights))
    items = items - items.mean(axis=0) if computes(kernel, Linear) else items  # far from 0, K would lose the digits
    random = np.random.default_rng(seed)
    rows = _sample(y, most, random)
    with np.errstate(all="ignore"):
        gram = Gram(kernel, items[rows])
        matrix = gram.block()
        if not np.abs(matrix).max() < 1e150:
            raise InputError(OVERFLOWS)
        if not (kernel.always_valid or is_semidefinite(gram)):
            hint = ROUNDED_MATRIX if kernel.domain == "matrix" else ""
            raise InputError(
                f"MMD² is a squared distance in feature space, and this kernel has none: choose a valid one.{hint}"
            )
    rounding = 16 * EPS * float(np.abs(matrix).max())
    centre_in_place(matrix, matrix.mean(axis=0))  # Σβ = 0, so this changes no MMD², and saves the digits of far points

    def statistics(labellings: Array) -> Array:
        checkpoint()
        beta = mean_differences(labellings, weights[rows])
        return np.maximum(np.einsum("ij,ij->i", beta @ matrix, beta), 0.0)

    sizes = np.diff([*range(0, permutations, 250), permutations])
    null = np.concatenate([statistics(random.permuted(np.tile(y[rows], (size, 1)), axis=1)) for size in sizes])
    whole = tested = float(statistics(y[None, rows])[0])
    if len(rows) < len(y):
        beta = mean_differences(y, weights)
        whole = max(float(beta @ kernel.matvec(items, items, beta)), 0.0)
    p_value = (1 + np.count_nonzero(null >= tested - rounding)) / (1 + permutations)
    return TwoSampleTest(whole, float(p_value), null, len(rows), tested)


def _sample(y: Array, most: int, random: np.random.Generator) -> Array:
    """As evenly from the two classes as their sizes allow, which gives the test most power."""
    if len(y) <= most:
        return np.arange(len(y))
    smaller, larger = sorted((random.permutation(np.flatnonzero(y == side)) for side in (-1, 1)), key=len)
    return np.sort(np.concatenate([smaller[: most // 2], larger[: most - min(len(smaller), most // 2)]]))
