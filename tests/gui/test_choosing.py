"""The tuning, compare and solver views: on every kind of scene, and under the mouse."""

import re
import time
from dataclasses import replace
from functools import cache
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter

from kernel_explorer import cancellation
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import DARK, LIGHT
from kernel_explorer.engine.frame import Request, frames
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.gui.app import application
from kernel_explorer.gui.files import figures
from kernel_explorer.gui.painter import QtPainter
from kernel_explorer.kernels import RBF, AddSquare, Linear, Polynomial, Sigmoid
from kernel_explorer.models import MODELS, SVC, Ridge
from kernel_explorer.scene import choices, edits
from kernel_explorer.scene.scene import Split
from kernel_explorer.scene.view_edits import adjust, with_view
from kernel_explorer.views.base import PaintContext
from kernel_explorer.views.compare.variants import CompareSettings
from kernel_explorer.views.registry import VIEWS
from kernel_explorer.views.solver.settings import END, SolverSettings
from kernel_explorer.views.tuning import score_map as tuning
from kernel_explorer.views.tuning.settings import TuningSettings
from tests.driver import RIGHT


def gallery(name, features=None, **changes):
    scene = choices.load_gallery(choices.opening_scene(), name, features)
    return replace(scene, data=scene.data.take(np.arange(0, len(scene.data), 1 + len(scene.data) // 41)), **changes)


@cache
def odd_scenes():
    moons = choices.regenerate(gallery("moons"), n=30)
    return {
        "moons": edits.hold_out(moons, Split(0.2)),
        "wave": gallery("wave"),
        "three classes": gallery("iris", ["1", "3"], scaled=True),
        "classes on a line": replace(moons, data=choices.keep_features(moons.data, ["2"])),
        "four features": gallery("penguins"),
        "text": gallery("sentences"),
        "graphs": gallery("graphs"),
        "matrix": gallery("matrix"),
        "no points": edits.clear(moons),
        "one class": edits.relabel(moons, moons.data.ids, 1),
        "one place": edits.place_points(moons, moons.data.ids, np.zeros((30, 2))),
        "indefinite": replace(moons, kernel=Sigmoid()),
        "mapped": replace(moons, kernel=Linear(), feature_map=AddSquare()),
    }


PAGES = [
    ("tuning", TuningSettings, {"cells": 2, "folds": 2}),
    *(("compare", CompareSettings, {"by": by}) for by in ("kernel", "model", "grid")),
    *(("solver", SolverSettings, {"step": step}) for step in (0, 3, END)),
    ("solver", SolverSettings, {"page": "loss"}),
]


def check_page(scene, name, size=(260, 220), theme=LIGHT):
    """Every frame paints on screen, and the last as SVG."""
    fitted, page, view = fit_scene(scene), figures.Page(*size), VIEWS[name]()
    image = QImage(*size, QImage.Format.Format_RGB32)
    area = view.area(page.rect, theme)
    for frame in frames(Request(name, VIEWS[name], fitted, scene.view, int(area.width), int(area.height))):
        assert frame.figure is not None or frame.message.endswith(".")
        with QPainter(image) as painter:
            view.paint(
                PaintContext(Ink(QtPainter(painter), theme), Rect(0, 0, image.width(), image.height()), scene, frame)
            )
    svg = figures.figure_bytes(frame, page, theme, "svg")
    assert ElementTree.fromstring(svg).find(".//{*}text") is not None
    assert not re.search(rb"\bnan\b", re.sub(rb'base64,[^"]*', b"", svg))


@pytest.mark.parametrize("kind", odd_scenes())
@pytest.mark.sweep
def test_every_page_gives_a_figure_or_a_sentence_for_every_model(kind):
    application()
    base, turn = odd_scenes()[kind], list(odd_scenes()).index(kind)
    for i, model in enumerate(MODELS.values()):
        for j, (name, cls, settings) in enumerate(PAGES):
            if model is SVC or (i + j + turn) % 6 == 0:  # over the kinds, each model meets each page twice
                scene = adjust(choices.choose_model(base, model), cls, **settings)
                check_page(scene, name, theme=replace(DARK, scale=1.5) if j % 2 else LIGHT)


@pytest.mark.parametrize("kind", ["wave", "text", "no points", "mapped"])
def test_the_data_sets_page_works_whatever_the_scene_holds(kind):
    application()
    check_page(adjust(odd_scenes()[kind], CompareSettings, by="data"), "compare", (420, 560))


def showing(view, cls, **settings):
    return adjust(with_view(choices.regenerate(choices.opening_scene(), n=40), main=view), cls, **settings)


def test_dragging_on_the_map_moves_the_sliders_in_one_undo_step_and_restarts_nothing(launch):
    app = launch(showing("tuning", TuningSettings, cells=4))
    found, before = app.figure(), app.scene
    app.picture()
    plot = app.canvas.view._shown[1]
    app.drag(plot.pixel(0, 0), plot.pixel(2, 3))
    assert (app.fit.model.C, app.fit.kernel.gamma) == (found.up.values[3], found.across.values[2])
    assert app.find("value-C").text() == "1e5"
    assert app.figure() is found
    app.key(Qt.Key.Key_Down)
    assert found.up.values[2] == app.scene.model.C
    app.document.undo()
    app.document.undo()
    assert app.scene.problem == before.problem
    app.push("tuning-best")
    assert app.scene.problem == found.set(before, found.best).problem


def test_the_map_can_be_cancelled_and_resumed(launch, monkeypatch):
    def endless(*_):
        yield [(0, 0)]
        while True:
            yield []
            cancellation.checkpoint()
            time.sleep(0.001)

    runs = tuning._runs
    monkeypatch.setattr(tuning, "_runs", endless)
    app = launch(showing("tuning", TuningSettings, cells=3), settle=False)
    app.wait(lambda: "main" in app.document.frames and "map" in app.document.frames["main"].request.memo)
    app.push("tuning-stop")
    assert app.figure().done == 1
    assert app.find("tuning-stop").text() == "Resume"
    monkeypatch.setattr(tuning, "_runs", runs)
    app.push("tuning-stop")
    assert app.figure().finished


def test_any_two_parameters_can_be_picked(launch):
    app = launch(replace(showing("tuning", TuningSettings, cells=2), kernel=Polynomial(2)))
    app.pick(app.find("tuning-up"), "degree")
    app.pick(app.find("tuning-across"), "c₀")
    assert [ref.name for ref, _ in app.figure().values_at((0, 0))] == ["degree", "coef0"]
    app.pick(app.find("tuning-across"), "degree")
    assert [ref.name for ref, _ in app.figure().values_at((0, 0))] == ["coef0", "degree"]


def test_points_are_edited_in_any_panel_and_a_title_promotes_it(launch):
    app = launch(showing("compare", CompareSettings))
    app.picture()
    first, second, *_ = app.canvas.view._places
    app.click(first.plot.pixel(-1.0, -0.6))
    app.settle().picture()
    app.drag(second.plot.pixel(-1.0, -0.6), second.plot.pixel(2.0, 1.1))
    for panel in app.figure().panels:
        np.testing.assert_allclose(panel.thumbnail.fitted.fit.items[40], (2.0, 1.1))
    app.picture()
    app.click(first.plot.pixel(2.0, 1.1), RIGHT)
    assert len(app.figure().panels[3].thumbnail.fitted.fit.items) == 40
    app.click((second.cell.left + 20, second.cell.top + 10))
    assert (app.fit.kernel, app.scene.main_view, len(app.scene.data)) == (Polynomial(), "plane", 40)
    app.document.undo()
    assert (app.scene.kernel, app.scene.main_view) == (RBF(), "compare")


def test_a_data_set_panel_is_promoted_from_the_keyboard(launch):
    app = launch(showing("compare", CompareSettings, by="data"))
    app.picture()
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_Return):
        app.key(key)
    assert (app.scene.data.name, app.fit.kernel, app.scene.data.test.sum()) == ("Circles", Linear(), 40)


def test_stepping_scrubbing_and_playing_to_the_end(launch, monkeypatch):
    monkeypatch.setattr("kernel_explorer.views.solver.player._TICK", 1)
    app = launch(showing("solver", SolverSettings, step=0))
    player, trace = app.canvas.view.player, app.figure().trace
    for name in ("solver-forward", "solver-forward", "solver-forward", "solver-back"):
        app.push(name)
    assert (app.figure().step, app.figure().finished, app.figure().trace) == (2, False, trace)
    app.picture()
    chart = app.canvas.view._charts[0]
    app.drag((chart.centre_x, chart.centre_y), (chart.left - 30, chart.centre_y))
    assert app.figure().step == 0
    app.find("solver-scrub").setValue(len(trace) - 30)
    app.push("solver-play")
    assert player.playing
    app.wait(lambda: not player.playing)
    assert app.figure().finished
    np.testing.assert_allclose(app.figure().now.fitted.values, app.fit.values, atol=1e-5)
    app.push("solver-play")
    app.push("solver-play")
    assert (app.figure().step, player.playing) == (0, False)


def test_a_model_with_no_steps_shows_its_loss_and_says_why(launch):
    app = launch(replace(showing("solver", SolverSettings), model=Ridge()))
    assert "Only the SVM" in app.figure().note
    assert not app.shows("solver-play")
