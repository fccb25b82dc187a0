"""A lecturer's whole loop, with real events: write, hand out, take, hand in, grade."""

import csv

import numpy as np
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog
from sklearn.svm import SVC

from kernel_explorer.cli.main import main
from kernel_explorer.files.typed_json import encoded
from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.teaching.hand_in import HandInDialog
from kernel_explorer.lessons.catalogue import shipped_path
from kernel_explorer.lessons.draft import read_draft
from kernel_explorer.lessons.lesson_file import read_lesson, step_to_json
from kernel_explorer.scene.choices import load_gallery
from kernel_explorer.scene.edits import delete_points
from tests.driver import LEFT, when_shown
from tests.lessons.sample import SAMPLE
from tests.student import commit, draw, goal_met, settled


def add_step(app, title, kind, prompt):
    app.settle().trigger("add-step")
    form = app.window.teaching.editor.form
    QTest.keyClicks(form.words.title, title)
    app.push(form.tabs.buttons["question"])
    app.pick(form.question.kind, kind)
    QTest.keyClicks(form.question.prompt, prompt)
    return form


def write_the_lesson(app, answer, folder):
    app.document.apply(lambda scene: load_gallery(scene, "penguins"))
    app.pick("menu-features", "bill length, flipper")
    app.type_into("value-gamma", "0.02")
    form = add_step(app, "Three species", "Choice", "How many pairs of classes are there?")
    for (_, text, feedback, *_), words in zip(form.question.options, ("Two", "Three", "Six"), strict=False):
        assert text.isVisible()
        QTest.keyClicks(text, words)
        QTest.keyClicks(feedback, f"Feedback on {words}.")
    app.push(form.question.options[1][0])
    Image.new("RGBA", (3000, 900), "teal").save(folder / "beak.png")
    answer(folder / "beak.png")
    app.push(form.tabs.buttons["text"])
    app.push("editor-picture")
    add_step(app, "The boundary", "Sketch", "")
    form = add_step(app, "The score", "Number", "What share will be right?")
    QTest.keyClicks(form.question.answer, "accuracy")
    QTest.keyClicks(form.question.within, "2%")
    form = add_step(app, "Overfit", "Short text", "Which parameter sets the reach?")
    QTest.keyClicks(form.question.accept, "gamma")
    app.push(form.tabs.buttons["text"])
    app.push(form.words.locked)
    app.push(form.tabs.buttons["goal"])
    QTest.keyClicks(form.goal.task, "Get to 3 errors or fewer.")
    QTest.keyClicks(form.goal.rows[0][0], "errors <= 3")
    QTest.keyClicks(form.goal.rows[0][1], "Try a narrower kernel.")
    message = app.window.teaching.editor.message
    app.push("editor-check")
    assert "not verified" in message.text()
    app.type_into("value-gamma", "0.03")
    app.push("editor-record")
    assert "no solution" in message.text()
    app.type_into("value-gamma", "300")
    app.push("editor-record")
    app.document.apply(lambda scene: delete_points(scene, scene.data.ids[scene.data.labels == "Chinstrap"]))
    app.pick("menu-kernel", "Linear")
    add_step(app, "Two species", "Click the support", "")
    app.push("editor-check")
    assert message.text().startswith("No step has a fault") and "a slider to its end" in message.text()
    for button, name in (("editor-save", "master.kexl"), ("editor-student", "copy.kexl")):
        answer(folder / name)
        app.push(button)
    app.window.teaching.editor.close()


def libsvm(scene):
    kernel = {"kernel": "rbf", "gamma": scene.kernel.gamma} if scene.kernel.values() else {"kernel": "linear"}
    return SVC(C=scene.model.C, tol=1e-8, **kernel).fit(scene.inputs, scene.data.targets)


def trace_the_boundary(app):
    """From LIBSVM's predictions on a grid: a short stroke wherever neighbours differ."""
    scene = app.scene
    xs, ys = (
        np.linspace(*ends, 24) for ends in zip(scene.positions.min(axis=0), scene.positions.max(axis=0), strict=True)
    )
    grid = np.stack(np.meshgrid(xs, ys, indexing="ij"), axis=-1)
    classes = libsvm(scene).predict(scene.scaler(grid.reshape(-1, 2))).reshape(24, 24)
    for axis in (0, 1):
        step = (xs[1] - xs[0], ys[1] - ys[0]) * np.eye(2) / 2
        for i, j in np.argwhere(np.diff(classes, axis=axis)):
            draw(app, [grid[i, j] + step[axis] + side * step[1 - axis] for side in (-1, 1)])


def take(app, well, name, path, answer):
    def turn():
        app.push("lesson-next")
        settled(app)

    settled(app)
    commit(app, option=2 if well else 1)
    turn()
    trace_the_boundary(app) if well else draw(app, [(35, 175), (55, 225)])
    commit(app)
    turn()
    commit(app, f"{libsvm(app.scene).score(app.scene.inputs, app.scene.data.targets):.0%}" if well else "60")
    turn()
    commit(app, "Gamma" if well else "C")
    app.type_into("value-gamma", "400" if well else "0.01")
    assert goal_met(app) == well
    turn()
    for place in np.unique(app.scene.positions[libsvm(app.scene).support_ if well else [0]], axis=0):
        app.click(app.pixel(*place))
    commit(app)
    turn()
    answer(path)

    def sign(dialog):
        QTest.keyClicks(dialog.name, name)
        QTest.mouseClick(dialog.save, LEFT)

    when_shown(HandInDialog, sign)
    app.push("lesson-hand-in")


def test_a_lesson_on_the_penguins_is_written_taken_twice_and_graded(launch, answer, tmp_path, monkeypatch):
    app, folder = launch(), tmp_path / "class"
    folder.mkdir()
    write_the_lesson(app, answer, tmp_path)
    assert "Feedback" not in (tmp_path / "copy.kexl").read_text(encoding="utf-8")
    app.window.files.open(tmp_path / "copy.kexl")
    take(app, True, "Ada", folder / "ada.kexh", answer)
    app.trigger("lesson-start-over")
    take(app, False, "=Bob", folder / "bob.kexh", answer)

    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    monkeypatch.setattr(dialogs, "choose", lambda *_: "In a folder…")
    answer(tmp_path / "master.kexl")
    app.trigger("grade")
    grades = app.window.teaching.grades
    assert [[grades.table.item(i, j).text() for j in (0, 1)] for i in (0, 1)] == [["Ada", "6 of 6"], ["=Bob", "0 of 6"]]
    assert [grades.missed.item(0, j).text() for j in (0, 1, 3)] == ["1 question: Three species", "1 of 2", "Two (1)"]
    answer(tmp_path / "window.csv")
    app.push("grades-save")
    assert main(["grade", str(tmp_path / "master.kexl"), str(folder), "-o", str(tmp_path / "marks.csv")]) == 0
    assert (tmp_path / "marks.csv").read_bytes() == (tmp_path / "window.csv").read_bytes()
    rows = list(csv.reader((tmp_path / "marks.csv").read_text().splitlines()))
    assert [row[:-3] for row in rows[1:]] == [
        ["ada.kexh", "Ada", "6", "6", "", *"111111", "0", "0", ""],
        ["bob.kexh", "'=Bob", "0", "6", "", *"000000", "1", "0", ""],
    ]
    for cell, gamma, sketched in (((0, 6), 400, False), ((1, 3), 0.02, True)):
        grades.show()
        grades.table.setCurrentCell(*cell)
        app.push("grades-open")
        assert app.fit.kernel.gamma == gamma and bool(app.document.guess) == sketched and not app.document.in_lesson


def test_a_shipped_course_is_copied_and_cut_down(launch, answer, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    app, course = launch(), read_lesson(shipped_path("margins"))
    app.trigger("edit-lesson")
    editor = app.window.teaching.editor
    app.pick(editor.courses, course.title)
    for _ in course.steps[3:-1]:
        QTest.keyClick(editor.list, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    app.push("editor-remove")
    QTest.keyClicks(editor.form.words.title, " ")
    QTest.keyClick(editor.form.words.title, Qt.Key.Key_Backspace)
    answer(tmp_path / "short.kexl")
    app.push("editor-save")
    short = read_lesson(tmp_path / "short.kexl")
    assert short.title == f"{course.title} (copy)" and short.chapter_of(0) == course.chapter_of(len(course.steps) - 3)
    for ours, theirs in zip(short.steps, course.steps[-3:], strict=True):
        assert step_to_json(ours) | {"chapter": "", "continues": ""} == step_to_json(theirs) | {
            "chapter": "",
            "continues": "",
        }


def test_a_draft_of_version_1_keeps_its_typed_goal_and_hints(tmp_path):
    step = step_to_json(read_lesson(SAMPLE).steps[0])
    steps = [{"typed_goal": "edited_points=0; errors <", "step": step}, {"typed_goal": None, "step": step}]
    (tmp_path / "old.draft").write_bytes(
        encoded({"format": "kernel-explorer draft", "version": 1, "title": "Old", "steps": steps})
    )
    typed, untouched = read_draft(tmp_path / "old.draft").steps
    assert typed.goal_rows == (("edited_points=0", "Leave the points alone."), ("errors <", ""))
    assert untouched.finished().goal == read_lesson(SAMPLE).steps[0].goal
