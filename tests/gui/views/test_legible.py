"""At 1280×720, no text in any view or lesson step is clipped, tiny, or on top of other text."""

from dataclasses import fields, replace

import numpy as np
import pytest
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication

from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import LIGHT
from kernel_explorer.gui.app import application
from kernel_explorer.locations import resource
from kernel_explorer.scene.choices import load_gallery, opening_scene
from kernel_explorer.scene.view_edits import adjust, with_view
from kernel_explorer.views.registry import VIEWS
from kernel_explorer.views.tuning.settings import TuningSettings
from tests.recording import RecordingPainter, faults, text_in_window
from tests.student import settled


@pytest.fixture(autouse=True)
def no_animation(monkeypatch):
    monkeypatch.setattr("kernel_explorer.views.lift.view.SECONDS", 1e-9)
    monkeypatch.setattr("kernel_explorer.views.canvas.lesson.REVEAL_SECONDS", 1e-9)


def window_faults(app, monkeypatch):
    pictures = text_in_window(app.settle(), monkeypatch)
    assert pictures and all(pictures)
    return [fault for texts in pictures for fault in faults(texts)]


def pages(scene, view):
    """The scene on each of the view's pages."""
    choices = [each for each in fields(view.settings) if "labels" in each.metadata] if view.settings else []
    return [adjust(scene, view.settings, **{c.name: v}) for c in choices[:1] for v in c.metadata["labels"]] or [scene]


def test_the_recorder_finds_each_kind_of_fault():
    application()
    image, texts = QImage(200, 100, QImage.Format.Format_RGB32), []
    with QPainter(image) as painter:
        ink = Ink(RecordingPainter(painter, texts), LIGHT)
        ink.text(10, 10, "fine")
        ink.text(180, 10, "over the edge")
        ink.text(10, 40, "under")
        ink.upright(20, 45, "across", None, 12, 100)
        ink.rich(100, 60, "a <i>long</i> formula, shrunk", room=30)
        with ink.clipped(Rect(0, 80, 30, 20)):
            ink.text(10, 90, "out of its frame")
    assert faults(texts) == [
        "'over the edge' is clipped",
        "'out of its frame' is clipped",
        "'a <i>long</i> formula, shrunk' is too small",
        "'under' overlaps 'across'",
    ]


@pytest.mark.parametrize("data", ["moons", "wave", "iris", "sentences", "digits"])
@pytest.mark.sweep
def test_every_page_of_every_view_is_legible(launch, monkeypatch, data):
    scene = adjust(load_gallery(opening_scene(), data), TuningSettings, cells=4)
    scene = replace(scene, data=scene.data.take(np.arange(min(300, len(scene.data)))))
    app, found = launch(scene), {}
    for name, view in VIEWS.items():
        for page, paged in enumerate(pages(scene, view)):
            for place in ("main", "side"):
                app.document.change_view(lambda _: with_view(paged, **{place: name}))  # noqa: B023
                found[name, page, place] = window_faults(app, monkeypatch)
    assert not "; ".join(f"{where}: {each}" for where, each in found.items() if each)


@pytest.mark.parametrize("lesson", sorted(path.stem for path in resource("lessons").glob("*.kexl")))
@pytest.mark.sweep
def test_every_lesson_step_is_legible_and_needs_no_scrolling(launch, monkeypatch, lesson):
    app, found = launch(), {}
    teaching = app.window.teaching
    app.window.session.lessons.start(lesson)
    for index, step in enumerate(teaching.player.lesson.steps):
        teaching.player.go(index)
        found[step.title] = panel_faults(app) + window_faults(app, monkeypatch)
        if question := step.question:  # a wrong answer gets the most words
            options = sorted(question.options, key=lambda each: (bool(each.right), -len(each.feedback)))
            wrong = {"support": (0,), "sketch": (((0, 0), (1, 1)),)}.get(question.kind, "7")
            teaching.player.commit(options[0].text if options else wrong)
            if teaching.stage.asking:
                found[f"{step.title}, missed"] = panel_faults(app)
                teaching.player.reveal()
            found[f"{step.title}, answered"] = panel_faults(app) + window_faults(app, monkeypatch)
    assert not "; ".join(f"{where}: {each}" for where, each in found.items() if each)


def panel_faults(app):
    panel = settled(app)
    for _ in range(4):  # nested layouts settle one event at a time
        QApplication.processEvents()
    controls, scroll = panel.controls, panel.flow.verticalScrollBar().maximum()
    return [
        *[f"the words scroll by {scroll}"] * (scroll > 0),
        *["a control is cut off"]
        * (controls.isVisible() and controls.visibleRegion().boundingRect().height() < controls.height()),
        *["the window grew"] * (app.window.size().toTuple() != (1280, 720)),
    ]
