"""The menus, which are also every command's keyboard route."""

from functools import partial

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu, QPlainTextEdit, QTextEdit, QWidget

from kernel_explorer.gui.controls.widgets import TextField
from kernel_explorer.gui.files.exports import Exports
from kernel_explorer.gui.files.opening import Files
from kernel_explorer.gui.keys import is_command_chord, shortcuts
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.gui.preferences import recent_files
from kernel_explorer.session.commands import Command, always
from kernel_explorer.session.menus import LAYERS, CommandMenu, menus_of


class Menus(QObject):
    """They hold the session's commands, and those that only the desktop has."""

    def __init__(self, window: WindowLayout, files: Files, exports: Exports, desktop: list[Command]) -> None:
        super().__init__(window)
        session = window.session
        self._window, self._files = window, files
        commands = [*session.commands.values(), *_file_commands(window, files, exports), *desktop]
        self.commands = {command.name: command for command in commands}
        self._changeable = [each for each in commands if each.enabled is not always or each.listed is not always]
        self.actions = {command.name: self._action(command) for command in commands}
        self.listed = menus_of(self.commands)
        self._by_text: dict[str, QMenu] = {}
        self.file, self.edit, self.view, self.learn, self.teach, self.help = self.all = [
            self._filled(window.menuBar().addMenu(menu.text), menu) for menu in self.listed
        ]
        self.layers = self._by_text[LAYERS]
        self.recent = QMenu("Open &recent", self.file)
        self.file.insertMenu(self.actions["open-folder"], self.recent)
        self.recent.aboutToShow.connect(self._list_recent)
        session.document.changed.connect(self._enable)
        session.stage.arranged.connect(self._enable)
        session.stage.annotations.changed.connect(self._enable)
        session.stage.presenting_changed.connect(self._use_slide_keys)
        QApplication.instance().focusChanged.connect(self._focus_moved)  # type: ignore[union-attr]
        self._enable()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """On Linux a text box claims Ctrl+E, Ctrl+K and others for moving and deleting. The menus have them first."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and is_command_chord(event):
            event.ignore()
            return True
        return False

    def _focus_moved(self, old: QWidget | None, new: QWidget | None) -> None:
        if isinstance(new, QLineEdit | QPlainTextEdit | QTextEdit) and new.window() is self._window:
            new.installEventFilter(self)

    def _action(self, command: Command) -> QAction:
        """Its keys work with the menu bar hidden too."""
        action = QAction(command.text, self._window)
        action.setObjectName(f"action-{command.name}")
        action.setShortcuts([QKeySequence(key) for key in shortcuts(command.keys)])
        action.setStatusTip(command.tip)
        action.setCheckable(command.ticked is not None)
        action.triggered.connect(lambda: self._run(command))
        self._window.addAction(action)
        return action

    def _run(self, command: Command) -> None:
        """A value that is typed but not yet entered counts, as it would after a click elsewhere."""
        if isinstance(box := self._window.focusWidget(), TextField) and command.name not in ("undo", "redo"):
            box.editingFinished.emit()
        command.run()
        if command.ticked:  # Qt has toggled its tick, even if the command is refused
            self.actions[command.name].setChecked(command.ticked())

    def _filled(self, made: QMenu, menu: CommandMenu) -> QMenu:
        self._by_text[menu.text] = made
        made.aboutToShow.connect(self._show_ticks)
        for entry in menu.entries:
            if isinstance(entry, Command):
                made.addAction(self.actions[entry.name])
            elif isinstance(entry, CommandMenu):
                self._filled(made.addMenu(entry.text), entry)
            else:
                made.addSeparator()
        return made

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in recent_files():
            self.recent.addAction(f"{path.name}  —  {path.parent}".replace("&", "&&"), partial(self._files.open, path))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def _show_ticks(self) -> None:
        for name, command in self.commands.items():
            if command.ticked:
                self.actions[name].setChecked(command.ticked())

    def _enable(self) -> None:
        """An action that is not listed loses its keys too, so that cannot wait until its menu opens."""
        for command in self._changeable:
            self.actions[command.name].setVisible(command.listed())
            self.actions[command.name].setEnabled(command.enabled())

    def _use_slide_keys(self) -> None:
        """A clicker's button for a blank screen sends B or a full stop. In slide programs, E erases ink."""
        presenting = self._window.session.stage.presenting
        self.actions["presenter-blank"].setShortcuts(
            [QKeySequence(key) for key in ([".", "B"] if presenting else ["."])]
        )
        self.actions["tool-brush"].setShortcut("Shift+B" if presenting else "B")
        self.actions["presenter-erase"].setShortcut("E" if presenting else "")
        self.actions["tool-erase"].setShortcut("Shift+E" if presenting else "E")


def _file_commands(window: WindowLayout, files: Files, exports: Exports) -> list[Command]:
    folder_tip = "Open a folder that has a sub-folder of images for each class."
    export_tip = "Size and label the picture, and save it as PDF, SVG or PNG."
    return [
        Command("open", "&Open…", "Ctrl+O", "Open a data file or a saved scene.", files.open),
        Command("open-folder", "Open a &folder of images…", "", folder_tip, files.open_folder),
        Command("open-test", "Open &test points…", "", "Add another file's points as the test set.", files.open_test),
        Command("save", "&Save", "Ctrl+S", "Save the scene.", files.save),
        Command("save-as", "Save &as…", "Ctrl+Shift+S", "Save the scene under a new name.", partial(files.save, True)),
        Command("export", "&Export figure…", "Ctrl+E", export_tip, exports.figure),
        Command("export-points", "Export &points…", "", "Save the points with α and f as CSV.", exports.points),
        Command(
            "quit", "&Quit", "Ctrl+Q", "Close the window. Unsaved work is offered at the next start.", window.close
        ),
        Command("copy", "&Copy figure", "Ctrl+C", "Put the picture on the clipboard.", exports.copy_figure),
        Command(
            "python", "Copy as P&ython", "Ctrl+Shift+C", "Copy a scikit-learn script of this fit.", exports.copy_python
        ),
        Command("paste", "&Paste data…", "Ctrl+V", "Import cells copied from a spreadsheet.", files.paste),
    ]
