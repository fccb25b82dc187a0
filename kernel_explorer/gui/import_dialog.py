"""Choosing what to take from a table, with a preview of the rows and of the picture."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget

from kernel_explorer.analysis.box import Box
from kernel_explorer.basics import MAX_CLASSES, InputError, counted
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.files import tables
from kernel_explorer.files.tables.table import Task
from kernel_explorer.gui.background import wait_for
from kernel_explorer.gui.controls.widgets import Menu, button, column, described, label, link, panel, row, switch
from kernel_explorer.gui.layers.ink import Ink
from kernel_explorer.gui.layers.legend import LEGEND_HEIGHT, draw_legend
from kernel_explorer.gui.layers.notices import draw_empty_state
from kernel_explorer.gui.layers.plot import Plot, draw_axes, inside_axes
from kernel_explorer.gui.layers.points import draw_points, marker_radius, marks
from kernel_explorer.gui.tables.base import Columns, show_columns, table_view
from kernel_explorer.gui.theme import Theme
from kernel_explorer.pace import Cancelled
from kernel_explorer.scene.choices import default_model, scaled_by_default
from kernel_explorer.scene.scene import Scene

_PREVIEW_ROWS = 50
_MOST_CLASSES_LISTED = 200
_READINGS = [("Classes", "classification"), ("Values to regress on", "regression")]


class ImportDialog(QDialog):
    """Once accepted, `data`, `dropped` and `scale` hold the answer."""

    def __init__(self, parent: QWidget, table: tables.Table, theme: Theme) -> None:
        super().__init__(parent)
        self.table = table
        self.data: Dataset | None = None
        self.dropped: frozenset[str] = frozenset()
        self._scale_touched = False
        self._task: Task = "classification"
        self._target = len(table.names) - 1
        self.features = described(QListWidget(), "Features", "The columns that the model sees. Two make a picture.")
        self.classes = described(QListWidget(), "Classes", "Untick a class to leave its rows out.")
        self.target = Menu("Target", "The column to predict.", self._target_picked)
        self.reading = Menu(
            "Read the target as", "Whether the target's numbers are labels or amounts.", self._task_picked
        )
        self.scale = switch("Standardise", "Give every feature mean 0 and spread 1.", self._scale_toggled)
        self.matrix = switch(
            "This is a kernel matrix", "The numbers are k(xᵢ, xⱼ), not features.", lambda _: self._update()
        )
        self.message, self._preview = label(wrap=True), _Preview(theme)
        self.ok = button("Import", "Replace the points with these. You can undo it.", self._accept, primary=True)
        self.ok.setDefault(True)
        self._pending = QTimer(self, singleShot=True, interval=0)
        self._pending.timeout.connect(self._update)
        self._class_panel = panel(column(label("CLASSES", "heading"), self.classes, spacing=4))
        every = link("All", "Tick every numeric column.", self._tick_all)
        choices = column(
            row(label("FEATURES", "heading"), None, every), self.features, label("TARGET", "heading"), self.target,
            self.reading, self._class_panel, self.scale, self.matrix, spacing=5,
        )  # fmt: skip
        left = panel(choices)
        left.setFixedWidth(240)
        right = column(self._rows_view(), self._preview)
        right.setStretch(0, 2)
        right.setStretch(1, 3)
        ends = row(self.message, button("Cancel", "Keep the present scene.", self.reject), self.ok)
        ends.setStretch(0, 1)
        self.setLayout(column(row(left, right, spacing=14), ends, spacing=10, margins=(14, 12, 14, 12)))
        self.setWindowTitle(f"Import {table.name}")
        self.resize(900, 600)
        self._start()
        self.features.itemChanged.connect(self._changed)
        self.classes.itemChanged.connect(self._changed)

    def _rows_view(self) -> QWidget:
        model, cells = Columns(self), self.table.preview(_PREVIEW_ROWS)
        view = table_view(model, "Preview", "The first rows, as read.")
        columns = [np.array([line[i] for line in cells], object) for i in range(len(self.table.names))]
        show_columns(view, model, list(self.table.names), columns, np.arange(len(cells)))
        return view

    def _start(self) -> None:
        table = self.table
        try:
            choice = tables.choose(table)
            self._target, self._task, usual = choice.target, choice.task, choice.features
        except InputError:
            usual = tuple(i for i, numeric in enumerate(table.numeric) if numeric and i != self._target)
        for i, name in enumerate(table.names):
            _tickable(self.features, name if table.numeric[i] else f"{name} (text)", i in usual[:2])
        square = sum(table.numeric) - table.n_rows in (0, 1, 2) and table.n_rows > 3
        self.matrix.setVisible(square)
        self._show_target()

    def _show_target(self) -> None:
        table = self.table
        self.target.offer([(name, i) for i, name in enumerate(table.names)], self._target)
        self.reading.offer(_READINGS, self._task)
        self.reading.setVisible(table.numeric[self._target])
        for i in range(self.features.count()):
            self.features.item(i).setHidden(i == self._target)
        self.classes.clear()
        try:
            counts = tables.class_counts(table, self._target) if self._task == "classification" else {}
        except InputError:
            counts = {}
        self._labels = list(counts) if len(counts) <= _MOST_CLASSES_LISTED else []
        for name in self._labels:
            _tickable(self.classes, f"{name}  ({counts[name]:,})", True)
        self._class_panel.setVisible(bool(self._labels))
        self._update()

    def _target_picked(self, index: int) -> None:
        self._target, self._task = index, tables.default_task(self.table, index)
        self._show_target()

    def _task_picked(self, task: Task) -> None:
        self._task = task
        self._show_target()

    def _scale_toggled(self, on: bool) -> None:
        self._scale_touched = True

    def _tick_all(self) -> None:
        with suppress(InputError):  # no column is left beside the target
            for i in tables.default_features(self.table, self._target):
                self.features.item(i).setCheckState(Qt.CheckState.Checked)

    def _changed(self) -> None:
        self._pending.start()

    def _accept(self) -> None:
        if self._pending.isActive():
            self._update()
        if self.data is not None:
            self.accept()

    def _update(self) -> None:
        self._pending.stop()
        table, as_matrix = self.table, self.matrix.isChecked()
        ticked = tuple(i for i in _ticked(self.features) if i != self._target)
        dropped = self.dropped = frozenset(self._labels) - {self._labels[i] for i in _ticked(self.classes)}
        choice = tables.Choice(ticked, self._target, self._task, dropped)
        try:
            if not ticked and not as_matrix:
                raise InputError("Tick at least one feature.")
            if len(self._labels) - len(dropped) > MAX_CLASSES:
                raise InputError(
                    f"There are {len(self._labels) - len(dropped)} classes. Untick all but {MAX_CLASSES} at most."
                )
            data = self.data = wait_for(
                self,
                "Converting…",
                lambda _: (
                    tables.matrix_dataset(table, table.names[choice.target], choice.task)
                    if as_matrix
                    else tables.to_dataset(table, choice)
                ),
            )
        except (InputError, Cancelled) as error:
            self.data, problem = None, str(error) or "Cancelled."
            self.message.setText("")
        else:
            problem = ""
            skipped = f" Skipped {counted(data.skipped_rows, 'row')} with missing values." if data.skipped_rows else ""
            self.message.setText(" ".join([f"{counted(len(data), 'point')}.{skipped}", *table.notes]))
            if not self._scale_touched:
                self.scale.setChecked(scaled_by_default(data, None))
        self.features.setEnabled(not as_matrix)
        self.classes.setEnabled(not as_matrix)
        self.scale.setEnabled(self.data is not None and self.data.dimension > 0)
        self.ok.setEnabled(self.data is not None)
        self._preview.display(self.data, problem)


class _Preview(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._scene: Scene | None = None
        self.text = ""
        self.setMinimumSize(320, 220)

    def display(self, data: Dataset | None, problem: str) -> None:
        self._scene, self.text = (
            None,
            problem or "These items have no coordinates. They will be shown in feature space.",
        )
        if data is not None and data.dimension:
            self._scene = Scene(
                replace(data, items=data.items[:, :2], features=data.features[:2]), model=default_model(data)
            )
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            ink, rect, scene = Ink(painter, self._theme), QRectF(self.rect()), self._scene
            ink.box(rect.adjusted(0.5, 0.5, -0.5, -0.5), self._theme.paper, self._theme.line)
            if scene is None:
                draw_empty_state(ink, rect, self.text)
                return
            plot, looks = (
                Plot(inside_axes(rect, self._theme, LEGEND_HEIGHT), Box.around(scene.positions)),
                marks(scene, None),
            )
            draw_axes(ink, plot, *scene.axis_titles)
            draw_points(
                ink, plot.pixels(scene.positions), looks, marker_radius(len(scene.data), rect, self._theme), plot.rect
            )
            draw_legend(ink, plot.rect, scene, looks)


def _tickable(view: QListWidget, text: str, ticked: bool) -> None:
    item = QListWidgetItem(text)
    item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
    view.addItem(item)


def _ticked(view: QListWidget) -> list[int]:
    return [i for i in range(view.count()) if view.item(i).checkState() == Qt.CheckState.Checked]
