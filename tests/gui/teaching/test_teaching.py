import subprocess
import sys
from collections import Counter
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageSequence
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton, QSlider

from kernel_explorer.drawing.theme import LIGHT
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.files.scene_file import save_scene
from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.files.figures import Page
from kernel_explorer.gui.preferences import recent_files
from kernel_explorer.gui.teaching.animation import sweep_gif
from kernel_explorer.gui.teaching.stills import scene_image
from kernel_explorer.kernels import RBF
from kernel_explorer.lessons.reading import read, state_after
from kernel_explorer.lessons.typeset import typeset
from kernel_explorer.lessons.validation import open_lesson
from kernel_explorer.scene.choices import opening_scene
from tests.driver import pixels_of
from tests.lessons.sample import SAMPLE, altered
from tests.student import at_step, goal_met, presenting, settled, taking

Key = Qt.Key


def test_starting_up_loads_nothing_heavy():
    code = (
        "import sys; from kernel_explorer.gui import window; from kernel_explorer.scene.choices import opening_scene;"
        "window.open_window(opening_scene()).session.lessons.offer_tour();"
        "print(sorted(sys.modules.keys() & {'ziamath', 'markdown_it', 'PIL', 'kernel_explorer.lessons.lesson_file'}))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_the_tour_is_offered_once_and_never_forced(launch):
    first = launch()
    first.window.session.lessons.offer_tour()
    assert first.window.banner.isVisible() and first.window.sidebar.isVisible()
    first.push(first.window.banner.findChild(QPushButton))
    assert first.window.teaching.player.lesson.title == "A two-minute tour"
    second = launch()
    second.window.session.lessons.offer_tour()
    assert not second.window.banner.isVisible()


def test_a_step_shows_only_its_controls_and_leaving_restores_the_users_work(launch):
    app = launch()
    app.click(app.pixel(0.5, 1.2))
    own = app.scene
    app.window.teaching.open_lesson(SAMPLE)
    settled(app)
    assert [slider.objectName() for slider in app.window.findChildren(QSlider) if slider.isVisible()] == ["slider-C"]
    assert not app.window.rail.isVisible()
    app.push("lesson-all-controls")
    assert app.window.rail.isVisible()
    app.click(app.pixel(2, 2))
    assert len(app.scene.data) == 3
    app.push("lesson-reset")
    assert len(app.scene.data) == 2
    app.push("lesson-next")
    assert app.document.tool == "probe"
    app.push("lesson-next")  # Results
    app.push("lesson-next")  # Finish
    assert app.scene is own and app.document.history.can_undo and app.document.tool == "add"
    assert app.window.sidebar.isVisible() and app.window.side.strip.isVisibleTo(app.window.side)


def test_opening_a_scene_leaves_the_lesson(launch, tmp_path):
    app, panel = taking(launch)
    save_scene(opening_scene(), tmp_path / "mine.kex")
    app.window.files.open(tmp_path / "mine.kex")
    assert len(app.scene.data) == 100 and not panel.isVisible() and app.window.sidebar.isVisible()


def test_a_broken_lesson_changes_nothing(launch, tmp_path):
    app = launch()
    own = app.scene
    app.window.files.open(altered(tmp_path, 1, text="{nothing}"))
    assert "step 2 (“Shifted rings”)" in app.messages[-1] and app.scene is own
    assert recent_files() == []


def test_arrows_a_clicker_and_the_contents_turn_pages_and_the_place_is_remembered(launch):
    app = launch()
    app.trigger("course-margins")
    player = app.window.teaching.player
    for key, index in ((Key.Key_Left, 0), (Key.Key_Right, 1), (Key.Key_PageDown, 2), (Key.Key_Right, 3)):
        app.key(key)
        assert player.index == index
    app.key(Key.Key_Right)
    player.commit("Widen")
    slider = app.settle().find("slider-C")
    slider.setFocus()
    before = slider.value()
    app.key(Key.Key_Right, widget=slider)
    assert player.index == 4 and slider.value() > before
    app.key(Key.Key_PageUp, widget=slider)
    assert player.index == 3
    player.commit("It would halve")
    app.settle().push("switch-intercept")
    app.find("switch-intercept").setFocus()
    app.key(Key.Key_Left, widget=app.find("switch-intercept"))
    assert player.index == 2
    app.push("lesson-contents")
    contents = settled(app).contents
    QTest.mouseClick(
        contents.viewport(), Qt.MouseButton.LeftButton, pos=contents.visualItemRect(contents.entry(9)).center()
    )
    assert settled(app).title.text() == "Lift it" and settled(app).text.isVisible()
    again = launch()
    again.trigger("course-margins")
    assert again.window.teaching.player.index == 9


def test_numbers_follow_a_drag_with_no_typesetting_or_scrolling(launch, tmp_path):
    app, panel = taking(launch, altered(tmp_path, text=["A {margin} $x$ B {points} C {intercept} D"] * 10 + ["."] * 60))
    panel.flow.verticalScrollBar().setValue(40)
    calls = sum(typeset.cache_info()[:2])
    app.drag(app.pixel(1, 0), app.pixel(1.5, 0))
    assert settled(app).text.toPlainText().splitlines()[:10] == ["A 2.5 \ufffc B 2 C −0.2 D"] * 10
    assert (panel.flow.verticalScrollBar().value(), sum(typeset.cache_info()[:2])) == (40, calls)


def test_a_goal_is_judged_on_the_present_scene(launch):
    app, panel = taking(launch)
    player = app.window.teaching.player
    assert not player.met
    app.drag(app.pixel(1, 0), app.pixel(3, 0))
    feedback = panel.task_card.feedback
    assert not goal_met(app) and feedback.toPlainText() == "Not yet: another part of the task is still to do."
    assert list(map(str, panel.task_card.meters.meters)) == ["Margin 2/‖w‖: 4. Target: over 3."]
    app.push("lesson-hint")
    assert feedback.toPlainText().endswith("Hint. Leave the points alone.") and not app.shows("lesson-hint")
    for command in ("undo", "redo"):  # a hint goes with its cause, and does not come back by itself
        app.trigger(command)
        assert settled(app) and "Hint" not in feedback.toPlainText()
    app.push("lesson-reset")
    settled(app)
    step = player.lesson.steps[0]
    solved = state_after(step, step.goal.solution)
    player.reader._receive(player.reader.page, solved, read(step, solved))  # a reading that an edit has overtaken
    assert not goal_met(app) and not player.reached
    app.type_into("value-C", "0.2")
    assert goal_met(app) and panel.task.toPlainText().startswith("✓ Done.") and player.reached == {0}
    app.trigger("undo")
    assert not goal_met(app)


def test_a_fold_opens_on_a_click_and_the_text_loads_no_file(launch, tmp_path):
    _, panel = taking(launch)
    assert "both" not in panel.text.toPlainText()
    place = panel.text.cursorRect(panel.text.document().find("Why")).center() - QPoint(8, 0)
    QTest.mouseClick(panel.text.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert "both" in panel.text.toPlainText() and "is now 2." in panel.text.toPlainText()
    Image.new("RGB", (9, 9)).save(tmp_path / "secret.png")
    url = QUrl.fromLocalFile(str(tmp_path / "secret.png"))
    assert panel.text.document().resource(QTextDocument.ResourceType.ImageResource, url).width() == 1


def test_selected_words_are_copied_with_their_tex_and_otherwise_the_figure(launch, tmp_path):
    text = ["Let $\\gamma$, with C = {C}.", "$$x^2$$", "Done 😀"]
    app, panel = taking(launch, altered(tmp_path, text=text, task="Widen $2/\\|w\\|$ now."))
    clipboard, copy = QApplication.clipboard(), (Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    step = app.window.teaching.player.lesson.steps[0]
    whole = f"Let $\\gamma$, with C = {step.scene.model.C:g}.\n$$x^2$$\nDone 😀"
    for view, words in ((panel.text, whole), (panel.task, "Goal. Widen $2/\\|w\\|$ now.")):
        app.drag((0, 5), (view.width() - 1, view.height() - 5), widget=view.viewport())
        app.key(*copy, widget=QApplication.focusWidget())
        assert clipboard.text() == words
    assert not panel.text.textCursor().hasSelection()
    app.canvas.setFocus()
    app.key(*copy)
    assert not clipboard.image().isNull() and not panel.task.textCursor().hasSelection()


def test_the_task_follows_the_text_and_stays_when_the_text_is_hidden(launch):
    app, panel = taking(launch)
    assert 0 < panel.task_card.y() - panel.text.needed_height() < 15
    app.key(Key.Key_T)
    assert not settled(app).text.isVisible() and panel.task.visibleRegion().boundingRect() == panel.task.rect()
    app.push("lesson-show-text")
    assert panel.text.isVisible() and not app.shows("lesson-show-text")


def test_the_tour_and_each_course_lead_on_to_the_next(launch):
    app = launch()
    app.trigger("tour")
    player = app.window.teaching.player
    for title in ("From margins to the kernel trick", "Making linear models non-linear", "Kernels beyond the SVM"):
        assert not app.shows("lesson-next-course")
        player.go(len(player.lesson.steps) - 1)
        assert app.find("lesson-next-course").text() == f"Next course: {title}"
        app.push("lesson-next-course")
        assert (player.lesson.title, player.index) == (title, 0)
    player.go(len(player.lesson.steps) - 1)
    assert not app.shows("lesson-next-course")


def test_presenting_hides_the_chrome_until_escape(launch):
    app = launch()
    window = app.window
    app.key(Key.Key_F5)
    assert window.isFullScreen() and app.document.theme.scale > 1
    assert not any(part.isVisible() for part in (window.menuBar(), window.toolbar, window.rail, app.find("slider-n")))
    assert app.find("slider-gamma").isVisible()
    app.key(Key.Key_Escape)
    assert not window.isFullScreen() and app.document.theme.scale == 1
    assert all(part.isVisible() for part in (window.menuBar(), window.toolbar, window.rail, app.find("slider-n")))


def test_a_sweep_plays_to_its_end_as_one_undo_step_and_exports(launch, tmp_path, monkeypatch):
    app = launch()
    app.pick("menu-kernel", "Polynomial")
    app.trigger("sweep")
    bar, seen = app.window.teaching.sweep, []
    app.pick(bar.menu, "degree")
    app.type_into(bar.start, "0")
    app.push(bar.play)
    assert not app.window.session.sweep.playing and "at least 1" in app.messages[-1]
    app.type_into(bar.start, "5")
    app.type_into(bar.end, "2")
    monkeypatch.setattr("kernel_explorer.session.teaching.sweep._LEAST_SECONDS", 0.04)
    app.document.fit_arrived.connect(lambda: seen.append(app.document.fitted.scene.kernel.degree))
    app.settle().push(bar.play)
    app.wait(lambda: not app.window.session.sweep.playing)
    app.settle()
    assert seen[-4:] == [5, 4, 3, 2]
    app.trigger("undo")
    assert app.scene.kernel.degree == 3
    monkeypatch.setattr(dialogs, "ask_to_save", lambda *_: tmp_path / "sweep.gif")
    bar.export()
    assert Image.open(tmp_path / "sweep.gif").n_frames == 4


def test_a_gif_needs_no_window_and_reports_progress(qapp):
    progress, page = [], Page.of_pixels(401, 300)
    gif = Image.open(BytesIO(sweep_gif(opening_scene(), "gamma", 0.1, 10, 3, (401, 300), progress=progress.append)))
    frames = [np.array(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(gif)]
    assert (len(frames), gif.size, gif.info["loop"]) == (3, (401, 300), 0)
    assert np.abs(np.diff(frames, axis=0)).mean(axis=(1, 2, 3)).min() > 2
    true = pixels_of(scene_image(fit_scene(replace(opening_scene(), kernel=RBF(0.1))), page, LIGHT, "γ = 0.1"))
    assert np.abs(frames[0] - true).mean() < 1.5 and np.abs(frames[0] - true).max() < 40
    assert progress == pytest.approx([0, 1 / 3, 2 / 3, 1])


def test_a_lecturer_writes_saves_and_plays_a_lesson(launch, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_to_save", lambda *_: tmp_path / "mine.kexl")
    app = launch()
    app.trigger("add-step")
    editor = app.window.teaching.editor
    app.type_into("value-C", "3")
    app.trigger("add-step")
    QTest.keyClicks(editor.form.words.title, "Softer")
    editor.form.words.text.setPlainText("Now {margn}")
    QTest.keyClicks(editor.form.goal.task, "No errors, please.")
    QTest.keyClicks(editor.form.goal.rows[0][0], "errors = 0")
    app.settle().push(editor.form.words.ticks["gamma"])
    app.push("editor-up")
    app.push("editor-save")
    assert "1 (“Softer”): 'margn'" in editor.message.text() and not (tmp_path / "mine.kexl").exists()
    editor.form.words.text.setPlainText("C is {C}.")
    app.push("editor-save")
    first, second = open_lesson(tmp_path / "mine.kexl").steps
    assert (first.title, first.controls, str(first.goal.conditions[0])) == ("Softer", {"C"}, "errors = 0")
    assert (first.scene.model.C, second.scene.model.C) == (3, 10)
    app.push("editor-play")
    assert settled(app).text.toPlainText() == "C is 3."


def test_an_unfinished_draft_outlives_the_window(launch):
    app = launch()
    app.trigger("add-step")
    app.window.teaching.editor.form.words.text.setPlainText(r"Half a formula: $\frac{$")
    app.window.shut_down()
    again = launch()
    again.trigger("edit-lesson")
    assert again.window.teaching.editor.form.words.text.toPlainText() == r"Half a formula: $\frac{$"


def test_help_lists_every_shortcut_and_none_is_taken_twice(launch):
    app = launch()
    app.trigger("help-shortcuts")
    pages = app.window.teaching.help
    keys = [(name, key.toString()) for name, action in app.window.menus.actions.items() for key in action.shortcuts()]
    listed = {key for line in pages.text.toPlainText().splitlines() for key in line.split("\t")[0].split(" or ")}
    assert [key for name, key in keys if key not in listed and not name.startswith("class-")] == []
    assert [key for key, count in Counter(key for _, key in keys).items() if count > 1] == []
    app.trigger("help-glossary")
    QTest.keyClicks(pages.search, "gram matrix")
    assert pages.text.toPlainText().startswith("Gram matrix") and "Hinge" not in pages.text.toPlainText()
    app.trigger("help-about")
    assert pages.text.toPlainText().startswith("Kernel Explorer 1.")


def test_the_status_line_gives_away_no_hidden_model(launch):
    app = launch()
    status = app.window.status
    app.push("gallery-blobs")
    app.settle().trigger("beat")
    app.settle()
    assert (status.line.text(), status.aside.text()) == ("100 points · the model is not shown", "")
    app.push("lines-reveal")
    assert f"margin {app.fit.margin:.2f}" in status.line.text() and "gap" in app.window.session.status.tip
    at_step(app, "margins", "One Gaussian")
    assert "margin" not in status.line.text() and "optimal" not in status.line.text()


def test_changing_columns_never_stretches_the_window(launch):
    app = presenting(launch)
    app.trigger("show-lift")
    at_step(app, "margins", "The kernel trick")
    app.trigger("lesson-leave")
    assert app.settle().window.size().toTuple() == (1280, 720)
    app = launch()
    at_step(app, "margins", "γ and C")
    app.push("lesson-all-controls")
    for _ in range(2):
        app.trigger("lesson-text")
        assert app.settle().window.size().toTuple() == (1280, 720)


def test_a_presenter_can_give_the_pictures_the_whole_screen(launch):
    app = presenting(launch)
    app.push("gallery-xor")
    assert app.scene.data.name == "XOR"
    app.trigger("lesson-text")
    assert app.settle().window.splitter.width() == 1280
    app.key(Key.Key_Escape)
    assert app.window.sidebar.isVisible()


def test_escape_closes_the_contents_before_it_ends_the_presentation(launch):
    app = presenting(launch)
    panel = at_step(app, "margins", "A line fails")
    app.trigger("lesson-contents")
    app.key(Key.Key_Escape, widget=panel.contents)
    assert not panel.isVisible() and app.window.teaching.stage.as_slide and app.canvas.hasFocus()


def test_messages_end_with_their_step_and_offers_wait_for_the_lecture_to_end(launch):
    app = launch()
    banner = app.window.banner
    at_step(app, "margins", "Only support vectors matter")
    app.trigger("keep-support")
    assert banner.isVisible()
    app.trigger("lesson-next")
    assert not banner.isVisible()
    app.window.session.messages.offer("Unsaved work.", [])
    app.trigger("present")
    app.window.session.messages.dismiss()  # the note on how to leave
    assert not banner.isVisible()
    app.trigger("present")
    assert banner.isVisible() and banner.text.text() == "Unsaved work."


def test_a_finished_lesson_starts_again_and_names_the_window_meanwhile(launch):
    app, _ = taking(launch)
    player = app.window.teaching.player
    assert app.window.windowTitle().startswith(player.lesson.title)
    for _ in [*player.lesson.steps, "the recap"]:
        app.push("lesson-next")
    assert app.window.windowTitle().startswith("Moons")
    app.window.files.open(SAMPLE)
    assert player.index == 0


def test_a_sweeps_value_goes_when_the_scene_moves_on(launch, monkeypatch):
    monkeypatch.setattr("kernel_explorer.session.teaching.sweep._PLAYED", 3)
    monkeypatch.setattr("kernel_explorer.session.teaching.sweep._LEAST_SECONDS", 0.03)
    app = launch()
    app.trigger("sweep")
    bar = app.window.teaching.sweep
    app.settle().push(bar.play)
    app.wait(lambda: not app.window.session.sweep.playing)
    assert bar._now.text() == "γ = 1000"
    app.trigger("undo")
    assert bar._now.text() == ""


def test_the_editor_follows_the_step_being_played_and_returns_at_the_end(launch):
    app = launch()
    for _ in range(2):
        app.trigger("add-step")
    editor = app.window.teaching.editor
    QTest.keyClicks(editor.form.goal.task, "Mind {errors}.")
    app.wait(lambda: "Mind ‹errors›." in editor.preview.toPlainText())
    editor.list.setCurrentRow(0)
    app.push("editor-play")
    app.push("lesson-next")
    app.type_into("value-C", "3")
    app.trigger("edit-lesson")
    app.push("editor-retake")
    assert [step.scene.model.C for step in editor.steps] == [10, 3]
    app.push("editor-play")
    app.push("lesson-next")  # Finish
    assert editor.isVisible()
