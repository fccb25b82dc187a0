"""Thumbnails of the built-in data sets."""

from dataclasses import replace
from functools import cache

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QShowEvent
from PySide6.QtWidgets import QGridLayout, QMenu, QSizePolicy, QToolButton, QWidget, QWidgetAction

from kernel_explorer.analysis.box import Box
from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.drawing.graphs import draw_graph
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.plot import Plot
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Theme, colour, rgb
from kernel_explorer.gui.controls.widgets import described
from kernel_explorer.gui.event_loop import follow
from kernel_explorer.gui.painter import QtPainter
from kernel_explorer.gui.style import icon, painted
from kernel_explorer.scene.choices import default_model, keep_features, load_gallery
from kernel_explorer.scene.scene import Scene
from kernel_explorer.session.document import Document

FIRST = ("blobs", "moons", "circles", "xor", "spirals", "checkerboard", "wave")
_PICTURED = {"iris": ["3", "4"], "penguins": ["1", "3"]}  # the two features that a click starts with
_SIZE = QSize(52, 34)


class Gallery(QWidget):
    """The first sets, and a tile that opens the rest."""

    def __init__(self, document: Document, names: tuple[str, ...] = FIRST, more: bool = True) -> None:
        super().__init__()
        self._document = document
        self._tiles = {name: self._tile(GALLERY[name].title, GALLERY[name].description) for name in names}
        for name, tile in self._tiles.items():
            tile.setObjectName(f"gallery-{name}")
            tile.setCheckable(True)
            tile.clicked.connect(lambda _=False, name=name: self._load(name))
        self.more = self._tile("More", "Real data, regression, text and graphs.") if more else None
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(1 if more else 4)
        for i, tile in enumerate([*self._tiles.values(), *filter(None, [self.more])]):
            grid.addWidget(tile, *divmod(i, 4 if more else 3))
        if self.more:
            self.more.setMenu(QMenu(self))
            self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            self.more.setCheckable(True)
            self.more.menu().aboutToShow.connect(self._fill_menu)
            self.more.menu().aboutToHide.connect(self._menu_closed)
        follow(document.restyled, self, self._restyle)
        self._restyle()

    def sync(self) -> None:
        source = self._document.scene.source
        for name, tile in self._tiles.items():
            tile.setChecked(source is not None and source.name == name)
        if self.more:
            self.more.setChecked(source is not None and source.name not in FIRST and GALLERY[source.name].shown)

    def showEvent(self, event: QShowEvent) -> None:
        self.sync()

    def _tile(self, title: str, tip: str) -> QToolButton:
        tile = described(QToolButton(), title, tip)
        tile.setText(title.replace("Checkerboard", "Checkers"))
        tile.setProperty("role", "tile")
        tile.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        tile.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        tile.setMinimumWidth(_SIZE.width())
        tile.setIconSize(_SIZE)
        return tile

    def _load(self, name: str) -> None:
        self._document.apply(lambda scene: load_gallery(scene, name, _PICTURED.get(name)))
        self.sync()
        if isinstance(menu := self.parentWidget(), QMenu):
            menu.close()

    def _fill_menu(self) -> None:
        assert self.more
        menu = self.more.menu()
        if menu.isEmpty():
            rest = tuple(name for name, recipe in GALLERY.items() if recipe.shown and name not in FIRST)
            action = QWidgetAction(menu)
            action.setDefaultWidget(Gallery(self._document, rest, more=False))
            menu.addAction(action)

    def _menu_closed(self) -> None:
        """The mouse left the tile while the menu had it, so Qt would go on drawing it as hovered."""
        assert self.more
        self.more.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)

    def _restyle(self) -> None:
        for name, tile in self._tiles.items():
            tile.setIcon(_thumbnail(name, self._document.theme))
        if self.more:
            self.more.setIcon(_thumbnail("", self._document.theme))


@cache
def _thumbnail(name: str, theme: Theme) -> QIcon:
    def paint(painter: QPainter, rect: Rect) -> None:
        ink = Ink(QtPainter(painter), replace(theme, scale=1.0))
        ink.box(rect.adjusted(0.5, 0.5, -0.5, -0.5), theme.paper, theme.line, radius=5)
        if not name:
            icon("more", theme).paint(painter, 16, 7, 20, 20)
            return
        data, inner = GALLERY[name].make(), rect.adjusted(4, 3, -4, -3)
        data = keep_features(data, _PICTURED[name]) if name in _PICTURED else data
        if data.kind == "graph":
            draw_graph(ink, rect.adjusted(-4, -4, 4, 4), data.items[0])
        elif data.kind == "text":
            for i in (0, 1):
                ink.text(5, 11 + 12 * i, data.items[np.argmax(data.targets == i)], theme.classes[i], 8, room=44)
        elif data.kind == "matrix":
            gram = data.items[:, 1:]
            shades = np.linspace(rgb(theme.paper), rgb(theme.classes[0]), 255)
            ink.image(inner, (254 * (gram - gram.min()) / np.ptp(gram)).astype(np.uint8), shades, smooth=False)
        else:
            positions = Scene(data, model=default_model(data)).positions
            every = max(1, len(data) // 200)
            pixels = Plot(inner, Box.around(positions, 0.03)).pixels(positions)[::every]
            for (x, y), target in zip(pixels.tolist(), data.targets[::every].tolist(), strict=True):
                ink.circle(x, y, 1.05, colour(theme.classes[target if data.classes else 0], 0.9))

    return QIcon(painted(_SIZE.width(), _SIZE.height(), paint))
