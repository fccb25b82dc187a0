import math

import numpy as np
import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QScreen
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QPushButton, QSlider, QToolButton
from sklearn.datasets import make_circles

import kernel_explorer as ke
from kernel_explorer.files.scene_file import scene_from_json
from kernel_explorer.gui.controls.formula import FormulaCard
from kernel_explorer.gui.controls.widgets import Line
from kernel_explorer.gui.window import open_window
from kernel_explorer.kernels import KERNELS, MAPS
from kernel_explorer.models import MODELS
from kernel_explorer.scene.choices import opening_scene
from kernel_explorer.views.registry import listings

INSPECTORS = {name: each for name, each in listings().items() if each.button}


def test_sliders_cover_the_useful_ranges_and_a_drag_is_one_step(launch):
    app = launch()
    for name, read, ends in (
        ("gamma", lambda: app.fit.kernel.gamma, (1e-3, 1e3)),
        ("C", lambda: app.fit.model.C, (1e-4, 1e10)),
    ):
        slider, before = app.find(f"slider-{name}"), app.scene
        assert isinstance(slider, QSlider)
        app.drag((slider.width() / 2, 8), (-50, 8), widget=slider)
        assert read() == ends[0]
        app.trigger("undo")
        assert app.scene.problem == before.problem
        slider.setValue(slider.maximum())
        assert read() == ends[1]


@pytest.mark.parametrize(
    ("text", "value"), [("1e6", 1e6), ("0.003", 0.003), ("0,5", 0.5), ("1e12", 1e12), ("inf", math.inf)]
)
def test_the_box_takes_any_valid_value(launch, text, value):
    app = launch()
    app.type_into("value-C", text)
    assert value == app.scene.model.C


@pytest.mark.parametrize("text", ["-1", "0", "many", "nan", "1,000", ""])
def test_a_bad_value_is_named_and_changes_nothing(launch, text):
    app = launch()
    app.type_into("value-C", text)
    assert (app.scene.model.C, app.find("value-C").text(), len(app.messages)) == (10, "10", 1)


def test_only_the_controls_that_apply_are_shown(launch):
    app = launch()
    degree, gamma = app.find("slider-degree"), app.find("slider-gamma")
    assert (degree.isVisible(), gamma.isVisible()) == (False, True)
    app.pick("menu-kernel", "Polynomial")
    degree.setValue(5)
    assert (degree.isVisible(), app.fit.kernel) == (True, ke.Polynomial(degree=5))
    assert "<sup><b>degree</b></sup>" in app.window.findChild(FormulaCard).html
    app.pick("menu-kernel", "Linear")
    assert (degree.isVisible(), gamma.isVisible()) == (False, False)


def test_the_switches(launch):
    app = launch()
    app.push("switch-C")
    assert (app.fit.model.C, app.fit.status) == (math.inf, "optimal")
    app.push("switch-C")
    app.push("switch-intercept")
    assert (app.fit.model.C, app.fit.intercept) == (10, 0)


def test_the_gallery_with_size_noise_and_seed(launch):
    app = launch()
    app.push("gallery-circles")
    for name, text in (("n", "60"), ("noise", "0.05"), ("seed", "4")):
        app.type_into(f"value-{name}", text)
    np.testing.assert_allclose(app.fit.items, make_circles(60, noise=0.05, factor=0.5, random_state=4)[0])
    for _ in range(4):
        app.trigger("undo")
    assert app.scene.source.name == "moons"


def test_kernels_are_combined_by_buttons_or_typed(launch):
    app = launch()
    app.push("link-combine")
    app.push("kernel-add")
    box = app.find("formula-expression")
    assert app.fit.kernel == ke.RBF() + ke.Linear()
    app.type_into(box.field, "rbf(gamma=2) + 0.5*poly(degree=2)")
    app.type_into("value-gamma-2", "3")
    assert app.fit.kernel == ke.RBF(2) + 0.5 * ke.Polynomial(degree=2, gamma=3)
    app.type_into(box.field, "exp(-dist(x, y))")
    assert (box.field.selectedText(), box.error.isVisible()) == ("y", True)
    app.type_into(box.field, "exp(-dist(x, z)) * (1 + dot(x, z))")
    assert app.fit.status == "optimal"


def test_every_model_kernel_and_map_fits_1280_by_720(launch):
    app = launch()
    menus = [(app.find("menu-model"), MODELS), (app.find("menu-kernel"), KERNELS), (app.find("menu-map"), MAPS)]
    for menu, table in menus:
        for cls in table.values():
            if menu.findText(cls.title) >= 0:
                app.pick(menu, cls.title)
                sidebar = app.settle().window.sidebar
                assert sidebar.widget().width() <= sidebar.viewport().width(), cls
                assert (app.window.width(), app.window.height()) == (1280, 720)
                assert app.canvas.width() >= 0.65 * 1280


@pytest.mark.parametrize("inspector", INSPECTORS)
def test_every_control_has_a_tooltip_a_name_and_a_keyboard_route(launch, inspector):
    app = launch()
    app.push(f"inspector-{inspector}")
    for kind in (QCheckBox, QComboBox, QLineEdit, QPushButton, QSlider, QToolButton):
        for widget in app.window.centralWidget().findChildren(kind):
            if widget.isVisible():
                assert widget.toolTip() and widget.accessibleName(), widget
                assert widget.focusPolicy() & Qt.FocusPolicy.TabFocus or widget.autoExclusive(), widget
    assert (app.window.width(), app.window.height()) == (1280, 720)


def test_no_two_commands_share_a_key(launch):
    keys = [key.toString() for action in launch().window.actions() for key in action.shortcuts()]
    assert len(keys) == len(set(keys))


def test_the_point_table_sorts_edits_and_follows_the_canvas(launch):
    app = launch()
    app.push("inspector-points")
    table = app.window.side.table
    model, view = table.model, table.view
    assert model.cells.names == ["#", "x1", "x2", "class", "α", "f", "role"]
    view.horizontalHeader().setSortIndicator(5, Qt.SortOrder.DescendingOrder)
    top = int(app.fit.values.argmax())
    assert model.cells.rows[0] == top
    view.selectRow(0)
    assert app.document.selection == {top}
    model.setData(model.index(0, 1), "0,25")
    model.setData(model.index(0, 3), "<b>new</b>")
    assert (app.scene.data.items[top, 0], app.scene.data.labels[top]) == (0.25, "<b>new</b>")
    assert not model.setData(model.index(0, 2), "inf")
    app.document.set_interaction(selection=frozenset({7}))
    assert [model.cells.rows[index.row()] for index in view.selectionModel().selectedRows()] == [7]


def test_the_scores_panel_holds_out_test_points(launch):
    app = launch()
    app.push("inspector-scores")
    app.pick(app.window.side.strip.findChild(QComboBox, "split-share"), "20%")
    scores, data = app.figure("side"), app.scene.data
    right = app.fit.predict(data.items[data.test]) == data.targets[data.test]
    assert (len(app.fit.items), scores.confusion.trace()) == (80, right.sum())
    assert scores.headlines[1] == ("Test accuracy", f"{right.mean():.1%}")


def test_undo_works_from_a_box_once_its_value_is_entered(launch):
    app = launch()
    app.type_into("value-gamma", "30")
    app.key(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier, app.find("value-gamma"))
    assert app.scene.kernel == ke.RBF(1.0)


def test_tab_goes_down_the_sidebar_and_on_to_the_canvas(launch):
    app = launch()
    app.find("value-seed").setFocus()
    visited = []
    for _ in range(11):
        app.key(Qt.Key.Key_Tab, widget=app.window.focusWidget())
        visited.append(app.window.focusWidget().accessibleName())
    expected = "Model, C, C value, Hard margin, Intercept, Combine, Kernel, γ, γ value, Feature map, Plane picture"
    assert visited == expected.split(", ")


def test_changing_tool_lets_go_of_the_selection(launch):
    app = launch()
    app.trigger("select-all")
    app.push("tool-brush")
    app.push("class-2")
    assert not app.document.history.can_undo


def test_leaving_beat_the_svm_brings_the_model_back(launch):
    app = launch()
    before = app.scene
    app.trigger("beat")
    assert app.fit.kernel == ke.Linear()
    app.push("lines-done")
    assert app.scene.problem == before.problem


def test_with_many_features_the_table_leads_with_the_fit(launch):
    app = launch(
        scene_from_json({"source": {"name": "iris"}, "model": {"name": "one-class"}, "view": {"side": "points"}})
    )
    model = app.window.side.table.model
    app.wait(lambda: "α" in model.cells.names)
    assert model.cells.names[:5] == ["#", "species", "α", "f", "role"]
    model.setData(model.index(0, 7), "9")
    assert app.scene.data.items[0, 2] == 9


def test_a_box_takes_one_value_after_another_and_escape_drops_a_slip(launch):
    app = launch()
    box = app.find("value-gamma")
    app.type_into(box, "-3")
    assert app.window.banner.isVisible()
    for typed in ("2", "5"):
        QTest.keyClicks(box, typed)
        app.key(Qt.Key.Key_Return, widget=box)
        assert app.scene.kernel.gamma == int(typed) and not app.window.banner.isVisible()
    QTest.keyClicks(box, "77")
    app.key(Qt.Key.Key_Escape, widget=box)
    app.canvas.setFocus()
    assert (box.text(), app.scene.kernel.gamma) == ("5", 5)


def test_the_toolbar_shows_what_is_on_and_not_what_was_refused(launch):
    app = launch()
    pin = app.find("button-pin")
    app.trigger("pin")
    assert pin.isChecked()
    app.trigger("undo")
    app.trigger("clear")
    app.settle().push(pin)
    assert "no boundary" in app.messages[-1] and not pin.isChecked()


def test_the_tools_work_while_the_plane_is_the_inspector(launch):
    app = launch()
    app.trigger("show-kernel")
    app.trigger("swap")
    app.settle().push("tool-erase")
    assert (app.scene.view.side, app.document.tool) == ("plane", "erase")


def test_the_canvas_gets_the_keys_when_the_control_in_focus_goes(launch):
    app = launch()
    app.trigger("show-tuning")
    slider = app.settle().window.side.strip.findChild(QSlider)
    slider.setFocus()
    app.trigger("show-tuning")
    assert app.canvas.hasFocus()


def test_the_more_tile_stands_for_the_sets_behind_it(launch):
    app = launch()
    more = app.find("gallery-more")
    assert not more.isChecked()
    more.menu().aboutToShow.emit()
    app.find("gallery-sinc").click()
    assert more.isChecked() and app.window.sidebar.findChild(Line).isVisible()


def test_the_points_table_sorts_numeric_classes_by_value(launch):
    data = {"classes": ["10", "2", "-1"], "points": [[0, 0, 0], [1, 1, 1], [2, 0, 2]]}
    app = launch(scene_from_json({"data": data, "view": {"side": "points"}}))
    table = app.window.side.table
    table.view.horizontalHeader().setSortIndicator(3, Qt.SortOrder.AscendingOrder)
    assert table.model.cells.rows.tolist() == [2, 1, 0]


@pytest.mark.parametrize(("height", "maximised"), [(720, True), (1080, False)])
def test_the_window_opens_maximised_where_a_title_bar_would_not_fit(qapp, monkeypatch, height, maximised):
    monkeypatch.setattr(QScreen, "availableSize", lambda _: QSize(height * 16 // 9, height))
    window = open_window(opening_scene())
    found = window.isMaximized()
    window.close()
    assert found == maximised


def test_a_detour_through_a_gaussian_process_keeps_c(launch):
    app = launch()
    app.pick("menu-model", "Gaussian process")
    app.push("gallery-wave")
    app.push("gallery-moons")
    assert app.scene.model.C == 10


def test_a_command_works_from_a_number_box_and_takes_what_was_typed(launch):
    app = launch()
    box = app.find("value-gamma")
    box.setFocus()
    box.selectAll()
    QTest.keyClicks(box, "3")
    app.key(Qt.Key.Key_D, Qt.KeyboardModifier.ControlModifier, box)
    assert app.document.theme.dark and app.scene.kernel.gamma == 3


def test_a_tile_stops_being_hovered_though_qt_never_says_that_the_mouse_left(launch):
    app = launch()
    tile = app.find("gallery-checkerboard")
    tile.setAttribute(Qt.WidgetAttribute.WA_UnderMouse)
    tile.repaint()
    app.wait(lambda: not tile.underMouse(), seconds=10)
