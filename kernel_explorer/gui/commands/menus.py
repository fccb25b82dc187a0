"""The menus, which are also every command's keyboard route."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from kernel_explorer.drawing.theme import DARK, LIGHT
from kernel_explorer.gui.files.exports import Exports
from kernel_explorer.gui.files.opening import Files
from kernel_explorer.gui.files.unsaved.browser import UnsavedWork
from kernel_explorer.gui.keys import shortcuts
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.gui.preferences import preferences, recent_files
from kernel_explorer.scene import edits
from kernel_explorer.scene.view_edits import fit_view, show_layer, show_main, toggle_side
from kernel_explorer.scene.view_state import LAYERS
from kernel_explorer.views.belief.figure import BeliefSettings
from kernel_explorer.views.canvas import tools
from kernel_explorer.views.registry import listings


class Menus(QObject):
    def __init__(self, window: WindowLayout, files: Files, exports: Exports, unsaved: UnsavedWork) -> None:
        super().__init__(window)
        self.window, self.document = window, window.document
        self.actions: dict[str, QAction] = {}
        self._ticks: dict[str, Callable[[], bool]] = {}
        bar = window.menuBar()
        self.file, self.edit, self.view, self.lessons, self.help = (
            bar.addMenu(title) for title in ("&File", "&Edit", "&View", "&Lessons", "&Help")
        )
        self._fill_file(files, exports, unsaved)
        self._fill_edit(files, exports)
        self._fill_view()
        for menu in (self.edit, self.view, self.lessons, self.layers):
            menu.aboutToShow.connect(lambda: self.show_ticks())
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
        action.setShortcuts([QKeySequence(key) for key in shortcuts(keys)])
        action.setStatusTip(tip)
        action.triggered.connect(lambda: run())
        if ticked:
            action.setCheckable(True)
            self._ticks[name] = ticked
        self.window.addAction(action)
        if menu is not None:
            menu.addAction(action)
        return action

    def _fill_file(self, files: Files, exports: Exports, unsaved: UnsavedWork) -> None:
        window, add = self.window, partial(self.add, self.file)
        add("open", "&Open…", "Ctrl+O", "Open a data file or a saved scene.", files.open)
        self.recent = self.file.addMenu("Open &recent")
        self.recent.aboutToShow.connect(lambda: self._list_recent(files))
        add("open-test", "Open &test points…", "", "Add another file's points as the test set.", files.open_test)
        self.file.addSeparator()
        self.replaced = self.file.addMenu("Replaced &work")
        self.replaced.aboutToShow.connect(lambda: unsaved.fill(self.replaced))
        tip = "Restore or discard scenes, lesson steps and drafts that were never saved."
        add("unsaved", "All &unsaved work…", "", tip, unsaved.show_all)
        self.file.addSeparator()
        add("save", "&Save", "Ctrl+S", "Save the scene.", files.save)
        add("save-as", "Save &as…", "Ctrl+Shift+S", "Save the scene under a new name.", lambda: files.save(ask=True))
        self.file.addSeparator()
        add(
            "export",
            "&Export figure…",
            "Ctrl+E",
            "Size and label the picture, and save it as PDF, SVG or PNG.",
            exports.figure,
        )
        add("export-points", "Export &points…", "", "Save the points with α and f as CSV.", exports.points)
        self.file.addSeparator()
        add("quit", "&Quit", "Ctrl+Q", "Close the window. Unsaved work is offered at the next start.", window.close)

    def _fill_edit(self, files: Files, exports: Exports) -> None:
        document, add = self.document, partial(self.add, self.edit)
        add("undo", "&Undo", "Ctrl+Z", "Undo the last step.", document.undo)
        add("redo", "&Redo", "Ctrl+Shift+Z Ctrl+Y", "Redo the step that was undone.", document.redo)
        self.edit.addSeparator()
        add("copy", "&Copy figure", "Ctrl+C", "Put the picture on the clipboard.", exports.copy_figure)
        add("python", "Copy as P&ython", "Ctrl+Shift+C", "Copy a scikit-learn script of this fit.", exports.copy_python)
        add("paste", "&Paste data…", "Ctrl+V", "Import cells copied from a spreadsheet.", files.paste)
        self.edit.addSeparator()
        add("select-all", "Select &all", "Ctrl+A", "Select every point.", self._select_all)
        add("delete", "&Delete selection", "Del Backspace", "Delete the selected points.", self._delete_selection)
        clear = partial(document.apply, edits.clear)
        add("clear", "C&lear", "Ctrl+Del", "Delete all the points. You can undo it.", clear)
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
        add("zoom-in", "Zoom &in", "+ =", "Zoom in.", partial(self._zoom, 0.8))
        add("zoom-out", "Zoom &out", "-", "Zoom out.", partial(self._zoom, 1.25))
        self.layers = self.view.addMenu("&Layers")
        for layer, title in LAYERS.items():
            switch, shown = partial(self._toggle_layer, layer), partial(self._has_layer, layer)
            self.add(self.layers, f"layer-{layer}", title, "", f"Show or hide: {title.lower()}.", switch, shown)
        self._add_uncertainty_layer()
        self.view.addSeparator()
        for name, each in ((name, each) for name, each in listings().items() if each.tip):
            toggle = partial(lambda name: document.change_view(lambda scene: toggle_side(scene, name)), name)
            is_open = partial(lambda name: name in (document.scene.view.side, document.scene.main_view), name)
            add(f"show-{name}", each.title, each.shortcut, each.tip, toggle, is_open)
        add("swap", "Swap with the &main picture", "Ctrl+M", "Give the inspector the main place.", self._swap)
        self.view.addSeparator()
        tip = "Switch between light and dark."
        add("dark", "&Dark theme", "Ctrl+D", tip, self._toggle_theme, lambda: document.theme.dark)

    def _select_all(self) -> None:
        self.document.set_interaction(selection=frozenset(self.document.scene.data.ids.tolist()))

    def _delete_selection(self) -> None:
        self.document.apply(lambda scene: edits.delete_points(scene, self.document.selection))

    def _add_uncertainty_layer(self) -> None:
        """It is listed only for a model that has one."""
        document, tip = self.document, "Show or hide: the standard deviation of f."

        def shown() -> bool:
            return document.scene.view.get(BeliefSettings).uncertainty

        def toggle() -> None:
            document.adjust(BeliefSettings, uncertainty=not shown())

        action = self.add(self.layers, "layer-uncertainty", "Uncertainty", "", tip, toggle, shown)
        self.layers.aboutToShow.connect(lambda: action.setVisible(document.scene.model.bayesian))

    def _has_layer(self, layer: str) -> bool:
        return layer in self.document.scene.view.layers

    def _toggle_layer(self, layer: str) -> None:
        self.document.change_view(lambda scene: show_layer(scene, layer, not self._has_layer(layer)))

    def _zoom(self, factor: float) -> None:
        tools.zoom(self.document, factor, self.document.scene.view.limits.centre)

    def _swap(self) -> None:
        scene = self.document.scene
        name = scene.view.side or scene.natural_view
        self.document.change_view(lambda scene: show_main(scene, name))

    def _toggle_theme(self) -> None:
        theme = self.document.theme
        self.document.restyle(
            replace(LIGHT if theme.dark else DARK, scale=theme.scale, smallest_type=theme.smallest_type)
        )
        preferences().setValue("theme", self.document.theme.name)

    def _list_recent(self, files: Files) -> None:
        self.recent.clear()
        for path in recent_files():
            self.recent.addAction(f"{path.name}  —  {path.parent}".replace("&", "&&"), partial(files.open, path))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def show_ticks(self, *names: str) -> None:
        """Of these commands, or of all."""
        for name in names or self._ticks:
            self.actions[name].setChecked(self._ticks[name]())

    def _enable(self) -> None:
        self.actions["undo"].setEnabled(self.document.history.can_undo)
        self.actions["redo"].setEnabled(self.document.history.can_redo)
