"""The steps' pictures and words in the window, after real drags and clicks."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtTest import QTest
from sklearn.kernel_ridge import KernelRidge

from kernel_explorer.drawing.ink import Ink
from kernel_explorer.files.scene_file import open_scene, save_scene
from kernel_explorer.lessons.moves import apply_moves
from kernel_explorer.scene.choices import load_gallery, opening_scene
from kernel_explorer.scene.settings import PinSettings
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.canvas import view as canvas
from kernel_explorer.views.canvas.ghost import GhostOverlay
from kernel_explorer.views.contest import overlay as lines
from kernel_explorer.views.gestures import Pointer
from kernel_explorer.views.gram import view as gram
from kernel_explorer.views.gram.figure import GramSettings
from tests.lessons.sample import altered
from tests.lessons.wording import step_of
from tests.student import at_step, goal_met, settled, taking


def calls_while_painting(app, monkeypatch, holder, name):
    calls, real = [], getattr(holder, name)
    app.settle()
    with monkeypatch.context() as patch:
        patch.setattr(holder, name, lambda *args, **more: (calls.append(args), real(*args, **more))[1])
        app.window.grab()
    return calls


def drag_point(app, row, to):
    app.drag(app.pixel(*app.scene.positions[row]), app.pixel(*to))
    return settled(app)


def test_the_arrow_is_as_long_as_w(launch, monkeypatch):
    app, norms, lengths = launch(), [], []
    at_step(app, "margins", "How wide is the band?")
    for height in (0.58, -0.8, -1.5):
        drag_point(app, 39, (-9.6, height))
        _, start, end, *_ = calls_while_painting(app, monkeypatch, lines, "draw_arrow")[-1]
        norms.append(np.linalg.norm(app.fit.weights))
        lengths.append(np.linalg.norm(end - start))
    assert norms[-1] > 2 * norms[0] and np.divide(lengths, lengths[0]) == pytest.approx(np.divide(norms, norms[0]))
    drag_point(app, 39, (-9.6, -3.2))
    texts = [call[3] for call in calls_while_painting(app, monkeypatch, Ink, "text")]
    assert any(text.endswith("off the picture") for text in texts)


def test_the_change_in_f_is_the_present_one_after_dragging_back(launch):
    app = launch()
    at_step(app, "margins", "Only support vectors matter")
    for height, changed in ((-1, True), (1.1, False)):
        drag_point(app, 32, (-4.2, height))
        assert ("The boundary moved" in app.window.teaching.player.reader.reading.hint) == changed


@pytest.mark.parametrize(
    ("course", "title"), [("non-linear", "Local and global"), ("margins", "How wide is the band?")]
)
def test_the_origin_is_drawn_where_the_text_needs_it(launch, monkeypatch, course, title):
    app = launch()
    at_step(app, course, title)
    assert "origin" in [call[3] for call in calls_while_painting(app, monkeypatch, Ink, "text")]


def test_no_advice_in_a_lesson_names_a_control(launch, monkeypatch):
    app = launch()

    def notices():
        return [call[2] for call in calls_while_painting(app, monkeypatch, canvas, "draw_notice")]

    at_step(app, "non-linear", "Tuning by cross-validation")
    app.key(Qt.Key.Key_Return, widget=app.window.side.picture)  # takes the best cell
    assert (app.scene.model.C, app.scene.kernel.gamma) == pytest.approx((1, 3.16), abs=0.01) and notices() == []
    app.push("lesson-all-controls")
    app.type_into("value-C", "0.001")
    assert settled(app) and notices() == ["Every point is inside the band."]
    scene = app.scene
    app.trigger("lesson-leave")
    app.document.apply(lambda _: replace(scene, view=app.scene.view))
    assert "raise C" in notices()[0]


def test_the_gram_view_offers_no_hidden_kernel_beside_done(launch, monkeypatch):
    app = launch()
    at_step(app, "margins", "Mercer's test")
    app.type_into("value-coef0", "0")
    app.document.adjust(GramSettings, page="mercer")
    assert goal_met(app)
    headings = [" ".join(call[2:]) for call in calls_while_painting(app, monkeypatch, gram, "draw_heading")]
    assert "no negative eigenvalue" in headings[0] and "sigmoid" not in headings[0]


def test_the_pinned_ridge_follows_an_outlier_until_it_is_switched_off(launch, tmp_path):
    app = launch()
    at_step(app, "non-linear", "SVR beside ridge")
    opening = app.scene.data
    drag_point(app, 0, (opening.items[0, 0], 2.3))
    app.push("lesson-all-controls")
    for data in (app.scene.data, opening):
        x, f = app.figure().overlays[GhostOverlay].lines[0].T
        theirs = KernelRidge(kernel="rbf", gamma=4.51).fit(data.items, data.targets)
        assert f == pytest.approx(theirs.predict(x[:, None]), abs=1e-6)
        save_scene(app.scene, tmp_path / "pin.kex")
        assert open_scene(tmp_path / "pin.kex").view.get(PinSettings).follows == (data is not opening)
        app.push("pin-follows")


def test_the_map_and_its_kernel_agree_on_dragged_points(launch):
    app = launch()
    at_step(app, "margins", "Predicting without w")
    before = app.fit.values[1:]
    drag_point(app, 0, (0.3, 0.3))
    ghost = app.figure().overlays[GhostOverlay]
    assert np.abs(app.fit.values[1:] - before).max() > 0.01 and ghost.caption == "the boundary from the six features"
    assert np.abs(app.document.fitted.outputs(np.vstack(ghost.lines))).max() < 0.01


def test_a_pins_name_does_not_pass_to_the_next_pin(launch):
    app = launch(step_of("margins", "Predicting without w").scene)
    for _ in range(2):
        app.settle().trigger("pin")
    assert app.figure().overlays[GhostOverlay].caption.startswith("Pinned: SVM")


def test_the_switch_comes_with_a_pin_and_a_classifier_does_not_follow_numbers(launch):
    app = launch()
    assert not app.shows("pin-follows")
    app.trigger("pin")
    assert app.settle().find("pin-follows").isVisible()
    wave = load_gallery(opening_scene(), "wave")
    classified = replace(wave.data, classes=("0", "1"), targets=(wave.data.targets > 0).astype(int))
    pinned = replace(opening_scene(), data=classified)
    app.document.apply(lambda _: adjust(replace(wave, pinned=pinned), PinSettings, follows=True))
    assert "on the earlier points" in app.figure().overlays[GhostOverlay].caption


def test_an_open_fold_stays_open_while_the_words_before_it_change(launch, tmp_path):
    text = ["{if C < 1}Soft.", "Very.{end}", "Always.", "## Why?", "{if C < 1}Because.{else}Since.{end}"]
    app, panel = taking(launch, altered(tmp_path, text=text))
    panel.text.anchorClicked.emit(QUrl("#fold-1"))
    assert panel.text.toPlainText() == "Always.\n▾ Why?\nSince."
    app.document.apply(lambda scene: apply_moves(scene, {"C": 0.5}))
    assert settled(app).text.toPlainText() == "Soft.\nVery.\nAlways.\n▾ Why?\nBecause."


def test_the_editors_preview_shows_every_branch(launch):
    app = launch()
    app.trigger("add-step")
    editor = app.window.teaching.editor
    QTest.keyClicks(editor.form.goal.task, "{if errors > 0}Mind {errors}.{else}Good.")
    app.wait(lambda: "has no {end}" in editor.message.text())
    assert "‹if errors > 0›Mind ‹errors›.‹else›Good." in editor.preview.toPlainText()


def test_a_step_goes_on_following_the_one_before_and_keeps_the_scene_that_met_its_goal(launch, tmp_path):
    course = Path(__file__).parents[3] / "resources/lessons/editions/margins/1.9.0.kexl"  # its last step has a goal
    steps = json.loads(course.read_text(encoding="utf-8"))["steps"][-2:]
    app, _ = taking(launch, altered(tmp_path, step=None, of=course, id="following", steps=steps))
    player = app.window.teaching.player
    first = player.index
    for gamma, met in ((3, True), (1000, False)):
        player.go(first)
        app.document.apply(lambda scene, gamma=gamma: apply_moves(scene, {"C": 100, "gamma": gamma}))
        settled(app)
        player.go(first + 1)
        settled(app)
        assert (app.scene.kernel.gamma, player.met) == (gamma, met)
    work = player.progress.work.of(first + 1)
    assert first + 1 in player.reached and work.scene.kernel.gamma == work.start.kernel.gamma == 3


def test_the_graphs_names_follow_a_clicked_marker_and_the_rounds(launch):
    app = launch()
    at_step(app, "non-linear", "Kernels on graphs")
    pixels, ids, *_ = app.canvas.view._drawn[0]
    app.click(pixels[0])
    assert app.figure("side").graphs[0] == app.scene.data.items[app.scene.rows((int(ids[0]),))[0]]
    app.type_into("value-rounds", "0")
    assert app.figure("side").meanings == ("A", "B")


def test_a_point_under_mercers_ripples_tells_nothing_of_a_model_that_is_not_drawn(launch):
    app = launch()
    at_step(app, "margins", "Mercer's sum")
    pixels, *_ = app.canvas.view._drawn[0]
    assert app.canvas.view.hover(Pointer(pixels[2]), app.document).lines == ["Point 2 · y 0"]
