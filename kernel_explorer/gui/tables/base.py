"""What the table inspectors share."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, Qt, QTimer
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dates import SECOND, date_text
from kernel_explorer.formatting import number
from kernel_explorer.gui.controls.widgets import described
from kernel_explorer.gui.event_loop import follow
from kernel_explorer.session.document import Document

Index = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()
_LONGEST = 7  # characters of a float
_REFRESH_MS = 120  # during a drag, so that the table takes few of the canvas's frames


class Columns(QAbstractTableModel):
    """Named columns of numbers or text, shown in the order of `rows`."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.names: list[str] = []
        self.columns: list[Array] = []
        self.rows: Array = np.zeros(0, int)
        self.dated: set[int] = set()  # the columns that hold dates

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
            if (
                isinstance(value, np.str_) or index.column() in self.dated
            ):  # it must stand clear of the number before it
                return Qt.AlignmentFlag.AlignCenter
            side = Qt.AlignmentFlag.AlignRight if isinstance(value, np.number) else Qt.AlignmentFlag.AlignLeft
            return side | Qt.AlignmentFlag.AlignVCenter
        if index.column() in self.dated:
            return date_text(value, 0 if role == Qt.ItemDataRole.EditRole else SECOND / 2)
        if not isinstance(value, np.floating):
            return str(value)
        if np.isnan(value):
            return ""
        return repr(float(value)) if role == Qt.ItemDataRole.EditRole else _shortened(float(value))


class TableInspector(QWidget):
    def __init__(self, document: Document, model: type[Columns], name: str, tip: str) -> None:
        super().__init__()
        self.document = document
        self.model = model(self)
        self.view = table_view(self.model, name, tip)
        self.setFocusProxy(self.view)
        self._timer = QTimer(self, singleShot=True, interval=_REFRESH_MS)
        self._timer.timeout.connect(self.refresh)
        follow(document.changed, self, self._schedule)
        follow(document.fit_arrived, self, self._schedule)
        follow(document.restyled, self, self._restyle)
        self._restyle()

    def refresh(self) -> None:
        raise NotImplementedError

    def _restyle(self) -> None:
        """A little smaller than the controls' type, so that all seven columns of a plane's points fit."""
        self.setStyleSheet(f"QTableView, QHeaderView {{ font-size: {self.document.theme.px(12)}px; }}")

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()


class TableView(QTableView):
    """Its rows and columns are as large as the font needs, which changes for presenting."""

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self.fit_later()

    def fit_later(self) -> None:
        QTimer.singleShot(0, self, self._fit)  # once it has the window's font

    def _fit(self) -> None:
        model, metrics = self.model(), self.fontMetrics()
        assert isinstance(model, Columns)
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 8)
        widths = [
            max(
                metrics.horizontalAdvance(name[:60]) + 14,
                metrics.horizontalAdvance(_widest(column, i in model.dated)) + 7,
            )
            for i, (name, column) in enumerate(zip(model.names, model.columns, strict=True))
        ]
        air = min(24, max(0, self.viewport().width() - 12 - sum(widths)) // max(1, len(widths)))
        for i, width in enumerate(widths):
            self.setColumnWidth(i, min(width, 16 * metrics.height()) + air)


def table_view(model: Columns, name: str, tip: str) -> TableView:
    view = described(TableView(), name, tip)
    view.setModel(model)
    view.setAlternatingRowColors(True)
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.setTabKeyNavigation(False)
    view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    view.verticalHeader().hide()
    view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    view.horizontalHeader().setHighlightSections(False)
    return view


def show_columns(view: TableView, model: Columns, names: list[str], columns: list[Array], rows: Array) -> None:
    outgrown = names != model.names or len(str(len(rows))) != len(str(len(model.rows)))
    model.fill(names, columns, rows)
    if outgrown:
        view.fit_later()
    view.viewport().update()


def _widest(column: Array, dated: bool) -> str:
    """Floats get room for any, so that none is cut short as the fit changes."""
    if dated:
        return max((date_text(days, SECOND / 2) for days in column[:100]), key=len, default="") + "0"
    if column.dtype == float:
        return "−0.".ljust(_LONGEST - 3, "0") + "e−0"
    if column.dtype == int:
        return str(len(column))
    return max((str(each)[:60] for each in column[:500]), key=len, default="")


def _shortened(value: float) -> str:
    """Four digits, or as many as its column has room for."""
    return next(text for digits in (4, 3, 2, 1) if len(text := number(value, digits)) <= _LONGEST or digits == 1)
