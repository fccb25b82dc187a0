"""Drives a real window with real mouse and key events."""

import time

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QImage, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from kernel_explorer.drawing.theme import LIGHT
from kernel_explorer.gui.app import application
from kernel_explorer.gui.window import Window
from kernel_explorer.scene.choices import opening_scene

LEFT, RIGHT, MIDDLE = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.MouseButton.MiddleButton
NO_BUTTON, NO_KEY = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier


def pixels_of(image):
    """A QImage as an array of RGB rows."""
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def when_shown(kind, act):
    """Call `act(dialog)` once a modal dialog of this kind is up."""

    def look():
        dialog = QApplication.activeModalWidget()
        act(dialog) if isinstance(dialog, kind) else QTimer.singleShot(5, look)

    QTimer.singleShot(0, look)


class Driver:
    def __init__(self, scene=None, theme=LIGHT, settle=True):
        application()
        self.window = Window(scene or opening_scene(), theme)
        self.document, self.canvas = self.window.document, self.window.canvas
        self.errors, self.messages = [], []
        self.document.failed.connect(self.errors.append)
        self.document.announced.connect(lambda text, _: self.messages.append(text))
        self.window.resize(1280, 720)
        self.window.show()
        self.window.activateWindow()
        if settle:
            self.settle()

    @property
    def scene(self):
        return self.document.scene

    @property
    def fit(self):
        return self.settle().document.fitted.fit

    def figure(self, place="main"):
        return self.settle().document.frames[place].figure

    def wait(self, condition, seconds=60):
        deadline = time.perf_counter() + seconds
        while True:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if condition():
                return
            assert time.perf_counter() < deadline, "the window never got there"
            time.sleep(0.002)

    def settle(self):
        """Wait until the workers are idle and their last frames have arrived and been painted."""
        for _ in range(3):
            self.wait(lambda: self.document.settled)
        for widget in (self.canvas, self.window.side.picture):
            if widget.picture._cadence._waiting or widget.picture._cadence._unpainted:  # it has put off its painting
                widget.update()
        QApplication.sendPostedEvents(None, QEvent.Type.UpdateRequest)
        return self

    def find(self, name):
        """The widget with this object name, preferring one that is on show."""
        found = self.window.findChildren(QWidget, name)
        assert found, name
        return max(found, key=lambda widget: widget.isVisible())

    def shows(self, name):
        """Whether a widget with this object name is on show. A control that does not apply may have no widget."""
        return any(widget.isVisible() for widget in self.window.findChildren(QWidget, name))

    def trigger(self, name):
        self.window.menus.actions[name].trigger()

    def push(self, widget):
        widget = self.find(widget) if isinstance(widget, str) else widget
        assert widget.isVisible()
        QTest.mouseClick(widget, LEFT, pos=QPoint(min(8, widget.width() // 2), widget.height() // 2))

    def type_into(self, widget, text):
        widget = self.find(widget) if isinstance(widget, str) else widget
        widget.setFocus()
        widget.selectAll()
        widget.insert(text)
        QTest.keyClick(widget, Qt.Key.Key_Return)

    def pick(self, menu, text):
        menu = self.find(menu) if isinstance(menu, str) else menu
        index = menu.findText(text, Qt.MatchFlag.MatchStartsWith | Qt.MatchFlag.MatchCaseSensitive)
        assert index >= 0 and menu.model().item(index).isEnabled(), text
        menu.setCurrentIndex(index)
        menu.activated.emit(index)

    def reactivate(self):
        """On a slow machine a progress dialog comes and goes. Offscreen, nothing then hands the keys back."""
        if QApplication.activeWindow() is None and self.window.isVisible():
            self.window.activateWindow()
            QApplication.processEvents()

    def key(self, key, modifier=NO_KEY, widget=None):
        self.reactivate()
        QTest.keyClick(widget or self.canvas, key, modifier)

    def pixel(self, x, y):
        """Where the canvas shows this position."""
        QApplication.processEvents()
        return self.canvas.view.plot(self.scene).pixels(np.array([x, y], float))

    def mouse(self, kind, pixel, button=NO_BUTTON, held=NO_BUTTON, modifier=NO_KEY, widget=None):
        widget, at = widget or self.canvas, QPointF(float(pixel[0]), float(pixel[1]))
        QApplication.sendEvent(widget, QMouseEvent(kind, at, widget.mapToGlobal(at), button, held, modifier))

    def press(self, pixel, button=LEFT, **options):
        self.mouse(QEvent.Type.MouseButtonPress, pixel, button, button, **options)

    def move(self, pixel, held=NO_BUTTON, **options):
        self.mouse(QEvent.Type.MouseMove, pixel, NO_BUTTON, held, **options)

    def release(self, pixel, button=LEFT, **options):
        self.mouse(QEvent.Type.MouseButtonRelease, pixel, button, **options)

    def click(self, pixel, button=LEFT, **options):
        self.press(pixel, button, **options)
        self.release(pixel, button, **options)

    def drag(self, start, end, button=LEFT, steps=6, **options):
        self.press(start, button, **options)
        for pixel in np.linspace(start, end, steps + 1)[1:]:
            self.move(pixel, button, **options)
            QApplication.processEvents()
        self.release(end, button, **options)

    def wheel(self, pixel, notches, widget=None):
        widget, at = widget or self.canvas, QPointF(float(pixel[0]), float(pixel[1]))
        turn, phase = QPoint(0, 120 * notches), Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(at, widget.mapToGlobal(at), QPoint(), turn, NO_BUTTON, NO_KEY, phase, False)
        QApplication.sendEvent(widget, event)

    def picture(self, widget=None):
        return pixels_of((widget or self.canvas).grab().toImage())

    def close(self):
        self.window.shut_down()
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
