"""The views that show the trick, under real mouse and key events."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from kernel_explorer.kernels import AddGaussian, Linear
from kernel_explorer.models import Role
from kernel_explorer.scene.view_edits import adjust, with_view
from kernel_explorer.views.kernel.settings import KernelSettings
from kernel_explorer.views.kernel.trick import TrickOverlay
from kernel_explorer.views.lift import view as lift
from kernel_explorer.views.lift.figure import LiftSettings
from kernel_explorer.views.probe.overlay import ProbeOverlay
from kernel_explorer.views.probe.terms import ProbeSettings
from tests.driver import LEFT
from tests.scenes_to_explain import scene_of


def middle(rect):
    return np.array([rect.centre_x, rect.centre_y])


def inspector(app):
    widget = app.settle().find("inspector")
    widget.repaint()
    return widget


def test_the_probe_tool_places_and_drags_the_probe_and_leaves_the_points_alone(launch):
    app = launch(scene_of("sixteen"))
    data = app.scene.data
    app.push("tool-probe")
    assert len(app.figure("side").terms)
    app.drag(app.pixel(-1, 1), app.pixel(0.5, -1.5))
    found = app.figure("side")
    assert found.item[0] == pytest.approx((0.5, -1.5))
    assert found.total == pytest.approx(app.fit.decision_function([[0.5, -1.5]])[0])
    assert app.figure().overlays[ProbeOverlay].position == pytest.approx((0.5, -1.5))
    assert app.scene.data is data and not app.document.history.can_undo
    side = inspector(app)
    rect, point = side.view.point_rows[0]
    app.move(middle(rect), widget=side)
    assert app.document.hover == {point} == {found.rows[found.terms.argmax()]}
    app.push("tool-add")
    assert ProbeOverlay not in app.figure().overlays


def test_a_shown_probe_can_be_grabbed_with_any_tool_on_the_curve(launch):
    app = launch(adjust(scene_of("wave"), ProbeSettings, shown=True, position=(1.0,)))
    data, (x, y) = app.scene.data, app.figure().overlays[ProbeOverlay].position
    assert y == pytest.approx(app.fit.decision_function([[1.0]])[0])
    app.drag(app.pixel(x, y), app.pixel(-2, y))
    assert app.scene.view.get(ProbeSettings).position == pytest.approx((-2,))
    assert app.scene.data is data


def test_a_typed_sentence_lands_in_feature_space_and_a_click_asks_about_an_item(launch):
    app = launch(scene_of("sentences"))
    app.type_into("probe-text", "a rocket in orbit")
    space = app.figure()
    assert space.probe.row is None and space.probe_place[1] > 0
    app.push("inspector-probe")
    assert app.figure("side").item[0] == "a rocket in orbit"
    app.canvas.repaint()
    row = int(space.places[:, 0].argmax())
    app.click(app.canvas.view.plot.pixels(space.places[row]))
    assert app.figure("side").row == row
    assert app.find("probe-text").text() == ""


def test_the_pair_is_chosen_once_for_every_view(launch):
    app = launch(with_view(scene_of("iris"), side="probe"))
    app.pick(app.find("pair"), "versicolor vs virginica")
    assert app.figure().pair.name == app.figure("side").pair.name == "versicolor vs virginica"
    assert set(app.scene.data.targets[app.figure().pair.rows]) == {1, 2}


def test_the_margins_are_painted_through_the_free_support_vectors(launch):
    app = launch(with_view(scene_of("moons"), main="feature-space"))
    space, picture = app.figure(), app.picture()
    plot = app.canvas.view.plot
    strip = picture[:, int(plot.rect.left) + 2 : int(plot.rect.left) + 22].max(axis=2).min(axis=1)
    for _, y in plot.pixels(space.places[space.pair.fitted.roles == Role.FREE]):
        assert strip[int(y) - 1 : int(y) + 2].min() < 190 < strip[int(y) + 4]


def test_the_lift_rises_then_rests_and_turns_without_recomputing(launch, monkeypatch):
    monkeypatch.setattr(lift, "SECONDS", 1e6)
    app = launch(with_view(scene_of("rings", feature_map="gaussian"), side="lift"))
    side, figure = inspector(app), app.figure("side")
    flat = app.picture(side)
    assert side.view.moving
    monkeypatch.setattr(lift, "SECONDS", 1e-9)
    risen = app.picture(side)
    assert not side.view.moving and (risen != flat).any()
    app.drag((100, 300), (200, 320), widget=side)
    dragged = app.scene.view.get(LiftSettings)
    assert dragged.turn > LiftSettings().turn and dragged.tilt > LiftSettings().tilt
    app.key(Qt.Key.Key_Left, widget=side)
    assert app.scene.view.get(LiftSettings).turn < dragged.turn
    assert app.figure("side") is figure and (app.picture(side) != risen).any()
    monkeypatch.setattr(lift, "SECONDS", 1e6)
    side.view._began -= 1e7
    side.repaint()
    assert not side.view.moving
    app.push("lift-replay")
    app.wait(lambda: side.view.moving)


def test_one_choice_adds_a_feature_that_a_plane_can_cut_and_one_undo_takes_it_away(launch):
    app = launch(with_view(scene_of("rings"), side="lift"))
    kernel = app.scene.kernel
    app.pick(app.find("lift-feature"), "A Gaussian")
    assert isinstance(app.scene.feature_map, AddGaussian) and app.scene.kernel == Linear()
    assert app.figure("side").feature and not app.document.fitted.wrong.any()
    app.document.undo()
    assert (app.scene.feature_map, app.scene.kernel) == (None, kernel)


def test_a_cell_of_the_matrix_is_linked_to_its_two_points(launch):
    app = launch(with_view(scene_of("sixteen"), side="gram"))
    side, rows = inspector(app), app.figure("side").rows
    rect = side.view.heat_map.rect
    cell = np.array([rect.left, rect.top]) + np.array([11.5, 2.5]) * rect.width / 16
    app.move(cell, widget=side)
    assert app.document.hover == {rows[2], rows[11]}
    app.click(cell, widget=side)
    assert app.document.selection == {rows[2], rows[11]}


def test_the_field_follows_a_drag_and_the_trick_follows_the_selection(launch):
    app = launch(with_view(adjust(scene_of("sixteen", "poly"), KernelSettings, page="field"), side="kernel"))
    side = inspector(app)
    (plot,) = side.view.planes
    app.drag(middle(plot.rect), plot.pixels(np.array([1.0, -1.0])), widget=side)
    assert app.figure("side").anchor == pytest.approx((1, -1))
    app.key(Qt.Key.Key_Up, widget=side)
    assert app.figure("side").anchor[1] > -1
    app.push(app.find("side-tabs").buttons["trick"])
    app.push("tool-select")
    for row in (7, 15):
        app.click(app.settle().pixel(*app.scene.data.items[row]))
    assert app.figure("side").rows == (15, 7)


def test_the_probe_opens_on_the_item_that_was_already_selected(launch):
    app = launch(scene_of("graphs", n=12))
    app.document.set_interaction(selection=frozenset({5}))
    app.push("inspector-probe")
    assert app.figure("side").row == 5


def test_the_probe_stays_under_the_cursor_when_its_inspector_opens_in_mid_drag(launch):
    app = launch(scene_of("moons"))
    app.document.set_interaction(tool="probe")
    app.press(app.pixel(0, 0))
    plot = app.settle().canvas.view.plot(app.scene)
    app.move((2000, 300), LEFT)
    app.release((2000, 300))
    assert plot.pixels(app.figure("side").item[0]) == pytest.approx((plot.rect.right - 1, 300))


def test_a_click_that_opens_the_inspector_leaves_the_probe_where_it_was_put(launch):
    app = launch(scene_of("moons"))
    app.document.set_interaction(tool="probe")
    pixel = app.pixel(0.5, 0.25)
    app.press(pixel)
    app.settle().release(pixel)
    assert app.figure("side").item[0] == pytest.approx((0.5, 0.25))


def test_a_probe_beyond_the_picture_is_fetched_by_its_arrow_at_the_edge(launch):
    app = launch(adjust(scene_of("moons"), ProbeSettings, shown=True, position=(50.0, 0.0)))
    data, edge = app.scene.data, (app.canvas.view.plot(app.scene).rect.right - 12, app.pixel(0, 0)[1])
    app.drag(edge, app.pixel(1, 1))
    assert app.scene.view.get(ProbeSettings).position == pytest.approx((1, 1)) and app.scene.data is data


def test_the_probe_tool_brings_back_a_canvas_that_its_inspector_would_cover(launch):
    app = launch(with_view(scene_of("sixteen"), main="gram", side="plane"))
    app.push("tool-probe")
    assert (app.scene.main_view, app.scene.view.side) == ("plane", "probe")


@pytest.mark.parametrize("name", ["sixteen", "wave"])
def test_the_canvas_names_the_two_points_of_the_trick_while_that_page_is_open(launch, name):
    app = launch(with_view(adjust(scene_of(name, "poly"), KernelSettings, page="trick", points=(7, 3)), side="kernel"))
    assert app.figure().overlays[TrickOverlay].tolist() == [7, 3] == list(app.figure("side").rows)
    marked = app.picture()
    app.document.adjust(KernelSettings, page="profile")
    assert TrickOverlay not in app.figure().overlays
    changed = np.argwhere((app.picture() != marked).any(axis=2))[:, None, ::-1]
    apart = np.linalg.norm(changed - [app.pixel(*app.scene.positions[row]) for row in (7, 3)], axis=2)
    assert apart.min(axis=1).max() < 45 and apart.min(axis=0).max() < 12


def test_a_shift_click_that_misses_a_point_adds_none_and_keeps_the_selection(launch):
    app = launch(scene_of("sixteen"))
    data, shift = app.scene.data, Qt.KeyboardModifier.ShiftModifier
    app.click(app.pixel(*data.items[3]), modifier=shift)
    app.click(app.pixel(*data.items[3]) + 14, modifier=shift)
    assert app.scene.data is data and app.document.selection == {3}
