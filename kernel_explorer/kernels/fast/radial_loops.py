"""Compiled loops for kernels of a distance: their matrix, and their weighted sum without the matrix."""

from typing import NamedTuple

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.exponential import fading
from kernel_explorer.formula_rows import distances_from, matern, radial_row
from kernel_explorer.kernels.fast.distances import distances
from kernel_explorer.vectors import add_exactly

_SLICE = 30_000_000  # coordinate differences between two checkpoints


class RadialProfile(NamedTuple):
    """exp(−γ Σ |xᵢ − zᵢ|^power) if `order` is 0. Otherwise the Matérn kernel of that order, 2ν, whose power is 2."""

    gamma: float
    power: int
    order: int


def matrix_by_loop(profile: RadialProfile, a: Array, b: Array) -> Array:
    out = np.empty((len(a), len(b)))
    rows, columns = _operands(a, b)
    step = 1 + _SLICE // (1 + b.size)
    for i in range(0, len(a), step):
        if i:
            checkpoint()
        _fill(rows[i : i + step], columns, *profile, out[i : i + step])
    return out


def matern_by_products(profile: RadialProfile, a: Array, b: Array) -> Array:
    _require_equal_dimensions(a, b)
    out = np.empty((len(a), len(b)))
    step = 1 + _SLICE // (1 + b.size)
    for i in range(0, len(a), step):
        if i:
            checkpoint()
        distances(a[i : i + step], b, 2, out[i : i + step])
        _materns(out[i : i + step], profile.gamma, profile.order)
    return out


def sums_by_loop(profile: RadialProfile, a: Array, b: Array, coef: Array) -> Array:
    """For one column of coefficients."""
    out, lost = np.zeros(len(a)), np.zeros(len(a))
    rows, columns = _operands(b, a)
    weights = coef.astype(float).ravel()
    step = 1 + _SLICE // (1 + a.size)
    for i in range(0, len(b), step):
        checkpoint()
        _accumulate(rows[i : i + step], weights[i : i + step], columns, *profile, out, lost)
    return out.reshape(len(a), *coef.shape[1:])


def _require_equal_dimensions(a: Array, b: Array) -> None:
    """The compiled loops check no bounds."""
    if a.shape[1] != b.shape[1]:
        raise ValueError(f"Points of {a.shape[1]} and of {b.shape[1]} coordinates cannot be compared.")


def _operands(a: Array, b: Array) -> tuple[Array, Array]:
    """The points of a as rows and those of b as columns, laid out for the compiled loops."""
    _require_equal_dimensions(a, b)
    return np.array(a, dtype=float, order="C"), np.array(b.T, dtype=float, order="C")


@jit.loop("f8[:, ::1], f8, i8")
def _materns(squares: Array, gamma: float, order: int) -> None:
    for i in range(len(squares)):
        matern(squares[i], gamma, order)


@jit.helper
def _width(columns: Array) -> int:
    """How many columns to work on at a time, so that they stay in the processor's cache."""
    return 512 if len(columns) <= 32 else 96


@jit.loop("f8[:, ::1], f8[:, ::1], f8, i8, i8, f8[:, ::1]")
def _fill(points: Array, columns: Array, gamma: float, power: int, order: int, out: Array) -> None:
    width = _width(columns)
    for first in range(0, out.shape[1], width):
        for i in range(len(points)):
            radial_row(points[i], columns, first, gamma, power, order, out[i, first : first + width])


@jit.loop("f8[:, ::1], f8[::1], f8[:, ::1], f8, i8, i8, f8[::1], f8[::1]")
def _accumulate(
    centres: Array, coef: Array, columns: Array, gamma: float, power: int, order: int, out: Array, lost: Array
) -> None:
    """Adds Σ coefᵢ k(centreᵢ, ·) to `out`. At large C huge terms cancel, so `lost` carries Kahan's correction."""
    width = _width(columns)
    room_for_row, room_for_terms = np.empty(width), np.empty(width)
    for first in range(0, len(out), width):
        sums, errors = out[first : first + width], lost[first : first + width]
        row, terms = room_for_row[: len(sums)], room_for_terms[: len(sums)]
        for batch in range(0, len(centres), 8):
            terms[:] = 0.0
            for i in range(batch, min(batch + 8, len(centres))):
                distances_from(centres[i], columns, first, power, row)
                weight = coef[i]
                if order:
                    matern(row, gamma, order)
                    for j in range(len(row)):
                        terms[j] += weight * row[j]
                    continue
                for j in range(len(row)):
                    terms[j] += weight * fading(-gamma * row[j])
            for j in range(len(row)):
                add_exactly(sums, errors, j, terms[j])
