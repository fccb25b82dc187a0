"""File ▸ History: the list in which unsaved work is restored or discarded."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from kernel_explorer.files.unsaved import Piece
from kernel_explorer.gui.controls.widgets import button, column, described, label, row, switch
from kernel_explorer.gui.files import dialogs
from kernel_explorer.session.unsaved.recovery import Recovery, history_note


def show_unsaved_work(parent: QWidget, recovery: Recovery) -> None:
    dialog = _UnsavedWorkDialog(parent, recovery.pieces(), recovery.discard)
    chosen = dialog.selected if dialog.exec() == QDialog.DialogCode.Accepted else []
    dialog.deleteLater()
    for piece in chosen:
        recovery.restore(piece)


class _UnsavedWorkDialog(QDialog):
    def __init__(self, parent: QWidget, pieces: list[Piece], discard: Callable[[Piece], None]) -> None:
        super().__init__(parent)
        self._all, self._discard = pieces, discard
        self._pieces: list[Piece] = []  # those that are listed
        self.list = described(QTreeWidget(), "History", "Select several with Shift or Ctrl to discard them.")
        self.list.setHeaderLabels(["Name", "Holds", "Last changed"])
        self.list.setRootIsDecorated(False)
        self.list.setAllColumnsShowFocus(True)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.list.setStyleSheet("QTreeView::item { padding: 4px 10px 4px 3px; }")
        header = self.list.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._note = label(wrap=True)
        self._restore = button("Restore", "Open it in the window. You can undo this.", self.accept, primary=True)
        self._remove = button("Discard", "Delete the selected work for good.", self._discard_selected)
        self._restore.setDefault(True)
        tip = "A step comes back as you left it. Look here if its lesson has changed or gone."
        self.steps = switch("Show lesson steps", tip, lambda _: self._fill(0))
        foot = row(
            self._remove,
            self.steps,
            None,
            button("Close", "Leave it all as it is.", self.reject),
            self._restore,
            spacing=10,
        )
        self.setLayout(column(self._note, self.list, foot, spacing=10, margins=(14, 12, 14, 12)))
        self.setWindowTitle("History")
        self.resize(640, 380)
        self.steps.setVisible(any(piece.label.step for piece in pieces))
        self.list.itemSelectionChanged.connect(self._enable)
        self.list.itemDoubleClicked.connect(lambda: self._restore.click())
        self._fill(0)

    @property
    def selected(self) -> list[Piece]:
        return [self._pieces[self.list.indexOfTopLevelItem(item)] for item in self.list.selectedItems()]

    def _fill(self, current: int) -> None:
        self.list.clear()
        self._pieces = [piece for piece in self._all if self.steps.isChecked() or not piece.label.step]
        for piece in self._pieces:
            size, edited = piece.label.size, piece.is_scene and piece.label.edited
            holds = f"{size}, edited" if size and edited else size
            self.list.addTopLevelItem(QTreeWidgetItem([piece.label.title, holds, piece.date]))
        if item := self.list.topLevelItem(min(current, len(self._pieces) - 1)):
            self.list.setCurrentItem(item)
        self._note.setText(history_note(self._pieces))
        self._enable()

    def _enable(self) -> None:
        count = len(self.list.selectedItems())
        self._restore.setEnabled(count == 1)
        self._remove.setEnabled(count > 0)

    def _discard_selected(self) -> None:
        chosen = self.selected
        what = f"“{chosen[0].name}”" if len(chosen) == 1 else f"these {len(chosen)} pieces of work"
        if dialogs.confirm(self, f"Delete {what} for good?", "Discard"):
            first = min(map(self._pieces.index, chosen))
            self.list.clearSelection()
            for piece in chosen:
                self._discard(piece)
                self._all.remove(piece)
            self._fill(first)
