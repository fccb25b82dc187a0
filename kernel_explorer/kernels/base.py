"""What every kernel offers, and the sums, products and multiples that + and * make of kernels.

A new kernel needs only `evaluate` and `formula`. The sum, product or positive multiple of true kernels is one too.
"""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from typing import Any, ClassVar, Self, TypeGuard, TypeVar

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import number
from kernel_explorer.formula_rows import RowFormula
from kernel_explorer.kernels.fast.accelerator import GRID_COST, PRODUCT_COST, Accelerator, has_grid, terms_cost
from kernel_explorer.kernels.fast.choice import Blocks, Route, choose_route
from kernel_explorer.kernels.fast.combinations import Factors, FastProduct, FastScaled, FastSum
from kernel_explorer.kernels.language.printing import is_sum
from kernel_explorer.kernels.monomials import Terms, monomial_count
from kernel_explorer.kernels.pair_table import Measures
from kernel_explorer.kernels.series import Series
from kernel_explorer.kernels.subclassing import drop_inherited_shortcuts
from kernel_explorer.kernels.tiles import grid_points, stacked, sum_in_tiles
from kernel_explorer.parameters import LogRange, Parameterised, parameter

KINDS = {"vector": "coordinates", "text": "text", "graph": "graphs", "matrix": "a given matrix"}
MAX_PARTS = 24  # kernels and weights in one combination

K = TypeVar("K", bound="Kernel")


@dataclass(frozen=True)
class Kernel(Parameterised):
    """A similarity k(x, z). Call it on two arrays of items, and combine kernels with + and *.

    >>> from kernel_explorer import Linear
    >>> (Linear() + 2 * Linear())(np.array([[1.0, 2.0]]), np.array([[3.0, 4.0]]))
    array([[33.]])
    """

    title: ClassVar[str]  # as the drop-down shows it
    notation: ClassVar[str] = ""  # `formula` with symbols for the numbers, each in <b>. It is not inherited
    has_own_formula: ClassVar[bool] = False  # it derives from a finished kernel, and changes what that computes

    def evaluate(self, a: Array, b: Array) -> Array:
        """The kernel's formula: k(aᵢ, bⱼ), with shape (len(a), len(b))."""
        raise NotImplementedError

    def formula(self) -> str:
        """The right side of k(x, z) = …, with the current numbers, as rich text (only <sup>, <sub> and <i>)."""
        raise NotImplementedError

    @property
    def domain(self) -> str:
        """The kind of item that it compares: vector, text, graph or matrix."""
        return "vector"

    @property
    def always_valid(self) -> bool:
        """Whether a theorem makes every Gram matrix positive semi-definite. If not, the data's own is examined."""
        return False

    def adapted(self, items: Array) -> "Kernel":
        """This kernel, ready for these training items; an InputError if it cannot compare them."""
        if len(items) and (self.domain, found := _kind(items)) != ("matrix", "vector"):  # its rows look like those
            self.require(found)
        return self

    def require(self, kind: str) -> None:
        """An InputError unless it compares this kind of item."""
        if kind != self.domain:
            needs, has = KINDS[self.domain], KINDS[kind]
            raise InputError(f"The {self.title} kernel needs {needs}, but this data has {has}: choose another kernel.")

    def __add__(self, other: "Kernel") -> "Kernel":
        return Sum.of(self, other) if isinstance(other, Kernel) else NotImplemented

    def __mul__(self, other: "Kernel | float") -> "Kernel":
        return Product.of(self, other) if isinstance(other, Kernel) else Scaled(kernel=self, weight=other)

    __rmul__ = __mul__

    # The formula's values in bulk.

    def __call__(self, a: Array, b: Array) -> Array:
        """The values of `evaluate`, by the fastest route. Overflow gives inf, not a warning."""
        return self.matrix_route(a, b).run()

    def diagonal(self, a: Array) -> Array:
        """k(aᵢ, aᵢ)."""
        blocks = (a[i : i + 64] for i in range(0, len(a), 64))
        return np.concatenate([np.zeros(0), *(np.diagonal(self(block, block)) for block in blocks)])

    def blocks(self, a: Array, b: Array) -> Blocks:
        """The function from rows and columns to that block of k(a, b). A route may prepare once for all its calls."""
        if shared := self.matrix_route(a, b).blocks:
            return shared()
        return lambda rows, columns: self(a[rows], b[columns])

    def matvec(self, a: Array, b: Array, coef: Array) -> Array:
        """k(a, b) @ coef, for a vector or matrix `coef`, without holding all of k(a, b)."""
        return self.sum_route(a, b, coef).run()

    def rough_product(self, points: Array, error: float) -> Any:
        """For a solver that multiplies by K many times: a quick β → Kβ that errs by less than `error`·‖β‖, or None."""
        whole_matrix = Route("formula", len(points) ** 2, lambda: None)
        return choose_route(whole_matrix, self.accelerator().rough_routes(points, error)).run()

    def sums_on_grid(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Array:
        """Σ coefᵢ k(centreᵢ, ·) on a grid for each column of `coef`, with shape (columns, len(ys), len(xs)).

        Without `tails`, a sum that has faded to the rounding error of its coefficients need not keep its sign.
        """
        found = self.grids(xs, ys, centres, coef, tails)
        return self.grid_route(xs, ys, centres, coef, tails).run() if found is None else found

    def grid(self, xs: Array, ys: Array, centres: Array, coef: Array) -> Array | None:
        """One such sum, shape (len(ys), len(xs)), if that factors into matrix products."""
        if not self.accelerator().factors_on_grid:
            return None
        return self.grid_route(xs, ys, centres, coef[:, None], tails=True).run()[0]

    def grids(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Array | None:
        """`sums_on_grid`, by the subclass's own `grid` if it has one. None leaves the sums to `grid_route`."""
        if type(self).grid is Kernel.grid:
            return self.grid_route(xs, ys, centres, coef, tails).run()
        return stacked(self.grid(xs, ys, centres[column != 0], column[column != 0]) for column in coef.T)

    @property
    def measured(self) -> bool:
        """Whether it is a function of dot products and distances, and has `from_measures` to say which."""
        return False

    def from_measures(self, measures: Measures) -> Array:
        """The formula again, for pairs of points whose dot products and distances are known."""
        raise NotImplementedError

    # The routes to those values. The formula is always one, and the accelerator offers the others.

    def accelerator(self) -> Accelerator:
        return Accelerator()

    def matrix_route(self, a: Array, b: Array) -> Route:
        def by_formula() -> Array:
            with np.errstate(all="ignore"):
                return self.evaluate(a, b)

        fast = self.accelerator()
        return choose_route(Route("formula", fast.formula_cost(a, b), by_formula), fast.matrix_routes(a, b))

    def sum_route(self, a: Array, b: Array, coef: Array) -> Route:
        fast = self.accelerator()
        cost = 10_000 + fast.matrix_cost(a, b) + len(a) * (0.3 * len(b) + PRODUCT_COST * coef.size)
        formula = Route("formula", cost, partial(sum_in_tiles, self, a, b, coef))
        return choose_route(formula, fast.sum_routes(a, b, coef))

    def grid_route(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Route:
        def at_each_node() -> Array:
            return self.matvec(grid_points(xs, ys), centres, coef).T.reshape(coef.shape[1], len(ys), len(xs))

        fast = self.accelerator()
        cost = 30_000 + len(xs) * len(ys) * (10 + terms_cost(fast.value_cost, coef))
        return choose_route(Route("formula", cost, at_each_node), fast.grid_routes(xs, ys, centres, coef, tails))

    @property
    def value_cost(self) -> float:
        """Roughly the nanoseconds for one value in the plane. It decides how fine a picture is."""
        return self.accelerator().value_cost

    @property
    def row_formula(self) -> RowFormula | None:
        return self.accelerator().row_formula

    def grid_cost(self, centres: Array, coef: Array) -> float:
        """Roughly the nanoseconds for one node of `sums_on_grid`."""
        if (cost := self.accelerator().node_cost(centres, coef)) is not None:
            return cost
        return GRID_COST * coef.shape[1] if has_grid(self) else terms_cost(self.value_cost, coef)

    # The explicit features, where they are finitely many.

    @property
    def power_series(self) -> Series | None:
        """The kernel as a polynomial in x·z with no negative coefficient, if it is one. Its features follow."""
        return None

    def feature_count(self, dimension: int) -> int | None:
        """The length of φ(x) for vectors of this dimension, if there is an exact, finite φ."""
        return None if self.power_series is None else monomial_count(dimension, self.power_series.degrees)

    def features(self, a: Array) -> Array:
        """φ(aᵢ) as rows, such that φ(x)·φ(z) = k(x, z). Only where `feature_count` gives a number."""
        return _series_terms(self, a.shape[1])(a)

    def feature_names(self, names: tuple[str, ...]) -> tuple[str, ...]:
        """A plain-text name for each column of `features`, given the names of the coordinates."""
        return _series_terms(self, len(names)).names(names)

    def feature_grid(self, xs: Array, ys: Array, weights: Array) -> Array | None:
        """weights·φ(·) on a grid, shape (len(ys), len(xs)), if that factors into matrix products."""
        return None if self.power_series is None else _series_terms(self, 2).grid(xs, ys, weights)

    def feature_grids(self, xs: Array, ys: Array, weights: Array) -> Array | None:
        """A `feature_grid` for each column of `weights`, stacked."""
        if self.power_series is not None:
            return self.feature_grid(xs, ys, weights.T)
        return stacked(self.feature_grid(xs, ys, column) for column in weights.T)

    # A subclass that changes a kernel's formula inherits none of the shortcuts and claims that rest on it.

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        drop_inherited_shortcuts(cls, Kernel)

    def __post_init__(self) -> None:
        super().__post_init__()
        cls = type(self)
        if "evaluate" in vars(cls) and not cls.has_own_formula and not cls.__module__.startswith("kernel_explorer."):
            drop_inherited_shortcuts(cls, Kernel)  # the formula may have been assigned after the class was made


def computes(kernel: Kernel, kind: type[K]) -> TypeGuard[K]:
    """Like isinstance, but false for a subclass with a formula of its own."""
    return isinstance(kernel, kind) and not kernel.has_own_formula


@dataclass(frozen=True)
class Combination(Kernel):
    """Kernels joined, value by value, with one operator."""

    join: ClassVar[Callable[[Any, Any], Any]]

    parts: tuple[Kernel, ...]

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "parts", tuple(self.parts))
        if len(self.parts) < 2 or not all(isinstance(part, Kernel) for part in self.parts):
            raise InputError(f"A {self.title.lower()} needs two or more kernels.")
        for part in self.parts:
            if part.domain != self.domain:
                raise InputError(
                    f"The {self.parts[0].title} and {part.title} kernels compare different kinds of data, "
                    "so they cannot be combined."
                )
        _check_size(self)

    @classmethod
    def of(cls, *kernels: Kernel) -> Self:
        """These kernels joined, without nesting a sum in a sum or a product in a product."""
        return cls(tuple(part for each in kernels for part in (each.parts if isinstance(each, cls) else (each,))))

    @property
    def domain(self) -> str:
        return self.parts[0].domain

    @property
    def always_valid(self) -> bool:
        return all(part.always_valid for part in self.parts)

    def evaluate(self, a: Array, b: Array) -> Array:
        return self._joined(part(a, b) for part in self.parts)

    def diagonal(self, a: Array) -> Array:
        return self._joined(part.diagonal(a) for part in self.parts)

    @property
    def measured(self) -> bool:
        return all(part.measured for part in self.parts)

    def from_measures(self, measures: Measures) -> Array:
        return self._joined(part.from_measures(measures) for part in self.parts)

    def adapted(self, items: Array) -> Kernel:
        ready = tuple(part.adapted(items) for part in self.parts)
        return self if all(map(operator.is_, ready, self.parts)) else replace(self, parts=ready)

    @cached_property
    def power_series(self) -> Series | None:
        each = [part.power_series for part in self.parts]
        return None if None in each else self._joined(each)

    def _joined(self, values: Iterable[Any]) -> Any:
        with np.errstate(all="ignore"):
            return reduce(type(self).join, values)


@dataclass(frozen=True)
class Sum(Combination):
    """Alike by any of the parts: the features of the parts, side by side."""

    title = "Sum"
    join = operator.add

    def formula(self) -> str:
        return " + ".join(part.formula() for part in self.parts)

    def accelerator(self) -> Accelerator:
        return FastSum(self.parts)


@dataclass(frozen=True)
class Product(Combination):
    """Alike by all of the parts: every product of one feature from each."""

    title = "Product"
    join = operator.mul

    def formula(self) -> str:
        return " × ".join(map(_as_factor, self.parts))

    def accelerator(self) -> Accelerator:
        return FastProduct(self.parts, self.power_series, self._factors)

    @cached_property
    def _factors(self) -> Factors:
        weight, plain, waiting = 1.0, [], list(self.parts)
        while waiting:
            part = waiting.pop()
            if computes(part, Scaled):
                weight *= part.weight
                waiting.append(part.kernel)
            elif computes(part, Product):
                waiting += part.parts
            else:
                plain.append(part)
        return Factors.of(weight, plain)


@dataclass(frozen=True)
class Scaled(Kernel):
    """A positive multiple of a kernel: its features, times √weight."""

    title = "Weight"

    kernel: Kernel
    weight: float = parameter(1.0, slider=LogRange(1e-3, 1e3), help="How much this part counts beside the others.")

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_size(self)

    @property
    def domain(self) -> str:
        return self.kernel.domain

    @property
    def always_valid(self) -> bool:
        return self.kernel.always_valid

    def evaluate(self, a: Array, b: Array) -> Array:
        return self.weight * self.kernel(a, b)

    def diagonal(self, a: Array) -> Array:
        with np.errstate(all="ignore"):
            return self.weight * self.kernel.diagonal(a)

    @property
    def measured(self) -> bool:
        return self.kernel.measured

    def from_measures(self, measures: Measures) -> Array:
        return self.weight * self.kernel.from_measures(measures)

    def formula(self) -> str:
        return f"{number(self.weight)} × {_as_factor(self.kernel)}"

    def adapted(self, items: Array) -> Kernel:
        ready = self.kernel.adapted(items)
        return self if ready is self.kernel else replace(self, kernel=ready)

    @cached_property
    def power_series(self) -> Series | None:
        inner = self.kernel.power_series
        return None if inner is None else inner.scaled(self.weight)

    def accelerator(self) -> Accelerator:
        return FastScaled(self.kernel, self.weight)


def _kind(items: Array) -> str:
    if items.dtype.kind not in "OU":
        return "vector"
    return "text" if isinstance(items.flat[0], str) else "graph"


def _series_terms(kernel: Kernel, dimension: int) -> Terms:
    if kernel.power_series is None:
        raise InputError("This kernel has no finite list of features.")
    return kernel.power_series.terms(dimension)


def _check_size(kernel: Kernel) -> None:
    if _count_parts(kernel) > MAX_PARTS:
        raise InputError(f"A kernel can have at most {MAX_PARTS} parts and weights.")


def _count_parts(kernel: Kernel) -> int:
    if isinstance(kernel, Combination):
        return sum(map(_count_parts, kernel.parts))
    return 1 + _count_parts(kernel.kernel) if isinstance(kernel, Scaled) else 1


def _as_factor(kernel: Kernel) -> str:
    """Its formula, in brackets unless it is plainly a single factor."""
    formula = kernel.formula()
    return f"({formula})" if is_sum(formula) or formula.endswith("</i>") else formula
