"""The Gram matrix K of the training points, as the solvers see it: in blocks and products, never whole."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Protocol

import numpy as np

from kernel_explorer import routes
from kernel_explorer.arrays import EPS, Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.formula_rows import DOT_PRODUCT, RowFormula
from kernel_explorer.solvers.tiles import Blocks, fill_symmetric

BUDGET = 70_000_000  # the most kernel values that are kept, of eight bytes each
MOST_FEATURES = 2_000  # explicit ones, that a solver works with directly
_BLOCK = 150_000  # kernel values at a time: few enough to stay in the cache, and to need no fresh memory
_FAR = 100  # times the ‖φ‖ that three quarters of the points stay within


class Similarity(Protocol):
    @property
    def domain(self) -> str: ...
    def evaluate(self, a: Array, b: Array) -> Array: ...
    def __call__(self, a: Array, b: Array) -> Array: ...
    def diagonal(self, a: Array) -> Array: ...
    def matvec(self, a: Array, b: Array, coef: Array) -> Array: ...
    def blocks(self, a: Array, b: Array) -> Blocks: ...


class KeptRows(Protocol):
    fits: bool  # there is room for all of K

    def fetch(self, rows: Array) -> Iterator[None]: ...
    def block(self, rows: Array, columns: Array) -> Array: ...
    def product(self, beta: Array) -> Array: ...


class Gram:
    TERM_BY_TERM = 999  # for more points at once, a kernel may take a short cut that costs a digit

    def __init__(
        self,
        kernel: Similarity,
        items: Array,
        features: Array | None = None,
        valid: bool = True,
        sample_weight: Array | None = None,
    ) -> None:
        self.kernel = kernel
        self.items, self.shape = items, items.shape
        self.features = features  # Φ, with K = ΦΦᵀ. Where it is given, solvers work with w rather than with K.
        self.valid = valid  # known to be positive semi-definite
        self.sample_weight = np.ones(len(items)) if sample_weight is None else sample_weight  # of each point's loss
        self.map: Callable[[Array], Array] = np.asarray  # which the items have passed, and any others must
        self.data_size = 2 * items.size  # the numbers in all copies of the points, the caller's included
        self.rows: KeptRows | None = None  # those that are kept, while a solver wants them

    def __len__(self) -> int:
        return self.shape[0]

    def take(self, rows: Array) -> "Gram":
        features = None if self.features is None else self.features[rows]
        part = Gram(self.kernel, self.items[rows], features, self.valid, self.sample_weight[rows])
        part.map, part.data_size = self.map, self.data_size + part.items.size
        return part

    @property
    def value_cost(self) -> float:
        """A rough guess, by which work is cut into pieces and shared among threads."""
        return routes.value_cost(self.shape[1] if len(self.shape) == 2 else None)

    @cached_property
    def row_source(self) -> tuple[RowFormula, Array] | None:
        """The formula and the points from which a compiled loop can compute rows of K by itself."""
        if self.features is not None:
            return DOT_PRODUCT, self.features
        formula = getattr(self.kernel, "row_formula", None)
        return None if formula is None else (formula, self.items)

    @cached_property
    def diagonal(self) -> Array:
        if self.features is not None:
            return np.einsum("ij,ij->i", self.features, self.features)
        return self.kernel.diagonal(self.items)

    @cached_property
    def norms(self) -> Array:
        """‖φ(xᵢ)‖, so that |Kᵢⱼ| ≤ normᵢ normⱼ. No such law holds for an indefinite kernel: that is sampled."""
        if self.valid:
            return np.sqrt(np.abs(self.diagonal))
        sample = self.between(slice(None), slice(None, None, 1 + len(self) // 16))
        return np.sqrt(np.maximum(np.abs(self.diagonal), np.abs(sample).max(axis=1)))

    @cached_property
    def max_norm(self) -> float:
        return float(self.norms.max())

    @cached_property
    def feature_sizes(self) -> Array:
        """The largest size of each explicit feature."""
        assert self.features is not None
        return np.abs(self.features).max(axis=0)

    @cached_property
    def centre(self) -> Array:
        """An origin among the explicit features. One far point would drag the mean away, and the digits with it."""
        assert self.features is not None
        sample = np.sort(self.features[:: 1 + len(self) // 64], axis=0)
        return sample[len(sample) // 2]

    def weights_noise(self, weights: Array, leeway: Array, unit: float) -> float:
        """The rounding error of Φw. It counts for less at a point that has more than a unit of leeway in f."""
        assert self.features is not None
        most = 4 * EPS * float(self.feature_sizes @ np.abs(weights))
        if most <= 1e-12 * unit or not unit:
            return most
        return 4 * EPS * float((np.abs(self.features) @ np.abs(weights) / np.maximum(1, leeway / unit)).max())

    def between(self, rows: Array | slice, columns: Array | slice = slice(None)) -> Array:
        """K[rows, columns], from the kernel."""
        return self.kernel(self.items[rows], self.items[columns])

    def blocks(self) -> Blocks:
        """Like `between`, for many calls."""
        return self.kernel.blocks(self.items, self.items)

    def block(self, rows: Array | slice = slice(None)) -> Array:
        """K[rows, rows], as a new array."""
        if self.rows and isinstance(rows, np.ndarray) and self.rows.fits:
            for _ in self.rows.fetch(np.unique(rows)):
                checkpoint()
            return self.rows.block(rows, rows)
        items = self.items[rows]
        if len(items) ** 2 * self.value_cost < 0.2 * routes.MILLISECOND:
            return np.require(self.kernel(items, items), float, ["C", "W", "O"])
        out = np.empty((len(items), len(items)))
        for _ in fill_symmetric(self.kernel.blocks(items, items), self.value_cost, out):
            checkpoint()
        return out

    def product(self, beta: Array, rows: Array | None = None) -> Array:
        """Kβ, from the true kernel; or just these rows of it, summed term by term."""
        if self.features is not None:
            return (self.features if rows is None else self.features[rows]) @ (beta @ self.features)
        if self.rows:
            return self.rows.product(beta)[slice(None) if rows is None else rows]
        support = (beta != 0).nonzero()[0]  # booleans are searched much sooner than floats
        centres, coef = self.items.take(support, axis=0), beta[support]
        if rows is None or len(rows) <= self.TERM_BY_TERM:
            return self.kernel.matvec(self.items if rows is None else self.items[rows], centres, coef)
        batches = np.array_split(rows, 1 + len(rows) // self.TERM_BY_TERM)
        return np.concatenate([self.kernel.matvec(self.items[batch], centres, coef) for batch in batches])

    def nearest(self, landmarks: Array) -> Array:
        """For each point, which of these rows lies nearest to it in feature space."""
        found, step = [], 1 + _BLOCK // len(landmarks)
        for i in range(0, len(self), step):
            checkpoint()
            if self.features is None:
                similarity = self.between(slice(i, i + step), landmarks)
            else:
                similarity = self.features[i : i + step] @ self.features[landmarks].T
            offsets = self.diagonal[landmarks] / 2
            found.append((similarity - (offsets - offsets.min())).argmax(axis=1))
        return np.concatenate(found)

    @cached_property
    def near_share(self) -> float:
        """The share of `noise` that holds at all but the far points, whose error must not excuse faults elsewhere."""
        if self.features is not None or self.max_norm <= _FAR * self.norms.min():
            return 1.0
        usual = _FAR * np.quantile(self.norms, 0.75, method="lower")
        return float(self.norms[self.norms <= usual].max()) / self.max_norm or 1.0

    def noise(self, beta: Array) -> float:
        """The rounding error to expect in Kβ."""
        terms = beta * self.norms
        return 2 * EPS * self.max_norm * float(np.sqrt(terms @ terms))


def mismatch(features: Array, weights: Array, beta: Array, beta_error: Array | float = 0.0) -> float:
    """‖w - Φᵀβ‖², leaving out what the rounding of Φ and β would explain.

    Half of this is the part of the duality gap that comes from keeping w as a variable of its own.
    """
    rounding = (64 * EPS * np.abs(beta) + beta_error) @ np.abs(features)
    excess = np.maximum(np.abs(weights - beta @ features) - rounding, 0.0)
    return float(excess @ excess)


def distinct_rows(features: Array) -> tuple[Array, Array]:
    """The index of one row of each kind, and for every row the position of its kind among those."""
    if len(np.unique(features.sum(axis=1))) == len(features):  # the usual case, and far quicker to tell
        return np.arange(len(features)), np.arange(len(features))
    whole = np.ascontiguousarray(features + 0.0).view(f"V{features.itemsize * features.shape[1]}").ravel()
    return np.unique(whole, return_index=True, return_inverse=True)[1:]
