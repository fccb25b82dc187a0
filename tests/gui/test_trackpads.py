"""Wheels, trackpads and touch screens, by the events that each system sends."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from kernel_explorer.scene.choices import load_gallery, opening_scene
from kernel_explorer.scene.view_edits import show_main
from tests.driver import NO_BUTTON, NO_KEY

PHASE, AT = Qt.ScrollPhase, np.array([300.0, 200.0])


def scroll(app, angle, pixels=(0, 0), phase=PHASE.NoScrollPhase, keys=NO_KEY):
    at = QPointF(*AT)
    event = QWheelEvent(at, at, QPoint(*pixels), QPoint(*angle), NO_BUTTON, keys, phase, False)
    QApplication.sendEvent(app.canvas, event)


def pinch(app, value):
    at, device = QPointF(*AT), QPointingDevice.primaryPointingDevice()
    event = QNativeGestureEvent(Qt.NativeGestureType.ZoomNativeGesture, device, 2, at, at, at, value, QPointF())
    QApplication.sendEvent(app.canvas, event)


def motion(app, act):
    """Where what was under the pointer has gone, and how much larger things look."""
    before, width = app.canvas.view.plot_at(AT, app.scene).data(AT), app.scene.view.limits.width
    act()
    plot = app.settle().canvas.view.plot_at(AT, app.scene)
    assert not app.document.history.can_undo
    return [*(plot.pixels(before) - AT), width / app.scene.view.limits.width]


@pytest.mark.parametrize(
    "scene", [opening_scene(), load_gallery(opening_scene(), "wave"), show_main(opening_scene(), "compare")]
)
def test_a_pinch_zooms_about_the_pointer_and_two_fingers_pan(launch, scene):
    app = launch(scene)

    def swipe():
        scroll(app, (0, 0), phase=PHASE.ScrollBegin)
        scroll(app, (0, 120), (0, 60), PHASE.ScrollUpdate)
        scroll(app, (-40, -20), (-20, -10), PHASE.ScrollMomentum)
        scroll(app, (0, 0), phase=PHASE.ScrollEnd)

    assert motion(app, swipe) == pytest.approx([-20, 50, 1])
    assert motion(app, lambda: [pinch(app, 0.1) for _ in range(3)]) == pytest.approx([0, 0, 1.1**3], abs=1e-6)


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([{"angle": (0, 120), "pixels": (0, 20)}], [0, 0, 1 / 0.85]),  # a Mac's wheel also tells pixels
        ([{"angle": (0, 15)}] * 8, [0, 0, 1 / 0.85]),  # a fine wheel
        ([{"angle": (0, 8)}, {"angle": (0, 32)}, {"angle": (14, 0)}], [7, 20, 1]),  # a swipe on Windows
        ([{"angle": (0, -40), "keys": Qt.KeyboardModifier.ControlModifier}] * 3, [0, 0, 0.85]),  # and a pinch
    ],
)
def test_wheels_and_trackpads_without_phases_are_told_apart(launch, events, expected):
    app = launch()
    assert motion(app, lambda: [scroll(app, **each) for each in events]) == pytest.approx(expected, abs=1e-6)


def test_back_and_forward_buttons_do_nothing(launch):
    app = launch()
    scene = app.scene
    for button in (Qt.MouseButton.BackButton, Qt.MouseButton.ForwardButton, Qt.MouseButton.ExtraButton4):
        app.drag(AT, AT + 40, button)
        app.click(app.pixel(*scene.positions[0]), button)
    assert app.scene is scene and not app.document.gesturing


def test_on_a_touch_screen_one_finger_is_the_mouse_and_two_add_no_point(launch):
    app, screen = launch(), QTest.createTouchDevice()
    count = len(app.scene.data)

    def touch(**fingers):
        sequence = QTest.touchEvent(app.canvas, screen, False)
        for name, place in fingers.items():
            kind, _, number = name.partition("_")
            getattr(sequence, kind)(int(number), QPoint(*map(round, place)), app.canvas)
        sequence.commit()

    def spread():
        across = np.array([40, 0])
        touch(press_0=AT - across - 12)
        touch(move_0=AT - across)  # it slips as it lands
        touch(move_0=AT - across, press_1=AT + across)
        touch(move_0=AT - 2 * across + 30, move_1=AT + 2 * across + 30)
        touch(move_0=AT - 2 * across + 30, release_1=AT + 2 * across + 30)
        touch(release_0=AT)

    assert motion(app, spread) == pytest.approx([30, 30, 2])
    app.trigger("fit")
    start = np.array([120, 80])
    touch(press_0=start)
    touch(release_0=start)
    assert len(app.settle().scene.data) == count + 1
    touch(press_0=start)
    touch(move_0=start + 50)
    touch(release_0=start + 50)
    assert len(app.scene.data) == count + 1 and not app.document.gesturing
    assert app.pixel(*app.scene.positions[-1]) == pytest.approx(start + 50, abs=1.5)
