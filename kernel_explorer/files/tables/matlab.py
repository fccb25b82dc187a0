"""MATLAB's .mat files up to version 7, read by SciPy."""

import io
import re
import struct
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import issparse

from kernel_explorer.errors import InputError
from kernel_explorer.files.tables.arrays import arrays_table
from kernel_explorer.files.tables.limits import refusing_damage
from kernel_explorer.files.tables.matlab_layout import sound_variables
from kernel_explorer.files.tables.table import Table
from kernel_explorer.files.tables.wording import quoted

_VERSION_5 = (b"\x00\x01IM", b"\x01\x00MI")
_VERSION_7_3 = (b"\x00\x02IM", b"\x02\x00MI")
_OCTAVE_TEXT = re.compile(rb"(?:#[^\n]*+\n)?# name: \w++\r?\n# type: .*?\n# name: ", re.DOTALL)  # several variables
_ADVICE = "save numbers as matrices and text as cell arrays, or write a MATLAB table as CSV with writetable."


def is_matlab(content: bytes) -> bool:
    return content[124:128] in _VERSION_5 or _is_version_4(content) or bool(_other_form(content))


def matlab_table(content: bytes, name: str) -> Table:
    from scipy.io import loadmat

    if form := _other_form(content):
        raise InputError(f"{quoted(name)} is {form}: save it again with save('data.mat', '-v7'), or as CSV.")
    warnings.filterwarnings("ignore", module=r"scipy\.io\.matlab")
    with refusing_damage("The MATLAB file is damaged."):
        content, unreadable = (content, []) if _is_version_4(content) else sound_variables(content)
        variables = loadmat(io.BytesIO(content))
        found = dict(pair for key, value in variables.items() if key[:2] != "__" for pair in _arrays(key, value))
    arrays = {key: array for key, array in found.items() if array is not None}
    return arrays_table(name, arrays, [*unreadable, *(key for key in found if key not in arrays)], _ADVICE)


def _other_form(content: bytes) -> str:
    if content[124:128] in _VERSION_7_3:
        return "a MATLAB 7.3 file"
    if content.startswith(b"\x89HDF\r\n"):
        return "an HDF5 file"
    return "in Octave's own format" if content.startswith(b"Octave-1-") or _OCTAVE_TEXT.match(content) else ""


def _is_version_4(content: bytes) -> bool:
    """It has no signature, but starts with a variable's type, size and name."""
    if len(content) <= 20:
        return False
    for order, first in (("<", 0), (">", 1000)):
        kind, _, _, imaginary, length = struct.unpack_from(order + "5I", content)
        if (
            first <= kind <= first + 52
            and imaginary <= 1
            and re.fullmatch(rb"\w+\0", content[20 : 20 + min(length, 99)])
        ):
            return True
    return False


def _arrays(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The variable as arrays of numbers or text, with None for what is neither."""
    if issparse(value):
        if value.format == "csc":
            value.check_format(full_check=True)  # wrong indices would be written to memory that is not the array's
            if (np.diff(value.indptr) < 0).any():  # which that check passes over if the last of them is 0
                raise ValueError("the columns of a sparse matrix overlap")
        yield key, value
    elif value.dtype.names and value.size == 1:
        for field in value.dtype.names:
            yield from _arrays(f"{key}.{field}", value[field].item())
    elif not value.dtype.hasobject:
        yield key, value
    elif not value.dtype.names and all(map(_is_one_value, value.flat)):
        yield key, np.array([str(cell.item()) if cell.size else "" for cell in value.flat], object).reshape(value.shape)
    else:
        yield key, None


def _is_one_value(cell: Any) -> bool:
    return isinstance(cell, np.ndarray) and cell.size <= 1 and cell.dtype.kind in "biufU"
