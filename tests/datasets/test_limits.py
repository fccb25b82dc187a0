import numpy as np
import pytest

from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.datasets.pixels import PixelShape
from kernel_explorer.errors import InputError, check_size


@pytest.mark.parametrize(("points", "features"), [(50_000, 1_000), (100, 20_000), (800, 55_000), (400, 10_304), (0, 0)])
def test_a_data_set_may_be_long_or_wide(points, features):
    assert check_size(points, features) is None


@pytest.mark.parametrize(
    ("points", "features", "words"),
    [
        (50_001, 1, "50,001 points are more than the limit of 50,000"),
        (2, 25_000_000, "25,000,000 features are more than the limit of 100,000"),
        (20_000, 4_096, "20,000 points × 4,096 features .* at most 12,207 points, or at most 2,500 features"),
    ],
)
def test_but_not_both(points, features, words):
    with pytest.raises(InputError, match=words):
        check_size(points, features)


def test_only_pictures_may_have_more_than_twelve_classes():
    def data(count, shape):
        return Dataset(np.zeros((count, 4)), np.arange(count), tuple(map(str, range(count))), pixel_shape=shape)

    assert len(data(64, PixelShape(2, 2)).classes) == 64
    with pytest.raises(InputError, match="65 classes are more than the limit of 64"):
        data(65, PixelShape(2, 2))
    with pytest.raises(InputError, match="13 classes are more than the limit of 12"):
        data(13, None)
