"""A layer of a picture, kept as an image for as long as only the other layers change."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from kernel_explorer.gui.layers.ink import Ink


class KeptLayer:
    def __init__(self) -> None:
        self._image = QImage()
        self._key: object = None

    def draw(self, ink: Ink, rect: QRectF, key: object, paint: Callable[[Ink], None]) -> None:
        """On screen, `paint` is called only for a new key, so the key must cover everything that it reads."""
        if ink.exact:
            paint(ink)
            return
        density = ink.painter.device().devicePixelRatioF()
        key = key, rect.getRect(), density, ink.theme
        if key != self._key:
            self._key, size = None, (rect.size() * density).toSize()
            if self._image.size() != size:
                self._image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
            self._image.setDevicePixelRatio(density)
            self._image.fill(Qt.GlobalColor.transparent)
            with QPainter(self._image) as painter:
                painter.translate(-rect.topLeft())
                paint(Ink(painter, ink.theme))
            self._key = key
        ink.painter.drawImage(rect.topLeft(), self._image)
