"""`ke.mmd` and `ke.kernel_pca`, which need no model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kernel_explorer import parallel
from kernel_explorer.analysis.sampling import steady_sample
from kernel_explorer.analysis.spectrum import MAX_ANALYSED, Components, orientation, principal_components
from kernel_explorer.analysis.two_samples import MAX_PERMUTATIONS, TwoSampleTest, two_sample_test
from kernel_explorer.api.arguments import checked, items_of
from kernel_explorer.arrays import Array
from kernel_explorer.errors import MAX_SEED, InputError
from kernel_explorer.kernels import Kernel
from kernel_explorer.models import OneClass
from kernel_explorer.models.fitting.columns import Names, by_name, column_names
from kernel_explorer.models.fitting.new_points import checked_points
from kernel_explorer.parameters import Parameter, Range

_MOST_COMPONENTS = 500


def mmd(
    A: Any,
    B: Any,
    kernel: Kernel | str | None = None,
    *,
    permutations: int = 999,
    seed: int = 0,
    adapt: bool = True,
    sample_weight: Any = None,
) -> TwoSampleTest:
    """Test whether two samples come from one distribution, by the distance between their means in feature space.

    A, B: points, texts or graphs, as for `ke.fit`. With `ke.Precomputed()`, a row holds a point's similarity to each
        point of A, and then to each of B.
    kernel: as for `ke.fit`. The default γ is that of both samples together.
    permutations, seed: how often the labels are shuffled for the p-value, and by which seed.
    adapt: whether the kernel learns its word weights or landmarks from A and B. Switch it off if it already has.
    sample_weight: one for each point of A, and then of B. A point keeps its weight when the labels are shuffled.

    >>> ke.mmd(range(10), range(20, 30)).p_value
    0.001
    """
    (first, kind), (second, other) = items_of(A), items_of(by_name(B, column_names(A)))
    if not (len(first) and len(second)):
        raise InputError("Each of A and B needs at least one point.")
    if (kind, first.shape[1:]) != (other, second.shape[1:]):
        raise InputError(f"A and B must hold the same kind of item, not shapes {first.shape} and {second.shape}.")
    given = checked(np.concatenate([first, second]), None, kernel, OneClass(), None, sample_weight)
    weights = given.sample_weight
    if weights is not None and not (weights[: len(first)].any() and weights[len(first) :].any()):
        raise InputError("Each of A and B needs a point whose weight is above zero.")
    y, shuffles = (
        np.repeat([1.0, -1.0], [len(first), len(second)]),
        whole_number(permutations, "permutations", 1, MAX_PERMUTATIONS),
    )
    return two_sample_test(
        given.kernel.adapted(given.items if weights is None else given.items[weights > 0]) if adapt else given.kernel,
        given.items,
        y,
        weights,
        shuffles,
        whole_number(seed, "seed", 0, MAX_SEED),
    )


@dataclass(frozen=True, eq=False, repr=False)
class KernelPCA:
    """What `ke.kernel_pca` returns.

    eigenvalues: of the centred Gram matrix, largest first. Where the points have no spread left, they are 0.
    scores: the points' coordinates, a column for each component.
    analysed: how many points chose the components. Past 3,000 points, that is a sample.

    >>> abs(ke.kernel_pca([[0, 0], [3, 4]], ke.Linear(), 1).transform([[6, 8]])).round(6)
    array([[7.5]])
    """

    eigenvalues: Array
    scores: Array
    analysed: int
    _components: Components
    _signs: Array
    _columns: Names | None

    def __repr__(self) -> str:
        return f"<Kernel PCA of {self.analysed:,} points, with eigenvalues {self.eigenvalues.round(3)}>"

    def transform(self, points: Any) -> Array:
        """The coordinates of new points."""
        found = self._components
        return found(checked_points(points, found.kernel, found.centres, self._columns)) * self._signs


def kernel_pca(X: Any, kernel: Kernel | str | None = None, components: int = 2, *, adapt: bool = True) -> KernelPCA:
    """The directions in feature space along which the points spread most. X and `kernel` are as for `ke.fit`.

    components: how many to find.
    adapt: as for `ke.mmd`.

    >>> ke.kernel_pca([[0, 0], [3, 4]], ke.Linear()).eigenvalues.round(6)
    array([12.5,  0. ])
    """
    given, count = (
        checked(X, None, kernel, OneClass(), None),
        whole_number(components, "components", 1, _MOST_COMPONENTS),
    )
    if not len(given.items):
        raise InputError("X has no points.")
    rows = steady_sample(np.arange(len(given.items)), MAX_ANALYSED)
    with parallel.blas_threads_taken():
        found = principal_components(
            given.kernel.adapted(given.items) if adapt else given.kernel, given.items[rows], count
        )
        scores = found.coef * found.eigenvalues if len(rows) == len(given.items) else found(given.items)
    signs = np.array([orientation(column, rows, None) for column in scores.T])
    return KernelPCA(found.eigenvalues, scores * signs, len(rows), found, signs, given.columns)


def whole_number(value: Any, name: str, least: int, most: int) -> int:
    return int(Parameter(name, 0, "", "", Range(0, 1), least, most, "").checked(value))
