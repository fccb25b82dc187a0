"""The routes of the RBF kernel.

In one or two dimensions, a sum of wide bumps is so smooth that its values at a few nodes give all the others to
rounding error, and a sum of narrow ones is a convolution on a lattice. Their error does not fade with the sum, though,
so where the sum has faded away it would drown the sign: there the sum is taken term by term.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from kernel_explorer.arrays import EPS, Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.kernels.fast.accelerator import PRODUCT_COST
from kernel_explorer.kernels.fast.choice import Route
from kernel_explorer.kernels.fast.convolution import WIDTHS, Lattice, LatticeProduct
from kernel_explorer.kernels.fast.grids import by_factors, count_terms, factors_cost
from kernel_explorer.kernels.fast.interpolation import ChebyshevNodes, EvenNodes, chebyshev_matrix, from_lattice
from kernel_explorer.kernels.fast.products import ByProducts
from kernel_explorer.kernels.fast.radial import FastExponential, RadialKernel
from kernel_explorer.kernels.fast.radial_loops import sums_by_loop
from kernel_explorer.kernels.fast.spreading import spreading_routes

_MANY_AXES = 8  # with fewer, a matrix product saves nothing
_MANY_POINTS = 1_000  # for fewer, no lattice is laid
_PATCH_COST = 78  # of interpolating at one point
_WINDOW_COST = 325.0  # of spreading from one point, or of gathering at one
_MOST_STEPS = 2_000


class FastGaussian(FastExponential):
    power = 2

    def matrix_routes(self, a: Array, b: Array) -> Iterator[Route]:
        yield from super().matrix_routes(a, b)
        if a.shape[1] >= _MANY_AXES and len(a) and len(b):
            cost, compiled = _products_cost(a, b), ByProducts(self.gamma, a, b, compiled=True)
            yield Route("products", cost, compiled.matrix, True, compiled.prepare, lambda: compiled.block)
            cost, plain = cost + 20_000 + 9 * len(a) * len(b), ByProducts(self.gamma, a, b, compiled=False)
            yield Route("numpy products", cost, plain.matrix, False, plain.prepare, lambda: plain.block)

    def matrix_cost(self, a: Array, b: Array) -> float:
        by_loop = super().matrix_cost(a, b)
        return min(by_loop, _products_cost(a, b)) if a.shape[1] >= _MANY_AXES else by_loop

    def sum_routes(self, a: Array, b: Array, coef: Array) -> Iterator[Route]:
        yield from super().sum_routes(a, b, coef)
        if a.shape[1] >= _MANY_AXES and len(a) and len(b):
            cost = _products_cost(a, b) + PRODUCT_COST * len(a) * coef.size
            products = ByProducts(self.gamma, a, b, compiled=True)
            yield Route("products", cost, partial(products.sums, coef), compiled=True, prepare=products.prepare)
        if 1 <= a.shape[1] == b.shape[1] <= 2 and len(a) >= _MANY_POINTS and len(b):
            yield from self._lattice_routes(a, b, coef)

    def _lattice_routes(self, a: Array, b: Array, coef: Array) -> Iterator[Route]:
        outputs, points, centres = coef.size // len(b), _plane(a), _plane(b)
        convolution = _Convolution(self.gamma, points, centres)
        cost = outputs * _WINDOW_COST * (len(a) + len(b) + 500)  # the lattice costs as much as some hundreds of points
        run = partial(self._mended, convolution.sums, a, b, coef)
        yield Route("convolution", cost, run, compiled=True, prepare=convolution.prepare)

        x, y = (EvenNodes(*_extent(along), _step(self.gamma)) for along in points.T)

        def interpolated(column: Array) -> Array:
            at_nodes = by_factors([self.kernel], x.nodes(), y.nodes(), centres - (x.low, y.low), column[:, None])
            return from_lattice(x, y, at_nodes[0], points)

        if (x.high - x.low) + (y.high - y.low) < _MOST_STEPS * x.step:
            cost = outputs * (1.3 * factors_cost(x.count, y.count, len(b), 0) + _PATCH_COST * len(a))
            yield Route("interpolation", cost, partial(self._mended, interpolated, a, b, coef), compiled=True)

    def _mended(self, sums_of: Callable[[Array], Array], a: Array, b: Array, coef: Array) -> Array:
        """The sums for each column of `coef`, with those that have faded away taken again term by term."""
        columns = coef.reshape(len(b), -1).T
        out = np.empty((len(a), len(columns)))
        for sums, column in zip(out.T, columns, strict=True):
            checkpoint()
            sums[:] = sums_of(column)
            faded = np.abs(sums) < _faint(column)
            if faded.any():
                sums[faded] = sums_by_loop(self.profile, a[faded], b, column)
        return out.reshape(len(a), *coef.shape[1:])

    def rough_routes(self, points: Array, error: float) -> Iterator[Route]:
        if points.shape[1] <= 2:
            cost = 2 * WIDTHS[0] ** 2 * len(points)
            yield Route("convolution", cost, partial(self._lattice_product, points, error), compiled=True)

    def _lattice_product(self, points: Array, error: float) -> LatticeProduct | None:
        """With the narrowest windows that are exact enough, unless those save too little."""
        flat, norm = _plane(points), 1.0
        for width in WIDTHS:
            if 3 * width**2 > len(points) or (lattice := Lattice.around(flat, self.gamma, width)) is None:
                return None
            if lattice.error * norm < error:
                product = LatticeProduct(lattice, flat)
                norm = float(product(np.ones(len(points))).max())  # at least ‖K‖
                if (lattice.error + 10 * EPS) * norm < error:
                    return product
        return None

    def grid_routes(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Iterator[Route]:
        terms, outputs = count_terms(coef), coef.shape[1]
        cost = factors_cost(len(xs), len(ys), terms, outputs)
        yield Route("factors", cost, partial(by_factors, [self.kernel], xs, ys, centres, coef))
        if not (len(xs) and len(ys) and len(centres)):
            return
        if not tails:
            yield from spreading_routes(self.gamma, xs, ys, centres, coef, terms)
        x, y = _axis(xs, self.gamma), _axis(ys, self.gamma)
        if 2 * x.count <= len(xs) and 2 * y.count <= len(ys):
            refining = outputs * y.count * len(xs) * (x.count + len(ys)) * PRODUCT_COST
            cost = 10_000 + factors_cost(x.count, y.count, terms, 0) + refining
            grid = _CoarseGrid(self.kernel, x, y, centres, coef, tails)
            yield Route("interpolation", cost, partial(grid.refined, xs, ys), prepare=grid.prepare)


class _Convolution:
    """Sums at these points through windows of nodes."""

    lattice: Lattice | None

    def __init__(self, gamma: float, points: Array, centres: Array) -> None:
        self.gamma, self.points, self.centres = gamma, points, centres

    def prepare(self) -> bool:
        self.lattice = Lattice.around(np.vstack([self.points, self.centres]), self.gamma, WIDTHS[-1])
        return self.lattice is not None

    def sums(self, coef: Array) -> Array:
        assert self.lattice is not None
        return self.lattice.matvec(self.points, self.centres, coef)


class _CoarseGrid:
    """Sums at Chebyshev nodes, from which those on a fine grid follow."""

    sums: Array

    def __init__(
        self, kernel: RadialKernel, x: ChebyshevNodes, y: ChebyshevNodes, centres: Array, coef: Array, tails: bool
    ) -> None:
        self.kernel, self.x, self.y, self.centres, self.coef, self.tails = kernel, x, y, centres, coef, tails

    def prepare(self) -> bool:
        """False if a sum fades away somewhere, and must keep its sign there."""
        x, y = self.x, self.y
        self.sums = by_factors([self.kernel], x.nodes(), y.nodes(), self.centres - (x.middle, y.middle), self.coef)
        outputs = zip(self.sums, self.coef.T, strict=True)
        return not self.tails or all(np.abs(sums).min() > _faint(column) for sums, column in outputs)

    def refined(self, xs: Array, ys: Array) -> Array:
        to_xs = chebyshev_matrix(self.x, xs.astype(float).tobytes())
        to_ys = chebyshev_matrix(self.y, ys.astype(float).tobytes())
        return to_ys @ (self.sums @ to_xs.T)


def _products_cost(a: Array, b: Array) -> float:
    return 11_000 + 2.1 * (a.size + b.size) + len(a) * len(b) * (1.1 + PRODUCT_COST * a.shape[1])


def _extent(positions: Array) -> tuple[float, float]:
    return float(positions[positions.argmin()]), float(positions[positions.argmax()])  # quicker than min and max


def _axis(positions: Array, gamma: float) -> ChebyshevNodes:
    low, high = _extent(positions)
    widths = min((high - low) / 2 * math.sqrt(gamma), 1e6)
    return ChebyshevNodes((low + high) / 2, (high - low) / 2, 4 * math.ceil(3 * widths + 3.5) if high > low else 1)


def _step(gamma: float) -> float:
    """A patch errs by at most 1,600 (step √γ)¹⁶ of a bump's height. Four bits keep its multiples exact."""
    fraction, exponent = math.frexp(min(0.064 / math.sqrt(gamma), 1e100))
    return math.ldexp(math.floor(16 * fraction), exponent - 4)


def _plane(points: Array) -> Array:
    return np.asarray(points, float) if points.shape[1] == 2 else np.column_stack([points, np.zeros(len(points))])


def _faint(coef: Array) -> float:
    """The size below which a sum with these coefficients is lost in rounding error."""
    return 100 * EPS * math.sqrt(coef @ coef)
