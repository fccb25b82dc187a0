"""The menus, which are also every command's keyboard route."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from kernel_explorer.drawing.theme import DARK, LIGHT
from kernel_explorer.gui.preferences import preferences, recent_files
from kernel_explorer.scene import edits
from kernel_explorer.scene.view_edits import fit_view, show_layer, show_main, toggle_side
from kernel_explorer.scene.view_state import LAYERS
from kernel_explorer.views.canvas import tools
from kernel_explorer.views.registry import listings

if TYPE_CHECKING:
    from kernel_explorer.gui.window import Window


class Menus(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self.window, self.document = window, window.document
        self.actions: dict[str, QAction] = {}
        self._ticks: dict[str, Callable[[], bool]] = {}
        bar = window.menuBar()
        self.file, self.edit, self.view, self.lessons, self.help = (
            bar.addMenu(title) for title in ("&File", "&Edit", "&View", "&Lessons", "&Help")
        )
        self._fill_file()
        self._fill_edit()
        self._fill_view()
        for menu in (self.edit, self.view, self.lessons, self.layers):
            menu.aboutToShow.connect(self._show_ticks)
        self.document.changed.connect(self._enable)
        self._enable()

    def add(
        self,
        menu: QMenu | None,
        name: str,
        text: str,
        keys: str,
        tip: str,
        run: Callable[[], object],
        ticked: Callable[[], bool] | None = None,
    ) -> QAction:
        """A command. `keys` may list several, separated by spaces; they work with the menu bar hidden too."""
        action = self.actions[name] = QAction(text, self.window)
        action.setObjectName(f"action-{name}")
        action.setShortcuts([QKeySequence(key) for key in keys.split()])
        action.setStatusTip(tip)
        action.triggered.connect(lambda: run())
        if ticked:
            action.setCheckable(True)
            self._ticks[name] = ticked
        self.window.addAction(action)
        if menu is not None:
            menu.addAction(action)
        return action

    def _fill_file(self) -> None:
        window, add = self.window, partial(self.add, self.file)
        files, exports = window.files, window.exports
        add("open", "&Open…", "Ctrl+O", "Open a data file or a saved scene.", files.open)
        self.recent = self.file.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        add("open-test", "Open &test points…", "", "Add another file's points as the test set.", files.open_test)
        self.file.addSeparator()
        self.replaced = self.file.addMenu("Replaced &work")
        self.replaced.aboutToShow.connect(lambda: window.unsaved.fill(self.replaced))
        tip = "Restore or discard scenes, lesson steps and drafts that were never saved."
        add("unsaved", "All &unsaved work…", "", tip, lambda: window.unsaved.show_all())
        self.file.addSeparator()
        add("save", "&Save", "Ctrl+S", "Save the scene.", files.save)
        add("save-as", "Save &as…", "Ctrl+Shift+S", "Save the scene under a new name.", lambda: files.save(ask=True))
        self.file.addSeparator()
        add(
            "export",
            "&Export figure…",
            "Ctrl+E",
            "Save the picture as PNG, SVG or PDF.",
            lambda: exports.figure(window.canvas),
        )
        add("export-points", "Export &points…", "", "Save the points with α and f as CSV.", exports.points)
        self.file.addSeparator()
        add("quit", "&Quit", "Ctrl+Q", "Close the window. Unsaved work is offered at the next start.", window.close)

    def _fill_edit(self) -> None:
        window, document, add = self.window, self.document, partial(self.add, self.edit)
        add("undo", "&Undo", "Ctrl+Z", "Undo the last step.", document.undo)
        add("redo", "&Redo", "Ctrl+Shift+Z Ctrl+Y", "Redo the step that was undone.", document.redo)
        self.edit.addSeparator()
        add(
            "copy",
            "&Copy figure",
            "Ctrl+C",
            "Put the picture on the clipboard.",
            lambda: window.exports.copy_figure(window.canvas),
        )
        add(
            "python",
            "Copy as P&ython",
            "Ctrl+Shift+C",
            "Copy a scikit-learn script of this fit.",
            window.exports.copy_python,
        )
        add("paste", "&Paste data…", "Ctrl+V", "Import cells copied from a spreadsheet.", window.files.paste)
        self.edit.addSeparator()
        add(
            "select-all",
            "Select &all",
            "Ctrl+A",
            "Select every point.",
            lambda: document.set_interaction(selection=frozenset(document.scene.data.ids.tolist())),
        )
        add(
            "delete",
            "&Delete selection",
            "Del Backspace",
            "Delete the selected points.",
            lambda: document.apply(lambda scene: edits.delete_points(scene, document.selection)),
        )
        add(
            "clear",
            "C&lear",
            "Ctrl+Del",
            "Delete all the points. You can undo it.",
            lambda: document.apply(edits.clear),
        )
        self.edit.addSeparator()
        menu = self.edit.addMenu("&Tool")
        for name, (title, key, tip) in tools.TOOLS.items():
            self.add(
                menu,
                f"tool-{name}",
                title,
                key,
                tip,
                partial(tools.pick_tool, document, name),
                partial(lambda name: document.tool == name, name),
            )
        for i in range(9):
            self.add(None, f"class-{i + 1}", f"Class {i + 1}", str(i + 1), "", partial(tools.pick_class, document, i))

    def _fill_view(self) -> None:
        document, add = self.document, partial(self.add, self.view)
        add("fit", "&Fit to points", "F", "Show all the points.", lambda: document.change_view(fit_view))
        for name, text, keys, factor in (("zoom-in", "Zoom &in", "+ =", 0.8), ("zoom-out", "Zoom &out", "-", 1.25)):
            add(
                name,
                text,
                keys,
                f"{text.replace('&', '')}.",
                partial(self._zoom, factor),
            )
        self.layers = self.view.addMenu("&Layers")
        for layer, title in LAYERS.items():
            shown = partial(lambda layer: layer in document.scene.view.layers, layer)
            toggle = partial(
                lambda layer, shown: document.change_view(lambda s: show_layer(s, layer, not shown())), layer, shown
            )
            self.add(self.layers, f"layer-{layer}", title, "", f"Show or hide: {title.lower()}.", toggle, shown)
        self.view.addSeparator()
        for name, each in ((name, each) for name, each in listings().items() if each.tip):
            toggle = partial(lambda name: document.change_view(lambda scene: toggle_side(scene, name)), name)
            is_open = partial(lambda name: name in (document.scene.view.side, document.scene.main_view), name)
            add(f"show-{name}", each.title, each.shortcut, each.tip, toggle, is_open)
        add("swap", "Swap with the &main picture", "Ctrl+M", "Give the inspector the main place.", self._swap)
        self.view.addSeparator()
        add(
            "dark",
            "&Dark theme",
            "Ctrl+D",
            "Switch between light and dark.",
            self._toggle_theme,
            lambda: document.theme.dark,
        )

    def _zoom(self, factor: float) -> None:
        tools.zoom(self.document, factor, self.document.scene.view.limits.centre)

    def _swap(self) -> None:
        scene = self.document.scene
        name = scene.view.side or scene.natural_view
        self.document.change_view(lambda scene: show_main(scene, name))

    def _toggle_theme(self) -> None:
        theme = self.document.theme
        self.document.restyle(replace(LIGHT if theme.dark else DARK, scale=theme.scale))
        preferences().setValue("theme", self.document.theme.name)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in recent_files():
            self.recent.addAction(
                f"{path.name}  —  {path.parent}".replace("&", "&&"), partial(self.window.files.open, path)
            )
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def _show_ticks(self) -> None:
        for name, ticked in self._ticks.items():
            self.actions[name].setChecked(ticked())

    def _enable(self) -> None:
        self.actions["undo"].setEnabled(self.document.history.can_undo)
        self.actions["redo"].setEnabled(self.document.history.can_redo)
