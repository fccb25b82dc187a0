"""The coordinates of a large, wide data set as Base64, which is written and read many times as fast as decimals."""

import base64
from typing import Any, Literal

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.errors import InputError

Packing = Literal["uint8", "float32", "float64"]

_FEWEST_FEATURES = 100  # a shorter row can be read by eye
_FEWEST_VALUES = 150_000  # as decimals, these take a tenth of a second


def packing_for(points: Array) -> Packing | None:
    """The smallest type that holds every value exactly; None for points that are better written out."""
    if points.shape[1] < _FEWEST_FEATURES or points.size < _FEWEST_VALUES:
        return None
    smaller: tuple[Packing, ...] = ("uint8", "float32")
    with np.errstate(all="ignore"):
        return next((name for name in smaller if all((row.astype(name) == row).all() for row in points)), "float64")


def packed(points: Array, packing: Packing) -> list[str]:
    return [base64.b64encode(row.astype(_little_endian(packing)).tobytes()).decode() for row in points]


def unpacked(texts: list[Any], packing: Packing, width: int) -> Array:
    dtype, rows = _little_endian(packing), []
    for i, text in enumerate(texts):
        checkpoint()
        try:
            rows.append(np.frombuffer(base64.b64decode(text, validate=True), dtype).reshape(1, width))
        except (TypeError, ValueError):
            raise InputError(f"point {i} must be the Base64 of {width:,} numbers of type {packing}.") from None
    return np.concatenate([np.zeros((0, width)), *rows])


def _little_endian(packing: Packing) -> np.dtype[Any]:
    return np.dtype(packing).newbyteorder("<")
