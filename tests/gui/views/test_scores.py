"""Scores for real data: the baseline, the last points, and many classes."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QComboBox
from sklearn.metrics import confusion_matrix

from kernel_explorer.scene.choices import load_gallery, opening_scene
from kernel_explorer.scene.edits import hold_out
from kernel_explorer.scene.scene import Split
from kernel_explorer.scene.view_edits import with_view
from tests.made_data import gappy, pictures
from tests.recording import faults, text_in_window


def test_the_last_points_are_on_offer_only_for_points_that_may_have_an_order(launch):
    app = launch(with_view(hold_out(opening_scene(), Split(0.2)), side="scores"))
    assert app.shows("split-seed") and not app.shows("split-order")
    app.document.choose(lambda _: with_view(gappy(width=2)[0], side="scores"))
    assert not app.settle().shows("split-order")
    app.pick(app.window.side.strip.findChild(QComboBox, "split-share"), "20%")
    app.settle().pick(app.window.side.strip.findChild(QComboBox, "split-order"), "the last")
    assert np.flatnonzero(app.settle().scene.data.test).tolist() == list(range(72, 90))
    assert not app.shows("split-seed")
    assert "Always answering “a” would get 9 wrong (50.0%)" in app.window.side.picture.picture.description


@pytest.mark.parametrize("box", ["split-seed", "threshold"])
def test_a_word_typed_for_a_number_is_refused_and_changes_nothing(launch, box):
    app = launch(with_view(hold_out(opening_scene(), Split(0.2)), side="scores"))
    before, shown = app.scene, app.find(box).text()
    app.type_into(box, "seven")
    assert app.settle().messages == ["'seven' is not a number."]
    assert app.scene == before and app.find(box).text() == shown


@pytest.mark.parametrize("place", [{"side": "scores"}, {"main": "scores"}])
@pytest.mark.parametrize("classes", [10, 12, 40])
def test_many_classes_can_be_read_and_each_cell_says_its_count(launch, monkeypatch, classes, place):
    scene = load_gallery(opening_scene(), "digits") if classes == 10 else pictures(8 * classes, 3, classes)
    if classes == 12:
        scene = replace(scene, data=replace(scene.data, classes=tuple(f"Some long name {i:02}" for i in range(12))))
    scene = hold_out(scene, Split(0.5))
    app = launch(with_view(scene, **place))
    assert faults(text_in_window(app, monkeypatch)[-1]) == []
    data, drawn = scene.data, (app.window.side.picture if "side" in place else app.canvas).view.confusion
    expected = confusion_matrix(data.targets[data.test], app.fit.predict(scene.inputs[data.test]))
    grid = drawn.grid
    for (row, column), count in np.ndenumerate(expected):
        x, y = grid.left + (column + 0.5) * grid.width / classes, grid.top + (row + 0.5) * grid.height / classes
        assert drawn.words_at(x, y) == [
            f"True {data.classes[row]}, predicted {data.classes[column]}",
            f"{count} of the {expected[row].sum()} in this row",
        ]
