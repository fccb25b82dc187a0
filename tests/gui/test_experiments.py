"""Pin, Beat the SVM, keeping the support vectors and moving the data, in the real window."""

import math
from dataclasses import replace

import numpy as np
import pytest

from kernel_explorer.drawing.theme import LIGHT
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.files.scene_file import open_scene, save_scene
from kernel_explorer.gui.app import application
from kernel_explorer.gui.files import figures
from kernel_explorer.kernels import RBF, Linear
from kernel_explorer.models import MODELS, SVC
from kernel_explorer.scene import choices, edits, moves
from kernel_explorer.scene.settings import LinesSettings
from kernel_explorer.scene.view_edits import adjust, fit_view
from kernel_explorer.views.canvas.ghost import GhostOverlay
from kernel_explorer.views.contest.overlay import ContestOverlay
from tests.driver import RIGHT, pixels_of


def gallery(name, features=None, **changes):
    return fit_view(replace(choices.load_gallery(choices.opening_scene(), name, features), **changes))


def exported(scene):
    application()
    page = figures.Page(600, 450)
    frame = figures.compute_frame(scene.natural_view, fit_scene(scene), scene.view, page, LIGHT)
    assert b"<svg" in figures.figure_bytes(frame, page, LIGHT, "svg")
    return frame.figure.overlays, pixels_of(figures.figure_image(frame, page, LIGHT))


def test_the_ghost_stays_on_the_pinned_boundary_through_edits_and_panning(launch):
    app = launch()
    pinned = app.document.fitted
    app.trigger("pin")
    app.find("slider-gamma").setValue(420)
    app.click(app.pixel(0, -0.8))
    app.wheel(app.pixel(0, 0), -4)
    ghost = app.figure().overlays[GhostOverlay]
    vertices = np.vstack(ghost.lines)
    assert np.abs(pinned.outputs(vertices)).max() < 0.01
    assert np.abs(app.document.fitted.outputs(vertices)).max() > 0.5
    assert ghost.caption == "Pinned: SVM, C = 10 · RBF, γ = 1 · on the earlier points"
    assert app.window.menus.actions["pin"].isChecked()
    app.trigger("pin")
    assert GhostOverlay not in app.figure().overlays
    app.document.undo()
    assert GhostOverlay in app.figure().overlays


def test_pinning_needs_no_new_fit_and_counts_as_unsaved_work(launch):
    app = launch()
    fitted = app.document.fitted
    app.trigger("pin")
    assert GhostOverlay in app.figure().overlays and app.document.fitted is fitted and app.document.unsaved
    app.trigger("undo")
    assert GhostOverlay not in app.figure().overlays and app.document.fitted is fitted and not app.document.unsaved


def test_a_pinned_curve_survives_a_file_and_keeps_its_own_scaling(tmp_path):
    old = gallery("wave", scaled=True)
    save_scene(replace(old, scaled=False, kernel=Linear(), pinned=old), tmp_path / "pinned.kex")
    ghost = exported(open_scene(tmp_path / "pinned.kex"))[0][GhostOverlay]
    (curve,) = ghost.lines
    np.testing.assert_allclose(curve[:, 1], fit_scene(old).outputs(curve[:, :1])[:, 0], atol=1e-9)
    assert ghost.caption.endswith("standardised")


def test_beating_the_svm(launch):
    app = launch(gallery("two-blobs"))
    before = app.scene
    app.trigger("beat")
    assert (app.fit.kernel, app.fit.model) == (Linear(), SVC(C=math.inf))
    for end, goal in ((0, (-12, -1.3)), (2, (-2, -2.3))):  # y = -0.1x - 2.5
        app.drag(app.pixel(*app.scene.view.get(LinesSettings).lines[0][end : end + 2]), app.pixel(*goal))
    (band,) = app.figure().overlays[ContestOverlay].bands
    assert (round(band.half_width, 3), band.errors, len(app.scene.data)) == (1.511, 0, 40)
    app.drag(app.pixel(-7, -1.8), app.pixel(-7, -4.8))
    contest = app.figure().overlays[ContestOverlay]
    assert contest.bands[0].errors == len(contest.mistaken) > 0
    app.document.undo()
    assert app.figure().overlays[ContestOverlay].bands[0].half_width == band.half_width

    x, y = app.pixel(-16, -7).astype(int)
    assert app.picture()[y - 4 : y + 4, x - 4 : x + 4].max(axis=(0, 1)).tolist() == [255, 255, 255]
    app.push("lines-reveal")
    best = app.figure().overlays[ContestOverlay].optimum
    assert app.picture()[y - 4 : y + 4, x - 4 : x + 4, 2].max() < 230
    assert round(best.band.half_width, 3) == 1.975
    np.testing.assert_allclose([best.weights, best.terms.sum(axis=0)], [(-0.0088, -0.5064)] * 2, atol=5e-5)

    app.push("lines-add")
    assert len(app.figure().overlays[ContestOverlay].bands) == 2
    app.click(app.pixel(-12, -1.3), RIGHT)
    assert (len(app.figure().overlays[ContestOverlay].bands), len(app.scene.data)) == (1, 40)
    app.push("lines-done")
    assert not app.figure().overlays
    assert not app.shows("lines-add")
    while app.document.history.can_undo:
        app.document.undo()
    assert (app.scene.problem, app.scene.view.get(LinesSettings)) == (before.problem, LinesSettings())


def test_bands_are_measured_and_drawn_as_the_model_sees_them():
    plain = gallery("two-blobs", kernel=Linear(), scaled=True)
    stretched = fit_view(moves.stretch(plain, 1, 100))
    (a, first), (b, second) = (
        exported(adjust(scene, LinesSettings, lines=((0, -2.5 * unit, -10, -1.5 * unit),), revealed=True, ruler=True))
        for scene, unit in ((plain, 1), (stretched, 100))
    )
    assert a[ContestOverlay].bands[0].half_width == pytest.approx(b[ContestOverlay].bands[0].half_width)
    assert (np.abs(first - second)[40:400, 70:].max(axis=2) > 40).mean() < 0.001


def test_the_svms_row_is_its_own_objective():
    scene = adjust(gallery("moons", kernel=Linear()), LinesSettings, rebuilt=True)
    best, fitted = exported(scene)[0][ContestOverlay].optimum, fit_scene(scene)
    assert (best.band.cost, best.band.errors) == (pytest.approx(fitted.fit.objective), fitted.wrong.sum())
    np.testing.assert_allclose(best.terms.sum(axis=0), best.weights)


@pytest.mark.parametrize("model", MODELS)
def test_the_overlays_draw_on_any_scene(model):
    moons = choices.choose_model(gallery("moons", kernel=Linear()), MODELS[model])
    settings = {"lines": ((0, 0, 1, 1), (1e99, 0, 0, 1e-99)), "revealed": True, "ruler": True, "rebuilt": True}
    for scene in (
        moons,
        edits.clear(moons),
        edits.relabel(moons, moons.data.ids, 0),
        edits.place_points(moons, moons.data.ids, np.ones((100, 2))),
        gallery("iris", ["1", "2"], model=moons.model),
        gallery("wave", model=moons.model),
    ):
        assert GhostOverlay in exported(adjust(replace(scene, pinned=moons), LinesSettings, **settings))[0]
        assert GhostOverlay in exported(replace(scene, pinned=scene))[0]


def test_keeping_the_support_vectors_is_one_undo_step_and_the_boundary_stays(launch):
    app = launch()
    before = app.document.fitted
    app.trigger("keep-support")
    assert len(app.fit.items) == len(before.fit.support) < 100
    np.testing.assert_allclose(app.document.fitted.outputs(before.fit.items), before.values, atol=1e-7)
    app.document.undo()
    assert app.scene.data is before.scene.data


def test_the_moves_are_undoable_and_a_shift_leaves_an_rbf_fit_as_it_is(launch):
    app = launch(gallery("rings", kernel=RBF()))
    before = app.document.fitted
    app.trigger("shift")
    np.testing.assert_allclose(app.fit.values, before.values, atol=1e-7)
    app.trigger("stretch")
    app.trigger("label-noise")
    np.testing.assert_allclose(app.scene.data.items, (before.scene.data.items + 1) * (1, 10))
    assert np.count_nonzero(app.scene.data.targets != before.scene.data.targets) == 10
    for _ in range(3):
        app.document.undo()
    assert (app.scene.data, app.scene.view.limits) == (before.scene.data, before.scene.view.limits)


@pytest.mark.parametrize("action", ["pin", "beat", "keep-support", "shift", "stretch", "label-noise"])
def test_with_no_points_each_command_says_why_not(launch, action):
    app = launch(edits.clear(gallery("moons")))
    app.trigger(action)
    assert len(app.messages) == 1
    assert not app.document.history.can_undo
    assert not app.window.menus.actions[action].isChecked()
