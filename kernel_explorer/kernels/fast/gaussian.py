"""Shortcuts for the RBF kernel. Each falls back on the compiled loops where it would be slower or less exact.

In one or two dimensions, a sum of wide bumps is so smooth that its values at a few nodes give all the others to
rounding error, and a sum of narrow ones is a convolution on a lattice. Their error does not fade with the sum, though,
so where the sum has faded away it would drown the sign: there the sum is taken term by term.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from kernel_explorer import jit, parallel, routes
from kernel_explorer.arrays import EPS, Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.kernels.fast.convolution import WIDTHS, Lattice, LatticeProduct
from kernel_explorer.kernels.fast.grids import ascending, by_spreading
from kernel_explorer.kernels.fast.interpolation import ChebyshevNodes, EvenNodes, chebyshev_matrix, from_lattice
from kernel_explorer.kernels.fast.products import ByProducts
from kernel_explorer.kernels.fast.radial import FastRadial

_TILE = 512
_PER_POINT = 60  # what interpolating at one point costs, in kernel values
_PER_WINDOW = 250  # and spreading from one, or gathering at one
_MOST_STEPS = 2_000


class FastGaussian(FastRadial):
    power = 2

    def __call__(self, a: Array, b: Array) -> Array:
        products = self._by_products(a, b)
        return products(slice(None), slice(None)) if products else super().__call__(a, b)

    def blocks(self, a: Array, b: Array) -> Callable[[Array | slice, slice], Array]:
        return self._by_products(a, b) or super().blocks(a, b)

    def matvec(self, a: Array, b: Array, coef: Array) -> Array:
        if products := self._by_products(a, b):
            return _in_tiles(products, coef)
        if len(a) < 1_000 or len(b) < _PER_POINT or a.shape[1] > 2 or not jit.ready():
            return super().matvec(a, b, coef)
        flat, centres, columns = _plane(a), _plane(b), coef.reshape(len(b), -1).T
        route = self._interpolation(flat, centres, len(columns)) or self._convolution(flat, centres, len(columns))
        if route is None:
            return super().matvec(a, b, coef)
        out = np.empty((len(a), len(columns)))
        for sums, column in zip(out.T, columns, strict=True):
            checkpoint()
            sums[:] = route(column)
            faded = np.abs(sums) < _faint(column)
            if faded.any():
                sums[faded] = super().matvec(a[faded], b, column)
        return out.reshape(len(a), *coef.shape[1:])

    def rough_product(self, points: Array, error: float) -> LatticeProduct | None:
        """For a solver that multiplies by K many times: a quick β → Kβ that errs by less than `error`·‖β‖."""
        if points.shape[1] > 2 or not jit.ready():
            return None
        flat, norm = _plane(points), 1.0
        for width in WIDTHS:
            lattice = Lattice.around(flat, self.gamma, width)
            if lattice is None or 3 * width**2 > len(points):
                return None
            if lattice.error * norm < error:
                product = LatticeProduct(lattice, flat)
                norm = float(product(np.ones(len(points))).max())  # at least ‖K‖
                if (lattice.error + 10 * EPS) * norm < error:
                    return product
        return None

    def _interpolation(self, a: Array, b: Array, columns: int) -> Callable[[Array], Array] | None:
        """The sums at a from those on a lattice, if no other route is cheaper. This suits wide bumps."""
        x, y = (EvenNodes(float(along.min()), float(along.max()), _step(self.gamma)) for along in a.T)
        if not (x.high - x.low) + (y.high - y.low) < _MOST_STEPS * x.step:
            return None
        cost = (x.count * y.count / 22 + x.count + y.count) * len(b) + _PER_POINT * len(a)
        if cost >= min(len(a) * len(b) / columns, _windows_cost(a, b)):
            return None
        moved = b - (x.low, y.low)
        return lambda coef: from_lattice(x, y, FastRadial.grid(self, x.nodes(), y.nodes(), moved, coef), a)

    def _convolution(self, a: Array, b: Array, columns: int) -> Callable[[Array], Array] | None:
        """The sums at a through windows of nodes, if that is cheaper than term by term. This suits narrow bumps."""
        if _windows_cost(a, b) * columns >= len(a) * len(b):
            return None
        lattice = Lattice.around(np.vstack([a, b]), self.gamma, WIDTHS[-1])
        return None if lattice is None else partial(lattice.matvec, a, b)

    def grid(self, xs: Array, ys: Array, centres: Array, coef: Array) -> Array:
        return self.grids(xs, ys, centres, coef[:, None], tails=True)[0]

    def grids(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Array:
        if min(len(xs), len(ys), len(centres)) > 64:
            x, y = _axis(xs, self.gamma), _axis(ys, self.gamma)
            if 2 * x.count <= len(xs) and 2 * y.count <= len(ys) and 1.5 * y.count <= len(centres):
                coarse = super().grids(x.nodes(), y.nodes(), centres - (x.middle, y.middle), coef, tails)
                if not tails or all(np.abs(sums).min() > _faint(c) for sums, c in zip(coarse, coef.T, strict=True)):
                    to_xs, to_ys = (chebyshev_matrix(on, at.astype(float).tobytes()) for on, at in ((x, xs), (y, ys)))
                    return to_ys @ (coarse @ to_xs.T)
        if not tails and jit.ready() and len(centres) and 1e-100 < self.gamma < 1e100 and ascending(xs, ys):
            spread = by_spreading(self.gamma, xs, ys, centres, coef)
            if spread is not None:
                return spread
        return super().grids(xs, ys, centres, coef, tails)

    def _by_products(self, a: Array, b: Array) -> ByProducts | None:
        if a.shape[1] < 8 or min(len(a), len(b)) < 16 or len(a) * b.size < 100_000 or not jit.ready():
            return None
        products = ByProducts(self.gamma, a, b)
        return products if products.usable else None


def _in_tiles(products: ByProducts, coef: Array) -> Array:
    def sums(top: int) -> Array:
        total, rows = np.zeros(()), slice(top, top + _TILE // 2)
        for left in range(0, len(coef), _TILE):
            checkpoint()
            total = total + products(rows, slice(left, left + _TILE)) @ coef[left : left + _TILE]
        return total

    cost = len(products.a) * len(coef) * routes.value_cost(products.a.shape[1])
    with parallel.blas_threads_taken():
        return np.concatenate(parallel.each(sums, range(0, len(products.a), _TILE // 2), cost))


def _windows_cost(a: Array, b: Array) -> float:
    return _PER_WINDOW * (len(a) + len(b) + 500)  # the lattice itself costs as much as some hundreds of points


def _axis(positions: Array, gamma: float) -> ChebyshevNodes:
    low, high = float(positions.min()), float(positions.max())
    widths = min((high - low) / 2 * math.sqrt(gamma), 1e6)
    return ChebyshevNodes((low + high) / 2, (high - low) / 2, 4 * math.ceil(3 * widths + 3.5) if high > low else 1)


def _step(gamma: float) -> float:
    """A patch errs by at most 1,600 (step √γ)¹⁶ of a bump's height. Four bits keep its multiples exact."""
    fraction, exponent = math.frexp(min(0.064 / math.sqrt(gamma), 1e100))
    return math.ldexp(math.floor(16 * fraction), exponent - 4)


def _plane(points: Array) -> Array:
    return np.asarray(points, float) if points.shape[1] == 2 else np.column_stack([points, np.zeros(len(points))])


def _faint(coef: Array) -> float:
    return 100 * EPS * math.sqrt(coef @ coef)
