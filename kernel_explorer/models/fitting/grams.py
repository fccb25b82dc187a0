"""From a kernel and its items to what the solvers take: K, or the explicit features if they are few enough."""

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.kernels import Approximation, Mapped, computes
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.models.fitting.model import Model
from kernel_explorer.solvers import Gram
from kernel_explorer.solvers.gram import MOST_FEATURES
from kernel_explorer.solvers.posterior import Posterior


def posterior_of(items: Array, targets: Array, kernel: Kernel, model: Model, weights: Array | None) -> Posterior:
    """For a valid kernel that has been adapted to the items."""
    kept = slice(None) if weights is None else weights > 0
    with np.errstate(all="ignore"):
        gram = implicit_gram(kernel, items[kept], True, None if weights is None else weights[kept])
        return model.posterior(gram, targets[kept])


def implicit_gram(kernel: Kernel, items: Array, valid: bool, weights: Array | None) -> Gram:
    """One without explicit features. An approximate map is applied once, and not for every block of K."""
    if not (computes(kernel, Mapped) and isinstance(kernel.map, Approximation)):
        return Gram(kernel, items, None, valid, weights)
    gram = Gram(kernel.kernel, kernel.map(items), None, valid, weights)
    gram.map = kernel.map
    return gram


def explicit_size(kernel: Kernel, items: Array, most: float = MOST_FEATURES) -> int | None:
    """The length of the kernel's feature map on these items, if it has one that is small enough to write out."""
    count = kernel.feature_count(items.shape[1]) if items.ndim == 2 and kernel.domain == "vector" else None
    return count if count and count <= most and count * len(items) <= 25_000_000 else None
