"""The table of the points."""

from typing import Any

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.gui.controls.widgets import column, label, row
from kernel_explorer.gui.event_loop import follow
from kernel_explorer.gui.painter import QtPainter
from kernel_explorer.gui.tables.base import Columns, Index, TableInspector, show_cells
from kernel_explorer.session.document import Document
from kernel_explorer.session.panes.point_table import PointTable


class _Editable(Columns):
    points: PointTable

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.column() in self.cells.editable
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if editable else Qt.ItemFlag.NoItemFlags)

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        return self.points.edit(index.row(), index.column(), str(value))


class _PictureDelegate(QStyledItemDelegate):
    """It adds a point's picture to the left of its number."""

    def __init__(self, document: Document, model: Columns) -> None:
        super().__init__(model)
        self._document, self._model = document, model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if self._model.cells.pictured:
            left, top, height = option.rect.left(), option.rect.top(), option.rect.height()
            painter.save()
            ink = Ink(QtPainter(painter), self._document.theme)
            self._model.cells.draw_picture(index.row(), ink, Rect(left + 3, top + 2, height - 4, height - 4))
            painter.restore()


class PointInspector(TableInspector):
    def __init__(self, document: Document) -> None:
        super().__init__(
            document, _Editable, "Points", "Click a heading to sort. Double-click a value, label or weight to edit it."
        )
        assert isinstance(self.model, _Editable)
        self.points = self.model.points = PointTable(document)
        self._syncing = False
        self._selected: frozenset[int] | None = None
        header = self.view.horizontalHeader()
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.sortIndicatorChanged.connect(self.refresh)
        self.view.setItemDelegateForColumn(0, _PictureDelegate(document, self.model))
        self.view.setMouseTracking(True)
        self.view.entered.connect(lambda index: self.points.hover(index.row()))
        self.view.selectionModel().selectionChanged.connect(self._rows_selected)
        follow(document.interaction_changed, self, self._show_selection)
        self._headline = label(role="headline", wrap=True)
        self.setLayout(column(row(self._headline, margins=(14, 4, 14, 0)), self.view, margins=(0, 4, 0, 0)))
        self.refresh()

    def refresh(self) -> None:
        if self.view.state() == self.view.State.EditingState:  # rows must not move under an open editor
            self._schedule()
            return
        self._headline.setText(self.points.headline)
        header = self.view.horizontalHeader()
        ascending = header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder
        self._syncing = True
        show_cells(self.view, self.model, self.points.refresh(header.sortIndicatorSection(), ascending))
        self._syncing, self._selected = False, None
        self._show_selection(scroll=False)

    def leaveEvent(self, event: QEvent) -> None:
        self.points.hover(None)

    def _rows_selected(self) -> None:
        if not self._syncing:
            spans = [(span.top(), span.bottom() + 1) for span in self.view.selectionModel().selection()]  # type: ignore[attr-defined]
            self._selected = self.points.ids_in(spans)
            self.document.set_interaction(selection=self._selected)

    def _show_selection(self, scroll: bool = True) -> None:
        if self._selected == self.document.selection:
            return
        self._selected, spans = self.document.selection, self.points.selected_spans()
        selection, last = QItemSelection(), self.model.columnCount() - 1
        for start, stop in spans:
            selection.select(self.model.index(start, 0), self.model.index(stop - 1, last))
        self._syncing = True
        self.view.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._syncing = False
        if spans and scroll:
            self.view.scrollTo(self.model.index(spans[0][0], 0))
