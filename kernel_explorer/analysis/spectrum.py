"""A Gram matrix with its eigenvalues, Mercer's test on them, and kernel principal components.

The components lie in all of feature space, or only across a model's w. With s(x) = w·φ(x)/‖w‖, the part of φ(x) across
w has the kernel k(x, z) − s(x)s(z). A component of that kernel is a unit vector at exactly right angles to w, even when
only a sample of the points chose it.
"""

from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer.arrays import EPS, Array
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Kernel, Linear, computes
from kernel_explorer.solvers import Gram, lanczos

MAX_ANALYSED = 3_000  # points. Of more, a sample chooses the components
OVERFLOWS = "The kernel's values overflow on these points: lower γ or the degree, or standardise them."
_MOST_DIRECT = 240  # points, up to which every eigenvalue is found at once


@dataclass(frozen=True, eq=False)
class Spectrum:
    matrix: Array
    values: Array  # largest first
    vectors: Array  # a unit column for each
    noise: float  # an eigenvalue no larger than this may be rounding error

    @property
    def least(self) -> float:
        return float(self.values[-1])

    @property
    def negative(self) -> int:
        """How many eigenvalues are truly below 0. A kernel passes Mercer's test on these points if none is."""
        return int(np.count_nonzero(self.values < -self.noise))

    @property
    def positive(self) -> int:
        return int(np.count_nonzero(self.values > self.noise))


def gram_matrix(kernel: Kernel, items: Array) -> Array:
    matrix = Gram(kernel, items).block()
    if not ((largest := _largest(kernel, matrix)) < 1e150 and np.isfinite(matrix.sum())):
        raise InputError(OVERFLOWS)
    if (
        kernel.always_valid and len(matrix) > _MOST_DIRECT and largest > 1e-100
    ):  # tidying would cost more than filling it
        return matrix
    return np.where(np.abs(matrix) < 1e-250, 0, (matrix + matrix.T) / 2)  # nothing could be divided by those


def _largest(kernel: Kernel, matrix: Array) -> float:
    """The largest size of an entry, which for a valid kernel is on the diagonal."""
    entries = np.diagonal(matrix) if kernel.always_valid else matrix
    return float(max(entries.max(initial=0), -entries.min(initial=0)))


def centre_in_place(gram: Array, column_means: Array) -> None:
    """Moves the origin of the feature space to the points' mean."""
    gram -= column_means
    gram -= (column_means - column_means.mean())[:, None]


def spectrum(kernel: Kernel, items: Array) -> Spectrum:
    matrix = gram_matrix(kernel, items)
    values, vectors = np.linalg.eigh(matrix)
    noise = 16 * len(matrix) * EPS * float(np.abs(matrix).max())
    if kernel.always_valid:  # a theorem says that whatever is negative is rounding
        noise = max(noise, -float(values[0]))
    return Spectrum(matrix, values[::-1], vectors[:, ::-1], noise)


def orientation(values: Array, ids: Array, earlier: tuple[Array, Array] | None) -> float:
    """±1 for an eigenvector's free sign: like the `earlier` (values, ids), or else with its largest entry positive."""
    if earlier:
        earlier_values, earlier_ids = earlier
        _, here, there = np.intersect1d(ids, earlier_ids, assume_unique=True, return_indices=True)
        if agreement := values[here] @ earlier_values[there]:
            return float(np.sign(agreement))
    return -1.0 if values[np.abs(values).argmax()] < 0 else 1.0


@dataclass(frozen=True, eq=False)
class Components:
    """A column of `coef` is 0 where the points have no spread left."""

    kernel: Kernel
    centres: Array
    coef: Array  # (centres, components)
    along_w: Array  # Σ coefⱼ s(centreⱼ)
    mean: Array
    eigenvalues: Array  # of the centred Gram matrix, largest first
    total: float  # of all its eigenvalues

    def __call__(self, items: Array, along: Array | None = None) -> Array:
        """The items' coordinates, a column per component. `along` is s at the items."""
        found = self.kernel.matvec(items, self.centres, self.coef) - self.mean
        return found if along is None else found - np.outer(along, self.along_w)


def principal_components(kernel: Kernel, items: Array, count: int, along: Array | None = None) -> Components:
    """The leading components of these items; given s at them, the leading ones at right angles to w."""
    if computes(kernel, Linear) and along is None and (origin := items.mean(axis=0)).any():
        found = _components(kernel, items - origin, count, None)  # far from 0, K itself would lose the digits
        return replace(found, mean=found.mean + origin @ found.centres.T @ found.coef)
    return _components(kernel, items, count, along)


def _components(kernel: Kernel, items: Array, count: int, along: Array | None) -> Components:
    gram = gram_matrix(kernel, items)
    largest = _largest(kernel, gram)
    noise = 1e3 * len(items) * EPS * largest
    if along is not None:
        gram -= np.outer(along, along)
    means = gram @ np.ones(len(gram)) / len(gram)
    total = float(np.trace(gram) - means.sum())
    values, vectors = _leading(gram, means, count, largest)
    coef, kept = np.zeros((len(items), count)), np.flatnonzero(values > noise)
    coef[:, kept] = (vectors[:, kept] - vectors[:, kept].mean(axis=0)) / np.sqrt(values[kept])
    eigenvalues = np.append(values[kept], np.zeros(count - len(kept)))
    return Components(
        kernel, items, coef, np.zeros(count) if along is None else along @ coef, means @ coef, eigenvalues, total
    )


def _leading(gram: Array, means: Array, count: int, largest: float) -> tuple[Array, Array]:
    """The largest eigenvalues of the centred matrix, largest first, and their vectors. `gram` may be overwritten."""
    n = len(gram)
    if n > max(_MOST_DIRECT, 12 * count) and (found := lanczos.leading(gram, count, largest)):
        return found
    centre_in_place(gram, means)
    values, vectors = np.linalg.eigh(gram)
    return values[::-1][:count], vectors[:, ::-1][:, :count]
