"""Wheels, trackpads and touch screens, as Qt reports them."""

import math
import time

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import (
    QEventPoint,
    QInputDevice,
    QInputEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QTouchEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from kernel_explorer.arrays import Array
from kernel_explorer.session.panes.picture import ZOOM_PER_NOTCH, Picture
from kernel_explorer.session.panes.touch import Touch

_NOTCH = 120  # in eighths of a degree. The finest wheels turn by an eighth of that.
_PAUSE = 0.15  # seconds without a step that no wheel has, after which a swipe has ended


def pixel(point: QPointF) -> Array:
    return np.array([point.x(), point.y()])


def has_shift(event: QInputEvent) -> bool:
    return bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)


class Navigation(QObject):
    def __init__(self, widget: QWidget, picture: Picture) -> None:
        super().__init__(widget)
        self._picture, self._fingers = picture, Touch(picture)
        self._swiped = -math.inf
        widget.setAttribute(Qt.WidgetAttribute.WA_AcceptTouchEvents)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QWheelEvent):
            self._scroll(event)
        elif isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self._move(event.position(), QPointF(), 1 / max(0.1, 1 + event.value()))
            elif event.gestureType() == Qt.NativeGestureType.PanNativeGesture:
                self._move(event.position(), event.delta(), 1)
        elif isinstance(event, QTouchEvent | QMouseEvent) and event.deviceType() == QInputDevice.DeviceType.TouchScreen:
            if isinstance(event, QTouchEvent):  # the mouse events that Windows adds would count twice
                self._touch(event)
        else:
            return False
        event.accept()
        return True

    def _scroll(self, event: QWheelEvent) -> None:
        """Windows reports a pinch as scrolling with Ctrl held."""
        turn = event.angleDelta()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier or not self._is_swipe(event):
            self._move(event.position(), QPointF(), ZOOM_PER_NOTCH ** (turn.y() / _NOTCH))
        else:
            pixels = QPointF(event.pixelDelta())
            self._move(event.position(), QPointF(turn) / 2 if pixels.isNull() else pixels, 1)

    def _is_swipe(self, event: QWheelEvent) -> bool:
        """macOS and Wayland give a swipe phases. Elsewhere it goes sideways, or in steps that no wheel has."""
        turn, now = event.angleDelta(), time.perf_counter()
        on_pad = event.deviceType() == QInputDevice.DeviceType.TouchPad and not event.pixelDelta().isNull()
        if event.phase() != Qt.ScrollPhase.NoScrollPhase or on_pad:
            return True
        if turn.y() % (_NOTCH // 8):
            self._swiped = now
        return now - self._swiped < _PAUSE or bool(turn.x())

    def _touch(self, event: QTouchEvent) -> None:
        points = event.points()
        down = [pixel(each.position()) for each in points if each.state() != QEventPoint.State.Released]
        if event.type() == QEvent.Type.TouchBegin and points:
            self._fingers.begin(pixel(points[0].position()))
        self._fingers.update(down, len(points) - len(down), event.type() == QEvent.Type.TouchCancel, has_shift(event))

    def _move(self, at: QPointF, shift: QPointF, factor: float) -> None:
        self._picture.navigate(pixel(at), pixel(shift), factor)
