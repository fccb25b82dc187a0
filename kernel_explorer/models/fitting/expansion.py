"""All that it takes to compute f = Σ βᵢ k(xᵢ, ·) + b: the support vectors, and no other training point."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.tiles import BLOCK
from kernel_explorer.models.fitting.rivals import places_of_pairs, spread_out

_FEW = 1_000_000  # kernel values times outputs, up to which one sum over all the classes is the quicker
_AT_ONCE = 600_000  # values of f


@dataclass(frozen=True, eq=False)
class Expansion:
    kernel: Kernel
    centres: Array  # the support vectors, in the order of the training points
    coef: Array  # β, with a column for each rival: see `rivals`. It is 0 in an output whose terms cancel.
    class_of: Array  # of each centre, as an index; 0 where there is one output
    intercepts: Array  # b, for each output
    weights: Array | None  # w, (features, outputs). Where it is known, f is computed from it.

    def values(self, items: Array) -> Array:
        """f at these checked items, (points, outputs)."""
        if self.weights is not None:
            return self._from_weights(items, self.weights)
        outputs = len(self.intercepts)
        if outputs <= 6 or max(len(items), 20) * len(self.centres) * outputs <= _FEW:
            return self.kernel.matvec(items, self.centres, spread_out(self.coef, self.class_of)) + self.intercepts
        return self._class_by_class(items)

    def in_pieces(self, items: Array, function: Callable[[Array], Array]) -> Array:
        """What the function makes of f, row by row, without holding f for all the points and all the pairs."""
        return np.concatenate([function(self.values(items[rows])) for rows in self.pieces(len(items))])

    def pieces(self, points: int) -> list[slice]:
        step = max(64, _AT_ONCE // len(self.intercepts))
        return [slice(start, start + step) for start in range(0, max(points, 1), step)]

    def _class_by_class(self, items: Array) -> Array:
        """A class's terms are in only a few of the outputs."""
        classes = self.coef.shape[1] + 1
        sums = np.zeros((classes, classes - 1, len(items)))
        for index in np.unique(self.class_of).tolist():
            members = np.flatnonzero(self.class_of == index)
            sums[index] = self.kernel.matvec(items, self.centres[members], self.coef[members]).T
        rows, (negative, positive) = sums.reshape(classes * (classes - 1), len(items)), places_of_pairs(classes)
        values = rows[negative]
        values += rows[positive]
        values += self.intercepts[:, None]
        return values.T

    def _from_weights(self, items: Array, weights: Array) -> Array:
        out, step = np.empty((len(items), len(self.intercepts))), 1 + BLOCK // len(weights)
        for i in range(0, len(items), step):
            checkpoint()
            out[i : i + step] = self.kernel.features(items[i : i + step]) @ weights
        return out + self.intercepts
