"""The widget that paints a picture, and hands it the mouse and keys."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QWidget

from kernel_explorer.drawing.ink import Ink
from kernel_explorer.gui.painter import LayerCache, QtPainter
from kernel_explorer.gui.panes.navigation import Navigation, has_shift, pixel
from kernel_explorer.session.panes.picture import MouseButton, Picture
from kernel_explorer.views.base import View

_BUTTONS: dict[Qt.MouseButton, MouseButton] = {
    Qt.MouseButton.LeftButton: "left",
    Qt.MouseButton.RightButton: "right",
    Qt.MouseButton.MiddleButton: "middle",
}
_KEYS: dict[int, str] = {
    Qt.Key.Key_Left: "Left",
    Qt.Key.Key_Right: "Right",
    Qt.Key.Key_Up: "Up",
    Qt.Key.Key_Down: "Down",
    Qt.Key.Key_Return: "Return",
    Qt.Key.Key_Enter: "Return",
    Qt.Key.Key_Escape: "Escape",
    Qt.Key.Key_Space: "Space",
}
_CURSORS = {
    "arrow": Qt.CursorShape.ArrowCursor,
    "cross": Qt.CursorShape.CrossCursor,
    "grab": Qt.CursorShape.OpenHandCursor,
    "move": Qt.CursorShape.SizeAllCursor,
}


class PictureWidget(QWidget):
    def __init__(self, picture: Picture) -> None:
        super().__init__()
        self.picture = picture
        self._layers: LayerCache = {}
        self._density = 0.0
        Navigation(self, picture)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setMinimumSize(260, 220)
        picture.outdated.connect(self.update)
        picture.view_changed.connect(self._view_changed)
        picture.cursor_changed.connect(lambda cursor: self.setCursor(_CURSORS[cursor]))
        self._view_changed()

    @property
    def view(self) -> View | None:
        return self.picture.view

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._density != self.devicePixelRatioF():  # the window is on another screen
            self._tell_size()
        self.picture.paint(self._blank_sheet)
        if self.accessibleDescription() != self.picture.description:
            self.setAccessibleDescription(self.picture.description)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._tell_size()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() in _BUTTONS:
            self.picture.press(pixel(event.position()), _BUTTONS[event.button()], has_shift(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.picture.move(pixel(event.position()), has_shift(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() in _BUTTONS:
            self.picture.release(pixel(event.position()), _BUTTONS[event.button()], has_shift(event))

    def leaveEvent(self, event: QEvent) -> None:
        self.picture.leave()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.picture.key_down(_KEYS.get(event.key(), ""), has_shift(event), event.isAutoRepeat()):
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat():
            self.picture.key_up(_KEYS.get(event.key(), ""))

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.picture.focus(event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.picture.blur(button_held=bool(QApplication.mouseButtons()))

    def _tell_size(self) -> None:
        self._density = self.devicePixelRatioF()
        self.picture.resize(self.width(), self.height(), self._density)

    def _view_changed(self) -> None:
        self.setAccessibleName(f"{self.view.listing.title if self.view else ''} picture")
        self._layers.clear()

    @contextmanager
    def _blank_sheet(self) -> Iterator[Ink]:
        theme = self.picture.document.theme
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.paper)
            yield Ink(QtPainter(painter, layers=self._layers), theme)
