"""The widgets of a pane: its heading, its picture or table, and its controls."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from kernel_explorer.engine.pipeline import MAIN
from kernel_explorer.gui.controls.declared import PanelWidget
from kernel_explorer.gui.controls.widgets import column, label, set_shown
from kernel_explorer.gui.panes.picture import PictureWidget
from kernel_explorer.gui.panes.strip import Strip
from kernel_explorer.session.document import Document
from kernel_explorer.session.panes.pane import Pane
from kernel_explorer.views.base import CONCEALED
from kernel_explorer.views.registry import TABLES, VIEWS

_BELOW_MESSAGE = 46  # pixels from the middle of an empty picture


class PaneWidget(QWidget):
    def __init__(self, document: Document, pane: Pane) -> None:
        super().__init__()
        self._document, self.pane = document, pane
        self.picture, self.strip = PictureWidget(pane.picture), Strip(document, pane)
        self.picture.setObjectName("canvas" if pane.place == MAIN else "inspector")
        self.table: QWidget | None = None
        self._name = ""
        self._heading = PanelWidget(document, pane.heading)
        self._heading.setObjectName("pane-heading")
        self._heading.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._offer = PanelWidget(document, pane.example_offer)
        self._offer.setParent(self)
        self._cover = label(CONCEALED, wrap=True)
        self._cover.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._column = column(self._heading, self.picture, self._cover, self.strip, spacing=0)
        for part in (self.picture, self._cover):
            self._column.setStretchFactor(part, 1)
        self.setLayout(self._column)
        self.setObjectName("paper")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        pane.changed.connect(self.sync)
        pane.controls_changed.connect(self._sync_offer)

    def sync(self) -> None:
        name, concealed = self.pane.name, self._document.concealed
        focused = name != self._name and any(part and part.hasFocus() for part in (self.picture, self.table))
        if name != self._name:
            self._name = name
            self._swap_table(name)
        self._heading.sync()
        set_shown(self._heading, not self._heading.empty)
        set_shown(self.picture, name in VIEWS)
        if self.table:
            set_shown(self.table, not concealed)
        set_shown(self._cover, name in TABLES and concealed)
        set_shown(self, bool(name))
        if focused and name:  # or hiding the one for the other would hand it to the toolbar
            (self.table or self.picture).setFocus()
        self.strip.sync()
        self._sync_offer()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._sync_offer()

    def strip_to(self, layout: QBoxLayout | None) -> None:
        """On a slide the pane is all picture, and its controls go to `layout`. None undoes that."""
        if self.pane.bare != (layout is not None):
            hidden = self.strip.isHidden()
            (layout or self._column).addWidget(self.strip)
            self.strip.setHidden(hidden)
            self.pane.set_bare(layout is not None)

    def _sync_offer(self) -> None:
        """It floats below the message, which is in the middle of the picture."""
        self._offer.sync()
        set_shown(self._offer, not self._offer.empty)
        if not self._offer.empty:
            self._column.activate()
            middle, size = (self.table or self.picture).geometry().center(), self._offer.sizeHint()
            self._offer.resize(size)
            self._offer.move(middle.x() - size.width() // 2, middle.y() + self._document.theme.px(_BELOW_MESSAGE))
            self._offer.raise_()

    def _swap_table(self, name: str) -> None:
        if self.table:
            self.table.hide()
            self.table.deleteLater()
        self.table = None
        if name in TABLES:
            from kernel_explorer.gui.tables.features import FeatureInspector
            from kernel_explorer.gui.tables.points import PointInspector

            self.table = (PointInspector if name == "points" else FeatureInspector)(self._document)
            self._column.insertWidget(1, self.table, 1)
