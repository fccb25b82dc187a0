"""A place in the window: a picture or a table, with its title and its own controls."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QWidget

from kernel_explorer.engine.pipeline import MAIN
from kernel_explorer.gui.controls.widgets import IconButton, column, label, panel, row, set_shown
from kernel_explorer.gui.panes.picture import Picture
from kernel_explorer.gui.panes.strip import Strip
from kernel_explorer.scene.view_edits import show_main, toggle_side, with_view
from kernel_explorer.session.document import Document
from kernel_explorer.views.base import CONCEALED
from kernel_explorer.views.registry import TABLES, VIEWS, listings


class Pane(QWidget):
    export_requested = Signal(str)  # with the place

    def __init__(self, document: Document, place: str) -> None:
        super().__init__()
        self._document, self._place = document, place
        self.picture, self.strip = Picture(document, place), Strip(document, place)
        self.picture.setObjectName("canvas" if place == MAIN else "inspector")
        self.table: QWidget | None = None
        self._name = ""
        self._bare = False
        self._title = label(role="title")
        self._export = IconButton(
            document, "export", "Export", "Save this as a file.", lambda: self.export_requested.emit(place)
        )
        self._enlarge = IconButton(document, "expand", "Enlarge", "Give this the main place (Ctrl+M).", self._take_main)
        self._close = IconButton(document, "close", "Close", "Close this view.", self._leave)
        self._header = panel(
            row(self._title, None, self._export, self._enlarge, self._close, spacing=0, margins=(14, 4, 6, 0))
        )
        self._cover = label(CONCEALED, wrap=True)
        self._cover.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._column = column(self._header, self.picture, self._cover, self.strip, spacing=0)
        for part in (self.picture, self._cover):
            self._column.setStretchFactor(part, 1)
        self.setLayout(self._column)
        self.setObjectName("paper")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        for signal in (document.changed, document.fit_arrived, document.interaction_changed):
            signal.connect(self.sync)
        document.frame_arrived.connect(self._frame_arrived)

    def sync(self) -> None:
        document = self._document
        name = document.view_at(self._place)
        focused = name != self._name and any(part and part.hasFocus() for part in (self.picture, self.table))
        if name != self._name:
            self._name = name
            self._title.setText(listings()[name].title if name else "")
            self._swap_table(name)
        natural = self._place == MAIN and name == document.scene.natural_view
        set_shown(self._header, not natural and not self._bare)
        set_shown(self._enlarge, self._place != MAIN)
        set_shown(self._export, name != "features")
        set_shown(self.picture, name in VIEWS)
        if self.table:
            set_shown(self.table, not document.concealed)
        set_shown(self._cover, name in TABLES and document.concealed)
        set_shown(self, bool(name))
        if focused and name:  # or hiding the one for the other would hand it to the toolbar
            (self.table or self.picture).setFocus()
        self.strip.sync(self.picture.view)

    def strip_to(self, layout: QBoxLayout | None) -> None:
        """On a slide the pane is all picture: it has no title, and its controls go to `layout`. None undoes that."""
        if self._bare != (layout is not None):
            self._bare, hidden = layout is not None, self.strip.isHidden()
            (layout or self._column).addWidget(self.strip)
            self.strip.setHidden(hidden)
            self.strip.pages_shown = not self._bare
            self.sync()

    def _frame_arrived(self, place: str) -> None:
        if place == self._place:
            self.strip.sync(self.picture.view)

    def _swap_table(self, name: str) -> None:
        if self.table:
            self.table.hide()
            self.table.deleteLater()
        self.table = None
        if name in TABLES:
            from kernel_explorer.gui.tables.features import FeatureTable
            from kernel_explorer.gui.tables.points import PointTable

            self.table = (PointTable if name == "points" else FeatureTable)(self._document)
            self._column.insertWidget(1, self.table, 1)

    def _take_main(self) -> None:
        self._document.change_view(lambda scene: show_main(scene, self._name))

    def _leave(self) -> None:
        self._document.change_view(
            lambda scene: toggle_side(scene, self._name) if self._place == MAIN else with_view(scene, side="")
        )
