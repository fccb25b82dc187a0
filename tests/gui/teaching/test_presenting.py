"""Slides, as the back row sees them."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLabel, QLineEdit

from kernel_explorer.lessons.catalogue import shipped_names
from tests.lessons.sample import HOMEWORK, SAMPLE
from tests.recording import faults, text_in_window
from tests.student import presenting, settled

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier


@pytest.fixture(autouse=True)
def no_animation(monkeypatch):
    monkeypatch.setattr("kernel_explorer.views.lift.view.SECONDS", 1e-9)
    monkeypatch.setattr("kernel_explorer.views.canvas.lesson.REVEAL_SECONDS", 1e-9)


def slide_faults(app, monkeypatch, size):
    settled(app)
    window, slide, (width, height) = app.window, app.window.teaching.slide, size
    texts = text_in_window(app, monkeypatch)
    found = [fault for each in texts for fault in faults(each)]
    found += [f"{text.words!r} is {text.pixels:.0f} px" for each in texts for text in each if text.pixels < height / 50]
    widgets = [each for kind in (QLabel, QAbstractButton, QComboBox, QLineEdit) for each in window.findChildren(kind)]
    found += [f"{each} is small" for each in widgets if each.isVisible() and each.font().pixelSize() < height / 50]
    share = (
        sum(pane.width() * pane.height() for pane in (window.main, window.side) if pane.isVisible()) / width / height
    )
    found += [f"the pictures have {share:.1%}"] * (share < 0.75)
    found += ["the line is empty or small"] * (not slide.line.toPlainText() or slide.line.text_size < height / 30)
    return (
        found
        + ["the window grew"] * (window.size().toTuple() != size)
        + ["the aside shows"] * window.status.aside.isVisible()
    )


@pytest.mark.parametrize(("size", "every"), [((1280, 720), 1), ((1920, 1080), 3)])
@pytest.mark.parametrize("lesson", shipped_names())
@pytest.mark.sweep
def test_every_slide_can_be_read_from_the_back_row(launch, monkeypatch, lesson, size, every):
    """A slide grows in proportion with the screen, so some of them do for the larger one."""
    app, found = presenting(launch), {}
    app.window.resize(*size)
    teaching = app.window.teaching
    app.window.session.lessons.start(lesson)
    for index, step in list(enumerate(teaching.player.lesson.steps))[::every]:
        teaching.player.go(index)
        found[step.title] = slide_faults(app, monkeypatch, size)
        if step.question:
            app.key(Key.Key_PageDown)
            found[f"{step.title}, revealed"] = slide_faults(app, monkeypatch, size)
    assert not {where: each for where, each in found.items() if each}


def presented(launch, path):
    app = presenting(launch)
    app.window.files.open(path)
    app.window.activateWindow()
    return app, settled(app), app.window.teaching


def test_one_key_brings_the_text_and_one_all_controls_and_both_stay(launch):
    app, panel, teaching = presented(launch, SAMPLE)
    assert app.find("slider-C").isVisible() and teaching.slide.title.text() == teaching.player.lesson.steps[0].title
    app.key(Key.Key_W)
    app.key(Key.Key_PageDown)
    assert app.settle().window.sidebar.isVisible() and app.window.rail.isVisible() and app.find("slider-n").isVisible()
    app.key(Key.Key_W)
    app.key(Key.Key_T)
    app.key(Key.Key_PageUp)
    assert settled(app).text.isVisible() and panel.text.text_size >= 720 / 30 and not teaching.slide.head.isVisible()
    assert app.window.size().toTuple() == (1280, 720)


def test_ctrl_plus_and_minus_change_the_type_but_not_the_window(launch):
    app, _, teaching = presented(launch, SAMPLE)
    sizes = []
    for key in (Key.Key_Minus, Key.Key_Plus, Key.Key_Equal, *[Key.Key_Plus] * 9):
        app.key(key, CTRL)
        sizes.append(settled(app) and teaching.slide.line.text_size)
    assert sizes[:3] == [22, 24, 27] and sizes[-1] == 36 and app.window.size().toTuple() == (1280, 720)


@pytest.mark.parametrize("key", [Key.Key_B, Key.Key_Period])
def test_a_clicker_blanks_the_screen_and_any_key_only_ends_that(launch, key):
    app, _, teaching = presented(launch, SAMPLE)
    for ending in (key, Key.Key_PageDown, Key.Key_Escape):
        app.key(key)
        assert app.picture(app.window).max() == 0
        QTest.keyClick(QApplication.focusWidget(), ending)
        assert app.picture(app.window).max() > 0 and app.canvas.hasFocus()
        assert (teaching.player.index, app.document.tool, teaching.stage.presenting) == (0, "add", True)
    app.trigger("present")
    app.window.activateWindow()
    app.settle().key(Key.Key_B)
    assert app.document.tool == "brush"


def test_a_rehearsed_question_is_asked_again_and_next_reveals_it(launch):
    app, _, teaching = presented(launch, HOMEWORK)
    teaching.player.go(3)
    app.push("slide-option-2")
    app.push("slide-commit")
    assert settled(app) and teaching.slide.line.toPlainText().startswith("✓ Right.")
    for _ in range(2):
        app.trigger("present")
    assert teaching.stage.asking
    app.trigger("lesson-next")
    assert settled(app) and teaching.slide.line.toPlainText().startswith("The answer is “Nearly all”.")
    assert teaching.player.index == 3
