"""Choosing what to take from a table, with a preview of the rows and of the picture."""

import math
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QSizePolicy, QWidget

from kernel_explorer.cancellation import Cancelled
from kernel_explorer.datasets.dataset import Dataset, Task
from kernel_explorer.datasets.pixels import PixelShape
from kernel_explorer.drawing.theme import Theme
from kernel_explorer.errors import InputError, most_classes
from kernel_explorer.files import tables
from kernel_explorer.files.tables.choice import CHOSEN, counter_question
from kernel_explorer.files.tables.conversion import MANY_ROWS, pixel_shape
from kernel_explorer.files.tables.kinds import with_kind
from kernel_explorer.files.tables.pixels import shape_text
from kernel_explorer.files.tables.row_names import names_column
from kernel_explorer.files.tables.table import Kind
from kernel_explorer.files.tables.target import WIDE
from kernel_explorer.formatting import counted
from kernel_explorer.gui.controls.background import wait_for
from kernel_explorer.gui.controls.widgets import (
    Menu,
    TextField,
    button,
    column,
    described,
    label,
    link,
    panel,
    row,
    switch,
)
from kernel_explorer.gui.files.dialogs import ENCODINGS, read_with_progress
from kernel_explorer.gui.files.importing.column_list import ColumnList
from kernel_explorer.gui.files.importing.preview import Preview
from kernel_explorer.gui.tables.base import Columns, show_cells, table_view
from kernel_explorer.scene.choices import scaled_by_default
from kernel_explorer.session.panes.cells import Cells

_PREVIEW_ROWS = 50
_PREVIEW_COLUMNS = 40  # at each end
_FEWEST_PIXELS = 9  # with fewer numeric columns, the dialog does not ask about pictures
_MOST_CLASSES_LISTED = 200
_READINGS = [("Classes", "classification"), ("Values to regress on", "regression")]
_NO_TARGET = -1  # in the menu, where None means that nothing is picked yet
_BEYOND_TWO = "two features make a picture; tick it to use it too"


class ImportDialog(QDialog):
    """Once accepted, `data`, `dropped`, `fill` and `scale` hold the answer. With a `path`, it can be read again."""

    def __init__(self, parent: QWidget, table: tables.Table, theme: Theme, path: Path | None = None) -> None:
        super().__init__(parent)
        self.table, self._path = table, path
        self.data: Dataset | None = None
        self.dropped: frozenset[str] = frozenset()
        self._choice = tables.Choice((), None, "classification")
        self._question = ""  # while the target is for the user to pick
        self._candidates: list[int] = []
        self._scale_touched = False
        self._theme = theme
        self._names: int | None = None  # the column that the user has made the names
        self._not_names: set[int] = set()
        self._pixel_problem = ""
        self.columns, self._cells = ColumnList(theme), Columns(self)
        self._rows = table_view(self._cells, "Preview", "The first rows, as read.")
        self.classes = described(QListWidget(), "Classes", "Untick a class to leave its rows out.")
        self.target = Menu("Target", "The column to predict.", self._target_picked)
        self.target.setPlaceholderText("Choose the target…")
        self.reading = Menu("Read the target as", "Whether its numbers are labels or amounts.", self._task_picked)
        self.exact = switch("Letter for letter", "Keep cat and Cat apart, and NA as a label.", lambda _: self._show())
        self.scale = switch("Standardise", "Give every feature mean 0 and spread 1.", self._scale_toggled)
        self.matrix = switch(
            "This is a kernel matrix", "The numbers are k(xᵢ, xⱼ), not features.", lambda _: self._update()
        )
        self.pixels = switch("Pixels of a picture", "Each row is a picture, row by row.", self._pixels_toggled)
        self.shape = TextField("Width × height", "The size of a picture in pixels, such as 28x28.", self._shape_entered)
        self.shape.setPlaceholderText("Width × height, such as 28x28")
        self.fill = switch(
            "Fill the gaps", "A missing number becomes the median of the training rows.", lambda _: self._update()
        )
        self.losses = label(wrap=True)
        self._gap_panel = panel(row(self.fill, self.losses, spacing=12, margins=(8, 6, 8, 6)), "gaps")
        self.encoding = Menu("Encoding", "Change it if letters look wrong.", self._encoding_picked)
        self.message, self._preview = label(wrap=True), Preview(theme)
        self.ok = button("Import", "Replace the points with these. You can undo it.", self._accept, primary=True)
        self.ok.setDefault(True)
        self._pending = QTimer(self, singleShot=True, interval=0)
        self._pending.timeout.connect(self._update)
        self._class_panel = panel(column(label("CLASSES", "heading"), self.classes, self.exact, spacing=4))
        self._lay_out()
        self.setWindowTitle(f"Import {table.name}")
        self.resize(1040, 620)
        self._start()
        self.columns.role_picked.connect(self._role_picked)
        self.columns.kind_picked.connect(self._kind_picked)
        self.classes.itemChanged.connect(self._class_ticked)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Return enters a size without importing, so that the pictures can be seen first."""
        if not (self.shape.hasFocus() and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
            super().keyPressEvent(event)

    def _lay_out(self) -> None:
        decoding = panel(column(label("ENCODING", "heading"), self.encoding, spacing=4, margins=(0, 6, 0, 0)))
        decoding.setVisible(bool(self._path and self.table.encoding))
        size_heading = label("WIDTH × HEIGHT", "heading")
        choices = column(
            label("TARGET", "heading"), self.target, self.reading, self._class_panel, None, self.pixels,
            size_heading, self.shape, self.scale, self.matrix, decoding, spacing=6,
        )  # fmt: skip
        choices.setStretchFactor(self._class_panel, 100)
        left = panel(choices)
        left.setFixedWidth(220)
        size_heading.setVisible(self.table.from_images)
        every = link("All", "Tick every column that suits as a feature.", self._tick_all)
        previews = row(self._rows, self._preview, spacing=8)
        previews.setStretch(0, 1)
        previews.setStretch(1, 1)
        right = column(row(label("COLUMNS", "heading"), None, every), self.columns, previews)
        right.setStretch(1, 4)
        right.setStretch(2, 5)
        ends = row(self.message, button("Cancel", "Keep the present scene.", self.reject), self.ok)
        ends.setStretch(0, 1)
        self.losses.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        whole = column(row(left, right, spacing=14), self._gap_panel, ends, spacing=10, margins=(14, 12, 14, 12))
        whole.setStretch(0, 1)
        self.setLayout(whole)

    def _start(self, keep_choice: bool = False) -> None:
        table = self.table
        self._show_rows()
        self.pixels.setVisible(not table.from_images and (sum(table.numeric) >= _FEWEST_PIXELS or bool(table.pixels)))
        self.pixels.setChecked(bool(table.pixels or self._pixel_problem))
        self.shape.setVisible(self.pixels.isChecked())
        if table.pixels:
            self.shape.display(shape_text(table.pixels.shape))
            self.shape.revert()
        known = any(name == table.encoding for _, name in ENCODINGS)
        self.encoding.offer(ENCODINGS if known else [*ENCODINGS, (table.encoding, table.encoding)], table.encoding)
        square = sum(table.numeric) - table.n_rows in (0, 1, 2) and table.n_rows > 3
        self.matrix.setVisible(square and not table.from_images)
        if keep_choice:
            return self._show()
        self._choice = tables.Choice((), None, "classification", features_given=False)
        self._question, self._candidates = "", []
        try:
            self._set_target(*tables.default_target(table))
        except InputError as error:
            if isinstance(error, tables.UnclearTarget):
                self._question, self._candidates = f"{error.question} Choose one under Target.", error.candidates
            self._set_target(None, "")

    def _show_rows(self) -> None:
        """The first rows of the columns at both ends. Pixels come last, since the pictures show them better."""
        table = self.table
        order = sorted(range(len(table.columns)), key=lambda i: i in table.pixel_columns)
        del order[_PREVIEW_COLUMNS:-_PREVIEW_COLUMNS]
        cells = [np.array(table.columns[i].shown(_PREVIEW_ROWS), object) for i in order]
        show_cells(self._rows, self._cells, Cells([table.names[i] for i in order], cells, np.arange(len(cells[0]))))

    def _pixels_toggled(self, on: bool) -> None:
        if not on:
            return self._set_pixels(None)
        side = math.isqrt(sum(self.table.numeric))
        self._shape_entered(self.shape.text() or f"{side}×{side}")
        self.shape.setFocus()

    def _shape_entered(self, text: str) -> None:
        try:
            self._set_pixels(tables.parse_shape(text))
        except (InputError, Cancelled) as error:
            self._pixel_problem = str(error) or "Cancelled."
            self.shape.display(text)
            self.shape.show()
            self._update()

    def _set_pixels(self, shape: PixelShape | None) -> None:
        """Image files are read again at that size. A target that the user chose stays the target."""
        table, choice = self.table, self._choice
        target = table.names[choice.target] if choice.target is not None and choice.why_target == CHOSEN else None
        if shape is None:
            self.table = table if table.from_images else tables.without_pixels(table)
        elif table.from_images and self._path and table.pixels and shape != table.pixels.shape:
            self.table = read_with_progress(self, self._path, image_shape=shape)
        else:
            self.table = tables.with_pixels(table, shape, None if target is None else choice.target)
        self._pixel_problem, self._names, self._not_names, dropped = "", None, set(), self.dropped
        labelled_by = None if choice.target is None else table.names[choice.target]
        self._start()
        if target in self.table.places:
            self._target_picked(self.table.places[target])
        if dropped and self._choice.target is not None and self.table.names[self._choice.target] == labelled_by:
            self.dropped = dropped
            self._show()

    def _set_target(self, index: int | None, why: str = CHOSEN, retyped: bool = False) -> None:
        """Features that the user has not touched follow the target."""
        task = "classification" if index is None else tables.default_task(self.table, index)
        if index != self._choice.target:
            self.dropped = frozenset()
        elif not retyped:
            task = self._choice.task
        features = tuple(i for i in self._choice.features if i != index)
        if not self._choice.features_given:
            usual = () if self._question else self._usual_features(index)
            columns = self.table.columns
            features = usual
            if not (self.table.pixels or len(usual) > WIDE or any(columns[i].kind == "category" for i in usual)):
                features = tuple(sorted(sorted(usual, key=lambda i: columns[i].has_few_values)[:2]))  # the best picture
        self._choice = replace(self._choice, features=features, target=index, task=task, why_target=why)
        self._show()

    def _usual_features(self, target: int | None) -> tuple[int, ...]:
        with suppress(InputError):  # no column is left beside the target
            return tables.default_features(self.table, target)
        return ()

    def _read_table(self) -> tables.Table:
        return tables.with_exact_labels(self.table, self._choice) if self.exact.isChecked() else self.table

    def _show(self) -> None:
        table, target = self._read_table(), self._choice.target
        others = (i for i in range(len(table.names)) if i not in table.pixel_columns)
        order = dict.fromkeys([*self._candidates, *others])
        entries = [*((table.names[i], i) for i in order), ("No target", _NO_TARGET)]
        self.target.offer(entries, None if self._question else _NO_TARGET if target is None else target)
        self.reading.offer(_READINGS, self._choice.task)
        self.reading.setVisible(target is not None and self.table.numeric[target])
        self.classes.clear()
        classified = target is not None and self._choice.task == "classification"
        counts = tables.class_counts(table, target) if classified and target is not None else {}
        self._labels = list(counts) if len(counts) <= _MOST_CLASSES_LISTED else []
        self.dropped &= set(self._labels)
        for name in self._labels:
            item = QListWidgetItem(f"{name}  ({counts[name]:,})")
            item.setCheckState(Qt.CheckState.Unchecked if name in self.dropped else Qt.CheckState.Checked)
            self.classes.addItem(item)
        self._class_panel.setVisible(bool(self._labels))
        self._update()

    def _target_picked(self, index: int) -> None:
        self._question = ""
        self._set_target(None if index == _NO_TARGET else index)

    def _task_picked(self, task: Task) -> None:
        self._choice = replace(self._choice, task=task)
        self._show()

    def _role_picked(self, index: int, role: str) -> None:
        if role == "weights" or index == tables.weights_column(self.table, self._choice):
            self.table = tables.with_weights(self.table, index if role == "weights" else None)
        self._names = index if role == "name" else None if index == self._names else self._names
        self._not_names = self._not_names | {index} if role == "unused" else self._not_names - {index}
        if role == "target":
            return self._target_picked(index)
        features = {*self._choice.features, index} if role == "feature" else {*self._choice.features} - {index}
        if features != set(self._choice.features):
            self._choice = replace(self._choice, features=tuple(sorted(features)), features_given=True)
        if index == self._choice.target:
            self._question = "Choose another target, or No target."
            self._set_target(None)
        self._pending.start()

    def _kind_picked(self, index: int, kind: Kind) -> None:
        self.table, choice = with_kind(self.table, index, kind), self._choice
        self._set_target(choice.target, choice.why_target, retyped=index == choice.target)

    def _encoding_picked(self, encoding: str) -> None:
        assert self._path
        before = self.table
        try:
            self.table = read_with_progress(self, self._path, encoding)
        except (InputError, Cancelled) as error:
            self.encoding.offer(ENCODINGS, self.table.encoding)
            self.message.setText(str(error))
        else:
            alike = self.table.numeric == before.numeric
            for i, old in enumerate(before.columns if alike else ()):
                if old.kind != self.table.columns[i].kind:
                    self.table = with_kind(self.table, i, old.kind)
            self._start(keep_choice=alike)

    def _class_ticked(self, item: QListWidgetItem) -> None:
        name = {self._labels[self.classes.row(item)]}
        self.dropped = self.dropped - name if item.checkState() == Qt.CheckState.Checked else self.dropped | name
        self._pending.start()

    def _scale_toggled(self, on: bool) -> None:
        self._scale_touched = True

    def _tick_all(self) -> None:
        features = tuple(sorted({*self._choice.features, *self._usual_features(self._choice.target)}))
        self._choice = replace(self._choice, features=features, features_given=True)
        self._pending.start()

    def _accept(self) -> None:
        self.shape.clearFocus()  # which enters a size that has been typed
        if self._pending.isActive():
            self._update()
        if self.data is not None:
            self.accept()

    def _update(self) -> None:
        self._pending.stop()
        table, as_matrix = self._read_table(), self.matrix.isChecked()
        choice = replace(self._choice, dropped=self.dropped, lenient=frozenset(self._choice.features))
        used = {*choice.features, choice.target}
        named = names_column(table, used | self._not_names) if self._names in (None, *used) else self._names
        choice = replace(choice, fill=self.fill.isChecked(), names=named)
        self._offer_filling(0 if as_matrix else tables.fillable_rows(table, choice))
        accounts = tables.accounts(table, choice)
        self.data, problem, notes = None, "", list(table.notes)
        try:
            self.data = wait_for(self, "Converting…", lambda _: self._converted(table, choice, as_matrix))
        except (InputError, Cancelled) as error:
            problem = str(error) or "Cancelled."
        if (data := self.data) is not None:
            skipped = f" Skipped {counted(data.skipped_rows, 'row')} with missing values." if data.skipped_rows else ""
            notes = [f"{counted(len(data), 'point')}.{skipped}", *tables.choice_notes(table, choice, accounts), *notes]
            if not choice.features_given and (question := counter_question(table, choice.features, choice.task)):
                notes.insert(0, f"{question} Tick it if it is a feature.")
            if not self._scale_touched:
                self.scale.setChecked(scaled_by_default(data, None))
        self.message.setText(" ".join(notes))
        self.columns.display(table, self._reworded(accounts))
        self.columns.setEnabled(not as_matrix)
        self.classes.setEnabled(not as_matrix)
        self.scale.setEnabled(data is not None and data.dimension > 0)
        self.ok.setEnabled(data is not None)
        self._preview.display(data, problem)

    def _offer_filling(self, rows: int) -> None:
        """`rows` would be lost to gaps that can be filled. Many of them get a frame."""
        share = f"{rows:,} of the {counted(self.table.n_rows, 'row')}"
        filling, theme = self.fill.isChecked(), self._theme
        self.losses.setText(
            f"Filling keeps {share}, which would be skipped."
            if filling
            else f"Missing numbers cost {share}. They can be filled with the medians of the training rows instead."
        )
        edge = theme.alarm if rows >= MANY_ROWS * self.table.n_rows and not filling else "transparent"
        text = theme.ink if edge == "transparent" else theme.alarm
        self._gap_panel.setStyleSheet(
            f"#gaps {{ border: 1px solid {edge}; border-radius: 4px; }} QLabel {{ color: {text}; }}"
        )
        self._gap_panel.setVisible(rows > 0)

    def _converted(self, table: tables.Table, choice: tables.Choice, as_matrix: bool) -> Dataset:
        if as_matrix:
            target = None if choice.target is None else table.names[choice.target]
            return tables.matrix_dataset(table, target, choice.task if target else None)
        if problem := self._pixel_problem or self._question:
            raise InputError(problem)
        if not choice.features:
            raise InputError("Tick at least one feature.")
        most = most_classes(pixel_shape(table, choice) is not None)
        if (count := len(self._labels) - len(choice.dropped)) > most:
            raise InputError(f"There are {count} classes. Untick all but {most} at most.")
        return tables.to_dataset(table, choice)

    def _reworded(self, accounts: list[tables.Account]) -> list[tables.Account]:
        """The reasons that are the dialog's own."""
        if self._question:
            own = dict.fromkeys(self._candidates, "it could be the target")
            own = {i: own.get(i, column.aside or column.why) for i, column in enumerate(self.table.columns)}
        else:
            two = len(self._choice.features) == 2 and not self._choice.features_given
            own = dict.fromkeys(self._usual_features(self._choice.target) if two else (), _BEYOND_TWO)
        return [
            replace(each, reason=own[i]) if i in own and each.role == "unused" else each
            for i, each in enumerate(accounts)
        ]
