"""MATLAB's .mat files up to version 7, read by SciPy once their layout has been checked.

SciPy's compiled reader trusts the types and sizes that a file states: a wrong type ends the process, and a wrong size
fills the memory.
"""

import io
import math
import re
import struct
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from kernel_explorer import cancellation
from kernel_explorer.errors import MAX_BYTES, InputError
from kernel_explorer.files.tables.arrays import arrays_table
from kernel_explorer.files.tables.limits import check_bytes, refusing_damage
from kernel_explorer.files.tables.table import Table
from kernel_explorer.files.tables.wording import quoted
from kernel_explorer.optional_scipy import is_sparse, matlab_reader
from kernel_explorer.process import warnings_ignored

_VERSION_5 = (b"\x00\x01IM", b"\x01\x00MI")
_VERSION_7_3 = (b"\x00\x02IM", b"\x02\x00MI")
_OCTAVE_TEXT = re.compile(rb"(?:#[^\n]*+\n)?# name: \w++\r?\n# type: .*?\n# name: ", re.DOTALL)  # several variables
_ADVICE = "save numbers as matrices and text as cell arrays, or write a MATLAB table as CSV with writetable."
_HEADER = 128
_MATRIX, _COMPRESSED = 14, 15
_PLAIN = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}  # the types of numbers and of text
_CELL, _STRUCT, _CHAR, _SPARSE, _OPAQUE = 1, 2, 4, 5, 17
_NUMERIC = range(6, 16)
_COMPLEX = 0x800
_DEEPEST = 20
_INT32, _UINT32 = 5, 6


class _Element(NamedTuple):
    kind: int
    body: memoryview


def is_matlab(content: bytes) -> bool:
    return content[124:128] in _VERSION_5 or _is_version_4(content) or bool(_other_form(content))


@warnings_ignored(module=r"scipy\.io\.matlab")
def matlab_table(content: bytes, name: str) -> Table:
    if form := _other_form(content):
        raise InputError(f"{quoted(name)} is {form}: save it again with save('data.mat', '-v7'), or as CSV.")
    loadmat = matlab_reader()
    with refusing_damage("The MATLAB file is damaged."):
        content, unreadable = (content, []) if _is_version_4(content) else _sound_variables(content)
        variables = loadmat(io.BytesIO(content))
        found = dict(pair for key, value in variables.items() if key[:2] != "__" for pair in _arrays(key, value))
    return arrays_table(name, dict.fromkeys(unreadable) | found, _ADVICE)


def _other_form(content: bytes) -> str:
    if content[124:128] in _VERSION_7_3:
        return "a MATLAB 7.3 file"
    if content.startswith(b"\x89HDF\r\n"):
        return "an HDF5 file"
    return "in Octave's own format" if content.startswith(b"Octave-1-") or _OCTAVE_TEXT.match(content) else ""


def _is_version_4(content: bytes) -> bool:
    """A file of version 4 has no signature, but starts with a variable's type, size and name."""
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
    if is_sparse(value):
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


def _sound_variables(content: bytes) -> tuple[bytes, list[str]]:
    """The file unpacked and with only plain data in it, and the names of its other variables. ValueError if damaged."""
    order = "<" if content[126:128] == b"IM" else ">"
    kept: list[bytes | memoryview] = [content[:_HEADER]]
    others, size = [], 0
    for kind, body in _elements(memoryview(content)[_HEADER:], order):
        if kind == _COMPRESSED:
            unpacker = zlib.decompressobj()
            unpacked = unpacker.decompress(body, MAX_BYTES - size + 1)
            check_bytes(size := size + len(unpacked), "Unpacked, the file")
            kind, body = struct.unpack_from(order + "I", unpacked)[0], memoryview(unpacked)[8:]
            _require(unpacker.eof)
        _require(kind == _MATRIX)
        if _is_plain(body, order, 0):
            padding = bytes(-len(body) % 8)
            kept += [struct.pack(order + "II", _MATRIX, len(body) + len(padding)), body, padding]
        else:
            parts = _elements(body, order)
            opaque = _flags(next(parts), order) & 0xFF == _OPAQUE  # these have no dimensions before their name
            name = list(parts)[0 if opaque else 1]
            others.append(bytes(name.body).decode("latin-1"))
    return b"".join(kept), others


def _require(sound: bool) -> None:
    if not sound:
        raise ValueError("not laid out as a MATLAB file")


def _flags(element: _Element, order: str) -> int:
    """The flags of a matrix, from its first element. Their lowest byte is its form."""
    flags, _ = struct.unpack(order + "II", element.body)
    return int(flags)


def _elements(data: memoryview, order: str) -> Iterator[_Element]:
    at = 0
    while at < len(data):
        kind, size = struct.unpack_from(order + "II", data, at)
        if kind >> 16:  # up to four bytes share the eight of their tag
            kind, size, start, at = kind & 0xFFFF, kind >> 16, at + 4, at + 8
            _require(size <= 4 and kind in _PLAIN)
        else:
            start, at = at + 8, at + 8 + size + (0 if kind == _COMPRESSED else -size % 8)
            _require(start + size <= len(data))
        yield _Element(kind, data[start : start + size])


def _is_plain(matrix: memoryview, order: str, depth: int) -> bool:
    """Whether it holds only numbers and text, alone or in cells and structures."""
    cancellation.checkpoint()
    if depth and not matrix:
        return True
    parts = _elements(matrix, order)
    flags = _flags(next(parts), order)
    form = flags & 0xFF
    if form not in (_CELL, _STRUCT, _CHAR, _SPARSE, *_NUMERIC) or depth > _DEEPEST:
        return False
    dimensions, name = next(parts), next(parts)
    shape = struct.unpack(f"{order}{len(dimensions.body) // 4}i", dimensions.body)
    _require(dimensions.kind in (_INT32, _UINT32) and name.kind in _PLAIN and 2 <= len(shape) <= 32 and min(shape) >= 0)
    count = math.prod(shape)
    if form in (_CELL, _STRUCT):
        if form == _STRUCT:
            length, names = next(parts), next(parts)
            _require(length.kind == _INT32 and names.kind in _PLAIN and count <= len(matrix))
            (name_length,) = struct.unpack(order + "i", length.body)
            count *= len(names.body) // max(1, name_length)
        plain = [kind == _MATRIX and _is_plain(body, order, depth + 1) for kind, body in parts]
        _require(len(plain) == count)
        return all(plain)
    kinds = [kind for kind, _ in parts]
    expected = 3 if form == _SPARSE else 1
    if flags & _COMPLEX and form != _CHAR:
        expected += 1  # the imaginary parts
    _require(len(kinds) == expected and set(kinds) <= _PLAIN)
    _require(form == _SPARSE or count <= len(matrix))
    return True
