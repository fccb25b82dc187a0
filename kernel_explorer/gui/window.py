"""The window: the layout, joined to its menus, its files and its lessons."""

import atexit
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent

from kernel_explorer import forks, jit
from kernel_explorer.drawing.theme import LIGHT, THEMES, Theme
from kernel_explorer.engine.pipeline import MAIN
from kernel_explorer.gui.app import FileOpener, application
from kernel_explorer.gui.commands.experiments import add_commands
from kernel_explorer.gui.commands.menus import Menus
from kernel_explorer.gui.controls.background import wait_for
from kernel_explorer.gui.controls.toolbar import Toolbar
from kernel_explorer.gui.event_loop import QtEventLoop
from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.files.exports import Exports
from kernel_explorer.gui.files.opening import Files
from kernel_explorer.gui.files.unsaved.browser import UnsavedWork
from kernel_explorer.gui.files.unsaved.keeper import Keeper
from kernel_explorer.gui.files.unsaved.scenes import REPLACED, FileWatch, KeptHistory
from kernel_explorer.gui.keys import on_mac
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.gui.preferences import preferences
from kernel_explorer.gui.teaching.lesson_menus import Teaching
from kernel_explorer.scene.scene import Scene
from kernel_explorer.session.document import Document

HINT = "Click to add a point, right-click for the other class. Drag a point or a slider and watch."
_TITLE_BAR = 50  # pixels, at most. It would push the status line off a small screen.


class Window(WindowLayout):
    def __init__(self, scene: Scene, theme: Theme = LIGHT) -> None:
        loop = QtEventLoop()
        super().__init__(document := Document(scene, loop, theme))
        self._loop = loop
        loop.setParent(self)  # else the garbage collector could delete it, on any thread
        self.result: Callable[[], Any] = lambda: document.own_history.scene  # ke.explore puts its own here
        self._shut = False
        document.wait_for = lambda title, work: wait_for(self, title, lambda _: work())
        self.keeper = Keeper(self)
        self._kept, self._file_watch = KeptHistory(self.keeper, document.own_history), FileWatch(document, self)
        self.files = Files(self, document, lambda path: self.teaching.open_lesson(path))
        self.exports = Exports(self)
        self.unsaved = UnsavedWork(
            self, self.keeper, self._pieces_in_use, lambda piece: self.teaching.editor.restore(piece)
        )
        self.menus = Menus(self, self.files, self.exports, self.unsaved)
        add_commands(self.menus)
        self.toolbar = Toolbar(document, self.menus.actions, self.menus.layers)
        self.rows.insertWidget(0, self.toolbar)
        self.canvas.hint = HINT if scene.data.classes and scene.data.labelled and scene.data.dimension == 2 else ""
        for pane in (self.main, self.side):
            pane.export_requested.connect(self._export)
        self.sidebar.controls.data.open_requested.connect(self.menus.actions["open"].trigger)
        self.keeper.failed.connect(self._complain)
        document.changed.connect(self._scene_changed)
        document.frame_arrived.connect(self._after_first_picture)
        self.teaching = Teaching(self, self.menus, self.toolbar, self.keeper)
        self.setAcceptDrops(True)
        if on_mac():  # its filter sees every event, which other systems are spared
            FileOpener(self, self.files.open)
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
            self._file_watch.close()
            self.keeper.close()
            self.document.close()
            self._loop.stop()
            self.closed.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        text = "The disk is full or read-only, so your unsaved work cannot be kept. Cancel, and save it elsewhere."
        if self.keeper.holds_files:
            text += " A lesson's answers are saved with Lessons ▸ Hand in."
        if not self._shut:
            self._file_watch.check()  # a network drive reports no changes
            if not self.keeper.flush() and not dialogs.confirm(self, text, "Quit anyway"):
                event.ignore()
                return
        self.shut_down()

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

    def _pieces_in_use(self) -> set[Path | None]:
        return {self._kept.path, *self.teaching.pieces_in_use()}

    def _scene_changed(self) -> None:
        document = self.document
        if self._kept.update():
            document.announced.emit(REPLACED, False)
        if document.history.can_undo or document.in_lesson or document.scene.view.side:
            self.canvas.hint = ""
        self.share_width()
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

    def _after_first_picture(self, place: str) -> None:
        self.document.frame_arrived.disconnect(self._after_first_picture)
        QTimer.singleShot(150, self, jit.prepare_in_background)


_open: set[Window] = set()  # so that a window outlives the variable that held it


def open_window(scene: Scene, theme: str | None = None) -> Window:
    app = application()
    system = "dark" if app.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"
    window = Window(scene, THEMES.get(theme or str(preferences().value("theme", system)), LIGHT))
    _open.add(window)
    window.closed.connect(lambda: _open.discard(window))
    cramped = window.height() + _TITLE_BAR > window.screen().availableSize().height()
    window.showMaximized() if cramped else window.show()
    return window


@atexit.register
def _shut_down() -> None:
    for window in list(_open):
        window.shut_down()


forks.in_child(lambda: atexit.unregister(_shut_down))  # the windows and their unsaved work are the parent's
