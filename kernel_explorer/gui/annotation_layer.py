"""A clear sheet over the window, which shows a presenter's ink and spotlight and hands them the mouse."""

from PySide6.QtCore import QEvent, QObject, QPoint, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.gui.painter import QtPainter
from kernel_explorer.gui.panes.navigation import pixel
from kernel_explorer.gui.panes.picture import PictureWidget
from kernel_explorer.session.annotations import InkSurface
from kernel_explorer.session.session import Session

_PRESSES = (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)


class AnnotationLayer(QWidget):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._document = window, session.document
        self._annotations = session.stage.annotations
        self._parts: dict[QWidget, str] = {}
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        self._annotations.changed.connect(self._renew)
        self._annotations.outdated.connect(lambda rect: self.update(QRectF(*rect).toAlignedRect()))
        self._document.changed.connect(self._renew)  # ink moves with a plot, and may reach beyond it

    def cover(self, part: QWidget, name: str) -> None:
        """Let the pen and the spotlight work on this part of the window."""
        self._parts[part] = name
        part.setMouseTracking(True)
        part.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A picture sees every event, and knows which are the pen's. Words must not be selected by a stroke."""
        annotations, kind = self._annotations, event.type()
        if annotations.tool == "hand" or not isinstance(watched, QWidget):
            return False
        if kind == QEvent.Type.Leave:
            annotations.move(None)
        elif kind == QEvent.Type.Resize:
            self._renew()
        if not isinstance(event, QMouseEvent):
            return False
        at, left = pixel(watched.mapTo(self._window, event.position())), event.button() == Qt.MouseButton.LeftButton
        picture = watched.picture if isinstance(watched, PictureWidget) else None
        if kind == QEvent.Type.MouseMove:
            annotations.move(at)
        elif left and kind in _PRESSES and (picture is None or picture.leaves_to_presenter(pixel(event.position()))):
            annotations.press(self._surface(watched), at)
        elif left and kind == QEvent.Type.MouseButtonRelease:
            annotations.release()
        return picture is None

    def paintEvent(self, event: QPaintEvent) -> None:
        surfaces = [self._surface(part) for part in self._parts if part.isVisible()]
        with QPainter(self) as painter:
            ink = Ink(QtPainter(painter), self._document.theme)
            self._annotations.draw(ink, Rect(0, 0, self.width(), self.height()), surfaces)

    def _surface(self, part: QWidget) -> InkSurface:
        corner = part.mapTo(self._window, QPoint())
        rect = Rect(corner.x(), corner.y(), part.width(), part.height())
        return part.picture.surface(rect) if isinstance(part, PictureWidget) else InkSurface(self._parts[part], rect)

    def _renew(self) -> None:
        annotations = self._annotations
        self.setVisible(annotations.tool != "hand" or bool(annotations.strokes))
        if self.isVisible():
            self.setGeometry(self._window.rect())
            self.update()
