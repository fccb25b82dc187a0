"""What every kernel offers. A new kernel needs only `evaluate` and `formula`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.errors import InputError
from kernel_explorer.parameters import Parameterised

BLOCK = 200_000  # kernel values held at once
KINDS = {"vector": "coordinates", "text": "text", "graph": "graphs", "matrix": "a given matrix"}


def _kind(items: Array) -> str:
    if items.dtype.kind not in "OU":
        return "vector"
    return "text" if isinstance(items.flat[0], str) else "graph"


@dataclass(frozen=True)
class Kernel(Parameterised):
    """A similarity k(x, z). Call it on two arrays of items, and combine kernels with + and *.

    >>> from kernel_explorer import Linear
    >>> (Linear() + 2 * Linear())(np.array([[1.0, 2.0]]), np.array([[3.0, 4.0]]))
    array([[33.]])
    """

    title: ClassVar[str]  # as the drop-down shows it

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
        step = max(1, BLOCK // max(1, len(b)))
        for i in range(0, len(a) if len(b) else 0, step):
            checkpoint()
            with np.errstate(over="ignore", invalid="ignore"):
                out[i : i + step] = self(a[i : i + step], b) @ coef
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

    def __add__(self, other: "Kernel") -> "Kernel":
        from kernel_explorer.kernels.composite import Sum

        return Sum.of(self, other) if isinstance(other, Kernel) else NotImplemented

    def __mul__(self, other: "Kernel | float") -> "Kernel":
        from kernel_explorer.kernels.composite import Product, Scaled

        return Product.of(self, other) if isinstance(other, Kernel) else Scaled(kernel=self, weight=other)

    __rmul__ = __mul__
