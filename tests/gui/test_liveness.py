"""The races are staged with locks, not with sleeps."""

import threading

import numpy as np
import pytest

from kernel_explorer import cancellation
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.files.scene_file import scene_from_json
from kernel_explorer.scene.choices import load_gallery
from kernel_explorer.session.panes import picture
from kernel_explorer.views.plane.view import PlaneView
from tests.driver import LEFT


class SlowSolver:
    """Each fit lasts until the test lets it end."""

    def __init__(self, app):
        self.started, self.gate = [], threading.Semaphore(0)
        app.document.pipeline.solve = self

    def __call__(self, scene, start):
        self.started.append(scene)
        while not self.gate.acquire(timeout=0.005):
            cancellation.checkpoint()
        return fit_scene(scene, start)


def test_frames_arrive_during_a_drag_and_the_last_edit_wins(launch, monkeypatch):
    monkeypatch.setattr("kernel_explorer.engine.pipeline.PATIENCE", 1e9)
    app = launch()
    solver, start = SlowSolver(app), app.pixel(*app.scene.data.items[0])
    app.press(start)
    for job in range(5):
        for step in range(4):  # four edits to each job, the first of which starts it
            app.move(start + 5 * (1 + 4 * job + step), LEFT)
            app.wait(lambda job=job: len(solver.started) > job)
        solver.gate.release()
        app.wait(lambda job=job: app.document.frames["main"].fitted.scene is solver.started[job])
        assert solver.started[job].data is not app.scene.data  # superseded, and shown all the same
    app.release(start + 100)
    solver.gate.release(99)
    assert app.settle().document.frames["main"].fitted.scene.data is app.scene.data
    assert len(solver.started) < 12
    np.testing.assert_allclose(app.fit.values, fit_scene(app.scene).fit.values, atol=1e-7)


def test_an_old_boundary_fades_while_the_solver_is_silent(launch, monkeypatch):
    monkeypatch.setattr(picture, "STALE_AFTER", 0)
    app = launch()
    x, y = app.pixel(*max(app.figure().surface.boundary, key=len)[40]).astype(int)
    assert app.picture()[y - 1 : y + 2, x - 1 : x + 2].min() < 60
    SlowSolver(app)
    app.find("slider-gamma").setValue(500)
    assert app.picture()[y - 1 : y + 2, x - 1 : x + 2].min() > 150
    app.wait(lambda: app.window.status.line.text() == "Solving…")


def test_the_status_line_follows_the_compiler(launch, monkeypatch):
    app = launch()
    SlowSolver(app)
    monkeypatch.setattr("kernel_explorer.jit.preparing", lambda: True)
    monkeypatch.setattr("kernel_explorer.jit.progress", iter([0.25, *[0.5] * 1000]).__next__)
    app.find("slider-gamma").setValue(500)
    app.wait(lambda: app.window.status.line.text() == "Preparing the fast solver… 50%")


def test_closing_in_the_middle_of_a_real_solve_joins_the_workers(launch):
    entries = {
        "source": {"name": "moons", "n": 30_000, "noise": 0.4},
        "kernel": "laplacian",
        "model": {"name": "svc", "C": 1e4},
    }
    app = launch(scene_from_json(entries), settle=False)
    assert app.document.pipeline.busy
    app.window.close()
    assert "solver" not in {thread.name for thread in threading.enumerate()}


@pytest.mark.parametrize("where", ["solver", "view"])
def test_an_unexpected_error_is_a_message_and_the_app_carries_on(launch, monkeypatch, where):
    app = launch()
    with monkeypatch.context() as patch:
        patch.setattr(
            *((app.document.pipeline, "solve") if where == "solver" else (PlaneView, "compute")), lambda *_: 1 / 0
        )
        app.click(app.pixel(-1.3, 1.3))
        app.wait(lambda: app.messages)
        frame = app.settle().document.frames.get("main")
    assert "ZeroDivisionError" in app.messages[0]
    assert frame is None or frame.figure is None
    app.errors.clear()
    app.click(app.pixel(2.2, 1.3))
    assert len(app.fit.items) == 102
    assert app.figure().surface.boundary


def test_an_error_while_painting_is_reported_once(launch, monkeypatch):
    app = launch()
    before = app.picture()
    with monkeypatch.context() as patch:
        patch.setattr(app.canvas.view, "draw_above", lambda *_: 1 / 0)
        app.picture()
        app.wait(lambda: app.messages)
        app.picture()
    app.window.session.messages.dismiss()
    assert (app.settle().picture() == before).all()
    assert len(app.errors) == 1
    app.errors.clear()


def test_resetting_an_untouched_step_keeps_its_pictures(launch):
    app = launch()
    app.trigger("course-margins")
    app.window.teaching.player.go(7)
    before = app.settle().picture()
    app.trigger("lesson-reset")
    assert (app.settle().picture() == before).all()


def test_undoing_a_load_before_its_fit_brings_back_every_picture(launch):
    app = launch(scene_from_json({"source": {"name": "moons", "n": 20}, "view": {"side": "tuning"}}))
    with app.document.pipeline._solver._changed:  # so that the solver never sees the other data
        app.document.apply(lambda scene: load_gallery(scene, "circles"))
        app.trigger("undo")
    assert app.figure().surface and app.figure("side").finished
