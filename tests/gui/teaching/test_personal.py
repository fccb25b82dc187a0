"""Personal steps and marks in the real window."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from kernel_explorer.gui.teaching.hand_in import HandInDialog
from kernel_explorer.lessons import variants
from kernel_explorer.lessons.draft import draft_bytes, read_draft, with_solution
from kernel_explorer.lessons.homework.dealing import Dealer
from kernel_explorer.lessons.homework.grading import Grader
from kernel_explorer.lessons.homework.hand_in import read_hand_in
from kernel_explorer.lessons.homework.model_answers import model_hand_in
from kernel_explorer.lessons.lesson_file import read_lesson
from kernel_explorer.lessons.moves import apply_moves
from tests.driver import when_shown
from tests.lessons.classwork import write
from tests.lessons.own_points import document


def test_a_student_is_asked_once_and_is_warned_before_another_id_changes_the_points(launch, answer, tmp_path):
    app = launch()
    path = write(tmp_path / "own.kexl", document())
    lesson, teaching = read_lesson(path), app.window.teaching
    teaching.open_lesson(path)
    dialog = QApplication.activeModalWidget()
    assert not dialog.use.isEnabled()
    QTest.keyClicks(dialog.id, "0042")
    QTest.keyClick(dialog.id, Qt.Key.Key_Return)
    app.settle().trigger("lesson-leave")
    teaching.open_lesson(path)
    assert QApplication.activeModalWidget() is None
    assert np.array_equal(app.document.scene.data.items, Dealer(lesson).dealt("42").steps[0].scene.data.items)
    teaching.player.commit(model_hand_in(lesson, "42").steps[0].answers.first)

    def hand_in_as(student_id):
        def fill(dialog):
            dialog.name.setText("Ada")
            dialog.id.clear()
            assert not dialog.save.isEnabled()
            dialog.id.setText(student_id)
            dialog.save.click()

        when_shown(HandInDialog, fill)
        app.settle().trigger("lesson-hand-in")

    hand_in_as("43")
    warning = QApplication.activeModalWidget()
    assert "must do step 1 again" in warning.about.text() and warning.id.text() == "43"
    warning.reject()
    answer(tmp_path / "ada.kexh")
    hand_in_as("42")
    graded = Grader(lesson).grade(read_hand_in(tmp_path / "ada.kexh"))
    assert (graded.id, graded.total, graded.problems) == ("42", 2, ())


def test_the_editor_keeps_marks_and_the_personal_switch_through_every_edit(launch, answer, tmp_path, monkeypatch):
    monkeypatch.setattr(variants, "MOST_VARIANTS", 20)
    app = launch()
    path, editor = write(tmp_path / "own.kexl", document()), app.window.teaching.editor
    app.trigger("edit-lesson")
    answer(path)
    app.push("editor-open")
    form = editor.form
    assert (form.words.personal.isChecked(), form.question.marks.text(), form.goal.marks.text()) == (True, "2", "3")
    QTest.keyClicks(form.words.title, "More ")
    form.goal.marks.selectAll()
    QTest.keyClicks(form.goal.marks, "-1,5x")
    form.goal.rows[0][0].selectAll()
    QTest.keyClicks(form.goal.rows[0][0], "test_error < 10%")
    editor.list.setCurrentRow(1)
    app.push(form.words.personal)
    app.push(form.tabs.buttons["question"])
    app.pick(form.question.kind, "Short text")

    (tmp_path / "draft").write_bytes(draft_bytes(editor._kept.draft))
    first = read_draft(tmp_path / "draft").steps[0]
    recorded = with_solution(first, apply_moves(first.step.scene, {"gamma": 2})).finished()
    assert (recorded.personal, recorded.question.marks, recorded.goal.marks) == (True, 2, 1.5)
    answer(path)
    app.push("editor-save")
    answer(tmp_path / "copy.kexl")
    app.push("editor-student")
    one, two, three = read_lesson(tmp_path / "copy.kexl").steps
    assert (one.goal.marks, two.question.marks, three.question.marks) == (1.5, 1, None)
    assert one.seeds and not two.personal and not read_lesson(path).steps[0].seeds
