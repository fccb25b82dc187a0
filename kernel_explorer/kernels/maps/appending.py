"""Feature maps that keep the coordinates and add to them. With one added feature, they are the lift into 3-D."""

import html
from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.errors import MAX_WIDTH, InputError
from kernel_explorer.formatting import number
from kernel_explorer.kernels.language.formula import formulas_of_point
from kernel_explorer.kernels.language.parser import require_text
from kernel_explorer.kernels.language.printing import bracketed, gaussian_name, pretty
from kernel_explorer.kernels.maps import FeatureMap
from kernel_explorer.parameters import LogRange, Range, parameter

_X = "<i>x</i>"


@dataclass(frozen=True)
class _Appending(FeatureMap):
    """The coordinates, followed by new features."""

    @property
    def appends(self) -> bool:
        return True

    def _added(self, X: Array) -> Array:
        """The new features, as columns."""
        raise NotImplementedError

    def _length(self, dimension: int) -> int:
        return dimension + 1

    def _features(self, X: Array) -> Array:
        return np.hstack([X, self._added(X)])

    def _grid(self, xs: Array, ys: Array, weights: Array) -> Array:
        points = np.array([np.tile(xs, len(ys)), np.repeat(ys, len(xs))], float).T
        added = (self._added(points) @ weights[2:]).reshape(len(ys), len(xs))
        return weights[0] * xs + weights[1] * ys[:, None] + added


@dataclass(frozen=True)
class AddSquare(_Appending):
    """φ(x) = (x, xᵢ²), where `axis` is i, counting from 1. An axis past the last means the last.

    >>> AddSquare(axis=2)(np.array([[2.0, 3.0]]))
    array([[2., 3., 9.]])
    """

    title = "Add a square"

    axis: int = parameter(
        2, slider=Range(1, 2), least=1, most=MAX_WIDTH, help="Which coordinate is squared, counting from 1."
    )

    def formula(self) -> str:
        return f"({_X}, one coordinate squared)"

    def _added(self, X: Array) -> Array:
        return np.square(X[:, min(self.axis, X.shape[1]) - 1, None])

    def _names(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return (*names, f"{bracketed(names[min(self.axis, len(names)) - 1])}²")


@dataclass(frozen=True)
class AddGaussian(_Appending):
    """φ(x) = (x, exp(−γ‖x − centre‖²)) in one or two dimensions. `gamma` is γ > 0, and the centre is (`x`, `y`).

    >>> AddGaussian(gamma=1, x=2, y=3)(np.array([[2.0, 3.0]]))
    array([[2., 3., 1.]])
    """

    title = "Add a Gaussian"

    gamma: float = parameter(
        1.0, symbol="γ", word="narrowness", slider=LogRange(1e-3, 1e3), help="Higher γ makes the bump narrower."
    )
    x: float = parameter(
        0.0, word="centre, across", slider=Range(-5.0, 5.0), help="Where the top of the bump is, from left to right."
    )
    y: float = parameter(
        0.0, word="centre, up", slider=Range(-5.0, 5.0), help="Where the top of the bump is, from bottom to top."
    )

    def formula(self) -> str:
        return f"({_X}, {self._bump(_X, 2)})"

    def _length(self, dimension: int) -> int:
        if dimension > 2:
            raise InputError(f"The added Gaussian needs points with one or two coordinates, not {dimension:,}.")
        return dimension + 1

    def _added(self, X: Array) -> Array:
        offsets = X - (self.x, self.y)[: X.shape[1]]
        return np.exp(-self.gamma * np.einsum("ij,ij->i", offsets, offsets))[:, None]

    def _names(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return (*names, self._bump(names[0] if len(names) == 1 else "x", len(names)))

    def _bump(self, point: str, dimension: int) -> str:
        centre = (self.x, self.y)[:dimension]
        offset = f"{point} − ({', '.join(map(number, centre))})" if any(centre) else point
        return gaussian_name(self.gamma, offset)


@dataclass(frozen=True)
class FormulaMap(_Appending):
    """φ(x) = (x, f₁(x), f₂(x), …), where `text` holds the formulas f, separated by commas.

    >>> FormulaMap("x1*x2, x1^2")(np.array([[2.0, 3.0]]))
    array([[2., 3., 6., 4.]])
    """

    title = "Typed formula"

    text: str = "x1^2 + x2^2"

    def __post_init__(self) -> None:
        require_text(self.text)
        formulas_of_point(self.text)

    @property
    def appends(self) -> bool:
        return len(formulas_of_point(self.text)) == 1

    def formula(self) -> str:
        return f"({_X}, {html.escape(pretty(self.text))})"

    def _length(self, dimension: int) -> int:
        formulas = formulas_of_point(self.text)
        for formula in formulas:
            formula.require(dimension)
        return dimension + len(formulas)

    def _added(self, X: Array) -> Array:
        unused = np.zeros((1, X.shape[1]))
        return np.hstack([formula(X, unused) for formula in formulas_of_point(self.text)])

    def _names(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return (*names, *(pretty(formula.text, names) for formula in formulas_of_point(self.text)))
