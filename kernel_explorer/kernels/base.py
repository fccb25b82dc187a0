"""What every kernel offers. A new kernel needs only `evaluate` and `formula`."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from html import escape
from itertools import product
from typing import Any, ClassVar, TypeGuard, TypeVar

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.errors import InputError
from kernel_explorer.parameters import Parameterised

BLOCK = 200_000  # kernel values held at once
PRODUCT_COST = 1 / 21  # nanoseconds for a multiply-add within a matrix product
GRID_COST = 5.0  # nanoseconds for a node of a grid whose cost hardly grows with the number of centres
KINDS = {"vector": "coordinates", "text": "text", "graph": "graphs", "matrix": "a given matrix"}
_RESTING_ON_FORMULA = {
    *("always_valid", "__call__", "diagonal", "matvec", "blocks", "rough_product", "series"),
    *("feature_count", "features", "feature_names", "feature_grid", "feature_grids"),
    *("grid", "grids", "sums_on_grid", "value_cost", "grid_cost"),
}

K = TypeVar("K", bound="Kernel")


def _kind(items: Array) -> str:
    if items.dtype.kind not in "OU":
        return "vector"
    return "text" if isinstance(items.flat[0], str) else "graph"


def tile_shape(rows: int, columns: int, size: int = BLOCK) -> tuple[int, int]:
    """A piece of a matrix with about so many entries. The squarer it is, the faster a matrix product fills it."""
    width = max(1, min(columns, max(math.isqrt(size), size // max(1, rows))))
    width = max(1, math.ceil(columns / max(1, round(columns / width))))
    return max(1, min(rows, size // width)), width


def grid_points(xs: Array, ys: Array) -> Array:
    """The nodes of a grid, row after row."""
    return np.column_stack([np.tile(xs, len(ys)), np.repeat(ys, len(xs))])


def _layers(grids: Iterable[Array | None]) -> Array | None:
    found = []
    for grid in grids:
        if grid is None:
            return None
        found.append(grid)
        checkpoint()
    return found[0][None] if len(found) == 1 else np.stack(found)


@dataclass(frozen=True)
class Kernel(Parameterised):
    """A similarity k(x, z). Call it on two arrays of items, and combine kernels with + and *.

    >>> from kernel_explorer import Linear
    >>> (Linear() + 2 * Linear())(np.array([[1.0, 2.0]]), np.array([[3.0, 4.0]]))
    array([[33.]])
    """

    title: ClassVar[str]  # as the drop-down shows it
    has_own_formula: ClassVar[bool] = False  # it derives from a finished kernel, and changes what that computes

    def __init_subclass__(cls, **options: Any) -> None:
        """A subclass that changes a kernel's formula inherits none of the routes and claims that rest on it."""
        super().__init_subclass__(**options)
        cls._drop_inherited_routes()

    def __post_init__(self) -> None:
        super().__post_init__()
        cls = type(self)
        if "evaluate" in vars(cls) and not cls.has_own_formula and not cls.__module__.startswith("kernel_explorer."):
            cls._drop_inherited_routes()  # a decorator may have set the formula after the class was made

    @classmethod
    def _drop_inherited_routes(cls) -> None:
        own = own_members(cls, Kernel)
        if own is None or not _changes_formula(cls, own):
            return
        cls.has_own_formula = True
        for name in _RESTING_ON_FORMULA - own:
            setattr(cls, name, vars(Kernel).get(name))
        if "title" not in own:
            cls.title = cls.__name__
        if "formula" not in own:
            cls.formula = lambda self: f"{escape(cls.__name__)}(<i>x</i>, <i>z</i>)"  # type: ignore[method-assign]

    @property
    def domain(self) -> str:
        """The kind of item that it compares: vector, text, graph or matrix."""
        return "vector"

    @property
    def always_valid(self) -> bool:
        """Whether a theorem makes every Gram matrix positive semi-definite. If not, the data's own is examined."""
        return False

    def evaluate(self, a: Array, b: Array) -> Array:
        """The kernel's formula: k(aᵢ, bⱼ), with shape (len(a), len(b))."""
        raise NotImplementedError

    def __call__(self, a: Array, b: Array) -> Array:
        """The values of `evaluate`, by the fastest route. Overflow gives inf, not a warning."""
        with np.errstate(all="ignore"):
            return self.evaluate(a, b)

    def formula(self) -> str:
        """The right side of k(x, z) = …, with the current numbers, as rich text (only <sup>, <sub> and <i>)."""
        raise NotImplementedError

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

    def diagonal(self, a: Array) -> Array:
        """k(aᵢ, aᵢ)."""
        blocks = (a[i : i + 64] for i in range(0, len(a), 64))
        return np.concatenate([np.zeros(0), *(np.diagonal(self(block, block)) for block in blocks)])

    def matvec(self, a: Array, b: Array, coef: Array) -> Array:
        """k(a, b) @ coef, for a vector or matrix `coef`, without holding all of k(a, b)."""
        out = np.zeros((len(a), *coef.shape[1:]))
        height, width = tile_shape(len(a), len(b))
        for i, j in product(range(0, len(a), height), range(0, len(b), width)):
            checkpoint()
            with np.errstate(over="ignore", invalid="ignore"):
                out[i : i + height] += self(a[i : i + height], b[j : j + width]) @ coef[j : j + width]
        return out

    def blocks(self, a: Array, b: Array) -> Callable[[Array | slice, slice], Array]:
        """The function from rows and columns to that block of k(a, b). A kernel may prepare once for all its calls."""
        return lambda rows, columns: self(a[rows], b[columns])

    def feature_count(self, dimension: int) -> int | None:
        """The length of φ(x) for vectors of this dimension, if there is an exact, finite φ."""
        return None

    def features(self, a: Array) -> Array:
        """φ(aᵢ) as rows, such that φ(x)·φ(z) = k(x, z). Only where `feature_count` gives a number."""
        raise NotImplementedError

    def feature_names(self, names: tuple[str, ...]) -> tuple[str, ...]:
        """A plain-text name for each column of `features`, given the names of the coordinates."""
        raise NotImplementedError

    def grid(self, xs: Array, ys: Array, centres: Array, coef: Array) -> Array | None:
        """Σ coefᵢ k(centreᵢ, ·) on a grid, shape (len(ys), len(xs)), if that factors into matrix products."""
        return None

    def feature_grid(self, xs: Array, ys: Array, weights: Array) -> Array | None:
        """weights·φ(·) on a grid, likewise."""
        return None

    def grids(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Array | None:
        """A `grid` for each column of `coef`, stacked, or None if the sums are best taken term by term.

        Without `tails`, a sum that has faded to the rounding error of its coefficients need not keep its sign.
        """
        return _layers(self.grid(xs, ys, centres[column != 0], column[column != 0]) for column in coef.T)

    def sums_on_grid(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Array:
        """The values of `grids`, by that route or else term by term."""
        found = self.grids(xs, ys, centres, coef, tails)
        if found is None:
            return self.matvec(grid_points(xs, ys), centres, coef).T.reshape(coef.shape[1], len(ys), len(xs))
        return found

    def feature_grids(self, xs: Array, ys: Array, weights: Array) -> Array | None:
        """A `feature_grid` for each column of `weights`, stacked."""
        return _layers(self.feature_grid(xs, ys, column) for column in weights.T)

    @property
    def value_cost(self) -> float:
        """Roughly the nanoseconds for one value in the plane. Costs choose routes, and how fine a picture is."""
        return 4.0

    def grid_cost(self, centres: Array, coef: Array) -> float:
        """The same for one node of `grids`, or of the sums term by term if there are none."""
        if self.grid(np.zeros(1), np.zeros(1), centres[:1], coef[:1, 0]) is not None:
            return GRID_COST * coef.shape[1]
        return self.terms_cost(coef)

    def terms_cost(self, coef: Array) -> float:
        return len(coef) * (self.value_cost + coef.shape[1] * PRODUCT_COST)

    def __add__(self, other: "Kernel") -> "Kernel":
        from kernel_explorer.kernels.composite import Sum

        return Sum.of(self, other) if isinstance(other, Kernel) else NotImplemented

    def __mul__(self, other: "Kernel | float") -> "Kernel":
        from kernel_explorer.kernels.composite import Product, Scaled

        return Product.of(self, other) if isinstance(other, Kernel) else Scaled(kernel=self, weight=other)

    __rmul__ = __mul__


def computes(kernel: Kernel, kind: type[K]) -> TypeGuard[K]:
    """Like isinstance, but false for a subclass with a formula of its own."""
    return isinstance(kernel, kind) and not kernel.has_own_formula


def own_members(cls: type, base: type) -> set[str] | None:
    """The names that a class and its mixins define ahead of its nearest finished parent. None if it has none."""
    for place, parent in enumerate(cls.__mro__[1:], 1):
        writes_formula_again = "evaluate" in vars(parent) and "evaluate" in vars(cls)
        if parent is not base and issubclass(parent, base) and ("title" in vars(parent) or writes_formula_again):
            return {name for each in cls.__mro__[:place] for name in vars(each)}
    return None


def _changes_formula(cls: type[Kernel], own: set[str]) -> bool:
    """Whatever it overrides may be a part of the formula, unless that is a route, a claim, a parameter or a name."""
    harmless = _RESTING_ON_FORMULA | {"title", "formula", "adapted", *getattr(cls, "__dataclass_fields__", ())}
    inherited = {name for parent in cls.__mro__[1:] if issubclass(parent, Kernel) for name in vars(parent)}
    return "__call__" in own or any(not name.startswith("__") for name in (own & inherited) - harmless)
