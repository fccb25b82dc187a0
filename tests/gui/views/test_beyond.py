"""Gaussian processes, curves, components and approximations, in the real window."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from kernel_explorer.files.scene_file import scene_from_json
from kernel_explorer.views.belief.overlay import BeliefOverlay
from kernel_explorer.views.canvas.exact import ExactOverlay

GP = {"kernel": "rbf(gamma=4.51)", "model": {"name": "gp", "intercept": False}}


def scene(name, side="", page=None, **entries):
    view = {"side": side, "settings": {side: {"page": page}} if page else {}}
    return scene_from_json({"source": {"name": name}, "kernel": "rbf(gamma=2)", "view": view} | entries)


def belief(app):
    return app.settle().figure().overlays[BeliefOverlay]


def test_the_prior_narrows_at_a_clicked_point_and_its_samples_follow_a_drag_smoothly(launch):
    app = launch(scene("wave", **GP))
    app.trigger("clear")
    assert_allclose(belief(app).band[:, 1:], [[0, 1]] * len(belief(app).band))
    assert app.scene.view.limits.top > 2 and len(belief(app).samples) == 4
    app.click(app.pixel(0, 1))
    ((x, y),), (xs, mean, std) = app.scene.positions, belief(app).band.T
    assert_allclose(
        [mean, 1 - std**2], [y * np.exp(-4.51 * (xs - x) ** 2) / 1.25, np.exp(-9.02 * (xs - x) ** 2) / 1.25], atol=1e-9
    )
    before = np.array(belief(app).samples)
    app.drag(app.pixel(x, y), app.pixel(x, y) + np.array([8, 0]))
    assert 0 < np.abs(np.array(belief(app).samples) - before).max() < 0.4


def test_one_click_maximises_the_evidence_as_one_undo_step_and_tuning_can_score_by_it(launch):
    app = launch(scene("wave", "tuning", **GP))
    app.push(app.find("setting-tuning-score").buttons["evidence"])
    found = app.settle().figure("side")
    app.push(app.window.main.strip.findChild(QPushButton, "maximise-evidence"))
    assert app.settle().fit.log_evidence == pytest.approx(-80.944, abs=1e-3)
    assert found.measure == "log evidence" and -85 < found.scores[found.best] < app.fit.log_evidence
    app.trigger("undo")
    assert app.settle().fit.log_evidence == pytest.approx(-85.3315, abs=1e-4)


def test_uncertainty_is_a_layer_of_the_plane(launch):
    app = launch(scene("moons", **GP))
    fog, veiled = belief(app), app.picture()
    xs, ys = fog.box.grid(*fog.std.shape[::-1])
    assert fog.std[40, 70] == pytest.approx(app.fit.std([[xs[70], ys[40]]])[0])
    app.trigger("layer-uncertainty")
    assert BeliefOverlay not in app.settle().figure().overlays and (app.picture() != veiled).mean() > 0.3


@pytest.mark.parametrize(
    ("page", "value"), [("validation", lambda s: s.kernel.gamma), ("learning", lambda s: len(s.data))]
)
def test_dragging_a_curves_marker_sets_its_slider_and_keeps_the_curves(launch, page, value):
    app = launch(scene("moons", "tuning"))
    app.push(app.find("side-tabs").buttons[page])
    side, start = app.settle().window.side.picture, value(app.scene)
    side.grab()
    curves, plot = side.view.shown
    app.drag(*plot.pixels(np.array([[2, 0.05], [9, 0.05]])), widget=side)
    assert value(app.settle().scene) == pytest.approx(curves.axis.values[9], rel=2e-3)
    assert app.figure("side") is curves
    app.trigger("undo")
    assert value(app.scene) == start
    app.key(Qt.Key.Key_Right, widget=side)
    assert value(app.scene) == pytest.approx(min(v for v in curves.axis.values if v > start), rel=2e-3)


def test_components_are_drawn_as_their_values_over_the_plane_without_labels(launch):
    app = launch(scene("rings", "feature-space", "pca", model={"name": "one-class"}))
    found = app.figure("side")
    for field, scores in zip(found.fields, found.scores.T, strict=False):
        xs, ys = field.box.grid(*field.shade.shape[::-1])
        shades = field.shade[
            np.searchsorted(ys, app.scene.positions[:, 1]), np.searchsorted(xs, app.scene.positions[:, 0])
        ]
        assert_allclose((shades - 127.0) / 127, scores / field.reach, atol=0.04)


def test_an_approximation_starts_from_the_present_gamma_and_closes_in_on_the_exact_boundary(launch):
    app = launch(scene("moons", "gram"))
    boundary = np.vstack(app.figure().surface.boundary)
    app.pick("menu-map", "Nyström")
    exact = app.settle().figure().overlays[ExactOverlay]
    assert_allclose(np.vstack(exact.lines), boundary, atol=1e-5)
    assert app.figure("side").error == 0 and len(exact.landmarks) == 100
    app.find("slider-map-count").setValue(app.find("slider-map-count").maximum() // 3)
    landmarks = app.settle().figure().overlays[ExactOverlay].landmarks
    assert app.figure("side").error > 0.01 and (landmarks == app.fit.kernel.map.landmarks).all()


def test_an_empty_plane_is_uncertain_everywhere_alike(launch):
    app = launch(scene("moons", **GP))
    app.trigger("clear")
    assert (belief(app).std == 1).all() and not belief(app).levels
