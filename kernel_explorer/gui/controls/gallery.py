"""Thumbnails of the built-in data sets."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPainter
from PySide6.QtWidgets import QGridLayout, QMenu, QSizePolicy, QToolButton, QWidget, QWidgetAction

from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Theme
from kernel_explorer.gui.controls.widgets import HoverButton, described
from kernel_explorer.gui.event_loop import follow
from kernel_explorer.gui.painter import QtPainter
from kernel_explorer.gui.style import icon, painted
from kernel_explorer.session.controls.thumbnails import draw_thumbnail, tile_title
from kernel_explorer.session.document import Document

_SIZE = QSize(52, 34)


class Gallery(QWidget):
    def __init__(
        self, document: Document, names: Sequence[str], load: Callable[[str], object], across: int = 4, spacing: int = 1
    ) -> None:
        super().__init__()
        self._document, self._load, self._across = document, load, across
        self._current = ""
        self._more: QToolButton | None = None
        self._more_names: Sequence[str] = ()
        self._opened: Gallery | None = None  # the gallery in the last tile's menu
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(spacing)
        self._tiles = {name: self._add_tile(GALLERY[name].title, GALLERY[name].description) for name in names}
        for name, tile in self._tiles.items():
            tile.setText(tile_title(name))
            tile.setObjectName(f"gallery-{name}")
            tile.clicked.connect(lambda _=False, name=name: load(name))
        follow(document.restyled, self, self._restyle)
        self._restyle()

    def add_more(self, title: str, tip: str, names: Sequence[str]) -> None:
        """A last tile, which opens these sets."""
        more = self._more = self._add_tile(title, tip)
        self._more_names = names
        more.setText(title)
        more.setObjectName("gallery-more")
        more.setMenu(menu := QMenu(self))
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu.aboutToShow.connect(lambda: self._fill_menu(menu))
        self._restyle()

    def display(self, current: str) -> None:
        self._current = current
        for name, tile in self._tiles.items():
            tile.setChecked(name == current)
        if self._more:
            self._more.setChecked(current in self._more_names)

    def _add_tile(self, title: str, tip: str) -> QToolButton:
        tile = described(HoverButton(), title, tip)
        tile.setProperty("role", "tile")
        tile.setCheckable(True)
        tile.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        tile.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        tile.setMinimumWidth(_SIZE.width())
        tile.setIconSize(_SIZE)
        self._grid.addWidget(tile, *divmod(self._grid.count(), self._across))
        return tile

    def _fill_menu(self, menu: QMenu) -> None:
        def load(name: str) -> None:
            self._load(name)
            menu.close()

        if self._opened is None:
            self._opened, action = Gallery(self._document, self._more_names, load, 3, 4), QWidgetAction(menu)
            action.setDefaultWidget(self._opened)
            menu.addAction(action)
        self._opened.display(self._current)

    def _restyle(self) -> None:
        for name, tile in self._tiles.items():
            tile.setIcon(_thumbnail(name, self._document.theme))
        if self._more:
            self._more.setIcon(_thumbnail("", self._document.theme))


@cache
def _thumbnail(name: str, theme: Theme) -> QIcon:
    """Without a name, that of the last tile."""

    def paint(painter: QPainter, rect: Rect) -> None:
        ink = Ink(QtPainter(painter), replace(theme, scale=1.0))
        ink.box(rect.adjusted(0.5, 0.5, -0.5, -0.5), theme.paper, theme.line, radius=5)
        if name:
            draw_thumbnail(ink, rect, name)
        else:
            icon("more", theme).paint(painter, 16, 7, 20, 20)

    return QIcon(painted(_SIZE.width(), _SIZE.height(), paint))
