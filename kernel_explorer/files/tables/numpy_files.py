"""NumPy's .npy and .npz files. Nothing is ever unpickled."""

import io
import math
import zipfile

from numpy.lib import format as npy

from kernel_explorer import cancellation
from kernel_explorer.arrays import Array
from kernel_explorer.errors import InputError
from kernel_explorer.files.tables.arrays import arrays_table
from kernel_explorer.files.tables.limits import check_bytes, refusing_damage
from kernel_explorer.files.tables.table import Table
from kernel_explorer.process import warnings_ignored

_DAMAGED = "The NumPy file is damaged."
_ADVICE = (
    "Python objects are not loaded, as that could run code. Save numbers with astype(float), text with astype(str)."
)


def is_npy(content: bytes) -> bool:
    return content.startswith(npy.MAGIC_PREFIX)


def is_npz(archive: zipfile.ZipFile) -> bool:
    return any(name.endswith(".npy") for name in archive.namelist())


def npy_table(content: bytes, name: str) -> Table:
    return arrays_table(name, {"array": _array(content)}, _ADVICE)


def npz_table(archive: zipfile.ZipFile, name: str) -> Table:
    arrays = {}
    for member in archive.infolist():
        if member.filename.endswith(".npy"):
            with refusing_damage(_DAMAGED), archive.open(member) as file:
                arrays[member.filename.removesuffix(".npy")] = _array(file.read(member.file_size))
    if {"format", "shape", "data"} <= set(arrays):
        raise InputError(
            "The file holds the parts of a sparse matrix: save it with np.savez(file, X=X.toarray(), y=y)."
        )
    return arrays_table(name, arrays, _ADVICE)


@warnings_ignored("Reading `.npy` or `.npz` file required")  # about files from Python 2
def _array(content: bytes) -> Array | None:
    """None for an array of objects. NumPy allocates what the header states, so that is checked first."""
    cancellation.checkpoint()
    with refusing_damage(_DAMAGED):
        file = io.BytesIO(content)
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = read_header(file)
        if dtype.hasobject:
            return None
        size = math.prod(map(abs, shape)) * max(1, dtype.itemsize)
        check_bytes(size, "The array")
        if size > len(content):
            raise InputError(_DAMAGED)
        return npy.read_array(io.BytesIO(content), allow_pickle=False)
