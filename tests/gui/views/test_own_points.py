"""Drawing a digit, making up a row, and seeing points as pictures or by name, with real events."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from sklearn import svm
from sklearn.metrics.pairwise import rbf_kernel

from kernel_explorer.datasets.dataset import Dataset, Level
from kernel_explorer.datasets.pixels import PixelShape
from kernel_explorer.files.scene_file import scene_from_json, scene_to_json
from kernel_explorer.scene.choices import load_data, load_gallery, opening_scene
from kernel_explorer.scene.settings import ALL_CLASSES, PairSettings
from kernel_explorer.scene.view_edits import adjust, with_view
from kernel_explorer.views.kernel.settings import KernelSettings
from kernel_explorer.views.probe.terms import ProbeSettings
from tests.digit_strokes import drawn
from tests.driver import LEFT
from tests.recording import faults, text_in_window


def draw(app, strokes):
    side = app.settle().window.side.picture
    pad = side.view.pad
    for stroke in strokes:
        pixels = np.array(stroke) * (pad.width, pad.height) + (pad.left, pad.top)
        app.press(pixels[0], widget=side)
        for pixel in pixels[1:]:
            app.move(pixel, LEFT, widget=side)
        app.release(pixels[-1], widget=side)


def passengers():
    random = np.random.default_rng(0)
    age, fare, port = random.integers(1, 70, 60), random.uniform(5, 90, 60).round(2), random.integers(3, size=60)
    levels = tuple(Level(f"port={value}", "port", value) for value in "CQS")
    features = ("age", "fare", *(level.feature for level in levels))
    names = np.array([f"Passenger <b>{i}</b>" for i in range(60)], object)
    items, survived = np.column_stack([age, fare, np.eye(3)[port]]), (fare + 30 * (port == 0) > age + 20).astype(int)
    data = Dataset(items, survived, ("no", "yes"), features, "survived", levels=levels, names=names)
    return load_data(opening_scene(), data)


def test_a_drawn_digit_is_read_as_scikit_learn_reads_it_and_each_stroke_can_be_undone(launch):
    app, random = launch(load_gallery(opening_scene(), "digits")), np.random.default_rng(3)
    data, gamma = app.scene.data, app.scene.kernel.gamma
    theirs = svm.SVC(C=10, gamma=gamma, tol=1e-9).fit(data.items, data.labels)
    app.push("probe-new")
    for digit in "04":
        draw(app, drawn(digit, random))
        found = app.figure("side")
        assert found.answer == digit == theirs.predict(found.probe.item)[0]
        alike = rbf_kernel(found.probe.item, theirs.support_vectors_, gamma)[0]
        assert found.rows.tolist() == theirs.support_[np.argsort(-alike)[:12]].tolist()
        app.push("pad-clear")
    app.trigger("undo")
    assert app.figure("side").answer == "4" and app.scene.data is data
    assert scene_from_json(json.loads(json.dumps(scene_to_json(app.scene)))).view.get(
        ProbeSettings
    ) == app.scene.view.get(ProbeSettings)
    app.trigger("undo")
    assert len(app.scene.view.get(ProbeSettings).strokes) == 1


def test_clicking_a_support_vector_puts_it_on_the_pad_and_undo_brings_the_drawing_back(launch):
    app = launch(load_gallery(opening_scene(), "digits"))
    app.push("probe-new")
    draw(app, drawn("2", np.random.default_rng(0)))
    side, before = app.window.side.picture, app.figure("side").probe.item
    place, point = side.view.point_rows[0]
    app.click((place.centre_x, place.centre_y), widget=side)
    assert app.figure("side").probe.row == point
    app.trigger("undo")
    assert np.array_equal(app.figure("side").probe.item, before)


def test_a_row_is_made_up_by_sliding_typing_and_keys(launch, monkeypatch):
    app = launch(passengers())
    scene, side = app.scene, app.window.side.picture
    theirs = svm.SVC(C=10, gamma=scene.kernel.gamma, tol=1e-9).fit(scene.inputs, scene.data.labels)
    app.push("probe-new")
    track = app.settle().window.side.picture.view.tracks[0]
    app.drag((track.left, track.centre_y), (track.right + 50, track.centre_y), widget=side)
    app.pick("row-column", "fare")
    app.type_into("row-value", "250.5")
    app.pick("row-column", "port")
    app.type_into("row-value", "c")
    app.key(Qt.Key.Key_Right, widget=side)
    found = app.figure("side").judgement
    row = [[scene.data.items[:, 0].max(), 250.5, 0, 1, 0]]
    assert found.probe.item.tolist() == row and app.find("row-value").text() == "Q"
    assert found.probe.value == pytest.approx(theirs.decision_function(scene.scaler(np.array(row)))[0], abs=1e-5)
    app.type_into("row-value", "Dover")
    assert (
        app.messages[-1] == "port must be one of: C, Q, S." and app.figure("side").judgement.probe.item.tolist() == row
    )
    assert not faults(text_in_window(app, monkeypatch)[1]) and app.scene.data is scene.data


@pytest.mark.parametrize("side", ["gram", "probe", "kernel"])
def test_points_go_by_their_names(launch, monkeypatch, side):
    app = launch(with_view(adjust(passengers(), KernelSettings, page="field"), side=side))
    words = [text.words for text in text_in_window(app.settle(), monkeypatch)[1]]
    assert sum(each.startswith("Passenger <b>") for each in words) > 5


def test_the_table_of_points_has_names_and_edits_the_right_feature(launch):
    app = launch(with_view(passengers(), side="points"))
    table = app.window.side.table
    cells = table.points.refresh()
    assert cells.text(7, cells.names.index("name")) == "Passenger <b>7</b>"
    assert table.points.edit(7, cells.names.index("fare"), "12") and app.scene.data.items[7, 1] == 12


@pytest.mark.parametrize("side", ["gram", "probe", "pictures", "points", "hover"])
def test_a_picture_is_shown_upright_wherever_its_point_is_named(launch, side):
    """Each picture is wider than it is high, and has a grey at the top left that nothing else in the window has."""
    pictures = np.zeros((12, 4, 6))
    pictures[:, :2, :3], pictures[:, 3, 5], pictures[::2, 3, 0] = 77, 255, 255
    pictures[:, 0, 5] = np.arange(12) * 20
    data = Dataset(pictures.reshape(12, -1), np.arange(12) % 2, ("a", "b"), pixel_shape=PixelShape(4, 6))
    scene = load_data(opening_scene(), data)
    app = launch(with_view(scene, side="gram" if side == "hover" else side))
    widget = app.window.side.table or app.window.side.picture

    def top_left_corners():
        image = widget.grab().toImage()
        pixels = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1) & 0xFFFFFF
        grey, black = pixels == 0x4D4D4D, pixels == 0
        return int((grey[:-1, :-1] & black[1:, :-1] & black[:-1, 1:] & black[1:, 1:]).sum())

    shown = top_left_corners()
    if side == "hover":
        square = widget.view.heat_map.rect
        app.move((square.left + 5, square.bottom - 5), widget=widget)
        assert top_left_corners() == shown + 2
    assert shown >= 3


def test_sheets_are_turned(launch):
    scene = adjust(load_gallery(opening_scene(), "digits"), PairSettings, output=ALL_CLASSES)
    app = launch(with_view(replace(scene, data=scene.data.take(np.arange(300))), side="pictures"))
    view, rows = app.window.side.picture.view, app.figure("side").rows.tolist()
    app.push("sheet-next")
    app.settle()
    assert [point for _, point in view.point_rows] == rows[48:96]


def test_the_folded_bar_names_the_data_that_is_open(launch):
    app = launch(with_view(load_gallery(opening_scene(), "iris"), side="gram"))
    app.document.apply(lambda scene: load_data(scene, replace(passengers().data, name="ship")))
    assert app.find("menu-data").currentIndex() == -1 and app.find("menu-data").placeholderText() == "ship"
