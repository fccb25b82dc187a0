"""What the table inspectors share."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, QTimer
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from kernel_explorer.basics import Array, number
from kernel_explorer.gui.controls.widgets import described
from kernel_explorer.gui.document import Document

Index = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()
_REFRESH_MS = 120  # during a drag, so that the table takes few of the canvas's frames


class Columns(QAbstractTableModel):
    """Named columns of numbers or text, shown in the order of `rows`."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.names: list[str] = []
        self.columns: list[Array] = []
        self.rows: Array = np.zeros(0, int)

    def fill(self, names: list[str], columns: list[Array], rows: Array) -> None:
        reshaped = names != self.names or len(rows) != len(self.rows)
        if reshaped:
            self.beginResetModel()
        self.names, self.columns, self.rows = names, columns, rows
        if reshaped:
            self.endResetModel()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.names)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        return (
            self.names[section]
            if role == Qt.ItemDataRole.DisplayRole and across and section < len(self.names)
            else None
        )

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole, Qt.ItemDataRole.TextAlignmentRole):
            return None
        value = self.columns[index.column()][self.rows[index.row()]]
        if role == Qt.ItemDataRole.TextAlignmentRole:
            side = Qt.AlignmentFlag.AlignRight if isinstance(value, np.number) else Qt.AlignmentFlag.AlignLeft
            return side | Qt.AlignmentFlag.AlignVCenter
        if not isinstance(value, np.floating):
            return str(value)
        return (
            ""
            if np.isnan(value)
            else repr(float(value))
            if role == Qt.ItemDataRole.EditRole
            else number(float(value), 4)
        )


class TableInspector(QWidget):
    def __init__(self, document: Document, model: type[Columns], name: str, tip: str) -> None:
        super().__init__()
        self.document = document
        self.model = model(self)
        self.view = table_view(self.model, name, tip)
        self._timer = QTimer(self, singleShot=True, interval=_REFRESH_MS)
        self._timer.timeout.connect(self.refresh)
        document.changed.connect(self._schedule)
        document.fit_arrived.connect(self._schedule)

    def refresh(self) -> None:
        raise NotImplementedError

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()


def table_view(model: Columns, name: str, tip: str) -> QTableView:
    view = described(QTableView(), name, tip)
    view.setModel(model)
    view.setAlternatingRowColors(True)
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.setTabKeyNavigation(False)
    view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    view.verticalHeader().hide()
    view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    view.verticalHeader().setDefaultSectionSize(24)
    view.horizontalHeader().setResizeContentsPrecision(20)
    view.horizontalHeader().setMaximumSectionSize(260)
    view.horizontalHeader().setHighlightSections(False)
    return view


def show_columns(view: QTableView, model: Columns, names: list[str], columns: list[Array], rows: Array) -> None:
    renamed = names != model.names
    model.fill(names, columns, rows)
    if renamed:
        QTimer.singleShot(0, view, lambda: _fit_columns(view, model))  # once the view has the window's font
    view.viewport().update()


def _fit_columns(view: QTableView, model: Columns) -> None:
    """A column of floats gets room for any, so that none is cut short as the fit changes."""
    if len(model.names) <= 200:
        view.resizeColumnsToContents()
    for i, column in enumerate(model.columns):
        if column.dtype == float:
            view.setColumnWidth(i, max(view.columnWidth(i), view.fontMetrics().horizontalAdvance("−0.00000") + 8))
