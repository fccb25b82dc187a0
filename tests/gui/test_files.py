import threading

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QProgressDialog, QPushButton

from kernel_explorer import cancellation
from kernel_explorer.files import tables
from kernel_explorer.files.scene_file import open_scene
from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.files.importing.dialog import ImportDialog
from kernel_explorer.gui.preferences import recent_files
from kernel_explorer.scene.choices import load_gallery
from tests.driver import LEFT, NO_KEY, pixels_of, when_shown
from tests.files.tables.made_pictures import put_digits

PETS = "mass;height;legs;kind\n3,5;20;4;cat\n4100;25;4;cat\n9000;40;4;dog\n30000;60;4;dog\nNA;9;2;hen\n2000;30;2;hen\n"


def test_the_dialog_chooses_features_and_drops_classes(launch, answer, tmp_path):
    (tmp_path / "pets.csv").write_text(PETS)
    app = launch()
    before = app.scene

    def choose(dialog):
        assert "Skipped 1 row" in dialog.message.text()
        dialog.classes.item(2).setCheckState(Qt.CheckState.Unchecked)
        dialog.ok.click()

    answer(tmp_path / "pets.csv")
    when_shown(ImportDialog, choose)
    app.trigger("open")
    data = app.scene.data
    assert (data.features, data.classes, app.scene.scaled) == (("mass", "height"), ("cat", "dog"), True)
    assert (data.items[0].tolist(), app.fit.status) == ([3.5, 20], "optimal")
    assert recent_files() == [tmp_path / "pets.csv"]
    app.trigger("undo")
    assert (app.scene.problem, app.scene.view) == (before.problem, before.view)


def test_paste_and_drop_import_too(launch, tmp_path):
    app = launch()
    QApplication.clipboard().setText("a\tb\tlabel\n0\t0\tno\n1\t1\tyes\n")
    when_shown(ImportDialog, lambda dialog: dialog.ok.click())
    app.trigger("paste")
    assert app.scene.data.classes == ("no", "yes")
    (tmp_path / "pets.csv").write_text(PETS)
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile(str(tmp_path / "pets.csv"))])
    when_shown(ImportDialog, lambda dialog: dialog.ok.click())
    for event in (QDragEnterEvent, QDropEvent):
        place = QPoint(600, 300)
        QApplication.sendEvent(app.window, event(place, Qt.DropAction.CopyAction, mime, LEFT, NO_KEY))
    app.wait(lambda: app.scene.data.name == "pets.csv")


@pytest.mark.parametrize(
    ("name", "content", "cause"), [("a.csv", "a,b,c\n1,2,x\n1,2,3,4\n", "ine 3"), ("a.kex", "{", "damaged")]
)
def test_a_broken_file_leaves_the_scene_untouched(launch, tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    app = launch()
    before = app.scene
    app.window.files.open(tmp_path / name)
    assert app.scene is before
    assert cause in app.window.banner.text.text()


def test_a_long_load_shows_progress_and_can_be_cancelled(launch, monkeypatch, tmp_path):
    def endless(path, progress, encoding, image_shape):
        while not threading.Event().wait(0.005):
            progress(0.5)
            cancellation.checkpoint()

    monkeypatch.setattr(tables, "read_table", endless)
    app = launch()
    before = app.scene
    when_shown(QProgressDialog, lambda dialog: dialog.findChild(QPushButton).click())
    app.window.files.open(tmp_path / "large.csv")
    assert (app.scene, app.messages) == (before, [])


def test_save_never_puts_other_data_over_the_opened_file(launch, answer, tmp_path):
    app = launch()
    answer(tmp_path / "first")
    app.trigger("save")
    app.click(app.pixel(-1.3, 1.3))
    answer(tmp_path / "second")
    app.trigger("save")
    assert (len(open_scene(tmp_path / "first.kex").data), app.document.unsaved) == (101, False)
    app.push("gallery-xor")
    app.trigger("save")
    assert [open_scene(tmp_path / f"{name}.kex").data.name for name in ("first", "second")] == ["Moons", "XOR"]


def test_copies_and_exported_points_are_what_is_on_screen(launch, answer, tmp_path):
    app = launch()
    app.canvas.picture.hint = ""
    screen = app.picture()
    app.trigger("copy")
    copied = pixels_of(QApplication.clipboard().image())
    assert np.abs(copied.reshape(len(screen), 2, -1, 2, 3).mean(axis=(1, 3)) - screen).mean() < 2
    app.find("slider-gamma").setValue(400)
    answer(tmp_path / "points.csv")
    app.trigger("export-points")  # at once, before the worker has caught up
    exported = np.genfromtxt(tmp_path / "points.csv", delimiter=",", names=True, encoding="utf-8-sig")
    np.testing.assert_allclose(exported["f"], app.fit.values[:, 0], atol=1e-7)


def test_a_class_left_out_of_one_import_is_not_left_out_of_other_data(launch, tmp_path):
    (tmp_path / "pets.csv").write_text(PETS)
    app = launch()

    def choose(dialog):
        dialog.classes.item(2).setCheckState(Qt.CheckState.Unchecked)
        dialog.ok.click()

    when_shown(ImportDialog, choose)
    app.window.files.open(tmp_path / "pets.csv")
    app.window.files.open_test(tmp_path / "pets.csv")
    assert app.scene.data.test.sum() == 4
    app.document.apply(lambda scene: load_gallery(scene, "iris", ["3", "4"]))
    heading = ",".join([*app.scene.data.features, app.scene.data.target])
    (tmp_path / "more.csv").write_text(f"{heading}\n1,0.2,setosa\n6,2,virginica\n2,2,hen\n")
    app.window.files.open_test(tmp_path / "more.csv")
    assert not app.scene.data.test.any() and "hen" in app.messages[-1]


def test_a_folder_of_images_is_opened_from_the_menu_and_gives_test_points(launch, monkeypatch, tmp_path):
    put_digits(tmp_path / "train", range(30))
    put_digits(tmp_path / "test", range(30, 35))
    app = launch()
    monkeypatch.setattr(dialogs, "ask_for_folder", lambda *_: tmp_path / "train")
    when_shown(ImportDialog, lambda dialog: dialog.ok.click())
    app.trigger("open-folder")
    assert (app.scene.data.pixel_shape, app.scene.scaled, app.fit.status) == ((8, 8), False, "optimal")
    monkeypatch.setattr(dialogs, "ask_for_folder", lambda *_: tmp_path / "test")
    monkeypatch.setattr(dialogs, "choose", lambda *_: "A folder…")
    app.trigger("open-test")
    assert sorted(app.scene.data.names[app.scene.data.test]) == [
        "0/30.png",
        "5/32.png",
        "5/33.png",
        "6/34.png",
        "9/31.png",
    ]
