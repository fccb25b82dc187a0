from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest

import kernel_explorer as ke
from kernel_explorer.drawing.theme import DARK, LIGHT, rgb
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.files.scene_file import scene_from_json
from kernel_explorer.scene.view_state import ViewState
from kernel_explorer.views.curve.figure import CurveSettings
from tests.driver import LEFT, MIDDLE, RIGHT

EMPTY, OTHER = (-1.3, 1.3), (2.2, 1.3)  # no point of the opening scene is near


def test_clicks_add_and_delete_and_two_quick_ones_are_two(launch):
    app = launch()
    app.click(app.pixel(*EMPTY))
    app.mouse(QEvent.Type.MouseButtonDblClick, app.pixel(*OTHER), RIGHT, RIGHT)
    app.release(app.pixel(*OTHER), RIGHT)
    np.testing.assert_allclose(app.scene.data.items[-2:], [EMPTY, OTHER])
    assert app.scene.data.targets[-2:].tolist() == [0, 1]
    assert len(app.fit.items) == 102
    app.click(app.pixel(*EMPTY), RIGHT)
    np.testing.assert_allclose(app.scene.data.items[100:], [OTHER])


def test_a_drag_is_one_step_and_never_moves_the_view(launch):
    app = launch()
    before = app.scene
    app.drag(app.pixel(*before.data.items[3]), app.pixel(9, 9))
    np.testing.assert_allclose(app.scene.data.items[3], (9, 9))
    assert app.scene.view == before.view
    np.testing.assert_allclose(app.fit.values, fit_scene(app.scene).fit.values, atol=1e-7)
    app.key(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert (app.scene.data, app.document.history.can_undo) == (before.data, False)
    app.push("button-redo")
    np.testing.assert_allclose(app.scene.data.items[3], (9, 9))


def test_the_brush_sprays_and_the_eraser_sweeps(launch):
    app = launch()
    app.push("tool-brush")
    app.drag(app.pixel(-1.3, 1.35), app.pixel(-0.6, 1.35), RIGHT)
    assert len(app.scene.data) > 110
    assert (app.scene.data.targets[100:] == 1).all()
    app.push("tool-erase")
    app.drag(app.pixel(-1.3, 1.35), app.pixel(-0.6, 1.35), steps=1)
    assert len(app.scene.data) == 100
    app.trigger("undo")
    app.trigger("undo")
    assert not app.document.history.can_undo


def test_a_group_is_selected_moved_relabelled_and_deleted(launch):
    app = launch()
    before = app.scene.data.items
    group = before[:, 0] < -0.7
    app.key(Qt.Key.Key_S)
    app.drag(app.pixel(-1.45, 1.4), app.pixel(-0.7, -0.9))
    assert app.document.selection == set(np.flatnonzero(group))
    app.drag(app.pixel(*before[group][0]), app.pixel(*before[group][0] + (0, 0.3)))
    np.testing.assert_allclose(app.scene.data.items, before + np.outer(group, (0, 0.3)), atol=1e-12)
    app.key(Qt.Key.Key_3)
    assert (app.scene.data.targets[group] == 2).all()
    assert len(app.fit.pairs) == 3
    app.key(Qt.Key.Key_Delete)
    assert len(app.scene.data) == (~group).sum()


def test_zoom_and_pan_keep_the_fit_and_recompute_the_surface(launch):
    app = launch()
    fit, home, pixel = app.fit, app.scene.view.limits, app.pixel(1, 0.5)
    app.wheel(pixel, 3)
    np.testing.assert_allclose(app.pixel(1, 0.5), pixel)
    assert app.scene.view.limits.width < home.width
    app.drag(pixel, pixel + 40, MIDDLE)
    QTest.keyPress(app.canvas, Qt.Key.Key_Space)
    app.drag(pixel, pixel + 10)
    QTest.keyRelease(app.canvas, Qt.Key.Key_Space)
    np.testing.assert_allclose(app.pixel(1, 0.5), pixel + 50)
    assert app.figure().surface.box == pytest.approx(app.canvas.view.plot(app.scene).box)
    assert app.fit is fit
    app.key(Qt.Key.Key_F)
    assert (app.scene.view.limits, app.document.history.can_undo) == (home, False)


@pytest.mark.parametrize("theme", [LIGHT, DARK])
@pytest.mark.parametrize("scaled", [False, True])
def test_the_painted_colours_are_those_of_the_predicted_classes(launch, theme, scaled):
    scene = scene_from_json({"source": {"name": "moons"}, "scaled": scaled, "view": {"layers": ["surface"]}})
    app = launch(scene, theme=theme)
    app.canvas.picture.hint = ""
    places = np.random.default_rng(0).uniform((-1, -0.8), (2, 1.2), (400, 2))
    f = app.fit.decision_function(scene.scaler(places))
    clear = (np.abs(f) > 0.05) & (np.linalg.norm(places[:, None] - scene.data.items, axis=2).min(axis=1) > 0.07)
    x, y = np.array([app.pixel(*place) for place in places[clear]]).astype(int).T
    red, _, blue = (app.picture()[y, x] - rgb(theme.paper)).T
    assert ((red > blue) == (f[clear] > 0)).all()


def test_axes_have_equal_scale(launch):
    app = launch()
    assert app.pixel(1, 1) - app.pixel(0, 0) == pytest.approx(
        (app.pixel(1, 0)[0] - app.pixel(0, 0)[0]) * np.array([1, -1])
    )


@pytest.mark.parametrize("layer", sorted(ViewState().layers | {"levels", "coefficients"}))
def test_each_layer_switches(launch, layer):
    app = launch()
    before = app.picture()
    app.trigger(f"layer-{layer}")
    assert (app.settle().picture() != before).any()


def test_hovering_tells_f_and_alpha(launch):
    app = launch()
    app.move(app.pixel(*EMPTY))
    assert f"{abs(app.fit.decision_function([EMPTY])[0]):.3g}" in app.canvas.picture.hover.lines[0]
    row = int(np.flatnonzero(app.fit.roles == 2)[0])
    app.move(app.pixel(*app.scene.data.items[row]))
    assert app.document.hover == {row}
    assert "α = 10" in app.canvas.picture.hover.lines[1]
    assert "at the bound, C" in app.canvas.picture.hover.lines[2]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda scene: replace(scene, data=scene.data.take(np.zeros(0, int))), "point"),
        (lambda scene: replace(scene, data=scene.data.take(scene.data.targets == 0)), "second class"),
        (lambda scene: replace(scene, kernel=ke.Linear(), model=ke.SVC(C=np.inf)), "hard margin"),
        (lambda scene: replace(scene, kernel=ke.Polynomial(degree=10, gamma=1e99)), "overflow"),
    ],
)
def test_without_a_model_there_is_a_sentence_and_no_boundary(launch, change, words):
    app = launch()
    app.document.apply(change)
    assert app.figure().surface is None
    assert words in app.fit.message.lower()
    assert app.window.status.line.text().endswith("no model")


def test_the_keyboard_alone_places_and_moves_a_point(launch):
    app = launch()
    app.trigger("clear")
    app.settle().key(Qt.Key.Key_Right)
    app.key(Qt.Key.Key_Return)
    (first,) = app.settle().scene.data.items
    app.key(Qt.Key.Key_Return)
    app.key(Qt.Key.Key_Up)
    assert app.scene.data.items[0, 1] > first[1]


def test_regression_points_are_placed_and_fitted_by_hand(launch):
    app = launch(scene_from_json({"source": {"name": "wave", "n": 5}, "model": {"name": "ridge"}}))
    box = app.scene.view.limits
    place = (box.left + 0.03 * box.width, box.top - 0.03 * box.height)
    app.click(app.pixel(*place))
    assert app.scene.positions[-1] == pytest.approx(place)
    app.push("setting-curve-by_hand")
    x, _ = app.figure().attempt.handles[1]
    app.drag(app.pixel(x, 0), app.pixel(x, 0.5), LEFT)
    assert dict(app.scene.view.get(CurveSettings).coefficients) == {1: pytest.approx(0.5)}
    assert app.figure().attempt.values[1] == pytest.approx(0.5)
    app.trigger("undo")
    assert app.scene.view.get(CurveSettings).coefficients == ()


def test_the_gaussian_feature_has_a_handle(launch):
    app = launch(scene_from_json({"source": {"name": "rings"}, "kernel": "linear", "feature_map": "gaussian"}))
    app.drag(app.pixel(0, 0), app.pixel(0.5, 0.25))
    assert (app.scene.feature_map.x, app.scene.feature_map.y) == pytest.approx((0.5, 0.25))


def test_shift_selects_and_never_adds(launch):
    app = launch()
    app.click(app.pixel(*EMPTY), modifier=Qt.KeyboardModifier.ShiftModifier)
    app.drag(app.pixel(*EMPTY), app.pixel(0.5, 0), modifier=Qt.KeyboardModifier.ShiftModifier)
    items = app.scene.data.items
    inside = ((items >= np.minimum(EMPTY, (0.5, 0))) & (items <= np.maximum(EMPTY, (0.5, 0)))).all(axis=1)
    assert len(items) == 100 and inside.any() and app.document.selection == set(np.flatnonzero(inside))


def test_the_focus_and_the_keyboard_s_pointer_show_only_while_the_canvas_has_the_keys(launch):
    app = launch()
    app.find("slider-C").setFocus()
    plain = app.settle().picture()
    app.canvas.setFocus(Qt.FocusReason.TabFocusReason)
    ringed = app.picture()
    app.key(Qt.Key.Key_Right)
    assert (ringed != plain).any() and (app.picture() != ringed).any()
    app.find("slider-C").setFocus()
    assert (app.picture() == plain).all()


@pytest.mark.parametrize("source", ["moons", "curve"])
def test_kept_layers_never_outlive_what_they_show(launch, source):
    app = launch(scene_from_json({"source": {"name": source, "n": 40}}))
    changes = [
        lambda: app.find("slider-gamma").setValue(700),
        lambda: app.wheel(app.pixel(0, 0), 2),
        lambda: app.trigger("layer-surface"),
        lambda: app.trigger("layer-support"),
        lambda: app.document.restyle(DARK),
        lambda: app.document.apply(lambda scene: replace(scene, scaled=True)),
        lambda: app.document.apply(lambda scene: replace(scene, data=replace(scene.data, target="height"))),
        lambda: app.window.resize(1100, 700),
    ]
    for change in changes:
        change()
        kept = app.settle().picture()
        app.canvas._layers.clear()
        assert (app.picture() == kept).all()
