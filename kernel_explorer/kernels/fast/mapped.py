"""The routes of a kernel after a feature map. They map the centres only once."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.kernels.fast.accelerator import HANDED_ON, Accelerator, AnyKernel
from kernel_explorer.kernels.fast.choice import Route
from kernel_explorer.kernels.tiles import BLOCK, stacked


class FastMapped(Accelerator):
    def __init__(self, feature_map: Any, kernel: AnyKernel, linear: bool) -> None:
        self.map, self.kernel, self.linear = feature_map, kernel, linear

    @property
    def factors_on_grid(self) -> bool:
        return self.linear

    def sum_routes(self, a: Array, b: Array, coef: Array) -> Iterator[Route]:
        yield Route("features", HANDED_ON, partial(self._sums, a, b, coef))

    def grid_routes(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Iterator[Route]:
        if self.linear:
            grids = (self._grid(xs, ys, centres[column != 0], column[column != 0]) for column in coef.T)
            yield Route("features", HANDED_ON, partial(stacked, grids))

    def _sums(self, a: Array, b: Array, coef: Array) -> Array:
        feature_map = self.map.ready_for(b if len(b) else a)
        centres = feature_map(b)
        out = np.zeros((len(a), *coef.shape[1:]))
        step = BLOCK // centres.shape[1]
        for i in range(0, len(a), step):
            out[i : i + step] = self.kernel.matvec(feature_map(a[i : i + step]), centres, coef)
        return out

    def _grid(self, xs: Array, ys: Array, centres: Array, coef: Array) -> Array:
        with np.errstate(all="ignore"):
            feature_map = self.map.ready_for(centres)
            return feature_map.grid(xs, ys, coef @ feature_map(centres))
