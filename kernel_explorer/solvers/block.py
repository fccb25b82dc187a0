"""The programme restricted to a working set, small enough to hold densely."""

from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array


@dataclass(eq=False)
class Block:
    """The methods improve `x` in place, and keep `residuals` and `weights` in step with it."""

    matrix: Array  # K on the working set; or, where there are weights, Φᵀ
    x: Array
    residuals: Array  # t - Kβ, without the multipliers
    targets: Array
    lower: Array
    upper: Array
    groups: Array
    group_count: int
    weights: Array  # w; empty where the kernel has no explicit features

    def free_count(self) -> int:
        return int(np.count_nonzero((self.x > self.lower) & (self.x < self.upper)))
