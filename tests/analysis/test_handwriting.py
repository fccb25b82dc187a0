"""Strokes as pictures, judged by scikit-learn's SVM and by geometry."""

import numpy as np
import pytest
from sklearn import datasets, svm

from kernel_explorer.analysis.handwriting import Hand
from kernel_explorer.datasets.pixels import PixelShape
from tests.digit_strokes import DIGITS, drawn

SHAPE = PixelShape(8, 8)


@pytest.mark.parametrize("dark_on_light", [False, True])
def test_digits_of_any_size_and_place_are_read_by_a_model_of_the_real_ones(dark_on_light):
    X, y = datasets.load_digits(return_X_y=True)
    X = 1 - X / 16 if dark_on_light else X
    hand, model, random = Hand.of(X, SHAPE), svm.SVC(C=10).fit(X, y), np.random.default_rng(1)
    for digit in DIGITS:
        pictures = np.array([hand.picture(drawn(digit, random)) for _ in range(20)])
        assert X.min() <= pictures.min() and pictures.max() <= X.max()
        assert np.mean(model.predict(pictures) == int(digit)) >= 0.7, digit


def test_moving_or_shrinking_a_drawing_changes_nothing():
    hand = Hand.of(datasets.load_digits().data, SHAPE)
    seven = np.array(DIGITS["7"][0])
    large, small = (hand.picture((tuple(map(tuple, line)),)) for line in (seven, 0.4 * seven + (0.5, 0.1)))
    assert small == pytest.approx(large, abs=0.3)


def test_a_stroke_over_a_photograph_stays_where_it_is_drawn():
    shape = PixelShape(40, 60)
    photographs = np.random.default_rng(0).beta(2, 4, (30, 2400))
    hand = Hand.of(photographs, shape)
    painted = hand.picture((((0.25, 0.5), (0.75, 0.5)),), photographs[0])
    covered = ((painted - photographs[0]) / (hand.ink - photographs[0])).reshape(shape)
    rows, columns = np.indices(shape) + 0.5
    assert covered.sum() == pytest.approx(30 * hand.pen_width + np.pi * hand.pen_width**2 / 4, rel=0.03)
    assert [np.average(each, weights=covered) for each in (columns, rows)] == pytest.approx([30, 20], abs=0.01)


@pytest.mark.parametrize("stroke", [((0.5, 0.5),), ((0, 0), (1, 0)), ((1, 0), (1, 1))])
@pytest.mark.parametrize("items", [datasets.load_digits().data, np.zeros((1, 64)), np.eye(64)])
def test_dots_lines_along_the_edge_and_odd_data_give_finite_pictures(stroke, items):
    picture = Hand.of(items, SHAPE).picture((stroke,))
    assert np.isfinite(picture).all() and picture.any() == items.any()
