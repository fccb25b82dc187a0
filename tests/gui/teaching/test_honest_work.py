"""No answer is lost, and no mark is given away, whatever a student or an author does in the window."""

import errno
import os
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from kernel_explorer.cli.main import main
from kernel_explorer.gui.files import dialogs
from kernel_explorer.lessons.homework.hand_in import hand_in_bytes
from kernel_explorer.session.unsaved import keeper
from kernel_explorer.views.solver.primal_page import handles
from tests.driver import LEFT, when_shown
from tests.lessons.classwork import added, hand_out, read, rows_of, scores, solve, week, write
from tests.student import at_step, commit, goal_met, settled, taking


@pytest.fixture
def lesson(tmp_path):
    return write(tmp_path / "week.kexl", week())


def go(app, index):
    app.window.teaching.player.go(index)
    return settled(app)


def firsts(app):
    works = app.window.teaching.player.progress.work.all()
    return {index: work.answers.first for index, work in works.items() if work.answers}


def hand_in(app, path):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(hand_in_bytes(app.window.teaching.player.progress.hand_in("Ada")))
    return path


def do_everything(app):
    for index, typed, option in ((0, "2", None), (1, None, 1), (3, "hinge", None)):
        go(app, index)
        commit(app, typed, option)
    go(app, 2)
    app.type_into("value-C", "0.2")
    assert goal_met(app)


def editing(launch, answer, lesson):
    app = launch()
    app.trigger("edit-lesson")
    answer(lesson)
    app.push("editor-open")
    return app, app.window.teaching.editor


def retype(box, text):
    box.selectAll()
    box.insert(text)


def save_copy(app, monkeypatch, lesson, copy):
    def chosen(parent, title, *_):
        return str(copy if "student" in title else lesson), ""

    monkeypatch.setattr(QFileDialog, "getSaveFileName", chosen)
    app.push("editor-student")
    return copy


def test_corrections_in_the_editor_keep_marks_and_progress(launch, answer, monkeypatch, lesson, tmp_path):
    app, editor = editing(launch, answer, lesson)
    app.window.files.open(save_copy(app, monkeypatch, lesson, tmp_path / "first.kexl"))
    do_everything(app)
    hand_in(app, tmp_path / "in" / "first.kexh")
    app.trigger("lesson-leave")
    retype(editor.title, "Bands")
    retype(editor.form.words.title, "Width")
    retype(editor.form.question.prompt, "Give the width between the dashed lines.")
    editor.list.setCurrentRow(1)
    boxes = editor.form.question.options
    for row, text in ((0, "Nothing"), (2, "It shortens it")):
        retype(boxes[row][1], text)
        boxes[row][0].click()
    app.push("editor-up")
    app.push("editor-add")
    app.pick(editor.form.question.kind, "Sketch")
    app.window.files.open(save_copy(app, monkeypatch, lesson, tmp_path / "second.kexl"))
    assert firsts(app) == {0: "It shortens it", 2: "2", 4: "hinge"} and app.window.teaching.player.reached == {3}
    hand_in(app, tmp_path / "in" / "second.kexh")
    rows = rows_of(lesson, tmp_path / "in")
    assert [(row["marks"], row["out_of"]) for row in rows.values()] == [("4", "4"), ("4", "5")]


def test_a_question_typed_over_another_is_asked_afresh_unless_it_was_a_correction(
    launch, answer, monkeypatch, lesson, tmp_path
):
    solve(lesson, tmp_path / "in" / "bo.kexh", "Bo", step_1="4")
    app, editor = editing(launch, answer, lesson)
    app.window.files.open(first := save_copy(app, monkeypatch, lesson, tmp_path / "first.kexl"))
    commit(app, "2")
    app.push(editor.form.tabs.buttons["question"])
    retype(editor.form.question.prompt, "What is twice the width?")
    retype(editor.form.question.answer, "4")
    app.window.files.open(save_copy(app, monkeypatch, lesson, tmp_path / "second.kexl"))
    assert app.document.asking and firsts(app) == {} and scores(lesson, tmp_path / "in") == {"Bo": "3/4"}
    commit(app, "4")
    app.window.files.open(first)
    assert firsts(app) == {0: "2"} and "their answer: “2”" in editor.form.question.doubt.text()
    app.push("editor-overrule")
    app.push("editor-save")
    assert scores(lesson, tmp_path / "in") == {"Bo": "4/4"} and not editor.form.question.doubt.isVisible()


@pytest.mark.parametrize(
    ("prompt", "overrule", "kept"),
    [
        ("What is the band's width?", False, True),
        ("What is the band's width?", True, False),
        ("How many support vectors are there?", False, False),
        ("Measure the gap.", True, True),
    ],
)
def test_other_words_for_the_same_answer_keep_it_only_on_the_same_subject_or_the_authors_word(
    launch, answer, monkeypatch, lesson, tmp_path, prompt, overrule, kept
):
    app, editor = editing(launch, answer, lesson)
    app.window.files.open(save_copy(app, monkeypatch, lesson, tmp_path / "first.kexl"))
    commit(app, "2")
    app.push(editor.form.tabs.buttons["question"])
    retype(editor.form.question.prompt, prompt)
    app.push("editor-save")
    if overrule:
        app.push("editor-overrule")
    app.window.files.open(save_copy(app, monkeypatch, lesson, tmp_path / "second.kexl"))
    assert firsts(app) == ({0: "2"} if kept else {})


def test_reworded_options_keep_each_students_choice(launch, answer, monkeypatch, lesson, tmp_path):
    document = week()
    options = [{"text": "The margin grows", "right": True}, {"text": "The margin shrinks"}]
    document["steps"][1]["question"].update(prompt="What happens to the band if C falls?", options=options)
    app, editor = editing(launch, answer, write(lesson, document))
    app.window.files.open(save_copy(app, monkeypatch, lesson, tmp_path / "first.kexl"))
    go(app, 1)
    commit(app, option=1)
    editor.list.setCurrentRow(1)
    retype(editor.form.question.prompt, "What happens to the band when C falls?")
    for row, text in enumerate(("The margin increases", "The margin decreases")):
        retype(editor.form.question.options[row][1], text)
    app.window.files.open(save_copy(app, monkeypatch, lesson, tmp_path / "second.kexl"))
    assert firsts(app) == {1: "The margin increases"}


@pytest.mark.parametrize("changed", ["text", "prompt"])
def test_new_numbers_and_then_a_new_key_make_a_new_question(launch, answer, monkeypatch, lesson, tmp_path, changed):
    app, editor = editing(launch, answer, lesson)
    app.window.files.open(save_copy(app, monkeypatch, lesson, tmp_path / "first.kexl"))
    commit(app, "2")
    hand_in(app, tmp_path / "in" / "a.kexh")
    if changed == "text":
        editor.form.words.text.setPlainText("Suppose that the points are 6 apart.")
    else:
        retype(editor.form.question.prompt, "How wide is the band, times 3?")
    app.push("editor-save")
    retype(editor.form.question.answer, "6")
    app.window.files.open(save_copy(app, monkeypatch, lesson, tmp_path / "second.kexl"))
    assert firsts(app) == {} and scores(lesson, tmp_path / "in") == {"Ada": "1/4"}


def test_starting_over_is_undone_after_a_turn_of_the_page(launch, lesson):
    app, _ = taking(launch, lesson)
    commit(app, "2")
    for command in ("lesson-start-over", "lesson-next", "undo"):
        app.trigger(command)
    assert firsts(app) == {0: "2"}


def test_a_saved_correction_outlasts_its_step(launch, answer, monkeypatch, lesson, tmp_path):
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    solve(lesson, tmp_path / "in" / "bo.kexh", "Bo", step_1="4")
    app, editor = editing(launch, answer, lesson)
    retype(editor.form.question.answer, "4")
    for button in ("editor-save", "editor-remove", "editor-save"):
        app.push(button)
    (row,) = rows_of(lesson, tmp_path / "in").values()
    assert (row["marks"], row["out_of"], row["earlier 1 question: A narow band"]) == ("4", "4", "1")


def test_a_separate_lesson_shares_no_work(launch, answer, lesson, tmp_path):
    solve(lesson, tmp_path / "in" / "ada.kexh")
    app, _ = editing(launch, answer, lesson)
    app.push("editor-separate")
    answer(tmp_path / "next.kexl")
    app.push("editor-save")
    assert "another lesson" in scores(tmp_path / "next.kexl", tmp_path / "in")["Ada"]


def test_files_without_ids_share_an_answer_only_for_the_same_question(launch, lesson, tmp_path):
    app, _ = taking(launch, lesson)
    commit(app, "2")
    for prompt, kept in (("How wide is the bnad?", {0: "2"}), ("How many points are there?", {})):
        document = week()
        document["steps"][0]["question"]["prompt"] = prompt
        app.window.files.open(write(tmp_path / "other.kexl", document))
        assert firsts(app) == kept


def test_undo_never_brings_old_answers_over_new_ones_nor_removes_a_restart(launch, lesson, tmp_path):
    app, _ = taking(launch, lesson)
    commit(app, "7")
    app.click(app.pixel(0.5, 0.5))
    app.trigger("lesson-start-over")
    commit(app, "2")
    app.click(app.pixel(-0.5, 0.5))
    for _ in range(3):
        app.trigger("undo")
    assert firsts(app) == {0: "2"}
    (row,) = rows_of(lesson, hand_in(app, tmp_path / "in" / "a.kexh").parent).values()
    assert (row["marks"], row["restarts"]) == ("1", "1")


def test_an_answer_that_the_disk_refuses_is_written_later_and_quitting_asks(launch, lesson, home, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    asked = []
    monkeypatch.setattr(keeper, "LONGEST", 0.02)
    monkeypatch.setattr(dialogs, "confirm", lambda parent, text, *_: asked.append(text))
    app, _ = taking(launch, lesson)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        commit(app, "2")
        app.trigger("lesson-leave")
        app.window.files.open(lesson)
        assert firsts(app) == {0: "2"} and not app.window.close() and "Hand in" in asked[0]
    app.wait(lambda: list(home.glob("answers/*.json")))
    assert firsts(taking(launch, lesson)[0]) == {0: "2"}


def test_a_student_is_told_which_answer_counts(launch, lesson, tmp_path):
    app, panel = taking(launch, hand_out(lesson, tmp_path / "copy.kexl"))
    assert "Only your first answer counts." in panel.question.words.toPlainText()
    commit(app, "12")
    app.push("answer-again")
    assert "Your first answer, “12”, is the one that counts." in settled(app).question.words.toPlainText()
    assert "You said: 30" in (told := commit(app, "30")) and "“12”, is the one that counts" in told


def test_typing_goes_into_the_box_which_shows_its_unit(launch):
    app = launch()
    panel, field = at_step(app, "beyond", "Accuracy misleads", answered=False), app.find("answer-field")
    assert QApplication.focusWidget() is field and panel.question.box.unit.text() == "%"
    index = app.window.teaching.player.index
    QTest.keyClick(field, Qt.Key.Key_Right)
    assert app.window.teaching.player.index == index + 1
    go(app, index)
    app.canvas.setFocus()
    QTest.keyClick(app.canvas, "t")
    assert field.text() == "t" and panel.text.isVisible() and QApplication.focusWidget() is field
    field.clear()
    assert "✓ Right." in commit(app, "90.9%")


def test_a_revealed_answer_earns_no_mark_and_reaches_the_marks_file(launch, lesson, tmp_path):
    app, _ = taking(launch, lesson)
    for command in ("present", "lesson-next", "present"):
        app.trigger(command)
    assert "revealed while presenting" in settled(app).question.words.toPlainText()
    commit(app, "2")
    (row,) = rows_of(lesson, hand_in(app, tmp_path / "in" / "a.kexh").parent).values()
    assert (row["marks"], row["revealed"]) == ("0", "1") and "revealed" in row["problem"]


def test_the_card_the_contents_and_the_results_agree(launch):
    app = launch()
    panel, player = at_step(app, "margins", "Why a short w?"), app.window.teaching.player

    def drag(held, *places):
        plot, primal = app.settle().canvas.view.primal
        origin, scale = (primal.foot, primal.problem.arrow_scale) if held else (0, 1)
        app.press(handles(plot, primal)[held])
        for place in places:
            app.move(pixel := plot.pixels(origin + scale * np.array(place)), LEFT)
            settled(app)
        app.release(pixel)
        card = settled(app).task.toPlainText()
        app.trigger("lesson-contents")
        app.trigger("lesson-contents")
        result = next(mark for item, mark in player.results().marks.items() if item.index == 2)
        return card.startswith("✓"), panel.contents.entry(2).text().endswith("✓"), result.right

    drag(0, (1, 0))
    assert drag(1, (0.85, 0.42)) == drag(0, (0, 0), (-1, 0)) == (False, False, False)
    assert drag(0, (0, 0)) == drag(0, (-1, 0)) == (True, True, True)
    go(app, 3)
    commit(app, option=1)
    app.trigger("lesson-contents")
    assert panel.contents.entry(3).text().endswith("✗")


def test_the_editors_check_says_all_that_the_command_says(launch, answer, lesson, capsys):
    document = week()
    document["steps"][0]["text"] = "It is {margin} wide."
    document["steps"][3]["checks"] = [{"measure": "points", "value": 1}]
    assert main(["lessons", str(write(lesson, document)), "--check"]) == 1
    said = [line.split("week: step ")[1] for line in "".join(capsys.readouterr()).splitlines() if "week: step " in line]
    app, editor = editing(launch, answer, lesson)
    app.push("editor-check")
    assert len(said) > 3 and all(line in editor.message.text() for line in said) and editor.list.currentRow() == 3


def go_on_from(app, path):
    when_shown(QMessageBox, lambda box: box.defaultButton().click())
    app.window.files.open(path)
    return settled(app)


def test_a_student_goes_on_from_a_hand_in_on_another_computer(launch, answer, monkeypatch, lesson, tmp_path):
    document = week()
    document["steps"].append(added())
    copy = hand_out(write(lesson, document), tmp_path / "copy.kexl")
    app, _ = taking(launch, copy)
    commit(app, "9")
    app.trigger("lesson-start-over")
    do_everything(app)
    path = hand_in(app, tmp_path / "in" / "a.kexh")
    monkeypatch.setenv("KERNEL_EXPLORER_HOME", str(tmp_path / "elsewhere"))
    answer(copy)
    go_on_from(app := launch(), path)
    assert app.window.teaching.player.index == 4
    commit(app, "30")
    go(app, 2)
    assert app.scene.model.C == 0.2
    go_on_from(app, path)  # which is now the older
    (row,) = rows_of(lesson, hand_in(app, path).parent).values()
    assert (row["marks"], row["out_of"], row["restarts"]) == ("5", "5", "1")


@pytest.mark.parametrize(("replace", "first", "restarts"), [(False, "7", 0), (True, "2.0", 1)])
def test_a_hand_in_replaces_other_answers_only_if_the_student_says_so(
    launch, monkeypatch, lesson, tmp_path, replace, first, restarts
):
    monkeypatch.setattr(dialogs, "confirm", lambda *_: replace)
    app, _ = taking(launch, lesson)
    commit(app, "7")
    go_on_from(app, solve(lesson, tmp_path / "a.kexh"))
    assert firsts(app)[0] == first and firsts(app)[3] == "hinge"
    assert read(hand_in(app, tmp_path / "b.kexh"))["restarts"] == restarts


def test_the_window_says_that_a_course_is_practice(launch, monkeypatch, tmp_path):
    solve("tour", tmp_path / "in" / "a.kexh")
    (tmp_path / "in" / "essay.pdf").write_bytes(b"%PDF")
    app = launch()
    when_shown(QMessageBox, lambda box: next(each for each in box.buttons() if "Grade" in each.text()).click())
    app.window.files.open(tmp_path / "in" / "a.kexh")
    grades = app.window.teaching.grades
    assert "answers are public" in grades.remarks.text() and "1 hand-in, 1 file not graded" in grades.summary.text()
    app.trigger("edit-lesson")
    editor = app.window.teaching.editor
    app.pick(editor.courses, "A two-minute tour")
    save_copy(app, monkeypatch, tmp_path / "mine.kexl", tmp_path / "copy.kexl")
    assert "answers are public" in editor.message.text()


def test_next_stands_out_only_once_the_question_is_answered_and_the_goal_met(launch):
    app = launch()

    def stands_out():
        settled(app)
        return app.find("lesson-next").property("role") == "primary"

    at_step(app, "margins", "Hinge loss and the soft margin", answered=False)
    assert not stands_out()
    at_step(app, "margins", "Hinge loss and the soft margin")
    assert not stands_out()
    app.type_into("value-C", "0.1")
    assert stands_out()


def test_a_step_that_is_answered_says_that_it_keeps_its_scene(launch):
    app = launch()
    for gamma, told in (("5", "starts from your scene"), ("5", ""), ("10", "does not take your later changes")):
        at_step(app, "margins", "Let some points go")
        app.type_into("value-gamma", gamma)
        app.messages.clear()
        at_step(app, "margins", "Judge it on new points")
        assert app.scene.kernel.gamma == 5 and (told in app.messages[-1] if told else not app.messages)


@pytest.mark.parametrize("change", [{"scaled": True}, {"threshold": 0.5}])
def test_an_answered_step_also_notices_a_change_that_is_no_parameter(launch, change):
    app = launch()
    at_step(app, "margins", "Judge it on new points")
    at_step(app, "margins", "Let some points go")
    app.document.apply(lambda scene: replace(scene, **change))
    at_step(app, "margins", "Judge it on new points")
    assert "does not take your later changes" in app.messages[-1]
