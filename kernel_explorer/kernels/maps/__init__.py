"""What every explicit feature map φ offers. The maps themselves are in the files beside this one."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.errors import MAX_EXPLICIT, InputError
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.subclassing import own_members
from kernel_explorer.kernels.tiles import grid_points
from kernel_explorer.parameters import Parameterised


@dataclass(frozen=True)
class FeatureMap(Parameterised):
    title: ClassVar[str]
    most_features: ClassVar[int] = MAX_EXPLICIT
    bounded: ClassVar[bool] = False  # whether φ(x) is finite wherever x is

    def __init_subclass__(cls, **options: Any) -> None:
        """A subclass that changes a finished map inherits neither its route on a grid nor the name of its kernel."""
        super().__init_subclass__(**options)
        own = own_members(cls, FeatureMap) or set()
        if any(name == "__call__" or (name.startswith("_") and not name.startswith("__")) for name in own):
            for name in {"_grid", "kernel", "bounded"} - own:
                setattr(cls, name, vars(FeatureMap)[name])

    @property
    def appends(self) -> bool:
        """Whether φ(x) is x with one more coordinate, which can be shown as a height."""
        return False

    def __call__(self, X: Array) -> Array:
        """φ of each row."""
        self.length(X.shape[1])
        with np.errstate(all="ignore"):
            return self._features(np.asarray(X, float))

    def length(self, dimension: int) -> int:
        """The length of φ(x); an InputError if the map does not suit the dimension, or would be too long."""
        count = self._length(dimension)
        if count > self.most_features:
            raise InputError(
                f"This map would make {count:,} features, more than the limit of {self.most_features:,}: "
                "use a kernel, which needs none of them."
            )
        return count

    def adapted(self, points: Array) -> Self:
        """This map, ready for these training points; an InputError if it does not suit them."""
        return self

    def ready_for(self, points: Array) -> Self:
        """The same, unless it has learned from some points already."""
        return self

    def names(self, coordinate_names: tuple[str, ...]) -> tuple[str, ...]:
        """A plain-text name for each feature."""
        self.length(len(coordinate_names))
        return self._names(tuple(coordinate_names))

    def grid(self, xs: Array, ys: Array, weights: Array) -> Array:
        """weights·φ(·) on a grid, shape (len(ys), len(xs))."""
        self.length(2)
        with np.errstate(all="ignore"):
            return self._grid(xs, ys, weights)

    def kernel(self) -> Kernel | None:
        """The kernel that φ(x)·φ(z) equals or converges to, where it has a name."""
        return None

    def formula(self) -> str:
        """The right side of φ(x) = …, as rich text."""
        raise NotImplementedError

    def _length(self, dimension: int) -> int:
        raise NotImplementedError

    def _features(self, X: Array) -> Array:
        raise NotImplementedError

    def _names(self, names: tuple[str, ...]) -> tuple[str, ...]:
        raise NotImplementedError

    def _grid(self, xs: Array, ys: Array, weights: Array) -> Array:
        return np.array([self(grid_points(xs, ys[i : i + 1])) @ weights for i in range(len(ys))])
