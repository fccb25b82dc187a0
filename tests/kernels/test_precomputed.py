import numpy as np
import pytest

from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Precomputed

GRAM = np.array([[4.0, 1.0, 2.0], [1.0, 5.0, 3.0], [2.0, 3.0, 6.0]])


def items_of(gram):
    return np.column_stack([np.arange(len(gram)), gram])


def test_a_subset_keeps_its_columns():
    items = items_of(GRAM)
    assert Precomputed().adapted(items[1:])(items[[2, 0]], items[1:]).tolist() == [[3, 6], [1, 2]]


def test_an_asymmetric_matrix_is_refused():
    with pytest.raises(InputError, match="symmetric"):
        Precomputed().adapted(items_of(np.triu(GRAM)))
