from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import train_test_split

from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.files.scene_file import parse_scene, scene_bytes, scene_to_json
from kernel_explorer.models import SVR
from kernel_explorer.scene.edits import add_points, delete_points, hold_out
from kernel_explorer.scene.scene import Scene, Split


def series(n, **more):
    return Scene(Dataset(np.arange(2.0 * n).reshape(n, 2), np.arange(n) / 3, target="y", **more), model=SVR())


def last_rows(scene, share):
    return np.flatnonzero(hold_out(scene, Split(share, last=True)).data.test).tolist()


@pytest.mark.parametrize(("n", "share"), [(10, 0.2), (11, 0.2), (37, 0.35), (4, 0.05)])
def test_without_dates_the_last_rows_are_those_of_an_unshuffled_split(n, share):
    assert last_rows(series(n), share) == train_test_split(list(range(n)), test_size=share, shuffle=False)[1]


def test_times_order_the_rows_and_a_date_feature_comes_before_them():
    times = np.array([5.0, 9, 1, 8, 2])
    assert last_rows(series(5, times=times), 0.4) == [1, 3]
    assert last_rows(series(5, times=times, features=("a", "day"), dates=("day",)), 0.4) == [3, 4]


def test_rows_of_one_date_stay_together_and_some_are_left_to_train_on():
    scene = series(10, times=np.array([3.0, 3, 3, 2, 2, 2, 2, 1, 1, 1]))
    assert last_rows(scene, 0.05) == last_rows(scene, 0.4) == [0, 1, 2]
    assert last_rows(scene, 0.99) == list(range(7))
    assert last_rows(scene, 0) == []


def test_one_date_for_all_leaves_the_order_of_the_rows():
    assert last_rows(series(5, times=np.full(5, 7.0)), 0.4) == [3, 4]


def test_a_filled_date_is_no_date():
    gaps = np.zeros((5, 2), bool)
    gaps[4, 1] = True
    assert last_rows(series(5, features=("a", "day"), dates=("day",), gaps=gaps), 0.6) == [1, 2, 3]


def test_times_follow_edits_and_are_saved():
    scene = add_points(delete_points(series(4, times=np.array([4.0, 3, 2, 1])), (1,)), np.zeros((1, 2)), 0)
    opened = parse_scene(scene_bytes(hold_out(scene, Split(0.25, last=True))), "a.kex")
    np.testing.assert_array_equal(opened.data.times, [4, 2, 1, np.nan])
    assert opened.split == Split(0.25, last=True)
    assert opened.data.test.tolist() == [True, False, False, False]


def test_other_scenes_are_written_as_ever():
    written = scene_to_json(replace(series(4), split=Split(0.25, 3)))
    assert written["split"] == {"fraction": 0.25, "seed": 3}
    assert "times" not in written["data"]
