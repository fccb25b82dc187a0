"""A theme as Qt's style sheet and palette, and the line icons in its colours."""

from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from string import Template

from PySide6.QtCore import QByteArray, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer

from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Theme
from kernel_explorer.locations import resource


def style_sheet(theme: Theme) -> str:
    named = {"tiny": 10, "small": 11, "text": 13, "headline": 14, "large": 15}
    sizes = {name: theme.type_px(size) for name, size in named.items()}
    sizes["slide"] = theme.px(19)
    template = Template(resource("style.qss").read_text(encoding="utf-8"))
    return template.substitute(asdict(theme), icons=resource("icons").as_posix(), **sizes)


def palette(theme: Theme) -> QPalette:
    made, role = QPalette(QColor(theme.panel), QColor(theme.panel)), QPalette.ColorRole
    for name, roles in (
        (theme.ink, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.paper, (role.Base, role.ToolTipBase, role.HighlightedText)),
        (theme.accent, (role.Highlight, role.Link, role.Accent)),
        (theme.muted, (role.PlaceholderText,)),
    ):
        for each in roles:
            made.setColor(each, QColor(name))
    return made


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
        made.addPixmap(painted(20, 20, lambda qt, rect: renderer.render(qt, QRectF(*rect))), mode, state)  # noqa: B023
    return made


def app_icon() -> QIcon:
    return QIcon(str(resource("icons", "app.svg")))


def painted(width: int, height: int, paint: Callable[[QPainter, Rect], None]) -> QPixmap:
    """A transparent pixmap of this logical size, sharp on 2× screens."""
    pixmap = QPixmap(2 * width, 2 * height)
    pixmap.setDevicePixelRatio(2)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint(painter, Rect(0, 0, width, height))
    return pixmap
