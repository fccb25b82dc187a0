"""The ways back to unsaved work: an offer at the start, a menu, and a list in which it can be discarded too."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QHeaderView, QMenu, QTreeWidget, QTreeWidgetItem, QWidget

from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import open_scene
from kernel_explorer.files.unsaved import Piece
from kernel_explorer.gui.controls.background import wait_for
from kernel_explorer.gui.controls.banner import Choice
from kernel_explorer.gui.controls.widgets import button, column, described, label, row
from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.files.unsaved.keeper import Keeper
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.scene.work import Saved, Work
from kernel_explorer.session.document import refusals

_IN_MENU = 12
_OFFER = "unsaved"


class UnsavedWork:
    """`in_use` gives the pieces that the window has open. `open_draft` takes a draft to the editor."""

    def __init__(
        self,
        window: WindowLayout,
        keeper: Keeper,
        in_use: Callable[[], set[Path | None]],
        open_draft: Callable[[Piece], None],
    ) -> None:
        self._parent, self._document, self._keeper, self._banner = window, window.document, keeper, window.banner
        self._in_use, self._open_draft = in_use, open_draft
        self._offered: list[Piece] = []

    def pieces(self) -> list[Piece]:
        """Another window's own are left to it while it is open."""
        in_use, keeper = self._in_use(), self._keeper
        return [piece for piece in keeper.pieces() if piece.path not in in_use and keeper.may_remove(piece)]

    def offer(self) -> None:
        """Scenes only, since steps and drafts come back by themselves. A dismissed offer returns at the next start."""
        scenes = [piece for piece in self.pieces() if piece.is_scene and not piece.label.step]
        self._offered = sorted(scenes, key=lambda piece: not piece.label.edited)
        self._offer_next()

    def fill(self, menu: QMenu) -> None:
        menu.clear()
        for piece in [piece for piece in self.pieces() if not piece.label.step][:_IN_MENU]:
            menu.addAction(f"{piece.name}  —  {piece.date}".replace("&", "&&"), partial(self.restore, piece))
        if menu.isEmpty():
            menu.addAction("Unsaved work that gives way to other work is kept here").setEnabled(False)

    def show_all(self) -> None:
        dialog = _UnsavedWorkDialog(self._parent, self.pieces(), self.discard)
        chosen = dialog.selected if dialog.exec() == QDialog.DialogCode.Accepted else []
        dialog.deleteLater()
        for piece in chosen:
            self.restore(piece)

    def restore(self, piece: Piece) -> None:
        """The piece goes only once this window has it on disk. A lesson step's stays with its step."""
        keeper = self._keeper
        with refusals(self._document):
            try:
                if all(each.path != piece.path for each in keeper.pieces()):
                    raise InputError("That work has been restored or discarded in another window.")
                if not piece.is_scene:
                    return self._open_draft(piece)
                scene = wait_for(self._parent, "Restoring…", lambda _: keeper.read(piece, open_scene))
                loaded = None if piece.label.edited or piece.label.file else scene.data
                self._document.open(scene, Work(loaded, Saved(None, piece.label.version)))
                if not piece.label.step:
                    keeper.drop(piece.path)
            finally:
                self._handled(piece)

    def discard(self, piece: Piece) -> None:
        """The message covers the next offer for a moment, so that a double click cannot discard that too."""
        self._keeper.discard(piece.path)
        self._document.announced.emit(f"Discarded {piece.name}.", False)
        self._handled(piece)

    def _handled(self, piece: Piece) -> None:
        still_offered = self._banner.retract(_OFFER)
        self._offered = [each for each in self._offered if each.path != piece.path] if still_offered else []
        self._offer_next()

    def _offer_next(self) -> None:
        if not self._offered:
            return
        piece, count = self._offered[0], len(self._offered)
        choices: list[Choice] = [
            ("Restore", "Bring it back. You can undo this.", partial(self.restore, piece)),
            ("Discard", "Delete it for good.", partial(self.discard, piece)),
        ]
        if count > 1:
            choices.append(("Show all…", "List all the unsaved work.", self.show_all))
        self._banner.offer(f"Unsaved work from {piece.date}: {piece.name}.", choices, _OFFER)


class _UnsavedWorkDialog(QDialog):
    def __init__(self, parent: QWidget, pieces: list[Piece], discard: Callable[[Piece], None]) -> None:
        super().__init__(parent)
        self._pieces, self._discard = pieces, discard
        self.list = described(QTreeWidget(), "Unsaved work", "Select several with Shift or Ctrl to discard them.")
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
        foot = row(self._remove, None, button("Close", "Leave it all as it is.", self.reject), self._restore)
        self.setLayout(column(self._note, self.list, foot, spacing=10, margins=(14, 12, 14, 12)))
        self.setWindowTitle("Unsaved work")
        self.resize(640, 380)
        self.list.itemSelectionChanged.connect(self._enable)
        self.list.itemDoubleClicked.connect(lambda: self._restore.click())
        self._fill(0)

    @property
    def selected(self) -> list[Piece]:
        return [self._pieces[self.list.indexOfTopLevelItem(item)] for item in self.list.selectedItems()]

    def _fill(self, current: int) -> None:
        self.list.clear()
        for piece in self._pieces:
            size, edited = piece.label.size, piece.is_scene and piece.label.edited
            holds = f"{size}, edited" if size and edited else size
            self.list.addTopLevelItem(QTreeWidgetItem([piece.label.title, holds, piece.date]))
        if item := self.list.topLevelItem(min(current, len(self._pieces) - 1)):
            self.list.setCurrentItem(item)
        self._note.setText(
            "Scenes, lesson steps and drafts stay here until you save or discard them."
            if self._pieces
            else "There is no unsaved work, besides what is open now."
        )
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
                self._pieces.remove(piece)
            self._fill(first)
