"""Nothing about the held-out points, or about the future, reaches a fit."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import TimeSeriesSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from kernel_explorer.analysis.copies import copy_groups
from kernel_explorer.analysis.cross_validation import forward_splits
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.datasets.pixels import PixelShape
from kernel_explorer.errors import InputError
from kernel_explorer.scene.choices import load_gallery
from kernel_explorer.scene.edits import hold_out, place_points, set_coordinate
from kernel_explorer.scene.moves import shift
from kernel_explorer.scene.scene import Scene, Split
from kernel_explorer.views.tuning.folds import folds_of, sample_of
from kernel_explorer.views.tuning.score_map import blank_map, fill
from kernel_explorer.views.tuning.settings import SAMPLE_SIZE, TuningSettings
from tests.made_data import gappy


@pytest.mark.parametrize(("n", "count"), [(6, 5), (23, 3), (100, 5)])
def test_folds_in_time_order_are_those_of_time_series_split(n, count):
    order = np.random.default_rng(0).permutation(n)
    expected = TimeSeriesSplit(count).split(np.arange(n))
    for ours, theirs in zip(forward_splits(order * 1.5, count), expected, strict=True):
        assert [sorted(order[part]) for part in ours] == [part.tolist() for part in theirs]


def test_no_fold_parts_a_date_and_too_few_dates_are_refused():
    days = np.repeat([4.0, 1, 3, 2], [5, 1, 2, 3])
    assert [(set(days[a]), set(days[b])) for a, b in forward_splits(days, 2)] == [({1, 2}, {3}), ({1, 2, 3}, {4})]
    with pytest.raises(InputError, match="5 different times, and these have 4"):
        forward_splits(days, 4)


def test_the_map_of_a_series_with_gaps_is_a_pipelines():
    scene, X = gappy()
    scene, settings = hold_out(scene, Split(0.2, last=True)), TuningSettings(cells=2, up_span=(1.0, 10.0))
    *_, found = fill(scene, settings, blank_map(scene, settings))
    assert found.in_time_order
    for row, C in enumerate(found.up.values):
        model = SVC(C=C, gamma=found.across.values[0], tol=1e-9)
        pipeline = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), model)
        expected = cross_val_score(pipeline, X[:72], scene.data.targets[:72], cv=TimeSeriesSplit(5))
        assert found.fold_scores[row, 0] == pytest.approx(expected)


def test_each_shuffled_fold_fills_its_own_gaps():
    scene, X = gappy()
    sample = sample_of(scene, TuningSettings())
    for fold, (rows, held) in zip(sample.folds, sample.splits, strict=True):
        steps = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit(X[rows])
        np.testing.assert_allclose(fold.items, steps.transform(X[rows]), atol=1e-12)
        np.testing.assert_allclose(fold.held_items, steps.transform(X[held]), atol=1e-12)


def test_a_class_that_comes_late_is_a_mistake_in_the_fold_that_has_not_met_it():
    y = np.array([0, 1] * 3 + [0, 1, 2] * 4)
    scene = Scene(Dataset(np.column_stack([3.0 * y, np.arange(18) / 99]), y, tuple("abc")), split=Split(last=True))
    scores = [fold.score(fold.fit(scene.kernel, scene.model)) for fold in folds_of(scene, TuningSettings(folds=2))]
    assert scores == pytest.approx([2 / 3, 1])
    with pytest.raises(InputError, match="earliest points are all of one class"):
        blank_map(replace(scene, data=replace(scene.data, targets=np.sort(y))), TuningSettings(folds=2))


def test_a_sample_of_a_long_series_stays_in_time_order():
    scene = hold_out(gappy(8_000)[0], Split(0.1, last=True))
    sample = sample_of(scene, TuningSettings())
    assert len(sample.rows) == SAMPLE_SIZE
    assert all(rows.max() < held.min() for rows, held in sample.splits)


def test_a_set_without_dates_is_split_at_random_again():
    scene = load_gallery(hold_out(gappy()[0], Split(0.2, last=True)), "iris")
    assert np.bincount(scene.data.targets[scene.data.test]).tolist() == [10, 10, 10]


def test_the_fill_invents_no_copies():
    X = np.array([[0.1, 1.3], [0.1, np.nan], [2.7, 0.2], [5.9, 7.4], [0.1, np.nan]])
    data = Dataset(np.nan_to_num(X), np.arange(5.0), gaps=np.isnan(X))
    assert (data.items[0] == data.items[1]).all()
    assert copy_groups(data.unfilled, "vector").tolist() == [0, 1, 2, 3, 1]


def test_a_split_does_not_depend_on_the_one_before():
    scene, X = gappy()
    scene = replace(scene, data=replace(scene.data, items=np.round(np.nan_to_num(X), 0) * 1.1))
    after_another = hold_out(hold_out(scene, Split(0.8, last=True)), Split(0.3))
    assert (after_another.data.test == hold_out(scene, Split(0.3)).data.test).all()


def test_a_filled_value_that_is_edited_is_real():
    scene, X = gappy(width=2)
    row = int(np.flatnonzero(np.isnan(X).all(axis=1))[0])
    for edited in (set_coordinate(scene, row, 0, 9.0), place_points(scene, (row,), np.array([[9, X[0, 0]]]))):
        assert hold_out(edited, Split(0.5)).data.items[row, 0] == 9
    assert set_coordinate(scene, row, 0, 9.0).data.gaps[row].tolist() == [False, True]


def test_gaps_move_with_all_the_points_and_stay_gaps():
    scene, X = gappy()
    expected = SimpleImputer(strategy="median").fit_transform(X + np.array([1, 2, 3]))
    moved = shift(scene, (1, 2, 3)).data
    np.testing.assert_allclose(moved.items, expected)
    assert (moved.gaps == np.isnan(X)).all()


def test_pixels_have_one_mean_and_one_spread():
    weights = np.arange(90) % 3 + 1
    scene = hold_out(gappy(width=6, pixel_shape=PixelShape(2, 3), weights=weights)[0], Split(0.3))
    data = replace(scene.data, items=scene.data.items * np.arange(6), gaps=None)
    scene, X, weights = replace(scene, data=data), data.items[data.train], weights[data.train]
    counted = np.repeat(X, weights, axis=0)
    np.testing.assert_allclose(scene.inputs, (data.items - counted.mean()) / counted.std())
    fold = folds_of(scene, TuningSettings())[0]
    counted = np.repeat(X[fold.rows], weights[fold.rows], axis=0)
    np.testing.assert_allclose(fold.items, (X[fold.rows] - counted.mean()) / counted.std())
