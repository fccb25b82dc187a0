"""Wheels, trackpads and touch screens, read as panning, zooming and the left mouse button."""

import math
import time
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QEventPoint, QInputDevice, QMouseEvent, QNativeGestureEvent, QTouchEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

Move = Callable[[QPointF, QPointF, float], None]  # the place, its shift in pixels, and the factor for the limits

_NOTCH = 120  # in eighths of a degree. The finest wheels turn by an eighth of that.
_ZOOM = 0.85  # for each notch
_PAUSE = 0.15  # seconds without a step that no wheel has, after which a swipe has ended
_SLOP = 8  # pixels that a resting finger may wander


class Navigation(QObject):
    def __init__(self, widget: QWidget, move: Move, take_back: Callable[[], None]) -> None:
        super().__init__(widget)
        self._widget, self._move, self._take_back = widget, move, take_back
        self._swiped = -math.inf
        self._finger: QPointF | None = None  # a lone finger, until it is known to tap or to drag
        self._dragging = False
        self._pair: tuple[QPointF, float] | None = None  # two fingers' middle and distance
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
            self._move(event.position(), QPointF(), _ZOOM ** (turn.y() / _NOTCH))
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
        """A finger presses only once it moves or lifts, and a second finger takes back what the first did."""
        points, cancelled = event.points(), event.type() == QEvent.Type.TouchCancel
        down = [each.position() for each in points if each.state() != QEventPoint.State.Released]
        at = points[0].position() if points else QPointF(self._finger or QPointF())
        if event.type() == QEvent.Type.TouchBegin:
            self._finger, self._dragging, self._pair = at, False, None
        if self._finger is not None:
            alone = len(points) == 1 and not cancelled
            if alone and not self._dragging and (not down or (at - self._finger).manhattanLength() > _SLOP):
                self._dragging = True
                self._send(QEvent.Type.MouseButtonPress, self._finger)
            if self._dragging:
                self._finger = at if down else self._finger
                self._send(QEvent.Type.MouseMove if alone and down else QEvent.Type.MouseButtonRelease, self._finger)
                if not alone:
                    self._take_back()
            if not (alone and down):
                self._finger = None
        before, self._pair = self._pair, None
        if len(down) == 2 and not cancelled:
            apart = down[1] - down[0]
            self._pair = middle, distance = (down[0] + down[1]) / 2, max(1.0, math.hypot(apart.x(), apart.y()))
            if before:
                self._move(before[0], middle - before[0], before[1] / distance)

    def _send(self, kind: QEvent.Type, at: QPointF) -> None:
        left, none = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
        button = none if kind == QEvent.Type.MouseMove else left
        held = none if kind == QEvent.Type.MouseButtonRelease else left
        event = QMouseEvent(kind, at, self._widget.mapToGlobal(at), button, held, QApplication.keyboardModifiers())
        QApplication.sendEvent(self._widget, event)
