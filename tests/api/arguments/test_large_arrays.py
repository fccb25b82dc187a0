"""Large arrays are copied and checked a stretch at a time."""

import numpy as np
import pytest

from kernel_explorer.api import arguments
from kernel_explorer.errors import MAX_MAGNITUDE
from kernel_explorer.kernels import RBF, Linear, spread_gamma

pytestmark = pytest.mark.filterwarnings("error")

X = np.random.default_rng(0).normal(size=(100, 700))
Y = np.arange(100) % 2


def checked(points, kernel="linear"):
    return arguments.checked(points, Y, kernel, None, None)


@pytest.mark.parametrize(
    "points",
    [
        X,
        np.asfortranarray(X),
        X[:, ::-1],
        X.astype("f4"),
        X > 0,
        X.astype(object),
        X.astype(str),
        X * 0 + MAX_MAGNITUDE,
    ],
    ids=range(8),
)
def test_the_points_are_an_exact_copy(points):
    items = checked(points).items
    assert items.flags.c_contiguous and not np.shares_memory(items, points)
    assert (items == points.astype(float)).all()


@pytest.mark.parametrize("value", [np.nan, -np.inf, 1.001 * MAX_MAGNITUDE, -1e300, "word"])
@pytest.mark.parametrize("place", [(0, 0), (99, 699)])
def test_one_bad_value_is_found_and_named(value, place):
    points = X.astype(type(value) if value != "word" else object)
    points[place] = value
    with pytest.raises(ValueError, match="row {}, column {}".format(*place)):
        checked(points)


def test_the_default_gamma_is_worked_out_only_for_a_kernel_that_has_one(monkeypatch):
    assert checked(X, None).kernel == checked(X, "rbf").kernel == RBF(spread_gamma(X))
    monkeypatch.delattr(arguments, "gamma_by_rule")
    assert checked(X).kernel == Linear()
