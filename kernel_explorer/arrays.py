"""The array type, and read-only arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]

EPS = float(np.finfo(float).eps)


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
