"""A weighted sum of sigmoid kernels on a grid, at the cost of one division for each term and node.

The kernel is tanh(u + v), where u depends only on a node's column and v only on its row. That is
(p − q) / (p + q) with p = e²ᵘ and q = e⁻²ᵛ. Where u and v are small, (s + t) / (1 + st) with s = tanh u and
t = tanh v keeps more digits.
"""

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.kernels.fast.stepwise import Stepwise, run
from kernel_explorer.kernels.steps import Operation, Steps

_LARGEST = 300.0  # u or v whose exponential leaves room for a weight
_CENTRES = 256  # at a time


class FastSigmoid(Stepwise):
    gamma: float
    coef0: float

    def steps(self, dimension: int) -> Steps:
        return _of_dot("tanh", self.gamma, self.coef0)

    def grid_cost(self, centres: Array, coef: Array) -> float:
        size = float(np.abs(centres).max(initial=0))
        divided = 0.42 * np.count_nonzero(coef) if 1.25 * self.gamma * size * size < _LARGEST else np.inf
        return min(divided, super().grid_cost(centres, coef))

    def grids(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Array | None:
        gamma, coef0 = self.gamma, self.coef0
        x, y, u, v, weight = (float(np.abs(each).max(initial=0)) for each in (xs, ys, *centres.T, coef))
        largest = gamma * max(x * u, y * v) + abs(coef0)
        if not (jit.ready() and largest < _LARGEST and weight < 1e30):
            return None
        if small := largest < 1:
            of_x, of_y = _of_dot("tanh", gamma, coef0), _of_dot("tanh", gamma, 0.0)
        else:
            of_x, of_y = _of_dot("exp", 2 * gamma, 2 * coef0), _of_dot("exp", -2 * gamma, 0.0)
        out = np.zeros((coef.shape[1], len(ys), len(xs)))
        height = 1 + 50_000 // (1 + len(xs) * len(out))  # rows between two checkpoints
        for i in range(0, len(centres), 4 * _CENTRES):
            some, weights = centres[i : i + 4 * _CENTRES], np.array(coef[i : i + 4 * _CENTRES].T, float, order="C")
            across, up = run(of_x, xs[:, None], some[:, :1]), run(of_y, ys[:, None], some[:, 1:])
            for row in range(0, len(ys), height):
                checkpoint()
                _add_terms(across, up[row : row + height], weights, small, row, out)
        return out


def _of_dot(function: str, gamma: float, coef0: float) -> Steps:
    return (
        Operation("dot", gamma),
        *((Operation("number", coef0), Operation("+")) if coef0 else ()),
        Operation(function),
    )


@jit.reduction
def _sum(across: Array, up: Array, coef: Array, small: bool) -> float:
    total = 0.0
    for i in range(len(coef)):
        p, q = across[i], up[i]
        total += coef[i] * ((p + q if small else p - q) / (1 + p * q if small else p + q))
    return total


@jit.helper
def _add_output(across: Array, up: Array, coef: Array, small: bool, chosen: Array, spare: Array, out: Array) -> None:
    """Gathers the terms that this output uses, a batch at a time, and sums them at every node."""
    count = 0
    for i in range(len(coef)):
        chosen[count] = i
        count += coef[i] != 0
        if count == _CENTRES or (count and i == len(coef) - 1):
            for row in range(len(spare)):
                source = coef if row == 0 else up[row - 1] if row <= len(up) else across[row - 1 - len(up)]
                for j in range(count):
                    spare[row, j] = source[chosen[j]]
            for row in range(len(up)):
                for j in range(len(across)):
                    out[row, j] += _sum(spare[1 + len(up) + j], spare[1 + row], spare[0, :count], small)
            count = 0


@jit.loop("f8[:, ::1], f8[:, ::1], f8[:, ::1], b1, i8, f8[:, :, ::1]")
def _add_terms(across: Array, up: Array, coef: Array, small: bool, bottom: int, out: Array) -> None:
    chosen, spare = np.empty(_CENTRES, np.int64), np.empty((1 + len(up) + len(across), _CENTRES))
    for output in range(len(out)):
        _add_output(across, up, coef[output], small, chosen, spare, out[output, bottom:])
