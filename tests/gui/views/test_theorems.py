"""Mercer's ripples, the held matrix and the representer theorem, under real mouse and key events."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from kernel_explorer.scene.view_edits import adjust, with_view
from kernel_explorer.views.gram.figure import GramSettings
from kernel_explorer.views.pages.examples import few_points_for_ridge
from kernel_explorer.views.probe.terms import ProbeSettings


def opened(launch, view, settings, **values):
    app = launch(with_view(adjust(few_points_for_ridge(), settings, **values), main=view))
    app.settle().canvas.repaint()
    return app


def test_the_slider_ends_at_the_last_term_and_a_selected_point_becomes_x(launch):
    app = opened(launch, "gram", GramSettings, page="sum")
    slider = next(
        each for each in app.window.findChildren(QSlider) if "gram-terms" in each.objectName() and each.isVisible()
    )
    app.key(Qt.Key.Key_End, widget=slider)
    assert app.scene.view.get(GramSettings).terms == 5 and app.figure().gap == 0
    app.document.set_interaction(selection=frozenset({4}))
    assert app.figure().x == 3


def test_a_held_matrix_keeps_its_diagonal_and_its_limit(launch):
    app = opened(launch, "gram", GramSettings, page="by-hand", held=True)
    cells = {index: cell for cell, index in app.canvas.view.cells}
    assert set(cells) == {3, 4, 5}
    app.drag((cells[3].centre_x, cells[3].centre_y), (cells[3].centre_x + 200, cells[3].centre_y))
    for key in (Qt.Key.Key_Up, Qt.Key.Key_Up, Qt.Key.Key_Left):
        app.settle().key(key)
    assert app.scene.view.get(GramSettings).entries == (1, 1, 1, 0.9, 0.3, 0.25)


def test_dragging_u_reshapes_the_extra_part_and_leaves_the_bars(launch):
    app = opened(launch, "probe", ProbeSettings, page="representer", position=(0.5,))
    before, plot = app.figure(), app.canvas.view.curves
    app.drag(plot.pixel(0.5, 0), plot.pixel(-4, 0))
    after = app.figure()
    assert after.u == pytest.approx(-4) and after.xs[after.g.argmax()] < -3
    assert (after.loss, after.penalty) == pytest.approx((before.loss, before.penalty))
