"""Questions, goals and links, with real events."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from kernel_explorer.cli.main import main
from tests.driver import LEFT, RIGHT
from tests.lessons.sample import HOMEWORK, altered
from tests.recording import text_in_window
from tests.student import commit, draw, goal_met, settled, taking

Key = Qt.Key


@pytest.fixture(autouse=True)
def quick_reveal(monkeypatch):
    monkeypatch.setattr("kernel_explorer.views.canvas.lesson.REVEAL_SECONDS", 1e-9)


def at(launch, index, path=HOMEWORK):
    app, _ = taking(launch, path)
    app.window.teaching.player.go(index)
    return app, settled(app)


def pick(app, *rows):
    for row in rows:
        app.click(app.pixel(*app.scene.positions[row]) - 3)


def shaded(app):
    """The share of the canvas that is not blank paper."""
    return (app.settle().picture()[60:-90, 80:-30].min(axis=2) < 238).mean()


def test_nothing_gives_the_model_away_until_the_student_commits(launch):
    app, panel = at(launch, 0)
    start, status = app.scene, app.window.status
    QApplication.clipboard().clear()
    for command in ("copy", "keep-support", "pin", "clear", "beat", "show-scores"):
        app.trigger(command)
    app.move(app.pixel(*start.positions[5]))
    assert app.scene.problem == start.problem and app.scene.pinned is None and QApplication.clipboard().image().isNull()
    assert shaded(app) < 0.1 and (app.picture(app.window.side.picture).min(axis=2) < 238).mean() < 0.01
    assert "which is ? wide, on 40 points" in panel.text.toPlainText()
    assert "hidden" in status.line.text() and status.aside.text() == "" and not app.find("answer-commit").isEnabled()
    app.trigger("show-points")
    assert not app.settle().window.side.table.isVisible()
    app.trigger("show-points")
    pick(app.settle(), 5, 24, 39, 0, 0)
    assert commit(app).startswith("✓ Right. You found 3 of 3.")
    assert shaded(app) > 0.5 and "3.95 wide" in panel.text.toPlainText() and "margin 3.95" in status.line.text()


def test_a_student_copy_is_not_revealed_by_presenting_or_by_other_views(launch, tmp_path):
    main(["lessons", str(HOMEWORK), "--student-copy", str(tmp_path / "copy.kexl")])
    app, _ = at(launch, 3, tmp_path / "copy.kexl")
    for command in ("show-compare", "add-step", "python"):
        app.messages.clear()
        app.trigger(command)
        assert "first" in app.messages[-1] and app.scene.view.side == ""
    for command in ("present", "lesson-next"):
        app.trigger(command)
    assert app.window.teaching.player.index == 4 and app.window.teaching.stage.asking


@pytest.mark.parametrize("data", ["iris", "sentences"])
def test_data_without_a_canvas_shows_its_points_but_no_model(launch, tmp_path, monkeypatch, data):
    question = {"kind": "number", "prompt": "?", "answer": "support_vectors"}
    app, _ = at(launch, 1, altered(tmp_path, 1, of=HOMEWORK, scene={"source": {"name": data}}, question=question))
    words = " ".join(text.words for text in text_in_window(app, monkeypatch)[0])
    assert len(app.canvas.view._drawn[0][0]) == len(app.scene.data) and "f = " not in words and "support" not in words


def test_answering_again_keeps_the_students_scene(launch):
    app, _ = at(launch, 3)
    commit(app, option=1)
    app.type_into("value-gamma", "2")
    app.push("answer-again")
    assert commit(app, option=2) and app.scene.kernel.gamma == 2


def test_a_guess_is_drawn_only_on_the_fit_that_it_was_about(launch):
    app, _ = at(launch, 0)
    pick(app, 5, 0)

    def red():
        return (np.abs(app.settle().picture() - (0xC4, 0x24, 0x3C)).max(axis=2) < 20).sum()

    assert "✗ Not quite. You picked 1 support vector and 1 other point. Try once more." in commit(app)
    assert red() == 0 and app.document.concealed and len(app.document.guess.picks) == 2
    assert commit(app).startswith("✗ Not quite. You found 1 of 3, and picked 1 other point.")
    assert red() > 100
    app.click(app.pixel(-3, 5))
    assert red() == 0
    app.trigger("undo")
    assert red() > 100


def test_a_sketch_by_dragging_by_clicking_and_by_keys(launch):
    app, _ = at(launch, 2)
    ring = 0.6 * np.column_stack([np.cos(angles := np.linspace(0, 2 * np.pi, 13)), np.sin(angles)])
    draw(app, [(-1, -1), (1, 1)])
    app.click(app.pixel(0, 0), RIGHT)
    for place in ring:
        app.click(app.pixel(*place))
    app.trigger("lesson-next")
    app.trigger("lesson-back")
    assert len(app.scene.data) == 100 and settled(app) and commit(app).startswith("✓ Right.")
    app.push("answer-again")
    for key in (Key.Key_Return, Key.Key_Up, Key.Key_Up, Key.Key_Return):
        app.settle().key(key)
    assert commit(app).startswith("✗ Not quite.")


def test_answers_outlive_the_window_and_the_first_stays_first(launch):
    app, _ = at(launch, 1)
    app.type_into("answer-field", "wide")
    assert "not a number" in app.messages[-1] and app.document.concealed
    app.find("answer-field").clear()
    assert "✗ Not quite. That is too high. Try once more." in commit(app, "3") and app.document.concealed
    assert "✗ Not quite. The answer is 2." in commit(app, "1")
    app.trigger("lesson-reset")
    assert app.document.concealed and "✓ Right." in commit(app, "2")
    app, panel = taking(launch, HOMEWORK)
    work = app.window.teaching.player.progress.work
    assert "You said: 2" in panel.question.words.toPlainText() and work.of(1).answers.first == "3"
    app.trigger("lesson-start-over")
    assert work.all() == {} and app.window.teaching.player.progress.restarts == 1
    app.trigger("undo")
    assert (work.of(1).answers.first, app.window.teaching.player.progress.restarts) == ("3", 1)


def test_a_first_miss_gets_its_own_remark_and_a_second_try_that_earns_no_mark(launch, tmp_path):
    options = [{"text": "One", "feedback": "Look again."}, {"text": "Two", "right": True}, {"text": "Three"}]
    question = {"kind": "choice", "prompt": "How many?", "options": options, "explanation": "SECRET"}
    app, panel = at(launch, 1, altered(tmp_path, 1, of=HOMEWORK, question=question))
    player, told = app.window.teaching.player, commit(app, option=1)
    assert "✗ Not quite. Look again. Try once more." in told and "Two" not in told and "SECRET" not in told
    for command in ("lesson-next", "lesson-back", "lesson-reset"):
        app.trigger(command)
    assert "Look again." in settled(app).question.feedback.toPlainText() and app.document.concealed
    assert [each.isEnabled() for each in panel.question.box.options] == [False, True, True]
    assert "✓ Right." in (told := commit(app, option=2)) and "SECRET" in told and not app.document.concealed
    assert (player.work.answers.first, player.work.answers.final) == ("One", "Two")
    assert not any(mark.right for mark in player.results().marks.values())
    app.trigger("lesson-start-over")
    player.go(1)
    assert "The answer is" not in commit(app, option=3)
    app.push("answer-reveal")
    assert "The answer is “Two”." in settled(app).question.words.toPlainText() and player.work.answers.final == "Three"


def test_a_student_copy_records_an_answer_without_judging_it(launch, tmp_path):
    main(["lessons", str(HOMEWORK), "--student-copy", str(tmp_path / "copy.kexl")])
    app, _ = at(launch, 3, tmp_path / "copy.kexl")
    assert app.scene.kernel.gamma == 1 and not app.document.concealed
    assert commit(app, option=1).endswith("● Recorded. ") and app.scene.kernel.gamma == 500


def test_a_goal_is_judged_when_the_gesture_ends_and_says_what_fails(launch):
    app, panel = at(launch, 3)
    assert "SECRET: each reaches less far." in commit(app, option=1)
    (meter,), feedback = panel.task_card.meters.meters, panel.task_card.feedback
    assert (meter.name, meter.target, meter.holds) == ("Test error", "under 12%", False) and feedback.isHidden()
    slider, player = app.find("slider-gamma"), app.window.teaching.player
    middle, end = ((share * slider.width(), 10) for share in (0.48, 0.99))
    app.press(middle, widget=slider)
    assert not goal_met(app) and "when you let go" in feedback.toPlainText()
    app.move(end, LEFT, widget=slider)
    app.release(end, widget=slider)
    assert not goal_met(app) and not player.reached
    app.click(middle, widget=slider)
    assert goal_met(app) and player.progress.work.of(3).scene.kernel == app.scene.kernel


def test_locked_points_stay_and_a_hidden_control_voids_the_goal(launch):
    app, panel = at(launch, 3)
    commit(app, option=2)
    data = app.scene.data
    app.click(app.pixel(0.5, 1.2))
    app.drag(app.pixel(*app.scene.positions[0]), app.pixel(0, 0))
    app.trigger("label-noise")
    assert app.scene.data is data and app.messages[-1] == "The points are locked in this step."
    app.push("lesson-all-controls")
    app.type_into("value-C", "5")
    app.type_into("value-gamma", "1")
    assert not goal_met(app) and "does not allow a change to C" in panel.task_card.feedback.toPlainText()
    app.trigger("lesson-next")
    assert "not carried over" in app.messages[-1] and app.scene.model.C == 10


def test_a_step_starts_from_the_students_scene_until_it_is_begun(launch):
    app, _ = at(launch, 3)
    commit(app, option=2)
    for gamma in (2, 1.5):
        app.type_into("value-gamma", str(gamma))
        app.trigger("lesson-next")
        assert settled(app) and app.scene.kernel.gamma == gamma
        commit(app, "Hinge") if gamma == 1.5 else None
        app.trigger("lesson-back")
    app.type_into("value-gamma", "3")
    app, _ = at(launch, 4)
    assert app.scene.kernel.gamma == 1.5


def place_of(view, words):
    cursor = view.document().find(words)
    return view.cursorRect(cursor).center() - QPoint(4, 0)


def test_words_light_up_the_canvas_and_terms_open_in_place(launch, tmp_path):
    app, panel = at(launch, 0, altered(tmp_path, text="Watch point 1 and $f$, the hinge loss and ![x](y)."))
    plain = app.picture()
    words = {"point 1": place_of(panel.text, "point 1"), "f": place_of(panel.text, " and ") + QPoint(9, 0)}
    for name, (x, tall) in {"point 1": (1, False), "f": (0, True)}.items():
        app.move(words[name].toTuple(), widget=panel.text.viewport())
        rows, columns = np.nonzero((app.picture() != plain).any(axis=2))
        assert abs(columns.mean() - app.pixel(x, 0)[0]) < 2 and np.ptp(columns) < 40 and (np.ptp(rows) > 200) == tall
    app.move((300, 300), widget=panel.text.viewport())
    assert (app.picture() == plain).all() and "![x](y)" in panel.text.toPlainText()
    for opened in (True, False):
        QTest.mouseClick(panel.text.viewport(), LEFT, pos=place_of(panel.text, "hinge"))
        assert ("\nHinge loss. " in panel.text.toPlainText()) == opened


def test_the_lesson_has_chapters_and_ends_on_a_recap(launch):
    app, panel = at(launch, 4)
    commit(app, "squared")
    app.trigger("lesson-next")
    lines = panel.recap.toPlainText().splitlines()
    assert lines[0] == "1 of 5 questions answered, 0 right at the first try, 0 of 2 goals met."
    assert (
        "Curves" in lines
        and "✗\t5. Your own boundary – wrong at first" in lines
        and app.find("lesson-hand-in").isVisible()
    )
    QTest.mouseClick(panel.recap.viewport(), LEFT, pos=place_of(panel.recap, "Rings"))
    assert app.window.teaching.player.index == 2 and panel.text.isVisible()
