"""What the table inspectors share."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, Qt, QTimer
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from kernel_explorer.gui.controls.widgets import described
from kernel_explorer.gui.event_loop import follow
from kernel_explorer.session.document import Document
from kernel_explorer.session.panes.cells import REFRESH_SECONDS, Cells

Index = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()
_ALIGNMENTS = {
    "left": Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter,
    "centre": Qt.AlignmentFlag.AlignCenter,
    "right": Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter,
}


class Columns(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.cells = Cells()

    def fill(self, cells: Cells) -> None:
        reshaped = cells.names != self.cells.names or len(cells.rows) != len(self.cells.rows)
        if reshaped:
            self.beginResetModel()
        self.cells = cells
        if reshaped:
            self.endResetModel()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.cells.rows)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.cells.names)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        named = orientation == Qt.Orientation.Horizontal and section < len(self.cells.names)
        return self.cells.names[section] if named and role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return _ALIGNMENTS[self.cells.alignment(index.row(), index.column())]
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole):
            return self.cells.text(index.row(), index.column(), exact=role == Qt.ItemDataRole.EditRole)
        return None


class TableInspector(QWidget):
    def __init__(self, document: Document, model: type[Columns], name: str, tip: str) -> None:
        super().__init__()
        self.document = document
        self.model = model(self)
        self.view = table_view(self.model, name, tip)
        self.setFocusProxy(self.view)
        self._timer = QTimer(self, singleShot=True, interval=round(1000 * REFRESH_SECONDS))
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
        height = metrics.height() + (16 if model.cells.pictured else 8)
        self.verticalHeader().setDefaultSectionSize(height)
        widths = [
            max(metrics.horizontalAdvance(name[:60]) + 14, metrics.horizontalAdvance(model.cells.widest(i)) + 7)
            for i, name in enumerate(model.cells.names)
        ]
        if model.cells.pictured:
            widths[0] += height + 2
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


def show_cells(view: TableView, model: Columns, cells: Cells) -> None:
    outgrown = cells.names != model.cells.names or len(str(len(cells.rows))) != len(str(len(model.cells.rows)))
    model.fill(cells)
    if outgrown:
        view.fit_later()
    view.viewport().update()
