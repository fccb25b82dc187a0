import numpy as np
from sklearn.datasets import load_iris

from kernel_explorer.datasets.gallery import GALLERY


def test_iris_is_fishers():
    data, reference = GALLERY["iris"].make(), load_iris()
    assert np.array_equal(data.items, reference.data)
    assert np.array_equal(data.targets, reference.target)
    assert data.features == tuple(reference.feature_names)


def test_penguins():
    data = GALLERY["penguins"].make()
    assert data.classes == ("Adelie", "Chinstrap", "Gentoo")
    assert np.bincount(data.targets).tolist() == [151, 68, 123]
    assert data.items[0].tolist() == [39.1, 18.7, 181, 3750]
    assert data.features[-1] == "body mass (g)"
