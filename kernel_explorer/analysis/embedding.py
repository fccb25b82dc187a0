"""Kernel principal components, in all of feature space or only across a model's w.

With s(x) = w·φ(x)/‖w‖, the part of φ(x) across w has the kernel k(x, z) − s(x)s(z). A component of that kernel is a
unit vector at exactly right angles to w, even when only a sample of the points chose it.
"""

from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.spectrum import gram_matrix
from kernel_explorer.arrays import EPS, Array
from kernel_explorer.kernels import Kernel


@dataclass(frozen=True, eq=False)
class Components:
    """A column of `coef` is 0 where the points have no spread left."""

    kernel: Kernel
    centres: Array
    coef: Array  # (centres, components)
    along_w: Array  # Σ coefⱼ s(centreⱼ)
    mean: Array

    def __call__(self, items: Array, along: Array | None = None) -> Array:
        """The items' coordinates, a column per component. `along` is s at the items."""
        found = self.kernel.matvec(items, self.centres, self.coef) - self.mean
        return found if along is None else found - np.outer(along, self.along_w)


def principal_components(kernel: Kernel, items: Array, count: int, along: Array | None = None) -> Components:
    """The leading components of these items; given s at them, the leading ones at right angles to w."""
    gram = gram_matrix(kernel, items)
    noise = 1e3 * len(items) * EPS * np.abs(gram).max()
    along = np.zeros(len(items)) if along is None else along
    gram -= np.outer(along, along)
    means = gram.mean(axis=0)
    values, vectors = np.linalg.eigh(gram - means - means[:, None] + means.mean())
    coef = np.zeros((len(items), count))
    for column in range(min(count, int((values > noise).sum()))):
        vector = vectors[:, -1 - column]
        coef[:, column] = (vector - vector.mean()) / np.sqrt(values[-1 - column])
    return Components(kernel, items, coef, along @ coef, means @ coef)
