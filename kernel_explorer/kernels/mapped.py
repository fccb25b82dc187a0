"""A kernel applied after an explicit feature map."""

from dataclasses import dataclass, field

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.errors import InputError
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.dot_product import Linear
from kernel_explorer.kernels.fast.accelerator import Accelerator
from kernel_explorer.kernels.fast.mapped import FastMapped
from kernel_explorer.kernels.maps import FeatureMap


@dataclass(frozen=True)
class Mapped(Kernel):
    """k(φ(x), φ(z)), where `map` is φ and `kernel` is k. The default k makes any model linear in the map's features.

    >>> from kernel_explorer import Powers
    >>> Mapped(Powers(degree=2))(np.array([[2.0]]), np.array([[3.0]]))  # (2, 4)·(3, 9)
    array([[42.]])
    """

    title = "Feature map"

    map: FeatureMap
    kernel: Kernel = field(default_factory=Linear)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (isinstance(self.map, FeatureMap) and isinstance(self.kernel, Kernel)):
            raise InputError("Mapped takes a feature map and a kernel, such as Mapped(Powers(3), Linear()).")
        if self.kernel.domain != "vector":
            raise InputError(f"The {self.kernel.title} kernel cannot follow a feature map, which makes coordinates.")

    @property
    def always_valid(self) -> bool:
        return self.kernel.always_valid

    def evaluate(self, a: Array, b: Array) -> Array:
        feature_map = self.map.ready_for(b if len(b) else a)
        return self.kernel(feature_map(a), feature_map(b))

    def diagonal(self, a: Array) -> Array:
        return self.kernel.diagonal(self.map(a))

    def formula(self) -> str:
        if self.kernel == Linear():
            return f"φ(<i>x</i>)·φ(<i>z</i>), where φ(<i>x</i>) = {self.map.formula()}"
        return f"{self.kernel.formula()}, after each <i>x</i> becomes {self.map.formula()}"

    def adapted(self, items: Array) -> Kernel:
        super().adapted(items)
        if not len(items):
            return self
        feature_map = self.map.adapted(items)
        mapped = feature_map(items[:1] if feature_map.bounded and self.kernel == Linear() else items)
        if not np.isfinite(mapped).all():
            raise InputError(
                "A feature is not a finite number at some of these points: look for an overflow, "
                "a division by zero, or a root or logarithm of a negative number."
            )
        ready = self.kernel.adapted(mapped)
        return self if ready is self.kernel and feature_map is self.map else Mapped(feature_map, ready)

    def feature_count(self, dimension: int) -> int | None:
        return self.kernel.feature_count(self.map.length(dimension))

    def features(self, a: Array) -> Array:
        return self.kernel.features(self.map(a))

    def feature_names(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return self.kernel.feature_names(self.map.names(names))

    def feature_grid(self, xs: Array, ys: Array, weights: Array) -> Array | None:
        return self.map.grid(xs, ys, weights) if self.kernel == Linear() else None

    def accelerator(self) -> Accelerator:
        return FastMapped(self.map, self.kernel, linear=self.kernel == Linear())
