"""The window: where everything is."""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QMainWindow, QSplitter

from kernel_explorer import jit
from kernel_explorer.engine.pipeline import MAIN, SIDE
from kernel_explorer.gui.commands.experiments import add_commands
from kernel_explorer.gui.commands.menus import Menus
from kernel_explorer.gui.controls.banner import Banner
from kernel_explorer.gui.controls.rail import Rail
from kernel_explorer.gui.controls.sidebar import Sidebar
from kernel_explorer.gui.controls.status import StatusBar
from kernel_explorer.gui.controls.toolbar import Toolbar
from kernel_explorer.gui.controls.widgets import column, in_reading_order, panel, row
from kernel_explorer.gui.document import Document
from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.files.exports import Exports
from kernel_explorer.gui.files.opening import Files
from kernel_explorer.gui.files.unsaved.browser import Browser
from kernel_explorer.gui.files.unsaved.keeper import Keeper
from kernel_explorer.gui.files.unsaved.scenes import REPLACED, FileWatch, KeptHistory
from kernel_explorer.gui.panes.pane import Pane
from kernel_explorer.gui.teaching import Teaching
from kernel_explorer.gui.theme import LIGHT, Theme, palette, style_sheet
from kernel_explorer.scene.scene import Scene

HINT = "Click to add a point, right-click for the other class. Drag a point or a slider and watch."


class Window(QMainWindow):
    closed = Signal()

    def __init__(self, scene: Scene, theme: Theme = LIGHT) -> None:
        super().__init__()
        document = self.document = Document(scene, theme)
        self.result: Callable[[], Any] = lambda: document.own_history.scene  # ke.explore puts its own here
        self._shut = False
        self._enlarged: bool | None = None
        self._restyle()
        document.restyled.connect(self._restyle)
        self.keeper = Keeper(self)
        self._kept, self._file_watch = KeptHistory(self.keeper, document.own_history), FileWatch(document)
        self.files = Files(self, document, lambda path: self.teaching.open_lesson(path))
        self.exports = Exports(self, document)
        self.main, self.side = Pane(document, MAIN), Pane(document, SIDE)
        self.canvas = self.main.picture
        self.canvas.hint = HINT if scene.data.classes and scene.data.target and scene.data.dimension == 2 else ""
        self.menus = Menus(self)
        add_commands(self.menus)
        self.toolbar = Toolbar(document, self.menus.actions, self.menus.layers)
        self.sidebar, self.rail, self.status = Sidebar(document), Rail(document), StatusBar(document)
        self.splitter = QSplitter()
        self.splitter.setChildrenCollapsible(False)
        self.splitter.setHandleWidth(1)
        for pane in (self.main, self.side):
            self.splitter.addWidget(pane)
            pane.export_requested.connect(self._export)
            pane.sync()
        self.body = row(self.sidebar, self.splitter, self.rail, spacing=0)
        self.body.setStretchFactor(self.splitter, 1)
        whole = column(self.toolbar, self.body, self.status, spacing=0)
        whole.setStretch(1, 1)
        self._whole = panel(whole)
        self.setCentralWidget(self._whole)
        self.banner = Banner(document, self)
        self.sidebar.controls.data.open_requested.connect(self.menus.actions["open"].trigger)
        self.keeper.failed.connect(self._complain)
        document.changed.connect(self._scene_changed)
        document.frame_arrived.connect(self._after_first_picture, Qt.ConnectionType.SingleShotConnection)
        self.teaching = Teaching(self)
        self.unsaved = Browser(
            self,
            document,
            self.keeper,
            self.banner,
            lambda: {self._kept.path, *self.teaching.pieces_in_use()},
            lambda piece: self.teaching.editor.restore(piece),
        )
        self.setAcceptDrops(True)
        room = self.screen().availableSize()
        self.resize(min(1280, room.width()), min(800 if room.height() > 900 else 720, room.height()))
        self.canvas.setFocus()
        self._scene_changed()
        document.refresh()
        self.unsaved.offer()

    def shut_down(self) -> None:
        """Keep unsaved work, and stop and join every thread."""
        if not self._shut:
            self._shut = True
            self.teaching.shut_down()
            self._file_watch.close()
            self.keeper.close()
            self.document.close()
            self.closed.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        text = "The disk is full or read-only, so your unsaved work cannot be kept. Cancel, and save it elsewhere."
        if not self._shut:
            self._file_watch.check()  # a network drive reports no changes
            if not self.keeper.flush() and not dialogs.confirm(self, text, "Quit anyway"):
                event.ignore()
                return
        self.shut_down()

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Controls come and go, so the tab order is taken from the layout each time.

        Qt also calls this when the control in focus goes. The keys then belong to the canvas.
        """
        focus = self.focusWidget()
        if focus and not focus.isVisible() and self.canvas.isVisible():
            self.canvas.setFocus()
            return True
        for first, second in pairwise(in_reading_order(self._whole)):
            self.setTabOrder(first, second)
        return super().focusNextPrevChild(forward)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.document.set_interaction(selection=frozenset())
        super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        data = event.mimeData()
        event.setAccepted(data.urls()[0].isLocalFile() if data.hasUrls() else data.hasText())

    def dropEvent(self, event: QDropEvent) -> None:
        """The dialog opens a moment later, so that the application dragged from is not kept waiting."""
        data = event.mimeData()
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if len(data.urls()) > 1:
            self._complain("Drop one file at a time.")
        elif data.hasUrls():
            path = Path(data.urls()[0].toLocalFile())
            QTimer.singleShot(0, self, lambda: self.files.open(path))
        else:
            text = data.text()
            QTimer.singleShot(0, self, lambda: self.files.paste(text))

    def _export(self, place: str) -> None:
        picture = self.canvas if place == MAIN else self.side.picture
        self.exports.points() if self.document.view_at(place) == "points" else self.exports.figure(picture)

    def _complain(self, text: str) -> None:
        self.document.announced.emit(text, True)

    def _restyle(self) -> None:
        self.setPalette(palette(self.document.theme))
        self.setStyleSheet(style_sheet(self.document.theme))

    def _scene_changed(self) -> None:
        document = self.document
        if self._kept.update():
            document.announced.emit(REPLACED, False)
        if document.history.can_undo or document.in_lesson or document.scene.view.side:
            self.canvas.hint = ""
        enlarged = document.scene.view.side in ("plane", "curve")  # a view has swapped places with the canvas
        if enlarged != self._enlarged:
            self._enlarged = enlarged
            self.splitter.setSizes([680, 320] if enlarged else [550, 450])
        self._show_title()

    def _show_title(self) -> None:
        document = self.document
        own, file = document.own_history.scene, document.own_history.work.saved.file
        name = file.path.name if file else own.data.name or "Untitled"
        if document.in_lesson and (lesson := self.teaching.player.lesson):
            name = lesson.title
        title = f"{name.replace('[*]', '')}{' •' * document.unsaved} — Kernel Explorer"
        if title != self.windowTitle():
            self.setWindowTitle(title)

    def _after_first_picture(self) -> None:
        QTimer.singleShot(150, self, jit.prepare_in_background)
