import errno
import json
import os
import shutil
from dataclasses import replace
from hashlib import sha256

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.preferences import preferences
from kernel_explorer.lessons.lesson_file import read_lesson
from kernel_explorer.session.unsaved import keeper
from kernel_explorer.views.probe.terms import ProbeSettings
from tests.driver import when_shown
from tests.lessons.sample import SAMPLE, altered


def taking(launch, path=SAMPLE):
    app = launch()
    app.window.files.open(path)
    return app.settle(), app.window.teaching.player


def solve(app, player):
    app.type_into("value-C", "0.2")
    app.wait(lambda: player.reached == {0})


def writing(launch, text=""):
    app = launch()
    app.trigger("add-step" if text else "edit-lesson")
    editor = app.window.teaching.editor
    if text:
        editor.form.words.text.setPlainText(text)
    return app, editor


def test_a_step_keeps_its_changes_across_page_turns_and_restarts(launch):
    app, player = taking(launch)
    app.click(app.pixel(2, 1))
    app.trigger("lesson-next")
    app.document.adjust(ProbeSettings, position=(0.25, 0.5))
    app.trigger("lesson-back")
    assert len(app.scene.data) == 3 and "as you left it" in app.messages[-1]
    app.window.close()
    app, player = taking(launch)
    assert (player.index, len(app.scene.data)) == (0, 3)
    app.trigger("lesson-next")
    assert app.scene.view.get(ProbeSettings).position == (0.25, 0.5)


def test_a_solved_goal_is_still_solved(launch):
    app, player = taking(launch)
    solve(app, player)
    app.window.close()
    app, player = taking(launch)
    app.wait(lambda: player.met)
    assert app.scene.model.C == 0.2


def test_reset_can_be_undone_even_after_leaving_and_otherwise_lasts(launch):
    app, _ = taking(launch)
    app.click(app.pixel(2, 1))
    for command in ("lesson-reset", "lesson-next", "lesson-back", "lesson-leave"):
        app.trigger(command)
    app.window.files.open(SAMPLE)
    assert len(app.scene.data) == 2
    app.trigger("undo")
    assert len(app.scene.data) == 3
    app.trigger("lesson-reset")
    app.window.close()
    app, _ = taking(launch)
    assert len(app.scene.data) == 2 and not app.window.session.keeper.pieces()


def test_one_undo_takes_back_starting_over(launch):
    app, player = taking(launch)
    solve(app, player)
    app.trigger("lesson-next")
    app.trigger("tool-add")
    points = len(app.settle().scene.data)
    app.click((130, 100))
    app.window.close()
    app, player = taking(launch)
    app.trigger("lesson-start-over")
    assert (player.index, player.reached, app.window.session.keeper.pieces()) == (0, set(), [])
    app.trigger("undo")
    assert (player.index, player.reached, len(app.scene.data)) == (1, {0}, points + 1)
    app.window.close()
    app, player = taking(launch)
    assert len(app.scene.data) == points + 1
    app.trigger("lesson-back")
    assert app.scene.model.C == 0.2


def test_points_that_give_way_inside_a_step_are_kept(launch):
    app, _ = taking(launch)
    app.click(app.pixel(2, 1))
    app.trigger("clear")
    app.window.close()
    app = launch()
    (piece,) = (each for each in app.window.session.recovery.pieces() if not each.label.step)
    app.window.session.recovery.restore(piece)
    assert len(app.scene.data) == 3


def test_progress_follows_the_lesson_and_not_its_path(launch, tmp_path):
    app, player = taking(launch, shutil.copy(SAMPLE, tmp_path / "week-1.kexl"))
    solve(app, player)
    app.trigger("lesson-next")
    lesson = json.loads(SAMPLE.read_text(encoding="utf-8"))
    (tmp_path / "week-1.kexl").write_text(json.dumps(lesson | {"title": "Another lesson"}))
    lesson["steps"][0]["text"] = "Corrected."
    lesson["steps"].insert(0, {"title": "Welcome", "scene": {"source": {"name": "xor"}}})
    (tmp_path / "week-1 (2).kexl").write_text(json.dumps(lesson))
    app.window.close()
    app, player = taking(launch, tmp_path / "week-1.kexl")
    assert (player.index, player.reached) == (0, set()) and app.scene.model.C != 0.2
    app.window.files.open(tmp_path / "week-1 (2).kexl")
    assert (player.index, player.reached) == (2, {1})
    app.trigger("lesson-back")
    assert app.scene.model.C == 0.2


def test_a_changed_goal_loses_its_tick_and_a_changed_step_leaves_its_work_in_the_list(launch, tmp_path):
    app, player = taking(launch)
    solve(app, player)
    app.window.files.open(altered(tmp_path, goal={"conditions": [{"measure": "C", "is": ">", "value": 1e9}]}))
    assert player.reached == set()
    app.window.files.open(altered(tmp_path, title="Renamed"))
    (piece,) = app.window.session.recovery.pieces()
    app.window.session.recovery.restore(piece)
    assert app.scene.model.C == 0.2


def test_two_windows_on_one_step_lose_nothing(launch):
    (first, _), (second, _) = taking(launch), taking(launch)
    first.click(first.pixel(2, 1))
    first.window.close()
    second.type_into("value-C", "7")
    second.window.close()
    app, _ = taking(launch)
    assert app.scene.model.C == 7
    app.trigger("lesson-reset")
    app.window.close()
    app, _ = taking(launch)
    assert len(app.scene.data) == 2
    app.window.session.recovery.restore(*app.window.session.recovery.pieces())
    assert len(app.scene.data) == 3


def test_the_place_ticks_and_draft_of_an_earlier_version_carry_over(launch, home):
    home.mkdir()
    shutil.copy(SAMPLE, home / "draft.kexl")
    preferences().setValue(f"lessons/{sha256(str(SAMPLE.resolve()).encode()).hexdigest()[:16]}", "1 0")
    app, player = taking(launch)
    assert (player.index, player.reached) == (1, {0})
    app.trigger("edit-lesson")
    app.window.close()
    assert [step.title for step in writing(launch)[1].steps] == [step.title for step in read_lesson(SAMPLE).steps]


def test_two_windows_have_a_draft_each(launch):
    apps = [writing(launch, text)[0] for text in ("one", "two")]
    for app in apps:
        app.window.close()
    app, editor = writing(launch)
    assert [step.text for step in editor.steps] == ["two"]
    app.window.session.recovery.restore(*app.window.session.recovery.pieces())
    assert [step.text for step in editor.steps] == ["one"]
    assert len(app.window.session.recovery.pieces()) == 1


def test_a_draft_keeps_what_a_lesson_could_not(launch):
    app, editor = writing(launch, "long " * 3000)
    QTest.keyClicks(editor.form.goal.rows[0][0], "errors <")
    app.trigger("add-step")
    app.window.close()
    app, editor = writing(launch)
    editor.list.setCurrentRow(0)
    assert (editor.form.words.text.toPlainText(), editor.form.goal.rows[0][0].text()) == ("long " * 3000, "errors <")
    editor.list.setCurrentRow(1)
    app.push("editor-play")
    assert editor.message.text().startswith("Step 1") and app.window.teaching.player.lesson is None


def test_retyping_a_goal_keeps_what_cannot_be_typed(launch, answer, tmp_path):
    app, editor = writing(launch)
    answer(SAMPLE)
    app.push("editor-open")
    text = editor.form.goal.rows[0][0].text()
    editor.form.goal.rows[0][0].selectAll()
    editor.form.goal.rows[0][0].del_()
    editor.form.goal.rows[0][0].insert(text)
    answer(tmp_path / "copy.kexl")
    app.push("editor-save")
    assert read_lesson(tmp_path / "copy.kexl").steps[0].goal == read_lesson(SAMPLE).steps[0].goal


def test_steady_typing_does_not_put_off_the_write(launch, home, monkeypatch):
    monkeypatch.setattr(keeper, "PAUSE", 1000.0)
    monkeypatch.setattr(keeper, "LONGEST", 0.1)
    app, editor = writing(launch, "x")

    def written():
        editor.form.words.text.insertPlainText("x")
        return "".join(path.read_text() for path in home.glob("unsaved/*.draft"))

    app.wait(written)
    first = written()
    app.wait(lambda: len(written()) > len(first))
    assert '"xx' in written()


def test_quitting_asks_when_a_draft_cannot_be_written(launch, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    monkeypatch.setattr(dialogs, "confirm", lambda *_: False)
    assert not writing(launch, "mine")[0].window.close()


def test_new_keeps_an_unsaved_draft_and_a_saved_one_leaves_nothing_to_ask(launch, answer, monkeypatch, tmp_path):
    monkeypatch.setattr(dialogs, "confirm", lambda *_: pytest.fail("it asked"))
    app, _ = writing(launch, "saved")
    answer(tmp_path / "mine.kexl")
    app.push("editor-save")
    app.window.close()
    app, editor = writing(launch)
    assert ([step.text for step in editor.steps], app.window.session.keeper.pieces()) == (["saved"], [])
    editor.form.words.text.setPlainText("unsaved")
    app.push("editor-new")
    assert not editor.steps
    app.window.session.recovery.restore(*app.window.session.recovery.pieces())
    assert [step.text for step in editor.steps] == ["unsaved"]


def test_a_lesson_that_changed_on_disk_is_not_overwritten_unasked(launch, answer, tmp_path):
    app, editor = writing(launch, "mine")
    answer(tmp_path / "mine.kexl")
    app.push("editor-save")
    shutil.copy(SAMPLE, tmp_path / "mine.kexl")
    editor.form.words.text.setPlainText("more")
    when_shown(QMessageBox, lambda box: box.button(QMessageBox.StandardButton.Cancel).click())
    app.push("editor-save")
    assert (tmp_path / "mine.kexl").read_bytes() == SAMPLE.read_bytes()


def test_giving_a_step_another_scene_keeps_its_old_points(launch):
    app = launch()
    app.click(app.pixel(-1.3, 1.3))
    app.trigger("add-step")
    app.trigger("undo")
    app.push("editor-retake")
    app.window.session.recovery.restore(*app.window.session.recovery.pieces())
    assert len(app.scene.data) == 101


def test_giving_a_step_another_scene_keeps_its_checks_and_solution(launch, answer):
    app, editor = writing(launch)
    answer(SAMPLE)
    app.push("editor-open")
    app.push("editor-retake")
    step, original = editor.steps[0], read_lesson(SAMPLE).steps[0]
    assert step.scene is app.scene and original.checks and (step.checks, step.goal) == (original.checks, original.goal)


def test_the_students_changes_never_hide_a_corrected_scene(launch, tmp_path):
    app, player = taking(launch)
    solve(app, player)
    scene = json.loads(SAMPLE.read_text(encoding="utf-8"))["steps"][0]["scene"]
    app.window.files.open(altered(tmp_path, scene=scene | {"model": {"name": "svc", "C": 77}}))
    assert (app.scene.model.C, player.reached) == (77, set())


def test_looking_around_a_step_leaves_no_litter_and_reset_still_takes_it_back(launch):
    app, _ = taking(launch)
    window = app.scene.view.limits
    app.wheel(app.pixel(0, 0), 2)
    assert app.scene.view.limits != window and not app.window.session.keeper.pieces()
    app.trigger("lesson-reset")
    assert app.scene.view.limits == window


def test_starting_over_is_undone_from_any_step_and_leaves_each_steps_own_undo(launch):
    app, player = taking(launch)
    for index in (0, 1):
        player.go(index)
        for C in (3.0, 4.0):
            app.document.apply(lambda scene, C=C: replace(scene, model=replace(scene.model, C=C)))
    app.trigger("lesson-start-over")
    app.trigger("lesson-next")
    found = []
    for command in ("undo", "undo", "lesson-back", "undo"):
        app.trigger(command)
        found.append(app.scene.model.C)
    assert found == [4, 3, 4, 3] and len(app.window.session.keeper.pieces()) == 2


def test_an_author_who_plays_retakes_and_saves_leaves_no_litter(launch, answer, tmp_path):
    app, _ = writing(launch, "abandoned")
    app.push("editor-new")
    app.trigger("add-step")
    app.push("editor-play")
    app.settle().click(app.pixel(-1.3, 1.3))
    app.trigger("edit-lesson")
    app.push("editor-retake")
    answer(tmp_path / "mine.kexl")
    app.push("editor-save")
    app.window.close()
    app, editor = writing(launch)
    assert [len(step.scene.data) for step in editor.steps] == [101]
    assert [piece.is_scene for piece in app.window.session.keeper.pieces()] == [False]
