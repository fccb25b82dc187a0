"""Kernels from kernels: sums, products and positive multiples of true kernels are true kernels."""

import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import product
from typing import Any, ClassVar, Self

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import number
from kernel_explorer.kernels.base import BLOCK, Kernel, computes, tile_shape
from kernel_explorer.kernels.fast.factors import Factors
from kernel_explorer.kernels.language.printing import is_sum
from kernel_explorer.kernels.series import Series, SeriesKernel
from kernel_explorer.parameters import LogRange, parameter

MAX_PARTS = 24  # kernels and weights in one combination

Path = tuple[int, ...]


@dataclass(frozen=True)
class Combination(SeriesKernel):
    """Kernels joined, value by value, with one operator."""

    join: ClassVar[Callable[[Any, Any], Any]]
    join_in_place: ClassVar[Callable[[Any, Any], Any]]

    parts: tuple[Kernel, ...]

    def __post_init__(self) -> None:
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

    def __call__(self, a: Array, b: Array) -> Array:
        if len(a) * len(b) <= 2 * BLOCK or self.domain != "vector" or a.shape[1] > 100:
            return self._joined_in_place(part(a, b) for part in self.parts)
        out, (height, width) = np.empty((len(a), len(b))), tile_shape(len(a), len(b))
        for i, j in product(range(0, len(a), height), range(0, len(b), width)):  # so the parts meet in the cache
            checkpoint()
            out[i : i + height, j : j + width] = self(a[i : i + height], b[j : j + width])
        return out

    @property
    def value_cost(self) -> float:
        return sum(part.value_cost + 0.2 for part in self.parts)

    def diagonal(self, a: Array) -> Array:
        return self._joined(part.diagonal(a) for part in self.parts)

    def adapted(self, items: Array) -> Kernel:
        ready = tuple(part.adapted(items) for part in self.parts)
        return self if all(map(operator.is_, ready, self.parts)) else replace(self, parts=ready)

    @cached_property
    def series(self) -> Series | None:
        each = [_series(part) for part in self.parts]
        return None if None in each else self._joined(each)

    def _joined(self, values: Iterable[Any]) -> Any:
        with np.errstate(all="ignore"):
            return reduce(type(self).join, values)

    def _joined_in_place(self, values: Iterator[Array]) -> Array:
        with np.errstate(all="ignore"):
            return reduce(type(self).join_in_place, values, np.require(next(values), float, ["W"]))


@dataclass(frozen=True)
class Sum(Combination):
    """Alike by any of the parts: the features of the parts, side by side."""

    title = "Sum"
    join = operator.add
    join_in_place = operator.iadd

    def formula(self) -> str:
        return " + ".join(part.formula() for part in self.parts)

    def grid(self, xs: Array, ys: Array, centres: Array, coef: Array) -> Array | None:
        grids = [part.grid(xs, ys, centres, coef) for part in self.parts]
        return None if any(grid is None for grid in grids) else self._joined(grids)

    def matvec(self, a: Array, b: Array, coef: Array) -> Array:
        return self._joined(part.matvec(a, b, coef) for part in self.parts)

    def grids(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Array:
        return self._joined_in_place(part.sums_on_grid(xs, ys, centres, coef, tails) for part in self.parts)

    def grid_cost(self, centres: Array, coef: Array) -> float:
        return sum(part.grid_cost(centres, coef) for part in self.parts)


@dataclass(frozen=True)
class Product(Combination):
    """Alike by all of the parts: every product of one feature from each."""

    title = "Product"
    join = operator.mul
    join_in_place = operator.imul

    def formula(self) -> str:
        return " × ".join(map(_factor, self.parts))

    def grids(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Array | None:
        if self.series is not None:
            return super().grids(xs, ys, centres, coef, tails)
        if self._factors.grid_cost(centres, coef) > self.terms_cost(coef):
            return None
        return self._factors.grids(xs, ys, centres, coef, tails)

    def grid_cost(self, centres: Array, coef: Array) -> float:
        if self.series is not None:
            return super().grid_cost(centres, coef)
        return min(self._factors.grid_cost(centres, coef), self.terms_cost(coef))

    @cached_property
    def _factors(self) -> Factors:
        weight, plain, waiting = 1.0, [], list(self.parts)
        while waiting:
            part = waiting.pop()
            weight *= part.weight if computes(part, Scaled) else 1.0
            if computes(part, Scaled) or computes(part, Product):
                waiting += _children(part)
            else:
                plain.append(part)
        return Factors.of(weight, plain)


@dataclass(frozen=True)
class Scaled(SeriesKernel):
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
        return self._weighted(self.kernel.diagonal(a))

    def formula(self) -> str:
        return f"{number(self.weight)} × {_factor(self.kernel)}"

    def adapted(self, items: Array) -> Kernel:
        ready = self.kernel.adapted(items)
        return self if ready is self.kernel else replace(self, kernel=ready)

    @cached_property
    def series(self) -> Series | None:
        inner = _series(self.kernel)
        return None if inner is None else inner.scaled(self.weight)

    def grid(self, xs: Array, ys: Array, centres: Array, coef: Array) -> Array | None:
        return self.kernel.grid(xs, ys, centres, self._weighted(coef))

    def grids(self, xs: Array, ys: Array, centres: Array, coef: Array, tails: bool) -> Array | None:
        return self.kernel.grids(xs, ys, centres, self._weighted(coef), tails)

    def matvec(self, a: Array, b: Array, coef: Array) -> Array:
        return self._weighted(self.kernel.matvec(a, b, coef))

    @property
    def value_cost(self) -> float:
        return self.kernel.value_cost + 0.2

    def grid_cost(self, centres: Array, coef: Array) -> float:
        return self.kernel.grid_cost(centres, coef)

    def _weighted(self, values: Array) -> Array:
        with np.errstate(all="ignore"):
            return self.weight * values


def parts(kernel: Kernel) -> list[tuple[Path, Kernel]]:
    """Every node that can have sliders (a leaf or a weight), in reading order, with its path from the root."""
    own: list[tuple[Path, Kernel]] = [] if isinstance(kernel, Combination) else [((), kernel)]
    return own + [((i, *path), part) for i, child in enumerate(_children(kernel)) for path, part in parts(child)]


def replace_part(kernel: Kernel, path: Path, new: Kernel | None) -> Kernel:
    """The kernel with the node at `path` replaced, or removed (along with its weight) if `new` is None."""
    result = _replaced(kernel, path, new)
    if result is None:
        raise InputError("The last part of a kernel cannot be removed.")
    return result


def _replaced(kernel: Kernel, path: Path, new: Kernel | None) -> Kernel | None:
    if not path:
        return new
    children = list(_children(kernel))
    if not 0 <= path[0] < len(children):
        raise InputError("The kernel has no such part.")
    child = _replaced(children[path[0]], path[1:], new)
    children[path[0] : path[0] + 1] = [] if child is None else [child]
    if isinstance(kernel, Combination):
        return kernel.of(*children) if len(children) > 1 else children[0]
    assert isinstance(kernel, Scaled)
    return None if child is None else replace(kernel, kernel=child)


def _check_size(kernel: Kernel) -> None:
    if len(parts(kernel)) > MAX_PARTS:
        raise InputError(f"A kernel can have at most {MAX_PARTS} parts and weights.")


def _children(kernel: Kernel) -> tuple[Kernel, ...]:
    if isinstance(kernel, Combination):
        return kernel.parts
    return (kernel.kernel,) if isinstance(kernel, Scaled) else ()


def _series(kernel: Kernel) -> Series | None:
    return kernel.series if isinstance(kernel, SeriesKernel) else None


def _factor(kernel: Kernel) -> str:
    """Its formula, in brackets unless it is plainly a single factor."""
    formula = kernel.formula()
    return f"({formula})" if is_sum(formula) or formula.endswith("</i>") else formula
