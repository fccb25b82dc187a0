"""A sum of narrow RBF bumps on a grid with ascending axes. It drops what has faded away.

A narrow bump is added only to the nodes near it. A wider one is a bump of 3γ, blurred by one of 1.5γ. So the narrower
bumps are summed on a coarse lattice, and two matrix products blur them all at once.
"""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.exponential import fading
from kernel_explorer.kernels.fast.accelerator import PRODUCT_COST
from kernel_explorer.kernels.fast.choice import Route
from kernel_explorer.kernels.fast.grids import ascending, for_loops
from kernel_explorer.kernels.fast.radial_loops import RadialProfile, matrix_by_loop

_FADED = 39.0  # e⁻³⁹ is a twentieth of the rounding error of 1
_PATCH = 32  # nodes of the lattice, along each axis, that a centre is spread over


def spreading_routes(gamma: float, xs: Array, ys: Array, centres: Array, coef: Array, terms: int) -> Iterator[Route]:
    """`terms` is the number of coefficients that are not 0."""
    width, height = float(xs[-1]) - float(xs[0]), float(ys[-1]) - float(ys[0])
    if not (1e-100 < gamma < 1e100 and 0 <= width < 1e100 and 0 <= height < 1e100):
        return
    reach = math.sqrt(_FADED / gamma)
    wide, high = len(xs) * 2 * reach / max(width, 2 * reach), len(ys) * 2 * reach / max(height, 2 * reach)
    run = partial(_bumps, gamma, reach, xs, ys, centres, coef)
    yield Route("spreading", terms * high * (6 + wide / 5), run, compiled=True, prepare=partial(ascending, xs, ys))

    blur = _Blur(gamma, xs, ys, centres, coef)
    columns, rows = 0.85 * width / blur.step + _PATCH, 0.85 * height / blur.step + _PATCH  # of a usual lattice
    cost = terms * _PATCH * 12 + coef.shape[1] * rows * len(xs) * (columns + len(ys)) * PRODUCT_COST
    yield Route("blurring", cost, blur.sums, compiled=True, prepare=blur.prepare)


class _Blur:
    def __init__(self, gamma: float, xs: Array, ys: Array, centres: Array, coef: Array) -> None:
        self.gamma, self.xs, self.ys, self.centres, self.coef = gamma, xs, ys, centres, coef
        fraction, exponent = math.frexp(0.2418 / math.sqrt(gamma))  # the blur's sum then errs by 1e-16 of its integral
        self.step = math.ldexp(math.floor(64 * fraction), exponent - 6)  # six bits keep its multiples exact

    def prepare(self) -> bool:
        """Lays the lattice, if one fits."""
        self.columns = _lattice(self.xs, self.centres[:, 0], self.step)
        self.rows = _lattice(self.ys, self.centres[:, 1], self.step)
        return bool(self.columns and self.rows) and ascending(self.xs, self.ys)

    def sums(self) -> Array:
        checkpoint()
        gamma, step = self.gamma, self.step
        across, up = (step * np.arange(each.start, each.stop) for each in (self.columns, self.rows))
        coarse = _bumps(3 * gamma, _PATCH / 2 * step, across, up, self.centres, self.coef)
        blur = RadialProfile(1.5 * gamma, power=2, order=0)
        to_xs = matrix_by_loop(blur, across[:, None], self.xs[:, None])
        to_ys = matrix_by_loop(blur, self.ys[:, None], up[:, None])
        to_ys *= 4.5 * gamma * step * step / math.pi
        return to_ys @ (coarse.reshape(-1, len(across)) @ to_xs).reshape(len(coarse), len(up), len(self.xs))


def _lattice(nodes: Array, centres: Array, step: float) -> range:
    """The multiples of the step that are near both the centres and the nodes. Empty if they are too many or too far."""
    low = max(float(centres.min()) / step - _PATCH / 2, float(nodes[0]) / step - 22)
    high = min(float(centres.max()) / step + _PATCH / 2, float(nodes[-1]) / step + 22)
    return range(math.floor(low), math.ceil(high) + 1) if -1e13 < low < high < min(1e13, low + 1_000) else range(0)


def _bumps(gamma: float, reach: float, xs: Array, ys: Array, centres: Array, coef: Array) -> Array:
    out = np.zeros((coef.shape[1], len(ys), len(xs)))
    xs, ys, centres, coef = map(for_loops, (xs, ys, centres, coef))
    for i in range(0, len(centres), 2_000):
        checkpoint()
        _spread(gamma, reach, xs, ys, centres[i : i + 2_000], coef[i : i + 2_000], out)
    return out


@jit.helper
def _count_below(nodes: Array, limit: float) -> int:
    low, count = 0, len(nodes)
    while count > 1:
        half = count // 2
        low = low + half if nodes[low + half] < limit else low
        count -= half
    return low + 1 if nodes[low] < limit else low


@jit.helper
def _bump(gamma: float, reach: float, nodes: Array, centre: float, out: Array) -> tuple[int, int]:
    """Fills `out` with the bump's values at the nodes within reach, and gives the first of those and their number."""
    first = _count_below(nodes, centre - reach)
    near = nodes[first : _count_below(nodes, np.nextafter(centre + reach, np.inf))]
    for j in range(len(near)):
        out[j] = fading(-gamma * (near[j] - centre) * (near[j] - centre))
    return first, len(near)


@jit.helper
def _add_outer(weight: float, up: Array, across: Array, bottom: int, left: int, out: Array) -> None:
    for k in range(len(up)):
        row, factor = out[bottom + k, left:], weight * up[k]
        for j in range(len(across)):
            row[j] += factor * across[j]


@jit.loop("f8, f8, f8[::1], f8[::1], f8[:, ::1], f8[:, ::1], f8[:, :, ::1]")
def _spread(gamma: float, reach: float, xs: Array, ys: Array, centres: Array, coef: Array, out: Array) -> None:
    across, up = np.empty(len(xs)), np.empty(len(ys))
    for i in range(len(centres)):
        left, wide = _bump(gamma, reach, xs, centres[i, 0], across)
        bottom, high = _bump(gamma, reach, ys, centres[i, 1], up)
        for output in range(len(out)):
            if coef[i, output] != 0:
                _add_outer(coef[i, output], up[:high], across[:wide], bottom, left, out[output])
