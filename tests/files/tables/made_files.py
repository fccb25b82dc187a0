"""Small files in the formats that the importer reads."""

import io

import numpy as np
from scipy.io import savemat

from kernel_explorer.files.tables import read_table

KEEL = """@relation pets
@attribute Tag integer [1, 9]
@attribute Kind{house cat, dog}
@attribute Mass real[0.5,9.0]
@attribute Legs integer[2,4]
@inputs Mass, Legs
@outputs Kind
@data
1, house cat, 1.5, 4
2, dog, <null>, 2
3, <null>, 9.0, ?
4, dog, 3.0, 4
"""
ORANGE = """name\tkind\tmass\tborn\tregion\tw\tnote
string\td\tcontinuous\ttime\tNA far\\ east\tc\t
meta\tclass\tunit=kg\t\t\tweight\ti
Tom\t1\t1.5\t1970-01-03\tNA\t1\tx
Rex\t2\t~\t1970-01-02 12:00:00\tfar east\t2
Ada\t?\t3\t?\t?\t1\ty
"""


def reader(folder):
    def read(content, progress=None, encoding=None):
        (path := folder / "data").unlink(missing_ok=True)  # writing over a file waits for the disk
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, progress, encoding)

    return read


def mat(version="5", packed=False, **variables):
    savemat(out := io.BytesIO(), variables, format=version, do_compression=packed)
    return out.getvalue() if version == "4" else b"MATLAB 5.0 MAT-file".ljust(116) + out.getvalue()[116:]  # no date


def npy(array):
    np.save(out := io.BytesIO(), array)
    return out.getvalue()


def npz(*unnamed, **arrays):
    np.savez_compressed(out := io.BytesIO(), *unnamed, **arrays)
    return out.getvalue()
