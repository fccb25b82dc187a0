"""The scrolling column that holds the sidebar's controls."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea

from kernel_explorer.gui.controls.declared import PanelWidget
from kernel_explorer.gui.controls.widgets import column, panel
from kernel_explorer.session.controls.sidebar import Sidebar
from kernel_explorer.session.document import Document

_WIDTH, _PRESENTED_WIDTH = 280, 240  # before scaling


class SidebarWidget(QScrollArea):
    def __init__(self, document: Document, sidebar: Sidebar) -> None:
        super().__init__()
        self._document = document
        self.controls = PanelWidget.following(document, sidebar)
        self.setObjectName("sidebar")
        self.setWidget(panel(column(self.controls, None, spacing=0, margins=(12, 8, 12, 8)), "panel"))
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        document.restyled.connect(self._restyle)
        self._restyle()

    def _restyle(self) -> None:
        theme = self._document.theme
        self.setFixedWidth(theme.px(_WIDTH if theme.scale == 1 else _PRESENTED_WIDTH))
