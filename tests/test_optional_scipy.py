import sys

import numpy as np
import pytest
from scipy.sparse import csr_array

from kernel_explorer import optional_scipy
from kernel_explorer.errors import InputError
from kernel_explorer.files.tables.matlab import matlab_table


def test_a_matlab_file_is_refused_without_scipy(monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy.io", None)
    with pytest.raises(InputError, match=r"^Reading a MATLAB file needs SciPy"):
        matlab_table(b"MATLAB 5.0".ljust(124) + b"\x00\x01IM", "data.mat")


def test_asking_whether_a_matrix_is_sparse_imports_nothing(monkeypatch):
    assert optional_scipy.is_sparse(csr_array(np.eye(2))) and not optional_scipy.is_sparse(np.eye(2))
    monkeypatch.delitem(sys.modules, "scipy.sparse")
    assert not optional_scipy.is_sparse(np.eye(2)) and "scipy.sparse" not in sys.modules
