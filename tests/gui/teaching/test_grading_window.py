"""The grading window, by keyboard and by its buttons."""

import errno
import os
import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from kernel_explorer.cli.main import main
from kernel_explorer.files.scene_file import save_scene
from kernel_explorer.gui.files import dialogs
from kernel_explorer.lessons.moves import apply_moves
from kernel_explorer.views.canvas.class_answers import ClassOverlay
from tests.lessons.homework.small_class import SmallClass


@pytest.fixture
def small(tmp_path):
    made = SmallClass(tmp_path)
    made.hand("Ada", "1", why="Noise.", picks=(0, 2))
    made.hand("Bo", "2", why=None)
    made.hand("Cy", "3", why="Luck.")
    return made


@pytest.fixture
def app(launch, small, monkeypatch):
    """With the class's zip graded."""
    app, files = launch(), iter([shutil.make_archive(small.root / "class", "zip", small.folder), str(small.path)])
    monkeypatch.setattr(dialogs, "choose", lambda parent, text, first, *others: first)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (next(files), ""))
    app.trigger("grade")
    return app


def enter(field, text):
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)


def totals(grades):
    return [grades.table.item(i, 1).text().split()[0] for i in range(3)]


def test_a_class_is_marked_from_the_keyboard_and_the_command_agrees(app, small, monkeypatch):
    grades = app.window.teaching.grades
    marking = grades.marking
    app.push("grades-mark")
    enter(marking.marks, "3")
    assert "from 0 to 2" in marking.error.text() and marking.answer.toPlainText() == "Noise."
    marking.marks.selectAll()
    enter(marking.marks, "1,5")
    assert marking.answer.toPlainText() == "Luck." and marking.progress.text() == "1 of 2 marked"

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        enter(marking.marks, "1")
        QTest.keyClick(marking.marks, Qt.Key.Key_Up)
        app.push("marking-done")
        monkeypatch.setattr(dialogs, "confirm", lambda *_: False)
        grades.close()
        assert marking.isVisible() and "No space" in marking.error.text() and marking.marks.text() == "1"
    enter(marking.comment, "Say more.")
    app.push("marking-done")
    assert totals(grades) == ["3.5", "3", "4"] == list(small.totals().values())

    grades.table.setCurrentCell(1, 2)
    app.push("grades-mark")
    enter(marking.marks, "0")
    assert small.totals()["Bo"] == "2"
    QTest.keyClick(marking.marks, Qt.Key.Key_Up)
    app.push("marking-take-back")
    assert small.totals()["Bo"] == "3"


def test_the_roster_gradebooks_and_feedback_are_those_of_the_command(app, small, answer, monkeypatch):
    grades, roster, saved = app.window.teaching.grades, small.root / "roster.csv", small.root / "window.csv"
    roster.write_text("id,name\n1,Ada\n2,Bo\n4,Dee\n")
    answer(roster)
    app.push("grades-roster")
    assert "Missing: 1. Unknown: 1." in grades.remarks.text() and "Dee (4)" in grades.account.toPlainText()
    app.push("grades-save")
    assert "would replace the roster" in grades.detail.text() and roster.read_text().startswith("id,name")
    small.give("Ada", "why", 2, "From another window.")
    answer(saved)
    for action, kind in zip(grades.gradebooks.actions(), ("canvas", "moodle"), strict=True):
        action.trigger()
        arguments = [small.path, small.folder, "--roster", roster, "--gradebook", kind, "-o", small.root / "cli.csv"]
        assert main(["grade", *map(str, arguments)]) == 0
        assert saved.read_bytes() == (small.root / "cli.csv").read_bytes()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(small.root / "pages"))
    app.push("grades-feedback")
    assert "From another window." in (small.root / "pages" / "1 Ada feedback.html").read_text(encoding="utf-8")


def test_the_class_picture_is_saved_exported_and_shown_only_on_its_own_points(app, small):
    app.window.teaching.grades.table.setCurrentCell(0, 2)
    app.push("grades-overlay")
    save_scene(app.settle().scene, scene := small.root / "class.kex")
    assert main(["render", str(scene), "-o", str(small.root / "class.svg")]) == 0
    assert "How many of 3 students picked the point" in (small.root / "class.svg").read_text(encoding="utf-8")
    app.document.apply(lambda scene: apply_moves(scene, {"move": [[2, 2.5, 1]]}))
    app.settle()
    assert not any(frame.figure.overlays[ClassOverlay].on_their_points for frame in app.document.frames.values())
