"""The array type, the limits and the error that every layer shares."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]

EPS = float(np.finfo(float).eps)

MAX_POINTS = 50_000
MAX_FEATURES = 1_000
MAX_CLASSES = 12
MAX_SEED = 2**32 - 1
MAX_BYTES = 100_000_000
MAX_MAGNITUDE = 1e100  # squares and sums of squares of such numbers still fit in float64


class InputError(ValueError):
    """Input that cannot be used. The message is one line, names the cause and is fit to show to the user."""


def check_count(count: int, most: int, things: str) -> None:
    if count > most:
        raise InputError(f"{count:,} {things} are more than the limit of {most:,}.")


def frozen(values: ArrayLike, dtype: DTypeLike | None = None) -> Array:
    """A read-only array that shares no memory with anything writable."""
    if (
        isinstance(values, np.ndarray)
        and values.base is None
        and not values.flags.writeable
        and (dtype is None or values.dtype == dtype)
    ):
        return values
    array = np.array(values, dtype=dtype, order="C")
    array.flags.writeable = False
    return array


def counted(count: int, noun: str) -> str:
    """'1 point', '2,000 points'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """A file's text on one line, with nothing in it that could steer a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def number(value: float, digits: int = 3) -> str:
    """A number as people write it: 0.52, −3, 1e6, ∞."""
    if np.isinf(value):
        return "∞" if value > 0 else "−∞"
    rounded = float(f"{value:.{digits}g}") + 0.0
    if rounded == 0 or np.isnan(rounded) or 1e-3 <= abs(rounded) < max(1e5, 10.0**digits):
        return f"{rounded:.15g}".replace("-", "−")
    mantissa, exponent = f"{rounded:.{digits - 1}e}".split("e")
    return f"{float(mantissa):.15g}e{int(exponent)}".replace("-", "−")
