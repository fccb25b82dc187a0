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


@pytest.mark.parametrize("place", [(0, 449), (449, 0), (210, 205), (448, 449)])
def test_one_asymmetric_entry_is_found_anywhere_in_a_large_matrix(place):
    points = np.random.default_rng(0).normal(size=(450, 3))
    gram = points @ points.T
    Precomputed().adapted(items_of(gram)[::-1])
    gram[place] += 1e-6
    with pytest.raises(InputError, match="symmetric"):
        Precomputed().adapted(items_of(gram))


@pytest.mark.parametrize("count", [2, 60])
def test_matvec_adds_up_repeated_columns(count):
    random = np.random.default_rng(count)
    gram, columns, coef = random.normal(size=(40, 40)), random.integers(40, size=count), random.normal(size=(count, 2))
    found = Precomputed().matvec(items_of(gram), items_of(gram)[columns], coef)
    np.testing.assert_allclose(found, gram[:, columns] @ coef, rtol=0, atol=1e-13)
