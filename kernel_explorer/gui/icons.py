"""The shipped line icons, in the theme's colours."""

from collections.abc import Callable
from functools import cache

from PySide6.QtCore import QByteArray, QRectF, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from kernel_explorer.gui.theme import Theme
from kernel_explorer.locations import resource


@cache
def icon(name: str, theme: Theme) -> QIcon:
    source = resource("icons", f"{name}.svg").read_text(encoding="utf-8")
    made = QIcon()
    for tint, mode, state in (
        (theme.muted, QIcon.Mode.Normal, QIcon.State.Off),
        (theme.accent, QIcon.Mode.Normal, QIcon.State.On),
        (theme.line, QIcon.Mode.Disabled, QIcon.State.Off),
    ):
        renderer = QSvgRenderer(QByteArray(source.replace("currentColor", tint).encode()))
        made.addPixmap(painted(20, 20, renderer.render), mode, state)
    return made


def app_icon() -> QIcon:
    return QIcon(str(resource("icons", "app.svg")))


def painted(width: int, height: int, paint: Callable[[QPainter, QRectF], None]) -> QPixmap:
    """A transparent pixmap of this logical size, sharp on 2× screens."""
    pixmap = QPixmap(2 * width, 2 * height)
    pixmap.setDevicePixelRatio(2)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint(painter, QRectF(0, 0, width, height))
    return pixmap
