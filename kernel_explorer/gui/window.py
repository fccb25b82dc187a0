"""The window: the layout, joined to its menus, its files and its lessons."""

import atexit
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QToolButton

from kernel_explorer import forks, jit
from kernel_explorer.drawing.theme import LIGHT, THEMES, Theme
from kernel_explorer.engine.pipeline import MAIN
from kernel_explorer.gui.app import FileOpener, application
from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.files.exports import Exports
from kernel_explorer.gui.files.file_watch import FileWatch
from kernel_explorer.gui.files.opening import Files
from kernel_explorer.gui.files.unsaved_work import show_unsaved_work
from kernel_explorer.gui.keys import on_mac
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.gui.menus import Menus
from kernel_explorer.gui.preferences import preferences
from kernel_explorer.gui.teaching.lesson_menus import Teaching
from kernel_explorer.scene.scene import Scene

if TYPE_CHECKING:
    from kernel_explorer.gui.find import FindBox
    from kernel_explorer.session.find.finder import Finder

_TITLE_BAR = 50  # pixels, at most. It would push the status line off a small screen.


class Window(WindowLayout):
    def __init__(self, scene: Scene, theme: Theme = LIGHT) -> None:
        super().__init__(scene, theme)
        session, document = self.session, self.document
        self.result: Callable[[], Any] = lambda: document.own_history.scene  # ke.explore puts its own here
        self._shut = False
        self._file_watch = FileWatch(document, self)
        self.teaching = Teaching(self, lambda: self.menus, lambda: self.finder)
        self.files, self.exports = Files(self, session, self.teaching.open_lesson), Exports(self)
        self.menus: Menus = Menus(self, self.files, self.exports, self.teaching.commands())
        self.toolbar.findChildren(QToolButton, "button-layers")[0].setMenu(self.menus.layers)
        for pane in (session.main, session.side):
            pane.export_requested.connect(self._export)
        session.find_requested.connect(lambda: self.find_box.bring_up())
        session.sidebar.open_requested.connect(self.files.open)
        session.recovery.list_requested.connect(lambda: show_unsaved_work(self, session.recovery))
        document.changed.connect(self._show_title)
        document.frame_arrived.connect(self._after_first_picture)
        self.setAcceptDrops(True)
        if on_mac():  # its filter sees every event, which other systems are spared
            FileOpener(self, self.files.open)
        room = self.screen().availableSize()
        self.resize(min(1280, room.width()), min(800 if room.height() > 900 else 720, room.height()))
        self.canvas.setFocus()
        self._show_title()
        session.start()

    @cached_property
    def finder(self) -> "Finder":
        from kernel_explorer.session.find.finder import Finder

        def show_glossary(term: str) -> None:
            self.teaching.help.show_page("glossary", term)

        return Finder(self.session, self.menus.commands.values(), show_glossary)

    @cached_property
    def find_box(self) -> "FindBox":
        from kernel_explorer.gui.find import FindBox

        return FindBox(self, self.finder)

    def shut_down(self) -> None:
        """Keep unsaved work, and stop and join every thread."""
        if not self._shut:
            self._shut = True
            self._file_watch.close()
            self.session.close()
            self.host.loop.stop()
            self.closed.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        text = "The disk is full or read-only, so your unsaved work cannot be kept. Cancel, and save it elsewhere."
        if self.session.keeper.holds_files:
            text += " A lesson's answers are saved with Learn ▸ Hand in."
        if not self._shut:
            self._file_watch.check()  # a network drive reports no changes
            if not self.session.keeper.flush() and not dialogs.confirm(self, text, "Quit anyway"):
                event.ignore()
                return
        self.shut_down()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.session.unused_key("Escape")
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
        if self.document.view_at(place) == "points":
            self.exports.points()
        else:
            self.exports.figure(picture)

    def _complain(self, text: str) -> None:
        self.document.announced.emit(text, True)

    def _show_title(self) -> None:
        title = f"{self.session.title.replace('[*]', '')} — Kernel Explorer"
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
    if cramped:
        window.showMaximized()
    else:
        window.show()
    return window


@atexit.register
def _shut_down() -> None:
    for window in list(_open):
        window.shut_down()


forks.in_child(lambda: atexit.unregister(_shut_down))  # the windows and their unsaved work are the parent's
