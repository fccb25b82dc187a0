"""The pen, the spotlight, slides of text and written answers, in the window."""

from base64 import b64encode
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from kernel_explorer.gui.preferences import preferences
from kernel_explorer.lessons.replay import findings
from kernel_explorer.views.pages.opening import open_page
from kernel_explorer.views.pages.sections import all_pages
from tests.driver import RIGHT
from tests.lessons.talk import BULLETS, ESSAY, MOONS, talk_file
from tests.recording import text_in_window
from tests.student import presenting, settled, taking

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def giving(launch, path):
    app = presenting(launch)
    app.window.files.open(path)
    app.window.activateWindow()
    settled(app)
    return app, app.window.teaching


def shown(app):
    app.window.session.messages.withdraw()
    return app.settle().picture(app.window).astype(int)[:660]


def test_a_drag_draws_until_the_hand_is_taken_and_ink_keeps_to_its_slide(launch, tmp_path):
    app, teaching = giving(launch, talk_file(tmp_path, MOONS, BULLETS))
    scene, clean, point = app.scene, shown(app), app.pixel(*app.scene.positions[0])
    app.move(point)
    assert (shown(app) == clean).all()
    app.drag(point, point + 60)
    app.click(point, RIGHT)
    app.click(point + 30)
    for key in (Key.Key_Down, Key.Key_Return):
        app.key(key)
    inked = shown(app)
    assert app.scene is scene and (inked != clean).any()
    app.key(Key.Key_H)
    app.key(Key.Key_PageDown)
    assert not teaching.stage.annotations.strokes
    app.key(Key.Key_PageUp)
    assert settled(app) and (shown(app) == inked).all() and teaching.stage.annotations.tool == "pen"
    app.key(Key.Key_E)
    assert (shown(app) == clean).all() and app.document.tool == "add"
    app.key(Key.Key_Z, CTRL)
    app.key(Key.Key_H)
    app.drag(point, point + 60)
    assert (app.scene.positions[0] != scene.positions[0]).all()
    app.key(Key.Key_Z, CTRL)
    assert app.scene.data is scene.data and len(teaching.stage.annotations.strokes) == 1
    app.key(Key.Key_Z, CTRL)
    assert not teaching.stage.annotations.strokes
    app.trigger("redo")
    assert app.scene.data is scene.data and len(teaching.stage.annotations.strokes) == 1
    app.trigger("present")
    assert not app.window.annotation_layer.isVisible() and not app.window.presenter_buttons.isVisible()


def test_the_spotlight_dims_all_but_the_pointer_and_the_hand_shows_no_card(launch, monkeypatch):
    app = presenting(launch)
    app.window.activateWindow()
    scene, clean, point = app.scene, shown(app), app.pixel(*app.scene.positions[0])
    app.push("presenter-spotlight")
    app.drag(point, np.array([300.0, 300.0]))
    lit, x = shown(app), 300 + app.canvas.mapTo(app.window, app.canvas.rect().topLeft()).x()
    assert (lit[250:350, x - 50 : x + 50] == clean[250:350, x - 50 : x + 50]).all()
    assert lit[500:].mean() < 0.7 * clean[500:].mean() and app.scene is scene
    app.push("presenter-hand")
    app.move(point)
    words = " ".join(text.words for each in text_in_window(app, monkeypatch) for text in each)
    assert app.document.hover == {0} and "point 0" not in words.lower()


def test_the_pad_still_takes_a_drawing(launch):
    app, page = presenting(launch), all_pages()["draw"]
    app.document.apply(lambda _: open_page(page.example(), page))
    picture, annotations = app.settle().window.side.picture, app.window.session.stage.annotations
    app.picture(app.window)
    before, pad = app.scene, picture.view.pad
    middle = np.array([pad.centre_x, pad.centre_y])
    app.drag(middle, middle + 30, widget=picture)
    assert app.scene.view.settings != before.view.settings and app.scene.data is before.data
    assert not annotations.strokes


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080)])
def test_a_text_that_check_passes_is_whole_on_its_slide(launch, tmp_path, size):
    Image.new("RGB", (300, 900), "teal").save(png := BytesIO(), "PNG")
    parts = ["- A bullet that says a little.", "$$\\sum_i \\frac{a_i}{b_i}$$", "Many Words Go On. " * 12, "![A](a)"]
    pictures = {"a": b64encode(png.getvalue()).decode()}
    steps = [
        {"title": f"{i} {count}", "text": [part] * count, "pictures": pictures}
        for i, (part, counts) in enumerate(zip(parts, ([1, 17, 40], [7, 20], [4, 12], [1, 3]), strict=True))
        for count in counts
    ]
    app, teaching = giving(launch, talk_file(tmp_path, *steps))
    app.window.resize(*size)
    words, noted = teaching.slide.text.words, []
    for index, step in enumerate(teaching.player.lesson.steps):
        teaching.player.go(index)
        settled(app)
        if findings(teaching.player.lesson, index):
            noted.append(step.title)
        else:
            assert words.needed_height() <= words.height() and words.text_size >= size[1] / 45, step.title
        assert words.isVisible() and not app.canvas.isVisible() and app.window.size().toTuple() == size
    assert noted == ["0 40", "1 20", "2 12"]


def test_a_written_answer_grows_outlasts_a_turn_and_is_kept_whole(launch, tmp_path):
    app, panel = taking(launch, talk_file(tmp_path, ESSAY, MOONS))
    box, player = app.find("answer-writing"), app.window.teaching.player
    assert panel.width() == app.window.width() and panel.question.words.toPlainText().startswith("Question.")
    low = box.height()
    for _ in range(8):
        QTest.keyClicks(box, "ab")
        QTest.keyClick(box, Key.Key_Return)
    assert app.settle() and box.height() > low and player.work.answers is None
    app.trigger("lesson-next")
    assert settled(app) and app.canvas.isVisible() and panel.width() < app.window.width() / 2
    app.trigger("lesson-back")
    box.insertPlainText("é" * 6000)
    app.push("answer-commit")
    assert player.work.answers.final == "ab\n" * 8 + "é" * (5000 - 24)
    settled(app)
    app.push("answer-again")
    assert box.toPlainText() == player.work.answers.final
    player.reveal()
    app.trigger("class-3")
    assert len(app.scene.data.classes) == 2


def test_words_that_were_typed_and_not_committed_outlast_a_restart(launch, tmp_path):
    path, words = talk_file(tmp_path, ESSAY, MOONS), 'First, "this".\n@Then é; that.'
    first, _ = taking(launch, path)
    first.find("answer-writing").insertPlainText(words)
    second, _ = taking(launch, path)
    assert second.find("answer-writing").toPlainText() == words
    second.push("answer-commit")
    assert second.window.teaching.player.work.answers.final == words
    assert not [key for key in preferences().allKeys() if key.startswith("written/")]


def test_the_editor_adds_a_step_without_a_scene_and_can_give_it_one(launch):
    app = launch()
    app.trigger("edit-lesson")
    editor = app.window.teaching.editor
    app.push("editor-add-text")
    QTest.keyClicks(editor.form.words.text, "- One")
    app.push("editor-check")
    assert editor.message.text() == "Every step is sound."
    assert [(step.has_scene, step.text) for step in editor.steps] == [(False, "- One")]
    app.push("editor-retake")
    assert editor.steps[0].has_scene and editor.steps[0].scene is app.scene
